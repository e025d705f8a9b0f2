"""What reasoning needs from storage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from doxa.model.rows import ClaimRow, Past, RulingRow
from doxa.model.terms import Term
from doxa.model.time import Instant


class Ledger(Protocol):
    """One snapshot of a tenant's claims, of every revision. None stands for any term."""

    def claims(
        self, relation: Term, subject: Term | None, value: Term | None, limit: int | None = None
    ) -> Sequence[ClaimRow]: ...

    def claims_before(
        self, relation: Term, subject: Term, instant: Instant, limit: int
    ) -> Sequence[ClaimRow]:
        """The last claims of a slot to start before an instant, latest first."""

    def claims_from(self, relation: Term, subject: Term, instant: Instant) -> Sequence[ClaimRow]:
        """The claims of a slot that start at an instant or later."""

    def past(self, relation: Term, subject: Term, instant: Instant) -> Sequence[Past]:
        """By source, a summary of the claims of a slot that start before an instant."""

    def mentions(self, entity: Term) -> Iterator[ClaimRow]:
        """The claims with an entity as subject or value. Few are read unless more are asked."""

    def claim(self, id: str) -> ClaimRow | None: ...

    def rulings(self, claim: str) -> Sequence[RulingRow]:
        """Oldest first."""

    def name(self, entity: Term) -> str | None: ...

    def changed_since(self, revision: int, limit: int) -> list[ClaimRow]:
        """The claims that were made or ruled on after a revision. Some repeat."""

    def starting_or_ending(
        self, after: Instant, through: Instant, limit: int
    ) -> list[ClaimRow]: ...

    def steady_span(self, at: Instant) -> tuple[Instant, Instant]:
        """The time around an instant in which no claim starts or ends."""

    def terms(self) -> Iterator[Term]:
        """Every subject and value."""
