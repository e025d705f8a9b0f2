"""What the reader of a file hands to the loader."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from doxa.ingest.notices import Warn
from doxa.model.enums import Result
from doxa.model.errors import LoadError
from doxa.model.literals import PythonValue

_Item = TypeVar("_Item")

_RESULTS = {
    word: result
    for result, words in {
        Result.SUCCESS: "success succeeded successful ok pass passed worked",
        Result.PARTIAL: "partial partly mixed",
        Result.FAILURE: "failure fail failed error",
    }.items()
    for word in words.split()
}


class EpisodeDraft(NamedTuple):
    """One episode as a file gave it. All but `line` are arguments of `observe`."""

    line: int
    text: str
    key: str
    """The same whenever and from wherever this entry is read."""
    speaker: str | None = None
    source: str = "user"
    at: str | None = None
    thread: str | None = None
    cues: tuple[str, ...] = ()
    result: Result | None = None
    scope: str | None = None


def digest(*parts: str | int | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


class Keys:
    """Makes keys from content. Equal entries are told apart by how many came before."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def next(self, *parts: str | None) -> str:
        content = digest(*parts)
        self._seen[content] += 1
        return digest(content, self._seen[content])


def result_of(given: object, warn: Warn) -> Result | None:
    if given is None or given == "":
        return None
    result = _RESULTS.get(given.strip().lower()) if isinstance(given, str) else None
    if result is None:
        warn("ignored a result that is not success, partial or failure")
    return result


class FactRow(NamedTuple):
    """One fact as a file gave it. Times are ISO 8601 text, as exact as the file had them."""

    line: int
    subject: str
    relation: str
    value: PythonValue
    since: str | None = None
    until: str | None = None
    said_at: str | None = None
    negated: bool = False
    source: str | None = None
    scope: str | None = None
    sensitivity: str | None = None
    place: str = ""
    """Names its sheet, in a workbook of several."""


class BadRow(NamedTuple):
    """A row that cannot be read, and why."""

    line: int
    reason: str


def unless_all_bad(items: Iterable[_Item | BadRow], complaint: str) -> Iterator[_Item | BadRow]:
    """Passes the items on, and raises at the end if there were only bad rows."""
    first_fault, any_usable = None, False
    for item in items:
        if isinstance(item, BadRow):
            first_fault = first_fault or item
        else:
            any_usable = True
        yield item
    if first_fault and not any_usable:
        raise LoadError(f"line {first_fault.line}: {first_fault.reason}. {complaint}")
