"""An ending is told of something on record, and must not make a second fact of it."""

from __future__ import annotations

from dateutil.relativedelta import relativedelta

from doxa.model.rows import ClaimRow
from doxa.model.time import DAWN, DAY, Instant, Precision, instant_of, moment
from doxa.reasoning.rivalry.timeline import Span
from doxa.records.drafts import Statement, Time
from doxa.tenant.snapshot import Snapshot

_LENGTHS = {
    Precision.YEAR: relativedelta(years=1),
    Precision.MONTH: relativedelta(months=1),
    Precision.DAY: relativedelta(days=1),
    Precision.INSTANT: relativedelta(),
}


def fitted_to_record(
    snapshot: Snapshot, draft: ClaimRow, said: Statement, at: Instant
) -> Statement:
    """The statement, with an end that agrees with its words and with what was said before `at`."""
    if said.until is None or said.since is not None or said.negated:
        return said
    if not (lives := _lives(snapshot, draft)):
        return said
    claim, life = max(lives, key=lambda each: each[1].end)
    earliest, latest = _allowed(said.until, at)
    if earliest <= life.end <= latest[0]:
        # "I left last month" repeats "I'm leaving", and "I used to" any end at all.
        return said._replace(until=_end_of(claim, life))
    if any(c.until is not None and span.end > max(at, said.until[0]) for c, span in lives):
        # It ends sooner than was planned, and only a rival cuts a bounded claim short.
        return said._replace(negated=True, since=said.until, until=None)
    if any(said.until[0] <= span.start < latest[0] for _, span in lives):
        # "I left in May" does not mean the 1st, if it still held on the 10th.
        return said._replace(until=latest)
    return said


def _lives(snapshot: Snapshot, draft: ClaimRow) -> list[tuple[ClaimRow, Span]]:
    """The earlier claims of the same thing that were ever live."""
    timeline = snapshot.world().timeline
    alike = snapshot.ledger.claims(draft.relation, draft.subject, draft.value)
    lives = ((c, timeline.life(c)) for c in alike if not c.negated and c.said_at < draft.said_at)
    return [(claim, life) for claim, life in lives if life.start < life.end]


def _allowed(until: Time, at: Instant) -> tuple[Instant, Time]:
    """The earliest and the latest end that the words allow. Ending "now" may be any time ago."""
    first, precision = until
    if first > at:
        return first, until
    now = at, Precision.INSTANT
    if precision in (Precision.DAY, Precision.INSTANT) and first // DAY == at // DAY:
        return DAWN, now
    last = instant_of(moment(first) + _LENGTHS[precision])
    return first, (last, precision) if last <= at else now


def _end_of(claim: ClaimRow, life: Span) -> Time:
    ender = life.ended_by or claim
    precision = ender.until_precision if ender.until == life.end else ender.since_precision
    return life.end, Precision(precision or Precision.INSTANT)
