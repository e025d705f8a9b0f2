"""The claims of one transaction. Each look-up is kept, as reasoning asks the same ones often."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from doxa.model.rows import ClaimRow, Past, RulingRow
from doxa.model.terms import Literal, Term
from doxa.model.time import Instant
from doxa.storage.backend import Transaction
from doxa.storage.tables import PAGE, RULINGS, batched, marks

_COLUMNS = [*ClaimRow._fields[:-1], "lexical", "datatype"]
_SELECT = (
    f"SELECT {', '.join(_COLUMNS[:-2])}, EXISTS (SELECT 1 FROM rulings WHERE claim = claims.id), "
    "lexical, datatype FROM claims "
)
_INSERT = f"INSERT INTO claims ({', '.join(_COLUMNS)}) VALUES ({marks(_COLUMNS)})"
_VALUE, _NEGATED, _EVIDENCE, _PINNED, _EXTRACTED = map(
    _COLUMNS.index, ("value", "negated", "evidence", "pinned", "extracted")
)
_MATCHING = {
    (False, False): "WHERE relation = ?",
    (True, False): "WHERE relation = ? AND subject = ?",
    (False, True): "WHERE relation = ? AND value = ?",
    (True, True): "WHERE relation = ? AND subject = ? AND value = ?",
}
# The index on values starts with the relation.
_AS_VALUE = "WHERE relation IN (SELECT relation FROM signature) AND value = ?"
_FEW = 4


class Claims:
    __slots__ = ("_db", "_found", "_pasts", "_rulings", "labels")

    def __init__(self, db: Transaction, labels: dict[Term, str] | None = None) -> None:
        self._db = db
        self._found: dict[tuple[Term, Term | None, Term | None], tuple[list[ClaimRow], bool]] = {}
        self._pasts: dict[tuple[Term, Term, Instant], list[Past]] = {}
        self._rulings: dict[str, list[RulingRow]] = {}
        self.labels = {} if labels is None else labels

    def select(self, clauses: str, *parameters: object) -> list[ClaimRow]:
        return list(map(_decode, self._db.execute(_SELECT + clauses, parameters).fetchall()))

    def claims(
        self, relation: Term, subject: Term | None, value: Term | None, limit: int | None = None
    ) -> Sequence[ClaimRow]:
        key = relation, subject, value
        rows, whole = self._found.get(key, ([], False))
        if whole or (limit is not None and len(rows) >= limit):
            return rows[:limit]
        clauses = _MATCHING[subject is not None, value is not None]
        given = [str(term) for term in key if term is not None]
        rows = self.select(f"{clauses} LIMIT {limit}" if limit else clauses, *given)
        rows.sort()
        self._found[key] = rows, limit is None or len(rows) < limit
        return rows

    def claims_before(
        self, relation: Term, subject: Term, instant: Instant, limit: int
    ) -> Sequence[ClaimRow]:
        latest = f"ORDER BY start DESC, seq DESC LIMIT {limit}"
        clauses = f"{_MATCHING[True, False]} AND start < ? {latest}"
        return self.select(clauses, relation, subject, instant)

    def claims_from(self, relation: Term, subject: Term, instant: Instant) -> Sequence[ClaimRow]:
        return self.select(f"{_MATCHING[True, False]} AND start >= ?", relation, subject, instant)

    def past(self, relation: Term, subject: Term, instant: Instant) -> Sequence[Past]:
        key = relation, subject, instant
        if key not in self._pasts:
            sums = "max(until), max(said_at), max(negated) FROM claims"
            older = f"{sums} {_MATCHING[True, False]} AND start < ?"
            first, *past = self._db.execute(
                f"SELECT min(source), max(source), {older}", key
            ).fetchone()
            # Grouping costs more than reading, and most slots have one source.
            if first == past[0]:
                found = [past] if first is not None else []
            else:
                found = self._db.execute(f"SELECT source, {older} GROUP BY source", key).fetchall()
            self._pasts[key] = list(map(Past._make, found))
        return self._pasts[key]

    def mentions(self, entity: Term) -> Iterator[ClaimRow]:
        for clauses in ("WHERE subject = ?", _AS_VALUE):
            first = self.select(f"{clauses} LIMIT {_FEW}", str(entity))
            yield from first
            if len(first) == _FEW:
                yield from (row for row in self.select(clauses, str(entity)) if row not in first)

    def claim(self, id: str) -> ClaimRow | None:
        return next(iter(self.select("WHERE id = ?", id)), None)

    def among(self, column: str, values: Sequence[object]) -> list[ClaimRow]:
        batches = batched(values, 500)
        return [
            c for some in batches for c in self.select(f"WHERE {column} IN ({marks(some)})", *some)
        ]

    def rulings(self, claim: str) -> Sequence[RulingRow]:
        if (found := self._rulings.get(claim)) is None:
            found = RULINGS.select(self._db, "WHERE claim = ? ORDER BY revision", claim)
            self._rulings[claim] = found
        return found

    def name(self, entity: Term) -> str | None:
        if (label := self.labels.get(entity)) is None:
            for (found,) in self._db.execute("SELECT label FROM names WHERE iri = ?", (entity,)):
                label = self.labels[entity] = found
        return label

    def terms(self) -> Iterator[Term]:
        found = self._db.execute(
            "SELECT subject FROM claims UNION SELECT value FROM claims WHERE datatype IS NULL"
        )
        return (term for (term,) in found.fetchall())

    def pages_by_subject(self) -> Iterator[list[ClaimRow]]:
        """Every claim, in pages that never split a subject."""
        after = ""
        while page := self.select(f"WHERE subject > ? ORDER BY subject LIMIT {PAGE}", after):
            after = page[-1].subject
            if len(page) == PAGE:
                page = [claim for claim in page if claim.subject != after]
                page += self.select("WHERE subject = ?", after)
            yield page

    def prime(self, slots: Mapping[tuple[Term, Term], list[ClaimRow]]) -> None:
        """Saves looking up whole slots, keyed by relation and subject, that have been read."""
        self._found.update({(*key, None): (sorted(rows), True) for key, rows in slots.items()})

    def pages(self, after: int = 0) -> Iterator[list[ClaimRow]]:
        """Every claim that arrived after a `seq`, in order of arrival."""
        while page := self.select(f"WHERE seq > ? ORDER BY seq LIMIT {PAGE}", after):
            yield page
            after = page[-1].seq


def insert_claims(db: Transaction, claims: Sequence[ClaimRow]) -> None:
    db.executemany(_INSERT, map(_encode, claims))
    cite(db, [(cited, claim.seq) for claim in claims for cited in claim.evidence])


def delete_claims(db: Transaction, claims: Sequence[ClaimRow]) -> None:
    db.executemany("DELETE FROM claims WHERE seq = ?", [(claim.seq,) for claim in claims])
    db.drop_words(claim.seq for claim in claims)
    citations = [(cited, claim.seq) for claim in claims for cited in claim.evidence]
    db.executemany("DELETE FROM citations WHERE cited = ? AND citing = ?", citations)


def cite(db: Transaction, citations: Sequence[tuple[str, int]]) -> None:
    """Indexes provenance backward: from a record's id to the `seq` of each that derives from it."""
    if citations:
        db.executemany("INSERT INTO citations (cited, citing) VALUES (?, ?)", citations)


def _encode(claim: ClaimRow) -> list[Any]:
    value = claim.value
    written = (value.lexical, value.datatype) if isinstance(value, Literal) else (None, None)
    values: list[Any] = [*claim[:-1], *written]
    values[_VALUE], values[_EVIDENCE] = str(value), " ".join(claim.evidence) or None
    for flag in (_NEGATED, _PINNED, _EXTRACTED):
        values[flag] = int(values[flag])
    return values


def _decode(stored: Sequence[Any]) -> ClaimRow:
    *values, lexical, datatype = stored
    if datatype is not None:
        values[_VALUE] = Literal(values[_VALUE], lexical, datatype)
    values[_EVIDENCE] = tuple(values[_EVIDENCE].split()) if values[_EVIDENCE] else ()
    values[_NEGATED] = values[_NEGATED] == 1
    values[_PINNED] = values[_PINNED] == 1
    values[_EXTRACTED] = values[_EXTRACTED] == 1
    return tuple.__new__(ClaimRow, values)
