"""The tables of facts: claims, and the names, rulings and signature that go with them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from doxa.model.rows import ClaimRow, NameRow, Past, RulingRow, Usage
from doxa.model.terms import Literal, Term
from doxa.model.time import DAWN, NEVER, Instant
from doxa.model.vocabulary import ENTITY
from doxa.storage.backend import Transaction
from doxa.storage.table import (
    MOST_PARAMETERS,
    PAGE,
    Filter,
    RecordTable,
    Table,
    batched,
    marks,
    plain,
    where,
)

_COLUMNS = [*ClaimRow._fields[:-1], "lexical", "datatype"]
_VALUE, _NEGATED, _EVIDENCE, _PINNED, _EXTRACTED = map(
    _COLUMNS.index, ("value", "negated", "evidence", "pinned", "extracted")
)
_MATCHING = {
    (False, False): "WHERE relation = ?",
    (True, False): "WHERE relation = ? AND subject = ?",
    (False, True): "WHERE relation = ? AND value = ?",
    (True, True): "WHERE relation = ? AND subject = ? AND value = ?",
}
_AS_SUBJECT = "WHERE subject = ?"
# The index on values starts with the relation.
_AS_VALUE = "WHERE relation IN (SELECT relation FROM signature) AND value = ?"
_FEW = 4


class Names(Table[NameRow], table="names", row=NameRow, text="label key"):
    def spelling(self, key: str) -> tuple[Term, str] | None:
        """A name's entity and label. Every call asks this, so it is spared the general query."""
        found = self._db.execute("SELECT iri, label FROM names WHERE key = ?", (key,)).fetchall()
        return found[0] if found else None

    def between(self, low: str, high: str, limit: int, from_top: bool = False) -> list[NameRow]:
        """The names whose keys lie between two, from one end."""
        order = f"ORDER BY key {'DESC' if from_top else ''} LIMIT {limit}"
        return self._select(f"WHERE key > ? AND key < ? {order}", low, high)


class Rulings(Table[RulingRow], table="rulings", row=RulingRow, text=""):
    def on(self, id: str) -> list[RulingRow]:
        """Oldest first."""
        return self._select("WHERE claim = ? ORDER BY revision", id)

    def made_between(self, after: int, through: int) -> list[RulingRow]:
        """By revision."""
        return self._select("WHERE revision > ? AND revision <= ?", after, through)

    def in_order(self) -> list[RulingRow]:
        return self._select("ORDER BY revision, claim, start NULLS FIRST")

    def without_record(self) -> list[str]:
        """The ids that are ruled on, and that no claim or procedure has."""
        return self._column(
            "SELECT claim FROM rulings WHERE NOT EXISTS (SELECT 1 FROM claims WHERE id = claim) "
            "AND NOT EXISTS (SELECT 1 FROM procedures WHERE id = claim)"
        )


class Signature(Table[Usage], table="signature", row=Usage, text="", iris="relation cls"):
    pass


