"""BM25 over the database's postings, scored here so that every back end ranks alike."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from doxa.recall.catalog import FACT, Catalog, Positions, Scores, distinct
from doxa.recall.query_terms import is_fragment
from doxa.storage.backend import Transaction

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.4
# In a small store a word looks common or rare by accident. This many imagined records steady it.
_PRIOR = 20
# Two characters that no record has side by side are likelier to be parts of two words than one.
_STRAY_FRAGMENT = 0.5


class Keywords:
    """Every score is a share of what the query's terms weigh together."""

    def __init__(self, db: Transaction, catalog: Catalog, terms: Sequence[str]) -> None:
        self._catalog = catalog
        self._postings: dict[str, tuple[Positions, Positions]] = {}
        self._weights: dict[str, float] = {}
        for term in terms:
            listed = db.postings(term)
            seqs = np.fromstring(listed, np.int64, sep=",") if listed else np.empty(0, np.int64)
            positions = distinct(each_time := catalog.positions(seqs))
            counts = np.bincount(np.searchsorted(positions, each_time))
            self._postings[term] = positions, counts
            self._weights[term] = _rarity(len(positions), catalog.size)
            if not listed and is_fragment(term):
                self._weights[term] *= _STRAY_FRAGMENT

    def _shares(self, terms: Sequence[str]) -> list[tuple[float, Positions, Positions]]:
        total = sum(self._weights[term] for term in terms)
        return [(self._weights[term] / total, *self._postings[term]) for term in terms]

    def bm25(self, terms: Sequence[str]) -> Scores:
        catalog = self._catalog
        scores = np.zeros(catalog.size)
        for weight, positions, counts in self._shares(terms):
            length = catalog["length"][positions] / catalog.mean_length
            length[catalog["kind"][positions] == FACT] = 1
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
            scores[positions] += weight * counts * (_SATURATION + 1) / (counts + damping)
        return scores

    def coverage(self, terms: Sequence[str], *groups: Positions) -> Scores:
        """For each column of these groups of positions, the share that any of its records has."""
        covered = np.zeros(len(groups[0]))
        has = np.zeros(self._catalog.size + 1, np.bool_)
        for weight, positions, _ in self._shares(terms):
            has[positions] = True
            covered += weight * np.logical_or.reduce([has[group] for group in groups])
            has[positions] = False
        return covered


def _rarity(matches: int, size: int) -> float:
    """A word that is nowhere weighs as much as one that is in a single record."""
    matches = max(matches, 1)
    return math.log(1 + (size + _PRIOR - matches + 0.5) / (matches + 0.5))
