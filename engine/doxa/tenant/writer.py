"""One write: a transaction that ends in a new revision, or in nothing at all.

Records, rulings and the set-up change only through here, so that the indexes, the seals, the log
and the cached look-ups always follow.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import TracebackType
from typing import Any, TypeGuard, TypeVar

from doxa.integrity import log
from doxa.integrity.seals import SETUP
from doxa.model.enums import RulingKind
from doxa.model.errors import DoxaError, ReadOnlyError
from doxa.model.policy import BUILT_IN_SOURCES
from doxa.model.rows import (
    APPROVED,
    DENIED,
    STATED,
    WITH_BLANK,
    ChangeRow,
    ClaimRow,
    DocumentRow,
    EpisodeRow,
    LogRow,
    ProcedureRow,
    RecordRow,
    RulingRow,
    Usage,
)
from doxa.model.terms import FORGOTTEN, Term, is_blank, new_id
from doxa.model.time import DAWN, NEVER
from doxa.model.vocabulary import TYPE
from doxa.ontology.documents import Document, starter
from doxa.reasoning.closure.view import Draft
from doxa.storage.backend import Transaction
from doxa.storage.state import UNWRITTEN
from doxa.storage.tables import Tables
from doxa.tenant.indexing import index, unindex
from doxa.tenant.setup import program_for, read_setup
from doxa.tenant.snapshot import Access, Snapshot

Stored = TypeVar("Stored", bound=RecordRow)

_MOST_IDS_LOGGED = 100


class Writer(Snapshot):
    """`head` is the change being made, and `previous` the one before it."""

    def __init__(
        self, access: Access, verb: str, wait: float | None = None, source: str = "user"
    ) -> None:
        """A write with its own `wait` is incidental, such as a trace, and need not be durable.

        A built-in `source` is the actor, unless the caller has named one.
        """
        if access.read_only:
            raise ReadOnlyError(f"This memory was opened with read_only=True, so it cannot {verb}.")
        super().__init__(access)
        self._verb, self._wait = verb, wait
        self._actor = access.actor or (source if source in BUILT_IN_SOURCES else "user")
        self._changed = self._abandoned = False
        self._altered: set[int] = set()
        """The `seq` of each older record that this write changed or ruled on."""
        self._logged: list[str] = []
        """The ids for the log, besides those of new records."""
        self._removed = 0
        self._drafts = Draft(), Draft()

    def draft(self, with_own: bool) -> Draft:
        return self._drafts[with_own]

    def insert(self, rows: Iterable[Stored]) -> list[Stored]:
        """Numbers and stores new records."""
        first = self.head.last_seq + 1
        numbered: list[Any] = [
            tuple.__new__(type(row), (seq, *row[1:])) for seq, row in enumerate(rows, first)
        ]
        self.head = self.head._replace(last_seq=self.head.last_seq + len(numbered))
        self._changed |= bool(numbered)
        self._store(numbered)
        return numbered

    def rewrite(self, rows: Sequence[RecordRow], logged: bool = True) -> None:
        """Stores new versions of records in place of the old."""
        self._unstore(self.db.records_among("seq", [row.seq for row in rows]))
        self._store(rows)
        self._note_usage(_approved(row) for row in rows if self._is_approved(row))
        self._altered.update(row.seq for row in rows)
        self.log(row.id for row in rows if logged)

    def delete(self, rows: Sequence[RecordRow]) -> None:
        """Deletes records, and all that is kept by their `seq` or their id."""
        db, seqs = self.db, {row.seq for row in rows}
        self._unstore(rows)
        db.vectors.delete_of(sorted(seqs))
        db.rulings.delete_among("claim", (row.id for row in rows))
        for indexed in (db.cues, db.activity, db.feedback, db.seals, db.statements):
            indexed.delete_among("seq", seqs)
        if any(isinstance(row, EpisodeRow | ProcedureRow) for row in rows):
            # Neither has an index by record, so each is read once instead of once for every row.
            for unindexed in (db.links, db.marks):
                unindexed.delete_among("seq", seqs.intersection(unindexed.values("seq")))
        older = [row for row in rows if row.seq <= self.previous.last_seq]
        self._removed += len(older)
        self.log(row.id for row in older)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part of the write that is rolled back by itself if it raises a DoxaError."""
        head, setup = self.head, self.setup
        try:
            with self.db.savepoint(undone_by=DoxaError):
                yield
        except DoxaError:
            self.head, self.setup = head, setup
            self._edited()
            raise

    def before(self) -> Snapshot:
        """A read of the tenant as it was, which is what it is to others until this commits."""
        return Snapshot(self.access.ignoring_clock())

    def abandon(self) -> None:
        """Makes this write a trial: it will be rolled back."""
        self._abandoned = True

    def log(self, ids: Iterable[str]) -> None:
        """Gives this write an entry in the log, which names these ids."""
        self._logged += ids
        self._changed = True

    def hide_actor(self, erased: Callable[[str], bool]) -> None:
        """Keeps this write from putting back on record a name that it has just erased."""
        if self._actor not in BUILT_IN_SOURCES and erased(self._actor):
            self._actor = FORGOTTEN

    def next_seq(self) -> int:
        self._changed = True
        self.head = self.head._replace(last_seq=self.head.last_seq + 1)
        return self.head.last_seq

    def next_revision(self) -> None:
        """Starts another revision in this transaction, to which what it has stored is the past."""
        self.db.changes.insert([self.head])
        self.head = self.head._replace(revision=self.head.revision + 1, tick=self.head.tick + 1)
        self.now, self._changed = self.head.tick, True

    def rule(
        self,
        kind: RulingKind,
        records: Sequence[ClaimRow | ProcedureRow],
        corrected_by: str | None = None,
    ) -> None:
        revision, recorded_at, _, _, horizon = self.head
        ruling = RulingRow("", kind.value, corrected_by, horizon, revision, recorded_at)
        ruling = ruling._replace(actor=log.actor_id(self.db, self._actor))
        self.add_rulings([(each, ruling._replace(claim=each.id)) for each in records])
        self.log(each.id for each in records)
        if kind is RulingKind.APPROVAL:
            self._note_usage(_approved(each) for each in records if isinstance(each, ClaimRow))

    def add_rulings(self, rulings: Sequence[tuple[RecordRow, RulingRow]]) -> None:
        self.db.rulings.insert(ruling for _, ruling in rulings)
        if any(ruling.kind == RulingKind.ERASURE for _, ruling in rulings):
            self.rewritten = object()
        self._altered.update(record.seq for record, _ in rulings)
        self._edited()

    def respell(self, entity: Term, label: str) -> None:
        """Gives an entity another spelling of the same name."""
        self._altered.update(claim.seq for claim in self.db.claims.mentions(entity))
        self.db.names.update({"label": label}, iri=entity)
        self._edited()

    def drop_correction(self, claim: ClaimRow, corrected_by: str) -> None:
        self.db.rulings.delete(claim=claim.id, corrected_by=corrected_by)
        self._altered.add(claim.seq)
        self.rewritten = object()
        self._edited()

    @contextmanager
    def changing_setup(self) -> Iterator[Tables]:
        """For a change of the documents, the trust, the closed scopes or the settings."""
        yield self.db
        self._changed = True
        self.head = self.head._replace(setup=new_id(""))
        self.setup = read_setup(self.db, self.access.context.policy, self.head.revision)
        self._edited()

    def renew_epoch(self) -> None:
        """Makes every process drop its views of this tenant."""
        with self.changing_setup() as db:
            db.settings.put("epoch", new_id(""))

    def drop_unused_signature(self) -> None:
        with self.changing_setup() as db:
            for relation, cls in {usage[:2] for usage in db.signature.all()}:
                if not db.claims.exists(relation=relation, **({"value": cls} if cls else {})):
                    db.signature.delete(relation=relation, cls=cls)

    def replace_all(
        self, last: ChangeRow, records: Iterable[Sequence[RecordRow]], in_log: int = 0
    ) -> None:
        """Ends the filling of a tenant with another's history, which ends at the change `last`.

        The names and rulings must be in already. `in_log` records are accounted for by its log.
        """
        with self.changing_setup() as db:
            db.changes.delete(revision=last.revision)
            self.head, self._sealed_through, self._removed = last, 0, in_log
        approved = set(db.rulings.values("claim", kind=RulingKind.APPROVAL))
        for page in records:
            self._store(page)
            self._note_usage(
                _approved(c) for c in page if isinstance(c, ClaimRow) and c.id in approved
            )
        self.renew_epoch()

    def shift_history(self, after: ChangeRow, by: int) -> None:
        """Moves back the recorded times of the changes after one, and of their rulings."""
        ruled = [each.claim for each in self.db.rulings.made_between(after.revision, NEVER)]
        self._altered.update(row.seq for row in self.db.records_among("id", sorted(set(ruled))))
        self.db.shift_times(after.revision, self.db.changes.after(after.revision).recorded_at, by)
        self._start_after(self.db.changes.head())
        self.renew_epoch()

    def _store(self, rows: Sequence[RecordRow]) -> None:
        for table in self.db.record_tables:
            if own := [row for row in rows if isinstance(row, table.row)]:
                table.insert(own)
        index(self.db, rows)
        if claims := [row for row in rows if isinstance(row, ClaimRow)]:
            self._edited()
            unlike = {_kind_of(claim): claim for claim in claims}.values()
            self._note_usage(usage for claim in unlike for usage in usages_of(claim))

    def _is_approved(self, row: RecordRow) -> TypeGuard[ClaimRow]:
        rulings = self.db.claims.rulings(row.id) if isinstance(row, ClaimRow) and row.ruled else ()
        return any(each.kind == RulingKind.APPROVAL for each in rulings)

    def _unstore(self, rows: Sequence[RecordRow]) -> None:
        for table in self.db.record_tables:
            table.delete_among("seq", (row.seq for row in rows if isinstance(row, table.row)))
        unindex(self.db, rows)
        if any(isinstance(row, ClaimRow) and row.seq <= self.previous.last_seq for row in rows):
            self.rewritten = object()
        self._edited()

    def _edited(self) -> None:
        self._forget_lookups()
        self._drafts = Draft(), Draft()

    def _note_usage(self, usages: Iterable[Usage]) -> None:
        program = self.setup.program
        if fresh := set(usages) - program.signature:
            self.db.signature.insert(sorted(fresh))
            grown = program_for(program.schema, program.signature | fresh)
            self.setup = replace(self.setup, program=grown, bare_names={})
            self.head = self.head._replace(setup=new_id(""))

    def _begin(self) -> Transaction:
        context, wait = self.access.context, self._wait
        timeout = wait or context.policy.write_timeout
        return context.backend.write(self.access.tenant, timeout, durable=not wait)

    def _open(self) -> None:
        super()._open()
        if self.head is UNWRITTEN:
            self._create_tenant()
        self._start_after(self.head)

    def _start_after(self, last: ChangeRow) -> None:
        clock = self.access.context.now()
        self.previous, self._sealed_through = last, last.last_seq
        self.head = last._replace(
            revision=last.revision + 1,
            recorded_at=max(clock, last.recorded_at),
            tick=max(clock, last.tick + 1),
        )
        self.now = self.head.tick

    def _create_tenant(self) -> None:
        """The tenant gets its own copy of the starter, so that no release changes its beliefs."""
        self.head = ChangeRow(0, DAWN, DAWN, new_id(""), 0)
        self.db.settings.put("tenant", self.access.tenant)
        self.db.settings.put("epoch", epoch := new_id(""))
        self.db.changes.insert([self.head])
        self.db.documents.insert([document_row(starter(), 0)])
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
            self.db.transaction.end(type(failure), failure, None)
            raise
        self.db.transaction.end(kind, error, traceback)
        self._drafts[0].committed = error is None and self._changed

    def _finish(self) -> None:
        if not self._changed:
            return
        self.db.changes.insert([self.head])
        added, ids = 0, list[str]()
        new = self.head.last_seq > self._sealed_through
        for page in self.db.record_pages(self._sealed_through) if new else ():
            self.sealer.seal(page)
            added += len(page)
            ids += (row.id for row in page[: _MOST_IDS_LOGGED - len(ids)])
        self._renew_seals()
        # An entry is no earlier than its write's tick, so a log that was cut short ends too soon.
        at, actor = (
            max(self.head.tick, self.access.context.now()),
            log.actor_id(self.db, self._actor),
        )
        entry = LogRow(
            0, at, self._verb, (*self._logged, *ids), added - self._removed, "", "", actor
        )
        log.append(self.db, self.access.context.signer, entry)

    def _renew_seals(self) -> None:
        if not self._sealed_through:
            self.sealer.seal_setup()
        changed = [seq for seq in self._altered if seq <= self._sealed_through]
        if self.head.setup != self.previous.setup and self.head.revision > 1:
            changed.append(SETUP)
        if changed:
            # Only the seals that held before this write, or any write would cover up an edit.
            with self.before() as before:
                old = before.sealer.due_at(changed)
            self.db.seals.renew(old, self.sealer.due_at(changed))


def document_row(document: Document, revision: int) -> DocumentRow:
    name, kind, digest = document.name, document.kind, document.digest
    return DocumentRow(name, kind, digest, revision, None, document.content)


def _approved(claim: ClaimRow) -> Usage:
    return usages_of(claim)[0]._replace(manner=APPROVED)


def _kind_of(claim: ClaimRow) -> tuple[object, ...]:
    """The same for claims with the same usages."""
    subject, relation, value, negated = claim[2:6]
    return relation, relation == TYPE and value, negated, subject[:2] == "_:" or value[:2] == "_:"


def usages_of(claim: ClaimRow) -> list[Usage]:
    cls = str(claim.value) if claim.relation == TYPE else ""
    usages = [Usage(claim.relation, cls, DENIED if claim.negated else STATED)]
    if is_blank(claim.subject) or is_blank(claim.value):
        usages.append(Usage(claim.relation, cls, WITH_BLANK))
    return usages
