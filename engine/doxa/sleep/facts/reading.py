"""Runs the extractor over the episodes that it has not seen. No lock is held while it works."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from doxa.extraction.open_endings import OpenEnding
from doxa.extraction.phrases import PhraseExtractor
from doxa.model.enums import Sensitivity, levels_up_to
from doxa.model.errors import ExtractionError
from doxa.model.extraction import Extractor, Lexicon, Proposal
from doxa.model.records import Episode
from doxa.model.reports import Problem
from doxa.model.rows import RETRY, EpisodeRow
from doxa.ontology.lexicon import lexicon
from doxa.records.episodes import present
from doxa.sleep.echoes import without_recalled
from doxa.sleep.facts.endings import settled
from doxa.sleep.facts.evidence import EvidenceGate
from doxa.sleep.facts.vetting import Vetted, Vetting
from doxa.sleep.progress import EXTRACTED, Tally, advance, cursor, mark, marked, unmark
from doxa.storage.tables import EPISODES, MARKS
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_THREAD_CONTEXT = 6
_EARLIER_TURNS = (
    f"WHERE thread = ? AND (at, seq) < (?, ?) ORDER BY at DESC, seq DESC LIMIT {_THREAD_CONTEXT}"
)
# Batches grow while they are quick, so a slow model loses little to a crash.
_FIRST_BATCH, _LARGEST_BATCH = 8, 256
_QUICK_SECONDS = 1.0
_MOST_FAILURES_IN_A_ROW = 20

_lexicon = lru_cache(maxsize=64)(lexicon)


@dataclass
class Reading:
    row: EpisodeRow
    thread: list[EpisodeRow]
    cleared: bool
    proposals: list[Vetted] = field(default_factory=list)
    endings: list[OpenEnding] = field(default_factory=list)
    failure: str | None = None


def batches(access: Access, extractor: Extractor, tally: Tally) -> Iterator[list[Reading]]:
    """Gives up on an extractor that keeps failing, and leaves the rest to the next sleep."""
    with Snapshot(access) as snapshot:
        unread = _unread(snapshot)
    done, size, failures = 0, _FIRST_BATCH, 0
    while done < len(unread) and failures < _MOST_FAILURES_IN_A_ROW:
        seqs, began = unread[done : done + size], time.monotonic()
        with Snapshot(access) as snapshot:
            wording = _lexicon(snapshot.setup.schema, access.owner)
            rows = sorted(EPISODES.among(snapshot.db, "seq", seqs))
            readings = [_prepare(snapshot, row) for row in rows]
        for reading in (each for each in readings if each.cleared):
            _extract(reading, extractor, wording)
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
    after = cursor(snapshot, EXTRACTED)
    new = snapshot.db.execute("SELECT seq FROM episodes WHERE seq > ? ORDER BY seq", (after,))
    return [*(seq for (seq,) in new.fetchall()), *(row.seq for row in marked(snapshot, RETRY))]


def _prepare(snapshot: Snapshot, row: EpisodeRow) -> Reading:
    earlier: list[EpisodeRow] = []
    if row.thread is not None:
        earlier = EPISODES.select(snapshot.db, _EARLIER_TURNS, row.thread, row.at, row.seq)
    thread = [each for each in reversed(earlier) if _may_inform(snapshot, each, row)]
    return Reading(row, thread, snapshot.access.clears(row.sensitivity))


def _may_inform(snapshot: Snapshot, earlier: EpisodeRow, row: EpisodeRow) -> bool:
    """Not if it is kept more closely than the episode, or is not trusted."""
    trust = snapshot.setup.trust
    levels = levels_up_to(Sensitivity(row.sensitivity or Sensitivity.PERSONAL))
    return (
        (earlier.sensitivity or Sensitivity.PERSONAL) in levels
        and earlier.scope in (None, row.scope)
        and (earlier.source == row.source or trust.of(earlier.source) >= trust.floor)
    )


def _extract(reading: Reading, extractor: Extractor, wording: Lexicon) -> None:
    episode = replace(present(reading.row), text=without_recalled(reading.row.text))
    if not episode.text.strip():
        return
    thread = tuple(map(present, reading.thread))
    try:
        if type(extractor) is PhraseExtractor:
            proposals, reading.endings = extractor.read(episode, thread, wording)
        else:
            proposals = _proposals(extractor, episode, thread, wording)
    except Exception as error:  # noqa: BLE001 - the caller's code may raise anything
        reading.failure = f"the extractor failed: {type(error).__name__}: {error}"
        return
    vetting, built_in = Vetting(episode, thread, wording), type(extractor) is PhraseExtractor
    reading.proposals = [vetting.vet(each, built_in=built_in) for each in proposals]


def _proposals(
    extractor: Extractor, episode: Episode, thread: tuple[Episode, ...], wording: Lexicon
) -> list[Proposal]:
    given = extractor(episode, thread, wording)
    if given is None or isinstance(given, str | Mapping):
        raise ExtractionError(f"it gave {type(given).__name__}, and not a list of proposals")
    return [each if isinstance(each, Proposal) else Proposal(**each) for each in given]


def admit(writer: Writer, readings: list[Reading], tally: Tally) -> int:
    """Gives how many episodes were read. Those that were erased or read meanwhile are left out."""
    gate, count = EvidenceGate(writer, tally), 0
    through, stored = cursor(writer, EXTRACTED), _as_stored(writer, readings)
    for reading in readings:
        row = reading.row
        is_retry = row.seq <= through
        if row.seq not in stored or (is_retry and not _awaits_retry(writer, row)):
            continue
        if reading.failure:
            tally.failed.append(Problem(row.id, reading.failure))
        redacted = any(stored.get(each.seq) != each for each in _rests_on(reading))
        if redacted or reading.failure or not reading.cleared:
            mark(writer, RETRY, [row])
            continue
        unmark(writer, RETRY, [row] if is_retry else [])
        count += 1
        for vetted in settled(writer, row, reading.proposals, reading.endings):
            gate.admit(row, vetted)
    advance(writer, EXTRACTED, max((each.row.seq for each in readings), default=0))
    return count


def _rests_on(reading: Reading) -> list[EpisodeRow]:
    return [reading.row, *reading.thread] if reading.proposals or reading.endings else [reading.row]


def _as_stored(writer: Writer, readings: list[Reading]) -> dict[int, EpisodeRow]:
    seqs = {row.seq for reading in readings for row in _rests_on(reading)}
    return {row.seq: row for row in EPISODES.among(writer.db, "seq", seqs)}


def _awaits_retry(writer: Writer, row: EpisodeRow) -> bool:
    return MARKS.one(writer.db, "WHERE kind = ? AND seq = ?", RETRY, row.seq) is not None
