"""Forgetting never makes anything believed: what an erased claim held down stays down.

The beliefs around the erased claims are compared before and after, and each gain is taken back by
a ruling that holds nothing but two instants.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doxa.model.enums import RulingKind
from doxa.model.rows import ClaimRow, RulingRow
from doxa.model.time import Instant
from doxa.model.vocabulary import SAME_AS
from doxa.reasoning.solver import support
from doxa.reasoning.timeline import Span, without
from doxa.reasoning.world import World
from doxa.storage.tables import RULINGS
from doxa.tenant.writer import Writer


class Aftermath:
    def __init__(self, writer: Writer, erased: Sequence[ClaimRow]) -> None:
        """To be made while the claims are still there."""
        self._writer = writer
        world, gone = writer.world(), {claim.seq for claim in erased}
        self._since = min((claim.revision for claim in erased), default=0)
        self._edges = {edge for claim in erased for edge in world.timeline.life(claim)[:2]}
        near = {c.seq: c for claim in erased for c in _near(world, claim) if c.seq not in gone}
        self._before = {
            seq: (world.timeline.life(claim), self._believed(world, claim))
            for seq, claim in near.items()
            if world.docket.court.counts(claim)
        }
        # A correction outlives its maker, so one that had already lapsed must not be left.
        court, makers = world.docket.court, [claim.id for claim in erased]
        self._lapsed = [
            ruling
            for ruling in RULINGS.among(writer.db, "made_by", makers)
            if (corrected := writer.ledger.claim(ruling.claim)) and not court.retracted(corrected)
        ]

    def restore(self) -> None:
        """To be called once they are gone."""
        writer = self._writer
        for ruling in self._lapsed:
            writer.db.execute(
                "DELETE FROM rulings WHERE claim = ? AND made_by = ?",
                (ruling.claim, ruling.made_by),
            )
        writer.altered.update(
            c.seq for c in writer.ledger.among("id", [r.claim for r in self._lapsed])
        )
        horizon = writer.next_seq()
        # Each round's rulings can free a claim that the last round's gains were holding down.
        while gains := list(self._gains()):
            RULINGS.insert(
                writer.db,
                (
                    RulingRow(
                        claim.id,
                        RulingKind.ERASURE.value,
                        None,
                        horizon,
                        max(claim.revision, self._since),
                        writer.head.recorded_at,
                        start,
                        until,
                    )
                    for claim, start, until in gains
                ),
            )
            writer.altered.update(claim.seq for claim, _, _ in gains)

    def _gains(self) -> Iterator[tuple[ClaimRow, Instant, Instant | None]]:
        self._writer.forget_lookups()
        world = self._writer.world()
        for claim in self._writer.ledger.among("seq", list(self._before)):
            life, believed = self._before[claim.seq]
            if world.timeline.life(claim).end > life.end and not self._is_timeless(claim):
                yield claim, life.end, None
                continue
            gained = self._believed(world, claim)
            for span in believed:
                gained = without(gained, span)
            yield from ((claim, span.start, span.end) for span in gained)

    def _is_timeless(self, claim: ClaimRow) -> bool:
        return self._writer.setup.schema.traits(claim.relation).timeless

    def _believed(self, world: World, claim: ClaimRow) -> list[Span]:
        spans = world.timeline.spans(claim)
        if not world.program.risky:
            return spans
        pieces = (
            Span(*piece)
            for start, end, _ in spans
            for piece in pairwise(
                sorted({start, end, *(e for e in self._edges if start < e < end)})
            )
        )
        return [
            piece
            for piece in pieces
            if not world.at_instant(max(piece.start, min(world.at, piece.end - 1))).objection(claim)
        ]


def _near(world: World, claim: ClaimRow) -> Iterator[ClaimRow]:
    """The claims whose standing may depend on this one."""
    docket = world.docket
    for contest, _ in docket.seats(claim):
        yield from (entry.claim for entry in contest.entries)
    life = world.timeline.life(claim)
    then = world.at_instant(max(life.start, min(world.at, life.end - 1)))
    clash = then.any_clash(claim) if world.timeline.stands(claim, then.at) else None
    if clash is not None:
        yield from support(clash.premises)
    if clash is not None or claim.relation == SAME_AS:
        ends = (alias for end in claim[2:5:2] for alias in docket.identity.aliases(end))
        yield from (other for end in ends for other in docket.ledger.mentions(end))
