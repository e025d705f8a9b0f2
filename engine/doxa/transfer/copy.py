"""Copies a whole tenant from one store to another. Backup and restore are both this."""

from __future__ import annotations

from doxa.integrity.log import COPY
from doxa.integrity.seals import INSERT_SEAL
from doxa.integrity.verification import broken_seals
from doxa.model.errors import InputError, NotFoundError
from doxa.records.digests import insert_digests
from doxa.records.episodes import insert_episodes
from doxa.records.procedures import insert_procedures
from doxa.storage import tables
from doxa.storage.tables import batched, put_setting
from doxa.tenant.snapshot import UNWRITTEN, Access, Snapshot
from doxa.tenant.writer import Writer

_BROKEN = 0


def copy_tenant(source: Access, target: Access, overwrite: bool) -> None:
    """Reads one snapshot and writes one transaction, so both stores can stay in use."""
    with Snapshot(source) as original:
        if original.head is UNWRITTEN:
            raise NotFoundError(f"There is no tenant {source.tenant!r:.80} to copy")
        with Writer(target, COPY) as writer:
            if writer.previous.revision > 0 and not overwrite:
                raise InputError(
                    f"The tenant {target.tenant!r:.80} already exists there. Pass overwrite=True "
                    "(on the command line, --overwrite) to replace it."
                )
            tables.empty_tenant(writer.db)
            _copy_rows(original, writer)
            # The copy is sealed anew, which must not mend what was edited in the original.
            broken = [(each.seq, _BROKEN) for each in broken_seals(original)]
            writer.db.executemany(INSERT_SEAL, broken)
            # The log that was copied already accounts for every record.
            writer.logged, writer.removed = [source.context.signer.public_key], _count(original)
            writer.resume_after(original.head)


def _count(snapshot: Snapshot) -> int:
    names = tables.RECORD_TABLE_NAMES
    return sum(snapshot.db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names)


def _copy_rows(original: Snapshot, writer: Writer) -> None:
    source, target = original.db, writer.db
    for table in tables.PLAIN_TABLES:
        for rows in batched(table.everything(source)):
            table.insert(target, rows)
    for name, value in source.execute("SELECT name, value FROM settings").fetchall():
        put_setting(target, name, writer.access.tenant if name == "tenant" else value)
    for vectors in batched(source.execute("SELECT model, seq, vector FROM vectors")):
        target.executemany("INSERT INTO vectors (model, seq, vector) VALUES (?, ?, ?)", vectors)
    for claims in original.ledger.pages():
        writer.insert_claims(claims)
    for episodes in batched(tables.EPISODES.scan(source)):
        insert_episodes(writer, episodes)
    insert_procedures(writer, tables.PROCEDURES.select(source))
    insert_digests(target, tables.DIGESTS.select(source))
