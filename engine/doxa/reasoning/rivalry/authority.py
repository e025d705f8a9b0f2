"""What each claim weighs: its source's authority, and the rulings on it."""

from __future__ import annotations

from collections.abc import Mapping

from doxa.model.enums import RulingKind
from doxa.model.policy import Policy
from doxa.model.rows import ClaimRow, RulingRow
from doxa.reasoning.ledger import Ledger

# An extracted claim ranks just under its source's statements, so a guess never retires one.
_GUESS = 2**-20


class Trust:
    """Authority by source: a tenant's own ratings over the policy's."""

    def __init__(self, policy: Policy, ratings: Mapping[str, float]) -> None:
        self.floor = policy.trust_floor
        self.ratings = {**policy.authorities, **ratings}
        self._default = policy.default_authority
        self.highest = max(self._default, *self.ratings.values())

    def of(self, source: str) -> float:
        return self.ratings.get(source, self._default)

    def credible(self, source: str) -> bool:
        """Whether a source is at the trust floor or above it."""
        return self.of(source) >= self.floor

    def may_replace(self, source: str, earlier: str | None) -> bool:
        """Whether a source needs no approval to take the place of what another taught."""
        return self.credible(source) and (earlier is None or self.of(source) >= self.of(earlier))


class Authority:
    def __init__(self, ledger: Ledger, trust: Trust, revision: int) -> None:
        self._ledger = ledger
        self.trust = trust
        self.revision = revision

    def of(self, claim: ClaimRow) -> float:
        return self.trust.of(claim.source) - _GUESS * claim.extracted

    def credible(self, claim: ClaimRow) -> bool:
        return self.trust.credible(claim.source)

    def rulings(self, claim: ClaimRow) -> list[RulingRow]:
        if not claim.ruled:
            return []
        return [each for each in self._ledger.rulings(claim.id) if each.revision <= self.revision]

    def counts(self, claim: ClaimRow) -> bool:
        """Whether a claim can ever be live: on record, trusted and not retracted."""
        if claim.revision > self.revision:
            return False
        if not claim.ruled:
            return self.credible(claim)
        return self._trusted(claim) and not self.retracted(claim)

    def retracted(self, claim: ClaimRow) -> bool:
        return any(
            ruling.kind == RulingKind.RETRACTION
            or (ruling.kind == RulingKind.CORRECTION and self._corrects(ruling, claim))
            for ruling in self.rulings(claim)
        )

    def erasure_holds(self, claim: ClaimRow) -> list[RulingRow]:
        """What erased rivals left behind. With no `until`, one ended the claim at its `start`.

        With one, it held the claim back for that time, which a later approval overrules.
        """
        approval = self._approval(claim)
        return [
            ruling
            for ruling in self.rulings(claim)
            if ruling.kind == RulingKind.ERASURE
            and (ruling.until is None or approval is None or approval.horizon < ruling.horizon)
        ]

    def compare(self, one: ClaimRow, other: ClaimRow) -> float:
        """Above zero if `one` has more authority than `other`, and zero if they have the same."""
        if one.ruled or other.ruled:
            if self.approved_over(one, other):
                return 1
            if self.approved_over(other, one):
                return -1
        return self.of(one) - self.of(other)

    def approved_over(self, one: ClaimRow, other: ClaimRow) -> bool:
        """An approval beats the claims then on record, until they are approved in turn."""
        approval = self._approval(one)
        if approval is None or other.seq > approval.horizon:
            return False
        answer = self._approval(other)
        return answer is None or answer.revision < approval.revision

    def is_approved(self, claim: ClaimRow) -> bool:
        return self._approval(claim) is not None

    def _approval(self, claim: ClaimRow) -> RulingRow | None:
        approvals = [each for each in self.rulings(claim) if each.kind == RulingKind.APPROVAL]
        return approvals[-1] if approvals else None

    def _trusted(self, claim: ClaimRow) -> bool:
        return self.credible(claim) or self.is_approved(claim)

    def _corrects(self, ruling: RulingRow, corrected: ClaimRow) -> bool:
        """A correction lapses with the claim that made it, unless that was corrected in turn."""
        maker = self._ledger.claim(ruling.corrected_by) if ruling.corrected_by else None
        if maker is None:
            return True
        withdrawn = any(each.kind == RulingKind.RETRACTION for each in self.rulings(maker))
        outranks = self.of(maker) >= self.of(corrected)
        return not withdrawn and self._trusted(maker) and (outranks or self.is_approved(maker))
