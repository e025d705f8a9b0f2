"""Works out each episode's statements, once its facts have been read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from doxa.model.enums import StatementKind
from doxa.model.policy import SLEEP
from doxa.model.rows import RESTATE, STATED_THROUGH, ClaimRow, EpisodeRow, StatementRow
from doxa.model.time import moment
from doxa.reader.kinds import statements_in
from doxa.sleep.progress import advance, mark, marked, unmark
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

_EPISODES_AT_ONCE = 500


class Batch:
    """The next episodes that lack statements. Making one takes no lock, and storing it is quick."""

    def __init__(self, snapshot: Snapshot, last: int) -> None:
        after = snapshot.db.settings.cursor(STATED_THROUGH)
        self._new = snapshot.db.episodes.arrived(after, last, _EPISODES_AT_ONCE)
        self._rows = list(filter(snapshot.sees, self._new))
        if not self._new:
            self._rows = marked(snapshot, RESTATE)[:_EPISODES_AT_ONCE]

    def __bool__(self) -> bool:
        return bool(self._new or self._rows)

    def divide(self) -> None:
        self._spans = {
            row: list(statements_in(row.text, moment(row.at, offset=row.at_offset).date()))
            for row in self._rows
        }

    def store(self, writer: Writer) -> None:
        db = writer.db
        stored = db.episodes.among("seq", {row.seq for row in (*self._new, *self._rows)})
        # One that is above the clearance, or was redacted meanwhile, waits for its turn.
        mark(writer, RESTATE, (row for row in stored if row not in self._spans))
        rows = [row for row in stored if row in self._spans]
        citing: defaultdict[str, list[ClaimRow]] = defaultdict(list)
        for claim in db.claims.citing(row.id for row in rows):
            for id in claim.evidence if claim.quote and claim.source != SLEEP else ():
                citing[id].append(claim)
        db.statements.delete_among("seq", (row.seq for row in rows))
        db.statements.insert(s for row in rows for s in self._statements(row, citing[row.id]))
        unmark(writer, RESTATE, rows)
        advance(writer, STATED_THROUGH, max((row.seq for row in self._new), default=0))

    def _statements(self, row: EpisodeRow, claims: list[ClaimRow]) -> Iterator[StatementRow]:
        quoted = [(row.text.find(c.quote or ""), len(c.quote or ""), c.id) for c in claims]
        for start, stop, kind in self._spans[row]:
            ids = tuple(id for at, size, id in quoted if 0 <= at < stop and start < at + size)
            told = kind or (StatementKind.STATE if ids else None)
            yield StatementRow(row.seq, start, stop, told and told.value, ids)
