"""One connection to one tenant's SQLite file: its settings, its waits and its errors."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from doxa.model.errors import BusyError, FormatError, StorageError
from doxa.storage.migrations import is_current, migrate
from doxa.storage.table import batched

NO_FILE = ":memory:"

_APPLICATION_ID = int.from_bytes(b"doxa")
_OPENING_WAIT = 60.0
# SQLite's own waiting cannot be interrupted, so it is done in slices.
_SLICE = 0.25
_PAUSE = 0.002
_TYPES = {
    "serial": "INTEGER PRIMARY KEY",
    "clustered": "WITHOUT ROWID",
    "blob": "BLOB",
    "words": (
        "CREATE VIRTUAL TABLE words USING fts5(terms, tokenize=ascii, columnsize=0);"
        "CREATE VIRTUAL TABLE postings USING fts5vocab(words, instance)"
    ),
}
_SCHEMA_TEXT = "SELECT type || name || tbl_name || coalesce(sql, '') FROM sqlite_master"
_LIVE_TERMS = "SELECT terms FROM words WHERE +rowid IN (SELECT seq FROM seals)"
_EARLY_TERMS = "SELECT rowid, terms FROM words WHERE rowid < 128"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened; is its folder read-only?",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup",
    sqlite3.SQLITE_NOTADB: "the file is damaged, or not a doxa store",
    sqlite3.SQLITE_IOERR: "the disk reported an error, or is full",
}

# Closing any descriptor of a file drops this process's locks on it. So a file is created while
# no other thread can be connecting to it.
_connecting = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_connecting.acquire,
        after_in_parent=_connecting.release,
        after_in_child=_connecting.release,
    )


class Connection(sqlite3.Connection):
    types: Mapping[str, str] = _TYPES
    place: str
    put_back: Callable[[Connection], None]
    """Takes it when its transaction has ended."""
    turn: threading.Lock | None = None
    durable = True

    def add_words(self, records: Iterable[tuple[int, Sequence[str]]], /) -> None:
        rows = ((seq, " ".join(terms)) for seq, terms in records)
        self.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", rows)

    def drop_words(self, seqs: Iterable[int], /) -> None:
        self.executemany("DELETE FROM words WHERE rowid = ?", [(seq,) for seq in seqs])

    def postings(self, term: str, /) -> str:
        found = self.execute("SELECT group_concat(doc) FROM postings WHERE term = ?", (term,))
        return str(found.fetchone()[0] or "")

    def other_contents(self) -> Iterable[bytes]:
        yield b"SQLite format 3 doxa"
        for sql in (_SCHEMA_TEXT, _LIVE_TERMS):
            for rows in batched(self.execute(sql)):
                yield "\n".join(text for (text,) in rows).encode()
        # The index puts a term's first rowid right after it, and a small one reads as a letter.
        for seq, terms in self.execute(_EARLY_TERMS):
            yield f"{terms} ".replace(" ", chr(seq)).encode()

    def begin_writing(self, deadline: float, durable: bool) -> None:
        self.set_durable(durable)
        self.patiently("BEGIN IMMEDIATE", deadline)
        # A newer release may have migrated the file since it was opened.
        is_current(_version(self), self.place)

    def set_durable(self, durable: bool) -> None:
        if self.durable != durable:
            self.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            self.durable = durable

    def rewrite(self, wait: float) -> None:
        """Leaves nothing that was deleted in the file or its journal."""
        self.set_durable(True)
        # The index keeps deleted terms until its segments are built anew.
        self.patiently("INSERT INTO words (words) VALUES ('rebuild')", time.monotonic() + wait)
        self.patiently("VACUUM", time.monotonic() + wait)
        deadline = time.monotonic() + wait
        # Held up by a reader, a checkpoint says so in its result and raises nothing.
        while self.patiently("PRAGMA wal_checkpoint(TRUNCATE)", deadline)[0][0]:
            if time.monotonic() > deadline:
                raise BusyError(f"The journal of {self.place} cannot be emptied: a reader holds it")
            time.sleep(_PAUSE)

    def patiently(self, sql: str, deadline: float) -> list[Any]:
        """Runs a statement that needs a lock, again and again until the deadline."""
        self._wait_for_locks(_SLICE if deadline - time.monotonic() > _SLICE else _PAUSE)
        try:
            while True:
                try:
                    return self.execute(sql).fetchall()
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                        raise
                    time.sleep(_PAUSE)
        finally:
            self._wait_for_locks(_OPENING_WAIT)

    def _wait_for_locks(self, seconds: float) -> None:
        self.execute(f"PRAGMA busy_timeout={int(seconds * 1000)}")

    def end(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        turn, self.turn = self.turn, None
        try:
            if error is None:
                self.commit()
            else:
                self.rollback()
        except sqlite3.Error as failure:
            error = error or failure
            self.close()
        else:
            self.put_back(self)
        finally:
            if turn is not None:
                turn.release()
        if isinstance(error, sqlite3.Error):
            raise _explained(error, self.place) from error


def connect(place: str, put_back: Callable[[Connection], None]) -> Connection:
    """Creates the file if it is missing, and brings its format up to date."""
    db = _open(place)
    db.place, db.put_back = place, put_back
    try:
        _prepare(db)
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.Error):
            raise _explained(error, place) from error
        raise
    return db


def busy(place: str) -> BusyError:
    return BusyError(f"Cannot use {place}: another writer has held it for too long")


def _open(place: str) -> Connection:
    try:
        with _connecting:
            if place != NO_FILE and not Path(place).exists():
                os.close(os.open(place, os.O_CREAT | os.O_WRONLY, 0o600))
            return sqlite3.connect(
                place,
                timeout=_OPENING_WAIT,
                isolation_level=None,
                check_same_thread=False,
                factory=Connection,
                cached_statements=256,
            )
    except OSError as error:
        raise StorageError(f"Cannot create {place}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise _explained(error, place) from error


def _prepare(db: Connection) -> None:
    # Temporary tables stay in memory, so that no text lands outside the store's folder.
    for setting in ("synchronous=FULL", "temp_store=MEMORY", "secure_delete=FAST"):
        db.execute(f"PRAGMA {setting}")
    owner, tables = db.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if owner != _APPLICATION_ID and tables:
        raise FormatError(f"{db.place} is an SQLite file, but not a doxa store")
    current = is_current(_version(db), db.place)
    deadline = time.monotonic() + _OPENING_WAIT
    db.patiently("PRAGMA journal_mode=WAL", deadline)
    if not current:
        db.patiently("BEGIN IMMEDIATE", deadline)
        db.execute(f"PRAGMA user_version={migrate(db, _version(db), db.place)}")
        db.execute(f"PRAGMA application_id={_APPLICATION_ID}")
        db.commit()


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _explained(error: sqlite3.Error, place: str) -> StorageError:
    if _code(error) == sqlite3.SQLITE_BUSY:
        return busy(place)
    return StorageError(f"Cannot use {place}: {_CAUSES.get(_code(error), error)}")


def _code(error: sqlite3.Error) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
