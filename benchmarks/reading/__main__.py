"""Scores the reader. Run it from benchmarks/ as `python -m reading`, with the sets to score."""

import argparse
import tempfile
from pathlib import Path

import doxa
from reading import changes, drafts, locomo, memora, pasted, turns, webnlg

SETS = {
    each.__name__.rpartition(".")[2]: each
    for each in (turns, changes, pasted, drafts, memora, locomo, webnlg)
}


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", nargs="*", type=Path, help="by default, those in data/")
    parser.add_argument("--changes", nargs="?", type=Path, const=changes.CASES)
    parser.add_argument("--pasted", nargs="?", type=Path, const=pasted.CASES)
    parser.add_argument("--drafts", nargs="?", type=Path, const=drafts.CASES)
    parser.add_argument("--memora", nargs="+", type=Path, help="a file for each person")
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--webnlg", type=Path)
    parser.add_argument("--every", type=int, default=1, help="score each nth case of WebNLG")
    parser.add_argument("--seed", type=int, default=1, help="of LoCoMo's sample")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each miss, or the sample")
    given = parser.parse_args()
    if all(getattr(given, name) is None for name in SETS):
        parser.error("name at least one set")
    return given


def main():
    given = arguments()
    model = None if given.no_model else doxa.LocalEntailment()
    for name, each in SETS.items():
        if getattr(given, name) is not None:
            print(f"# {name}")
            with tempfile.TemporaryDirectory() as path, doxa.open(path, entailment=model) as store:
                each.run(store, given)


if __name__ == "__main__":
    main()
