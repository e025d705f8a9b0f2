"""One connection to one tenant's SQLite file: its settings, its waits and its errors."""

from __future__ import annotations

import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from types import TracebackType
from typing import Any

from doxa.model.errors import BusyError, FormatError, StorageError
from doxa.storage.files import create_whole
from doxa.storage.migrations import is_current, migrate
from doxa.storage.table import batched
from doxa.storage.turns import Turn

NO_FILE = ":memory:"

_APPLICATION_ID = int.from_bytes(b"doxa")
_OPENING_WAIT = 60.0
# SQLite's own waiting cannot be interrupted, so it is done in slices.
_SLICE = 0.25
_PAUSE = 0.002
# Before these releases, a checkpoint that starts as another connection resets the journal can lose
# pages. See sqlite.org/wal.html, "The WAL-Reset Bug".
_MENDED = {(3, 44): 6, (3, 50): 7, (3, 51): 3}
_RELEASE = sqlite3.sqlite_version_info
_CHECKPOINTS_RACE = _RELEASE < (3, 52) and _RELEASE[2] < _MENDED.get(_RELEASE[:2], math.inf)
_LONGEST_JOURNAL = 4 << 20
# With the default of 2,000, a load spills the pages of its indexes over and over.
_CACHE_KILOBYTES = 16_000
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
    turn: Turn | None = None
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

    def begin_writing(self, turn: Turn, deadline: float, durable: bool) -> None:
        self.turn, turn.roll_back = turn, self._abandon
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
            if turn is not None:
                self._keep_journal_short()
                turn.roll_back = None
            self.put_back(self)
        finally:
            if turn is not None:
                turn.release()
        if isinstance(error, sqlite3.Error):
            raise _explained(error, self.place) from error

    def _abandon(self) -> None:
        with suppress(sqlite3.Error):  # it is closed already, or closing will do as well
            self.rollback()
        self.close()

    def _keep_journal_short(self) -> None:
        """Checkpoints with every writer shut out, since SQLite's own way may race with one."""
        if not _CHECKPOINTS_RACE or _size(f"{self.place}-wal") <= _LONGEST_JOURNAL:
            return
        # The write has committed. If this fails, or meets another writer, the next one tries again.
        with suppress(sqlite3.Error, StorageError), closing(_open(self.place)) as guard:
            guard.execute("PRAGMA busy_timeout=0")
            guard.execute("BEGIN IMMEDIATE")
            self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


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
                create_whole(Path(place), _mark_as_ours)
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


def _mark_as_ours(draft: Path) -> None:
    """So that no tenant's file is ever empty, and an empty one is known to be damaged."""
    with closing(sqlite3.connect(draft)) as db:
        db.execute(f"PRAGMA application_id={_APPLICATION_ID}")


def is_on_disk(place: str) -> bool:
    """SQLite would take an emptied file for a new one, and delete its journal."""
    try:
        if os.stat(place).st_size:  # noqa: PTH116 - pathlib costs a check too much
            return True
    except FileNotFoundError:
        return False
    except OSError as error:
        raise StorageError(f"Cannot use {place}: {error.strerror}") from error
    raise StorageError(
        f"Cannot use {place}: the file is damaged, as it is empty; restore it from a backup"
    )


def copy_database(original: Path, copy: Path) -> None:
    """Leaves the original and its folder as they are, even if they are read-only or in use."""
    how = "mode=ro" if _size(f"{original}-wal") else "immutable=1"
    try:
        is_on_disk(str(original))
        source = sqlite3.connect(f"{original.absolute().as_uri()}?{how}", uri=True)
        with closing(source), closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise _explained(error, str(original)) from error


def _size(file: str) -> int:
    try:
        return os.stat(file).st_size  # noqa: PTH116
    except FileNotFoundError:
        return 0


def _prepare(db: Connection) -> None:
    # Temporary tables stay in memory, so that no text lands outside the store's folder.
    for setting in ("synchronous=FULL", "temp_store=MEMORY", "secure_delete=FAST"):
        db.execute(f"PRAGMA {setting}")
    db.execute(f"PRAGMA cache_size=-{_CACHE_KILOBYTES}")
    if _CHECKPOINTS_RACE:
        db.execute("PRAGMA wal_autocheckpoint=0")
        db.execute(f"PRAGMA journal_size_limit={_LONGEST_JOURNAL}")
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
