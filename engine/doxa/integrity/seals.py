"""A keyed seal on each record, so that an edit made outside doxa shows.

A seal goes with its record, so the log never holds anything that depends on erased content.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from doxa.model.rows import ClaimRow, ProcedureRow, RecordRow, SealRow
from doxa.model.signing import Signer, canonical
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import ENTITY
from doxa.storage.tables import Tables

SETUP = 0
"""The place of the one seal on the tenant's name, owner, trust, ontologies, scopes and sharing."""


class Sealer(NamedTuple):
    db: Tables
    signer: Signer
    tenant: str

    def seal(self, rows: Sequence[RecordRow]) -> None:
        """A record that has a seal keeps it."""
        self.db.seals.insert_new(map(SealRow._make, self.due(rows).items()))

    def seal_setup(self) -> None:
        self.db.seals.insert_new([SealRow(SETUP, self.due_on_setup())])

    def due_at(self, seqs: Sequence[int]) -> dict[int, int]:
        seals = self.due(self.db.records_among("seq", [seq for seq in seqs if seq != SETUP]))
        return seals | {SETUP: self.due_on_setup()} if SETUP in seqs else seals

    def due(self, rows: Sequence[RecordRow]) -> dict[int, int]:
        """The right seals, by `seq`. One also covers a record's rulings and a claim's names."""
        claims = [row for row in rows if isinstance(row, ClaimRow)]
        ends = {end for c in claims for end in (c.subject, c.value) if end.startswith(ENTITY)}
        names = {name.iri: (name.key, name.label) for name in self.db.names.among("iri", ends)}
        ruled = [claim.id for claim in claims if claim.ruled]
        ruled += (row.id for row in rows if isinstance(row, ProcedureRow))
        rulings: defaultdict[str, list[object]] = defaultdict(list)
        for ruling in self.db.rulings.among("claim", ruled):
            rulings[ruling.claim].append(ruling)
        ordered = {id: _unordered(each) for id, each in rulings.items()}
        seal = self.signer.seal
        return {
            row.seq: seal([_columns(row), ordered.get(row.id, ()), _spelling(row, names)])
            for row in rows
        }

    def due_on_setup(self) -> int:
        db = self.db
        tables = (_unordered(each.all()) for each in (db.ratings, db.documents, db.closed_scopes))
        owner = db.owners.values("name")
        return self.signer.seal(
            [self.tenant, *map(db.settings.get, ("tenant", "shared")), *tables, *owner]
        )


def tenant_seal(signer: Signer, tenant: str) -> str:
    """Stands for a tenant's name in a receipt."""
    return signer.seal(["tenant", tenant]).to_bytes(8, signed=True).hex()


def _columns(row: Any) -> dict[str, object]:
    """By name, so that a migration can add an empty column without the key to seal anew."""
    columns = {k: v for k, v in zip(row._fields, row, strict=True) if v is not None and v != ()}
    columns.pop("ruled", None)  # which is not stored
    return columns


def _unordered(rows: Iterable[Any]) -> list[dict[str, object]]:
    return sorted(map(_columns, rows), key=lambda columns: canonical([columns]))


def _spelling(row: object, names: Mapping[Term, object]) -> object:
    """How a claim's ends are written, which its terms do not say."""
    if not isinstance(row, ClaimRow):
        return None
    value = row.value
    written = (value.lexical, value.datatype) if isinstance(value, Literal) else names.get(value)
    return names.get(row.subject), written
