"""A folder with one SQLite file for each tenant."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
import time
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

from doxa.model.errors import BusyError, DoxaWarning, FormatError, StorageError, UsageError
from doxa.storage.backend import Inspection, Transaction
from doxa.storage.files import leave_marker, markers_of, read_secret, scan_files, unfinished
from doxa.storage.migrations import is_current, migrate

_APPLICATION_ID = int.from_bytes(b"doxa")
_SUFFIX = ".sqlite"
_NO_FILE = ":memory:"
# Each connection holds three file descriptors.
_MOST_IDLE = 32
_OPENING_WAIT = 60.0
_PURGE_WAIT = 10.0
# SQLite's own waiting cannot be interrupted, so it is done in slices.
_SLICE = 0.25
_TYPES = {
    "serial": "INTEGER PRIMARY KEY",
    "clustered": "WITHOUT ROWID",
    "blob": "BLOB",
    "words": (
        "CREATE VIRTUAL TABLE words USING fts5(terms, tokenize=ascii, columnsize=0);"
        "CREATE VIRTUAL TABLE postings USING fts5vocab(words, instance)"
    ),
}
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another writer has held it for too long",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened; is its folder read-only?",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup",
    sqlite3.SQLITE_NOTADB: "the file is damaged, or not a doxa store",
    sqlite3.SQLITE_IOERR: "the disk reported an error, or is full",
}

# Closing any descriptor of a file drops this process's locks on it. So a file is created while
# no other thread can be connecting to it.
_connecting = threading.RLock()
_folders: weakref.WeakSet[Folder] = weakref.WeakSet()


class Connection(sqlite3.Connection):
    types: Mapping[str, str] = _TYPES
    place: str
    folder: Folder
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
        for sql in (
            "SELECT type || name || tbl_name || coalesce(sql, '') FROM sqlite_master",
            "SELECT terms FROM words",
        ):
            cursor = self.execute(sql)
            while rows := cursor.fetchmany(5000):
                yield "\n".join(text for (text,) in rows).encode()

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
            self.folder.put_back(self)
        finally:
            if turn is not None:
                turn.release()
        if isinstance(error, sqlite3.Error):
            raise _explained(error, self.place) from error


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            why = "it is a file" if isinstance(error, FileExistsError) else error
            raise StorageError(f"{self.path} cannot be a store's folder: {why}") from error
        self._lock = threading.Lock()
        self._idle: list[Connection] = []
        self._places: dict[str, str] = {}
        self._turns: weakref.WeakValueDictionary[str, threading.Lock]
        self._turns = weakref.WeakValueDictionary()
        self._closed = False
        _folders.add(self)
        self._finish_erasures()

    def place(self, tenant: str) -> str:
        """A hash is safe on every file system, whatever the name, and does not show it."""
        if (place := self._places.get(tenant)) is None:
            if len(self._places) > 10_000:
                self._places.clear()
            digest = hashlib.sha256(tenant.encode()).hexdigest()[:32]
            place = self._places[tenant] = str(self.path / (digest + _SUFFIX))
        return place

    def read(self, tenant: str) -> Connection:
        place = self.place(tenant)
        db = self._take(place) or self._reader(place)
        try:
            db.execute("BEGIN")
        except sqlite3.Error as error:
            db.end(None, error, None)
        return db

    def write(self, tenant: str, wait: float, durable: bool = True) -> Connection:
        place, deadline = self.place(tenant), time.monotonic() + wait
        with self._lock:
            turn = self._turns.setdefault(place, threading.Lock())
        # Threads queue here, since SQLite would make them poll.
        if not turn.acquire(timeout=wait):
            raise BusyError(f"Cannot use {place}: {_CAUSES[sqlite3.SQLITE_BUSY]}")
        try:
            db = self._take(place) or self._connect(place)
        except BaseException:
            turn.release()
            raise
        db.turn = turn
        try:
            if db.durable != durable:
                db.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                db.durable = durable
            patiently(db, "BEGIN IMMEDIATE", deadline)
            # A newer release may have migrated the file since it was opened.
            is_current(_version(db), place)
        except BaseException as error:
            db.end(None, error, None)
            raise
        return db

    def tenants(self) -> list[str]:
        names: list[tuple[str]] = []
        for path in self.path.glob("*" + _SUFFIX):
            if len(path.stem) == 32:
                with self.connection(str(path)) as db:
                    names += db.execute("SELECT value FROM settings WHERE name = 'tenant'")
        return sorted(name for (name,) in names)

    def owns(self, path: Path) -> bool:
        if path.resolve().parent == self.path.resolve() and _SUFFIX in path.resolve().name:
            return True
        linked = path.is_file() and path.stat().st_nlink > 1
        return linked and any(path.samefile(each) for each in self.path.glob(f"*{_SUFFIX}*"))

    def damage(self, db: Transaction) -> list[str]:
        return [line for (line,) in db.execute("PRAGMA integrity_check(20)") if line != "ok"]

    def secret(self) -> bytes:
        return read_secret(self.path / "signing.key")

    def expect_purge(self, db: Transaction) -> None:
        assert isinstance(db, Connection)
        leave_marker(db.place)

    def purge(self, tenant: str) -> None:
        self._purge(self.place(tenant))

    def inspect(self, tenant: str, needles: Sequence[bytes]) -> Inspection:
        return scan_files(self.place(tenant), needles)

    def discard(self, tenant: str) -> None:
        """The emptied file stays: another process may have it open."""

    def _purge(self, place: str) -> None:
        markers, deadline = markers_of(place), time.monotonic() + _PURGE_WAIT
        with self.connection(place) as db:
            db.execute("PRAGMA synchronous=FULL")
            db.durable = True
            # The index keeps deleted terms until its segments are built anew.
            patiently(db, "INSERT INTO words (words) VALUES ('rebuild')", deadline)
            patiently(db, "VACUUM", deadline)
            # Held up by a reader, a checkpoint says so in its result and raises nothing.
            while patiently(db, "PRAGMA wal_checkpoint(TRUNCATE)", deadline)[0][0]:
                if time.monotonic() > deadline:
                    raise BusyError(f"The journal of {place} cannot be emptied: a reader holds it")
                time.sleep(0.01)
        for marker in markers:
            marker.unlink(missing_ok=True)

    def _finish_erasures(self) -> None:
        for place in unfinished(self.path):
            try:
                self._purge(place)
            except (StorageError, OSError) as error:
                message = f"An interrupted erasure is still unfinished: {error}"
                warnings.warn(message, DoxaWarning, stacklevel=2)

    @contextmanager
    def connection(self, place: str) -> Iterator[Connection]:
        """A connection outside any transaction."""
        db = self._take(place) or self._connect(place)
        try:
            yield db
        except BaseException as error:
            db.end(None, error, None)
            raise
        db.end(None, None, None)

    def close(self) -> None:
        self._closed = True
        self.close_idle()

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for db in idle:
            db.close()

    def put_back(self, db: Connection) -> None:
        with self._lock:
            self._idle.append(db)
            spare = self._idle.pop(0) if self._closed or len(self._idle) > _MOST_IDLE else None
        if spare is not None:
            spare.close()

    def _take(self, place: str) -> Connection | None:
        if self._closed:
            raise UsageError("This store is closed. Open it again with doxa.open().")
        with self._lock:
            for index in range(len(self._idle) - 1, -1, -1):
                if self._idle[index].place == place:
                    return self._idle.pop(index)
        return None

    def _reader(self, place: str) -> Connection:
        try:
            Path(place).stat()
        except FileNotFoundError:
            return self._take(_NO_FILE) or self._connect(_NO_FILE)
        except OSError as error:
            raise StorageError(f"Cannot use {place}: {error.strerror}") from error
        return self._connect(place)

    def _connect(self, place: str) -> Connection:
        try:
            with _connecting:
                if place != _NO_FILE and not Path(place).exists():
                    os.close(os.open(place, os.O_CREAT | os.O_WRONLY, 0o600))
                db = sqlite3.connect(
                    place, _OPENING_WAIT, 0, None, False, Connection, cached_statements=256
                )
        except OSError as error:
            raise StorageError(f"Cannot create {place}: {error.strerror}") from error
        except sqlite3.Error as error:
            raise _explained(error, place) from error
        db.place, db.folder = place, self
        try:
            _prepare(db)
        except BaseException as error:
            db.close()
            if isinstance(error, sqlite3.Error):
                raise _explained(error, place) from error
            raise
        return db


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
    patiently(db, "PRAGMA journal_mode=WAL", deadline)
    if not current:
        patiently(db, "BEGIN IMMEDIATE", deadline)
        db.execute(f"PRAGMA user_version={migrate(db, _version(db), db.place)}")
        db.execute(f"PRAGMA application_id={_APPLICATION_ID}")
        db.commit()


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def patiently(db: Connection, sql: str, deadline: float) -> list[Any]:
    """Runs a statement that needs a lock, again and again until the deadline."""
    wait = min(_SLICE, max(0.0, deadline - time.monotonic()))
    db.execute(f"PRAGMA busy_timeout={int(wait * 20) * 50}")
    try:
        while True:
            try:
                return db.execute(sql).fetchall()
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() >= deadline:
                    raise
                time.sleep(0.001)
    finally:
        db.execute(f"PRAGMA busy_timeout={int(_OPENING_WAIT * 1000)}")


def _explained(error: sqlite3.Error, place: str) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    kind = BusyError if code == sqlite3.SQLITE_BUSY else StorageError
    return kind(f"Cannot use {place}: {_CAUSES.get(code, error)}")


def _before_fork() -> None:
    """A child that inherited a connection would believe that it held its parent's locks."""
    for folder in list(_folders):
        folder.close_idle()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
