"""The three verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from doxa.model.enums import Reason, Status, Verdict
from doxa.model.literals import DATE, coarser_dates
from doxa.model.records import Axiom, Check, Fact, Proof
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, Triple
from doxa.model.vocabulary import SAME_AS
from doxa.ontology.rules import predicate_of
from doxa.reasoning.doubts import doubts_on
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.presenter import Presenter, parts_of
from doxa.reasoning.rivalry.group import Entry, RivalGroup, Side

_FINER_DATE = "a date lies within its month and its year"


class _Finding(NamedTuple):
    """That a triple is true or false, and why."""

    true: bool
    reason: Reason
    proof: Proof


def check(presenter: Presenter, triple: Triple, negated: bool = False) -> Check:
    world = presenter.world
    groups = world.finder.groups(*triple)
    finding = (
        _stated(presenter, triple, groups)
        or _entailed(presenter, triple)
        or _rivalled(presenter, triple, groups)
        or _clashing(presenter, triple)
    )
    if finding is None:
        return _unknown(presenter, triple, groups)
    true, reason, proof = finding
    if reason is Reason.STATED and true == negated:
        reason = Reason.NEGATION
    verdict = Verdict.CONTRADICTION if true == negated else Verdict.CONSISTENT
    facts, axioms = ((proof.fact,), ()) if proof.fact else parts_of(proof)
    return Check(verdict, reason, proof, facts, axioms, _challengers(presenter, facts, groups))


def _stated(
    presenter: Presenter, triple: Triple, groups: list[tuple[RivalGroup, Side]]
) -> _Finding | None:
    world = presenter.world
    group, side = groups[0]
    for entry in world.timeline.live(group, world.at):
        said = entry.side
        if said.filler == side.filler and said.role == side.role and world.shows(entry.claim):
            proof = presenter.given(presenter.fact(entry.claim))
            claim = entry.claim
            if claim.subject != triple[0] or claim.value != triple[2]:
                statement = presenter.sentence(triple, said.negated)
                proof = Proof(statement, premises=(proof, *_aliases(presenter, triple, claim)))
            return _Finding(not said.negated, Reason.STATED, proof)
    return None


def _entailed(presenter: Presenter, triple: Triple) -> _Finding | None:
    world, (subject, relation, value) = presenter.world, triple
    predicate = predicate_of(relation, value)
    if relation == SAME_AS and subject == value:
        return _Finding(True, Reason.ENTAILED, Proof("Everything is the same as itself"))
    derivable = predicate in world.program.deriving or world.program.infers_identity
    if derivable and (step := world.prove(predicate, subject, value)):
        return _Finding(True, Reason.ENTAILED, presenter.proof(step))
    if value.startswith(DATE) and len(coarser_dates(value)) < 3:
        for step in world.solve(predicate, subject, None):
            if value in coarser_dates(step.value):
                statement = f"{presenter.sentence(triple)}, because {_FINER_DATE}"
                proof = Proof(statement, premises=(presenter.proof(step),))
                return _Finding(True, Reason.ENTAILED, proof)
    return None


def _rivalled(
    presenter: Presenter, triple: Triple, groups: list[tuple[RivalGroup, Side]]
) -> _Finding | None:
    world = presenter.world
    for group, side in groups:
        for entry in world.timeline.live(group, world.at):
            if group.opposed(side, entry.side) and world.shows(entry.claim):
                axiom, grounds = why_opposed(presenter, triple, group, side, entry)
                rival = presenter.given(presenter.fact(entry.claim))
                proof = Proof(presenter.sentence(triple, True), None, axiom, (rival, *grounds))
                return _Finding(False, Reason.RIVAL if axiom else Reason.NEGATION, proof)
    return None


def why_opposed(
    presenter: Presenter, triple: Triple, group: RivalGroup, side: Side, rival: Entry
) -> tuple[Axiom | None, list[Proof]]:
    """The axiom, if any, that sets a rival against a triple, and what else it takes."""
    finder, other = presenter.world.finder, rival.side
    above = finder.schema.roles.above
    grounds = _aliases(presenter, triple, rival.claim)
    denies = side.negated or other.negated
    if not denies and side.filler == other.filler:
        axiom, *leading = finder.schema.roles.opposition(side.role, other.role)
        return axiom, [*grounds, *map(presenter.cited, dict.fromkeys(leading))]
    limit = None if denies else group.limit(side, other)
    if limit is not None:
        inclusions = (*above(side.role)[limit.role], *above(other.role)[limit.role])
    else:
        claim, denial = (other, side) if side.negated else (side, other)
        inclusions = above(claim.role)[denial.role]
        path = finder.identity.coarser(claim.filler, group.family.along).get(denial.filler, [])
        grounds += map(presenter.given, presenter.facts(path))
    grounds += map(presenter.cited, dict.fromkeys(inclusions))
    return limit.axiom if limit else None, grounds


def _aliases(presenter: Presenter, triple: Triple, claim: ClaimRow) -> list[Proof]:
    identity = presenter.world.identity
    if SAME_AS not in presenter.world.program.claimed:
        return []
    links = [
        link
        for asked in (triple[0], triple[2])
        for said in (claim.subject, claim.value)
        for link in identity.alias_claims(asked, said)
    ]
    return list(map(presenter.given, presenter.facts(links)))


def _clashing(presenter: Presenter, triple: Triple) -> _Finding | None:
    subject, relation, value = triple
    clash = presenter.world.suppose(Step(predicate_of(relation, value), subject, value))
    if clash is None:
        return None
    return _Finding(
        False, Reason.CLASH, presenter.refutation(presenter.sentence(triple, True), clash)
    )


def _unbelieved(
    presenter: Presenter, groups: list[tuple[RivalGroup, Side]]
) -> Iterator[tuple[RivalGroup, Side, Entry]]:
    """The entries that are live, and yet not believed."""
    world = presenter.world
    for group, side in groups:
        for entry in world.timeline.live(group, world.at):
            if not world.believes(entry.claim):
                yield group, side, entry


def _challengers(
    presenter: Presenter, facts: tuple[Fact, ...], groups: list[tuple[RivalGroup, Side]]
) -> tuple[Fact, ...]:
    world = presenter.world
    # Most facts have no rival at all, and every check comes this way.
    if len(facts) < 2 and all(
        len(group.active) == len(group.entries) and len(world.timeline.live(group, world.at)) < 2
        for group, _ in groups
    ):
        return ()
    cited = {claim.id for fact in facts for claim in fact.claims}
    rivals = [
        entry.claim
        for group, _, entry in _unbelieved(presenter, groups)
        if any(
            other.claim.id in cited and group.opposed(entry.side, other.side)
            for other in world.timeline.live(group, world.at)
        )
    ]
    premises = (world.finder.ledger.claim(fact.claims[-1].id) for fact in facts)
    rivals += (doubt for claim in premises if claim for doubt in doubts_on(world, claim))
    return tuple(fact for fact in presenter.facts(rivals) if fact.status is Status.HELD)


def _unknown(presenter: Presenter, triple: Triple, groups: list[tuple[RivalGroup, Side]]) -> Check:
    world, (subject, relation, _) = presenter.world, triple
    traits = world.schema.traits(relation)
    waiting = presenter.facts(
        entry.claim
        for group, side, entry in _unbelieved(presenter, groups)
        if entry.side.filler == side.filler or group.opposed(side, entry.side)
    )
    disputed = tuple(fact for fact in waiting if fact.status is Status.DISPUTED)
    premises = disputed
    if disputed:
        reason, why = Reason.DISPUTED, "the claims on record are in dispute"
    elif not traits.declared:
        reason = Reason.UNDECLARED_RELATION
        why = f"{undeclared(presenter, relation)}, so nothing rules a value out"
    elif not _is_known(presenter, subject):
        reason, why = Reason.UNKNOWN_SUBJECT, f"{presenter.words(subject)} is not on record"
    elif not traits.functional and _has_values(presenter, subject, relation):
        reason = Reason.MANY_VALUED
        why = f"{traits.name} can have many values, and this one is not on record"
    else:
        reason, why = Reason.NOTHING_ON_RECORD, "nothing on record decides it"
    if reason in (Reason.MANY_VALUED, Reason.NOTHING_ON_RECORD) and (
        ended := _last_ended(presenter, *groups[0])
    ):
        premises, why = (ended,), "it has ended, and is not known to hold again"
    statement = f"It is unknown whether {presenter.sentence(triple)}: {why}"
    proof = Proof(statement, premises=tuple(map(presenter.given, premises)))
    held = tuple(fact for fact in waiting if fact.status is Status.HELD)
    return Check(Verdict.UNKNOWN, reason, proof, disputed, (), held)


def _last_ended(presenter: Presenter, group: RivalGroup, side: Side) -> Fact | None:
    alike = [e.claim for e in group.with_filler(side.filler) if e.side.role == side.role]
    over = [c for c in presenter.seen(alike) if not c.negated and c.until is not None]
    ended = (fact for fact in presenter.facts(over) if fact.status is Status.ENDED)
    return max(ended, key=lambda fact: fact.until or fact.claims[-1].said_at, default=None)


def undeclared(presenter: Presenter, relation: Term) -> str:
    schema = presenter.world.schema
    similar = schema.similar_relation(relation)
    hint = f" (did you mean {similar}?)" if similar else ""
    return f"the relation {schema.traits(relation).name} is not declared{hint}"


def _is_known(presenter: Presenter, entity: Term) -> bool:
    world = presenter.world
    return any(
        claim.revision <= world.authority.revision and presenter.seen([claim])
        for claim in world.ledger.mentions(entity)
    )


def _has_values(presenter: Presenter, subject: Term, relation: Term) -> bool:
    world = presenter.world
    return any(
        not claim.negated and world.shows(claim)
        for alias in world.identity.aliases(subject)
        for claim in world.finder.find(relation, alias, None)
    )
