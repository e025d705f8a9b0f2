"""Everything that a tenant believes, read a page at a time."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.time import NEVER, Instant
from doxa.model.vocabulary import SAME_AS, TYPE
from doxa.ontology.rules import IDENTITY
from doxa.reasoning.inference.premises import Premises
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Solver
from doxa.reasoning.listing import entailments, is_worth_stating
from doxa.reasoning.world import World
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.visibility import Visibility


def split_pages(snapshot: Snapshot) -> Iterator[tuple[list[ClaimRow], list[ClaimRow]]]:
    """Pages of claims, split into those that nothing can bear on and the others."""
    program = snapshot.setup.program
    aliased = {term for c in snapshot.db.claims.claims(SAME_AS, None, None) for term in c[2:5:2]}
    isolated = {relation for relation in program.claimed if _is_isolated(program, relation)}
    for slots in snapshot.slot_pages():
        lone, others = [], []
        for (relation, subject), claims in slots.items():
            alone = len(claims) == 1 and not claims[0].ruled
            if alone and relation in isolated and subject not in aliased:
                lone += claims
            else:
                others += claims
        yield lone, others


def _is_isolated(program: Program, relation: Term) -> bool:
    """Whether a claim's only possible rivals are in its own slot."""
    traits = program.schema.traits(relation)
    return (
        len(traits.family.roles) == 1
        and relation not in program.links
        and not (traits.backward_family.single or traits.backward_family.along)
        and all(predicate.relation != relation for predicate in program.risky)
    )


def believed_claims(snapshot: Snapshot, at: Instant, visible: Visibility) -> Iterator[ClaimRow]:
    traits = snapshot.setup.schema.traits
    for lone, others in split_pages(snapshot):
        world = snapshot.world(at, visible)
        counts = world.authority.counts
        for claim in lone:
            live = claim.start <= at < (NEVER if claim.until is None else claim.until)
            if (live or traits(claim.relation).timeless) and counts(claim) and visible(claim):
                yield claim
        yield from (c for c in others if c.revision <= snapshot.head.revision and world.shows(c))


def believed_triples(
    snapshot: Snapshot, at: Instant, visible: Visibility
) -> Iterator[tuple[Triple, bool]]:
    """Stated and entailed facts under every name, each with whether it is negated. Some repeat."""
    names = _other_names(snapshot.world(at, visible))
    premises = Premises(program := snapshot.setup.program)
    for claim in believed_claims(snapshot, at, visible):
        premises.add(claim)
        if not names or claim.relation == SAME_AS:
            yield claim[2:5], claim.negated
            continue
        values = [claim.value] if claim.relation == TYPE else names.get(claim.value)
        for subject in names.get(claim.subject) or (claim.subject,):
            for value in values or (claim.value,):
                yield (subject, claim.relation, value), claim.negated
    solver = Solver(program, premises.matching)
    for predicate in (each for each in program.named if each in program.deriving):
        for step in solver.solve(predicate, None, None):
            if step.claim is None and is_worth_stating(step):
                yield step.triple, predicate.negated


def _other_names(world: World) -> dict[Term, list[Term]]:
    names: dict[Term, list[Term]] = {}
    for step in entailments(world, IDENTITY):
        if not isinstance(step.value, Literal):
            names.setdefault(step.subject, [step.subject]).append(step.value)
    return names
