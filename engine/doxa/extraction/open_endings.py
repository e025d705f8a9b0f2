"""Endings that name no value, or only part of one, and the value on record that each means."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from doxa.extraction.values import WordList
from doxa.model.extraction import Proposal
from doxa.model.terms import name_key
from doxa.text.words import words


class Recorded(NamedTuple):
    """A value that a subject has for a relation, or had until lately."""

    value: str
    first_day: str
    """In ISO form."""
    may_end: bool
    """False if it is over, or hidden. It still makes an ending that fits it ambiguous."""
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class OpenEnding:
    draft: Proposal
    """Its value is the words that were said for it, which may be none."""
    known: WordList
    kept: frozenset[str]
    """The keys of the values that the same turn says still hold."""

    def closing(self, record: Sequence[Recorded]) -> Proposal | None:
        """The proposal, if the words fit exactly one value, and that held when it ended."""
        fitting = [each for each in record if self._fits(each)]
        if len(fitting) != 1 or not fitting[0].may_end:
            return None
        end = str(self.draft.until or self.draft.since or "")
        began = fitting[0].first_day[: len(end)]
        return replace(self.draft, value=fitting[0].value) if began <= end else None

    def _fits(self, recorded: Recorded) -> bool:
        if name_key(recorded.value) in self.kept:
            return False
        hint = str(self.draft.value)
        said, whole = list(words(hint)), list(words(recorded.value))
        if set(said) <= set(whole):
            return True
        if hint.istitle() and self.known.has_brand(whole) and set(whole) <= set(said):
            return True  # "my Skoda Fabia", where only the make is on record
        return bool(self.known.head(said)) and any(
            _introduces(quote, hint, recorded.value) for quote in recorded.quotes
        )


def _introduces(quote: str, noun: str, name: str) -> bool:
    """As "I have a dog called Biscuit" says which one "my dog" is."""
    noun, name = re.escape(noun), re.escape(name)
    link = r"(?:\W+(?:is|called|named|s|name))*\W+"
    pattern = rf"\b(?:{noun}{link}{name}|{name}(?: is|,) (?:my|our) {noun})\b"
    return re.search(pattern, quote, re.IGNORECASE) is not None


def with_endings(
    proposals: Sequence[Proposal],
    endings: Sequence[OpenEnding],
    record: Callable[[str, str], Sequence[Recorded]],
) -> list[Proposal]:
    """The endings that the record settles, then the proposals that they leave standing.

    `record` gives the values of a subject and a relation, as they were before the turn.
    """
    closed: dict[tuple[str, str, str], Proposal] = {}
    explained: set[tuple[str, str]] = set()
    for ending in endings:
        draft = ending.draft
        if closing := ending.closing(record(draft.subject, draft.relation)):
            closed.setdefault(_triple(closing), closing)
            explained.add((draft.quote, name_key(str(draft.value))))

    def stands(proposal: Proposal) -> bool:
        # "I quit Larkmoor", from a member, is not about a job as well.
        same_words = (proposal.quote, name_key(str(proposal.value))) in explained
        return _triple(proposal) not in closed and not (same_words and proposal.until)

    return [*closed.values(), *filter(stands, proposals)]


def _triple(proposal: Proposal) -> tuple[str, str, str]:
    return name_key(proposal.subject), proposal.relation, name_key(str(proposal.value))
