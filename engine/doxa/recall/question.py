"""What a query asks for, as far as its words tell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from doxa.model.enums import Intent, MemoryType
from doxa.model.terms import name_key
from doxa.model.time import Instant
from doxa.model.words import STOPWORDS, UNSPACED, terms, words
from doxa.recall.periods import Period, period_in


def _pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


_FIRST_PERSON = _pattern("i|me|my|mine|myself|we|us|our")
_HOW_TO = _pattern(
    "how (?:do|can|should|would|to)|steps?|procedure|process for|runbook|checklist|instructions"
)
_HAPPENED = _pattern(
    "what happened|what went|when (?:did|was|were|has|had)|last time|attempts?|tried"
    r"|(?:what|why|how|who) did|remind me what|did \w+ (?:say|tell|mention|discuss)"
)
_THE_PAST = _pattern(
    r"previous(?:ly)?|former(?:ly)?|used to|use to|earlier|history|in the past|back then|ever"
    r"|what happened|when (?:did|was|were)|last time|ex-\w+|prior|(?:my|our|his|her) (?:old|last)"
    r"|(?:did|was|were|had|\w+ed)\b.*\bbefore|did \w+ (?:say|tell|mention)|over time|changed"
)
_FAILURE = _pattern(r"fail\w*|wrong|broke\w*|errors?|didn.t work|problems?")
_WHEN = _pattern("when|how long|what (?:day|date|time|year|month)|which (?:day|year|month)")
# Words that ask for memory in general, and so say nothing of which.
_ASKING = frozenset(
    terms("tell know remember recall remind say mention anything everything please")
)
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+")
_LONGEST_NAME = 12
_MOST_TOKENS = 120
_MOST_TERMS = 64


class Span(NamedTuple):
    """A run of the query's words, which may be a name or a cue."""

    key: str
    start: int
    end: int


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
    def __init__(self, text: str, now: Instant) -> None:
        self.text = text
        self.spans = list(spans_of(text))
        self.first_person = bool(_FIRST_PERSON.search(text))
        self.asks_when = bool(_WHEN.search(text))
        self.about_failure = bool(_FAILURE.search(text))
        self._now = now
        self.period: Period | None = None
        self.about_the_past = False
        self.intent = Intent.WHAT_IS
        self.terms = content_terms(text)

    def read_around(self, names: list[Span]) -> None:
        """Reads time and intent from what is left once names are out: "1984" may be a book."""
        rest = self.without(names)
        self.period = period_in(rest, self._now)
        ended = self.period is not None and self.period.end <= self._now
        self.about_the_past = ended or bool(_THE_PAST.search(rest))
        if _HOW_TO.search(rest) and not _HAPPENED.search(rest):
            self.intent = Intent.HOW_TO
        elif _HAPPENED.search(rest):
            self.intent = Intent.WHAT_HAPPENED

    def without(self, spans: list[Span], instead: str = "X") -> str:
        text, edge = self.text, len(self.text)
        for span in sorted(spans, key=lambda each: (-each.end, each.start)):
            if span.end <= edge:
                text, edge = text[: span.start] + instead + text[span.end :], span.start
        return text


def content_terms(text: str) -> list[str]:
    return [term for term in dict.fromkeys(terms(text)) if term not in _ASKING][:_MOST_TERMS]


def spans_of(text: str, longest: int = _LONGEST_NAME) -> Iterator[Span]:
    tokens = [
        found.span() for _, found in zip(range(_MOST_TOKENS), _TOKEN.finditer(text), strict=False)
    ]
    plain = [all(word in STOPWORDS for word in words(text[start:end])) for start, end in tokens]
    for first, (start, _) in enumerate(tokens):
        for last in range(first, min(first + longest, len(tokens))):
            end = tokens[last][1]
            # "Who" is not a name when it opens a question, but "The Who" and "US" are.
            if all(plain[first : last + 1]) and (
                text[start:end].islower() or last == 0 or end - start < 2
            ):
                continue
            yield Span(name_key(text[start:end]), start, end)
            # Names such as "C++", "Apple Inc." and ".NET" take in punctuation.
            for wider in range(end + 1, end + 3):
                if text[end:wider].strip(".+#!)'\"*") == "" and wider <= len(text):
                    yield Span(name_key(text[start:wider]), start, wider)
            if start and text[start - 1] in ".@#$'\"(":
                yield Span(name_key(text[start - 1 : end]), start - 1, end)
