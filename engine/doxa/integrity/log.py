"""The audit log: one entry for each write, free of content, hash-chained and signed."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from doxa.model.receipts import LogEntry
from doxa.model.rows import LogRow
from doxa.model.signing import Signer, canonical, filled
from doxa.model.time import Instant, moment
from doxa.storage.tables import Tables

ERASING_VERBS = ("forget", "expire")
COPY = "copy"
"""The verb of an entry whose one id is the key that signed the entries before it."""


def append(
    db: Tables, signer: Signer, at: Instant, verb: str, ids: Sequence[str], records: int
) -> None:
    last = db.log.last()
    number, previous = (last.number + 1, last.hash) if last else (1, "")
    row = LogRow(number, at, verb, tuple(dict.fromkeys(ids)), records, hash="", signature="")
    hash = hash_of(row, previous)
    db.log.insert([row._replace(hash=hash, signature=signer.sign(hash.encode()))])


def hash_of(row: LogRow, previous: str) -> str:
    content = filled(row._asdict() | {"hash": None, "signature": None})
    return hashlib.sha256(canonical([previous, content])).hexdigest()


def present(row: LogRow) -> LogEntry:
    return LogEntry(row.number, moment(row.at), row.verb, row.ids, row.records, row.hash)
