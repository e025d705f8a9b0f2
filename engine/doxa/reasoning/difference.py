"""Which facts differ between two worlds, found from the claims that changed between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.rows import ClaimRow
from doxa.model.vocabulary import SAME_AS
from doxa.ontology.rules import IDENTITY
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.world import World

_MOST_FOLLOWED = 20_000


def affected_facts(before: World, after: World, changed: Iterable[ClaimRow]) -> list[Step] | None:
    """Every fact that may hold in one world and not the other, or None if too much may differ.

    `changed` are the claims made or ruled on between them, or that start or end between them.
    """
    claims = _neighbourhood(before, after, changed)
    if claims is None:
        return None
    steps = list(map(Step.stated, claims))
    for world, other in ((before, after), (after, before)):
        standing = [c for c in claims if world.timeline.stands(c, world.at)]
        if any(world.any_clash(claim) for claim in standing):
            return None
        queue = [Step.stated(c) for c in standing if world.shows(c) and not other.shows(c)]
        seen = {step.key for step in queue}
        for step in queue:
            if step.predicate == IDENTITY or len(queue) > _MOST_FOLLOWED:
                return None
            for rule, index in world.program.consumers(step.predicate):
                for result in world.solver.fire(rule, index, step):
                    if result.key not in seen:
                        seen.add(result.key)
                        queue.append(result)
        steps += queue
    return steps


def _neighbourhood(
    before: World, after: World, changed: Iterable[ClaimRow]
) -> list[ClaimRow] | None:
    """The changed claims, their rivals, and the rivals of those."""
    found = {claim.seq: claim for claim in changed}
    queue, groups = list(found.values()), set()
    for claim in list(queue):
        queue += (each for world in (before, after) for each in _regrained(world, claim))
    for claim in queue:
        if claim.relation == SAME_AS or len(queue) > _MOST_FOLLOWED:
            return None
        found[claim.seq] = claim
        was, now = before.finder.links, after.finder.links
        if any(was.is_in_force(link) != now.is_in_force(link) for link in now.near(claim)):
            return None
        for group, _ in after.finder.memberships(claim):
            if group not in groups:
                groups.add(group)
                queue += (entry.claim for entry in group.entries)
    return list(found.values())


def _regrained(world: World, link: ClaimRow) -> Iterator[ClaimRow]:
    """The claims whose value may lie within something else because of this link."""
    program, identity = world.program, world.identity
    for relation in program.claimed:
        traits = program.schema.traits(relation)
        for family, inverse in ((traits.family, False), (traits.backward_family, True)):
            for role in program.steps(family.along):
                if role.relation == link.relation:
                    inner = identity.aliases(link.value if role.inverse else link.subject)[0]
                    for place in (inner, *identity.finer(inner, family.along)):
                        for name in identity.aliases(place):
                            ends = (name, None) if inverse else (None, name)
                            yield from world.finder.find(relation, *ends)
