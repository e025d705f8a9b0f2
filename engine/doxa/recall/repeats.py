"""Keeps records that say much the same from filling every place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from doxa.model.recalled import Item, Record
from doxa.model.records import Digest, Episode

# The same words at another time may be another event, so a few are worth showing.
MOST_ALIKE = 3
_FIGURES = re.compile(r"\d+")


class Repeats:
    """Counts the records that it is shown, by what makes two of them alike."""

    def __init__(self, likeness: Callable[[Record], Hashable]) -> None:
        self._likeness = likeness
        self._seen: Counter[Hashable] = Counter()

    def before(self, record: Record) -> int:
        """How many like it came before a record."""
        key = self._likeness(record)
        self._seen[key] += 1
        return self._seen[key] - 1


def wording(record: Record) -> Hashable:
    """The same for copies. Other kinds of record are copies only of themselves."""
    if isinstance(record, Episode):
        return record.text, record.speaker, record.source, record.result
    return (record.text,) if isinstance(record, Digest) else record.id


def routine(record: Record) -> Hashable:
    """The same for outcomes that differ only in their figures, as the runs of one job do."""
    if isinstance(record, Episode) and record.result:
        return _FIGURES.sub("", record.text), record.result
    return record.id


def is_too_many(record: Record, copies: int) -> bool:
    if isinstance(record, Episode):
        return copies >= MOST_ALIKE
    return isinstance(record, Digest) and copies > 0


def most_worth_a_place(ranked: Sequence[Item]) -> list[Item]:
    """Copies go last. After a few runs that ended alike comes the best that ended otherwise."""
    copies, runs = Repeats(wording), Repeats(routine)
    items = sorted(ranked, key=lambda item: copies.before(item.record))
    for place, item in enumerate(items, 1):
        if runs.before(item.record) == MOST_ALIKE - 1:
            unlike = (at for at, e in enumerate(items) if _result(e) not in (None, _result(item)))
            if (found := next(unlike, 0)) > place:
                items.insert(place, items.pop(found))
            break
    return items


def _result(item: Item) -> str | None:
    return item.record.result if isinstance(item.record, Episode) else None
