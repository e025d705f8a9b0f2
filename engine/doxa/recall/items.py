"""A candidate that has passed the gate, as an item with the last of its features."""

from __future__ import annotations

import math
import re

from doxa.model.enums import Action, MemoryType, Status, Temperature
from doxa.model.recalled import Item, Record
from doxa.model.records import Digest, Episode, Fact, Procedure
from doxa.model.rows import ActivityRow, EpisodeRow
from doxa.reasoning.inference.solver import Step
from doxa.recall import ranker
from doxa.recall.candidates.walk import triple_of
from doxa.recall.excerpts import shown_of
from doxa.recall.gate import Pass
from doxa.recall.index import labels
from doxa.recall.query.mentions import CAPITALISED
from doxa.recall.query.periods import ANY_TIME
from doxa.recall.search import Candidate, Search
from doxa.recall.strength import ORDINARY, Row, strength, temperature, usage
from doxa.text.words import terms

_DATED_WORDS = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this) \w+|(?:19|20)\d\d"
    r"|\w+day|weekend|for \w+ (?:years|months|weeks))\b",
    re.IGNORECASE,
)
_NOT_PLAINLY = "the query is near its subject, and may not be what it governs"
_MANY_NAMES = 2
# Enough to tell records apart, and few enough that a trace is small and the same on any machine.
_STEPS, _SCORE_DIGITS = 10_000, 6


def as_item(
    search: Search, candidate: Candidate, given: Row | Step, activity: ActivityRow, passed: Pass
) -> Item:
    record, snapshot = passed.record, search.snapshot
    repeats, level = _repeats(record), ORDINARY
    if not isinstance(given, Step):
        level = strength(given, activity, snapshot.now, snapshot.access.context.policy, repeats)
    features = candidate.features | _of_record(search, record)
    features |= {"corroboration": 1 - 1 / repeats, "strength": level, "usage": usage(activity)}
    if "exploration" in features:
        features["exploration"] /= 1 + math.log1p(activity.uses + activity.helped)
    features = {name: v and round(v * _STEPS) / _STEPS for name, v in features.items()}
    kind, text = _type_and_text(search, candidate, record)
    if isinstance(given, EpisodeRow):
        text = shown_of(search, given, text)
    action, caution = _as_far_as_it_applies(candidate, passed, text)
    return Item(
        record.id,
        kind,
        text,
        round(ranker.score(features), _SCORE_DIGITS),
        action,
        record,
        features,
        Temperature.FROZEN if passed.frozen else temperature(level),
        caution,
        candidate.constraint and action is not Action.CONTEXT,
    )


def _as_far_as_it_applies(
    candidate: Candidate, passed: Pass, text: str
) -> tuple[Action, str | None]:
    if candidate.owed and passed.action is Action.ANSWER and not candidate.owed <= {*terms(text)}:
        return Action.CONTEXT, passed.caution
    action = max(passed.action, candidate.at_most, key=list(Action).index)
    return action, passed.caution if action is passed.action else _NOT_PLAINLY


def _type_and_text(search: Search, candidate: Candidate, record: Record) -> tuple[MemoryType, str]:
    if isinstance(record, Fact) and candidate.fact is not None:
        return MemoryType.FACT, labels.sentence(search.presenter, record, triple_of(candidate.fact))
    if isinstance(record, Episode | Digest):
        return MemoryType.EPISODE, record.text
    return MemoryType.PROCEDURE, str(record)


def _repeats(record: Record) -> int:
    """How many times it was said. Claims that one source drew from one episode count once."""
    if isinstance(record, Fact) and not record.entailed:
        return len({(claim.source, claim.evidence or claim.id) for claim in record.claims})
    return max(1, len(record.evidence)) if isinstance(record, Procedure) else 1


def _of_record(search: Search, record: Record) -> dict[str, float]:
    if isinstance(record, Fact):
        return {"authority": record.authority, "current": float(_is_timely(search, record))}
    if isinstance(record, Episode):
        dated = search.question.asks_when and _DATED_WORDS.search(record.text)
        names = min(len(CAPITALISED.findall(record.text)) / _MANY_NAMES, 1)
        return {"dated_words": float(bool(dated)), "names": names}
    return {}


def _is_timely(search: Search, fact: Fact) -> bool:
    """Whether it belongs to the time that the question is about."""
    past = search.question.past
    if past is None:
        return fact.status is not Status.SCHEDULED
    if past is ANY_TIME:
        return fact.status in (Status.SUPERSEDED, Status.ENDED)
    return search.gate.held_then(fact)
