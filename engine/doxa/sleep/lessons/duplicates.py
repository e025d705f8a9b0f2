"""Of procedures that say and do the same, the first stays in force."""

from __future__ import annotations

from doxa.model.enums import RulingKind, Status
from doxa.model.rows import ProcedureRow
from doxa.model.terms import name_key
from doxa.records import procedures
from doxa.tenant.writer import Writer


def merge_duplicates(writer: Writer, after_seq: int) -> list[str]:
    """Gives the ids of the copies. Only a procedure newer than `after_seq` sets off a search."""
    new = set(map(_gist, writer.db.procedures.scan(after_seq)))
    groups: dict[tuple[object, ...], list[ProcedureRow]] = {}
    for row in filter(writer.visibility(), writer.db.procedures.scan()) if new else ():
        if (gist := _gist(row)) in new:
            groups.setdefault(gist, []).append(row)
    return [id for group in groups.values() if len(group) > 1 for id in _merge(writer, group)]


def _gist(row: ProcedureRow) -> tuple[object, ...]:
    said = tuple(name_key(text).rstrip(".!") for text in (row.text, *row.steps))
    return (
        said,
        row.kind,
        row.action,
        row.occasion,
        row.source,
        row.scope,
        row.sensitivity,
        row.derived,
        row.metadata,
    )


def _merge(writer: Writer, group: list[ProcedureRow]) -> list[str]:
    """A version that replaces another is no copy: the other would come back without it."""
    current = [row for row in group if procedures.present(writer, row).status is Status.CURRENT]
    if not (copies := [row for row in current[1:] if not row.replaces]):
        return []
    kept, every = current[0], [current[0], *copies]
    merged = kept._replace(
        cues=tuple(dict.fromkeys(cue for row in every for cue in row.cues)),
        evidence=tuple(dict.fromkeys(id for row in every for id in row.evidence)),
        pinned=any(row.pinned for row in every),
    )
    writer.rewrite([merged])
    writer.rule(RulingKind.CORRECTION, copies, corrected_by=kept.id)
    return [row.id for row in copies]
