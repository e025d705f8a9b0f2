"""Admits the claims of one file in batches, and keeps the account of what became of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from doxa.ingest.content import (
    File,
    uri_of,
)
from doxa.model.enums import RulingKind, Sensitivity, strictest
from doxa.model.errors import InputError
from doxa.model.reports import Conflict, LoadReport, Problem
from doxa.model.rows import ClaimRow, LoadRow
from doxa.model.vocabulary import TYPE
from doxa.records.drafts import Drafts
from doxa.records.remember import deprecations
from doxa.storage.table import batched
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer

Item = TypeVar("Item")

_MOST_WARNINGS = 200


class Intake:
    def __init__(
        self, writer: Writer, path: File, write_options: WriteOptions, replaces: bool
    ) -> None:
        self._replaces = replaces
        self._repeated: set[int] = set()
        """The `seq` of each claim of an earlier load that this one makes too."""
        self.writer = writer
        self.path = path
        self.write_options = write_options
        self.totals = LoadReport(0)
        """The report so far, less the lists below."""
        self.conflicts: list[Conflict] = []
        self.not_enforced: list[Problem] = []
        self._rejected: list[Problem] = []
        self._warnings: list[Problem] = []
        self._earlier_loads: set[int] = set()

    def report(self) -> LoadReport:
        return replace(
            self.totals,
            conflicts=sorted(self.conflicts, key=lambda conflict: conflict.line or 0),
            rejected=sorted(self._rejected, key=lambda problem: problem.line or 0),
            not_enforced=self.not_enforced,
            warnings=self._warnings,
        )

    def place(self, line: int | None) -> str:
        return self.path.name if line is None else f"{self.path.name}, line {line}"

    def reject(self, reason: str, line: int | None = None) -> None:
        self._rejected.append(Problem(self.place(line), reason, line))

    def warn(self, reason: str) -> None:
        warning = Problem(self.path.name, reason.removeprefix(f"{self.path.name}: "))
        if len(self._warnings) == _MOST_WARNINGS:
            warning = Problem(
                self.path.name, f"warnings after the first {_MOST_WARNINGS} are left out"
            )
        if not self.has_enough_warnings and warning not in self._warnings:
            self._warnings.append(warning)

    @property
    def has_enough_warnings(self) -> bool:
        return len(self._warnings) > _MOST_WARNINGS

    def count(self, **more: int) -> None:
        totals = {name: getattr(self.totals, name) + count for name, count in more.items()}
        self.totals = replace(self.totals, **totals)

    def source_for(self, claimed: str | None) -> str:
        """A file may name its rows' sources, but none with more authority than its own."""
        own, trust = self.write_options.source, self.writer.setup.trust
        if claimed is None or trust.of(claimed) <= trust.of(own):
            return claimed or own
        self.warn(f"rows from {claimed!r} were stored as from {own!r}, the file's own source")
        return own

    def sensitivity_for(self, claimed: str | None) -> str | None:
        """A row may be kept more closely than the caller asked, but not less."""
        own = self.write_options.sensitivity
        # A level that does not exist is left for the shapes to reject.
        if own and claimed and {own, claimed} <= set(Sensitivity):
            return str(strictest(map(Sensitivity, (own, claimed))))
        return claimed or own

    def admit(
        self,
        file: tuple[File, str],
        items: Iterable[Item],
        draft: Callable[[Drafts, Item], ClaimRow | None],
        describe: Callable[[Item], tuple[str, int | None]],
    ) -> None:
        """`file` is a path and a digest. `describe` gives the start of a refusal, and a line."""
        name, digest = uri_of(file[0]), file[1]
        loads = self.writer.db.loads
        earlier = loads.all(name=name) + loads.all(digest=digest)
        self._earlier_loads = {load.revision for load in earlier}
        stored = self.totals.stored
        for batch in batched(items):
            drafts, drafted = Drafts(self.writer), []
            for item in batch:
                try:
                    if (claim := draft(drafts, item)) is not None:
                        drafted.append((claim, partial(describe, item)))
                except InputError as error:
                    what, line = describe(item)
                    self.reject(f"{what}{error}", line)
            self._store(drafts, drafted)
        stale = self._stale(name) if self._replaces and file[0] == self.path else []
        if stale:
            self.writer.rule(RulingKind.RETRACTION, stale)
            self.count(retracted=len(stale))
        if self.totals.stored > stored or stale:
            loads.insert([LoadRow(self.writer.head.revision, name, digest)])

    def _stale(self, name: str) -> list[ClaimRow]:
        """What earlier loads of a file stored and this one does not, if it has the authority."""
        writer, world = self.writer, self.writer.world()
        trust, seen = writer.setup.trust, writer.visibility()
        return [
            claim
            for load in writer.db.loads.all(name=name)
            for claim in writer.db.claims.of_revision(load.revision)
            if claim.seq not in self._repeated
            and seen(claim)
            and trust.of(claim.source) <= trust.of(self.write_options.source)
            and not world.authority.retracted(claim)
        ]

    def _store(
        self, drafts: Drafts, drafted: list[tuple[ClaimRow, partial[tuple[str, int | None]]]]
    ) -> None:
        faults, sound = drafts.faults([claim for claim, _ in drafted]), []
        for index, (claim, describe) in enumerate(drafted):
            if index in faults:
                what, line = describe()
                self.reject(what + "; ".join(map(str, faults[index])), line)
            elif not (self._earlier_loads and self._is_repeat(claim)):
                sound.append(claim)
        drafts.store(sound)
        for claim in {(c.relation, c.relation == TYPE and c.value): c for c in sound}.values():
            for warning in deprecations(self.writer.setup.schema, claim):
                self.warn(warning)
        self.count(stored=len(sound), repeated=len(drafted) - len(faults) - len(sound))

    def _is_repeat(self, claim: ClaimRow) -> bool:
        """Whether an earlier load of the file said this, and no later one went back on it."""
        ledger = self.writer.db.claims
        said = list(filter(self._still_stated, ledger.claims(*_slot(claim), claim.value)))
        same = [c for c in said if _content(c) == _content(claim)]
        rivals = [c for c in said if c.negated != claim.negated]
        if self.writer.setup.schema.traits(claim.relation).functional and not claim.negated:
            slot = filter(self._still_stated, ledger.claims(*_slot(claim), None) if same else ())
            rivals += (c for c in slot if c.value != claim.value)
        last = max((c.revision for c in same), default=-1)
        if not same or (claim.since_precision is None and any(c.revision > last for c in rivals)):
            return False
        if self._replaces:
            self._repeated.update(c.seq for c in same)
        return True

    def _still_stated(self, claim: ClaimRow) -> bool:
        """Whether an earlier load made a claim, and no later one replaced it."""
        loads = self._earlier_loads
        rulings = self.writer.db.claims.rulings(claim.id) if claim.ruled else ()
        replaced = any(r.kind == RulingKind.RETRACTION and r.revision in loads for r in rulings)
        return claim.revision in loads and not replaced


def _slot(claim: ClaimRow) -> tuple[str, str]:
    return claim.relation, claim.subject


def _content(claim: ClaimRow) -> tuple[object, ...]:
    since = claim.start if claim.since_precision else None
    return (
        claim.negated,
        since,
        claim.until,
        claim.source,
        claim.scope,
        claim.sensitivity,
        claim.graph,
        claim.metadata,
    )
