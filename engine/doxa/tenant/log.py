"""The audit log: one entry for each write, free of content, hash-chained and signed."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from doxa.model.receipts import LogEntry
from doxa.model.rows import LogRow
from doxa.model.signing import canonical
from doxa.model.time import moment
from doxa.storage.backend import Transaction
from doxa.storage.tables import LOG
from doxa.tenant.snapshot import Snapshot

COPY = "copy"
"""The verb of an entry whose one id is the key that signed the entries before it."""


def last_entry(db: Transaction) -> LogRow | None:
    return LOG.one(db, "ORDER BY number DESC LIMIT 1")


def append(writer: Snapshot, verb: str, ids: Sequence[str], records: int) -> None:
    last = last_entry(writer.db)
    number, ids = last.number + 1 if last else 1, tuple(dict.fromkeys(ids))
    row = LogRow(
        number, max(writer.head.recorded_at, writer.access.site.now()), verb, ids, records, "", ""
    )
    hash = hash_of(row, last.hash if last else "")
    signature = writer.access.site.signer.sign(hash.encode())
    LOG.insert(writer.db, [row._replace(hash=hash, signature=signature)])


def hash_of(row: LogRow, previous: str) -> str:
    return hashlib.sha256(canonical([previous, *row[:-2]])).hexdigest()


def present(row: LogRow) -> LogEntry:
    return LogEntry(row.number, moment(row.at), row.verb, row.ids, row.records, row.hash)
