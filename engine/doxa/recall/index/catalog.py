"""What ranking needs to know of every record, in arrays, so that candidates are scored at once."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doxa.model.enums import StatementKind
from doxa.model.rows import STATED_THROUGH, ProcedureRow
from doxa.model.terms import Term, name_key
from doxa.recall.index.labels import Labels
from doxa.storage.search import DIGEST, FACT, PROCEDURE
from doxa.storage.tables import Tables
from doxa.tenant.setup import Recent
from doxa.tenant.snapshot import Snapshot
from doxa.text.revisions import Gist
from doxa.text.words import terms

Positions = NDArray[np.int64]
Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

NONE = -1
# What a record says that goes on holding, as bits of the column "standing".
A_STATE, A_PREFERENCE, A_DECISION = 1, 2, 4
_STANDING = {
    StatementKind.STATE.value: A_STATE,
    StatementKind.PREFERENCE.value: A_PREFERENCE,
    StatementKind.INSTRUCTION.value: A_PREFERENCE,
    StatementKind.DECISION.value: A_DECISION,
}

_MOST_POSTINGS, _MOST_GISTS = 32, 2000
_READ = ("seq", "kind", "length", "at", "asks", "failed")
_DERIVED = ("before", "after", "gone", "standing")
_CODED = ("source", "scope", "thread", "speaker")


class Catalog:
    """Each record has a position, in order of `seq`. Texts such as sources are held as codes.

    It has only the records within one clearance, so the others cannot even move a score.
    """

    def __init__(self) -> None:
        self.size = 0
        self.last_seq = 0
        self.codes: dict[str, dict[str, int]] = {name: {} for name in _CODED}
        self._arrays = {name: np.empty(0, np.int64) for name in (*_READ, *_CODED, *_DERIVED)}
        self._threads: dict[int, list[tuple[int, int]]] = {}
        self._text_length = 0
        self.texts = 0
        """How many records are not facts."""
        self.relations: set[Term] = set()
        """Those that its facts have."""
        self.fact_sources: set[str] = set()
        self.hides_facts = False
        self.labels = Labels()
        self.rules: dict[int, ProcedureRow] = {}
        """By `seq`. Every recall weighs them all."""
        self._stated_through = 0
        self.gists: Recent[list[Gist]] = Recent(_MOST_GISTS)
        """By a turn's text. They are kept here so that an erasure lets go of them."""
        self.rule_terms: dict[int, frozenset[str]] = {}
        self.postings: Recent[tuple[Positions, Scores]] = Recent(_MOST_POSTINGS)
        """By revision and term. Questions between two writes tend to share their common words."""

    def __getitem__(self, column: str) -> Positions:
        return self._arrays[column][: self.size]

    @property
    def facts(self) -> int:
        return self.size - self.texts

    @property
    def mean_length(self) -> float:
        return self._text_length / self.texts if self.texts else 1.0

    def extend(self, snapshot: Snapshot) -> None:
        db, last_seq, seen = snapshot.db, snapshot.head.last_seq, snapshot.visibility()
        if last_seq > self.last_seq:
            after = self.last_seq
            outlines, clears = db.outlines(after), cache(seen.clears)
            rows = [row[:-2] for row in outlines if clears(*row[-2:])]
            for relation, level in {row[-2:] for row in outlines if row[1] == FACT}:
                self.relations |= {relation} if clears(relation, level) else set()
                self.hides_facts |= not clears(relation, level)
            self.fact_sources.update(row[6] for row in rows if row[1] == FACT)
            rules = filter(seen, db.procedures.rules(after)[::-1])
            self.labels.extend(db, after)
            for row in rules:
                self.rules[row.seq], self.rule_terms[row.seq] = row, frozenset(terms(row.text))
            if rows:
                self._append(rows)
            if any(row[1] == DIGEST for row in rows):
                self._drop_rebuilt_digests(db)
            if any(row[1] == PROCEDURE for row in rows):
                self._note_standing(db.procedures.kinds_after(after))
            self.last_seq = last_seq
        if (through := min(db.settings.cursor(STATED_THROUGH), last_seq)) > self._stated_through:
            self._note_standing(db.statements.kinds_between(self._stated_through, through))
            self._stated_through = through

    def _note_standing(self, kinds: list[tuple[int, str]]) -> None:
        for kind, bit in _STANDING.items():
            seqs = np.array([seq for seq, each in kinds if each == kind], np.int64)
            self["standing"][self.positions(seqs)] |= bit

    def position(self, seq: int) -> int:
        """Of a record that is here."""
        return int(np.searchsorted(self["seq"], seq))

    def positions(self, seqs: Positions) -> Positions:
        """The positions of those that are here."""
        known = self["seq"]
        found = np.searchsorted(known, seqs)
        inside = found < self.size
        found = found[inside]
        return np.compress(known[found] == seqs[inside], found)

    def among(self, column: str, values: Iterable[str]) -> Mask:
        """Which records have one of these values in a coded column."""
        codes = self.codes[column]
        wanted = np.zeros(len(codes) + 1, np.bool_)
        wanted[[codes[each] for each in values]] = True
        return wanted[self[column]]

    def _drop_rebuilt_digests(self, db: Tables) -> None:
        """They keep their positions, and no recall wants them."""
        kept = db.digests.values("seq")
        digests = np.flatnonzero(self["kind"] == DIGEST)
        self["gone"][digests] = ~np.isin(self["seq"][digests], kept)

    def _append(self, rows: list[Any]) -> None:
        first, self.size = self.size, self.size + len(rows)
        for name, array in self._arrays.items():
            if len(array) < self.size:
                self._arrays[name] = np.resize(array, self.size + self.size // 4)
        columns = list(zip(*rows, strict=True))
        columns[-1] = tuple(speaker and name_key(speaker) for speaker in columns[-1])
        for name, values in zip((*_READ, *_CODED), columns, strict=True):
            if (codes := self.codes.get(name)) is not None:
                values = tuple(
                    NONE if v is None else codes.setdefault(v, len(codes)) for v in values
                )
            self[name][first:] = values
        self["before"][first:] = self["after"][first:] = NONE
        self["gone"][first:] = self["standing"][first:] = 0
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
    return np.take(found, np.lexsort((found, scores[found]))[-count:])


def distinct(positions: Positions) -> Positions:
    """In order. On short arrays this is several times quicker than `numpy.unique`."""
    ordered = np.sort(positions)
    first = np.ones(len(ordered), np.bool_)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def one_of(codes: Positions, wanted: Iterable[int]) -> Mask:
    """As `numpy.isin`, and quicker for a few codes."""
    found = np.zeros(len(codes), np.bool_)
    for code in wanted:
        found |= codes == code
    return found
