"""The threads of one process take turns at writing a tenant."""

from __future__ import annotations

import threading
import weakref


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns: weakref.WeakValueDictionary[str, threading.Lock]
        self._turns = weakref.WeakValueDictionary()

    def take(self, place: str, wait: float) -> threading.Lock | None:
        """A lock for the caller to release, or None if it stayed taken for `wait` seconds."""
        with self._lock:
            turn = self._turns.setdefault(place, threading.Lock())
        return turn if turn.acquire(timeout=wait) else None
