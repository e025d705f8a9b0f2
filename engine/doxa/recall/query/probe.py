"""A query's vector, and how near to it each record lies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from doxa.model.errors import ProviderError
from doxa.recall.index.catalog import Catalog, Mask, Positions, Scores
from doxa.recall.index.embedding import Semantics, Vectors
from doxa.recall.index.vectors import VectorIndex
from doxa.tenant.snapshot import Snapshot

_NEAREST = 60
# With fewer of the overall nearest than this in a group, the group gets a search of its own.
_FAIR_SHARE = 20
# Keeps rounding error from counting, where a text is no more than the shared words.
_LEAST_LEFT = 1e-4


class Probe:
    """Without a working embedder, nothing is near and every similarity is zero."""

    def __init__(
        self,
        snapshot: Snapshot,
        catalog: Catalog,
        index: VectorIndex,
        semantics: Semantics,
        text: str,
    ) -> None:
        self._index, self._semantics = index, semantics
        self._vector: Vectors | None = None
        self._nearest = np.empty(0, np.int64)
        if semantics.usable and catalog.size and semantics.can_read(text):
            try:
                index.follow(snapshot, catalog)
                semantics.calibrate()
                vector = semantics.query(text)
                self._nearest, self._vector = index.nearest(vector, _NEAREST), vector
            except ProviderError as error:
                semantics.give_up(error)

    def nearest(self, among: Mask) -> Positions:
        """FAISS's candidates. Filters apply before the cut, so what is barred takes no place."""
        found = self._nearest[among[self._nearest]]
        crowded_out = self._index.size > _NEAREST and len(found) < _FAIR_SHARE
        if self._vector is None or not crowded_out:
            return found
        if np.count_nonzero(among) > _NEAREST:
            return self._index.nearest(self._vector, _NEAREST, among)
        few = np.flatnonzero(among)
        return few[np.argsort(-self.similarity(few), kind="stable")]

    def similarity(self, positions: Positions) -> Scores:
        if self._vector is None:
            return np.zeros(len(positions))
        return self._semantics.likeness(self._index.cosines(self._vector, positions))

    def similarity_of_passages(self, position: int) -> Scores:
        """Empty for a record that has no vectors of its passages."""
        if self._vector is None:
            return np.zeros(0)
        return self._semantics.likeness(self._index.passage_cosines(self._vector, position))

    def similarity_to(self, text: str) -> float:
        """For words that have no vector of their own. They go to no embedder but the local one."""
        return float(self.similarity_of([text], kept=False)[0]) if self._semantics.is_local else 0.0

    def similarity_beyond(self, words: str, positions: Positions) -> Scores:
        """How alike they are in all but some shared words: a partial correlation, from -1 to 1."""
        if self._vector is not None:
            try:
                shared = self._semantics.query(words)
            except ProviderError as error:
                self._semantics.give_up(error)
            else:
                rest = self._vector - (self._vector @ shared) * shared
                left_of_each = 1 - self._index.cosines(shared, positions) ** 2
                lengths = np.sqrt(np.maximum(left_of_each * (rest @ rest), _LEAST_LEFT))
                return np.asarray(self._index.cosines(rest, positions) / lengths)
        return np.zeros(len(positions))

    def reaches(self, positions: Positions) -> Mask:
        """Which of these records can be compared with the query at all."""
        if self._vector is None:
            return np.zeros(len(positions), np.bool_)
        return self._index.holds(positions)

    def similarity_of(self, wordings: Sequence[str], *, kept: bool = True) -> Scores:
        """For the words of an ontology, whose vectors are `kept` for the next query."""
        if self._vector is not None and wordings:
            try:
                embed = self._semantics.wordings if kept else self._semantics.documents
                vectors = embed(tuple(wordings))
                return self._semantics.likeness(np.einsum("ij,j", vectors, self._vector))
            except ProviderError as error:
                self._semantics.give_up(error)
        return np.zeros(len(wordings))
