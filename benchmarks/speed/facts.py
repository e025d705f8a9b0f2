"""The generated facts: each person has had two employers, lives somewhere and likes something."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PER_PERSON = 4
TENANT = "people"

_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu".split()


class Row(NamedTuple):
    subject: str
    relation: str
    value: str
    since: str


def word(number: int) -> str:
    """A made-up word, different for each number."""
    syllables = []
    while number or len(syllables) < 3:
        number, digit = divmod(number, len(_SYLLABLES))
        syllables.append(_SYLLABLES[digit])
    return "".join(syllables).capitalize()


def person(number: int) -> str:
    return f"{word(number)} {word(number * 7 % 997)}"


def rows_of(number: int, size: int) -> list[Row]:
    rng, name, firms = random.Random(number), person(number), max(10, size // 100)
    first = rng.randrange(firms)
    return [
        Row(name, "worksAt", f"{word(first)} Labs", "2015"),
        Row(name, "worksAt", f"{word((first + rng.randrange(1, firms)) % firms)} Labs", "2021-03"),
        Row(name, "livesIn", f"Port {word(rng.randrange(200))}", "2018-06-01"),
        Row(name, "likes", f"{word(rng.randrange(500)).lower()} tea", "2019"),
    ]


def rows(size: int) -> Iterator[Row]:
    for number in range(size // PER_PERSON):
        yield from rows_of(number, size)


def sample(size: int, count: int, seed: int) -> list[list[Row]]:
    """The rows of people drawn at random."""
    rng = random.Random(seed)
    return [rows_of(rng.randrange(size // PER_PERSON), size) for _ in range(count)]


def write_csv(path: Path, size: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Row._fields])
        csv.writer(file).writerows(rows(size))
