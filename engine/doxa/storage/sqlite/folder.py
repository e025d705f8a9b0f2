"""A folder with one SQLite file for each tenant."""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import tempfile
import threading
import time
import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from doxa.model.errors import DoxaWarning, StorageError, UsageError
from doxa.storage.backend import Inspection, Roster, Transaction
from doxa.storage.files import (
    leave_marker,
    markers_of,
    read_secret,
    remove_marker,
    scan_files,
    unfinished,
)
from doxa.storage.sqlite.connection import (
    NO_FILE,
    Connection,
    busy,
    connect,
    copy_database,
    is_on_disk,
)
from doxa.storage.state import Settings
from doxa.storage.turns import Turns

_SUFFIX = ".sqlite"
_KEY = "signing.key"
# Each connection holds three file descriptors.
_MOST_IDLE = 32
_MOST_PLACES = 10_000
_DIGEST_LENGTH = 32
_ANY_TENANT = "?" * _DIGEST_LENGTH + _SUFFIX
_PURGE_WAIT = 10.0

_folders: weakref.WeakSet[Folder] = weakref.WeakSet()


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
        self._turns = Turns()
        self._closed = False
        _folders.add(self)
        self._finish_erasures()

    def place(self, tenant: str) -> str:
        """A hash is safe on every file system, whatever the name, and does not show it."""
        if (place := self._places.get(tenant)) is None:
            if len(self._places) > _MOST_PLACES:
                self._places.clear()
            place = self._places[tenant] = str(self.path / _file_name(tenant))
        return place

    def read(self, tenant: str) -> Connection:
        place = self.place(tenant)
        db = self._take(place) or self._connect(place if is_on_disk(place) else NO_FILE)
        try:
            db.execute("BEGIN")
        except sqlite3.Error as error:
            db.end(None, error, None)
        return db

    def write(self, tenant: str, wait: float, durable: bool = True) -> Connection:
        place, deadline = self.place(tenant), time.monotonic() + wait
        # Threads queue here, since SQLite would make them poll.
        if (turn := self._turns.take(place, wait)) is None:
            raise busy(place)
        try:
            is_on_disk(place)
            db = self._connect(place)
        except BaseException:
            turn.release()
            raise
        try:
            db.begin_writing(turn, deadline, durable)
        except BaseException as error:
            db.end(None, error, None)
            raise
        return db

    def tenants(self) -> Roster:
        names, faults = list[str](), list[StorageError]()
        for place in sorted(map(str, self.path.glob(_ANY_TENANT))):
            try:
                with self._connection(place) as db:
                    name = Settings(db).get("tenant")
            except StorageError as error:
                faults.append(error)
                continue
            # A file has no name in it after an erasure, or if its first write failed.
            if name is not None and self.place(name) == place:
                names.append(name)
        return Roster(sorted(names), faults)

    def require_files(self, tenant: str) -> None:
        is_on_disk(self.place(tenant))

    def owns(self, path: Path) -> bool:
        real = path.resolve()
        if real.parent == self.path.resolve() and (_SUFFIX in real.name or real.name == _KEY):
            return True
        linked = path.is_file() and path.stat().st_nlink > 1
        return linked and any(path.samefile(each) for each in self.path.glob(f"*{_SUFFIX}*"))

    def damage(self, db: Transaction) -> list[str]:
        # SQLite 3.45 to 3.54 check a stale copy of the index's structure, unless a read renews it.
        db.execute("SELECT rowid FROM words LIMIT 1").fetchall()
        return [line for (line,) in db.execute("PRAGMA integrity_check(20)") if line != "ok"]

    def secret(self) -> bytes:
        return read_secret(self.path / _KEY)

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
        # Listed first: an erasure that begins later is not covered, and must keep its marker.
        markers = markers_of(place)
        with self._connection(place) as db:
            db.rewrite(_PURGE_WAIT)
        for marker in markers:
            remove_marker(marker)

    def _finish_erasures(self) -> None:
        for place in unfinished(self.path):
            try:
                self._purge(place)
            except StorageError as error:
                message = f"An interrupted erasure is still unfinished: {error}"
                warnings.warn(message, DoxaWarning, stacklevel=2)

    @contextmanager
    def _connection(self, place: str) -> Iterator[Connection]:
        """A connection outside any transaction."""
        is_on_disk(place)
        db = self._connect(place)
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

    def _put_back(self, db: Connection) -> None:
        with self._lock:
            self._idle.append(db)
            spare = self._idle.pop(0) if self._closed or len(self._idle) > _MOST_IDLE else None
        if spare is not None:
            spare.close()

    def _connect(self, place: str) -> Connection:
        return self._take(place) or connect(place, self._put_back)

    def _take(self, place: str) -> Connection | None:
        if self._closed:
            raise UsageError("This store is closed. Open it again with doxa.open().")
        with self._lock:
            for index in range(len(self._idle) - 1, -1, -1):
                if self._idle[index].place == place:
                    return self._idle.pop(index)
        return None


@contextmanager
def scratch_copy(folder: Path, tenant: str | None) -> Iterator[Path]:
    """A private copy of a store, or of one of its tenants, so that opening it migrates the copy."""
    with tempfile.TemporaryDirectory(prefix="doxa-") as scratch:
        for file in folder.glob(_ANY_TENANT if tenant is None else _file_name(tenant)):
            copy_database(file, Path(scratch, file.name))
        try:
            for key in folder.glob(_KEY):
                shutil.copyfile(key, Path(scratch, _KEY))
        except OSError as error:
            raise StorageError(f"Cannot copy {folder / _KEY}: {error.strerror}") from error
        yield Path(scratch)


def _file_name(tenant: str) -> str:
    return hashlib.sha256(tenant.encode()).hexdigest()[:_DIGEST_LENGTH] + _SUFFIX


def _before_fork() -> None:
    """A child that inherited a connection would believe that it held its parent's locks."""
    for folder in list(_folders):
        folder.close_idle()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
