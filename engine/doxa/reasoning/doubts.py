"""Doubts: what `sleep` suspects of having ended, and could not settle.

One is stored as a denial from a source under every floor. So it changes no belief until it is
approved, and it lapses when it is retracted or the fact is said again.
"""

from __future__ import annotations

from doxa.model.policy import SLEEP
from doxa.model.rows import ClaimRow
from doxa.reasoning.world import World


def is_doubt(claim: ClaimRow) -> bool:
    return claim.negated and claim.source == SLEEP


def doubts_on(world: World, claim: ClaimRow) -> list[ClaimRow]:
    """The open doubts that a reader may see on the fact of a believed claim."""
    authority, found = world.authority, []
    for group, entry in world.finder.memberships(claim)[:1]:
        if len(group.active) == len(group.entries) or claim.negated:
            break
        alike = [e for e in group.with_filler(entry.side.filler) if e.side.role == entry.side.role]
        seen = [e.claim for e in alike if world.visible is None or world.visible(e.claim)]
        told = [each for each in seen if not each.negated and world.believes(each)]
        # A lesser source does not settle a doubt by saying the fact again.
        greatest = max((authority.trust.of(each.source) for each in told), default=0)
        settling = [each for each in told if authority.trust.of(each.source) == greatest]
        found += [
            doubt
            for doubt in filter(is_doubt, seen)
            if settling
            and doubt.said_at <= world.at
            and not (authority.counts(doubt) or authority.retracted(doubt))
            and all(each.said_at < doubt.said_at for each in settling)
            and not any(authority.approved_over(each, doubt) for each in told)
        ]
    return found


def is_open(world: World, doubt: ClaimRow) -> bool:
    claims = world.finder.find(doubt.relation, doubt.subject, doubt.value)
    return any(doubt in doubts_on(world, each) for each in claims if not each.negated)
