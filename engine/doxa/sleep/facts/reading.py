"""Runs the extractor over the episodes that it has not seen. No lock is held while it works."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from doxa.model.reports import Problem
from doxa.model.rows import EXTRACTED, RESTATE, RETRY, EpisodeRow
from doxa.ontology.lexicon import shared_lexicon
from doxa.sleep.facts.endings import settled
from doxa.sleep.facts.evidence import EvidenceGate
from doxa.sleep.facts.extractors import Extraction, Reading
from doxa.sleep.progress import Tally, advance, mark, marked, unmark
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.visibility import stated_level
from doxa.tenant.writer import Writer

_THREAD_CONTEXT = 6
# Batches grow while they are quick, so a slow model loses little to a crash.
_FIRST_BATCH, _LARGEST_BATCH = 12, 256
_QUICK_SECONDS = 1.0
_MOST_FAILURES_IN_A_ROW = 20
_MOST_PROPOSALS = 100


def batches(
    access: Access, extraction: Extraction, tally: Tally, reread: bool
) -> Iterator[list[Reading]]:
    """Gives up on an extractor that keeps failing, and leaves the rest to the next sleep."""
    with Snapshot(access) as snapshot:
        unread = snapshot.db.episodes.seqs_after(0) if reread else _unread(snapshot)
    done, size, failures = 0, _FIRST_BATCH, 0
    while done < len(unread) and failures < _MOST_FAILURES_IN_A_ROW:
        seqs, began = unread[done : done + size], time.monotonic()
        with Snapshot(access) as snapshot:
            wording = shared_lexicon(snapshot.setup.schema, access.owner)
            rows = sorted(snapshot.db.episodes.among("seq", seqs))
            readings = [_prepare(snapshot, row) for row in rows]
            extraction.look_up(snapshot, readings)
        for reading in extraction.read(readings, wording):
            failures = failures + 1 if reading.failure else 0
        done += size
        quick = time.monotonic() - began < _QUICK_SECONDS
        size = min(2 * size, _LARGEST_BATCH) if quick and not failures else _FIRST_BATCH
        yield readings
    if left := unread[done:]:
        why = f"they were not tried, since the extractor failed {failures} times in a row"
        tally.failed.append(Problem(f"{len(left):,} more episodes", why))


def _unread(snapshot: Snapshot) -> list[int]:
    """New episodes come first, so that some which always fail cannot hold the others up."""
    after = snapshot.db.settings.cursor(EXTRACTED)
    return [*snapshot.db.episodes.seqs_after(after), *(row.seq for row in marked(snapshot, RETRY))]


def _prepare(snapshot: Snapshot, row: EpisodeRow) -> Reading:
    """The thread leaves out what is kept more closely than the episode, or is not trusted."""
    seen = snapshot.visibility().informing(stated_level(row), row.scope)
    earlier = (
        snapshot.db.episodes.leading_up_to(row, seen.filter, _THREAD_CONTEXT) if row.thread else []
    )
    thread = [e for e in earlier[::-1] if e.source == row.source or seen.trusts(e.source)]
    return Reading(row, thread, snapshot.sees(row), seen.trusts(row.source))


def in_parts(readings: list[Reading]) -> Iterator[list[Reading]]:
    """A transaction for each part, so that long episodes do not hold other writers up."""
    part, size = list[Reading](), 0
    for reading in readings:
        # An open ending is settled against all that its episode proposes.
        while len(reading.proposals) > _MOST_PROPOSALS and not reading.endings:
            first, rest = reading.proposals[:_MOST_PROPOSALS], reading.proposals[_MOST_PROPOSALS:]
            yield [*part, replace(reading, proposals=first, changes=[], is_whole=False)]
            part, size, reading = [], 0, replace(reading, proposals=rest)
        part.append(reading)
        if (size := size + len(reading.proposals)) >= _MOST_PROPOSALS:
            yield part
            part, size = [], 0
    if part:
        yield part


def admit(writer: Writer, readings: list[Reading], tally: Tally, reread: bool) -> int:
    """Gives how many episodes were read. Those that were erased or read meanwhile are left out."""
    count = 0
    through, stored = writer.db.settings.cursor(EXTRACTED), _as_stored(writer, readings)
    for reading in readings:
        row = reading.row
        is_retry = row.seq <= through
        again = is_retry and not writer.db.marks.exists(kind=RETRY, seq=row.seq)
        if row.seq not in stored or (again and not (reread and reading.cleared)):
            continue
        if reading.failure:
            tally.failed.append(Problem(row.id, reading.failure))
        redacted = any(stored.get(each.seq) != each for each in _rests_on(reading))
        if redacted or reading.failure or not reading.cleared:
            mark(writer, RETRY, [row])
            continue
        unmark(writer, RETRY, [row] if is_retry and reading.is_whole else [])
        mark(writer, RESTATE, [row] if is_retry else [])
        count += reading.is_whole
        gate = EvidenceGate(writer, tally, rereading=is_retry and reread)
        for vetted in settled(writer, row, reading.proposals, reading.endings):
            gate.admit(row, vetted)
        for change in reading.changes:
            gate.admit_change(row, change)
    advance(writer, EXTRACTED, max((each.row.seq for each in readings if each.is_whole), default=0))
    return count


def _rests_on(reading: Reading) -> list[EpisodeRow]:
    return (
        [reading.row, *reading.thread]
        if reading.proposals or reading.endings or reading.changes
        else [reading.row]
    )


def _as_stored(writer: Writer, readings: list[Reading]) -> dict[int, EpisodeRow]:
    seqs = {row.seq for reading in readings for row in _rests_on(reading)}
    return {row.seq: row for row in writer.db.episodes.among("seq", seqs)}
