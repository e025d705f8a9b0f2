"""Closing and reopening a project."""

from __future__ import annotations

from doxa.model.errors import NotFoundError
from doxa.model.rows import ScopeRow
from doxa.storage.tables import CLOSED_SCOPES
from doxa.tenant.writer import Writer


def set_closed(writer: Writer, scope: str, closed: bool) -> None:
    used = (
        writer.db.execute(f"SELECT 1 FROM {table} WHERE scope = ? LIMIT 1", (scope,)).fetchall()
        for table in ("procedures", "episodes", "claims")
    )
    if scope not in writer.setup.closed_scopes and not any(used):
        raise NotFoundError(f"No record has the scope {scope!r:.80}")
    if (scope in writer.setup.closed_scopes) == closed:
        return
    if closed:
        CLOSED_SCOPES.insert(writer.db, [ScopeRow(scope)])
    else:
        CLOSED_SCOPES.delete(writer.db, "scope", [scope])
    writer.reload_setup()
