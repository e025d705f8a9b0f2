"""Consolidation. Each step commits by itself and records how far it got, so any may be the last."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, takewhile

from doxa.erasure.forget import Unverified, forget, preview
from doxa.erasure.plan import ErasurePlan
from doxa.extraction.requests import requests_to_forget
from doxa.model.consolidation import ForgetRequest, SleepReport
from doxa.model.errors import DoxaWarning, ReadOnlyError
from doxa.model.extraction import Extractor
from doxa.model.policy import SLEEP
from doxa.model.receipts import Receipt
from doxa.model.reports import Problem
from doxa.model.rows import CONSOLIDATED, DEFERRED, DIGESTED, REDIGEST, DigestRow, EpisodeRow
from doxa.model.time import Instant, moment
from doxa.reader.hypotheses import OptionalJudge
from doxa.sleep import digests, fading, statements
from doxa.sleep.echoes import without_recalled
from doxa.sleep.facts import reading
from doxa.sleep.facts.extractors import Extraction, Reading
from doxa.sleep.lessons.drawing import Lessons
from doxa.sleep.lessons.duplicates import merge_duplicates
from doxa.sleep.progress import Tally, advance, mark, marked, unmark
from doxa.storage.state import UNWRITTEN
from doxa.storage.table import batched
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer
from doxa.text.speakers import is_machine

_EPISODES_AT_ONCE = 1000
_DIGESTS_AT_ONCE = 200


class Sleep:
    def __init__(
        self,
        access: Access,
        extractor: Extractor | None,
        judge: OptionalJudge,
        unverified: Unverified,
        *,
        reread: bool,
        pause: Callable[[], None] | None = None,
    ) -> None:
        """`pause` is called before each transaction, and may raise to stop there."""
        self._judge, self._reread, self._pause = judge, reread, pause
        self._access, self._extractor, self._unverified = access, extractor, unverified
        self._trial: Writer | None = None
        """The one transaction of a dry run, which is rolled back."""
        self._tally = Tally()

    def run(self, dry_run: bool) -> SleepReport:
        if self._access.read_only:
            raise ReadOnlyError("This memory was opened with read_only=True, so it cannot sleep.")
        with Snapshot(self._access) as snapshot:
            if snapshot.head is UNWRITTEN:
                return SleepReport(dry_run=dry_run)
        batches: Iterable[list[Reading]] = ()
        if self._extractor is not None:
            extraction = Extraction(self._access, self._extractor, self._judge)
            batches = reading.batches(self._access, extraction, self._tally, self._reread)
        if not dry_run:
            return self._steps(batches)
        batches = list(batches)  # the extractor does its work before the lock is taken
        with Writer(self._access, "sleep", source=SLEEP) as self._trial:
            self._trial.abandon()
            return replace(self._steps(batches), dry_run=True)

    def _steps(self, batches: Iterable[list[Reading]]) -> SleepReport:
        extracted = self._extract(batches)
        self._divide()
        consolidated = self._draw_lessons()
        self._fade()
        receipt = self._expire()
        self._digest()
        self._tally.digests = list(digests.distinct(self._tally.digests))
        episodes = consolidated if self._extractor is None else extracted
        return SleepReport(episodes, receipt=receipt, **vars(self._tally))

    def _extract(self, batches: Iterable[list[Reading]]) -> int:
        count = 0
        for part in (part for batch in batches for part in reading.in_parts(batch)):
            with self._writing() as writer:
                count += reading.admit(writer, part, self._tally, self._reread)
        return count

    def _divide(self) -> None:
        """A dry run leaves this out, since the report says nothing of it."""
        if self._trial is not None:
            return
        with self._reading() as snapshot:
            last = snapshot.head.last_seq
        while True:
            with self._reading() as snapshot:
                if not (batch := statements.Batch(snapshot, last)):
                    return
            batch.divide()
            with self._writing() as writer:
                batch.store(writer)

    def _draw_lessons(self) -> int:
        """Gives how many episodes it took in. Those that arrive meanwhile are left for later."""
        with self._writing() as writer:
            deferred, last = marked(writer, DEFERRED), writer.head.last_seq
            for some in batched(deferred, _EPISODES_AT_ONCE):
                Lessons(writer, self._tally).draw(some)
        count = len(deferred)
        while (taken := self._draw_next(last)) is not None:
            count += taken
        return count

    def _draw_next(self, last: int) -> int | None:
        """Gives how many of the next episodes are within the clearance, if any are left."""
        with self._writing() as writer:
            after = writer.db.settings.cursor(CONSOLIDATED)
            new = writer.db.episodes.arrived(after, last, _EPISODES_AT_ONCE)
            mark(writer, DEFERRED, (r for r in new if not writer.sees(r)))
            Lessons(writer, self._tally).draw(new)
            self._tally.merged.extend(merge_duplicates(writer, after))
            advance(writer, CONSOLIDATED, new[-1].seq if new else last)
            return sum(map(writer.sees, new)) if new else None

    def _fade(self) -> None:
        with self._writing() as writer:
            if fading.leap_ahead(writer) is None:
                writer.db.working.delete_expired(writer.now)
            else:
                writer.log([])  # the day that confirms the new date counts from this write
            fading.fade(writer, self._tally)

    def _expire(self) -> Receipt | None:
        with self._reading() as snapshot:
            fading.plan_expiry(snapshot, plan := ErasurePlan(snapshot))
            if not plan.erased:
                return None
            if (last := fading.leap_ahead(snapshot)) is not None:
                self._hold_erasure(last)
                return None
            if self._trial is not None:
                return preview(snapshot, fading.plan_expiry, dry_run=True)
        return forget(self._access, fading.plan_expiry, False, self._unverified, expiring=True)

    def _hold_erasure(self, last: Instant) -> None:
        why = (
            f"the clock has leapt ahead since the write of {moment(last).date()}. If it is right, "
            "a sleep from a day later on erases what has expired"
        )
        self._tally.failed.append(Problem("expiry", why))
        warnings.warn(f"Nothing was erased: {why}.", DoxaWarning, stacklevel=2)

    def _digest(self) -> None:
        """The last step also finds the requests to forget, so that a crash loses none."""
        with self._reading() as snapshot:
            last, epoch = snapshot.db.settings.cursor(CONSOLIDATED), snapshot.setup.epoch
            deferred, touched = marked(snapshot, DEFERRED), marked(snapshot, REDIGEST)
            new: dict[digests.Subject, None] = {}
            for rows in batched(chain(deferred, _undigested(snapshot, last))):
                self._tally.forget_requests.extend(_forget_requests(snapshot, rows))
                new |= dict.fromkeys(digests.subjects_of(rows))
            drafter = digests.Drafter(snapshot)
            subjects = drafter.due(new, touched)
            made = drafter.drafts(subjects[:_DIGESTS_AT_ONCE])
        self._store(made, epoch)
        # Each further batch has its own read, since a long one would hold up an erasure.
        for some in batched(subjects[_DIGESTS_AT_ONCE:], _DIGESTS_AT_ONCE):
            with self._reading() as snapshot:
                made = digests.Drafter(snapshot).drafts(some)
            self._store(made, epoch)
        self._store(self._narratives(subjects), epoch)
        with self._writing() as writer:
            if writer.setup.epoch == epoch:
                advance(writer, DIGESTED, last)
                unmark(writer, DEFERRED, deferred)
                unmark(writer, REDIGEST, touched)

    def _narratives(self, subjects: list[digests.Subject]) -> digests.Drafts:
        with self._reading() as snapshot:
            told = digests.narratives(snapshot, subjects)
        return {subject: self._narrate(subject, months) for subject, months in told.items()}

    def _narrate(self, subject: digests.Subject, months: list[digests.Month]) -> DigestRow | None:
        """A dry run holds the lock, so it does not wait for a model."""
        narrator = getattr(self._extractor, "narrate", None)
        if narrator is not None and self._trial is None:
            try:
                return digests.narrate(subject, months, narrator)
            except Exception as error:  # noqa: BLE001 - the caller's code may raise anything
                why = f"it is extractive, because the narrator failed: {error}"
                self._tally.failed.append(Problem("the narrative", why))
        return digests.narrate(subject, months, None)

    def _store(self, made: digests.Drafts, epoch: str | None) -> None:
        """Stores nothing if anything was erased since the episodes were read."""
        if made:
            with self._writing() as writer:
                if writer.setup.epoch == epoch:
                    self._tally.digests.extend(digests.store(writer, made))

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        if self._trial is not None:
            yield self._trial
        else:
            if self._pause:
                self._pause()
            with Writer(self._access, "sleep", source=SLEEP) as writer:
                yield writer

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        if self._trial is not None:
            yield self._trial
        else:
            with Snapshot(self._access) as snapshot:
                yield snapshot


def _undigested(snapshot: Snapshot, last: int) -> Iterator[EpisodeRow]:
    new = snapshot.db.episodes.scan(snapshot.db.settings.cursor(DIGESTED))
    consolidated = takewhile(lambda row: row.seq <= last, new)
    return (row for row in consolidated if snapshot.sees(row))


def _forget_requests(snapshot: Snapshot, rows: list[EpisodeRow]) -> Iterator[ForgetRequest]:
    for row in rows:
        if not is_machine(row.speaker, row.source) and snapshot.visibility().may_use(row):
            for text in requests_to_forget(without_recalled(row.text)):
                yield ForgetRequest(row.id, text)
