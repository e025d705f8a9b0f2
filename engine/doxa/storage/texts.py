"""The tables of texts: episodes, procedures and digests, and what links and marks them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from doxa.model.metadata import entries, fields_of, matches
from doxa.model.rows import (
    CitationRow,
    CueRow,
    DigestRow,
    EpisodeRow,
    LinkRow,
    MarkRow,
    ProcedureRow,
    StatementRow,
)
from doxa.model.time import Instant
from doxa.storage.table import MAY_HAVE_FIELD, Filter, RecordTable, Table, marks, plain

_LATEST = "ORDER BY at DESC, seq DESC LIMIT"
# Digests never mix scopes or levels.
_FILED = "coalesce(scope, '') = ? AND coalesce(sensitivity, '') = ?"
_CUED = "seq IN (SELECT seq FROM cues WHERE cue = ? AND learned = 0)"
_ACTIVITY = "EXISTS (SELECT 1 FROM heat WHERE heat.seq = record.seq AND {})"
_STAGES = {
    "unused": "NOT " + _ACTIVITY.format("(demoted_at IS NOT NULL OR last_used > ?)"),
    "demoted": _ACTIVITY.format("quarantined_at IS NULL AND demoted_at <= ?"),
    "quarantined": _ACTIVITY.format("demoted_at IS NOT NULL AND quarantined_at <= ?"),
}


Stage = Literal["unused", "demoted", "quarantined"]


class Fading(NamedTuple):
    """Which unpinned records are due to fade. The database picks, since most wait for months."""

    sources: Sequence[str]
    salience_under: float
    recorded_by: Instant
    stage: Stage
    since: Instant
    """They have been at that stage from this time or before."""

    def clauses(self) -> tuple[str, list[object]]:
        sql = (
            f"AS record WHERE source IN ({marks(self.sources)}) AND recorded_at <= ? AND "
            f"{_STAGES[self.stage]} AND pinned = 0 AND coalesce(salience, 0) < ?"
        )
        return sql, [*self.sources, self.recorded_by, self.since, self.salience_under]


class Episodes(
    RecordTable[EpisodeRow],
    table="episodes",
    row=EpisodeRow,
    text="text speaker thread source scope key cues metadata",
):
    def latest(
        self,
        seen: Filter,
        limit: int,
        *,
        since: Instant | None = None,
        until: Instant | None = None,
        cues: Sequence[str] = (),
        result: str | None = None,
        thread: str | None = None,
        where: str | None = None,
    ) -> list[EpisodeRow]:
        """Those that meet every condition given, latest first. `cues` are keys."""
        tests = [
            ("at >= ?", since),
            ("at < ?", until),
            ("result = ?", result),
            ("thread = ?", thread),
            *((_CUED, cue) for cue in cues),
            *((MAY_HAVE_FIELD, entry) for entry in entries(where)),
        ]
        tests = [(test, value) for test, value in tests if value is not None]
        cleared, given = seen.condition()
        conditions = " AND ".join([cleared, *(test for test, _ in tests)])
        given += plain(value for _, value in tests)
        rows = self._select(f"WHERE {conditions} {_LATEST} {2**31 if where else limit}", *given)
        return [row for row in rows if matches(fields_of(row.metadata), where)][:limit]

    def leading_up_to(self, row: EpisodeRow, seen: Filter, limit: int) -> list[EpisodeRow]:
        """The turns before this one in its thread, latest first."""
        cleared, given = seen.condition()
        earlier = f"WHERE thread = ? AND (at, seq) < (?, ?) AND {cleared} {_LATEST} {limit}"
        return self._select(earlier, row.thread, row.at, row.seq, *given)

    def of_thread(
        self, thread: str, scope: str | None, level: str | None, limit: int
    ) -> list[EpisodeRow]:
        """Those with just this scope and stated level, latest first."""
        clauses = f"WHERE thread = ? AND {_FILED} {_LATEST} {limit}"
        return self._select(clauses, thread, scope or "", level or "")

    def of_period(
        self, first: Instant, last: Instant, scope: str | None, level: str | None, limit: int
    ) -> list[EpisodeRow]:
        """Those with just this scope and stated level, latest first."""
        clauses = f"WHERE at BETWEEN ? AND ? AND {_FILED} {_LATEST} {limit}"
        return self._select(clauses, first, last, scope or "", level or "")

    def arrived(self, after: int, through: int, limit: int) -> list[EpisodeRow]:
        return self._select(
            f"WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {limit}", after, through
        )

    def seqs_after(self, seq: int) -> list[int]:
        return self._column("SELECT seq FROM episodes WHERE seq > ? ORDER BY seq", [seq])

    def first_seq_at(self, at: Instant) -> int:
        return int(self._column("SELECT min(seq) FROM episodes WHERE at = ?", [at])[0])

    def with_results(self, through: int, limit: int) -> list[EpisodeRow]:
        latest = "WHERE result IS NOT NULL AND seq <= ? ORDER BY seq DESC LIMIT ?"
        return self._select(latest, through, limit)

    def marked(self, kind: str, seen: Filter) -> list[EpisodeRow]:
        cleared, given = seen.condition()
        has_mark = "seq IN (SELECT seq FROM marks WHERE kind = ?)"
        return self._select(f"WHERE {has_mark} AND {cleared} ORDER BY seq", kind, *given)

    def fading(self, due: Fading) -> list[EpisodeRow]:
        """Never one that a fact, a procedure or another episode rests on."""
        clauses, given = due.clauses()
        uncited = (
            "NOT EXISTS (SELECT 1 FROM citations WHERE cited = record.id "
            "AND NOT EXISTS (SELECT 1 FROM digests WHERE seq = citing))"
        )
        return self._select(f"{clauses} AND {uncited}", *given)


class Statements(Table[StatementRow], table="statements", row=StatementRow, text=""):
    def kinds_between(self, after: int, through: int) -> list[tuple[int, str]]:
        """Each episode's `seq`, with each kind of statement that it has."""
        sql = "SELECT DISTINCT seq, kind FROM statements WHERE seq > ? AND seq <= ? AND kind <> ''"
        return self._db.execute(sql, (after, through)).fetchall()


