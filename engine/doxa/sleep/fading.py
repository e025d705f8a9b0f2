"""Graduated forgetting, and the limits on how long records are kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import timedelta

from doxa.erasure.plan import ErasurePlan
from doxa.model.enums import MemoryType
from doxa.model.errors import InputError
from doxa.model.literals import duration_of
from doxa.model.policy import Retention
from doxa.model.rows import ActivityRow, ClaimRow, EpisodeRow, ProcedureRow, RecordRow
from doxa.model.terms import Term
from doxa.model.time import DAWN, DAY, Instant, microseconds
from doxa.model.vocabulary import DOXA
from doxa.records.lookup import rows_of
from doxa.sleep.progress import Tally
from doxa.storage.texts import Fading, Stage
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer
from doxa.text import english

_SALIENT = 0.7
# No write for this long is likelier to be a wrong clock than a pause, and erasure cannot be undone.
_LONGEST_PAUSE = 2 * 365 * DAY
_UNUSED, _PAST_ITS_LIMIT = "its quarantine is over", "it is past a retention limit"

_Perishable = EpisodeRow | ProcedureRow


def fade(writer: Writer, tally: Tally) -> None:
    """Moves each unused record one step, so that none is erased without a time in quarantine."""
    policy, now = writer.access.context.policy, writer.now
    unused_since = now - microseconds(policy.demote_after)
    demoted_by = now - microseconds(policy.quarantine_after)
    unused = _perishable(writer, unused_since, "unused", unused_since)
    lingering = _perishable(writer, unused_since, "demoted", demoted_by)
    # A quarantine from before its last use does not count toward a new one.
    _move(writer, unused, lambda activity: activity._replace(demoted_at=now, quarantined_at=None))
    _move(writer, lingering, lambda activity: activity._replace(quarantined_at=now))
    tally.demoted.extend(row.id for row in unused if writer.sees(row))
    tally.quarantined.extend(row.id for row in lingering if writer.sees(row))


def _move(
    writer: Writer, rows: list[_Perishable], step: Callable[[ActivityRow], ActivityRow]
) -> None:
    if rows:
        writer.db.activity.change((row.seq for row in rows), step)
        writer.log(row.id for row in rows)


def reinstate(writer: Writer, id: str) -> None:
    seqs = [row.seq for row in rows_of(writer, id)]
    activities = writer.db.activity.of(seqs).values()
    if all(
        activity.demoted_at is None and activity.quarantined_at is None for activity in activities
    ):
        raise InputError(f"{id} is neither demoted nor in quarantine")
    writer.db.activity.change(
        seqs,
        lambda h: h._replace(last_used=writer.now, demoted_at=None, quarantined_at=None),
    )
    writer.log([id])


def plan_expiry(snapshot: Snapshot, plan: ErasurePlan) -> None:
    """A fact outlives an episode that expires: it has its own limit."""
    policy = snapshot.access.context.policy
    served = _present(snapshot) - microseconds(policy.quarantine_for)
    over = _perishable(snapshot, served, "quarantined", served)
    plan.add_records([row for row in over if not _is_decision(row)], _UNUSED, keep_facts=True)
    past = list(_past_their_limit(snapshot))
    plan.add_records(
        [row for row in past if not isinstance(row, ClaimRow)], _PAST_ITS_LIMIT, keep_facts=True
    )
    plan.add_facts(
        list({row.seq: row for row in past if isinstance(row, ClaimRow)}.values()), _PAST_ITS_LIMIT
    )


def leap_ahead(snapshot: Snapshot) -> Instant | None:
    """The time of the last write before a leap of the clock, if that was within the last day."""
    changes = snapshot.db.changes
    earlier = changes.head_at(snapshot.now - DAY, changes.head())
    if earlier.tick == DAWN:
        return None
    recent = changes.after(earlier.revision).tick if earlier != changes.head() else snapshot.now
    return earlier.tick if recent - earlier.tick > _LONGEST_PAUSE else None


def _present(snapshot: Snapshot) -> Instant:
    """Time stands still for a clock that is set back, and nothing may expire early for that."""
    return min(snapshot.now, snapshot.access.context.now())


def _is_decision(row: _Perishable) -> bool:
    """What was decided still holds when nobody has asked about it, so it stays in quarantine."""
    return bool(english.pattern("DECIDES").search(" | ".join((row.text, *row.cues))))


def _perishable(snapshot: Snapshot, before: int, stage: Stage, since: int) -> list[_Perishable]:
    """Not what is pinned, salient or a rule, nor an episode that a fact or a procedure rests on."""
    if not (sources := list(snapshot.access.context.policy.perishable)):
        return []
    due = Fading(sources, _SALIENT, before, stage, since)
    return [*snapshot.db.episodes.fading(due), *snapshot.db.procedures.fading(due)]


def _past_their_limit(snapshot: Snapshot) -> Iterator[RecordRow]:
    graph = snapshot.setup.schema.graph
    for relation, span in graph.pairs(DOXA + "keepFor"):
        if limit := duration_of(span):
            yield from _old_claims(snapshot, limit, relation, None)
    for rule in snapshot.access.context.policy.retention:
        if rule.type in (None, MemoryType.FACT):
            named = None if rule.relation is None else Resolver(snapshot).relation(rule.relation)
            yield from _old_claims(snapshot, rule.keep_for, named, rule.sensitivity)
        if rule.relation is None:
            yield from _old_texts(snapshot, rule)


def _old_texts(snapshot: Snapshot, rule: Retention) -> Iterator[RecordRow]:
    db, cutoff = snapshot.db, _present(snapshot) - microseconds(rule.keep_for)
    if rule.type in (None, MemoryType.EPISODE):
        yield from db.episodes.recorded_by(cutoff, rule.sensitivity)
        yield from db.digests.recorded_by(cutoff, rule.sensitivity)
    if rule.type in (None, MemoryType.PROCEDURE):
        yield from db.procedures.recorded_by(cutoff, rule.sensitivity)


def _old_claims(
    snapshot: Snapshot, limit: timedelta, relation: Term | None, level: str | None
) -> Iterator[ClaimRow]:
    traits, cutoff = snapshot.setup.schema.traits, _present(snapshot) - microseconds(limit)
    for each in [relation] if relation else sorted(snapshot.setup.program.claimed):
        usual = traits(each).sensitivity
        yield from snapshot.db.claims.recorded_by(cutoff, level, usual, relation=each)
