"""Gives one place to a record and the turn that it was drawn from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from doxa.model.enums import STANDING_KINDS, Action, Status
from doxa.model.recalled import Item
from doxa.model.records import Episode, Fact, Procedure
from doxa.text.words import terms

# A turn with this many terms beyond the quotation has something else to say.
_MORE_TO_SAY = 4


def in_one_place(items: Sequence[Item]) -> list[Item]:
    """The drawn record stands for a turn that says no more, and ranks as the better of the two."""
    kept = {item.id: item for item in items}
    standing_in: dict[str, str] = {}
    # A procedure has the turn's own words, so it has the first claim to stand for it.
    for item in sorted(items, key=lambda each: isinstance(each.record, Fact)):
        for id, quote in _quotations(item):
            turn = kept.get(id) or kept.get(standing_in.get(id, ""))
            if turn is None or turn.caution or turn.id == item.id or item.id not in kept:
                continue
            if _adds_nothing(item, turn):
                del kept[item.id]
            elif isinstance(turn.record, Episode) and _says_no_more(turn, quote):
                standing_in[id] = item.id
                if turn.score > kept[item.id].score:
                    kept[item.id] = replace(item, score=turn.score, features=turn.features)
                del kept[id]
    return list(kept.values())


def _adds_nothing(item: Item, other: Item) -> bool:
    """A current fact that is only near the question, or that a procedure says in full."""
    fact = item.record
    if not isinstance(fact, Fact) or isinstance(other.record, Fact) or item.constraint:
        return False
    said_in_full = isinstance(other.record, Procedure) and item.action is Action.ANSWER
    return fact.status is Status.CURRENT and (item.action is Action.CONTEXT or said_in_full)


def _says_no_more(turn: Item, quote: str) -> bool:
    return len(set(terms(turn.text)) - set(terms(quote))) < _MORE_TO_SAY


def _quotations(item: Item) -> list[tuple[str, str]]:
    record = item.record
    if isinstance(record, Fact) and not record.entailed:
        return [(id, c.quote) for c in record.claims if c.quote for id in c.evidence]
    if isinstance(record, Procedure) and record.kind in STANDING_KINDS:
        return [(id, record.text) for id in record.evidence]
    return []
