"""Matches an ending, such as "I got laid off", to the fact on record that it ends."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from dateutil.relativedelta import relativedelta

from doxa.extraction.open_endings import OpenEnding, Recorded, with_endings
from doxa.model.enums import Sensitivity
from doxa.model.extraction import Held
from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.terms import Term, name_key
from doxa.model.time import DAWN, DAY, SECOND, Instant, Precision, Time, instant_of, moment
from doxa.model.vocabulary import OWL
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.rivalry.timeline import Span
from doxa.records.drafts import Details
from doxa.sleep.facts.vetting import Vetted
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.visibility import Visibility
from doxa.tenant.writer import Writer

_LENGTHS = {
    Precision.YEAR: relativedelta(years=1),
    Precision.MONTH: relativedelta(months=1),
    Precision.DAY: relativedelta(days=1),
    Precision.INSTANT: relativedelta(),
}


def fitted_to_record(
    snapshot: Snapshot, seen: Visibility, draft: ClaimRow, said: Details, at: Instant
) -> Details:
    """The statement, with an end that agrees with its words and with what was said before `at`."""
    if said.until is None or said.since is not None or said.negated:
        return said
    if not (lives := _lives(snapshot, seen, draft)):
        return said
    claim, life = max(lives, key=lambda each: each[1].end)
    earliest, latest = _allowed(said.until, at)
    if earliest <= life.end <= latest.instant:
        # "I left last month" repeats "I'm leaving", and "I used to" any end at all.
        return said._replace(until=_end_of(claim, life))
    if any(c.until is not None and span.end > max(at, said.until.instant) for c, span in lives):
        # It ends sooner than was planned, and only a rival cuts a bounded claim short.
        return said._replace(negated=True, since=said.until, until=None)
    if any(said.until.instant <= span.start < latest.instant for _, span in lives):
        # "I left in May" does not mean the 1st, if it still held on the 10th.
        return said._replace(until=latest)
    return said


def _lives(snapshot: Snapshot, seen: Visibility, draft: ClaimRow) -> list[tuple[ClaimRow, Span]]:
    """The earlier claims of the same thing that were ever live."""
    timeline = snapshot.world(visible=seen).timeline
    alike = filter(seen, snapshot.db.claims.claims(draft.relation, draft.subject, draft.value))
    lives = ((c, timeline.life(c)) for c in alike if not c.negated and c.said_at < draft.said_at)
    lived = ((claim, life) for claim, life in lives if life.start < life.end)
    return [(claim, life) for claim, life in lived if seen(life.ended_by or claim)]


def _allowed(until: Time, at: Instant) -> tuple[Instant, Time]:
    """The earliest and the latest end that the words allow. Ending "now" may be any time ago."""
    first, precision, offset = until
    if first > at:
        return first, until
    now, shift = Time(at, offset=offset), (offset or 0) * SECOND
    same_day = (first + shift) // DAY == (at + shift) // DAY
    if same_day and precision in (Precision.DAY, Precision.INSTANT):
        return DAWN, now
    last = instant_of(moment(first, offset=offset) + _LENGTHS[precision])
    return first, until._replace(instant=last) if last <= at else now


def _end_of(claim: ClaimRow, life: Span) -> Time:
    ender = life.ended_by or claim
    if ender.until == life.end:
        return Time.stored(life.end, ender.until_precision, ender.until_offset)
    return Time.stored(life.end, ender.since_precision, ender.since_offset)


# For this long, "my dog died" may be told again of the same dog, and is not taken for the other.
_STILL_NEWS = 30 * DAY


def settled(
    writer: Writer, row: EpisodeRow, vetted: Sequence[Vetted], endings: Sequence[OpenEnding]
) -> Sequence[Vetted]:
    """A turn's proposals, with those of its open endings that fit one value."""
    if not endings:
        return vetted
    # The record must include the claims of this transaction.
    writer.next_revision()
    sound = [each.proposal for each in vetted if each.objection is None]
    proposals = with_endings(sound, endings, cache(partial(_record, writer, row)))
    return [*(Vetted(each, None) for each in proposals), *(v for v in vetted if v.objection)]


def may_end(writer: Writer, row: EpisodeRow, fact: Held) -> bool:
    """Whether the fact held when the turn was said, and is one that the turn may bear on."""
    writer.next_revision()
    record = _record(writer, row, fact.subject, fact.relation)
    return any(each.may_end for each in record if name_key(each.value) == name_key(fact.value))


def _record(writer: Writer, row: EpisodeRow, subject: str, relation: str) -> list[Recorded]:
    # Turns that share one timestamp have their claims just after it.
    seen = informing(writer, row, Resolver(writer).relation(relation))
    world = writer.world(row.at + row.seq, seen)
    presenter, record = Presenter(world), []
    for value, claims in _claims_by_value(writer, subject, relation).items():
        spans = [
            span for claim in filter(seen.cleared, claims) for span in world.timeline.spans(claim)
        ]
        begun = [span for span in spans if span.start <= world.at]
        if lately := [span for span in begun if span.end > row.at - _STILL_NEWS]:
            usable = list(filter(seen, claims))
            record.append(
                Recorded(
                    value=presenter.words(value),
                    first_day=moment(min(span.start for span in lately)).date().isoformat(),
                    may_end=any(map(world.believes, usable)),
                    quotes=tuple(each.quote for each in usable if each.quote),
                )
            )
    return record


def _claims_by_value(writer: Writer, subject: str, relation: str) -> dict[Term, list[ClaimRow]]:
    resolver = Resolver(writer)
    holder, predicate = resolver.subject(subject), resolver.relation(relation)
    claims = list(writer.db.claims.claims(predicate, holder, None))
    if writer.setup.schema.graph.is_a(predicate, OWL + "SymmetricProperty"):
        claims += writer.db.claims.claims(predicate, None, holder)
    by_value: dict[Term, list[ClaimRow]] = {}
    for claim in (each for each in claims if not each.negated):
        other = claim.value if claim.subject == holder else claim.subject
        by_value.setdefault(other, []).append(claim)
    return by_value


def informing(snapshot: Snapshot, row: EpisodeRow, relation: Term) -> Visibility:
    """The claims that may shape one drawn from an episode, whose readers will see the result."""
    usual = snapshot.setup.schema.traits(relation).sensitivity
    return snapshot.visibility().informing(
        max(usual, Sensitivity(row.sensitivity or usual)), row.scope
    )
