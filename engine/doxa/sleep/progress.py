"""How far each step of `sleep` has got, and the episodes that it must come back to."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.rows import SLEEP_CURSORS, EpisodeRow, MarkRow
from doxa.storage.tables import EPISODES, MARKS, marks, put_setting, setting
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

EXTRACTED, CONSOLIDATED, DIGESTED = SLEEP_CURSORS


def cursor(snapshot: Snapshot, step: str) -> int:
    """The last `seq` that a step has dealt with."""
    return int(setting(snapshot.db, step) or 0)


def advance(writer: Writer, step: str, seq: int) -> None:
    """Never backward: another sleep may have got further."""
    if seq > cursor(writer, step):
        put_setting(writer.db, step, str(seq))


def marked(snapshot: Snapshot, kind: str) -> list[EpisodeRow]:
    """Those that the caller may see. The others wait for a sleep with more clearance."""
    levels = sorted(map(str, snapshot.access.levels))
    clauses = (
        "WHERE seq IN (SELECT seq FROM marks WHERE kind = ?) "
        f"AND coalesce(sensitivity, 'personal') IN ({marks(levels)}) ORDER BY seq"
    )
    return EPISODES.select(snapshot.db, clauses, kind, *levels)


def mark(writer: Writer, kind: str, rows: Iterable[EpisodeRow]) -> None:
    MARKS.insert_new(writer.db, [MarkRow(row.seq, kind) for row in rows])


def unmark(writer: Writer, kind: str, rows: Iterable[EpisodeRow]) -> None:
    if keys := [(kind, row.seq) for row in rows]:
        writer.db.executemany("DELETE FROM marks WHERE kind = ? AND seq = ?", keys)