class Claims(
    RecordTable[ClaimRow],
    table="claims",
    row=ClaimRow,
    text="source scope key quote spelling metadata",
    iris="subject relation value datatype lexical graph",
):
    """Reasoning's `Ledger`. It keeps each of those look-ups, as the same ones are asked often."""

    _from = (
        f"SELECT {', '.join(_COLUMNS[:-2])}, EXISTS (SELECT 1 FROM rulings WHERE claim = claims.id)"
        ", lexical, datatype FROM claims "
    )

    def __init__(self, db: Transaction) -> None:
        self._db = db
        self._found: dict[tuple[Term, Term | None, Term | None], tuple[list[ClaimRow], bool]] = {}
        self._pasts: dict[tuple[Term, Term, Instant], list[Past]] = {}
        self._rulings: dict[str, list[RulingRow]] = {}
        self.labels: dict[Term, str] = {}

    def claims(
        self, relation: Term, subject: Term | None, value: Term | None, limit: int | None = None
    ) -> Sequence[ClaimRow]:
        key = relation, subject, value
        rows, whole = self._found.get(key, ([], False))
        if whole or (limit is not None and len(rows) >= limit):
            return rows[:limit]
        clauses = _MATCHING[subject is not None, value is not None]
        given = [str(term) for term in key if term is not None]
        rows = self._select(f"{clauses} LIMIT {limit}" if limit else clauses, *given)
        rows.sort()
        self._found[key] = rows, limit is None or len(rows) < limit
        return rows

    def claims_before(
        self, relation: Term, subject: Term, instant: Instant, limit: int
    ) -> Sequence[ClaimRow]:
        latest = f"ORDER BY start DESC, seq DESC LIMIT {limit}"
        clauses = f"{_MATCHING[True, False]} AND start < ? {latest}"
        return self._select(clauses, relation, subject, instant)

    def claims_from(self, relation: Term, subject: Term, instant: Instant) -> Sequence[ClaimRow]:
        return self._select(f"{_MATCHING[True, False]} AND start >= ?", relation, subject, instant)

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
        return chain(*(self._lazily(each, entity, _FEW) for each in (_AS_SUBJECT, _AS_VALUE)))

    def claim(self, id: str) -> ClaimRow | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def rulings(self, claim: str) -> Sequence[RulingRow]:
        if (found := self._rulings.get(claim)) is None:
            found = Rulings(self._db).on(claim)
            self._rulings[claim] = found
        return found

    def name(self, entity: Term) -> str | None:
        if (label := self.labels.get(entity)) is None:
            for (found,) in self._db.execute("SELECT label FROM names WHERE iri = ?", (entity,)):
                label = self.labels[entity] = found
        return label

    def terms(self, with_names: bool = True) -> Iterator[Term]:
        sql = (
            "SELECT subject FROM claims WHERE subject NOT LIKE ? UNION "
            "SELECT value FROM claims WHERE datatype IS NULL AND value NOT LIKE ?"
        )
        return iter(self._column(sql, ["" if with_names else f"{ENTITY}%"] * 2))

    def pages_of(self, relations: Collection[Term] | None, after: int) -> Iterator[list[ClaimRow]]:
        """The claims of some relations, or of all, past a `seq`."""
        for some, given in _among(relations):
            last = after
            while page := self._select(
                f"WHERE seq > ? {some} ORDER BY seq LIMIT {PAGE}", last, *given
            ):
                yield page
                last = page[-1].seq

    def pages_by_subject(self, relations: Collection[Term]) -> Iterator[list[ClaimRow]]:
        """The claims of some relations, in pages that never split a slot."""
        for some, given in _among(relations):
            after, clauses = "", f"WHERE subject > ? {some} ORDER BY subject LIMIT {PAGE}"
            while page := self._select(clauses, after, *given):
                after = page[-1].subject
                if len(page) == PAGE:
                    page = [claim for claim in page if claim.subject != after]
                    page += self._select(f"WHERE subject = ? {some}", after, *given)
                yield page

    def prime(self, slots: Mapping[tuple[Term, Term], list[ClaimRow]]) -> None:
        """Saves looking up whole slots, keyed by relation and subject, that have been read."""
        self._found.update({(*key, None): (sorted(rows), True) for key, rows in slots.items()})

    def prime_rulings(self, ids: Sequence[str]) -> None:
        """Saves looking up the rulings on these records one by one."""
        found: dict[str, list[RulingRow]] = {id: [] for id in ids}
        for ruling in sorted(Rulings(self._db).among("claim", ids), key=lambda each: each.revision):
            found[ruling.claim].append(ruling)
        self._rulings |= found

    def about(self, subject: Term, page: int) -> Iterator[ClaimRow]:
        return self._lazily(_AS_SUBJECT, subject, page)

    def _lazily(self, clauses: str, term: Term, page: int) -> Iterator[ClaimRow]:
        """Reads no more than a page, unless more are asked for."""
        yield from (first := self._select(f"{clauses} LIMIT {page}", str(term)))
        if len(first) == page:
            given = {claim.seq for claim in first}
            yield from (c for c in self._select(clauses, str(term)) if c.seq not in given)

    def latest(
        self,
        limit: int,
        offset: int = 0,
        before: Instant = NEVER,
        sources: Sequence[str] | None = None,
        **equal: object,
    ) -> list[ClaimRow]:
        """The last claims to start, latest first."""
        order = f"ORDER BY start DESC, seq DESC LIMIT {limit} OFFSET {offset}"
        said = f"AND source IN ({marks(sources)})" if sources else ""
        clauses = f"{where(equal)} AND start < ? {said} {order}"
        return self._select(clauses, *plain(equal.values()), before, *(sources or ()))

    def latest_seen(
        self,
        relation: Term,
        subject: Term,
        sources: Sequence[str],
        seen: Filter,
        usual: str,
        limit: int,
    ) -> list[ClaimRow]:
        """Some sources' last claims in a slot. `usual` is the relation's level."""
        cleared, given = seen.condition(usual)
        clauses = f"{_MATCHING[True, False]} AND source IN ({marks(sources)}) AND {cleared}"
        order = f"ORDER BY start DESC, seq DESC LIMIT {limit}"
        return self._select(f"{clauses} {order}", relation, subject, *sources, *given)

    def joining(self, relation: Term, entities: Sequence[Term]) -> list[ClaimRow]:
        """The claims from one of these entities to another."""
        some = f"({marks(entities)})"
        clauses = f"WHERE relation = ? AND value IN {some} AND subject IN {some}"
        return self._select(clauses, relation, *entities, *entities)

    def value_keys(self, relation: Term, limit: int) -> list[str | None]:
        """The name of each claim's value, or None for a value that has none."""
        return self._column(
            "SELECT names.key FROM claims LEFT JOIN names ON names.iri = claims.value "
            f"WHERE relation = ? LIMIT {limit}",
            [relation],
        )

    def with_literals(self, relation: Term, subjects: Sequence[Term], limit: int) -> list[ClaimRow]:
        return self._select(
            f"WHERE subject IN ({marks(subjects)}) AND relation = ? AND datatype IS NOT NULL "
            f"ORDER BY start DESC, seq DESC LIMIT {limit}",
            *subjects,
            relation,
        )

    def changed_since(self, revision: int, limit: int) -> list[ClaimRow]:
        last = "SELECT last_seq FROM changes WHERE revision = ?"
        changed = self._select(f"WHERE seq > coalesce(({last}), 0) LIMIT {limit}", revision)
        ruled = "SELECT claim FROM rulings WHERE revision > ?"
        changed += self._select(f"WHERE id IN ({ruled}) LIMIT {limit}", revision)
        # A correction lapses when the claim that made it is retracted.
        if any(claim.ruled for claim in changed):
            corrected = f"SELECT claim FROM rulings WHERE corrected_by IN ({ruled})"
            changed += self._select(f"WHERE id IN ({corrected}) LIMIT {limit}", revision)
        return changed

    def starting_or_ending(self, after: Instant, through: Instant, limit: int) -> list[ClaimRow]:
        """With those that an erased rival held back from or until a time in that span."""
        between = "(start > ? AND start <= ?) OR (until > ? AND until <= ?)"
        held = f"id IN (SELECT claim FROM rulings WHERE {between})"
        return self._select(f"WHERE {between} OR {held} LIMIT {limit}", *(after, through) * 4)

    def steady_span(self, at: Instant) -> tuple[Instant, Instant]:
        edges = self._db.execute(
            "SELECT max(CASE WHEN start <= ? THEN start END), "
            "max(CASE WHEN until <= ? THEN until END), min(CASE WHEN start > ? THEN start END), "
            "min(CASE WHEN until > ? THEN until END) FROM "
            "(SELECT start, until FROM claims UNION ALL SELECT start, until FROM rulings) AS spans",
            (at,) * 4,
        ).fetchone()
        past, future = ([e for e in pair if e is not None] for pair in (edges[:2], edges[2:]))
        return max(past, default=DAWN), min(future, default=NEVER)

    def relations_with_ends(self) -> list[Term]:
        """Those of which some claim gives an `until`."""
        return self._column("SELECT DISTINCT relation FROM claims WHERE until IS NOT NULL")

    def counts(self) -> list[tuple[Term, str | None, int]]:
        """How many there are of each relation and stated level."""
        sql = "SELECT relation, sensitivity, count(*) FROM claims GROUP BY 1, 2"
        return self._db.execute(sql).fetchall()

    def in_graphs(self) -> list[ClaimRow]:
        return self._select("WHERE graph IS NOT NULL")

    def of_revision(self, revision: int) -> list[ClaimRow]:
        last = "SELECT last_seq FROM changes WHERE revision = ?"
        return self._select(f"WHERE seq > ({last}) AND seq <= ({last})", revision - 1, revision)

    def ruled_citing(self, episode: str) -> list[ClaimRow]:
        """The claims that cite an episode, and have been ruled on."""
        citing = "seq IN (SELECT citing FROM citations WHERE cited = ?)"
        return self._select(f"WHERE {citing} AND id IN (SELECT claim FROM rulings)", episode)

    def quotes(self, episodes: Iterable[str]) -> Iterator[tuple[str, str | None]]:
        """For each claim that cites one of these episodes, that id and the claim's quote."""
        sql = "SELECT cited, quote FROM citations JOIN claims ON seq = citing WHERE cited IN ({})"
        for some in batched(episodes):
            yield from self._db.execute(sql.format(marks(some)), some).fetchall()

    def texts(self, relations: Sequence[Term], after: int) -> list[tuple[Term, str]]:
        """The subject and the literal of each claim of some relations, past a `seq`."""
        sql = "SELECT subject, lexical FROM claims WHERE seq > ? AND lexical IS NOT NULL"
        # Only a first reading goes by the relation's index. Later ones have few rows to read.
        some = _among(relations)[0][0] if after else f"AND relation IN ({marks(relations)})"
        return self._db.execute(f"{sql} {some}", (after, *relations)).fetchall()

    def subjects_with_iris(self, after: int) -> list[Term]:
        """Of the claims past a `seq`, in order."""
        sql = "SELECT subject FROM claims WHERE seq > ? AND subject NOT LIKE ? ORDER BY seq"
        return self._column(sql, (after, f"{ENTITY}%"))

    def outside_signature(self) -> list[str]:
        sql = "SELECT id FROM claims WHERE relation NOT IN (SELECT relation FROM signature)"
        return self._column(sql)

    def insert(self, rows: Iterable[ClaimRow]) -> None:
        """A column that is empty in every row is left out, since NULL is slow to bind."""
        columns = zip(_COLUMNS, zip(*map(self._encode, rows), strict=True), strict=False)
        if filled := {name: cells for name, cells in columns if cells.count(None) < len(cells)}:
            sql = f"INSERT INTO claims ({', '.join(filled)}) VALUES ({marks([*filled])})"
            self._db.executemany(sql, zip(*filled.values(), strict=True))

    def _encode(self, row: ClaimRow) -> list[Any]:
        value = row.value
        written = (value.lexical, value.datatype) if isinstance(value, Literal) else (None, None)
        values: list[Any] = [*row[:-1], *written]
        values[_VALUE], values[_EVIDENCE] = str(value), " ".join(row.evidence) or None
        for flag in (_NEGATED, _PINNED, _EXTRACTED):
            values[flag] = int(values[flag])
        return values

    def _decode(self, stored: Sequence[Any]) -> ClaimRow:
        *values, lexical, datatype = stored
        if datatype is not None:
            values[_VALUE] = Literal(values[_VALUE], lexical, datatype)
        values[_EVIDENCE] = tuple(values[_EVIDENCE].split()) if values[_EVIDENCE] else ()
        values[_NEGATED] = values[_NEGATED] == 1
        values[_PINNED] = values[_PINNED] == 1
        values[_EXTRACTED] = values[_EXTRACTED] == 1
        return tuple.__new__(ClaimRow, values)


def _among(relations: Collection[Term] | None) -> list[tuple[str, list[Term]]]:
    """Conditions on the relation, with their parameters, that between them cover these."""
    if relations is None:
        return [("", [])]
    # Joining an empty text keeps the planner from sorting all that the relation's index gives.
    batches = batched(sorted(relations), MOST_PARAMETERS)
    return [(f"AND relation || '' IN ({marks(some)})", some) for some in batches]
