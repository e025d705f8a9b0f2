"""Two ways to answer a question about one world: search from the goal, or look in the closure."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.ontology.rules import IDENTITY, Kind, Predicate
from doxa.reasoning.closure.conflicts import Breaches
from doxa.reasoning.closure.cores import standing_claims
from doxa.reasoning.closure.proofs import Proofs
from doxa.reasoning.closure.tables import Pair
from doxa.reasoning.closure.view import ClosureView
from doxa.reasoning.inference.clashes import Key, Sameness, by_proof, find_clash
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Clash, Meter, Solver, Step
from doxa.reasoning.weighing import Objection, WeighingBySearch, standing_base

if TYPE_CHECKING:
    from doxa.reasoning.world import World

Goal = tuple[Predicate, Term | None, Term | None]


class Search:
    """Reads only the claims that bear on the question, and keeps nothing."""

    def __init__(self, world: World, meter: Meter | None) -> None:
        self._world, self._meter = world, meter
        self._base = standing_base(world.timeline, world.at, world.credits)
        self._solver = Solver(world.program, self._base, meter=meter)

    def solve(self, goal: Goal) -> Iterable[Step]:
        return self._solver.solve(*goal)

    def prove(self, key: Key) -> Step | None:
        return self._solver.prove(*key)

    def pairs(self, goal: Goal) -> list[Pair]:
        return [(step.subject, step.value) for step in self._solver.solve(*goal)]

    def distinct(self, goal: Goal) -> list[Step]:
        found: dict[Pair, Step] = {}
        merges = goal[0] != IDENTITY and self._world.program.has_identity
        for step in self._solver.solve(*goal):
            while step.rule is not None and step.rule.kind is Kind.EQUALITY:
                step = step.premises[1]
            key = step.subject, step.value
            if merges:
                key = self._one_name(step.subject), self._one_name(step.value)
            if key not in found or (step.claim and not found[key].claim):
                found[key] = step
        return list(found.values())

    def suppose(self, program: Program, step: Step) -> Clash | None:
        solver = Solver(program, self._base, step, self._meter)
        sameness = Sameness(by_proof(solver), self._world.finder.lies_within)
        # The beliefs agree with each other, so what they entail already leads to no clash.
        return find_clash(solver, step, sameness, lambda each: bool(self.prove(each.key)))

    def objection(self, claim: ClaimRow) -> Objection | None:
        return self._weighing.objection(claim)

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        return self._weighing.any_clash(claim)

    def needed_in_clash(self, claim: ClaimRow) -> Clash | None:
        return self._weighing.needed_in_clash(claim)

    @cached_property
    def _weighing(self) -> WeighingBySearch:
        return WeighingBySearch(self._world.timeline, self._world.at, self._meter)

    def _one_name(self, term: Term) -> Term:
        return min([term, *(step.value for step in self._solver.solve(IDENTITY, term, None))])


class Lookup:
    """Reads a view, for as long as that stays at the world's place."""

    def __init__(self, world: World, view: ClosureView) -> None:
        self._world, self.view, self.version = world, view, view.version
        self._closure = view.shown
        self._proofs = Proofs(view.shown, self._stated)

    def solve(self, goal: Goal) -> Iterable[Step]:
        """Each is proved when it is reached, by which time the view may be elsewhere."""
        pairs, predicate, prove = self.pairs(goal), goal[0], self._world.prove
        return filter(None, (prove(predicate, *pair) for pair in pairs))

    def prove(self, key: Key) -> Step | None:
        return self._proofs.prove(*key)

    def pairs(self, goal: Goal) -> list[Pair]:
        pairs = self._closure.pairs(*goal)
        return sorted(pairs, key=lambda pair: not self._closure.is_stated(goal[0], pair))

    def distinct(self, goal: Goal) -> list[Step]:
        return self._proofs.distinct(*goal)

    def suppose(self, program: Program, step: Step) -> Clash | None:
        closure, fact = self._closure, (step.predicate, (step.subject, step.value))
        # Any error on the way leaves the supposition half made.
        self.view.broken = True
        with closure.supposing(program, {fact[0]: [fact[1]]}) as added:
            breaches = Breaches(closure, self._world.finder.lies_within)
            proofs = Proofs(closure, lambda *each: step if each == fact else self._stated(*each))
            nearest = breaches.nearest(added)
            clash = nearest and breaches.clash(nearest, proofs, added)
        self.view.broken = False
        return clash

    def objection(self, claim: ClaimRow) -> Objection | None:
        return self.view.objections.to(claim)

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        return verdict.clash if (verdict := self.view.objections.verdict(claim)) else None

    needed_in_clash = any_clash

    def _stated(self, predicate: Predicate, pair: Pair) -> Step:
        world, objections = self._world, self.view.objections
        claims = standing_claims(world.timeline, world.at, (predicate, pair))
        shown = (c for c in claims if world.sees(c) and not objections.to(c))
        return Step.stated(next(shown))


Reasoner = Search | Lookup
