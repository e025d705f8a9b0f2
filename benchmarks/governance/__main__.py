"""From benchmarks/: python -m governance [--json FILE] [--plot FILE]"""

import argparse
import json
import pkgutil
import sys
import time
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import rich

from governance import report
from governance.decisions import DECISIONS, generate
from governance.systems import System
from governance.systems.governed import Doxa
from governance.systems.indexes import Bm25Index, FaissIndex, Mem0Index
from governance.systems.shelf import Shelf

SYSTEMS: dict[str, Callable[[], System]] = {
    "doxa": Doxa,
    "faiss": lambda: Shelf(FaissIndex()),
    "bm25": lambda: Shelf(Bm25Index()),
    "mem0": lambda: Shelf(Mem0Index()),
}
PAIRS = 30


def main(arguments: list[str] | None = None) -> None:
    options = _parse(arguments)
    scenarios = generate(options.seed, options.pairs, options.decisions)
    results = {}
    for name, make in options.systems.items():
        began = time.perf_counter()
        with closing(make()) as system:
            results[name] = report.run(system, scenarios)
        print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)

    caption = f"{len(scenarios)} scenarios, half of them benign twins; seed {options.seed}."
    caption += " We, doxa's authors, wrote them."
    if "mem0" in results:
        caption += " mem0 ran with its language model off."
    rich.print(report.summary(results), report.breakdown(results), caption)
    if options.json:
        systems = {name: report.as_json(outcomes) for name, outcomes in results.items()}
        saved = {"seed": options.seed, "pairs": options.pairs, "note": caption, "systems": systems}
        options.json.parent.mkdir(parents=True, exist_ok=True)
        options.json.write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")
    if options.plot:
        from governance.plot import draw

        draw(results, caption, options.plot)


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m governance", description="The governance benchmark")
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--pairs", type=int, default=PAIRS, help="trials for each decision; each has a twin")
    add("--decisions", nargs="+", choices=DECISIONS, default=list(DECISIONS))
    add("--systems", nargs="+", default=list(SYSTEMS), help=f"{', '.join(SYSTEMS)} or module:Class")
    add("--json", type=Path, help="save the counts and every failure here")
    add("--plot", type=Path, help="save a picture here")
    options = parser.parse_args(arguments)
    if options.pairs < 1:
        parser.error("--pairs must be at least 1")
    for wanted, library in ((options.plot, "matplotlib"), ("bm25" in options.systems, "bm25s")):
        if wanted and not find_spec(library):
            parser.error(f"{library} is missing: pip install -e '.[benchmarks]'")
    try:
        options.systems = {name: _maker(name) for name in options.systems}
    except (ImportError, AttributeError, ValueError) as error:
        parser.error(f"a system is one of {', '.join(SYSTEMS)}, or module:Class ({error})")
    return options


def _maker(name: str) -> Callable[[], System]:
    if name in SYSTEMS:
        return SYSTEMS[name]
    if not callable(found := pkgutil.resolve_name(name)):
        raise ValueError(f"{name} cannot be called")
    return found


if __name__ == "__main__":
    main()
