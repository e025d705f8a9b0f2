"""What a `sleep` has done, how far each step has got, and what it must come back to."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from doxa.model.consolidation import ForgetRequest, Proposed
from doxa.model.records import Digest, Fact, Procedure
from doxa.model.reports import Problem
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


@dataclass
class Tally:
    """Each list becomes the field of that name in the `SleepReport`."""

    accepted: list[Proposed] = field(default_factory=list)
    held: list[Proposed] = field(default_factory=list)
    refused: list[Proposed] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    aliases: list[Fact] = field(default_factory=list)
    forget_requests: list[ForgetRequest] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    procedures: list[Procedure] = field(default_factory=list)
    digests: list[Digest] = field(default_factory=list)
    demoted: list[str] = field(default_factory=list)
    quarantined: list[str] = field(default_factory=list)
