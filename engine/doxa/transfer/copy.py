"""Copies a whole tenant from one store to another. Backup and restore are both this."""

from __future__ import annotations

from doxa.integrity.log import COPY
from doxa.integrity.verification import broken_seals
from doxa.model.errors import InputError, NotFoundError
from doxa.model.rows import SealRow
from doxa.storage.state import UNWRITTEN
from doxa.storage.table import batched
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_BROKEN = 0


def copy_tenant(source: Access, target: Access, overwrite: bool) -> None:
    """Reads one snapshot and writes one transaction, so both stores can stay in use."""
    source.context.backend.require_files(source.tenant)
    with Snapshot(source.ignoring_clock()) as original:
        if original.head is UNWRITTEN:
            raise NotFoundError(f"There is no tenant {source.tenant!r:.80} to copy")
        with Writer(target, COPY) as writer:
            if writer.previous.revision > 0 and not overwrite:
                raise InputError(
                    f"The tenant {target.tenant!r:.80} already exists there. Pass overwrite=True "
                    "(on the command line, --overwrite) to replace it."
                )
            _copy(original, writer)


def _copy(original: Snapshot, writer: Writer) -> None:
    source, target = original.db, writer.db
    target.empty()
    # Tokens open only the original. The rest of these are made anew with the records.
    left_out = (source.tokens, source.seals, source.citations, *source.record_tables)
    for table, copy in zip(source, target, strict=True):
        for rows in batched(table.stream()) if table not in left_out else ():
            copy.insert(rows)
    target.settings.put("tenant", writer.access.tenant)
    # The copy is sealed anew, which must not mend what was edited in the original.
    target.seals.insert_new(SealRow(each.seq, _BROKEN) for each in broken_seals(original.sealer))
    writer.log([original.access.context.signer.public_key])
    count = sum(table.count() for table in source.record_tables)
    writer.replace_all(original.head, source.record_pages(), in_log=count)
