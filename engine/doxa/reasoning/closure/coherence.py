"""Faults of the axioms themselves: clashes that need no claim, and terms that none can use."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

from doxa.model.records import Axiom
from doxa.model.rows import STATED, Usage
from doxa.model.terms import Term
from doxa.model.vocabulary import ENTITY, NOTHING, THING, TYPE
from doxa.ontology.compiler import BOTTOM_PROPERTIES
from doxa.ontology.rules import Predicate
from doxa.ontology.schema import Schema
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.conflicts import Breach, Breaches, Conflict
from doxa.reasoning.closure.proofs import Proofs
from doxa.reasoning.closure.tables import Entry, batch_of
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Clash

_SOMETHING, _ANOTHER = ENTITY + "something", ENTITY + "another"
# Terms are tried together, though members of many can meet in the individuals that axioms name.
_AT_ONCE = 500


def inconsistencies(schema: Schema) -> Iterator[tuple[Axiom, ...]]:
    """The axioms of each clash that arises with no claim at all."""
    anything = Predicate(TYPE, THING), (_SOMETHING, THING)
    closure = _toward_clashes(schema, [anything])
    closure.add(batch_of([anything]))
    found = (_axioms(closure, breach) for breach in _breaches(closure).find())
    yield from {frozenset(axioms): axioms for axioms in found}.values()


def unsatisfiable(
    schema: Schema, terms: Iterable[Term]
) -> Iterator[tuple[Term, tuple[Axiom, ...]]]:
    """Those of these classes and relations whose every use is a contradiction, and why."""
    uses: dict[Entry, Term] = {}
    for number, term in enumerate(terms):
        one, other = f"{_SOMETHING}{number}", f"{_ANOTHER}{number}"
        if term == NOTHING or term in BOTTOM_PROPERTIES:
            continue
        if term in schema.classes:
            uses[Predicate(TYPE, term), (one, term)] = term
        elif term in schema.properties and not schema.traits(term).takes_literals:
            uses[Predicate(term), (one, other)] = term
    closure = _toward_clashes(schema, uses)
    risky = [use for use in uses if use[0] in closure.program.risky]
    for start in range(0, len(risky), _AT_ONCE):
        for use in _in_conflict(closure, risky[start : start + _AT_ONCE]):
            with closure.supposing(closure.program, batch_of([use])) as added:
                nearest = _breaches(closure).nearest(added)
                axioms = _axioms(closure, nearest) if nearest else ()
            if axioms:
                yield uses[use], axioms


def _toward_clashes(schema: Schema, uses: Iterable[Entry]) -> Closure:
    """An empty closure, with only the rules by which these facts could lead to a clash."""
    signature = frozenset(Usage(use.relation, use.cls or "", STATED) for use, _ in uses)
    return Closure(Program(schema, signature, thorough=True).toward_clashes(), sys.maxsize)


def _in_conflict(closure: Closure, uses: list[Entry]) -> list[Entry]:
    known: dict[Entry, Conflict] = {}
    with closure.supposing(closure.program, batch_of(uses)) as added:
        breaches = _breaches(closure)
        for breach in list(breaches.find(added)):
            breaches.conflict(breach, known)
    return [use for use in uses if (closure.clauses.stated(use[0]), use[1]) in known]


def _breaches(closure: Closure) -> Breaches:
    return Breaches(closure, lambda fine, coarse, role: False)


def _axioms(closure: Closure, breach: Breach) -> tuple[Axiom, ...]:
    proofs = Proofs(closure)
    return _axioms_of(_breaches(closure).clash(breach, proofs))


def _axioms_of(clash: Clash) -> tuple[Axiom, ...]:
    steps, axioms = list(clash.premises), {clash.axiom: None}
    seen = set(steps)
    for step in steps:
        steps += (premise for premise in step.premises if premise not in seen)
        seen.update(step.premises)
        if step.rule is not None:
            axioms[step.rule.axiom] = None
    return tuple(axioms)
