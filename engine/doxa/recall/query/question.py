"""What a query asks for, as far as its words tell."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from doxa.model.enums import Intent, MemoryType
from doxa.model.time import Instant
from doxa.recall.query.periods import ANY_TIME, Period, period_in
from doxa.recall.query.terms import Span, content_terms, without
from doxa.text.words import stem, terms


def _pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


_FIRST_PERSON = _pattern("i|me|my|mine|myself|we|us|our")
_HOW_TO = _pattern(
    "how (?:do|can|should|would) (?:i|we|you|one)|how to|steps?|procedure|process (?:for|to)"
    "|runbook|checklist|instructions|way to|walk me through"
)
_HAPPENED = _pattern(
    "what happened|what went|when (?:did|was|were|has|had)|last time|attempts?|tried"
    r"|(?:what|why|how|who) did|remind me what|did \w+ (?:say|tell|mention|discuss)"
)
# The past tense alone is not enough: "who wrote it?" wants what is believed now.
_THE_PAST = _pattern(
    r"previous(?:ly)?|former(?:ly)?|earlier|history|in the past|back then|ever|over time|ex-\w+"
    r"|(?<!is )(?<!are )(?<!be )(?<!am )(?<!get )used to|did\b.{1,60}\buse to|prior(?! to)"
    r"|what happened|when (?:did|was|were)|last time|changed|did \w+ (?:say|tell|mention)"
    r"|(?:did|was|were|had|lived|worked)\b.{0,80}\b(?:before|prior to)|before(?= ?[?.]|$)"
    r"|past \w+s|(?:has|have) \w+ (?:lived|worked)"
)
_NOT_YET = _pattern("will|shall|should|going to|next|upcoming|due")
_BYGONE = _pattern(r"(?:my|our|your|his|her|their|the|s) (?:old|last(?! name)|past) (\w+)")
_OWN = _pattern(r"(?:my|our) (\w+(?: \w+)?)|(?:i|we)(?: am|'m| are| not| currently| still)* (\w+)")
_FAILURE = _pattern(r"fail\w*|wrong|broke\w*|errors?|didn.t work|problems?|unsuccessful")
_WHEN = _pattern("when|how long|what (?:day|date|time|year|month)|which (?:day|year|month)")
_OVERVIEW = _pattern(r"summar\w+|sum up|recap|overview|digest|so far|lately|recently|catch me up")
_CLAUSE_END = re.compile(r"[,;:.?!\n]|\b(?:and|but|or|so|because)\b", re.IGNORECASE)
EVENT_TERMS = frozenset(
    terms(
        "happen go talk discuss chat speak work try attempt fail failure wrong break error problem "
        "past recent recently lately far summarise summarize recap"
    )
)
"""Words that ask for events, and do not say which."""
_MOST_TERMS = 64


@dataclass(frozen=True)
class Request:
    query: str
    k: int
    cues: tuple[str, ...]
    at: Instant | None
    types: frozenset[MemoryType]
    frozen: bool
    scope: str | None


class Question:
    def __init__(
        self, text: str, now: Instant, names: Sequence[Span], relation_terms: Container[str]
    ) -> None:
        """Time and intent are read from what is left once `names` are out: "1984" may be a book."""
        self.text = text
        self._rest = rest = without(text, names)
        self.terms = content_terms(text)[:_MOST_TERMS]
        self.first_person = bool(_FIRST_PERSON.search(rest))
        self.asks_when = bool(_WHEN.search(rest))
        self.about_failure = bool(_FAILURE.search(rest))
        self.intent = _intent(rest)
        self.period = period_in(rest, now)
        self.past = _past(rest, self.period, now, relation_terms)
        """The time that it is about, if that is not the present."""

    @property
    def wants_overview(self) -> bool:
        """Whether it asks what went on, and not for one thing."""
        events = self.intent is Intent.WHAT_HAPPENED or self.period is not None
        return events or bool(_OVERVIEW.search(self._rest))

    @cached_property
    def clauses(self) -> list[set[str]]:
        """The terms of each part. A query may ask two things, or give background first."""
        return [set(content_terms(part)) for part in _CLAUSE_END.split(self._rest)]

    @cached_property
    def own_terms(self) -> set[str]:
        """What the asker says of themselves: "boss" in "my boss", and "live" in "I live"."""
        found = _OWN.findall(self._rest)
        verbs = self.intent is not Intent.HOW_TO
        return {term for noun, verb in found for term in terms(noun or verb * verbs)}

    @cached_property
    def repeats_itself(self) -> bool:
        """As in "my manager's manager"."""
        said = terms(self._rest)
        return len(set(said)) < len(said)


def _intent(text: str) -> Intent:
    if _HAPPENED.search(text):
        return Intent.WHAT_HAPPENED
    return Intent.HOW_TO if _HOW_TO.search(text) else Intent.WHAT_IS


def _past(
    text: str, period: Period | None, now: Instant, relation_terms: Container[str]
) -> Period | None:
    # "My last job" is in the past because a job is something that changes. "The last train" is not.
    bygone = any(stem(noun.lower()) in relation_terms for noun in _BYGONE.findall(text))
    # "In March" is the last one in "where was I?", and the next one in "where will I be?".
    over = period is not None and period.end <= now and not _NOT_YET.search(text)
    if bygone or over or _THE_PAST.search(text):
        return period or ANY_TIME
    return None
