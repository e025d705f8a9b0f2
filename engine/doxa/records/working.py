"""Working state: it belongs to one task, and reaches nothing else."""

from __future__ import annotations

import json

from doxa.model.errors import InputError
from doxa.model.forms import WORKING
from doxa.model.records import Working
from doxa.model.rows import WorkingRow
from doxa.model.terms import require_text
from doxa.model.time import moment
from doxa.ontology.record_shapes import require_shape
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def state(snapshot: Snapshot, task: str, name: str | None = None) -> list[Working]:
    return [
        Working(row.id, row.task, row.name, json.loads(row.value), moment(row.expires_at))
        for row in sorted(_seen(snapshot, task, name))
        if row.expires_at > snapshot.now
    ]


def drop(writer: Writer, task: str, name: str | None = None) -> None:
    writer.db.working.delete_among("id", [row.id for row in _seen(writer, task, name)])


def _seen(snapshot: Snapshot, task: str, name: str | None) -> list[WorkingRow]:
    rows = snapshot.db.working.all(task=task, **({} if name is None else {"name": name}))
    return list(filter(snapshot.sees, rows))


def as_json(value: object) -> str:
    try:
        return require_text(json.dumps(value, ensure_ascii=False, allow_nan=False), "a value")
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Working state must be a value that JSON can hold: {error}") from error


def put(writer: Writer, row: WorkingRow) -> None:
    """Each write gives all of the task's state a new lease.

    It replaces an entry of that name even above the clearance, as a refusal would disclose it.
    """
    require_shape(WORKING, row)
    table = writer.db.working
    table.delete_expired(writer.now)
    table.delete(task=row.task, name=row.name)
    table.update({"expires_at": row.expires_at}, task=row.task)
    table.insert([row])
