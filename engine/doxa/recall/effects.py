"""What a recall leaves behind: its trace, and the marks of use on what it gave."""

from __future__ import annotations

import json
from typing import NamedTuple

from doxa.model.enums import Action, MemoryType, Withholding
from doxa.model.recalled import Ranked, Recall, Trace, Withheld
from doxa.model.rows import ActivityRow, CueRow, TraceRow
from doxa.model.terms import name_key
from doxa.model.time import DAY, Instant, moment
from doxa.recall.query.question import Request
from doxa.recall.ranker import VERSION
from doxa.recall.selection import Selection
from doxa.storage.tables import Tables
from doxa.tenant.snapshot import Snapshot

TRACES_KEPT = 10_000


def trace_of(recall: Recall, at: Instant) -> TraceRow:
    """A row that has no number until it is stored."""
    items = [
        [item.id, item.score, item.action, {name: v for name, v in item.features.items() if v}]
        for item in recall.items
    ]
    withheld = [[each.id, each.reason] for each in recall.withheld]
    body = json.dumps([VERSION, items, withheld], separators=(",", ":"))
    return TraceRow(0, recall.id, at, body)


def present(snapshot: Snapshot, row: TraceRow) -> Trace:
    """A trace, less the records that are above the caller's clearance."""
    version, items, withheld = json.loads(row.body)
    stored = snapshot.db.records_among("id", [id for id, *_ in (*items, *withheld)])
    hidden = {each.id for each in stored if not snapshot.sees(each)}
    items, withheld = ([e for e in listed if e[0] not in hidden] for listed in (items, withheld))
    return Trace(
        row.id,
        moment(row.at),
        version,
        [Ranked(id, score, Action(action), features) for id, score, action, features in items],
        [Withheld(id, Withholding(reason)) for id, reason in withheld],
    )


# An agent that recalls on every turn meets one situation, and not fifty.
_REST_BETWEEN_USES = DAY // 24
_MOST_CUES = 32


class Effects(NamedTuple):
    trace: TraceRow
    used: list[int]
    reactivated: list[int]
    learned: list[CueRow]


def effects_of(recall: Recall, own: Selection, request: Request, now: Instant) -> Effects:
    """Being recalled keeps a procedure in use. Only a recurring cue makes anything stronger."""
    given = [(own.seqs[e.id], e) for e in recall.items if e.layer is None and e.id in own.seqs]
    used = [seq for seq, item in given if item.type is MemoryType.PROCEDURE]
    reactivated = [seq for seq, item in given if item.features.get("cue")]
    learned = [
        CueRow(cue, seq, learned=True)
        for seq, item in given
        # A rule must not spread, and a cue that was itself picked up teaches nothing.
        if seq in own.by_own_cue and not item.constraint
        for cue in sorted(set(map(name_key, request.cues)))
    ]
    return Effects(trace_of(recall, now), used, reactivated, learned)


def strengthen(db: Tables, effects: Effects) -> None:
    now = effects.trace.at

    def touched(activity: ActivityRow) -> ActivityRow:
        rested = activity.last_used is None or now - activity.last_used >= _REST_BETWEEN_USES
        again = activity.seq in effects.reactivated and (rested or not activity.uses)
        before = activity.last_used if rested else activity.used_before
        return activity._replace(
            uses=activity.uses + again, last_used=now, used_before=before, demoted_at=None
        )

    if seqs := [*effects.used, *effects.reactivated]:
        db.activity.change(seqs, touched)
    for row in effects.learned:
        if db.cues.count(seq=row.seq) < _MOST_CUES:
            db.cues.insert_new([row])
