"""The tables beside the records: a tenant's history, set-up, use and proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from doxa.model.rows import (
    ActivityRow,
    ActorRow,
    ChangeRow,
    DocumentRow,
    FeedbackRow,
    LoadRow,
    LogRow,
    OwnerRow,
    ReceiptRow,
    ScopeRow,
    SealRow,
    SettingRow,
    TokenRow,
    TraceRow,
    TrustRow,
    WorkingRow,
)
from doxa.model.time import DAWN, Instant
from doxa.storage.table import Table

UNWRITTEN = ChangeRow(-1, DAWN, DAWN, "", 0)
"""The head of a tenant that does not exist."""

_IN_FORCE = "WHERE added <= ? AND (removed IS NULL OR removed > ?) ORDER BY added, name"


class Settings(Table[SettingRow], table="settings", row=SettingRow, text=""):
    def get(self, name: str) -> str | None:
        row = self.find(name=name)
        return row and row.value

    def put(self, name: str, value: str | None) -> None:
        self.delete(name=name)
        if value is not None:
            self.insert([SettingRow(name, value)])

    def cursor(self, step: str) -> int:
        """The last `seq` that a step of `sleep` has dealt with."""
        return int(self.get(step) or 0)


class Changes(Table[ChangeRow], table="changes", row=ChangeRow, text=""):
    def head(self) -> ChangeRow:
        found = self._db.execute(f"{self._from}ORDER BY revision DESC LIMIT 1").fetchall()
        return ChangeRow._make(found[0]) if found else UNWRITTEN

    def after(self, revision: int) -> ChangeRow:
        return self._select("WHERE revision > ? ORDER BY revision LIMIT 1", revision)[0]

    def head_at(self, known_at: Instant, latest: ChangeRow) -> ChangeRow:
        """The last change recorded by a time. Recorded time never runs backward, so it bisects."""
        found, low, high = UNWRITTEN, 0, latest.revision
        while low <= high:
            middle = (low + high) // 2
            last = self._select("WHERE revision <= ? ORDER BY revision DESC LIMIT 1", middle)
            if last and last[0].recorded_at <= known_at:
                found, low = last[0], middle + 1
            else:
                high = middle - 1
        return found


class Documents(
    Table[DocumentRow], table="documents", row=DocumentRow, text="content", iris="name"
):
    def in_force(self, revision: int) -> list[DocumentRow]:
        return self._select(_IN_FORCE, revision, revision)

    def keys_in_force(self, revision: int) -> tuple[tuple[str, ...], ...]:
        """What tells one set of documents from another, without their content."""
        sql = f"SELECT name, kind, digest FROM documents {_IN_FORCE}"
        return tuple(map(tuple, self._db.execute(sql, (revision, revision)).fetchall()))

    def retire(self, name: str, revision: int) -> None:
        sql = "UPDATE documents SET removed = ? WHERE name = ? AND removed IS NULL"
        self._db.execute(sql, (revision, name))


class Ratings(Table[TrustRow], table="trust", row=TrustRow, text="source"):
    def through(self, revision: int) -> list[TrustRow]:
        """Oldest first."""
        return self._select("WHERE revision <= ? ORDER BY revision", revision)


class Loads(Table[LoadRow], table="loads", row=LoadRow, text="", iris="name"):
    pass


class ClosedScopes(Table[ScopeRow], table="closed_scopes", row=ScopeRow, text="scope"):
    pass


class Feedback(Table[FeedbackRow], table="feedback", row=FeedbackRow, text=""):
    pass


class Owners(Table[OwnerRow], table="owners", row=OwnerRow, text="name"):
    """It has one row, or none."""


class Tokens(Table[TokenRow], table="tokens", row=TokenRow, text="source"):
    pass


class Working(Table[WorkingRow], table="working", row=WorkingRow, text="task name scope value"):
    def delete_expired(self, now: Instant) -> None:
        self._db.execute("DELETE FROM working WHERE expires_at <= ?", (now,))


class Activity(Table[ActivityRow], table="heat", row=ActivityRow, text=""):
    def of(self, seqs: Iterable[int]) -> dict[int, ActivityRow]:
        """By `seq`, with a blank row for each record that has none."""
        found = {seq: ActivityRow(seq) for seq in seqs}
        return found | {row.seq: row for row in self.among("seq", found)}

    def change(self, seqs: Iterable[int], change: Callable[[ActivityRow], ActivityRow]) -> None:
        rows = self.of(seqs)
        self.delete_among("seq", rows)
        self.insert(map(change, rows.values()))


class Traces(Table[TraceRow], table="traces", row=TraceRow, text=""):
    def last_number(self) -> int:
        return int(self._column("SELECT coalesce(max(number), 0) FROM traces")[0])

    def append(self, rows: Sequence[TraceRow], kept: int) -> None:
        """Numbers and stores these, and drops all but the latest."""
        last = self.last_number()
        self.insert(row._replace(number=n) for n, row in enumerate(rows, start=last + 1))
        if last + len(rows) > kept:
            self._db.execute("DELETE FROM traces WHERE number <= ?", (last + len(rows) - kept,))

    def bodies_between(self, first: Instant, last: Instant, among: int) -> list[str]:
        """Looks only `among` so many of the latest."""
        latest = f"SELECT at, body FROM traces ORDER BY number DESC LIMIT {among}"
        sql = f"SELECT body FROM ({latest}) AS latest WHERE at BETWEEN ? AND ?"
        return self._column(sql, (first, last))


class Log(Table[LogRow], table="log", row=LogRow, text=""):
    def last(self) -> LogRow | None:
        return next(iter(self.newest(1)), None)

    def records_accounted_for(self) -> int:
        return int(self._column("SELECT coalesce(sum(records), 0) FROM log")[0])


class Actors(Table[ActorRow], table="actors", row=ActorRow, text="name"):
    pass


class Receipts(Table[ReceiptRow], table="receipts", row=ReceiptRow, text=""):
    def latest(self, limit: int) -> list[ReceiptRow]:
        return self._select(f"ORDER BY revision DESC LIMIT {limit}")


class Seals(Table[SealRow], table="seals", row=SealRow, text=""):
    def renew(self, old: dict[int, int], new: dict[int, int]) -> None:
        """By `seq`. A seal is replaced only if it is the `old` one."""
        renewed = [(seal, seq, old[seq]) for seq, seal in new.items() if seq in old]
        self._db.executemany("UPDATE seals SET seal = ? WHERE seq = ? AND seal = ?", renewed)
