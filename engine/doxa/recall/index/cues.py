"""Which records' cues recur: in the call, in the words of the query, or in the date."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from doxa.model.rows import CueRow
from doxa.model.terms import name_key
from doxa.model.time import DAY, Instant
from doxa.recall.index.catalog import Catalog
from doxa.recall.query.periods import calendar_cues
from doxa.recall.query.terms import Span
from doxa.storage.search import RULE
from doxa.storage.tables import Tables
from doxa.text import english
from doxa.text.words import stem

_GIVEN, _LEARNED = 0.8, 0.5
# Each further cue adds less, so that no number of them scores much above 1.
_OVERLAP = 0.75
# A cue that marks nearly everything marks nothing.
_MOST_PER_CUE = 300


class Recurrence:
    def __init__(
        self,
        db: Tables,
        catalog: Catalog,
        given: Iterable[str],
        spans: Sequence[Span],
        at: Instant,
    ) -> None:
        self._catalog = catalog
        self.scores = np.zeros(catalog.size)
        """For each record in the catalog."""
        self.by_own_cue: set[int] = set()
        """The `seq` of each record for which a cue recurs that it was written with."""
        self.by_given_cue: set[int] = set()
        """The same, where the caller passed the cue."""
        self._called, self._spans, self._at = set(map(name_key, given)), spans, at
        if not db.cues.exists():
            return
        called, said = self._called, self._said - self._called
        dated = set(calendar_cues(at)) - called - said
        marked: dict[tuple[str, bool], list[int]] = {}
        for row in db.cues.among("cue", called | said | dated):
            if row.cue in called and not row.learned:
                self.by_given_cue.add(row.seq)
            if _counts(row, called):
                marked.setdefault((row.cue, row.learned), []).append(row.seq)
        for (cue, learned), seqs in sorted(marked.items()):
            self._add(seqs, learned, by_date=cue in dated)

    def all_recur(self, cues: Iterable[str]) -> bool:
        return all(
            key in self._called or key in self._said or key in self._dated
            for key in map(name_key, cues)
        )

    @cached_property
    def _said(self) -> set[str]:
        return {form for span in self._spans for form in _forms(span.key)}

    @cached_property
    def _dated(self) -> set[str]:
        """The cues of the day that the query is about: "deploy on Friday", or else today."""
        if named := english.WEEKDAYS & self._said:
            return {f"weekday:{day}" for day in named}
        return set(calendar_cues(self._at + DAY * ("tomorrow" in self._said)))

    def _add(self, seqs: list[int], learned: bool, by_date: bool) -> None:
        positions = self._catalog.positions(np.array(seqs))
        if not (marked := len(positions)):
            return
        if by_date:  # or a rule for Fridays would block every question asked on one
            positions = positions[self._catalog["kind"][positions] != RULE]
        weight = (_LEARNED if learned else _GIVEN) * min(1, (_MOST_PER_CUE / marked) ** 0.5)
        self.scores[positions] += weight * (1 - _OVERLAP * self.scores[positions])
        if not learned:
            self.by_own_cue.update(seqs)


def _forms(key: str) -> tuple[str, ...]:
    """So that "deploying" meets the cue "deploy", and "invoices" the cue "invoice"."""
    return (key, stem(key), key.removesuffix("s")) if key.isalpha() else (key,)


def _counts(row: CueRow, called: set[str]) -> bool:
    """A cue that was only picked up must be passed as one: a chance word is not enough."""
    return row.cue in called or not row.learned
