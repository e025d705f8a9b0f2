"""Matches a file's column names to the fields of a fact."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

REQUIRED = ("subject", "relation", "value")

_SYNONYMS = {
    "subject": "subj entity head",
    "relation": "predicate property relationship attribute rel pred",
    "value": "object obj tail",
    "since": "from start begin valid_from valid_since start_date start_time from_date date_from "
    "since_date effective_from started",
    "until": "to end till valid_to valid_until end_date end_time to_date date_to until_date "
    "effective_to ended",
    "said_at": "said said_on stated_at asserted_at reported_at",
    "negated": "is_negated negation",
    "source": "",
    "scope": "project",
    "sensitivity": "sensitivity_level",
}
_PUNCTUATION = re.compile(r"[\W_]+")


class Record(NamedTuple):
    """A row's cells by field, not yet interpreted."""

    line: int
    cells: dict[str, object]


class Columns(NamedTuple):
    """What a header says."""

    positions: dict[str, int]
    ignored: tuple[str, ...]
    fault: str | None
    """Why no fact can be read under this header."""
    misspelling: str | None
    """A "did you mean" for an ignored name that is probably meant for a field."""


def bare(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)).casefold()


_FIELDS = {
    bare(name): field for field, others in _SYNONYMS.items() for name in (field, *others.split())
}
# Most synonyms are left out: `state` is not a slip for `start`, nor `created_at` for `stated_at`.
_OFTEN_MISSPELT = (
    *map(bare, _SYNONYMS),
    *("predicate", "object", "validfrom", "validto", "validuntil", "startdate", "enddate"),
)
_LOOKALIKES = frozenset({"score", "slope", "science", "resource", "sourceid", "sourceurl"})


def field_of(name: str) -> str | None:
    return _FIELDS.get(bare(name))


@lru_cache(maxsize=256)  # Every JSON object brings its own header, and it is usually the same.
def match_columns(names: tuple[str, ...]) -> Columns:
    positions: dict[str, int] = {}
    faults = []
    for field in _SYNONYMS:
        candidates = _candidates(field, names)
        if candidates:
            positions[field] = candidates[0]
        elif field in REQUIRED:
            found = ", ".join(repr(name) for name in names if name) or "nothing"
            faults.append(f"{field} is missing (found {found})")
        if len(candidates) > 1:
            rivals = " and ".join(repr(names[position]) for position in candidates)
            faults.append(f"{field} is given more than once, as {rivals}")
    used = set(positions.values())
    ignored = tuple(name for position, name in enumerate(names) if name and position not in used)
    return Columns(positions, ignored, next(iter(faults), None), _misspelling(ignored, positions))


def _candidates(field: str, names: Sequence[str]) -> list[int]:
    """The positions that name a field. Its own name beats any synonym."""
    matching = [position for position, name in enumerate(names) if field_of(name) == field]
    return [position for position in matching if bare(names[position]) == bare(field)] or matching


def _misspelling(ignored: Sequence[str], positions: dict[str, int]) -> str | None:
    absent = [known for known in _OFTEN_MISSPELT if _FIELDS[known] not in positions]
    for name in ignored:
        close = get_close_matches(bare(name), absent, n=1, cutoff=0.8)
        if close and bare(name) not in _LOOKALIKES:
            return (
                f"unknown column {name!r}: did you mean {_FIELDS[close[0]]!r}? "
                "If not, rename or remove it"
            )
    return None
