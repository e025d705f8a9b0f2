"""Erasing one version of a procedure makes no other version current."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.enums import RulingKind, Status
from doxa.model.rows import ProcedureRow
from doxa.records.procedures import present, successor
from doxa.storage.tables import PROCEDURES
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def relink_versions(writer: Writer, erased: Iterable[ProcedureRow]) -> None:
    """What replaced an erased version now replaces the one before it, which stays superseded."""
    db = writer.db
    for id in (row.id for row in erased):
        # Read anew, since an earlier round may have changed what it replaces.
        (row,) = PROCEDURES.among(db, "id", [id])
        older = PROCEDURES.one(db, "WHERE id = ?", row.replaces)
        if older is not None and successor(writer, older) == row:
            writer.rule(RulingKind.ERASURE, [older])
        writer.altered.update(newer.seq for newer in PROCEDURES.among(db, "replaces", [id]))
        db.execute("UPDATE procedures SET replaces = ? WHERE replaces = ?", (row.replaces, id))


def keep_versions_suppressed(writer: Writer, before: Snapshot, erased: list[ProcedureRow]) -> None:
    """A version may have been held only by the authority of the one that is gone."""
    line = {row.id: row for row in _relatives(before, erased)}
    risen = [
        row
        for row in PROCEDURES.among(writer.db, "id", line)
        if _is_current(writer, row) and not _is_current(before, line[row.id])
    ]
    if risen:
        writer.rule(RulingKind.ERASURE, risen)


def _relatives(snapshot: Snapshot, rows: list[ProcedureRow]) -> set[ProcedureRow]:
    found, fresh = set[ProcedureRow](), set(rows)
    while fresh:
        found |= fresh
        older = PROCEDURES.among(snapshot.db, "id", {row.replaces for row in fresh} - {None})
        newer = PROCEDURES.among(snapshot.db, "replaces", {row.id for row in fresh})
        fresh = {*older, *newer} - found
    return found


def _is_current(snapshot: Snapshot, row: ProcedureRow) -> bool:
    return present(snapshot, row).status is Status.CURRENT
