"""What each recall gave, and why, in ids and numbers."""

from __future__ import annotations

import json

from doxa.model.enums import Action, Withholding
from doxa.model.recalled import Ranked, Recall, Trace, Withheld
from doxa.model.rows import TraceRow
from doxa.model.time import Instant, moment
from doxa.recall.ranker import VERSION
from doxa.storage.backend import Transaction
from doxa.storage.tables import TRACES

_MOST_KEPT = 10_000


def trace_of(recall: Recall, at: Instant) -> TraceRow:
    """A row that has no number until it is stored."""
    items = [
        [item.id, item.score, item.action, {name: v for name, v in item.features.items() if v}]
        for item in recall.items
    ]
    withheld = [[each.id, each.reason] for each in recall.withheld]
    body = json.dumps([VERSION, items, withheld], separators=(",", ":"))
    return TraceRow(0, recall.id, at, body)


def last_number(db: Transaction) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM traces").fetchone()[0])


def save_traces(db: Transaction, rows: list[TraceRow]) -> None:
    last = last_number(db)
    TRACES.insert(db, (row._replace(number=n) for n, row in enumerate(rows, start=last + 1)))
    if last >= _MOST_KEPT:
        db.execute("DELETE FROM traces WHERE number <= ?", (last + len(rows) - _MOST_KEPT,))


def present(row: TraceRow) -> Trace:
    version, items, withheld = json.loads(row.body)
    return Trace(
        row.id,
        moment(row.at),
        version,
        [Ranked(id, score, Action(action), features) for id, score, action, features in items],
        [Withheld(id, Withholding(reason)) for id, reason in withheld],
    )
