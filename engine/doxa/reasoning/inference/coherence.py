"""Faults of the axioms themselves: clashes that need no claim, and terms that none can use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.records import Axiom
from doxa.model.rows import STATED, Usage
from doxa.model.terms import Term
from doxa.model.vocabulary import ENTITY, NOTHING, THING, TYPE
from doxa.ontology.compiler import BOTTOM_PROPERTIES
from doxa.ontology.rules import IDENTITY, Predicate, Role
from doxa.ontology.schema import Schema
from doxa.reasoning.inference.clashes import find_clash
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Clash, Solver, Step

_SOMETHING, _ANOTHER = ENTITY + "something", ENTITY + "another"


class _ByProof:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def same(self, one: Term, other: Term) -> bool:
        return self._solver.prove(IDENTITY, one, other) is not None

    def within(self, fine: Term, coarse: Term, role: Role) -> bool:
        return False


def inconsistencies(schema: Schema) -> Iterator[tuple[Axiom, ...]]:
    """The axioms of each clash that arises with no claim at all."""
    program = Program(schema, frozenset({Usage(TYPE, THING, STATED)}), thorough=True)
    seeds = [Step(Predicate(TYPE, THING), _SOMETHING, THING)]
    for rule in program.axiomatic:
        if rule.head is None:
            yield (rule.axiom,)
        else:
            seeds.append(Step(rule.head[0], str(rule.head[1]), str(rule.head[2]), None, rule))
    clashes = filter(None, (_clash_from(program, seed) for seed in seeds))
    yield from {frozenset(axioms): axioms for axioms in map(axioms_of, clashes)}.values()


def unsatisfiable(
    schema: Schema, terms: Iterable[Term]
) -> Iterator[tuple[Term, tuple[Axiom, ...]]]:
    """Those of these classes and relations whose every use is a contradiction, and why."""
    seeds = {}
    for term in terms:
        if term == NOTHING or term in BOTTOM_PROPERTIES:
            continue
        if term in schema.classes:
            seeds[term] = Step(Predicate(TYPE, term), _SOMETHING, term)
        elif term in schema.properties and not schema.traits(term).takes_literals:
            seeds[term] = Step(Predicate(term), _SOMETHING, _ANOTHER)
    usages = (Usage(s.predicate.relation, s.predicate.cls or "", STATED) for s in seeds.values())
    program = Program(schema, frozenset(usages), thorough=True)
    for term, seed in seeds.items():
        if clash := _clash_from(program, seed):
            yield term, axioms_of(clash)


def _clash_from(program: Program, seed: Step) -> Clash | None:
    if seed.predicate not in program.risky:
        return None
    solver = Solver(program, lambda predicate, subject, value: (), seed)
    return find_clash(solver, seed, _ByProof(solver))


def axioms_of(clash: Clash) -> tuple[Axiom, ...]:
    steps, axioms = list(clash.premises), {clash.axiom: None}
    seen = set(steps)
    for step in steps:
        steps += (premise for premise in step.premises if premise not in seen)
        seen.update(step.premises)
        if step.rule is not None:
            axioms[step.rule.axiom] = None
    return tuple(axioms)
