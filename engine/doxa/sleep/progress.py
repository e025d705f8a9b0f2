"""What a `sleep` has done, how far each step has got, and what it must come back to."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from doxa.model.consolidation import ForgetRequest, Proposed
from doxa.model.records import Digest, Fact, Procedure
from doxa.model.reports import Problem
from doxa.model.rows import EpisodeRow, MarkRow
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def advance(writer: Writer, step: str, seq: int) -> None:
    """Never backward: another sleep may have got further."""
    if seq > writer.db.settings.cursor(step):
        writer.db.settings.put(step, str(seq))


def marked(snapshot: Snapshot, kind: str) -> list[EpisodeRow]:
    """Those that the caller may see. The others wait for a sleep with more clearance."""
    return snapshot.db.episodes.marked(kind, snapshot.visibility().filter)


def mark(writer: Writer, kind: str, rows: Iterable[EpisodeRow]) -> None:
    writer.db.marks.insert_new([MarkRow(row.seq, kind) for row in rows])


def unmark(writer: Writer, kind: str, rows: Iterable[EpisodeRow]) -> None:
    writer.db.marks.delete_among("seq", (row.seq for row in rows), kind=kind)


@dataclass
class Tally:
    """Each list becomes the field of that name in the `SleepReport`."""

    accepted: list[Proposed] = field(default_factory=list)
    held: list[Proposed] = field(default_factory=list)
    refused: list[Proposed] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    aliases: list[Fact] = field(default_factory=list)
    doubts: list[Fact] = field(default_factory=list)
    forget_requests: list[ForgetRequest] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    procedures: list[Procedure] = field(default_factory=list)
    digests: list[Digest] = field(default_factory=list)
    demoted: list[str] = field(default_factory=list)
    quarantined: list[str] = field(default_factory=list)
