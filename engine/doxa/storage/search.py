"""What recall searches: the stored vectors, and an outline of every record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from doxa.model.rows import VectorRow
from doxa.storage.backend import Transaction
from doxa.storage.table import Table, batched, marks

FACT, EPISODE, PROCEDURE, DIGEST, RULE = range(5)
RECORD_TABLES = ("claims", "episodes", "procedures", "digests")

Stored = tuple[int, bytes, bytes | None]
"""A record's `seq`, its vector, and those of its passages."""

_RECORDS = " UNION ALL ".join(f"SELECT seq, id FROM {table}" for table in RECORD_TABLES)
_OUTLINES = f"""
SELECT seq, {FACT}, 0, start, 0, 0, source, scope, NULL, NULL, relation, sensitivity
    FROM claims WHERE seq > ?
UNION ALL SELECT seq, {EPISODE}, length(text), at,
    CASE WHEN substr(rtrim(text), length(rtrim(text))) = ? THEN 1 ELSE 0 END,
    CASE WHEN result = 'failure' THEN 1 ELSE 0 END, source, scope, thread, speaker, NULL,
    sensitivity FROM episodes WHERE seq > ?
UNION ALL SELECT seq, CASE WHEN action IS NULL THEN {PROCEDURE} ELSE {RULE} END,
    length(text) + coalesce(length(steps), 0), recorded_at, 0,
    CASE WHEN kind IN ('lesson', 'obstacle') THEN 1 ELSE 0 END, source, scope, NULL, NULL, NULL,
    sensitivity FROM procedures WHERE seq > ?
UNION ALL SELECT seq, {DIGEST}, length(text), until, 0, 0, NULL, scope, NULL, NULL, NULL,
    sensitivity FROM digests WHERE seq > ?
ORDER BY 1
"""


def outlines(db: Transaction, after: int) -> list[Any]:
    """For each newer record: its `seq`, kind, length, time, whether it asks, whether it tells of
    a failure, and its source, scope, thread, speaker, relation and stated level.
    """
    return db.execute(_OUTLINES, (after, "?", after, after, after)).fetchall()


class Vectors(Table[VectorRow], table="vectors", row=VectorRow, text=""):
    def of_model(self, model: str, after: int = 0) -> Iterator[list[Stored]]:
        """In pages."""
        sql = (
            "SELECT seq, vector, passages FROM vectors WHERE model = ? AND seq > ? "
            "ORDER BY seq LIMIT 20000"
        )
        while page := self._db.execute(sql, (model, after)).fetchall():
            yield page
            after = page[-1][0]

    def models(self) -> list[str]:
        """Steps through the index, where DISTINCT would read all of it."""
        models = self._column("SELECT min(model) FROM vectors")
        while models[-1] is not None:
            models += self._column("SELECT min(model) FROM vectors WHERE model > ?", models[-1:])
        return models[:-1]

    def record_ids(self) -> dict[int, str]:
        """By `seq`, every record that a vector could be of."""
        return dict(self._db.execute(_RECORDS).fetchall())

    def missing(self, model: str) -> list[int]:
        """The `seq` of each record that has none."""
        return self._column(
            f"SELECT seq FROM ({_RECORDS}) AS records WHERE NOT EXISTS "
            "(SELECT 1 FROM vectors WHERE model = ? AND vectors.seq = records.seq) ORDER BY seq",
            [model],
        )

    def save(self, model: str, vectors: Sequence[Stored]) -> None:
        """Skips those whose record has gone since it was embedded."""
        for some in batched(vectors, 200):
            seqs = [each[0] for each in some]
            queries = (f"SELECT seq FROM {t} WHERE seq IN ({marks(seqs)})" for t in RECORD_TABLES)
            alive = set(self._column(" UNION ALL ".join(queries), seqs * len(RECORD_TABLES)))
            self.insert_new(VectorRow(model, *each) for each in some if each[0] in alive)

    def delete_of(self, seqs: Sequence[int]) -> None:
        for model in self.models() if seqs else ():
            self.delete_among("seq", seqs, model=model)

    def keep_only(self, model: str) -> None:
        """Deletes other models' vectors, and those that have no record."""
        absent = (f"NOT EXISTS (SELECT 1 FROM {t} WHERE seq = vectors.seq)" for t in RECORD_TABLES)
        self._db.execute(
            f"DELETE FROM vectors WHERE model <> ? OR {' AND '.join(absent)}", (model,)
        )
