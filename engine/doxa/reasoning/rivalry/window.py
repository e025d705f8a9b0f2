"""Reads only the recent part of a long slot, when the older part cannot affect it.

Two rival claims in a row make a clean cut: whatever an older open claim says, it differs from one
of them, and so has ended by the time the second starts.
"""

from __future__ import annotations

from collections.abc import Sequence

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import NEVER, Instant
from doxa.ontology.schema import Traits
from doxa.reasoning.ledger import Ledger
from doxa.reasoning.rivalry.authority import Authority
from doxa.reasoning.rivalry.identity import Identity

LONG_SLOT = 16
_SEARCHED = 8


def recent_claims(
    ledger: Ledger,
    authority: Authority,
    identity: Identity,
    traits: Traits,
    subject: Term,
    focus: Instant,
) -> Sequence[ClaimRow] | None:
    """The claims that decide a functional slot from `focus` on, or None if all are needed."""
    relation, along = traits.iri, traits.family.along
    page = ledger.claims_before(relation, subject, focus, _SEARCHED)
    for index in range(len(page) - 2):
        second, first, earlier = page[index : index + 3]
        alone = index == 0 or page[index - 1].start > second.start
        if not (alone and second.start > first.start > earlier.start):
            continue
        if not all(
            _is_plain(each, authority) and traits.admits(each.value) for each in (first, second)
        ):
            continue
        overlaps = first.until is not None and first.until > second.start
        if overlaps or authority.compare(second, first) < 0:
            continue
        one, other = (identity.aliases(claim.value)[0] for claim in (first, second))
        if one == other or identity.nested(one, other, along):
            continue
        recent = ledger.claims_from(relation, subject, second.start)
        compatible = _related(one, along, identity) & _related(other, along, identity)
        survivors = (
            ledger.claims(relation, subject, alias)
            for value in compatible
            for alias in identity.aliases(value)
        )
        return (
            recent
            if _ends_the_past(first, recent, ledger, authority) and not any(survivors)
            else None
        )
    return None


def _is_plain(claim: ClaimRow, authority: Authority) -> bool:
    lasts = claim.until is None or claim.until > claim.start
    return lasts and not claim.negated and not claim.ruled and authority.counts(claim)


def _related(value: Term, along: Sequence[Term], identity: Identity) -> set[Term]:
    return {*identity.coarser(value, along), *identity.finer(value, along)}


def _ends_the_past(
    first: ClaimRow, recent: Sequence[ClaimRow], ledger: Ledger, authority: Authority
) -> bool:
    undated = (claim.said_at for claim in (first, *recent) if claim.since_precision is None)
    first_undated = min(undated, default=NEVER)
    return first.said_at <= first_undated and all(
        not past.any_negated
        and (past.last_until is None or past.last_until <= first.start)
        and past.last_said <= first_undated
        and authority.trust.of(past.source) <= authority.of(first)
        for past in ledger.past(first.relation, first.subject, first.start)
    )
