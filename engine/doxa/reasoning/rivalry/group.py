"""The claims that might be rivals of each other, and which of them are."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.time import DAWN, Instant
from doxa.ontology.roles import Family, Roles
from doxa.ontology.rules import Limit, Role
from doxa.reasoning.rivalry.identity import Identity

# Below this many entries, looking at each costs less than indexing them.
_FEW = 8


class Side(NamedTuple):
    """What a claim says about the entity that a rival group is over."""

    role: Role
    filler: Term
    negated: bool
    in_range: bool = True
    """A value outside its datatype is held, so it must not retire a good one."""


class Entry(NamedTuple):
    start: Instant
    seq: int
    side: Side
    claim: ClaimRow


class RivalGroup:
    """The claims about one entity in one family of roles, in order of start."""

    def __init__(
        self,
        entries: list[Entry],
        counts: Callable[[ClaimRow], bool],
        family: Family,
        roles: Roles,
        identity: Identity,
    ) -> None:
        entries.sort()
        self.entries = entries
        self.active = [entry for entry in entries if counts(entry.claim)]
        self.has_rivals = len(self.active) > 1 and any(
            entry.side != self.active[0].side or entry.claim.until is not None
            for entry in self.active
        )
        """False if no claim here can end another, or beat it."""
        self.family = family
        self._roles = roles
        self._identity = identity
        self._jumps: tuple[list[int], list[int]] | None = None
        self._longer: list[int] | None = None
        self._parts: dict[object, RivalGroup] = {}
        self._by_edge: dict[Instant | None, list[ClaimRow]] | None = None
        self._backdated: list[Entry] | None = None
        self._by_filler: dict[Term, list[Entry]] | None = None
        self._closers: dict[Term, list[Entry]] = {}

    def opposed(self, one: Side, other: Side) -> bool:
        """Whether two sides cannot both hold."""
        if one.negated or other.negated:
            denial, claim = (one, other) if one.negated else (other, one)
            return (
                not claim.negated
                and denial.role in self._roles.above(claim.role)
                and (
                    claim.filler == denial.filler
                    or denial.filler in self._identity.coarser(claim.filler, self.family.along)
                )
            )
        if one.filler == other.filler:
            return self.family.has_opposites and bool(self._roles.opposition(one.role, other.role))
        return (
            one.in_range
            and other.in_range
            and self.limit(one, other) is not None
            and not self._identity.nested(one.filler, other.filler, self.family.along)
        )

    def limit(self, one: Side, other: Side) -> Limit | None:
        """The functional role that forbids both fillers, unless it would merge them instead."""
        literal = isinstance(one.filler, Literal) or isinstance(other.filler, Literal)
        if not literal and (is_blank(one.filler) or is_blank(other.filler)):
            return None
        for limit in self._roles.shared_limits(one.role, other.role):
            if literal or not limit.merges:
                return limit
        return None

    def with_filler(self, filler: Term) -> Sequence[Entry]:
        if len(self.entries) < _FEW:
            return [entry for entry in self.entries if entry.side.filler == filler]
        if self._by_filler is None:
            self._by_filler = {}
            for entry in self.entries:
                self._by_filler.setdefault(entry.side.filler, []).append(entry)
        return self._by_filler.get(filler, ())

    @property
    def is_long(self) -> bool:
        return len(self.active) >= _FEW

    def part(self, key: object, keeps: Callable[[ClaimRow], bool]) -> RivalGroup:
        """Some of the active entries, as a group that is kept under `key`."""
        if key not in self._parts:
            tools = self.family, self._roles, self._identity
            self._parts[key] = RivalGroup(self.active.copy(), keeps, *tools)
        return self._parts[key]

    def at_edge(self, instant: Instant) -> Sequence[ClaimRow]:
        """The claims that start or end at an instant."""
        if self._by_edge is None:
            self._by_edge = {}
            for *_, claim in self.entries:
                for edge in (claim.start, claim.until):
                    self._by_edge.setdefault(edge, []).append(claim)
        return self._by_edge.get(instant, ())

    def closers(self, side: Side) -> list[Entry]:
        """The entries that give an `until` for what this side says."""
        if (bounded := self._closers.get(side.filler)) is None:
            bounded = [
                each for each in self.with_filler(side.filler) if each.claim.until is not None
            ]
            self._closers[side.filler] = bounded
        return [
            entry
            for entry in bounded
            if entry.side.negated == side.negated
            and self._roles.equivalent(entry.side.role, side.role)
        ]

    def rivals_after(self, entry: Entry) -> Iterator[Entry]:
        """The rivals that start later, earliest first."""
        index = bisect_right(self.active, entry.start, key=_start)
        while index < len(self.active):
            other = self.active[index]
            if other.side == entry.side:
                index = self._next_side()[1][index]
                continue
            if self.opposed(entry.side, other.side):
                yield other
            index += 1

    def during(
        self,
        start: Instant,
        end: Instant,
        end_of: Callable[[ClaimRow], Instant],
        unless: Side | None = None,
    ) -> Iterator[Entry]:
        """The entries that are live at some time in a span, latest first, less those of a side."""
        active = self.active
        index = bisect_left(active, end, key=_start) - 1
        while index >= 0:
            if (other := active[index]).side == unless:
                index = self._next_side()[0][index] if index >= _FEW else index - 1
            elif end_of(other.claim) > start:
                yield other
                index -= 1
            else:
                index = self._last_longer(end_of)[index] if index >= _FEW else index - 1

    def _last_longer(self, end_of: Callable[[ClaimRow], Instant]) -> list[int]:
        """For each entry, the nearest before it that ends later."""
        if self._longer is None:
            ends, longer = [end_of(entry.claim) for entry in self.active], list[int]()
            for index, end in enumerate(ends):
                before = index - 1
                while before >= 0 and ends[before] <= end:
                    before = longer[before]
                longer.append(before)
            self._longer = longer
        return self._longer

    def backdated_rivals(self, entry: Entry) -> Iterator[Entry]:
        """The open rivals that were said after the entry, yet start no later."""
        if self._backdated is None:
            self._backdated = [
                each
                for each in self.active
                if each.claim.until is None and DAWN < each.start < each.claim.said_at
            ]
            self._backdated.sort(key=lambda each: -each.claim.said_at)
        for other in self._backdated:
            if other.claim.said_at <= entry.claim.said_at:
                break
            if other.start <= entry.start and self.opposed(entry.side, other.side):
                yield other

    def _next_side(self) -> tuple[list[int], list[int]]:
        """For each entry, the nearest with another side, backward and forward.

        Without these, a fact told a thousand times would cost a million comparisons.
        """
        if self._jumps is None:
            sides = [entry.side for entry in self.active]
            back, ahead = list(range(-1, len(sides) - 1)), list(range(1, len(sides) + 1))
            for index in range(1, len(sides)):
                if sides[index] == sides[index - 1]:
                    back[index] = back[index - 1]
                if sides[-index] == sides[-index - 1]:
                    ahead[-index - 1] = ahead[-index]
            self._jumps = back, ahead
        return self._jumps


def _start(entry: Entry) -> Instant:
    return entry.start
