"""Records that say what another says: copies of an episode, and digests of those in a recall."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from doxa.model.recalled import Item, Record
from doxa.model.records import Digest, Episode

_JUST_UNDER = 1e-6
# The same words at another time may be another event, so a few are worth showing.
_MOST_ALIKE = 3


class Copies:
    """Counts the records that it is shown, by their wording."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[object, ...]] = Counter()

    def before(self, record: Record) -> int:
        """How many copies of a record came before it."""
        wording = _wording(record)
        self._seen[wording] += 1
        return self._seen[wording] - 1


def is_too_many(record: Record, copies: int) -> bool:
    if isinstance(record, Episode):
        return copies >= _MOST_ALIKE
    return isinstance(record, Digest) and copies > 0


def _wording(record: Record) -> tuple[object, ...]:
    """The same for copies. Other kinds of record are copies only of themselves."""
    if isinstance(record, Episode):
        return record.text, record.speaker, record.source, record.result
    return (record.text,) if isinstance(record, Digest) else (record.id,)


def behind_its_sources(item: Item, items: Sequence[Item], overview: bool) -> Item | None:
    """A digest ranks under each of its sources, and adds nothing if all of them are here.

    Unless an `overview` is wanted, one source is enough: it is why the digest matched.
    """
    if not isinstance(item.record, Digest):
        return item
    scores = [each.score for each in items if each.id in item.record.evidence]
    if len(scores) >= (len(item.record.evidence) if overview else 1):
        return None
    return replace(item, score=min([item.score, *(score - _JUST_UNDER for score in scores)]))
