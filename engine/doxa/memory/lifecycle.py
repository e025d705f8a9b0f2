"""The verbs for consolidating and forgetting. What they need is imported at their first call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from doxa.integrity import log
from doxa.memory.base import Handle
from doxa.model.consolidation import Related, SleepReport, Wake
from doxa.model.errors import InputError, ReadOnlyError
from doxa.model.receipts import Checkpoint, LogEntry, Receipt, Verification
from doxa.model.records import Digest
from doxa.model.rows import OwnerRow
from doxa.model.terms import require_text
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import id_of, optional_text, require_count, require_flag
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

_LONGEST_NAME = 500


@releasing_turns
class Lifecycle(Handle):
    def sleep(self, *, dry_run: bool = False, reread: bool = False) -> SleepReport:
        """Turns new episodes into facts, procedures and digests, and lets go of what has expired.

        It is safe beside other writers, and can be stopped and run again. `reread` reads the old
        episodes too, with today's extractor. What was retracted or erased stays so.
        """
        return self._sleep(dry_run, reread)

    def _sleep(
        self, dry_run: bool, reread: bool, pause: Callable[[], None] | None = None
    ) -> SleepReport:
        from doxa.sleep.run import Sleep

        services, tenant = self._services, self._access.tenant
        sleep = Sleep(
            self._access,
            services.extractor,
            services.judge,
            services.unverified(tenant),
            reread=require_flag(reread, "reread"),
            pause=pause,
        )
        report = sleep.run(require_flag(dry_run, "dry_run"))
        if report.receipt and not dry_run:
            services.drop(tenant)
        return report

    def set_owner(self, name: str | None) -> None:
        """Stores who "I" and "my" mean, for every caller that names no owner. None undoes that."""
        if name is not None and not 0 < len(require_text(name, "name").strip()) <= _LONGEST_NAME:
            raise InputError(f"An owner's name has 1 to {_LONGEST_NAME} characters")
        with Writer(self._access, "set_owner") as writer, writer.changing_setup() as db:
            db.owners.delete()
            db.owners.insert([] if name is None else [OwnerRow(name.strip())])

    def wake(self, max_tokens: int = 1000, *, scope: str | None = None) -> Wake:
        """The opening context: role, constraints, profile, disputes and open threads."""
        from doxa.recall.wake import compose, gather

        limit, project = require_count(max_tokens, "max_tokens"), optional_text(scope, "scope")
        with Snapshot(self._access) as snapshot:
            sections = gather(snapshot, project)
        for layer in self._layers():
            with Snapshot(layer) as snapshot:
                for name, items in gather(snapshot, project).items():
                    if name not in ("threads", "disputes"):
                        sections[name] += (replace(item, layer=layer.tenant) for item in items)
        return compose(sections, limit)

    def digests(self, *, scope: str | None = None, limit: int = 100) -> list[Digest]:
        """The latest digests that are not stale, oldest first."""
        from doxa.sleep.digests import current

        with Snapshot(self._access) as snapshot:
            return current(snapshot, optional_text(scope, "scope"), require_count(limit, "limit"))

    def related(self, name: object, *, depth: int = 3) -> list[Related]:
        """The notes or episodes linked to one, given by its name or id, in causal order."""
        from doxa.recall.related import related

        with Snapshot(self._access) as snapshot:
            return related(snapshot, id_of(name, "name"), min(require_count(depth, "depth"), 500))

    def forget(
        self,
        id: object = None,
        *,
        entity: str | None = None,
        source: str | None = None,
        text: str | None = None,
        keep: Iterable[object] = (),
        only: Receipt | Mapping[str, object] | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Erases a record, an entity, a source or a phrase, and all that derives from it.

        It cannot be undone, and reaches records above the caller's clearance as well. `keep`
        spares records. With a dry run's receipt as `only`, nothing beyond that preview is erased.
        """
        from doxa.erasure.forget import forget
        from doxa.erasure.targets import limited, planner_for

        planner = limited(planner_for(id, entity, source, text), keep, only)
        tenant = self._access.tenant
        if not require_flag(dry_run, "dry_run") and self._access.read_only:
            raise ReadOnlyError("This memory was opened with read_only=True, so it cannot forget.")
        try:
            return forget(self._access, planner, dry_run, self._services.unverified(tenant))
        finally:
            if not dry_run:
                self._services.drop(tenant)

    def receipts(self, *, limit: int = 100) -> list[Receipt]:
        """The receipts of the latest erasures, oldest first."""
        from doxa.erasure.forget import receipts

        with Snapshot(self._access) as snapshot:
            return receipts(snapshot, require_count(limit, "limit"))

    def reinstate(self, id: object) -> None:
        """Brings back a record that `sleep` demoted or put in quarantine."""
        from doxa.sleep.fading import reinstate

        with Writer(self._access, "reinstate") as writer:
            reinstate(writer, id_of(id))

    def log(self, *, limit: int = 100) -> list[LogEntry]:
        """The latest entries of the audit log, oldest first. They hold no content."""
        with Snapshot(self._access) as snapshot:
            entries = snapshot.db.log.newest(require_count(limit, "limit"))
            return [log.present(snapshot.db, row) for row in reversed(entries)]

    def checkpoint(self) -> Checkpoint:
        """The signed head of the log, to be kept somewhere else and given to `verify` later."""
        from doxa.integrity.verification import checkpoint

        with Snapshot(self._access) as snapshot:
            return checkpoint(snapshot.sealer, snapshot.now)

    def verify(self, *kept: Receipt | Checkpoint | Mapping[str, object]) -> Verification:
        """Checks the log's chain and signatures, each record's seal, and anything kept earlier."""
        from doxa.integrity.verification import verify

        self._access.context.backend.require_files(self._access.tenant)
        with Snapshot(self._access) as snapshot:
            return verify(snapshot.sealer, kept)
