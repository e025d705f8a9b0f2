"""A store's connections. A tenant gets the one that it had last, where its plans are ready."""

from __future__ import annotations

import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from doxa.model.errors import BusyError, UsageError
from doxa.storage.postgres.address import Address
from doxa.storage.postgres.connection import Connection, Failure

Result = TypeVar("Result")

USUAL_WAIT = 30.0
# Long enough to ride out a restart of the server.
_RECONNECTING = 10.0
_MOST_TRIES = 4
# A server process keeps the catalog entries of every tenant that it has served, until it ends.
_MOST_VISITED = 1024
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.5

_pools: weakref.WeakSet[Pool] = weakref.WeakSet()


class Pool:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._changed = threading.Condition()
        self._idle: list[Connection] = []
        self._borrowers: list[int] = []
        self._lent: dict[Connection, int] = {}
        self._closed = False
        self._has_connected = False
        _pools.add(self)

    def take(self, place: str | None = None, wait: float = USUAL_WAIT) -> Connection:
        thread = threading.get_ident()
        with self._changed:
            if not self._changed.wait_for(lambda: self._has_room_for(thread), wait):
                raise BusyError(
                    f"Cannot use {self.address}: all {self.address.pool_size} connections stayed "
                    "in use. Raise pool_size in the URL."
                )
            if self._closed:
                raise UsageError("This store is closed. Open it again with doxa.open().")
            self._borrowers.append(thread)
            connection = self._take_idle(place)
        try:
            connection = connection or Connection(self.address)
        except BaseException:
            self._release(thread)
            raise
        self._has_connected = True
        self._lent[connection], connection.place = thread, place
        connection.visited.add(place)
        return connection

    def put_back(self, connection: Connection) -> None:
        with self._changed:
            spare = len(self._idle) + len(self._borrowers) > self.address.pool_size
            if self._closed or spare or len(connection.visited) > _MOST_VISITED:
                connection.close()
            if not connection.closed:
                self._idle.append(connection)
            self._release(self._lent.pop(connection))

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        connection = self.take()
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        finally:
            self.put_back(connection)

    def perform(self, work: Callable[[Connection], Result]) -> Result:
        """For work that does no harm if it is done twice."""

        def attempt() -> Result:
            with self.borrowed() as connection:
                return work(connection)

        return self.retrying(attempt)

    def retrying(self, attempt: Callable[[], Result], wait: float = _RECONNECTING) -> Result:
        """Tries again after a lost connection or a passing conflict."""
        deadline = time.monotonic() + min(wait, _RECONNECTING)
        tries, pause = 0, _FIRST_PAUSE
        while True:
            try:
                return attempt()
            except Failure as failure:
                tries += 1
                restarting = failure.lost and time.monotonic() < deadline
                hopeful = restarting or (failure.passing and tries < _MOST_TRIES)
                if not (hopeful and self._has_connected):
                    raise failure.explained(self.address) from None
                if failure.lost:
                    self.close_idle()
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self.close_idle()

    def close_idle(self) -> None:
        with self._changed:
            while self._idle:
                self._idle.pop().close()

    def _has_room_for(self, thread: int) -> bool:
        """A thread that holds a connection never waits for a second, or all might wait forever."""
        full = len(self._borrowers) >= self.address.pool_size
        return self._closed or not full or thread in self._borrowers

    def _take_idle(self, place: str | None) -> Connection | None:
        for connection in self._idle:
            if connection.place == place:
                self._idle.remove(connection)
                return connection
        return self._idle.pop(0) if self._idle else None

    def _release(self, thread: int) -> None:
        with self._changed:
            self._borrowers.remove(thread)
            self._changed.notify()


def _before_fork() -> None:
    """A child that inherited a connection would read its parent's answers."""
    for pool in list(_pools):
        pool.close_idle()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
