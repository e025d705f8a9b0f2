"""Forgetting never makes anything believed: what an erased claim held down stays down.

The beliefs around the erased claims are compared before and after, and each gain is taken back by
a ruling that holds nothing but two instants.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from doxa.erasure.dependencies import Dependencies
from doxa.model.enums import RulingKind
from doxa.model.rows import ClaimRow, RulingRow
from doxa.model.time import Instant
from doxa.reasoning.rivalry.timeline import Span, without
from doxa.reasoning.world import World
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

Hold = tuple[Instant, Instant | None]
"""When a claim must not be believed. With no end, it is where the claim's life stops."""


def keep_beliefs_suppressed(
    writer: Writer, before: Snapshot, erased: Sequence[ClaimRow], ontology_changed: bool
) -> None:
    """`writer` no longer has the erased claims, and `before` still does."""
    if erased or ontology_changed:
        _drop_lapsed_corrections(writer, before, erased)
        _Suppression(writer, before, erased).settle(ontology_changed)


def _drop_lapsed_corrections(writer: Writer, before: Snapshot, erased: Sequence[ClaimRow]) -> None:
    """A correction outlives the claim that made it, so one that had lapsed must not be left."""
    authority = before.world().authority
    for ruling in writer.db.rulings.among("corrected_by", [claim.id for claim in erased]):
        corrected = before.db.claims.claim(ruling.claim)
        if corrected is not None and not authority.retracted(corrected):
            writer.drop_correction(corrected, str(ruling.corrected_by))


class _Suppression:
    def __init__(self, writer: Writer, before: Snapshot, erased: Sequence[ClaimRow]) -> None:
        self._writer = writer
        self._before = before
        self._was = Dependencies(before, writer.now)
        self._erased = erased
        self._gone = {claim.seq for claim in erased}
        # The rulings are dated back to the erased claims, for questions with `known_at`.
        self._since = min((claim.revision for claim in erased), default=0)
        self._watched: dict[int, ClaimRow] = {}
        """The claims whose standing may have changed, as they were."""

    def settle(self, everywhere: bool) -> None:
        """A claim that is lost or held back can free another, so this goes on until none does."""
        if everywhere:
            self._watch(self._before.db.claims.scan())
        self._watch(self._was.around(self._erased))
        while self._watched and self._take_back_gains():
            pass

    def _watch(self, claims: Iterable[ClaimRow]) -> bool:
        """Gives whether any of them is new."""
        counts, known = self._was.world.authority.counts, len(self._watched)
        for claim in claims:
            if claim.seq not in self._gone and counts(claim):
                self._watched.setdefault(claim.seq, claim)
        return len(self._watched) > known

    def _take_back_gains(self) -> bool:
        """Gives whether another round is needed."""
        writer = self._writer
        now = Dependencies(writer, writer.now)
        gains, changed = list[tuple[ClaimRow, Hold]](), list[ClaimRow]()
        claims, was, old = (
            writer.db.claims.among("seq", list(self._watched)),
            self._was,
            self._watched,
        )
        edges = {c.seq: was.turning_points(old[c.seq]) | now.turning_points(c) for c in claims}
        believed = _believed(now.world, claims, edges)
        old_believed = _believed(was.world, [old[claim.seq] for claim in claims], edges)
        for claim in claims:
            spans = believed[claim.seq], old_believed[claim.seq]
            erasure_holds, differs = self._compare(claim, now, *spans)
            gains += ((claim, hold) for hold in erasure_holds)
            if differs:
                changed.append(claim)
        if gains:
            self._rule(gains)
            return True
        return self._watch(self._neighbours(changed, now))

    def _neighbours(self, changed: list[ClaimRow], now: Dependencies) -> Iterator[ClaimRow]:
        yield from self._was.around(self._watched[claim.seq] for claim in changed)
        yield from self._before.db.claims.among("seq", [claim.seq for claim in now.around(changed)])

    def _compare(
        self, claim: ClaimRow, now: Dependencies, believed: list[Span], old_believed: list[Span]
    ) -> tuple[list[Hold], bool]:
        """The holds that take back what a claim has gained, and whether it stands otherwise."""
        was, old = self._was, self._watched[claim.seq]
        life, old_life = now.world.timeline.life(claim), was.world.timeline.life(old)
        if life.end > old_life.end and not now.is_timeless(claim):
            return [(old_life.end, None)], True
        gained, lost = _minus(believed, old_believed), _minus(old_believed, believed)
        erasure_holds: list[Hold] = [(span.start, span.end) for span in gained]
        return erasure_holds, bool(lost) or life.end != old_life.end

    def _rule(self, gains: list[tuple[ClaimRow, Hold]]) -> None:
        writer, kind = self._writer, RulingKind.ERASURE.value
        horizon, recorded_at = writer.next_seq(), writer.head.recorded_at
        ruling = RulingRow("", kind, None, horizon, 0, recorded_at)
        writer.add_rulings(
            [
                (
                    c,
                    ruling._replace(
                        claim=c.id, revision=max(c.revision, self._since), start=a, until=b
                    ),
                )
                for c, (a, b) in gains
            ]
        )


def _believed(
    world: World, claims: list[ClaimRow], edges: dict[int, set[Instant]]
) -> dict[int, list[Span]]:
    """A clash can begin or end only at one of a claim's `edges`. With none, it has no clash."""
    spans = world.timeline.spans
    believed = {claim.seq: [] if edges[claim.seq] else spans(claim) for claim in claims}
    pieces = [
        (piece, claim)
        for claim in claims
        for span in (spans(claim) if edges[claim.seq] else ())
        for piece in _cut(span, edges[claim.seq])
    ]
    # In order of time, so that a closure is moved through it once.
    for piece, claim in sorted(pieces, key=lambda each: each[0].start):
        if not world.at_instant(piece.start).objection(claim):
            believed[claim.seq].append(piece)
    return believed


def _cut(span: Span, edges: set[Instant]) -> Iterator[Span]:
    inside = sorted(edge for edge in edges if span.start < edge < span.end)
    return (Span(start, end) for start, end in pairwise([span.start, *inside, span.end]))


def _minus(spans: list[Span], others: list[Span]) -> list[Span]:
    """What is left of the spans, with those that touch made one."""
    for other in others:
        spans = without(spans, other)
    joined: list[Span] = []
    for span in spans:
        start = joined.pop().start if joined and joined[-1].end == span.start else span.start
        joined.append(Span(start, span.end))
    return joined
