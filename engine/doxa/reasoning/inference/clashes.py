"""Finds a clash that a fact leads to, by following its consequences toward the constraints."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import TYPE
from doxa.ontology.rules import IDENTITY, Limit, Predicate, Role
from doxa.reasoning.inference.solver import Clash, Solver, Step

Key = tuple[Predicate, Term, Term]


class Sameness(NamedTuple):
    same: Callable[[Term, Term], bool]
    within: Callable[[Term, Term, Role], bool]
    """Whether one filler of a role is a finer grain of another."""


def by_proof(solver: Solver) -> Callable[[Term, Term], bool]:
    return lambda one, other: solver.prove(IDENTITY, one, other) is not None


def find_clash(
    solver: Solver,
    seed: Step,
    sameness: Sameness,
    harmless: Callable[[Step], bool] | None = None,
    cleared: set[Key] | None = None,
) -> Clash | None:
    """A clash that has `seed` among its premises, however indirectly.

    Consequences that are `harmless` or in `cleared` are not followed. If there is no clash,
    those that were followed are added to `cleared`.
    """
    program = solver.program
    queue, seen = deque([seed]), {seed.key}
    while queue:
        step = queue.popleft()
        for limit in program.limits.get(step.predicate, ()):
            if premises := _exceeds(solver, limit, step, sameness):
                return Clash(limit.axiom, premises)
        for rule, index in program.triggers(step.predicate):
            for result in solver.fire(rule, index, step):
                if rule.head is None:
                    return Clash(rule.axiom, result.premises)
                if result.key not in seen and result.key not in (cleared or ()):
                    seen.add(result.key)
                    if harmless is None or not harmless(result):
                        queue.append(result)
    if cleared is not None:
        cleared |= seen
    return None


def _exceeds(solver: Solver, limit: Limit, step: Step, sameness: Sameness) -> tuple[Step, ...]:
    """Premises, `step` among them, that give some holder too many fillers."""
    role = limit.role

    def ends(edge: Step) -> tuple[Term, Term]:
        return (edge.value, edge.subject) if role.inverse else (edge.subject, edge.value)

    def edges(holder: Term | None, filler: Term | None) -> list[Step]:
        pattern = (filler, holder) if role.inverse else (holder, filler)
        return solver.solve(Predicate(role.relation), *pattern)

    def typed(term: Term, cls: Term | None) -> tuple[Step, ...] | None:
        if cls is None:
            return ()
        if step.key == (Predicate(TYPE, cls), term, cls):
            return (step,)
        proof = solver.prove(Predicate(TYPE, cls), term, cls)
        return None if proof is None else (proof,)

    def starts() -> Iterator[tuple[Term, list[Step]]]:
        if step.predicate.cls is None:
            yield ends(step)[0], [step]
        elif step.predicate.cls == limit.cls:
            yield step.subject, []
        if step.predicate.cls is not None and step.predicate.cls == limit.filler_class:
            yield from ((ends(edge)[0], [edge]) for edge in edges(None, step.subject))

    for holder, first in starts():
        if (premises := typed(holder, limit.cls)) is None:
            continue
        candidates = [*first, *edges(holder, None)]
        fillers = [ends(edge)[1] for edge in candidates]
        chosen: list[Term] = []
        for edge, filler in zip(candidates, fillers, strict=True):
            typing = typed(filler, limit.filler_class)
            if typing is None or (limit.filler_test and not limit.filler_test(filler)):
                if edge in first:
                    break
            elif all(are_apart(filler, other, fillers, limit, sameness) for other in chosen):
                chosen.append(filler)
                premises += (edge, *typing)
                if len(chosen) > limit.most:
                    return premises
    return ()


def are_apart(
    one: Term, other: Term, fillers: list[Term], limit: Limit, sameness: Sameness
) -> bool:
    """Whether two fillers must count as two."""
    if one == other:
        return False
    if not isinstance(one, Literal) and not isinstance(other, Literal):
        if limit.merges or one.startswith("_:") or other.startswith("_:"):
            return False
        if sameness.same(one, other):
            return False

    def lies_in(fine: Term, end: Term) -> bool:
        return fine == end or sameness.within(fine, end, limit.role)

    def names(term: Term) -> list[Term]:
        return [each for each in fillers if each == term or sameness.same(each, term)]

    # Two coarse values are one answer if some filler lies within both, by any of their names.
    inside = (
        {fine for end in names(each) for fine in fillers if lies_in(fine, end)}
        for each in (one, other)
    )
    within_one, within_other = inside
    return within_other.isdisjoint(name for fine in within_one for name in names(fine))
