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
from doxa.text import english
from doxa.text.english import pattern
from doxa.text.words import stem, terms

_CLAUSE_END = re.compile(r"[,;:.?!\n]|\b(?:and|but|or|so|because)\b", re.IGNORECASE)
EVENT_TERMS = frozenset(terms(" ".join(english.ASKING_FOR_EVENTS)))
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
    where: str | None = None


class Question:
    def __init__(
        self, text: str, now: Instant, names: Sequence[Span], relation_terms: Container[str]
    ) -> None:
        """Reads the time and the intent with `names` left out, since "1984" may be a book."""
        self._rest = rest = without(text, names)
        self.terms = content_terms(text)[:_MOST_TERMS]
        self.first_person = bool(pattern("FIRST_PERSON").search(rest))
        self.asks_when = bool(pattern("ASKS_WHEN").search(rest))
        self.about_failure = bool(pattern("ABOUT_FAILURE").search(rest))
        self.asks_for_help = bool(pattern("ASKS_FOR_HELP").search(rest))
        """Whether it wants advice or something done, so that the asker's preferences bear on it."""
        self.only_asks = bool(pattern("ONLY_ASKS").match(rest))
        self.asks_assistant = bool(pattern("ASKS_WHAT_YOU_SAID").search(rest))
        self.asks_for_decisions = bool(pattern("ASKS_FOR_DECISIONS").search(rest))
        self.asks_for_preferences = bool(pattern("ASKS_FOR_PREFERENCES").search(rest))
        self.intent = _intent(rest)
        self.period = period_in(rest, now)
        self.past = _past(rest, self.period, now, relation_terms)
        """The time that it is about, if that is not the present."""

    @property
    def wants_overview(self) -> bool:
        """Whether it asks what went on, and not for one thing."""
        events = self.intent is Intent.WHAT_HAPPENED or self.period is not None
        return events or bool(pattern("ASKS_FOR_OVERVIEW").search(self._rest))

    @cached_property
    def clauses(self) -> list[set[str]]:
        """The terms of each part. A query may ask two things, or give background first."""
        return [set(content_terms(part)) for part in _CLAUSE_END.split(self._rest)]

    @cached_property
    def own_terms(self) -> set[str]:
        """What the asker says of themselves: "boss" in "my boss", and "live" in "I live"."""
        found = pattern("OWN_NOUN_OR_VERB").findall(self._rest)
        verbs = self.intent is not Intent.HOW_TO
        return {term for noun, verb in found for term in terms(noun or verb * verbs)}

    @cached_property
    def repeats_itself(self) -> bool:
        """Whether a term comes twice, as in "my manager's manager"."""
        said = terms(self._rest)
        return len(set(said)) < len(said)


def _intent(text: str) -> Intent:
    if pattern("ASKS_WHAT_HAPPENED").search(text):
        return Intent.WHAT_HAPPENED
    return Intent.HOW_TO if pattern("ASKS_HOW").search(text) else Intent.WHAT_IS


def _past(
    text: str, period: Period | None, now: Instant, relation_terms: Container[str]
) -> Period | None:
    # "My last job" is in the past because a job is something that changes. "The last train" is not.
    bygone = any(
        stem(noun.lower()) in relation_terms for noun in pattern("FORMER_NOUN").findall(text)
    )
    # "In March" is the last one in "where was I?", and the next one in "where will I be?".
    over = period is not None and period.end <= now and not pattern("ABOUT_THE_FUTURE").search(text)
    if bygone or over or pattern("ABOUT_THE_PAST").search(text):
        return period or ANY_TIME
    return None
