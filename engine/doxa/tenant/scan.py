"""The claims of a tenant that stand, read a page at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from doxa.model.rows import DENIED, ClaimRow
from doxa.model.terms import Term
from doxa.model.time import NEVER, Instant
from doxa.model.vocabulary import SAME_AS
from doxa.reasoning.rivalry.timeline import Timeline

if TYPE_CHECKING:
    from doxa.tenant.snapshot import Snapshot


def split_pages(snapshot: Snapshot) -> Iterator[tuple[list[ClaimRow], list[ClaimRow]]]:
    """Pages of claims, split into those that can have no rival and the others."""
    program, ledger = snapshot.setup.program, snapshot.db.claims
    aliased = {term for claim in ledger.claims(SAME_AS, None, None) for term in claim[2:5:2]}
    ended = {usage.relation for usage in program.signature if usage.manner == DENIED}
    ended.update(ledger.relations_with_ends())
    free, isolated = set[Term](), set[Term]()
    for relation in program.claimed - program.links:
        traits = program.schema.traits(relation)
        family, backward = traits.family, traits.backward_family
        kin = [role for role in family.roles if role.relation in program.claimed]
        if backward.single or backward.along:
            continue
        if not (family.single or family.has_opposites or any(r.relation in ended for r in kin)):
            free.add(relation)
        elif len(kin) == 1:
            isolated.add(relation)
    for slots in snapshot.slot_pages():
        lone: list[ClaimRow] = []
        others: list[ClaimRow] = []
        for (relation, subject), claims in slots.items():
            alone = len(claims) == 1 and relation in isolated and subject not in aliased
            for claim in claims:
                (lone if (alone or relation in free) and not claim.ruled else others).append(claim)
        yield lone, others


def standing_claims(
    snapshot: Snapshot, at: Instant, timelines: Callable[[], Timeline]
) -> Iterator[ClaimRow]:
    """Each page gets a timeline of its own, so that memory stays flat."""
    for lone, others in split_pages(snapshot):
        timeline = timelines()
        counts, traits = timeline.authority.counts, timeline.finder.schema.traits
        for claim in lone:
            live = claim.start <= at < (NEVER if claim.until is None else claim.until)
            if (live or traits(claim.relation).timeless) and counts(claim):
                yield claim
        revision = timeline.authority.revision
        yield from (c for c in others if c.revision <= revision and timeline.stands(c, at))
