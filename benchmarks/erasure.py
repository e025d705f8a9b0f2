"""Times the erasure of one record among many, against a bare VACUUM of the same file.

python benchmarks/erasure.py [--records 100000] [--folder KEEP]
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import numpy

import doxa

TENANT = "benchmark"
BUDGET_SECONDS = 3.0
ROUNDS = 3
VOCABULARY = 20_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
RELATIONS = ("likes", "owns", "livesIn", "worksAt")


class NoiseEmbedder:
    """Vectors of the built-in model's size, without the wait."""

    id = "noise"

    def embed_query(self, text):
        return numpy.random.default_rng(zlib.crc32(text.encode())).standard_normal(384)

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


class Prose:
    """Made-up words, as unevenly used as those of a real language."""

    def __init__(self) -> None:
        self._random = random.Random(0)
        self._words = [self.word(self._random.randint(2, 4)) for _ in range(VOCABULARY)]
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def word(self, syllables: int) -> str:
        return "".join(self._random.choices(SYLLABLES, k=syllables))

    def sentence(self) -> str:
        length = self._random.randint(8, 30)
        words = self._random.choices(self._words, cum_weights=self._weights, k=length)
        return " ".join(words).capitalize() + "."


def fill(memory: doxa.Memory, records: int, folder: Path) -> None:
    """Half facts and half episodes, with every vector that doxa keeps for them."""
    prose = Prose()
    with (folder / "facts.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(("subject", "relation", "value"))
        for number in range(records // 2):
            person, slot = divmod(number, len(RELATIONS))
            table.writerow((f"Person {person}", RELATIONS[slot], prose.word(3).title()))
    turns = [{"role": "user", "content": prose.sentence()} for _ in range(records - records // 2)]
    (folder / "chat.json").write_text(json.dumps(turns))
    memory.load(folder / "facts.csv")
    memory.load(folder / "chat.json")
    memory.reindex()


def timed(run: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in this process and its children."""
    began, spent = time.perf_counter(), sum(os.times()[:4])
    run()
    return time.perf_counter() - began, sum(os.times()[:4]) - spent


def vacuum(file: Path) -> None:
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript("PRAGMA temp_store=MEMORY; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def erasure(memory: doxa.Memory, kind: str) -> Callable[[], None]:
    """Plants something to erase, and gives the call that erases it."""
    name = f"Quixwold{len(memory.log(limit=1000))}"
    episode = memory.observe(f"{name} moved to Yarrowick, and took the {name}mobile along.")
    fact = memory.remember(name, "livesIn", "Yarrowick", evidence=[episode]).fact
    target = {
        "an episode": {"id": episode.id},
        "a fact": {"id": fact.id},
        "an entity": {"entity": name},
    }[kind]

    def erase() -> None:
        if not (receipt := memory.forget(**target)).verified:
            raise RuntimeError(f"The erasure was not verified: {receipt.incomplete}")

    return erase


def measure(folder: Path, records: int) -> bool:
    with doxa.open(folder / "store", embedder=NoiseEmbedder()) as store:
        memory = store.memory(TENANT)
        if TENANT not in store:
            fill(memory, records, folder)
        (file,) = (folder / "store").glob("*.sqlite")
        runs: dict[str, list[tuple[float, float]]] = {}
        for _ in range(ROUNDS):
            runs.setdefault("bare VACUUM", []).append(timed(lambda: vacuum(file)))
            for kind in ("an episode", "a fact", "an entity"):
                runs.setdefault(f"forget {kind}", []).append(timed(erasure(memory, kind)))
        print(f"{records:,} records in {file.stat().st_size / 1e6:.0f} MB; medians of {ROUNDS}")
    medians = {
        name: tuple(map(statistics.median, zip(*times, strict=True)))
        for name, times in runs.items()
    }
    floor = medians["bare VACUUM"][0]
    for name, (wall, cpu) in medians.items():
        print(f"{name:<18} {wall:5.2f} s  {cpu:5.2f} s of CPU  {wall / floor:4.1f} x the floor")
    return max(medians["forget an episode"][0], medians["forget a fact"][0]) < BUDGET_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the store here, to use it again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not measure(arguments.folder or Path(scratch), arguments.records):
            raise SystemExit(f"Erasing one record took more than {BUDGET_SECONDS:g} s")


if __name__ == "__main__":
    main()
