"""Consolidation. Each step commits by itself and records how far it got, so any may be the last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from doxa.lifecycle import digesting, fading, reading
from doxa.lifecycle.erasure_plan import ErasurePlan
from doxa.lifecycle.forget import Unverified, forget, preview
from doxa.lifecycle.lessons import Lessons
from doxa.model.consolidation import SleepReport
from doxa.model.errors import ProviderError, ReadOnlyError
from doxa.model.extraction import Extractor
from doxa.model.receipts import Receipt
from doxa.model.reports import Problem
from doxa.model.rows import REDIGEST, SLEEP_CURSORS, DigestRow
from doxa.storage.tables import EPISODES, batched, put_setting, setting
from doxa.tenant.snapshot import UNWRITTEN, Access, Snapshot
from doxa.tenant.writer import Writer

_LESSONS, _DIGESTS = SLEEP_CURSORS[1:]


class Sleep:
    def __init__(self, access: Access, extractor: Extractor | None, unverified: Unverified) -> None:
        self._access, self._extractor, self._unverified = access, extractor, unverified
        self._trial: Writer | None = None
        self._report = SleepReport()

    def run(self, dry_run: bool) -> SleepReport:
        if self._access.read_only:
            raise ReadOnlyError("This memory was opened with read_only=True, so it cannot sleep.")
        with Snapshot(self._access) as snapshot:
            if snapshot.head is UNWRITTEN:
                return SleepReport(dry_run=dry_run)
        batches: Iterable[list[reading.Reading]] = ()
        if self._extractor is not None:
            batches = reading.batches(self._access, self._extractor)
        if not dry_run:
            return self._steps(batches)
        batches = list(batches)
        with Writer(self._access, "sleep") as self._trial:
            self._trial.abandon()
            return replace(self._steps(batches), dry_run=True)

    def _steps(self, batches: Iterable[list[reading.Reading]]) -> SleepReport:
        read = 0
        for batch in batches:
            with self._writing() as writer:
                read += reading.admit(writer, batch, self._report)
        consolidated = self._draw_lessons()
        with self._writing() as writer:
            fading.drop_expired_state(writer)
            fading.fade(writer, self._report)
        receipt = self._expire()
        self._digest()
        return replace(
            self._report,
            episodes=max(read, consolidated * (self._extractor is None)),
            receipt=receipt,
        )

    def _draw_lessons(self) -> int:
        count = 0
        while True:
            with self._writing() as writer:
                cursor, last = int(setting(writer.db, _LESSONS) or 0), writer.head.last_seq
                new = EPISODES.select(writer.db, "WHERE seq > ? ORDER BY seq LIMIT 1000", cursor)
                lessons = Lessons(writer, self._report)
                lessons.merge_duplicates(cursor)
                lessons.draw(new)
                self._report.forget_requests.extend(reading.forget_requests(writer, new))
                put_setting(writer.db, _LESSONS, str(new[-1].seq if new else last))
            if not new:
                return count
            count += len(new)

    def _expire(self) -> Receipt | None:
        with self._reading() as snapshot:
            fading.plan_expiry(snapshot, plan := ErasurePlan(snapshot))
            if not plan.erased:
                return None
            if self._trial is not None:
                return preview(snapshot, fading.plan_expiry, dry_run=True)
        return forget(self._access, fading.plan_expiry, False, self._unverified, "expire")

    def _digest(self) -> None:
        with self._reading() as snapshot:
            cursor, last = int(setting(snapshot.db, _DIGESTS) or 0), snapshot.head.last_seq
            new = digesting.subjects_of(EPISODES.scan(snapshot.db, cursor))
            subjects = list(dict.fromkeys([*new, *digesting.outdated(snapshot)]))
        whole = True
        for some in batched(subjects, 200):
            with self._reading() as snapshot:
                made, epoch = digesting.drafts(snapshot, some), snapshot.setup.epoch
            with self._writing() as writer:
                whole &= digesting.store(writer, made, epoch, self._report)
        if subjects and whole and self._narrate(subjects):
            with self._writing() as writer:
                put_setting(writer.db, _DIGESTS, str(last))
                writer.db.execute("DELETE FROM marks WHERE kind = ?", (REDIGEST,))

    def _narrate(self, subjects: list[digesting.Subject]) -> bool:
        with self._reading() as snapshot:
            months, epoch = digesting.narratives(snapshot, subjects), snapshot.setup.epoch
        narrator = None if self._trial else getattr(self._extractor, "narrate", None)
        made: dict[digesting.Subject, DigestRow | None] = {}
        for subject, rows in months.items():
            try:
                made[subject] = digesting.narrate(subject, rows, narrator)
            except ProviderError as error:
                self._report.failed.append(
                    Problem("the narrative", f"it is extractive, because {error}")
                )
                made[subject] = digesting.narrate(subject, rows, None)
        with self._writing() as writer:
            return digesting.store(writer, made, epoch, self._report)

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        if self._trial is not None:
            yield self._trial
        else:
            with Writer(self._access, "sleep") as writer:
                yield writer

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        if self._trial is not None:
            self._trial.forget_lookups()
            yield self._trial
        else:
            with Snapshot(self._access) as snapshot:
                yield snapshot
