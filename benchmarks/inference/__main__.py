"""Prints the tables. Run it from benchmarks/ as `python -m inference DATA`."""

import argparse
import multiprocessing
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from inference import contenders, growth
from inference.graphs import graphs, lubm

PARTS = ["graphs", "scale", "growth"]


def in_a_process(function, *arguments, seconds: float | None = None) -> dict | None:
    """None if it takes longer than that."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(function, arguments).get(seconds)
        except multiprocessing.TimeoutError:
            return None


def agreement(name: str, own: set, peer: dict | None) -> str:
    """How many triples only doxa has, and only the peer. Their kinds go to standard error."""
    if peer is None:
        return ""
    more, fewer = own - peer["entailed"], peer["entailed"] - own
    for who, triples in (("doxa", more), (name, fewer)):
        kinds = Counter(o if p.endswith("#type") else p for _, p, o in triples)
        for kind, count in kinds.most_common(8):
            print(f"  against {name}, only {who} has {count} of {kind}", file=sys.stderr)
    return f"+{len(more):,} −{len(fewer):,}" if more or fewer else "the same"


def compared(named: dict[str, list[Path]], data: Path, owlrl_seconds: float) -> Iterator[list[str]]:
    yield [
        *("Graph", "doxa", "reasonable", "Allowed", "owlrl", "Entailed", "Against reasonable"),
        *("Against owlrl", "`check`", "Write and query", "The same, mean"),
    ]
    for name, files in named.items():
        print(name, file=sys.stderr)
        queries = data / "lubm" / "queries.json" if name == "LUBM" else None
        own = in_a_process(contenders.with_doxa, files, queries)
        rust = in_a_process(contenders.with_reasonable, files)
        slow = (
            in_a_process(contenders.with_owlrl, files, seconds=owlrl_seconds)
            if owlrl_seconds
            else None
        )
        yield [
            name + (f", {own['exact']} counts exact" if queries else ""),
            *(
                f"{each:.1f} s"
                for each in (own["seconds"], rust["seconds"], 3 * rust["seconds"] + 2)
            ),
            f"{slow['seconds']:.0f} s" if slow else f"over {owlrl_seconds:g} s",
            f"{len(own['entailed']):,}",
            agreement("reasonable", own["entailed"], rust),
            agreement("owlrl", own["entailed"], slow),
            *(f"{own[key]:.1f}×" if key in own else "" for key in ("check", "write", "mean write")),
        ]


def scale(data: Path, scratch: Path) -> Iterator[list[str]]:
    yield ["LUBM universities", "`load` and first query", "Facts loaded a second", "Peak memory"]
    for times in (1, 10):
        found = in_a_process(contenders.loading_only, lubm(data, scratch, times))
        figures = f"{found['seconds']:.1f} s", f"{found['rate']:,.0f}", f"{found['memory']:,.0f} MB"
        yield [str(times), *figures]


def show(rows: Iterable[list[str]]) -> None:
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |" + f"\n|{'---|' * len(row)}" * (number == 0), flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=sys.modules["inference"].__doc__)
    parser.add_argument("data", type=Path, help="a folder with ontologies/ and lubm/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", nargs="+", metavar="GRAPH", help="of the graphs, by name")
    parser.add_argument("--files", nargs="+", type=Path, help="one graph of your own, instead")
    parser.add_argument("--owlrl", type=float, default=600, metavar="SECONDS", help="0 skips it")
    given = parser.parse_args()
    warnings.filterwarnings("ignore", "Text is read by phrases alone")
    with tempfile.TemporaryDirectory() as folder:
        if "graphs" in given.parts:
            named = {"Own": given.files} if given.files else graphs(given.data, Path(folder))
            named = {name: named[name] for name in given.only or named}
            show(compared(named, given.data, given.owlrl))
        if "scale" in given.parts:
            show(scale(given.data, Path(folder)))
    if "growth" in given.parts:
        show(growth.table())


if __name__ == "__main__":
    main()
