"""What ranking needs to know of every record, in arrays, so that candidates are scored at once."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doxa.model.terms import name_key
from doxa.storage.backend import Transaction

Positions = NDArray[np.int64]
Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

FACT, EPISODE, PROCEDURE, DIGEST, RULE = range(5)
NONE = -1

_COLUMNS = ("seq", "kind", "length", "at", "asks", "failed", "before", "after")
_CODED = ("source", "scope", "sensitivity", "thread", "speaker")
_FILED = "source, scope, sensitivity"
_NEW = f"""
SELECT seq, {FACT}, 30, start, 0, 0, {_FILED}, NULL, NULL FROM claims WHERE seq > ?
UNION ALL SELECT seq, {EPISODE}, length(text), at,
    CASE WHEN substr(rtrim(text), length(rtrim(text))) = ? THEN 1 ELSE 0 END,
    CASE WHEN result = 'failure' THEN 1 ELSE 0 END, {_FILED}, thread, speaker
    FROM episodes WHERE seq > ?
UNION ALL SELECT seq, CASE WHEN action IS NULL THEN {PROCEDURE} ELSE {RULE} END,
    length(text) + coalesce(length(steps), 0), recorded_at, 0,
    CASE WHEN kind IN ('lesson', 'obstacle') THEN 1 ELSE 0 END, {_FILED}, NULL, NULL
    FROM procedures WHERE seq > ?
UNION ALL SELECT seq, {DIGEST}, length(text), until, 0, 0, NULL, scope, sensitivity, NULL, NULL
    FROM digests WHERE seq > ?
ORDER BY 1
"""


class Catalog:
    """Each record has a position, in order of `seq`. Texts such as sources are held as codes."""

    def __init__(self) -> None:
        self.size = 0
        self.last_seq = 0
        self.codes: dict[str, dict[Hashable, int]] = {name: {} for name in _CODED}
        self._arrays = {name: np.empty(0, np.int64) for name in (*_COLUMNS, *_CODED)}
        self._threads: dict[int, list[tuple[int, int]]] = {}
        self._text_length = 0
        self.texts = 0
        """How many records are not facts."""

    def __getitem__(self, column: str) -> Positions:
        return self._arrays[column][: self.size]

    @property
    def mean_length(self) -> float:
        return self._text_length / self.texts if self.texts else 1.0

    def extend(self, db: Transaction, last_seq: int) -> None:
        if last_seq > self.last_seq:
            after = self.last_seq
            rows = db.execute(_NEW, (after, "?", after, after, after)).fetchall()
            if rows:
                self._append(rows)
            self.last_seq = last_seq

    def positions(self, seqs: Positions) -> Positions:
        """The positions of those that are here."""
        known = self["seq"]
        found = np.searchsorted(known, seqs)
        inside = found < self.size
        found = found[inside]
        return found[known[found] == seqs[inside]]

    def among(self, column: str, values: Iterable[Hashable]) -> Mask:
        """Which records have one of these values in a coded column."""
        codes = self.codes[column]
        wanted = np.zeros(len(codes) + 1, np.bool_)
        wanted[
            [
                NONE if each is None else codes[each]
                for each in values
                if each is None or each in codes
            ]
        ] = True
        return wanted[self[column]]

    def _append(self, rows: list[Any]) -> None:
        first, self.size = self.size, self.size + len(rows)
        for name, array in self._arrays.items():
            if len(array) < self.size:
                self._arrays[name] = np.resize(array, self.size + self.size // 4)
        columns = list(zip(*rows, strict=True))
        columns[-1] = tuple(speaker and name_key(speaker) for speaker in columns[-1])
        for name, values in zip((*_COLUMNS[:6], *_CODED), columns, strict=True):
            if (codes := self.codes.get(name)) is not None:
                values = tuple(
                    NONE if v is None else codes.setdefault(v, len(codes)) for v in values
                )
            self[name][first:] = values
        self["before"][first:] = self["after"][first:] = NONE
        texts = self["kind"][first:] != FACT
        self.texts += int(texts.sum())
        self._text_length += int(self["length"][first:][texts].sum())
        for position in (np.flatnonzero(self["thread"][first:] != NONE) + first).tolist():
            self._link(position)

    def _link(self, position: int) -> None:
        """Puts an episode between its neighbours in its thread."""
        arrays = self._arrays
        turns = self._threads.setdefault(int(arrays["thread"][position]), [])
        turn = int(arrays["at"][position]), position
        turns.insert(index := bisect_left(turns, turn), turn)
        if index > 0:
            arrays["before"][position] = turns[index - 1][1]
            arrays["after"][turns[index - 1][1]] = position
        if index + 1 < len(turns):
            arrays["after"][position] = turns[index + 1][1]
            arrays["before"][turns[index + 1][1]] = position


def best(scores: Scores, allowed: Mask, count: int) -> Positions:
    """The positions of the highest scores above zero. Of equals, the later record wins."""
    found = np.flatnonzero((scores > 0) & allowed)
    if len(found) <= count:
        return found
    values = scores[found]
    found = found[values >= np.partition(values, -count)[-count]]
    return found[np.lexsort((found, scores[found]))[-count:]]
