"""Whether two names that differ may yet mean one thing, or one place at two grains."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from doxa.text import english
from doxa.text.words import words

_ALIKE, _SHORTEST_ALIKE = 0.86, 6
_BRACKETED = re.compile(r"\s*\(.*\)$")
_MOST_WORDS = 12
_TOWN = "/"


def may_be_the_same(one: str, other: str) -> bool:
    """They differ in punctuation, a legal form, a qualifier, initials or a slip of spelling."""
    if (first := _core(one)) and (second := _core(other)):
        joined = "".join(first), "".join(second)
        if joined[0] == joined[1] or _qualifies(one, other) or _qualifies(other, one):
            return True
        if len(first) + len(second) <= 2 * _MOST_WORDS:
            shortened = _abbreviates(one, first, second) or _abbreviates(other, second, first)
            return shortened or _is_slip(first, second)
    return False


def may_be_one_place(one: str, other: str) -> bool | None:
    """Whether one may be the other, or lie within it. None if the gazetteer cannot say."""
    if _is_district(one, other) or _is_district(other, one):
        return True
    first, second = _paths(one), _paths(other)
    if not (first and second):
        if _is_some_region(one, first) != _is_some_region(other, second):
            return True
        # A place that is too small to be listed may be in any country or region.
        return (
            True if first + second and not any(p.endswith(_TOWN) for p in first + second) else None
        )
    if _place_key(one) == _place_key(other):
        return True
    return any(_holds(a, b) or _holds(b, a) for a, b in product(first, second))


def is_listed_place(name: str) -> bool:
    return _place_key(name) in _gazetteer()


def _core(name: str) -> list[str]:
    """A name's words, less an article, what is in brackets and its legal form."""
    said = list(words(_BRACKETED.sub("", name).replace(".", "").replace("&", " and ")))
    said = said[1:] if said[1:] and said[0] in english.ARTICLES else said
    while said[1:] and said[-1] in english.LEGAL_FORMS:
        said.pop()
    return said


def _qualifies(long: str, short: str) -> bool:
    """As "Porto, Portugal" does both "Porto" and "Portugal"."""
    return ", " in long and _core(short) in map(_core, long.split(", "))


def _abbreviates(short: str, said: list[str], long: list[str]) -> bool:
    """As "NYC" does "New York City", and "J. Smith" does "John Smith"."""
    telling = [word for word in long if word not in english.STOPWORDS] if short.isupper() else []
    if len(telling) > 1 and "".join(said) == "".join(w[0] for w in telling):
        return True
    return (
        len(said) == len(long) > 1
        and said[-1] == long[-1]
        and all(a == b or (a.isalpha() and a == b[0]) for a, b in zip(said, long, strict=True))
    )


def _is_slip(first: list[str], second: list[str]) -> bool:
    """One long word is nearly the other's. A number or a short word is never a slip."""
    if len(first) != len(second):
        return False
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    return len(differing) == 1 and all(
        (a + b).isalpha()
        and max(len(a), len(b)) >= _SHORTEST_ALIKE
        # Each letter that one word lacks counts against them, which is quicker to tell.
        and 1 - len(set(a) ^ set(b)) / len(a + b) >= _ALIKE
        and SequenceMatcher(None, a, b).ratio() >= _ALIKE
        for a, b in differing
    )


def _is_district(name: str, city: str) -> bool:
    return _place_key(name) in _districts(_place_key(city))


def _is_some_region(name: str, paths: list[str]) -> bool:
    """As "Yorkshire" and "the Bay Area" are, though they are not listed."""
    return not paths and english.pattern("A_REGION").search(name.lower()) is not None


def _holds(outer: str, inner: str) -> bool:
    return not outer.endswith(_TOWN) and f"{inner}/".startswith(f"{outer}/")


def _paths(name: str) -> list[str]:
    """Where each place of a name is. "Paris, Texas" is only the one that lies in Texas."""
    if ", " not in name:
        return _gazetteer().get(_place_key(name), [])
    own, *wider = (_gazetteer().get(_place_key(part), []) for part in name.split(", "))
    for outer in filter(None, wider):
        own = [path for path in own if any(_holds(each, path) for each in outer)] or [
            f"{each}/" for each in outer if not each.endswith(_TOWN)
        ]
    return own


def _place_key(name: str) -> str:
    return "".join(words(name.partition(", ")[0].removeprefix("The ").removeprefix("the ")))


@cache
def _gazetteer() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, *names in _rows("places.tsv"):
        for name in names:
            found.setdefault(_place_key(name), []).append(path)
    return found


@lru_cache(maxsize=256)
def _districts(city: str) -> frozenset[str]:
    return frozenset(map(_place_key, _cities().get(city, ())))


@cache
def _cities() -> dict[str, list[str]]:
    return {_place_key(city): names for city, *names in _rows("districts.tsv")}


def _rows(file: str) -> Iterator[list[str]]:
    lines = Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if not line.startswith("#"))