class Procedures(
    RecordTable[ProcedureRow],
    table="procedures",
    row=ProcedureRow,
    text="text source scope key steps cues occasion metadata",
):
    def rules(self, after: int = 0) -> list[ProcedureRow]:
        """Latest first."""
        return self._select("WHERE seq > ? AND action IS NOT NULL ORDER BY seq DESC", after)

    def kinds_after(self, after: int) -> list[tuple[int, str]]:
        return self._db.execute(
            "SELECT seq, kind FROM procedures WHERE seq > ?", (after,)
        ).fetchall()

    def of_kinds(self, kinds: Sequence[str]) -> list[ProcedureRow]:
        clauses = f"WHERE kind IN ({marks(kinds)}) ORDER BY seq DESC"
        return self._select(clauses, *plain(kinds))

    def cued(self, cue: str) -> list[ProcedureRow]:
        return self._select(f"WHERE {_CUED} ORDER BY seq DESC", cue)

    def of_note(self, note: str) -> ProcedureRow | None:
        found = self._select("WHERE seq IN (SELECT seq FROM links WHERE note = ?)", note)
        return found[0] if found else None

    def fading(self, due: Fading) -> list[ProcedureRow]:
        """Never a rule."""
        clauses, given = due.clauses()
        return self._select(f"{clauses} AND action IS NULL", *given)


class Digests(RecordTable[DigestRow], table="digests", row=DigestRow, text="text label scope"):
    def last_labels(
        self, kind: str, scope: str | None, level: str | None, limit: int
    ) -> list[DigestRow]:
        """Those with just this scope and stated level, the greatest label first."""
        clauses = f"WHERE kind = ? AND {_FILED} ORDER BY label DESC, seq DESC LIMIT {limit}"
        return self._select(clauses, kind, scope or "", level or "")

    def latest(self) -> list[DigestRow]:
        return self._select("ORDER BY until DESC, kind DESC, seq DESC")


class Citations(Table[CitationRow], table="citations", row=CitationRow, text=""):
    def remove(self, rows: Sequence[CitationRow]) -> None:
        self._db.executemany("DELETE FROM citations WHERE cited = ? AND citing = ?", rows)

    def without_episode(self) -> list[str]:
        return self._column(
            "SELECT cited FROM citations WHERE substr(cited, 1, 1) = 'e' "
            "AND NOT EXISTS (SELECT 1 FROM episodes WHERE id = cited)"
        )


class Cues(Table[CueRow], table="cues", row=CueRow, text="cue"):
    pass


class Links(Table[LinkRow], table="links", row=LinkRow, text="note target"):
    def any_between_records(self) -> bool:
        """Whether any record cites another, or any note has a link."""
        sql = "SELECT EXISTS (SELECT 1 FROM citations) OR EXISTS (SELECT 1 FROM links)"
        return bool(self._column(sql)[0])

    def neighbours(self, id: str, cited: Sequence[str], note: str | None, limit: int) -> list[int]:
        """The latest `seq`s of what cites a record, what it cites, and what its note links to."""
        parts, given = ["SELECT citing FROM citations WHERE cited = ?"], [id, *cited]
        if cited:
            parts.append(f"SELECT seq FROM episodes WHERE id IN ({marks(cited)})")
        if note:
            parts.append(
                "SELECT seq FROM links WHERE note IN (SELECT target FROM links WHERE note = ?)"
            )
            given.append(note)
        return self._column(f"{' UNION '.join(parts)} ORDER BY 1 DESC LIMIT {limit}", given)


class Marks(Table[MarkRow], table="marks", row=MarkRow, text="", iris="detail"):
    pass
