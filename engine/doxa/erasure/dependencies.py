"""Which claims bear on each other's standing, at any time at all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import inf

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.time import Instant
from doxa.reasoning.closure.closure import closure_of
from doxa.reasoning.closure.conflicts import Breaches, Conflict
from doxa.reasoning.closure.cores import entry_of
from doxa.reasoning.closure.joins import OverflowedError
from doxa.reasoning.closure.tables import Entry
from doxa.reasoning.inference.solver import support
from doxa.reasoning.rivalry.finder import RivalFinder
from doxa.reasoning.rivalry.group import RivalGroup
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.weighing import WeighingBySearch
from doxa.tenant.closures import LEAST_STEPS
from doxa.tenant.snapshot import Snapshot

# Each search finds one clash, and the next leaves out one of its premises.
_MOST_SEARCHES = 64


class _AllAtOnce(Timeline):
    """Claims stand whatever their dates, so any clash that ever arises arises here."""

    def __init__(self, finder: RivalFinder, admits: Callable[[ClaimRow], bool]) -> None:
        super().__init__(finder)
        self._admits = admits

    def stands(self, claim: ClaimRow, at: Instant) -> bool:
        return self.authority.counts(claim) and self._admits(claim)


class _OvertakenError(Exception):
    """Stops a search, because the closure can now answer."""


class Dependencies:
    def __init__(self, snapshot: Snapshot, at: Instant) -> None:
        self.world = world = snapshot.world(at)
        self._finder = world.finder
        self._most = snapshot.access.context.policy.largest_closure
        self._steps_left: float = LEAST_STEPS + snapshot.head.last_seq
        self._conflicts: dict[int, set[ClaimRow]] | None = None
        """Once searching has cost as much: by claim, all that ever lead to a clash with it."""
        self._ever = self._all_at_once(lambda claim: True)
        self._opponents: dict[int, set[ClaimRow]] = {}
        self._refinements = {family.along for family in world.program.refined}

    def is_timeless(self, claim: ClaimRow) -> bool:
        return self._finder.schema.traits(claim.relation).timeless

    def around(self, claims: Iterable[ClaimRow]) -> Iterator[ClaimRow]:
        """The claims whose standing may depend on any of these."""
        groups, entities = set[RivalGroup](), set[Term]()
        for claim in claims:
            groups.update(group for group, _ in self._finder.memberships(claim))
            entities.update(self._reach(claim))
        for rival in (entry.claim for group in groups for entry in group.entries):
            yield from (rival, *self._finder.links.near(rival))
        for entity in entities:
            yield from self._finder.ledger.mentions(entity)

    def turning_points(self, claim: ClaimRow) -> set[Instant]:
        """The instants at which a claim may start or stop losing a clash."""
        found = set(self._opposing(claim))
        queue = list(found)
        for opponent in queue:
            further = self._opposing(opponent) - found
            found |= further
            queue += further
        spans = (span for opponent in found for span in self.world.timeline.spans(opponent))
        return {edge for span in spans for edge in (span.start, span.end)}

    def _reach(self, claim: ClaimRow) -> set[Term]:
        """The entities whose claims this one can affect from outside their rival groups."""
        identity = self._finder.identity
        partners = self._clashing(claim, lambda other: True)
        if not (partners or claim.relation in self.world.program.links):
            return set()
        ends = {end for each in (claim, *partners) for end in (each.subject, each.value)}
        ends = {end for end in ends if not isinstance(end, Literal)}
        if claim.relation in self.world.program.links:
            ends |= {
                finer
                for along in self._refinements
                for end in ends
                for finer in identity.finer(identity.aliases(end)[0], along)
            }
        return {alias for end in ends for alias in identity.aliases(end)}

    def _opposing(self, claim: ClaimRow) -> set[ClaimRow]:
        """Those that it may lose a clash to."""
        compare = self._finder.authority.compare

        def no_weaker(other: ClaimRow) -> bool:
            return (compare(other, claim) or claim.said_at - other.said_at) >= 0

        if claim.seq not in self._opponents:
            self._opponents[claim.seq] = self._clashing(claim, no_weaker)
        return self._opponents[claim.seq]

    def _clashing(self, claim: ClaimRow, admits: Callable[[ClaimRow], bool]) -> set[ClaimRow]:
        """The premises of the clashes that a claim has with those admitted."""
        if self._conflicts is None:
            with suppress(_OvertakenError):
                return self._searched(claim, admits)
        assert self._conflicts is not None
        return set(filter(admits, self._conflicts.get(claim.seq, ())))

    def _searched(self, claim: ClaimRow, admits: Callable[[ClaimRow], bool]) -> set[ClaimRow]:
        partners: set[ClaimRow] = set()
        exclusions = [frozenset[int]()] if self._ever.any_clash(claim) else []
        for searches, excluded in enumerate(exclusions):
            if searches == _MOST_SEARCHES:
                break
            premises = self._one_clash(claim, admits, excluded)
            partners.update(premises)
            narrower = {excluded | {each.seq} for each in premises if each.seq != claim.seq}
            exclusions += narrower.difference(exclusions)
        return partners

    def _one_clash(
        self, claim: ClaimRow, admits: Callable[[ClaimRow], bool], excluded: frozenset[int]
    ) -> list[ClaimRow]:
        weighing = self._all_at_once(lambda other: other.seq not in excluded and admits(other))
        clash = weighing.any_clash(claim)
        return support(clash.premises) if clash else []

    def _all_at_once(self, admits: Callable[[ClaimRow], bool]) -> WeighingBySearch:
        return WeighingBySearch(_AllAtOnce(self._finder, admits), self.world.at, self._count)

    def _count(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            self._steps_left = inf
            with suppress(OverflowedError):  # then the search goes on
                self._conflicts = self._all_conflicts()
                raise _OvertakenError

    def _all_conflicts(self) -> dict[int, set[ClaimRow]]:
        finder, claims = self._finder, dict[Entry, list[ClaimRow]]()
        program = finder.program.toward_clashes()
        for relation in sorted({predicate.relation for predicate in program.risky}):
            for claim in filter(finder.authority.counts, finder.find(relation, None, None)):
                claims.setdefault(entry_of(claim), []).append(claim)
        # Names that are one at some time may be two at another.
        apart = closure_of(program, (), self._most)
        breaches = Breaches(closure_of(program, claims, self._most), finder.lies_within, apart)
        known: dict[Entry, Conflict] = {}
        for breach in list(breaches.find()):
            breaches.conflict(breach, known)
        groups = ({c for fact in each.stated for c in claims[fact]} for each in set(known.values()))
        return {claim.seq: group for group in groups for claim in group}
