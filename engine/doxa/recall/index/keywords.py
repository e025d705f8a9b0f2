"""BM25 over the database's postings, scored here so that every back end ranks alike."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from functools import partial

import numpy as np

from doxa.recall.index.catalog import Catalog, Positions, Scores, distinct
from doxa.recall.query.terms import is_fragment
from doxa.storage.search import FACT
from doxa.storage.tables import Tables
from doxa.tenant.snapshot import Snapshot

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.4
# In a small store a word looks common or rare by accident. This many imagined records steady it.
_PRIOR = 20
# Two characters that no record has side by side are likelier to be parts of two words than one.
_STRAY_FRAGMENT = 0.5


class Keywords:
    """Every score is a share of what the query's terms weigh together."""

    def __init__(self, snapshot: Snapshot, catalog: Catalog, terms: Sequence[str]) -> None:
        self._catalog = catalog
        self._postings: dict[str, tuple[Positions, Scores]] = {}
        self._weights: dict[str, float] = {}
        for term in terms:
            read = partial(_postings, snapshot.db, catalog, term)
            self._postings[term] = catalog.postings.get((snapshot.head.revision, term), read)
            matches = len(self._postings[term][0])
            self._weights[term] = _rarity(matches, catalog.size)
            if not matches and is_fragment(term):
                self._weights[term] *= _STRAY_FRAGMENT

    def _shares(self, terms: Sequence[str]) -> list[tuple[float, Positions, Scores]]:
        total = sum(self._weights[term] for term in terms)
        return [(self._weights[term] / total, *self._postings[term]) for term in terms]

    def bm25(self, terms: Sequence[str]) -> Scores:
        scores = np.zeros(self._catalog.size)
        for weight, positions, strengths in self._shares(terms):
            scores[positions] += weight * strengths
        return scores

    def share_of(self, terms: Sequence[str], said: Container[str]) -> float:
        """The share that some words have."""
        total = sum(self._weights[term] for term in terms)
        return sum(self._weights[term] for term in terms if term in said) / (total or 1)

    def coverage(self, terms: Sequence[str], *groups: Positions) -> Scores:
        """For each column of these groups of positions, the share that any of its records has."""
        covered = np.zeros(len(groups[0]))
        has = np.zeros(self._catalog.size + 1, np.bool_)
        for weight, positions, _ in self._shares(terms):
            has[positions] = True
            covered += weight * np.logical_or.reduce([has[group] for group in groups])
            has[positions] = False
        return covered


def _postings(db: Tables, catalog: Catalog, term: str) -> tuple[Positions, Scores]:
    """The records that have a term, and how much it counts in each."""
    listed = db.transaction.postings(term)
    seqs = np.fromstring(listed, np.int64, sep=",") if listed else np.empty(0, np.int64)
    positions = distinct(each_time := catalog.positions(seqs))
    counts = np.bincount(np.searchsorted(positions, each_time))
    length = catalog["length"][positions] / catalog.mean_length
    length[catalog["kind"][positions] == FACT] = 1
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
    return positions, counts * (_SATURATION + 1) / (counts + damping)


def _rarity(matches: int, size: int) -> float:
    """A word that is nowhere weighs as much as one that is in a single record."""
    matches = max(matches, 1)
    return math.log(1 + (size + _PRIOR - matches + 0.5) / (matches + 0.5))
