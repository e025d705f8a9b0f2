"""Working state: it belongs to one task, and reaches nothing else."""

from __future__ import annotations

import json

from doxa.model.errors import InputError
from doxa.model.forms import WORKING as WORKING_FORM
from doxa.model.records import Working
from doxa.model.rows import WorkingRow
from doxa.model.terms import require_text
from doxa.model.time import moment
from doxa.ontology.record_shapes import require_shape
from doxa.storage.tables import WORKING
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def state(snapshot: Snapshot, task: str, name: str | None = None) -> list[Working]:
    clauses = (
        f"WHERE task = ? AND expires_at > ?{' AND name = ?' * (name is not None)} ORDER BY name"
    )
    given = (task, snapshot.now) if name is None else (task, snapshot.now, name)
    return [
        Working(row.id, row.task, row.name, json.loads(row.value), moment(row.expires_at))
        for row in WORKING.select(snapshot.db, clauses, *given)
        if snapshot.access.clears(row.sensitivity)
    ]


def as_json(value: object) -> str:
    try:
        return require_text(json.dumps(value, ensure_ascii=False, allow_nan=False), "a value")
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Working state must be a value that JSON can hold: {error}") from error


def put(writer: Writer, row: WorkingRow) -> None:
    """Each write gives all of the task's state a new lease."""
    require_shape(WORKING_FORM, row)
    drop_expired(writer)
    drop(writer, row.task, row.name)
    writer.db.execute(
        "UPDATE working SET expires_at = ? WHERE task = ?", (row.expires_at, row.task)
    )
    WORKING.insert(writer.db, [row])


def drop(writer: Writer, task: str, name: str | None = None) -> None:
    if name is None:
        writer.db.execute("DELETE FROM working WHERE task = ?", (task,))
    else:
        writer.db.execute("DELETE FROM working WHERE task = ? AND name = ?", (task, name))


def drop_expired(writer: Writer) -> None:
    writer.db.execute("DELETE FROM working WHERE expires_at <= ?", (writer.now,))
