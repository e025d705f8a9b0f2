"""Marks the recalled turns in which one speaker says nearly the same thing in two ways.

No relation says which is right, so both are given, the later first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from doxa.model.recalled import Item
from doxa.model.records import Episode
from doxa.recall import ranker
from doxa.recall.search import Search
from doxa.text.english import pattern
from doxa.text.revisions import Gist, gist, revises
from doxa.text.sentences import sentences
from doxa.text.speakers import is_machine

_LATER = "it differs from something said earlier, so it may be an update or a slip"
_EARLIER = "something said later differs from it"
_JUST_OVER = 0.0001


def with_revisions(search: Search, items: Sequence[Item]) -> list[Item]:
    turns = [(item.record, item) for item in items if isinstance(item.record, Episode)]
    turns.sort(key=lambda each: (each[0].at, each[0].recorded_at))
    told = [(turn, _on_the_topic(search, turn, item)) for turn, item in turns]
    changed = {item.id: item for item in items}
    for (earlier, before), (later, after) in combinations([each for each in told if each[1]], 2):
        alike = (earlier.speaker, earlier.source) == (later.speaker, later.source)
        if alike and any(revises(*pair) for pair in product(before, after)):
            best = max(changed[earlier.id].score, changed[later.id].score)
            changed[earlier.id] = _marked(changed[earlier.id], _EARLIER, best)
            changed[later.id] = _marked(changed[later.id], _LATER, best + _JUST_OVER)
    return list(changed.values())


def _on_the_topic(search: Search, turn: Episode, item: Item) -> list[Gist]:
    if is_machine(turn.speaker, turn.source) or turn.result or not item.features.get("text"):
        return []
    gists = search.catalog.gists.get(item.text, lambda: list(_gists(item.text)))
    return [each for each in gists if not (each.terms | each.names).isdisjoint(search.topic)]


def _gists(text: str) -> Iterator[Gist]:
    """Of what it tells, and does not ask."""
    for sentence in sentences(text):
        asking = pattern("TURNS_TO_ASKING").search(sentence)
        yield gist(sentence[: asking.start()] if asking else sentence)


def _marked(item: Item, caution: str, score: float) -> Item:
    keeps_its_own = item.caution not in (None, _LATER)
    return replace(lifted(item, score), caution=item.caution if keeps_its_own else caution)


def lifted(item: Item, score: float) -> Item:
    """At a higher score, which its features still add up to."""
    lift = item.features.get("revision", 0) + (score - item.score) / ranker.WEIGHTS["revision"]
    return replace(
        item, score=round(score, 6), features={**item.features, "revision": round(lift, 6)}
    )
