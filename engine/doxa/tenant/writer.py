"""One write: a transaction that ends in a new revision, or in nothing at all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import TracebackType

from doxa.integrity.log import append
from doxa.integrity.seals import seal
from doxa.model.enums import RulingKind
from doxa.model.errors import DoxaError, ReadOnlyError
from doxa.model.rows import (
    APPROVED,
    DENIED,
    STATED,
    WITH_BLANK,
    ChangeRow,
    ClaimRow,
    DocumentRow,
    ProcedureRow,
    RulingRow,
    Usage,
)
from doxa.model.terms import is_blank, new_id
from doxa.model.time import DAWN
from doxa.model.vocabulary import TYPE
from doxa.ontology.documents import Document, starter
from doxa.storage.backend import Transaction
from doxa.storage.claims import Claims, insert_claims
from doxa.storage.tables import CHANGES, DOCUMENTS, RULINGS, SIGNATURE, put_setting
from doxa.tenant.indexing import index_claims
from doxa.tenant.setup import program_for, read_setup
from doxa.tenant.snapshot import UNWRITTEN, Access, Snapshot


class Writer(Snapshot):
    """`head` is the change being made, and `previous` the one before it."""

    def __init__(self, access: Access, verb: str, wait: float | None = None) -> None:
        """A write with its own `wait` is incidental, such as a trace, and need not be durable."""
        if access.read_only:
            raise ReadOnlyError(f"This memory was opened with read_only=True, so it cannot {verb}.")
        super().__init__(access)
        self.verb = verb
        self.changed = False
        self.altered: set[int] = set()
        """The `seq` of each older record that this write changed or ruled on."""
        self.logged: list[str] = []
        """The ids for the log, besides those of new records."""
        self.removed = 0
        self._abandoned = False
        self._wait = wait

    def _begin(self) -> Transaction:
        context, wait = self.access.context, self._wait
        return context.backend.write(
            self.access.tenant, wait or context.policy.write_timeout, not wait
        )

    def _open(self) -> None:
        super()._open()
        if self.head is UNWRITTEN:
            self._found_tenant()
        last, clock = self.head, self.access.context.now()
        self.previous, self._sealed_through = last, last.last_seq
        self.head = last._replace(
            revision=last.revision + 1,
            recorded_at=max(clock, last.recorded_at),
            tick=max(clock, last.tick + 1),
        )
        self.now = self.head.tick

    def _found_tenant(self) -> None:
        """The tenant gets its own copy of the starter, so that no upgrade changes its beliefs."""
        self.head = ChangeRow(0, DAWN, DAWN, new_id(""), 0)
        put_setting(self.db, "tenant", self.access.tenant)
        put_setting(self.db, "epoch", epoch := new_id(""))
        CHANGES.insert(self.db, [self.head])
        self.insert_document(starter())
        self.setup = replace(self.setup, epoch=epoch, bare_names={})

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None and self._abandoned:
            error = UserWarning("abandoned")
        try:
            if error is None:
                self._finish()
        except BaseException as failure:
            self.db.end(type(failure), failure, None)
            raise
        self.db.end(kind, error, traceback)

    def _finish(self) -> None:
        if self.changed:
            CHANGES.insert(self.db, [self.head])
            setup_changed = self.head.setup != self.previous.setup
            added = seal(self, self._sealed_through, self.altered, setup_changed)
            append(self, self.verb, [*self.logged, *added.ids], added.count - self.removed)

    def resume_after(self, last: ChangeRow) -> None:
        """For a write that has replaced the whole tenant with records that end at this change."""
        CHANGES.delete(self.db, "revision", [last.revision])
        self.head, self._sealed_through = last, 0
        self.renew_epoch()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part of the write that is undone by itself if it raises."""
        head, setup = self.head, self.setup
        self.db.execute("SAVEPOINT attempt")
        try:
            yield
        except DoxaError:
            self.db.execute("ROLLBACK TO SAVEPOINT attempt")
            self.db.execute("RELEASE SAVEPOINT attempt")
            self.head, self.setup = head, setup
            self.forget_lookups()
            raise
        self.db.execute("RELEASE SAVEPOINT attempt")

    def next_revision(self) -> None:
        """Starts another revision in this transaction, to which what it has stored is the past."""
        CHANGES.insert(self.db, [self.head])
        self.head = self.head._replace(revision=self.head.revision + 1, tick=self.head.tick + 1)
        self.now, self.changed = self.head.tick, True

    def abandon(self) -> None:
        """Makes this write a trial: it will be rolled back."""
        self._abandoned = True

    def next_seq(self) -> int:
        self.changed = True
        self.head = self.head._replace(last_seq=self.head.last_seq + 1)
        return self.head.last_seq

    def add_claims(self, claims: Sequence[ClaimRow]) -> None:
        self.insert_claims(claims)
        self.altered.update(c.seq for c in claims if c.seq <= self.previous.last_seq)
        self.note_usage(usage for claim in claims for usage in usages_of(claim))

    def insert_claims(self, claims: Sequence[ClaimRow]) -> None:
        """Leaves the signature to the caller."""
        insert_claims(self.db, claims)
        index_claims(self, claims)
        self.forget_lookups()

    def rule(
        self,
        kind: RulingKind,
        records: Sequence[ClaimRow | ProcedureRow],
        corrected_by: str | None = None,
    ) -> None:
        revision, recorded_at, _, _, horizon = self.head
        rows = [
            RulingRow(r.id, kind.value, corrected_by, horizon, revision, recorded_at)
            for r in records
        ]
        RULINGS.insert(self.db, rows)
        self.altered.update(each.seq for each in records)
        self.logged += (each.id for each in records)
        if kind is RulingKind.APPROVAL:
            claims = (each for each in records if isinstance(each, ClaimRow))
            self.note_usage(usages_of(claim)[0]._replace(manner=APPROVED) for claim in claims)
        self.changed = True
        self.forget_lookups()

    def note_usage(self, usages: Iterable[Usage]) -> None:
        program = self.setup.program
        if fresh := set(usages) - program.signature:
            SIGNATURE.insert(self.db, sorted(fresh))
            grown = program_for(program.schema, program.signature | fresh)
            self.setup = replace(self.setup, program=grown, bare_names={})
            self.head = self.head._replace(setup=new_id(""))

    def insert_document(self, document: Document) -> None:
        name, kind, digest = document.name, document.kind, document.digest
        row = DocumentRow(name, kind, digest, self.head.revision, None, document.content)
        DOCUMENTS.insert(self.db, [row])

    def renew_epoch(self) -> None:
        """Makes every process drop its views of this tenant."""
        put_setting(self.db, "epoch", new_id(""))
        self.reload_setup()

    def reload_setup(self) -> None:
        """To be called after changing the documents, the trust or the signature."""
        self.changed = True
        self.head = self.head._replace(setup=new_id(""))
        self.setup = read_setup(self.db, self.access.context.policy, self.head.revision)
        self.ledger = Claims(self.db)


def usages_of(claim: ClaimRow) -> list[Usage]:
    cls = str(claim.value) if claim.relation == TYPE else ""
    usages = [Usage(claim.relation, cls, DENIED if claim.negated else STATED)]
    if is_blank(claim.subject) or is_blank(claim.value):
        usages.append(Usage(claim.relation, cls, WITH_BLANK))
    return usages
