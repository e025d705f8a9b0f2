"""Decides which premise of a clash gives way.

A claim that stands against its rivals can still clash with others through the ontology. Then the
premise with least authority, and after that the one said last, is held; a tie is a dispute.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import Instant
from doxa.ontology.rules import Predicate, predicate_of
from doxa.reasoning.inference.clashes import Key, Sameness, by_proof, find_clash
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Base, Clash, Meter, Solver, Step, support
from doxa.reasoning.rivalry.identity import Admits
from doxa.reasoning.rivalry.timeline import Timeline

# Proving a claim innocent of others' clashes branches. Past this many tries it is not believed.
_MOST_TRIES = 64

Facts = Container[tuple[Predicate, tuple[Term, Term]]]


class Objection(NamedTuple):
    """Why a standing claim is not believed."""

    clash: Clash
    tied: bool


def standing_base(
    timeline: Timeline, at: Instant, admits: Admits, among: Facts | None = None
) -> Base:
    """For a solver: those of the claims that stand at an instant which are admitted."""
    find, stands = timeline.finder.in_focus, timeline.stands

    def base(predicate: Predicate, subject: Term | None, value: Term | None) -> Iterator[ClaimRow]:
        for claim in find(predicate.relation, subject, value):
            wanted = among is None or (predicate, (claim.subject, claim.value)) in among
            if (
                wanted
                and claim.negated == predicate.negated
                and stands(claim, at)
                and admits(claim)
            ):
                yield claim

    return base


class Weighing:
    """Searches from one claim at a time, by the rules of `program`."""

    def __init__(
        self,
        timeline: Timeline,
        at: Instant,
        program: Program,
        meter: Meter | None = None,
        among: Facts | None = None,
        same: Callable[[Term, Term], bool] | None = None,
    ) -> None:
        """A closure can say which facts a clash lies `among`, and which names are the `same`."""
        self._timeline, self._at, self._program = timeline, at, program
        self._meter, self._among, self._same = meter, among, same
        self._cleared: set[Key] = set()
        self._clashes: dict[int, Clash | None] = {}
        self._objections: dict[tuple[int, bool], Clash | None] = {}

    def objection(self, claim: ClaimRow) -> Objection | None:
        if not self.any_clash(claim):
            return None
        for tied in (False, True):
            if clash := self.loses(claim, tied):
                return Objection(clash, tied)
        return None

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash that a standing claim leads to, whoever would lose it."""
        if predicate_of(claim.relation, claim.value, claim.negated) not in self._program.risky:
            return None
        seed = Step.stated(claim)
        if seed.key in self._cleared:
            return None
        if claim.seq not in self._clashes:
            found = find_clash(self._standing, seed, self._sameness, cleared=self._cleared)
            self._clashes[claim.seq] = found
        return self._clashes[claim.seq]

    def needed_in_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash among the standing claims that would not arise without this one."""
        return self._search(claim, lambda other: True) if self.any_clash(claim) else None

    def loses(self, claim: ClaimRow, with_ties: bool) -> Clash | None:
        """A clash with believed claims that outrank this one, or that also tie with it."""
        timeline = self._timeline

        def opposes(other: ClaimRow) -> bool:
            if other.seq < claim.seq and not timeline.finder.cleared(other):
                return False  # or a write could test a guess at what is above its clearance
            margin = timeline.authority.compare(other, claim) or claim.said_at - other.said_at
            if margin > 0:
                return self.objection(other) is None
            if margin < 0 or not with_ties:
                return False
            return not (self.any_clash(other) and self.loses(other, False))

        key = claim.seq, with_ties
        if key not in self._objections:
            self._objections[key] = None  # approvals can rank claims in a circle
            self._objections[key] = self._search(claim, opposes)
        return self._objections[key]

    @cached_property
    def _standing(self) -> Solver:
        return self._solver(lambda claim: True)

    @cached_property
    def _sameness(self) -> Sameness:
        return Sameness(self._same or by_proof(self._standing), self._timeline.finder.lies_within)

    def _solver(self, admits: Admits) -> Solver:
        base = standing_base(self._timeline, self._at, admits, self._among)
        return Solver(self._program, base, meter=self._meter)

    def _search(self, claim: ClaimRow, admits: Admits) -> Clash | None:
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
        self, claim: ClaimRow, admits: Admits, excluded: frozenset[int]
    ) -> Clash | None:
        solver = self._solver(lambda c: c.seq == claim.seq or (c.seq not in excluded and admits(c)))
        return find_clash(solver, Step.stated(claim), self._sameness)

    def _clash_among(self, claims: Sequence[ClaimRow]) -> Clash | None:
        steps = [Step.stated(claim) for claim in claims]

        def base(
            predicate: Predicate, subject: Term | None, value: Term | None
        ) -> Iterator[ClaimRow]:
            for claim, step in zip(claims, steps, strict=True):
                if step.matches(predicate, subject, value):
                    yield claim

        solver, cleared = Solver(self._program, base, meter=self._meter), set[Key]()
        clashes = (find_clash(solver, step, self._sameness, cleared=cleared) for step in steps)
        return next(filter(None, clashes), None)
