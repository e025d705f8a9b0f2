"""Chooses the sentences that sum up some episodes."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doxa.extraction.requests import requests_to_forget
from doxa.ingest.notes.markdown import sentences
from doxa.model.rows import DigestRow, EpisodeRow
from doxa.model.terms import FORGOTTEN
from doxa.sleep.echoes import without_recalled
from doxa.tenant.snapshot import Snapshot
from doxa.text import english
from doxa.text.speakers import is_machine
from doxa.text.words import terms

_MOST_SENTENCES = 5
_SHORTLIST = 8 * _MOST_SENTENCES
_LONGEST_SENTENCE = 300
_LONGEST_TEXT = 4000
_FEWEST_TERMS = 2
# Keeps a sentence of two or three words from winning by its shortness.
_LENGTH_PRIOR = 4
_RESULT_WEIGHT, _MACHINE_WEIGHT = 0.5, 0.5
_PLEASANTRIES = frozenset(terms(" ".join(english.PLEASANTRIES)))
_QUESTION = re.compile(r"[?？]\W*$")


class Sentence(NamedTuple):
    episode: EpisodeRow
    place: int
    text: str
    terms: frozenset[str]
    states_fact: bool

    def __str__(self) -> str:
        return f"{self.episode.speaker or self.episode.source}: {self.text}"


def summarise(
    snapshot: Snapshot, rows: Sequence[EpisodeRow], may_quote: Callable[[EpisodeRow], bool]
) -> list[Sentence]:
    """In the order in which they were said. Those that state a fact are chosen first."""
    quotes = _quotes(snapshot, [row.id for row in rows])
    left = [each for row in rows for each in _sentences(row, quotes.get(row.id, []))]
    common = Counter(term for each in left for term in each.terms)

    def rank(sentence: Sentence) -> tuple[bool, float]:
        return sentence.states_fact, _worth(sentence, common)

    left, chosen = sorted(left, key=rank, reverse=True)[:_SHORTLIST], list[Sentence]()
    while left and len(chosen) < min(_MOST_SENTENCES, 1 + len(rows) // 2):
        left.remove(best := max(left, key=rank))
        if _worth(best, common) > 0 and may_quote(best.episode):
            chosen.append(best)
            for term in best.terms:
                del common[term]
    return sorted(chosen, key=lambda each: (each.episode.at, each.episode.seq, each.place))


def headline(snapshot: Snapshot, digest: DigestRow) -> str:
    """The fullest of a digest's lines, and one that states a fact if any does."""
    quotes = [each for found in _quotes(snapshot, digest.evidence).values() for each in found]

    def rank(line: str) -> tuple[bool, int]:
        return any(quote and quote in line for quote in quotes), len(terms(line))

    return max(digest.text.splitlines(), key=rank)


def _worth(sentence: Sentence, common: Counter[str]) -> float:
    """A sentence is worth the recurring words that it adds, for its length."""
    row = sentence.episode
    added = sum(math.log1p(common[term]) for term in sentence.terms)
    weight = 1 + _RESULT_WEIGHT * (row.result is not None) + row.pinned + (row.salience or 0)
    if is_machine(row.speaker, row.source):
        weight *= _MACHINE_WEIGHT
    return weight * added / math.sqrt(len(sentence.terms) + _LENGTH_PRIOR)


def _quotes(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, list[str]]:
    """By episode, the words that claims rest on. A claim with no quote rests on all of them."""
    quotes: dict[str, list[str]] = {}
    for id, quote in snapshot.db.claims.quotes(ids):
        quotes.setdefault(id, []).append(quote or "")
    return quotes


def _sentences(row: EpisodeRow, quotes: list[str]) -> Iterator[Sentence]:
    lines = without_recalled(row.text[:_LONGEST_TEXT]).splitlines()
    for place, text in enumerate(each for line in lines for each in sentences(line)):
        states_fact = any(quote in text or text in quote for quote in quotes)
        said = frozenset(terms(text)) - _PLEASANTRIES
        telling = states_fact or (len(said) >= _FEWEST_TERMS and not _QUESTION.search(text))
        unwanted = FORGOTTEN in text or requests_to_forget(text)
        if telling and len(text) <= _LONGEST_SENTENCE and not unwanted:
            yield Sentence(row, place, text, said, states_fact)
