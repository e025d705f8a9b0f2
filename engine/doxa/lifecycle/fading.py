"""Graduated forgetting, and the limits on how long records are kept."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta

from doxa.lifecycle.erasure_plan import ErasurePlan, Record
from doxa.model.consolidation import SleepReport
from doxa.model.enums import MemoryType, Sensitivity
from doxa.model.errors import InputError
from doxa.model.literals import duration_of
from doxa.model.rows import ClaimRow, EpisodeRow, HeatRow, ProcedureRow
from doxa.model.terms import Term
from doxa.model.time import microseconds
from doxa.model.vocabulary import DOXA
from doxa.storage.tables import DIGESTS, EPISODES, HEAT, PROCEDURES, WORKING, marks
from doxa.tenant.heat import heat_of, update_heat
from doxa.tenant.lookup import rows_of
from doxa.tenant.resolver import Resolver
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

_SALIENT = 0.7
_TABLES = {MemoryType.EPISODE: (EPISODES, DIGESTS), MemoryType.PROCEDURE: (PROCEDURES,)}


def fade(writer: Writer, report: SleepReport) -> None:
    """Moves each unused record one step, so that none is erased without a time in quarantine."""
    policy, now = writer.access.site.policy, writer.now
    rows = {row.seq: row for row in _perishable(writer, now - microseconds(policy.demote_after))}
    changed: list[HeatRow] = []
    for heat in heat_of(writer.db, rows).values():
        if heat.demoted_at is None:
            if (heat.last_used or 0) <= now - microseconds(policy.demote_after):
                changed.append(heat._replace(demoted_at=now))
                report.demoted.append(rows[heat.seq].id)
        elif heat.quarantined_at is None and heat.demoted_at <= now - microseconds(
            policy.quarantine_after
        ):
            changed.append(heat._replace(quarantined_at=now))
            report.quarantined.append(rows[heat.seq].id)
    HEAT.put(writer.db, changed)


def reinstate(writer: Writer, id: str) -> None:
    seqs = [row.seq for row in rows_of(writer, id)]
    if all(heat[-2:] == (None, None) for heat in heat_of(writer.db, seqs).values()):
        raise InputError(f"{id} is neither demoted nor in quarantine")
    update_heat(
        writer.db,
        seqs,
        lambda h: h._replace(last_used=writer.now, demoted_at=None, quarantined_at=None),
    )
    writer.changed = True
    writer.logged.append(id)


def plan_expiry(snapshot: Snapshot, plan: ErasurePlan) -> None:
    """A fact outlives an episode that expires: it has its own limit."""
    policy = snapshot.access.site.policy
    served = snapshot.now - microseconds(policy.quarantine_for)
    if held := HEAT.select(snapshot.db, "WHERE quarantined_at <= ?", served):
        due = {heat.seq for heat in held if heat.demoted_at is not None}
        plan.add_records(
            [row for row in _perishable(snapshot, served) if row.seq in due], keep_facts=True
        )
    past = list(_past_their_limit(snapshot))
    plan.add_records([row for row in past if not isinstance(row, ClaimRow)], keep_facts=True)
    plan.add_facts(list({row.seq: row for row in past if isinstance(row, ClaimRow)}.values()))


def drop_expired_state(writer: Writer) -> None:
    writer.db.execute(f"DELETE FROM {WORKING.name} WHERE expires_at <= ?", (writer.now,))


def _perishable(snapshot: Snapshot, before: int) -> Iterator[EpisodeRow | ProcedureRow]:
    """Not what is pinned, salient or a rule, nor an episode that a fact or a procedure rests on."""
    if not (sources := list(snapshot.access.site.policy.perishable)):
        return
    old = (
        f"WHERE source IN ({marks(sources)}) AND recorded_at <= ? AND pinned = 0 "
        f"AND coalesce(salience, 0) < {_SALIENT} AND "
    )
    uncited = (
        "NOT EXISTS (SELECT 1 FROM citations WHERE cited = episodes.id "
        "AND NOT EXISTS (SELECT 1 FROM digests WHERE seq = citing))"
    )
    yield from EPISODES.select(snapshot.db, old + uncited, *sources, before)
    yield from PROCEDURES.select(snapshot.db, old + "action IS NULL", *sources, before)


def _past_their_limit(snapshot: Snapshot) -> Iterator[Record]:
    graph = snapshot.setup.schema.graph
    for relation, span in graph.pairs(DOXA + "keepFor"):
        if limit := duration_of(span):
            yield from _old_claims(snapshot, limit, relation, None)
    for each in snapshot.access.site.policy.retention:
        if each.type in (None, MemoryType.FACT):
            named = None if each.relation is None else Resolver(snapshot).relation(each.relation)
            yield from _old_claims(snapshot, each.keep_for, named, each.sensitivity)
        for kind, tables in _TABLES.items() if each.relation is None else ():
            for table in tables if each.type in (None, kind) else ():
                rows = table.select(
                    snapshot.db,
                    "WHERE recorded_at <= ?",
                    snapshot.now - microseconds(each.keep_for),
                )
                yield from (
                    r
                    for r in rows
                    if each.sensitivity in (None, r.sensitivity or Sensitivity.PERSONAL)
                )


def _old_claims(
    snapshot: Snapshot, limit: timedelta, relation: Term | None, level: str | None
) -> Iterator[ClaimRow]:
    traits, cutoff = snapshot.setup.schema.traits, snapshot.now - microseconds(limit)
    for each in [relation] if relation else sorted(snapshot.setup.program.claimed):
        clauses, given = "WHERE relation = ? AND recorded_at <= ?", [each, cutoff]
        if level is not None:
            clauses += " AND coalesce(sensitivity, ?) = ?"
            given += (traits(each).sensitivity.value, str(level))
        yield from snapshot.ledger.select(clauses, *given)
