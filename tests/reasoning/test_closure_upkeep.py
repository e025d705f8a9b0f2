"""After any run of changes, the kept closure equals a fresh one and the goal-directed search.

DOXA_SEEDS sets the number of cases.
"""

import os
import random
from contextlib import suppress
from datetime import timedelta

import pytest
import rdflib

import doxa
from doxa.model.time import instant_of
from doxa.ontology.rules import predicate_of
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.world import World
from doxa.tenant.snapshot import Snapshot
from owl_shorthand import EX
from random_ontologies import random_case

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("DOXA_SEEDS", "10"))
NAMES = [EX.a, EX.b, EX.c, EX.d]
RELATIONS = [EX.p, EX.q, EX.r]
CLASSES = [EX.A, EX.B, EX.C, EX.D]
EXTRAS = [
    "",
    "ex:q a owl:FunctionalProperty ; doxa:refinesAlong ex:r .",
    "ex:p a owl:TransitiveProperty ; owl:inverseOf ex:q . ex:q a owl:TransitiveProperty .",
    "ex:p a owl:InverseFunctionalProperty ; doxa:merges true . ex:A owl:disjointWith ex:B .",
]


def statement(rng):
    if rng.random() < 0.35:
        return rng.choice(NAMES), rdflib.RDF.type, rng.choice(CLASSES)
    return rng.choice(NAMES), rng.choice(RELATIONS), rng.choice(NAMES)


def change(memory, clock, rng, claims, write):
    def day():
        return clock.now + timedelta(days=rng.randint(-3, 3))

    roll = rng.random()
    if roll < 0.12:
        clock.advance(days=rng.randint(1, 2))
    elif roll < 0.32 and claims:
        with suppress(doxa.InputError, doxa.NotFoundError):  # it was retracted, or erased
            rng.choice([memory.retract, memory.retract, memory.approve])(rng.choice(claims))
    elif roll < 0.35 and claims:
        with suppress(doxa.NotFoundError):
            memory.forget(rng.choice(claims), dry_run=rng.random() < 0.3)
    elif roll < 0.42:
        with suppress(doxa.ContradictionError):
            source = rng.choice(["user", "agent"])
            claims.append(memory.alias(*rng.sample(NAMES, 2), source=source).claim)
    elif roll < 0.45:
        subject, relation, value = (term.n3() for term in statement(rng))
        blank = f"{subject} {rng.choice(RELATIONS).n3()} [ {relation} {value} ] ."
        memory.load(write(f"{rng.random()}.ttl", blank))
    else:
        since, until = (day() if rng.random() < chance else None for chance in (0.35, 0.2))
        secret = rng.random() < 0.08
        with suppress(doxa.ContradictionError):  # which rolls the write back
            admission = memory.remember(
                *statement(rng),
                since=since,
                until=None if since and until and until <= since else until,
                negated=rng.random() < 0.1,
                correct=rng.random() < 0.1,
                source=rng.choice(["user", "user", "agent", "web"]),
                sensitivity="secret" if secret else None,
                on_conflict=rng.choice(["resolve", "resolve", "reject"]),
            )
            claims += [] if secret else [admission.claim]


def account(world, supposed):
    """All that a world says, less which proofs it picks."""
    claims = [
        c for each in sorted(world.program.claimed) for c in world.finder.find(each, None, None)
    ]
    standing = [claim for claim in claims if world.timeline.stands(claim, world.at)]
    facts = {
        (each, *pair) for each in world.program.named for pair in world.pairs(each, None, None)
    }
    steps = (Step(predicate_of(str(p), str(o)), str(s), str(o)) for s, p, o in supposed)
    # A rival settles a check before anything is supposed.
    fresh = [step for step in steps if step.key not in facts and not is_rivalled(world, step)]
    return {
        "facts": facts,
        "objected": {c.seq: found.tied for c in standing if (found := world.objection(c))},
        "clashing": {step.key for step in fresh if world.suppose(step)},
    }


def is_rivalled(world, step):
    return any(
        group.opposed(side, entry.side)
        for group, side in world.finder.groups(*step.triple)
        for entry in world.timeline.live(group, world.at)
    )


def require_sound(world, step):
    if step.claim is not None:
        assert world.shows(step.claim)
        assert Step.stated(step.claim).key == step.key
        return
    bound = {}
    for atom, each in zip((step.rule.head, *step.rule.body), (step, *step.premises), strict=True):
        assert atom.predicate == each.predicate
        bound = atom.unify(each.subject, each.value, bound)
        assert bound is not None
    for premise in step.premises:
        require_sound(world, premise)


def compare(memory, at, supposed):
    with Snapshot(memory._access) as snapshot:
        at, visible = instant_of(at) if at else snapshot.now, snapshot.visibility()
        kept = snapshot.world(at, visible)
        kept.use(snapshot.views(visible).required(at))
        # Each scope has a closure of its own, and no claim here has a scope.
        apart = snapshot.visibility(f"fresh {snapshot.head.revision} {at}")
        fresh = snapshot.world(at, apart)
        fresh.use(snapshot.views(apart).required(at))
        search = World(snapshot.world(at, visible).timeline, at, visible)

        expected = account(search, supposed)
        assert account(fresh, supposed) == expected
        assert account(kept, supposed) == expected
        for fact in expected["facts"]:
            step = kept.prove(*fact)
            assert step.key == fact
            require_sound(kept, step)
        for each in kept.program.named:
            for ends in ((None, None), (str(EX.a), None), (None, each.cls or str(EX.b))):
                assert len(kept.distinct(each, *ends)) == len(search.distinct(each, *ends))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_kept_closure_equals_a_fresh_one_and_the_search(memory, clock, write, seed):
    rng, claims = random.Random(seed), []
    ontology, facts = random_case(rng)
    print(turtle := ontology + EXTRAS[seed % len(EXTRAS)] + facts * (seed % 3 > 0))
    if any(not conflict.facts for conflict in memory.load(write("o.ttl", turtle)).conflicts):
        memory.unload("o.ttl")  # nothing can be supposed on axioms that contradict each other
        memory.load(write("o.ttl", EXTRAS[2]))
    for _ in range(18):
        change(memory, clock, rng, claims, write)
        at = clock.now + timedelta(days=rng.randint(-3, 3)) if rng.random() < 0.2 else None
        if rng.random() < 0.7:
            compare(memory, at, [statement(rng) for _ in range(3)])
