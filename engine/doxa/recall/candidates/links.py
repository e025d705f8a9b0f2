"""The causes, effects and lessons of the best hits, and the notes that they link to."""

from __future__ import annotations

from collections.abc import Mapping

from doxa.model.rows import DigestRow, EpisodeRow, TextRow
from doxa.storage.tables import Tables

_MOST_LINKS = 20
_LATEST_EVIDENCE = 3


def linked_to(db: Tables, leaders: Mapping[int, float]) -> dict[int, float]:
    """Each linked record's `seq`, with the weight of the best leader that it is linked to."""
    linked: dict[int, float] = {}
    if not (leaders and db.links.any_between_records()):
        return linked
    for row in db.texts_among("seq", list(leaders)):
        for seq in _links(db, row):
            if seq not in leaders:
                linked[seq] = max(linked.get(seq, 0), leaders[row.seq])
    return linked


def _links(db: Tables, row: TextRow) -> list[int]:
    if isinstance(row, DigestRow):
        return []
    cited = row.caused_by if isinstance(row, EpisodeRow) else row.evidence[-_LATEST_EVIDENCE:]
    note = row.thread if isinstance(row, EpisodeRow) else None
    return db.links.neighbours(row.id, cited[:_MOST_LINKS], note, _MOST_LINKS)
