"""Closing and reopening a project."""

from __future__ import annotations

from doxa.model.errors import NotFoundError
from doxa.model.rows import ScopeRow
from doxa.tenant.writer import Writer


def set_closed(writer: Writer, scope: str, closed: bool) -> None:
    seen = writer.visibility()
    used = (seen(row) for table in writer.db.record_tables for row in table.all(scope=scope))
    if scope not in writer.setup.closed_scopes and not any(used):
        raise NotFoundError(f"No record has the scope {scope!r:.80}")
    if (scope in writer.setup.closed_scopes) == closed:
        return
    with writer.changing_setup() as db:
        if closed:
            db.closed_scopes.insert([ScopeRow(scope)])
        else:
            db.closed_scopes.delete(scope=scope)
