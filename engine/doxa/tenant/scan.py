"""The claims of a tenant that stand, read a page at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from doxa.model.rows import DENIED, ClaimRow
from doxa.model.terms import Term
from doxa.model.time import NEVER, Instant
from doxa.model.vocabulary import SAME_AS
from doxa.reasoning.inference.program import Program
from doxa.reasoning.rivalry.timeline import Timeline

if TYPE_CHECKING:
    from doxa.tenant.snapshot import Snapshot

Page = tuple[list[ClaimRow], list[ClaimRow]]


def split_pages(snapshot: Snapshot, wanted: Collection[Term] | None = None) -> Iterator[Page]:
    """Pages of claims, split into those that can have no rival and the others.

    Of the relations in which none can, only the `wanted` are read.
    """
    program, ledger = snapshot.setup.program, snapshot.db.claims
    free, isolated = _by_rivalry(snapshot)
    aliased = {term for claim in ledger.claims(SAME_AS, None, None) for term in claim[2:5:2]}
    for page in snapshot.claim_pages(relations=free if wanted is None else free & {*wanted}):
        yield [c for c in page if not c.ruled], [c for c in page if c.ruled]
    for slots in snapshot.slot_pages(program.claimed - free):
        lone: list[ClaimRow] = []
        others: list[ClaimRow] = []
        for (relation, subject), claims in slots.items():
            alone = len(claims) == 1 and relation in isolated and subject not in aliased
            (lone if alone and not claims[0].ruled else others).extend(claims)
        yield lone, others


def unsettled_pages(snapshot: Snapshot) -> Iterator[list[ClaimRow]]:
    """Every claim that may be held or disputed. Most slots are plainly neither."""
    program, trust = snapshot.setup.program, snapshot.setup.trust
    free, isolated = _by_rivalry(snapshot)
    if program.risky or SAME_AS in program.claimed:
        yield from snapshot.claim_pages()
        return
    for slots in snapshot.slot_pages(program.claimed):
        page = []
        for (relation, _), claims in slots.items():
            admits = program.schema.traits(relation).admits
            is_sound = all(
                trust.credible(c.source) and admits(c.value) and not c.ruled for c in claims
            )
            is_settled = relation in free or (
                relation in isolated and _is_succession(program, claims)
            )
            page += [] if is_sound and is_settled else claims
        yield page


def _is_succession(program: Program, claims: list[ClaimRow]) -> bool:
    """Whether one source gave each value after the last, and said nothing else."""
    if any(claim.negated or claim.until is not None for claim in claims):
        return False
    ordered = sorted(claims, key=lambda claim: claim.start)
    return len(claims) == 1 or (
        program.schema.traits(claims[0].relation).successive
        and all(
            (a.source, a.extracted) == (b.source, b.extracted)
            and a.start < b.start
            and a.said_at <= b.said_at
            for a, b in pairwise(ordered)
        )
    )


def _by_rivalry(snapshot: Snapshot) -> tuple[set[Term], set[Term]]:
    """The relations whose claims have no rivals, and those whose have none outside their slot."""
    program = snapshot.setup.program
    ended = {usage.relation for usage in program.signature if usage.manner == DENIED}
    ended.update(snapshot.db.claims.relations_with_ends())
    free, isolated = set[Term](), set[Term]()
    for relation in program.claimed - program.links:
        traits = program.schema.traits(relation)
        family, backward = map(program.in_use, (traits.family, traits.backward_family))
        kin = [role.relation for role in family.roles]
        if backward.single or backward.along:
            continue
        if not (family.single or family.has_opposites or ended.intersection(kin)):
            free.add(relation)
        elif len(kin) == 1:
            isolated.add(relation)
    return free, isolated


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
