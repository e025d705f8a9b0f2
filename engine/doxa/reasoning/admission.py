"""The effect of a new claim, found by comparing the beliefs before and after it."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.enums import Outcome, Status
from doxa.model.records import Admission, Check, Fact
from doxa.model.rows import ClaimRow
from doxa.model.time import DAWN, NEVER, Instant
from doxa.reasoning.check import check, undeclared
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.rivalry.group import Side
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.world import World

_UNBELIEVED = {Status.HELD: Outcome.HELD, Status.DISPUTED: Outcome.DISPUTED}


def assess(before: World, after: World, claim: ClaimRow) -> Admission:
    """Both worlds are at the present, and only `after` has the claim."""
    presenter = Presenter(after)
    prior = prior_check(before, after, claim)
    fact = presenter.fact(claim)
    displaced = _displaced(before.timeline, after.timeline, claim)
    outcome = _outcome(before, presenter, claim, fact, displaced)
    beaten = presenter.facts(displaced)
    superseded = () if outcome is Outcome.DISPUTED else beaten
    premises = (after.finder.ledger.claim(each.id) for each in prior.facts if prior.veto)
    shaken = {each.id: each for each in (*beaten, *presenter.facts(filter(None, premises)))}
    unseated = [f for f in shaken.values() if f.status in _UNBELIEVED and f not in superseded]
    declared = after.finder.schema.traits(claim.relation).declared
    warning = f"{undeclared(presenter, claim.relation)}, so it is taken as many-valued"
    return Admission(
        outcome,
        prior,
        presenter.claim(claim),
        fact,
        superseded,
        tuple(unseated),
        () if declared else (warning,),
    )


def prior_check(before: World, after: World, claim: ClaimRow) -> Check:
    """The first contradiction in the time that a claim covers, or else the verdict at its start."""
    triple, first = (claim.subject, claim.relation, claim.value), None
    for at in _instants(before, after, claim):
        result = check(Presenter(before.at_instant(at)), triple, claim.negated)
        if result.veto:
            return result
        first = result if first is None else first
    assert first is not None
    return first


def _instants(before: World, after: World, claim: ClaimRow) -> Iterator[Instant]:
    """The claim's start, then each instant in its life at which what bears on it changes."""
    life = after.timeline.life(claim)
    start, end = life.start, life.end
    if after.finder.schema.traits(claim.relation).timeless:
        start, end = before.at, NEVER
    elif claim.until is not None and claim.until <= claim.start:
        start = end = claim.until - 1
    elif not after.finder.authority.counts(claim):
        end = NEVER if claim.until is None else claim.until
    yield start
    while (start := before.at_instant(start).next_change()) < end:
        yield start


def _displaced(before: Timeline, after: Timeline, claim: ClaimRow) -> list[ClaimRow]:
    """The rivals that stand for less time than they did."""
    return [
        other.claim
        for group, entry in after.finder.memberships(claim)
        for other in group.entries
        if other.side != entry.side
        and after.finder.cleared(other.claim)
        and _may_be_displaced(after, other.claim, claim)
        and group.opposed(entry.side, other.side)
        and _length(after, other.claim) < _length(before, other.claim)
    ]


def _may_be_displaced(after: Timeline, rival: ClaimRow, claim: ClaimRow) -> bool:
    return rival.ruled or after.life(rival).end >= after.life(claim).start


def _length(timeline: Timeline, claim: ClaimRow) -> int:
    return sum(span.end - span.start for span in timeline.spans(claim))


def _outcome(
    before: World, presenter: Presenter, claim: ClaimRow, fact: Fact, displaced: list[ClaimRow]
) -> Outcome:
    after = presenter.world
    if fact.status in _UNBELIEVED:
        return _UNBELIEVED[fact.status]
    if _closes(after.timeline, claim):
        return Outcome.ENDED
    past = fact.status in (Status.ENDED, Status.SUPERSEDED)
    if any(
        before.believes(rival) and not after.believes(rival) if past else True
        for rival in displaced
    ):
        return Outcome.SUPERSEDED
    life = after.timeline.life(claim)
    if life.start < life.end:
        at = max(life.start, min(after.at, life.end - 1))
        told = before.at_instant(at)
        if any(told.believes(c) for c in presenter.runs.of(claim) if c.seq != claim.seq):
            return Outcome.REINFORCED
        triple = claim.subject, claim.relation, claim.value
        if (
            told.program.deriving
            and check(Presenter(told), triple, claim.negated).reason == "entailed"
        ):
            return Outcome.REINFORCED
    return Outcome.HISTORICAL if past else Outcome.ACCEPTED


def _closes(timeline: Timeline, claim: ClaimRow) -> bool:
    return claim.until is not None and any(
        timeline.life(other.claim).ended_by == claim
        for group, entry in timeline.finder.memberships(claim)
        for other in group.with_filler(entry.side.filler)
        if other.side.negated == claim.negated and timeline.finder.cleared(other.claim)
    )


def corrected_by(timeline: Timeline, claim: ClaimRow) -> list[ClaimRow]:
    """The rivals of no greater authority that are live when a claim, not yet stored, starts."""
    authority, finder = timeline.authority, timeline.finder
    at = DAWN if finder.schema.traits(claim.relation).timeless else claim.start
    rivals = {
        entry.seq: entry.claim
        for group, side in finder.groups(claim.subject, claim.relation, claim.value)
        for entry in timeline.live(group, at)
        if group.opposed(Side(side.role, side.filler, claim.negated), entry.side)
        and authority.of(entry.claim) <= authority.of(claim)
    }
    return sorted(rivals.values())
