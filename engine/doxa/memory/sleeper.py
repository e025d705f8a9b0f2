"""Runs `sleep` in the background, on tenants that have new episodes and have gone quiet."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Self

from doxa.memory.lifecycle import Lifecycle
from doxa.model.consolidation import SleepReport
from doxa.model.rows import DIGESTED
from doxa.model.terms import new_id
from doxa.storage.state import UNWRITTEN
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_SECOND = 1_000_000
# If a process dies in its sleep, another takes over after this long.
_LEASE = 600 * _SECOND
_SLEEPER = "sleeper"
_LONGEST_WAIT, _LONGEST_BACKOFF = 5.0, 3600.0
# Looking for tenants that are due takes at most a twentieth of the time.
_REST = 20
_log = logging.getLogger("doxa.sleep")


class _StoppedError(Exception):
    pass


class Sleeper:
    """From `Store.sleep_in_background`. It is a context manager."""

    def __init__(
        self,
        tenants: Callable[[], Sequence[str]],
        memory_of: Callable[[str], Lifecycle],
        quiet: float,
        on_sleep: Callable[[str, SleepReport | Exception], None] | None,
    ) -> None:
        self._tenants, self._memory_of, self._quiet = tenants, memory_of, quiet
        self._on_sleep, self._id = on_sleep, new_id("")
        self._failures: dict[str, tuple[int, float]] = {}
        """For a tenant, how many in a row, and when to try it again."""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="doxa-sleep", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Waits for the step under way. The next sleep goes on from there."""
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    def _run(self) -> None:
        looking = 0.0
        while not self._stopping.wait(max(min(self._quiet / 2, _LONGEST_WAIT), _REST * looking)):
            began = time.monotonic()
            try:
                due = [each for each in self._tenants() if self._is_due(each)]
                looking = time.monotonic() - began
                for tenant in due:
                    self._sleep(tenant)
            except _StoppedError:
                return
            except Exception:  # noqa: BLE001 - the thread must outlive a store that is down
                _log.exception("Sleep in the background failed, and will be tried again")

    def _is_due(self, tenant: str) -> bool:
        if self._stopping.is_set() or time.monotonic() < self._failures.get(tenant, (0, 0))[1]:
            return False
        try:
            with Snapshot(self._memory_of(tenant)._access) as snapshot:
                return self._has_work(snapshot)
        except Exception as error:  # noqa: BLE001 - one tenant must not hold up the others
            self._report(tenant, error)
            return False

    def _has_work(self, snapshot: Snapshot) -> bool:
        if snapshot.head is UNWRITTEN:
            return False
        done = snapshot.db.settings.cursor(DIGESTED)
        new = [row for row in snapshot.db.episodes.newest(1) if row.seq > done]
        if new and new[0].recorded_at + self._quiet * _SECOND > snapshot.now:
            return False
        return bool(new or snapshot.access.tenant in self._failures) and self._is_free(snapshot)

    def _is_free(self, snapshot: Snapshot) -> bool:
        holder, _, until = (snapshot.db.settings.get(_SLEEPER) or " 0").partition(" ")
        return holder == self._id or int(until) <= snapshot.now

    def _sleep(self, tenant: str) -> None:
        memory = self._memory_of(tenant)
        access, renewed = memory._access, time.monotonic()

        def pause() -> None:
            nonlocal renewed
            if self._stopping.is_set():
                raise _StoppedError
            if (time.monotonic() - renewed) * _SECOND > _LEASE / 4:
                renewed = time.monotonic()
                self._lease(access, self._is_free, _LEASE)

        try:
            pause()
            if not self._lease(access, self._has_work, _LEASE):
                return
            try:
                outcome: SleepReport | Exception = memory._sleep(False, False, pause)
            finally:
                self._lease(access, self._is_free, 0)
        except _StoppedError:
            raise
        except Exception as error:  # noqa: BLE001 - it is reported
            outcome = error
        self._report(tenant, outcome)

    def _lease(self, access: Access, may: Callable[[Snapshot], bool], span: int) -> bool:
        with Writer(access, "sleep") as writer:
            # A tenant that has been erased meanwhile must not be made again.
            if not (taken := writer.previous.revision > 0 and may(writer)):
                writer.abandon()
            writer.db.settings.put(_SLEEPER, f"{self._id} {writer.now + span}" if span else None)
        return taken

    def _report(self, tenant: str, outcome: SleepReport | Exception) -> None:
        count = self._failures.pop(tenant, (0, 0))[0]
        if isinstance(outcome, Exception) or outcome.failed:
            wait = min(self._quiet * 2 ** min(count + 1, 30), _LONGEST_BACKOFF)
            self._failures[tenant] = count + 1, time.monotonic() + wait
        if self._on_sleep is not None:
            self._on_sleep(tenant, outcome)
        elif isinstance(outcome, Exception):
            _log.error("A sleep in the background failed", exc_info=outcome)
        elif outcome.failed:
            # The reasons may quote an episode, which a log must not hold.
            _log.error("A sleep left %d things undone. `doxa sleep` says why", len(outcome.failed))
