"""What is believed at one instant.

A question is answered by a search from its goal. Once such searches have cost as much as the
closure would, that is built, and kept for later questions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Protocol, TypeVar

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import NEVER, Instant
from doxa.ontology.rules import Predicate, predicate_of
from doxa.reasoning.closure.joins import OverflowedError
from doxa.reasoning.closure.tables import Pair
from doxa.reasoning.closure.view import ClosureView, Place
from doxa.reasoning.inference.solver import Clash, Step
from doxa.reasoning.reasoners import Lookup, Reasoner, Search
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.weighing import Objection

Visible = Callable[[ClaimRow], bool]
Answer = TypeVar("Answer")


class Views(Protocol):
    """The closures that are kept for one reader of one revision."""

    def place(self, at: Instant) -> Place: ...

    def at_hand(self, at: Instant) -> ClosureView | None: ...

    def earned(self, at: Instant, steps: int, so_far: int) -> ClosureView | None:
        """Counts the steps of a search, and gives a view once that is the cheaper way."""


class _OvertakenError(Exception):
    """Stops a search, because a view can now answer."""


class World:
    def __init__(
        self,
        timeline: Timeline,
        at: Instant,
        visible: Visible | None = None,
        views: Callable[[], Views] | None = None,
    ) -> None:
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
        self._open_views = views
        self._views: Views | None = None
        self._view: ClosureView | None = None
        self._search: Search | None = None
        self._lookup: Lookup | None = None
        self._steps = 0
        self._steady_until = NEVER
        self._others: dict[Instant, World] = {}

    def at_instant(self, at: Instant, afresh: bool = False) -> World:
        """A world made `afresh` is not kept, for a walk through many instants."""
        if afresh:
            return World(self.timeline, at, self.visible, self._open_views)
        if at == self.at:
            return self
        if at not in self._others:
            self._others[at] = self.at_instant(at, afresh=True)
        return self._others[at]

    def next_change(self) -> Instant:
        """The first later instant at which an answer given so far might differ."""
        return min(self.finder.next_change(self.at), self._steady_until)

    def sees(self, claim: ClaimRow) -> bool:
        return self.visible is None or self.visible(claim)

    def credits(self, claim: ClaimRow) -> bool:
        """Whether a claim that stands is shown."""
        return (self.visible is None or self.visible(claim)) and self.objection(claim) is None

    def shows(self, claim: ClaimRow) -> bool:
        return self.timeline.stands(claim, self.at) and self.credits(claim)

    def believes(self, claim: ClaimRow) -> bool:
        return self.timeline.stands(claim, self.at) and self.objection(claim) is None

    def prove(self, predicate: Predicate, subject: Term, value: Term) -> Step | None:
        """Like the next three, it infers from the claims that are believed and visible."""
        return self._infer(predicate, lambda way: way.prove((predicate, subject, value)))

    def solve(
        self, predicate: Predicate, subject: Term | None, value: Term | None
    ) -> Iterable[Step]:
        """Every fact that matches, under every name, stated ones first."""
        return self._infer(predicate, lambda way: way.solve((predicate, subject, value)))

    def pairs(self, predicate: Predicate, subject: Term | None, value: Term | None) -> list[Pair]:
        """As `solve`, without the proofs."""
        return self._infer(predicate, lambda way: way.pairs((predicate, subject, value)))

    def distinct(
        self, predicate: Predicate, subject: Term | None, value: Term | None
    ) -> list[Step]:
        """Every fact that matches, once whatever its names."""
        return self._infer(predicate, lambda way: way.distinct((predicate, subject, value)))

    def suppose(self, step: Step) -> Clash | None:
        """A clash that would follow if this fact were added to the visible beliefs."""
        program = self.program.supposing(step.predicate)
        if step.predicate not in program.risky:
            return None
        return self._ask(lambda way: way.suppose(program, step))

    def objection(self, claim: ClaimRow) -> Objection | None:
        return self._ask(lambda way: way.objection(claim)) if self._is_risky(claim) else None

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash that a standing claim leads to, whoever would lose it."""
        return self._ask(lambda way: way.any_clash(claim)) if self._is_risky(claim) else None

    def needed_in_clash(self, claim: ClaimRow) -> Clash | None:
        """A clash among the standing claims that would not arise without this one."""
        return self._ask(lambda way: way.needed_in_clash(claim)) if self._is_risky(claim) else None

    def use(self, view: ClosureView) -> None:
        """Answers from this view, as long as it can be moved here."""
        self._view = view

    def _is_risky(self, claim: ClaimRow) -> bool:
        risky = self.program.risky
        return bool(risky) and predicate_of(claim.relation, claim.value, claim.negated) in risky

    def _infer(self, predicate: Predicate, question: Callable[[Reasoner], Answer]) -> Answer:
        if self.program.infers(predicate):
            return self._ask(question)
        return question(self._searcher())

    def _ask(self, question: Callable[[Reasoner], Answer]) -> Answer:
        if self._views is None and self._open_views is not None:
            self._views = self._open_views()
            self._view = self._view or self._views.at_hand(self.at)
        while True:
            if (view := self._view) is not None and self._views is not None:
                with view.lock, suppress(OverflowedError):
                    if view.move(self._views.place(self.at)):
                        return question(self._reader(view))
                self._view = None
            try:
                return question(self._searcher())
            except _OvertakenError:
                self._search = None

    def _reader(self, view: ClosureView) -> Lookup:
        lookup = self._lookup
        if lookup is None or lookup.view is not view or lookup.version != view.version:
            lookup = self._lookup = Lookup(self, view)
            self._steady_until = view.cursor.steady[1]
        return lookup

    def _searcher(self) -> Search:
        if self._search is None:
            self._search = Search(self, self._count if self._open_views else None)
        return self._search

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._view is None and self._views is not None:
            self._view = self._views.earned(self.at, steps, self._steps)
        if self._view is not None:
            raise _OvertakenError
