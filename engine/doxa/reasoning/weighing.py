"""Decides which premise of a clash gives way.

A claim that stands against its rivals can still clash with others through the ontology. Then the
premise with least authority, and after that the one said last, is held; a tie is a dispute.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import Instant
from doxa.ontology.rules import Predicate
from doxa.reasoning.inference.clashes import Key, Sameness, by_proof, find_clash
from doxa.reasoning.inference.solver import Base, Clash, Meter, Solver, Step, support
from doxa.reasoning.rivalry.identity import Admits
from doxa.reasoning.rivalry.timeline import Timeline

# Proving a claim innocent of others' clashes branches. Past this many tries it is not believed.
_MOST_TRIES = 64


class Objection(NamedTuple):
    """Why a standing claim is not believed."""

    clash: Clash
    tied: bool


def standing_base(timeline: Timeline, at: Instant, admits: Admits) -> Base:
    """For a solver: those of the claims that stand at an instant which are admitted."""
    find, stands = timeline.finder.in_focus, timeline.stands

    def base(predicate: Predicate, subject: Term | None, value: Term | None) -> Iterator[ClaimRow]:
        for claim in find(predicate.relation, subject, value):
            if claim.negated == predicate.negated and stands(claim, at) and admits(claim):
                yield claim

    return base


class Weighing(ABC):
    """The rule for who gives way. A subclass finds the clashes."""

    def __init__(self, timeline: Timeline, at: Instant) -> None:
        self._timeline, self._at = timeline, at
        self._objections: dict[tuple[int, bool], Clash | None] = {}

    @abstractmethod
    def any_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash that a standing claim leads to, whoever would lose it."""

    @abstractmethod
    def _search(self, claim: ClaimRow, admits: Admits) -> Clash | None:
        """A clash of a claim with admitted ones, which do not clash without it."""

    def objection(self, claim: ClaimRow) -> Objection | None:
        for tied in (False, True):
            if clash := self._loses(claim, tied):
                return Objection(clash, tied)
        return None

    def needed_in_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash among the standing claims that would not arise without this one."""
        return self._search(claim, lambda other: True) if self.any_clash(claim) else None

    def _loses(self, claim: ClaimRow, with_ties: bool) -> Clash | None:
        """A clash with believed claims that outrank this one, or that also tie with it."""
        timeline = self._timeline

        def opposes(other: ClaimRow) -> bool:
            if other.seq < claim.seq and not timeline.finder.cleared(other):
                return False  # or a write could test a guess at what is above its clearance
            margin = timeline.authority.compare(other, claim) or claim.said_at - other.said_at
            if margin > 0:
                return self.objection(other) is None
            return margin == 0 and with_ties and not self._loses(other, False)

        if not self.any_clash(claim):
            return None
        if (key := (claim.seq, with_ties)) not in self._objections:
            self._objections[key] = None  # approvals can rank claims in a circle
            self._objections[key] = self._search(claim, opposes)
        return self._objections[key]


class WeighingBySearch(Weighing):
    """Follows the consequences of one claim at a time."""

    def __init__(self, timeline: Timeline, at: Instant, meter: Meter | None) -> None:
        super().__init__(timeline, at)
        self._program, self._meter = timeline.finder.program, meter
        self._cleared: set[Key] = set()
        self._clashes: dict[int, Clash | None] = {}

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        seed = Step.stated(claim)
        if seed.predicate not in self._program.risky or seed.key in self._cleared:
            return None
        if claim.seq not in self._clashes:
            found = find_clash(self._standing, seed, self._sameness, cleared=self._cleared)
            self._clashes[claim.seq] = found
        return self._clashes[claim.seq]

    @cached_property
    def _standing(self) -> Solver:
        return self._solver(lambda claim: True)

    @cached_property
    def _sameness(self) -> Sameness:
        return Sameness(by_proof(self._standing), self._timeline.finder.lies_within)

    def _solver(self, admits: Admits) -> Solver:
        base = standing_base(self._timeline, self._at, admits)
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
