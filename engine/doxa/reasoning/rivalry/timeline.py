"""When each claim is live, and when it stands against its rivals.

Nothing here is stored. It is derived on demand from the claims around the one asked about, so it
cannot depend on the order in which they arrived.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.time import DAWN, NEVER, Instant
from doxa.reasoning.rivalry.finder import RivalFinder
from doxa.reasoning.rivalry.group import Entry, RivalGroup


class Span(NamedTuple):
    """A half-open stretch of time, and the other claim that cut it short."""

    start: Instant
    end: Instant
    ended_by: ClaimRow | None = None


class Defeat(NamedTuple):
    rival: ClaimRow
    tied: bool


class Timeline:
    def __init__(self, finder: RivalFinder) -> None:
        self.finder = finder
        self.authority = finder.authority
        self._lives: dict[int, Span] = {}
        self._spans: dict[int, list[Span]] = {}
        self._tiers: dict[RivalGroup, list[RivalGroup]] = {}
        self._live: dict[tuple[RivalGroup, Instant], list[Entry]] = {}

    def life(self, claim: ClaimRow) -> Span:
        """When a claim is live. Empty for one that does not count."""
        if (life := self._lives.get(claim.seq)) is None:
            life = self._lives[claim.seq] = self._life(claim)
        return life

    def _life(self, claim: ClaimRow) -> Span:
        memberships = self.finder.memberships(claim)
        if not memberships or not self.authority.counts(claim):
            return Span(claim.start, claim.start)
        if memberships[0][1].start == DAWN:
            return Span(DAWN, NEVER)
        end, ended_by = NEVER if claim.until is None else claim.until, None
        for hold in self.authority.erasure_holds(claim) if claim.ruled else ():
            if hold.start is not None and hold.until is None:
                end = min(end, hold.start)
        for group, entry in memberships:
            if group.has_rivals:
                for instant, other in self._endings(group, entry):
                    if instant < end:
                        end, ended_by = instant, other
        return Span(claim.start, max(claim.start, end), ended_by)

    def _endings(self, group: RivalGroup, entry: Entry) -> Iterator[tuple[Instant, ClaimRow]]:
        claim, compare = entry.claim, self.authority.compare
        undated = claim.since_precision is None
        if claim.until is None:
            for closer in self.closers(group, entry):
                if closer.until is not None and self._may_close(closer, claim):
                    yield closer.until, closer
        if undated and (overrider := self._overrider(group, entry)):
            yield claim.start, overrider
        elif undated or claim.until is None:
            for other in self._no_weaker(group, claim).rivals_after(entry):
                rival = other.claim
                # A claim with an `until` and no `since` yields only to an open rival said later.
                binds = claim.until is None or (
                    rival.until is None and rival.said_at > claim.said_at
                )
                if binds and compare(rival, claim) >= 0 and self._takes_effect(rival):
                    yield other.start, rival
                    break

    def closers(self, group: RivalGroup, entry: Entry) -> Iterator[ClaimRow]:
        """The claims whose `until` would close this open one, if they had the authority."""
        claim = entry.claim
        for other in group.closers(entry.side):
            closer = other.claim
            both_undated = claim.since_precision is None and closer.since_precision is None
            if closer.until is not None and (
                claim.start < closer.until or (both_undated and claim.said_at < closer.said_at)
            ):
                yield closer

    def _may_close(self, closer: ClaimRow, claim: ClaimRow) -> bool:
        authority = self.authority
        return authority.counts(closer) and (
            authority.of(closer) >= authority.of(claim) or authority.approved_over(closer, claim)
        )

    def _overrider(self, group: RivalGroup, entry: Entry) -> ClaimRow | None:
        """The rival that an undated claim yields to from its very start."""
        for other in self._no_weaker(group, entry.claim).backdated_rivals(entry):
            if self.authority.compare(other.claim, entry.claim) >= 0:
                return other.claim
        return None

    def _takes_effect(self, claim: ClaimRow) -> bool:
        if claim.since_precision is not None:
            return True
        if claim.until is not None and claim.until <= claim.start:
            return False
        return not any(
            self._overrider(*membership) for membership in self.finder.memberships(claim)
        )

    def spans(self, claim: ClaimRow) -> list[Span]:
        """When a claim stands: it is live, and beats every live rival."""
        if (spans := self._spans.get(claim.seq)) is None:
            life = self.life(claim)
            spans = (
                [life] if life.start < life.end and not self.finder.links.overruler(claim) else []
            )
            for hold in self.authority.erasure_holds(claim) if claim.ruled else ():
                if hold.start is not None and hold.until is not None:
                    spans = without(spans, Span(hold.start, hold.until))
            for defeat in self.defeats(claim):
                spans = without(spans, self.life(defeat.rival), defeat.rival)
                if not spans:
                    break
            self._spans[claim.seq] = spans
        return spans

    def stands(self, claim: ClaimRow, at: Instant) -> bool:
        life = self.life(claim)
        if not life.start <= at < life.end:
            return False
        return any(span.start <= at < span.end for span in self.spans(claim))

    def defeats(self, claim: ClaimRow) -> Iterator[Defeat]:
        """The rivals that beat or tie a claim at some time in its life."""
        life = self.life(claim)
        for group, entry in self.finder.memberships(claim) if life.start < life.end else ():
            if group.has_rivals:
                strong = self._no_weaker(group, claim)
                for other in strong.during(entry.start, life.end, self._end, unless=entry.side):
                    margin = self._margin(other, entry)
                    if margin >= 0 and group.opposed(entry.side, other.side):
                        yield Defeat(other.claim, margin == 0)

    def defeat(self, claim: ClaimRow, at: Instant) -> Defeat | None:
        """The strongest rival that beats or ties a claim at an instant."""
        found = None
        for group, entry in self.finder.memberships(claim):
            for other in self._strongest_first(group, at):
                margin = self._margin(other, entry)
                if margin >= 0 and group.opposed(entry.side, other.side):
                    if margin > 0:
                        return Defeat(other.claim, False)
                    found = Defeat(other.claim, True)
                    break
        return found

    def live(self, group: RivalGroup, at: Instant) -> list[Entry]:
        """The entries that are live at an instant, strongest first."""
        if (live := self._live.get((group, at))) is None:
            live = list(group.during(at, at + 1, self._end))[::-1]
            if len(live) > 1:
                live.sort(key=lambda each: (self._rank(each.claim), each.start), reverse=True)
            self._live[group, at] = live
        return live

    def _strongest_first(self, group: RivalGroup, at: Instant) -> Iterable[Entry]:
        """As `live`, though a long group is read only as far as it is asked."""
        if not group.is_long:
            return self.live(group, at)
        if group not in self._tiers:
            ranks = sorted({self._rank(entry.claim) for entry in group.active}, reverse=True)
            self._tiers[group] = [group.part(r, partial(self._has_rank, r)) for r in ranks]
        return (each for tier in self._tiers[group] for each in tier.during(at, at + 1, self._end))

    def _rank(self, claim: ClaimRow) -> tuple[bool, float]:
        return claim.ruled, self.authority.of(claim)

    def _has_rank(self, rank: tuple[bool, float], claim: ClaimRow) -> bool:
        return self._rank(claim) == rank

    def _no_weaker(self, group: RivalGroup, claim: ClaimRow) -> RivalGroup:
        """The part of a long group that could end a claim or beat it."""
        if not group.is_long:
            return group
        least, weight = self.authority.of(claim), self.authority.of
        return group.part(least, lambda other: other.ruled or weight(other) >= least)

    def _end(self, claim: ClaimRow) -> Instant:
        life = self.life(claim)
        return life.end if life.start < life.end else DAWN

    def _margin(self, one: Entry, other: Entry) -> float:
        return self.authority.compare(one.claim, other.claim) or one.start - other.start


def without(spans: list[Span], gap: Span, rival: ClaimRow | None = None) -> list[Span]:
    pieces = [
        piece
        for span in spans
        for piece in (
            (span,)
            if gap.end <= span.start or span.end <= gap.start
            else (Span(span.start, gap.start, rival), span._replace(start=gap.end))
        )
    ]
    return [piece for piece in pieces if piece.start < piece.end]
