"""Questions about the beliefs at one instant."""

from __future__ import annotations

from doxa.model.records import Fact
from doxa.model.terms import Term
from doxa.model.time import Instant
from doxa.reasoning.listing import believed
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.tenant.resolver import Resolver, is_bare_text
from doxa.tenant.snapshot import Snapshot


def world_at(snapshot: Snapshot, at: Instant | None, scope: str | None) -> World:
    instant = snapshot.now if at is None else at
    return snapshot.world(instant, snapshot.visible(scope), focus=instant + 1)


def facts(
    snapshot: Snapshot, world: World, pattern: tuple[object, object, object], negated: bool
) -> list[Fact]:
    resolver, (subject, relation, value) = Resolver(snapshot), pattern
    holder = None if subject is None else resolver.subject(subject)
    relations: list[Term | None] = [None if relation is None else resolver.relation(relation)]
    if relation is None and is_bare_text(value):
        # Bare text is a name on one relation, and a literal or a class on another.
        relations = list(dict.fromkeys(each.relation for each in world.program.named))
    steps = [
        step
        for each in relations
        for filler in (
            [None] if value is None else resolver.readings(value, each, relation is None)
        )
        for step in believed(world, holder, each, filler, negated)
    ]
    steps.sort(key=lambda step: step.claim is None)
    return list(map(Presenter(world).of_step, steps))
