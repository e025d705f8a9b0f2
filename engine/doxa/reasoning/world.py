"""What is believed at one instant.

A claim that stands against its rivals can still clash with others through the ontology. Then the
premise with least authority, and after that the one said last, is held; a tie is a dispute.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import Instant
from doxa.ontology.rules import IDENTITY, Predicate, Role, predicate_of
from doxa.reasoning.inference.clashes import Key, find_clash
from doxa.reasoning.inference.solver import Base, Clash, Solver, Step, support
from doxa.reasoning.rivalry.timeline import Timeline

Visible = Callable[[ClaimRow], bool]

# Proving a claim innocent of others' clashes branches. Past this many tries it is not believed.
_MOST_TRIES = 64


class Objection(NamedTuple):
    """Why a standing claim is not believed."""

    clash: Clash
    tied: bool


class World:
    def __init__(self, timeline: Timeline, at: Instant, visible: Visible | None = None) -> None:
        """`visible` narrows what is given out and inferred from. It never changes who wins."""
        self.timeline = timeline
        self.finder = timeline.finder
        self.authority = self.finder.authority
        self.ledger = self.finder.ledger
        self.identity = self.finder.identity
        self.program = self.finder.program
        self.schema = self.program.schema
        self.at = at
        self.visible = visible
        self._solver: Solver | None = None
        self._unjudged: Solver | None = None
        self._cleared: set[Key] = set()
        self._clashes: dict[int, Clash | None] = {}
        self._objections: dict[tuple[int, bool], Clash | None] = {}
        self._others: dict[Instant, World] = {}

    def at_instant(self, at: Instant) -> World:
        if at == self.at:
            return self
        if at not in self._others:
            self._others[at] = World(self.timeline, at, self.visible)
        return self._others[at]

    @property
    def solver(self) -> Solver:
        """Inference from the claims that are believed and visible."""
        if self._solver is None:
            self._solver = Solver(self.program, self._base(self._credited))
        return self._solver

    def shows(self, claim: ClaimRow) -> bool:
        return self.timeline.stands(claim, self.at) and self._credited(claim)

    def believes(self, claim: ClaimRow) -> bool:
        return self.timeline.stands(claim, self.at) and self.objection(claim) is None

    def suppose(self, step: Step) -> Clash | None:
        """A clash that would follow if this fact were added to the visible beliefs."""
        program = self.program.supposing(step.predicate)
        if step.predicate not in program.risky:
            return None
        solver = Solver(program, self._base(self._credited), step)
        sameness = _Sameness(self, solver if program.has_identity else None)
        # The beliefs agree with each other, so what they entail already leads to no clash.
        return find_clash(solver, step, sameness, lambda each: bool(self.solver.prove(*each.key)))

    def objection(self, claim: ClaimRow) -> Objection | None:
        if not self.any_clash(claim):
            return None
        for tied in (False, True):
            if clash := self._loses(claim, tied):
                return Objection(clash, tied)
        return None

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash that a standing claim leads to, whoever would lose it."""
        if predicate_of(claim.relation, claim.value, claim.negated) not in self.program.risky:
            return None
        seed = Step.stated(claim)
        if seed.key in self._cleared:
            return None
        if claim.seq not in self._clashes:
            found = find_clash(self._standing(), seed, self._sameness(), cleared=self._cleared)
            self._clashes[claim.seq] = found
        return self._clashes[claim.seq]

    def needed_in_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash among the standing claims that would not arise without this one."""
        return self._search(claim, lambda other: True) if self.any_clash(claim) else None

    def _credited(self, claim: ClaimRow) -> bool:
        return (self.visible is None or self.visible(claim)) and self.objection(claim) is None

    def _base(self, admits: Callable[[ClaimRow], bool]) -> Base:
        find, stands, at = self.finder.in_focus, self.timeline.stands, self.at

        def base(
            predicate: Predicate, subject: Term | None, value: Term | None
        ) -> Iterator[ClaimRow]:
            for claim in find(predicate.relation, subject, value):
                if claim.negated == predicate.negated and stands(claim, at) and admits(claim):
                    yield claim

        return base

    def _standing(self) -> Solver:
        if self._unjudged is None:
            self._unjudged = Solver(self.program, self._base(lambda claim: True))
        return self._unjudged

    def _sameness(self) -> _Sameness:
        return _Sameness(self, self._standing() if self.program.has_identity else None)

    def _loses(self, claim: ClaimRow, with_ties: bool) -> Clash | None:
        """A clash with believed claims that outrank this one, or that also tie with it."""

        def opposes(other: ClaimRow) -> bool:
            if other.seq < claim.seq and not self.finder.cleared(other):
                return False  # or a write could test a guess at what is above its clearance
            margin = self.timeline.authority.compare(other, claim) or claim.said_at - other.said_at
            if margin > 0:
                return self.objection(other) is None
            if margin < 0 or not with_ties:
                return False
            return not (self.any_clash(other) and self._loses(other, False))

        key = claim.seq, with_ties
        if key not in self._objections:
            self._objections[key] = None  # approvals can rank claims in a circle
            self._objections[key] = self._search(claim, opposes)
        return self._objections[key]

    def _search(self, claim: ClaimRow, admits: Callable[[ClaimRow], bool]) -> Clash | None:
        exclusions: list[frozenset[int]] = [frozenset()]
        for tries, excluded in enumerate(exclusions):
            clash = self._clash_without(claim, admits, excluded)
            if clash is None:
                continue
            others = [other for other in support(clash.premises) if other.seq != claim.seq]
            inner = self._clash_among(others)
            if inner is None or tries >= _MOST_TRIES:
                return clash
            # The others clash without this claim, so look for a clash that needs it.
            narrower = (excluded | {other.seq} for other in support(inner.premises))
            exclusions.extend([each for each in narrower if each not in exclusions])
        return None

    def _clash_without(
        self, claim: ClaimRow, admits: Callable[[ClaimRow], bool], excluded: frozenset[int]
    ) -> Clash | None:
        base = self._base(lambda c: c.seq == claim.seq or (c.seq not in excluded and admits(c)))
        return find_clash(Solver(self.program, base), Step.stated(claim), self._sameness())

    def _clash_among(self, claims: Sequence[ClaimRow]) -> Clash | None:
        steps = [Step.stated(claim) for claim in claims]

        def base(
            predicate: Predicate, subject: Term | None, value: Term | None
        ) -> Iterator[ClaimRow]:
            for claim, step in zip(claims, steps, strict=True):
                if step.matches(predicate, subject, value):
                    yield claim

        solver = Solver(self.program, base)
        return next(filter(None, (find_clash(solver, s, self._sameness()) for s in steps)), None)


class _Sameness:
    def __init__(self, world: World, solver: Solver | None) -> None:
        self._identity = world.identity
        self._roles = world.schema.roles
        self._solver = solver

    def same(self, one: Term, other: Term) -> bool:
        return self._solver is not None and self._solver.prove(IDENTITY, one, other) is not None

    def within(self, fine: Term, coarse: Term, role: Role) -> bool:
        fine, coarse = self._identity.aliases(fine)[0], self._identity.aliases(coarse)[0]
        return coarse in self._identity.coarser(fine, self._roles.family(role).along)
