"""The facts that lead to and from an entity, of which a large one gives only the likely few."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import NEVER, Instant
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.listing import entailments
from doxa.recall.search import Search

_SMALL_ENTITY = 40
_PER_SLOT = 12
_PAGE = 100
_MOST_READ = 5000
# A few of the claims that cannot be given go to the gate, so that it can report them.
_MOST_UNUSABLE = 12


class Edges:
    def __init__(self, search: Search) -> None:
        self._search, self._world, self._ledger = search, search.world, search.snapshot.db.claims
        self._schema = search.snapshot.setup.schema
        self._cleared = search.world.finder.cleared
        self._enough = _PER_SLOT + search.request.k

    def is_constraint(self, relation: Term, negated: bool) -> bool:
        return self._schema.is_constraint(relation, negated)

    def leaving(self, entity: Term, likely: Iterable[Term]) -> list[ClaimRow]:
        claims = list(
            islice(filter(self._cleared, self._ledger.about(entity, _SMALL_ENTITY)), _SMALL_ENTITY)
        )
        if len(claims) < _SMALL_ENTITY:
            return claims
        return [claim for relation in likely for claim in self._slot(entity, relation)]

    def arriving(self, entity: Term, relations: Iterable[Term]) -> Iterator[ClaimRow]:
        for relation in relations:
            yield from self._samples(relation=relation, value=entity)

    def constraints(self, entity: Term, relations: Iterable[Term]) -> Iterator[ClaimRow]:
        """Not a sample: all of the latest `_MOST_READ` on each relation."""
        for relation in relations:
            if self.is_constraint(relation, negated=True):
                only = {} if self.is_constraint(relation, negated=False) else {"negated": 1}
                yield from self._latest(NEVER, None, subject=entity, relation=relation, **only)

    def entailed(
        self, subject: Term | None, relations: Sequence[Term], value: Term | None = None
    ) -> Iterator[Step]:
        program = self._world.program
        for predicate in program.named if program.deriving else ():
            if predicate in program.deriving and predicate.relation in relations:
                steps = entailments(self._world, predicate, subject, value)
                yield from islice((step for step in steps if step.claim is None), self._enough)

    def _slot(self, entity: Term, relation: Term) -> list[ClaimRow]:
        past = self._search.question.past
        if past is not None:
            tiers = self._search.tiers
            then = (
                self._latest(past.end, tier, subject=entity, relation=relation) for tier in tiers
            )
            return [
                *(c for each in then for c in islice(each, self._enough)),
                *self._slot_now(entity, relation),
            ]
        return self._slot_now(entity, relation)

    def _slot_now(self, entity: Term, relation: Term) -> list[ClaimRow]:
        if not self._schema.traits(relation).functional:
            return list(self._samples(subject=entity, relation=relation))
        # The value that holds, however many later ones are held or still to come.
        snapshot, at = self._search.snapshot, self._world.at
        world = snapshot.world(at, snapshot.visibility(), focus=at + 1)
        group = world.finder.groups(entity, relation, entity)[0][0]
        live = (entry.claim for entry in world.timeline.live(group, world.at))
        latest = self._latest(NEVER, None, subject=entity, relation=relation)
        return [*islice(filter(self._cleared, live), self._enough), *islice(latest, _MOST_UNUSABLE)]

    def _samples(self, **equal: object) -> Iterator[ClaimRow]:
        for tier in self._search.tiers:
            yield from self._sample(self._latest(NEVER, tier, **equal))

    def _sample(self, claims: Iterable[ClaimRow]) -> Iterator[ClaimRow]:
        """Enough usable claims to fill the result. What is over or barred takes no place."""
        usable = unusable = 0
        for claim in claims:
            if self._is_usable(claim):
                usable += 1
                yield claim
                if usable == self._enough:
                    return
            elif (unusable := unusable + 1) <= _MOST_UNUSABLE:
                yield claim

    def _is_usable(self, claim: ClaimRow) -> bool:
        search = self._search
        allowed = not search.bars_any or search.allowed[search.catalog.position(claim.seq)]
        return bool(allowed) and self._world.shows(claim)

    def _latest(
        self, before: Instant, sources: list[str] | None, **equal: object
    ) -> Iterator[ClaimRow]:
        for offset in range(0, _MOST_READ, _PAGE):
            page = self._ledger.latest(_PAGE, offset, before, sources, **equal)
            yield from filter(self._cleared, page)
            if len(page) < _PAGE:
                return
