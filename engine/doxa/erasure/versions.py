"""Erasing one version of a procedure makes no other version current."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.enums import RulingKind, Status
from doxa.model.rows import ProcedureRow
from doxa.records.procedures import present, successor
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def relink_versions(writer: Writer, erased: Iterable[ProcedureRow]) -> None:
    """What replaced an erased version now replaces the one before it, which stays superseded."""
    db = writer.db
    for id in (row.id for row in erased):
        # Read anew, since an earlier round may have changed what it replaces.
        (row,) = db.procedures.among("id", [id])
        older = db.procedures.find(id=row.replaces)
        if older is not None and successor(writer, older) == row:
            writer.rule(RulingKind.ERASURE, [older])
        newer = [each._replace(replaces=row.replaces) for each in db.procedures.all(replaces=id)]
        writer.rewrite(newer, logged=False)


def keep_versions_suppressed(writer: Writer, before: Snapshot, erased: list[ProcedureRow]) -> None:
    """A version may have been held only by the authority of the one that is gone."""
    line = {row.id: row for row in _relatives(before, erased)}
    risen = [
        row
        for row in writer.db.procedures.among("id", line)
        if _is_current(writer, row) and not _is_current(before, line[row.id])
    ]
    if risen:
        writer.rule(RulingKind.ERASURE, risen)


def _relatives(snapshot: Snapshot, rows: list[ProcedureRow]) -> set[ProcedureRow]:
    found, fresh = set[ProcedureRow](), set(rows)
    while fresh:
        found |= fresh
        older = snapshot.db.procedures.among("id", {row.replaces for row in fresh} - {None})
        newer = snapshot.db.procedures.among("replaces", {row.id for row in fresh})
        fresh = {*older, *newer} - found
    return found


def _is_current(snapshot: Snapshot, row: ProcedureRow) -> bool:
    return present(snapshot, row).status is Status.CURRENT
