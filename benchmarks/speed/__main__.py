"""Prints the table. Run it from benchmarks/ as `python -m speed`."""

import argparse
import json
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from speed import report
from speed.stages import STAGES, mem0

SIZES = [1000, 10_000, 100_000, 1_000_000]
MEM0_SIZES = [2000, 10_000]


def in_a_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(size: int, stages: list) -> dict[str, float]:
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        for stage in stages:
            print(f"{size:,} facts: {stage.__name__}", file=sys.stderr)
            figures |= in_a_process(stage, Path(folder), size)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=sys.modules["speed"].__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES, help="numbers of facts")
    parser.add_argument(
        "--mem0", type=int, nargs="*", default=MEM0_SIZES, help="the same, for mem0"
    )
    parser.add_argument("--skip", nargs="+", default=[], choices=[s.__name__ for s in STAGES[1:]])
    parser.add_argument("--json", type=Path, help="also save the figures here")
    parser.add_argument("--plot", type=Path, help="also draw them in this image")
    given = parser.parse_args()
    stages = [stage for stage in STAGES if stage.__name__ not in given.skip]
    figures = {size: measure(size, stages) for size in given.sizes}
    peer = {size: measure(size, [mem0]) for size in given.mem0}
    print("\n\n".join(report.table(each) for each in (figures, peer) if each))
    if given.json:
        given.json.write_text(json.dumps({"sizes": figures, "mem0": peer}, indent=1))
    if given.plot:
        from speed.plot import plot

        plot([figures, peer], given.plot)


if __name__ == "__main__":
    main()
