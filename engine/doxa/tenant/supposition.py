"""A read of a tenant as it would be with one more claim, which is not stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, Triple, new_id
from doxa.model.time import Instant
from doxa.reasoning.closure.view import Draft
from doxa.storage.claims import Claims
from doxa.storage.tables import Tables
from doxa.tenant.setup import program_for
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import usages_of


class _WithClaim(Claims):
    """Answers reasoning's look-ups, other than those of a long slot's window."""

    def __init__(self, stored: Claims, claim: ClaimRow) -> None:
        vars(self).update(vars(stored))
        self._claim = claim

    def claims(
        self, relation: Term, subject: Term | None, value: Term | None, limit: int | None = None
    ) -> Sequence[ClaimRow]:
        found, own = super().claims(relation, subject, value, limit), self._claim
        matches = own.relation == relation and subject in (None, own.subject)
        return [*found, own][:limit] if matches and value in (None, own.value) else found

    def mentions(self, entity: Term) -> Iterator[ClaimRow]:
        return chain(super().mentions(entity), [self._claim] * (entity in self._claim[2:5:2]))

    def claim(self, id: str) -> ClaimRow | None:
        return self._claim if id == self._claim.id else super().claim(id)

    def changed_since(self, revision: int, limit: int) -> list[ClaimRow]:
        return [*super().changed_since(revision, limit), self._claim]


class Supposition(Snapshot):
    """It lives inside another snapshot. The user is taken to say the claim, from an instant on."""

    def __init__(self, snapshot: Snapshot, triple: Triple, at: Instant) -> None:
        vars(self).update(vars(snapshot))
        self.actual, self._draft = snapshot, Draft()
        head, program = snapshot.head, snapshot.setup.program
        self.head = head._replace(revision=head.revision + 1, last_seq=head.last_seq + 1)
        self.claim = ClaimRow._make([None] * len(ClaimRow._fields))._replace(
            seq=self.head.last_seq,
            id=new_id("c"),
            subject=triple[0],
            relation=triple[1],
            value=triple[2],
            negated=False,
            start=at,
            said_at=snapshot.now + 1,
            recorded_at=snapshot.now,
            source="user",
            evidence=(),
            extracted=False,
            sensitivity=snapshot.access.clearance.value,
            revision=self.head.revision,
            ruled=False,
        )
        signature = program.signature.union(usages_of(self.claim))
        self.setup = replace(snapshot.setup, program=program_for(program.schema, signature))
        self.db = Tables(snapshot.db.transaction)
        self.db.claims = _WithClaim(snapshot.db.claims, self.claim)

    def draft(self, with_own: bool) -> Draft:
        return self._draft
