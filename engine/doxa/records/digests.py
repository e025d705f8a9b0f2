"""Digests as they are stored and shown."""

from __future__ import annotations

from collections.abc import Sequence

from doxa.model.enums import Sensitivity
from doxa.model.records import Digest
from doxa.model.rows import DigestRow
from doxa.model.time import moment
from doxa.storage.backend import Transaction
from doxa.storage.claims import cite
from doxa.storage.tables import DIGESTS
from doxa.tenant.indexing import index_texts


def insert_digests(db: Transaction, rows: Sequence[DigestRow]) -> None:
    DIGESTS.insert(db, rows)
    cite(db, [(cited, row.seq) for row in rows for cited in row.evidence])
    index_texts(db, rows)


def present(row: DigestRow) -> Digest:
    level = Sensitivity(row.sensitivity or Sensitivity.PERSONAL)
    since, until = moment(row.since), moment(row.until)
    return Digest(
        row.id, row.text, row.kind, row.label, since, until, row.evidence, row.scope, level
    )
