"""What is done when the clock is found to be well behind a tenant's last write.

Either that write's clock had leapt ahead, or this one has fallen back. It was a leap if the writes
since would fit in the time that this clock says has passed. Those are then moved back, in order.
Otherwise they are the truth, and time stands at the last of them until the clock catches up.
"""

from __future__ import annotations

import warnings
from typing import Any

from doxa.model.errors import DoxaWarning
from doxa.model.rows import REDIGEST, ChangeRow, ClaimRow, DigestRow, EpisodeRow, MarkRow
from doxa.model.time import DAWN, DAY, Instant, Precision, moment, parse_time
from doxa.storage.tables import Tables
from doxa.tenant.indexing import cited_by
from doxa.tenant.snapshot import TOLERATED_SKEW, Access, Snapshot
from doxa.tenant.writer import Writer

# With no earlier write to go by: a clock that has been reset is older than doxa, and a wrong one
# is put right within a month.
_EARLIEST_TRUE_CLOCK = parse_time("2025", "")[0]
_LONGEST_FIRST_LEAP = 30 * DAY


def redate(access: Access) -> None:
    """Warns, and moves back what a clock that leapt ahead has dated, if the caller may write."""
    context, access = access.context, access.ignoring_clock()
    with Snapshot(access) as snapshot:
        last, leap = snapshot.head.tick, _leap(snapshot.db, context.now())
    days = (last - context.now()) // DAY
    message = f"The last write is dated {moment(last).date()}, {days:,} days ahead of the clock."
    if leap and not access.read_only:
        with Writer(access, "redate", source="system") as writer:
            if leap := _leap(writer.db, context.now()):
                _move_back(writer, *leap)
        _warn(f"{message} The clock must have leapt, so what it dated has been moved back.")
    elif access.tenant not in context.warned:
        context.warned.add(access.tenant)
        until = "the next write mends that" if leap else "the clock is put right"
        _warn(f"{message} Until {until}, that date is taken as the present.")


def _leap(db: Tables, clock: Instant) -> tuple[ChangeRow, int] | None:
    """The last change from before a leap, and how far those after it are to move."""
    head = db.changes.head()
    before = db.changes.head_at(clock + TOLERATED_SKEW, head)
    if before.revision == head.revision:
        return None
    first = db.changes.after(before.revision)
    room = max(clock - before.tick, 0) + TOLERATED_SKEW
    if before.tick == DAWN:
        room = _LONGEST_FIRST_LEAP if clock >= _EARLIEST_TRUE_CLOCK else -1
    by = min(head.tick - clock, first.recorded_at - before.tick - 1)
    return (before, by) if head.tick - first.tick <= room and by > TOLERATED_SKEW else None


def _move_back(writer: Writer, before: ChangeRow, by: int) -> None:
    db = writer.db
    first, last = db.changes.after(before.revision).recorded_at, writer.previous.tick

    def moved(row: Any) -> Any:
        """A time that the caller gave is left alone, unless it is just the wrong clock's."""
        times = {"recorded_at": row.recorded_at}
        if isinstance(row, EpisodeRow) and row.at_precision == Precision.INSTANT:
            times["at"] = row.at
        elif isinstance(row, ClaimRow):
            times["said_at"] = row.said_at
            times |= (
                {"start": row.start} if row.since_precision in (None, Precision.INSTANT) else {}
            )
            times |= {"until": row.until} if row.until_precision == Precision.INSTANT else {}
        wrong = {name: at for name, at in times.items() if first - TOLERATED_SKEW <= at <= last}
        return row._replace(**{name: at - by for name, at in wrong.items()})

    writer.shift_history(before, by)
    for page in db.record_pages(before.last_seq):
        if isinstance(page[0], DigestRow):
            # Its month is wrong as well, so `sleep` is to make it anew.
            cited = db.episodes.among("id", {id for row in page for id in cited_by(row)})
            db.marks.insert_new(MarkRow(episode.seq, REDIGEST) for episode in cited)
            writer.delete(page)
        else:
            writer.rewrite(list(map(moved, page)), logged=False)


def _warn(message: str) -> None:
    warnings.warn(message, DoxaWarning, stacklevel=2)
