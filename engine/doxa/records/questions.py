"""Questions about the beliefs at one instant."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from doxa.model.enums import Reason, Verdict
from doxa.model.records import Check, Fact, Proof
from doxa.model.terms import Literal, Term, Triple, name_key
from doxa.model.time import Instant, parse_instant
from doxa.model.vocabulary import DIFFERENT_FROM, DOXA, ENTITY, SAME_AS
from doxa.reasoning.check import check
from doxa.reasoning.listing import believed
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.records.axiom_check import axiom_check
from doxa.records.drafts import Details
from doxa.records.shape_veto import shape_veto
from doxa.tenant.arguments import optional_text, require_flag
from doxa.tenant.names import Asker, is_bare_text
from doxa.tenant.snapshot import Access, Snapshot
from doxa.text.similar_names import may_be_one_place, may_be_the_same


class Asked(NamedTuple):
    pattern: tuple[object, object, object]
    negated: bool
    at: Instant | None
    known_at: Instant | None
    scope: str | None


def ask(
    pattern: tuple[object, object, object],
    negated: object,
    at: object,
    known_at: object,
    scope: object,
) -> Asked:
    instants = parse_instant(at, "at"), parse_instant(known_at, "known_at")
    return Asked(
        pattern, require_flag(negated, "negated"), *instants, optional_text(scope, "scope")
    )


def check_in(access: Access, layers: Sequence[Access], asked: Asked) -> Check:
    """A shared layer decides what the tenant leaves open, or says with less authority."""
    own = _check(access, asked)
    for layer in () if own.reason is Reason.DISPUTED else layers:
        shared = _check(layer, asked)
        differs = shared.verdict not in (Verdict.UNKNOWN, own.verdict)
        if differs and _authority(shared) > _authority(own):
            return replace(shared, facts=[replace(f, layer=layer.tenant) for f in shared.facts])
    return own


def layers_veto(
    access: Access, layers: Sequence[Access], triple: tuple[object, object, object], said: Details
) -> Check | None:
    """The contradiction that a shared layer finds in a claim, if it is a layer that decides."""
    if not layers:
        return None
    at = said.since.instant if said.since else said.said_at
    if said.until and not said.since:
        # It ended before it was said, or else it holds from then.
        at = min(said.until.instant - 1, access.context.now() if at is None else at)
    found = check_in(access, layers, Asked(triple, said.negated, at, None, None))
    return found if found.veto and any(fact.layer for fact in found.facts) else None


def _authority(check: Check) -> float:
    """That of a verdict's weakest fact."""
    if check.verdict is Verdict.UNKNOWN:
        return -1
    return min((fact.authority for fact in check.facts), default=1)


def facts_in(access: Access, layers: Sequence[Access], asked: Asked) -> list[Fact]:
    shared = (
        replace(fact, layer=layer.tenant) for layer in layers for fact in _facts(layer, asked)
    )
    return [*_facts(access, asked), *shared]


def _world(snapshot: Snapshot, asked: Asked) -> World:
    instant = snapshot.now if asked.at is None else asked.at
    return snapshot.world(instant, snapshot.visibility(asked.scope), focus=instant + 1)


def _check(access: Access, asked: Asked) -> Check:
    with Snapshot(access, asked.known_at) as snapshot:
        triple = (asker := Asker(snapshot)).triple(*asked.pattern)
        schema = snapshot.setup.schema
        axiom = axiom_check(schema, asker, triple[1], asked.pattern[::2], asked.negated)
        if axiom is not None:
            return axiom
        presenter = Presenter(_world(snapshot, asked))
        found = check(presenter, triple, asked.negated)
        if found.reason is Reason.RIVAL:
            found = _unless_similar(presenter, triple, found)
        # What was on record at another time is no ground for a write, so no shape judges it.
        if found.verdict is Verdict.UNKNOWN and not asked.negated and asked.known_at is None:
            veto = shape_veto(snapshot, triple, presenter.world.at, asked.scope)
            return found if veto is None else veto
        return found


def _unless_similar(presenter: Presenter, triple: Triple, found: Check) -> Check:
    """A veto is a proof, and there is none while the two values may be one thing."""
    world, (_, relation, value), rival = presenter.world, triple, found.proof.premises[0].fact
    if rival is None or (other := rival._terms[2]) == value or rival._terms[1] != relation:
        return found
    if isinstance(value, Literal) != isinstance(other, Literal):
        if name_key(presenter.words(value)) != name_key(presenter.words(other)):
            return found
        why = "one is exact text, and the other a name that is spelt alike"
        return _undecided(presenter, triple, rival, why)
    if not (value.startswith(ENTITY) and other.startswith(ENTITY)):
        return found
    asked, known = presenter.entity(value), str(rival.value)
    kinds = world.schema.graph.text(relation, DOXA + "valueKind") or ""
    by_place = may_be_one_place(asked, known) if "place" in kinds else None
    if not (may_be_the_same(asked, known) if by_place is None else by_place):
        return found
    if _are_told_apart(presenter, value, other):
        return found
    why = f"{asked} may be another name for {known}" + (
        ", or the same place at another grain" if by_place else ""
    )
    return _undecided(presenter, triple, rival, why)


def _undecided(presenter: Presenter, triple: Triple, rival: Fact, why: str) -> Check:
    statement = f"It is unknown whether {presenter.sentence(triple)}: {why}"
    return Check(
        Verdict.UNKNOWN,
        Reason.SIMILAR_NAME,
        Proof(statement, premises=(presenter.given(rival),)),
        [rival],
    )


def _are_told_apart(presenter: Presenter, one: Term, other: Term) -> bool:
    """Whether it is believed, in so many words, that two names are not of one entity."""
    world = presenter.world
    return any(
        claim.negated == (relation == SAME_AS) and world.shows(claim)
        for relation in (SAME_AS, DIFFERENT_FROM)
        if relation in world.program.claimed
        for ends in ((one, other), (other, one))
        for claim in world.finder.find(relation, *ends)
    )


def _facts(access: Access, asked: Asked) -> list[Fact]:
    with Snapshot(access, asked.known_at) as snapshot:
        return _matching(snapshot, _world(snapshot, asked), asked.pattern, asked.negated)


def _matching(
    snapshot: Snapshot, world: World, pattern: tuple[object, object, object], negated: bool
) -> list[Fact]:
    resolver, (subject, relation, value) = Asker(snapshot), pattern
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
