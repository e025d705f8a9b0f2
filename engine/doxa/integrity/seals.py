"""A keyed seal on each record, so that an edit made outside doxa shows.

A seal goes with its record, so the log never holds anything that depends on erased content.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from doxa.model.rows import ClaimRow, ProcedureRow
from doxa.model.signing import canonical, filled
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import ENTITY
from doxa.storage.tables import (
    CLOSED_SCOPES,
    DOCUMENTS,
    NAMES,
    RULINGS,
    TEXT_TABLES,
    TRUST,
    batched,
    setting,
)
from doxa.tenant.snapshot import Snapshot

SETUP = 0
"""The place of the one seal on the tenant's name, trust, ontologies, closed scopes and sharing."""

INSERT_SEAL = "INSERT INTO seals (seq, seal) VALUES (?, ?) ON CONFLICT DO NOTHING"

_MOST_IDS = 100
_NOT_STORED = {"ruled": None}


class Sealed(NamedTuple):
    count: int  # type: ignore[assignment]
    ids: list[str]


def seal(writer: Snapshot, after_seq: int, altered: Iterable[int], setup_changed: bool) -> Sealed:
    """Gives how many records are new, and the ids of the first of them."""
    count, ids = 0, list[str]()
    for page in pages(writer, after_seq) if writer.head.last_seq > after_seq else ():
        writer.db.executemany(INSERT_SEAL, seals_of(writer, page).items())
        count += len(page)
        ids += (row.id for row in page[: _MOST_IDS - len(ids)])
    if not after_seq:
        writer.db.execute(INSERT_SEAL, (SETUP, setup_seal(writer)))
    changed = [seq for seq in altered if seq <= after_seq]
    if setup_changed and writer.head.revision > 1:
        changed.append(SETUP)
    if changed:
        _renew(writer, changed)
    return Sealed(count, ids)


def _renew(writer: Snapshot, seqs: list[int]) -> None:
    """Only the seals that held before this write, or any write would cover up an edit."""
    with Snapshot(writer.access) as before:
        old = _seals_at(before, seqs)
    renewed = [(new, seq, old[seq]) for seq, new in _seals_at(writer, seqs).items() if seq in old]
    writer.db.executemany("UPDATE seals SET seal = ? WHERE seq = ? AND seal = ?", renewed)


def _seals_at(snapshot: Snapshot, seqs: list[int]) -> dict[int, int]:
    seals = seals_of(snapshot, records_at(snapshot, [seq for seq in seqs if seq != SETUP]))
    return seals | {SETUP: setup_seal(snapshot)} if SETUP in seqs else seals


def pages(snapshot: Snapshot, after_seq: int) -> Iterator[Sequence[Any]]:
    """Every record past a `seq`, each page of one type."""
    yield from snapshot.ledger.pages(after_seq)
    for table in TEXT_TABLES:
        yield from batched(table.scan(snapshot.db, after_seq))


def records_at(snapshot: Snapshot, seqs: Sequence[int]) -> list[Any]:
    texts = (row for table in TEXT_TABLES for row in table.among(snapshot.db, "seq", seqs))
    return [*snapshot.ledger.among("seq", seqs), *texts]


def seals_of(snapshot: Snapshot, rows: Sequence[Any]) -> dict[int, int]:
    """By `seq`. A seal also covers a record's rulings, and the names at a claim's ends."""
    claims = [row for row in rows if isinstance(row, ClaimRow)]
    ends = {end for c in claims for end in (c.subject, c.value) if end.startswith(ENTITY)}
    names = {name.iri: (name.key, name.label) for name in NAMES.among(snapshot.db, "iri", ends)}
    ruled = [claim.id for claim in claims if claim.ruled]
    ruled += (row.id for row in rows if isinstance(row, ProcedureRow))
    rulings: defaultdict[str, list[object]] = defaultdict(list)
    for ruling in RULINGS.among(snapshot.db, "claim", ruled):
        rulings[ruling.claim].append(ruling)
    sealed = snapshot.access.context.signer.seal
    return {
        row.seq: sealed([_columns(row), _unordered(rulings.get(row.id, ())), _spelling(row, names)])
        for row in rows
    }


def _columns(row: Any) -> dict[str, object]:
    """By name, so that a migration can add an empty column without the key to seal anew."""
    return filled(row._asdict() | _NOT_STORED)


def _unordered(rows: Iterable[Any]) -> list[dict[str, object]]:
    return sorted(map(_columns, rows), key=lambda columns: canonical([columns]))


def _spelling(row: object, names: Mapping[Term, object]) -> object:
    """How a claim's ends are written, which its terms do not say."""
    if not isinstance(row, ClaimRow):
        return None
    value = row.value
    written = (value.lexical, value.datatype) if isinstance(value, Literal) else names.get(value)
    return names.get(row.subject), written


def setup_seal(snapshot: Snapshot) -> int:
    db = snapshot.db
    return snapshot.access.context.signer.seal(
        [
            snapshot.access.tenant,
            setting(db, "tenant"),
            setting(db, "shared"),
            _unordered(TRUST.select(db)),
            _unordered(DOCUMENTS.select(db)),
            _unordered(CLOSED_SCOPES.select(db)),
        ]
    )
