"""Runs the extractor over the episodes that it has not seen. No lock is held while it works."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from doxa.extraction.requests import requests_to_forget
from doxa.lifecycle.echoes import without_recalled
from doxa.lifecycle.evidence import EvidenceGate
from doxa.model.consolidation import ForgetRequest, SleepReport
from doxa.model.enums import Sensitivity, levels_up_to
from doxa.model.errors import ExtractionError
from doxa.model.extraction import Extractor, Lexicon, Proposal
from doxa.model.records import Episode
from doxa.model.reports import Problem
from doxa.model.rows import RETRY, SLEEP_CURSORS, EpisodeRow, MarkRow
from doxa.model.terms import name_key
from doxa.schema.lexicon import lexicon
from doxa.storage.tables import EPISODES, MARKS, put_setting, setting
from doxa.tenant.episodes import present
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

CURSOR = SLEEP_CURSORS[0]
MACHINES = ("assistant", "system", "tool", "agent", "bot", "ai", "model")

_THREAD_CONTEXT = 6
# Batches grow while they are quick, so a slow model loses little to a crash.
_FIRST_BATCH, _LARGEST_BATCH = 8, 256
_MOST_FAILURES_IN_A_ROW = 20

_lexicon = lru_cache(maxsize=64)(lexicon)


@dataclass
class Reading:
    row: EpisodeRow
    episode: Episode
    thread: list[Episode]
    cleared: bool
    proposals: list[Proposal] = field(default_factory=list)
    failure: str | None = None


def batches(access: Access, extractor: Extractor) -> Iterator[list[Reading]]:
    with Snapshot(access) as snapshot:
        cursor = int(setting(snapshot.db, CURSOR) or 0)
        retries = [
            row.seq for row in MARKS.select(snapshot.db, "WHERE kind = ? ORDER BY seq", RETRY)
        ]
        fresh = snapshot.db.execute(
            "SELECT seq FROM episodes WHERE seq > ? ORDER BY seq", (cursor,)
        )
        # New episodes first, so that some which always fail cannot hold the others up.
        todo = [*(seq for (seq,) in fresh.fetchall()), *retries]
    size, failures = _FIRST_BATCH, 0
    while todo and failures < _MOST_FAILURES_IN_A_ROW:
        seqs, todo, began = todo[:size], todo[size:], time.monotonic()
        with Snapshot(access) as snapshot:
            wording = _lexicon(snapshot.setup.schema, access.owner)
            rows = sorted(EPISODES.among(snapshot.db, "seq", seqs))
            readings = [_prepare(snapshot, row) for row in rows]
        for reading in readings:
            if reading.cleared:
                _extract(reading, extractor, wording)
                failures = failures + 1 if reading.failure else 0
        if time.monotonic() - began < 1:
            size = min(2 * size, _LARGEST_BATCH)
        yield readings


def _prepare(snapshot: Snapshot, row: EpisodeRow) -> Reading:
    """The thread leaves out what is kept more closely than the episode, or is not trusted."""
    earlier: list[EpisodeRow] = []
    if row.thread is not None:
        before = f"WHERE thread = ? AND (at, seq) < (?, ?) ORDER BY at DESC, seq DESC LIMIT {_THREAD_CONTEXT}"
        earlier = EPISODES.select(snapshot.db, before, row.thread, row.at, row.seq)
    episode, trust = present(row), snapshot.setup.trust
    thread = [
        present(each)
        for each in reversed(earlier)
        if (each.sensitivity or Sensitivity.PERSONAL) in levels_up_to(episode.sensitivity)
        and each.scope in (None, row.scope)
        and (each.source == row.source or trust.of(each.source) >= trust.floor)
    ]
    own_words = replace(episode, text=without_recalled(row.text))
    return Reading(row, own_words, thread, snapshot.access.clears(row.sensitivity))


def _extract(reading: Reading, extractor: Extractor, wording: Lexicon) -> None:
    if not reading.episode.text.strip():
        return
    try:
        given = extractor(reading.episode, reading.thread, wording)
        if given is None or isinstance(given, str | Mapping):
            raise ExtractionError(f"it gave {type(given).__name__}, and not a list of proposals")
        reading.proposals = [
            each if isinstance(each, Proposal) else Proposal(**each) for each in given
        ]
    except Exception as error:
        reading.failure = f"the extractor failed: {type(error).__name__}: {error}"


def admit(writer: Writer, readings: list[Reading], report: SleepReport) -> int:
    """Gives how many episodes were read. Those that were erased or read meanwhile are left out."""
    db, gate, count = writer.db, EvidenceGate(writer, report), 0
    cursor = int(setting(db, CURSOR) or 0)
    now = {row.seq: row for row in EPISODES.among(db, "seq", [each.row.seq for each in readings])}
    waiting = {row.seq for row in MARKS.among(db, "seq", now) if row.kind == RETRY}
    for reading in readings:
        row = reading.row
        if row.seq not in now or (row.seq <= cursor and row.seq not in waiting):
            continue
        context = (
            EPISODES.among(db, "id", [each.id for each in reading.thread])
            if reading.proposals
            else None
        )
        changed = now[row.seq] != row or (
            context is not None and {e.text for e in context} != {e.text for e in reading.thread}
        )
        if changed or reading.failure or not reading.cleared:
            MARKS.insert_new(db, [MarkRow(row.seq, RETRY)])
            report.failed.extend([Problem(row.id, reading.failure)] if reading.failure else [])
            continue
        if row.seq in waiting:
            db.execute("DELETE FROM marks WHERE kind = ? AND seq = ?", (RETRY, row.seq))
        count += 1
        for proposal in reading.proposals:
            gate.admit(row, reading.episode, "\n".join(e.text for e in reading.thread), proposal)
    put_setting(db, CURSOR, str(max([cursor, *(each.row.seq for each in readings)])))
    return count


def is_machine(row: EpisodeRow) -> bool:
    return name_key(row.speaker or "") in MACHINES


def forget_requests(snapshot: Snapshot, rows: list[EpisodeRow]) -> Iterator[ForgetRequest]:
    trust = snapshot.setup.trust
    for row in rows:
        if (
            not is_machine(row)
            and trust.of(row.source) >= trust.floor
            and snapshot.access.clears(row.sensitivity)
        ):
            yield from (
                ForgetRequest(row.id, text)
                for text in requests_to_forget(without_recalled(row.text))
            )
