"""The audit log: one entry for each write, free of content, hash-chained and signed."""

from __future__ import annotations

import hashlib

from doxa.model.policy import BUILT_IN_SOURCES
from doxa.model.receipts import LogEntry
from doxa.model.rows import ActorRow, LogRow
from doxa.model.signing import Signer, canonical, filled
from doxa.model.terms import FORGOTTEN, new_id
from doxa.model.time import moment
from doxa.storage.tables import Tables

ERASING_VERBS = ("forget", "expire")
COPY = "copy"
"""The verb of an entry whose one id is the key that signed the entries before it."""


def append(db: Tables, signer: Signer, entry: LogRow) -> None:
    """Numbers, chains, signs and stores an entry."""
    last = db.log.last()
    number, previous = (last.number + 1, last.hash) if last else (1, "")
    row = entry._replace(number=number, ids=tuple(dict.fromkeys(entry.ids)))
    hash = hash_of(row, previous)
    db.log.insert([row._replace(hash=hash, signature=signer.sign(hash.encode()))])


def hash_of(row: LogRow, previous: str) -> str:
    content = filled(row._asdict() | {"hash": None, "signature": None})
    return hashlib.sha256(canonical([previous, content])).hexdigest()


def present(db: Tables, row: LogRow) -> LogEntry:
    actor = actor_name(db, row.actor)
    return LogEntry(row.number, moment(row.at), row.verb, row.ids, row.records, row.hash, actor)


def actor_id(db: Tables, name: str) -> str:
    """What stands for an actor in the log and in rulings. A new name is put on record."""
    if name in BUILT_IN_SOURCES:
        return name
    if (row := db.actors.find(name=name)) is None:
        salt = new_id("")
        db.actors.insert([row := ActorRow(hash_of_actor(salt, name), name, salt)])
    return row.id


def actor_name(db: Tables, id: str | None) -> str | None:
    if id is None or id in BUILT_IN_SOURCES:
        return id
    row = db.actors.find(id=id)
    return row.name if row else FORGOTTEN


def hash_of_actor(salt: str, name: str) -> str:
    return "a" + hashlib.sha256(canonical([salt, name])).hexdigest()[:32]
