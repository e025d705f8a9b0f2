"""The causes, effects and lessons of the best hits, and the notes that they link to."""

from __future__ import annotations

from collections.abc import Mapping

from doxa.model.rows import DigestRow, EpisodeRow, TextRow
from doxa.recall.index.vectors import text_rows
from doxa.storage.backend import Transaction
from doxa.storage.tables import marks

_MOST_LINKS = 20
_LATEST_EVIDENCE = 3
_ANY_LINK = "SELECT EXISTS (SELECT 1 FROM citations) OR EXISTS (SELECT 1 FROM links)"
_CITING = "SELECT citing FROM citations WHERE cited = ?"
_LINKED_NOTES = "SELECT seq FROM links WHERE note IN (SELECT target FROM links WHERE note = ?)"


def linked_to(db: Transaction, leaders: Mapping[int, float]) -> dict[int, float]:
    """Each linked record's `seq`, with the weight of the best leader that it is linked to."""
    linked: dict[int, float] = {}
    if not (leaders and db.execute(_ANY_LINK).fetchone()[0]):
        return linked
    for row in text_rows(db, list(leaders)):
        for seq in _links(db, row):
            if seq not in leaders:
                linked[seq] = max(linked.get(seq, 0), leaders[row.seq])
    return linked


def _links(db: Transaction, row: TextRow) -> list[int]:
    if isinstance(row, DigestRow):
        return []
    parts, given = [_CITING], [row.id]
    cited = row.caused_by if isinstance(row, EpisodeRow) else row.evidence[-_LATEST_EVIDENCE:]
    if cited := cited[:_MOST_LINKS]:
        parts.append(f"SELECT seq FROM episodes WHERE id IN ({marks(cited)})")
        given += cited
    if isinstance(row, EpisodeRow) and row.thread:
        parts.append(_LINKED_NOTES)
        given.append(row.thread)
    sql = f"{' UNION '.join(parts)} ORDER BY 1 DESC LIMIT {_MOST_LINKS}"
    return [seq for (seq,) in db.execute(sql, given).fetchall()]
