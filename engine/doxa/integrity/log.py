"""The audit log: one entry for each write, free of content, hash-chained and signed."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from doxa.model.receipts import LogEntry
from doxa.model.rows import LogRow
from doxa.model.signing import canonical, filled
from doxa.model.time import moment
from doxa.storage.backend import Transaction
from doxa.storage.tables import LOG
from doxa.tenant.snapshot import Snapshot

ERASING_VERBS = ("forget", "expire")
COPY = "copy"
"""The verb of an entry whose one id is the key that signed the entries before it."""


def last_entry(db: Transaction) -> LogRow | None:
    return LOG.one(db, "ORDER BY number DESC LIMIT 1")


def append(writer: Snapshot, verb: str, ids: Sequence[str], records: int) -> None:
    """An entry is no earlier than its write's tick, so a log that was cut short ends too soon."""
    context, last = writer.access.context, last_entry(writer.db)
    number, previous = (last.number + 1, last.hash) if last else (1, "")
    at = max(writer.head.tick, context.now())
    row = LogRow(number, at, verb, tuple(dict.fromkeys(ids)), records, hash="", signature="")
    hash = hash_of(row, previous)
    LOG.insert(writer.db, [row._replace(hash=hash, signature=context.signer.sign(hash.encode()))])


def hash_of(row: LogRow, previous: str) -> str:
    content = filled(row._asdict() | {"hash": None, "signature": None})
    return hashlib.sha256(canonical([previous, content])).hexdigest()


def present(row: LogRow) -> LogEntry:
    return LogEntry(row.number, moment(row.at), row.verb, row.ids, row.records, row.hash)
