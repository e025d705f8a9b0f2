"""Claims grouped into facts, and where each fact stands at an instant."""

from __future__ import annotations

from typing import NamedTuple

from doxa.model.enums import Status
from doxa.model.rows import ClaimRow
from doxa.model.time import DAWN, NEVER
from doxa.reasoning.inference.solver import Clash, support
from doxa.reasoning.rivalry.group import Entry, RivalGroup, Side
from doxa.reasoning.rivalry.timeline import Span, Timeline
from doxa.reasoning.world import World

Run = list[ClaimRow]
"""The claims of one fact, in order of arrival: they say the same, and their lives join up."""


class Standing(NamedTuple):
    status: Status
    span: Span
    rival: ClaimRow | None = None
    """The claim that superseded it, beats it or ties with it."""
    clash: Clash | None = None


class Runs:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._authority = timeline.authority
        self._runs: dict[int, Run] = {}

    def of(self, claim: ClaimRow) -> Run:
        if claim.seq not in self._runs:
            for group, entry in self._timeline.finder.memberships(claim)[:1]:
                if len(group.entries) > 1:
                    self._group(group, entry.side, self._timeline.finder.cleared(claim))
        return self._runs.setdefault(claim.seq, [claim])

    def _group(self, group: RivalGroup, side: Side, cleared: bool) -> None:
        """A claim above the clearance is no part of a fact that the reader can see."""
        life, clears = self._timeline.life, self._timeline.finder.cleared
        runs: list[Run] = []
        retracted: Run = []
        untrusted: Run = []
        lifeless: Run = []
        reach = DAWN - 1
        alike = (each.claim for each in group.with_filler(side.filler) if each.side == side)
        for claim in (each for each in alike if clears(each) == cleared):
            if not self._authority.counts(claim):
                (retracted if self._authority.retracted(claim) else untrusted).append(claim)
            elif life(claim).start == life(claim).end:
                lifeless.append(claim)
            else:
                if life(claim).start > reach:
                    runs.append([])
                runs[-1].append(claim)
                reach = max(reach, life(claim).end)
        # Open claims first, so that an `until` can find the claim that it closed.
        for claim in sorted(lifeless, key=lambda each: each.until is not None):
            if home := self._home(claim, runs):
                home.append(claim)
            else:
                runs.append([claim])
        for run in (*runs, retracted, untrusted):
            run.sort()
            self._runs.update((claim.seq, run) for claim in run)

    def _home(self, claim: ClaimRow, runs: list[Run]) -> Run | None:
        """The fact that a claim which was never live belongs to."""
        life = self._timeline.life
        for run in reversed(runs):
            if claim.until is None:
                belongs = min(each.start for each in run) <= claim.start
            else:
                belongs = any(
                    life(each).ended_by == claim or life(each).end == claim.until for each in run
                )
            if belongs:
                return run
        return None

    def spans(self, run: Run) -> list[Span]:
        """When any claim of a fact stands."""
        if len(run) == 1:
            return self._timeline.spans(run[0])
        merged: list[Span] = []
        for span in sorted((s for c in run for s in self._timeline.spans(c)), key=lambda s: s[:2]):
            if not merged or span.start > merged[-1].end:
                merged.append(span)
            elif span.end > merged[-1].end or (span.end == merged[-1].end and span.ended_by):
                merged[-1] = span._replace(start=merged[-1].start)
        return merged

    def standing(self, run: Run, world: World) -> Standing:
        """Where a fact stands at the world's instant."""
        spans = self.spans(run)
        begun = [span for span in spans if span.start <= world.at]
        if begun:
            return self._in_span(run, begun[-1], world)
        if spans and not any(self._timeline.life(claim).start <= world.at for claim in run):
            return self._in_span(run, spans[0], world)
        return self._unbelieved(run, world)

    def standings(self, run: Run, world: World) -> list[Standing]:
        """One for each stretch of time in which a fact stands, or just one if there is none."""
        spans = self.spans(run)
        if len(spans) < 2:
            return [self.standing(run, world)]
        return [self._in_span(run, span, world) for span in spans]

    def _in_span(self, run: Run, span: Span, world: World) -> Standing:
        if world.program.risky:
            then = world.at_instant(max(span.start, min(world.at, span.end - 1)))
            if objected := self._objected(run, span, then):
                return objected
        if world.at < span.start:
            status = Status.SCHEDULED
        elif world.at < span.end:
            status = Status.CURRENT
        else:
            status = Status.SUPERSEDED if self._successor(run, span) else Status.ENDED
        return Standing(status, span, self._successor(run, span))

    def _objected(self, run: Run, span: Span, world: World) -> Standing | None:
        standing = None
        for claim in run:
            if self._timeline.stands(claim, world.at):
                if (objection := world.objection(claim)) is None:
                    return None
                others = support(objection.clash.premises)
                victor = next((c for c in others if self._authority.approved_over(c, claim)), None)
                status = Status.DISPUTED if objection.tied else Status.HELD
                standing = Standing(
                    Status.SUPERSEDED if victor else status, span, victor, objection[0]
                )
        return standing

    def _successor(self, run: Run, span: Span) -> ClaimRow | None:
        """The claim that ended a span, unless it only gave the fact's own `until`."""
        ender = span.ended_by
        if ender is None or ender in run:
            return None
        memberships = self._timeline.finder.memberships
        theirs: dict[RivalGroup, Entry] = dict(memberships(ender))
        opposed = (
            group in theirs and group.opposed(entry.side, theirs[group].side)
            for group, entry in memberships(run[0])
        )
        return ender if any(opposed) else None

    def _unbelieved(self, run: Run, world: World) -> Standing:
        timeline, first = self._timeline, run[0]
        if not self._authority.counts(first):
            status = Status.RETRACTED if self._authority.retracted(first) else Status.HELD
            return Standing(status, self._as_stated(first))
        lived = [(claim, life) for claim in run if (life := timeline.life(claim))[0] < life[1]]
        if not lived:
            return self._lifeless(run)
        span = Span(min(life.start for _, life in lived), max(life.end for _, life in lived))
        at = max(span.start, min(world.at, span.end - 1))
        strongest = max(
            (claim for claim, life in lived if life.start <= at < life.end),
            key=lambda claim: (self._authority.of(claim), claim.start),
        )
        defeat = timeline.defeat(strongest, at) or next(timeline.defeats(strongest), None)
        if defeat is None:
            # It is a lesser source's link, or else its rival has since been erased.
            return Standing(Status.HELD, span, timeline.finder.links.overruler(strongest))
        rival, tied = defeat
        if self._authority.approved_over(rival, strongest):
            return Standing(Status.SUPERSEDED, span, rival)
        return Standing(Status.DISPUTED if tied else Status.HELD, span, rival)

    def _lifeless(self, run: Run) -> Standing:
        first = run[0]
        life = self._timeline.life(first)
        if successor := self._successor(run, life):
            return Standing(Status.SUPERSEDED, life, successor)
        if first.until is None:
            until = life.ended_by.until if life.ended_by else None
            return Standing(Status.ENDED, Span(DAWN, life.end if until is None else until))
        unclosed = self.left_open_by(first)
        return Standing(
            Status.HELD if unclosed else Status.ENDED, Span(DAWN, first.until), unclosed
        )

    def left_open_by(self, closer: ClaimRow) -> ClaimRow | None:
        """A claim that this `until` would close if it had the authority."""
        timeline = self._timeline
        for group, entry in timeline.finder.memberships(closer):
            for other in group.with_filler(entry.side.filler):
                life = timeline.life(other.claim)
                lasts = closer.until is not None and life.end > max(life.start, closer.until)
                if lasts and other.claim.until is None and closer in timeline.closers(group, other):
                    return other.claim
        return None

    def _as_stated(self, claim: ClaimRow) -> Span:
        if self._timeline.finder.schema.traits(claim.relation).timeless:
            return Span(DAWN, NEVER)
        end = NEVER if claim.until is None else claim.until
        return Span(claim.start if claim.start < end else DAWN, end)
