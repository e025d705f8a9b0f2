"""Finds the stored rows that an id of any type stands for."""

from __future__ import annotations

from doxa.model.errors import NotFoundError
from doxa.model.rows import ClaimRow, TextRow
from doxa.reasoning.inference.solver import support
from doxa.reasoning.listing import find_entailed
from doxa.reasoning.presenter import ENTAILED
from doxa.tenant.snapshot import Snapshot


def text_row(snapshot: Snapshot, id: str) -> TextRow | None:
    return next(filter(snapshot.sees, snapshot.db.texts_among("id", [id])), None)


def rows_of(snapshot: Snapshot, id: str) -> list[ClaimRow] | list[TextRow]:
    """A fact stands for its claims, and an entailed one for those of its premises."""
    presenter = snapshot.presenter()
    if (claim := snapshot.db.claims.claim(id)) and (
        seen := presenter.seen(presenter.runs.of(claim))
    ):
        return seen
    if (row := text_row(snapshot, id)) is not None:
        return [row]
    if id.startswith(ENTAILED) and (found := find_entailed(presenter.world, id)):
        return support([found[1]])
    raise NotFoundError(f"No record has the id {id!r:.60}")
