"""A keyed seal on each record, so that an edit made outside doxa shows.

A seal goes with its record, so the log never holds anything that depends on erased content.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal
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
"""The place of the one seal on the trust, the ontologies and the closed scopes."""

_MOST_IDS = 100


class Sealed(NamedTuple):
    count: int  # type: ignore[assignment]
    ids: list[str]


def seal(writer: Snapshot, after_seq: int, altered: Iterable[int], setup_changed: bool) -> Sealed:
    """Gives how many records are new, and the ids of the first of them."""
    db, count, ids = writer.db, 0, list[str]()
    insert = "INSERT INTO seals (seq, seal) VALUES (?, ?)"
    for page in pages(writer, after_seq) if writer.head.last_seq > after_seq else ():
        db.executemany(insert, list(seals_of(writer, page)))
        count += len(page)
        ids += (row.id for row in page[: _MOST_IDS - len(ids)])
    again: list[tuple[int, int]] = []
    if older := [seq for seq in altered if seq <= after_seq]:
        rows = [
            *writer.ledger.among("seq", older),
            *(r for t in TEXT_TABLES for r in t.among(db, "seq", older)),
        ]
        again += seals_of(writer, rows)
    if setup_changed or not after_seq:
        again.append((SETUP, setup_seal(writer)))
    if again:
        db.executemany("DELETE FROM seals WHERE seq = ?", [each[:1] for each in again])
        db.executemany(insert, again)
    return Sealed(count, ids)


def pages(snapshot: Snapshot, after_seq: int) -> Iterator[Sequence[Any]]:
    """Every record past a `seq`, each page of one type."""
    yield from snapshot.ledger.pages(after_seq)
    for table in TEXT_TABLES:
        yield from batched(table.scan(snapshot.db, after_seq))


def seals_of(snapshot: Snapshot, rows: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """A claim's seal also covers its rulings, and the names at its ends."""
    db, signer = snapshot.db, snapshot.access.site.signer
    claims = [row for row in rows if isinstance(row, ClaimRow)]
    ends = {
        end for claim in claims for end in (claim.subject, claim.value) if end.startswith(ENTITY)
    }
    names = {row.iri: (row.key, row.label) for row in NAMES.among(db, "iri", ends)}
    rulings: dict[str, list[str]] = {}
    ruled = (row.id for row in rows if getattr(row, "ruled", hasattr(row, "steps")))
    for ruling in RULINGS.among(db, "claim", ruled):
        rulings.setdefault(ruling.claim, []).append(repr(tuple(ruling)))
    for row in rows:
        content: list[object] = [*row, sorted(rulings.get(row.id, ()))]
        if isinstance(row, ClaimRow):
            value = row.value
            written = (
                (value.lexical, value.datatype) if isinstance(value, Literal) else names.get(value)
            )
            content[-2:-1] = names.get(row.subject), written
        yield row.seq, signer.seal(content)


def setup_seal(snapshot: Snapshot) -> int:
    db = snapshot.db
    return snapshot.access.site.signer.seal(
        [
            setting(db, "tenant"),
            sorted(TRUST.select(db)),
            sorted(DOCUMENTS.select(db), key=lambda row: (row.added, row.name, row.digest)),
            sorted(CLOSED_SCOPES.select(db)),
        ]
    )
