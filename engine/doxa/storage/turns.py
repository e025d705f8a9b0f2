"""The threads of one process take turns at writing a tenant, and never keep a turn by accident."""

from __future__ import annotations

import functools
import inspect
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

_SPECIAL_WRITERS = ("__exit__", "__setitem__", "__delitem__")


class _Taken(threading.local):
    def __init__(self) -> None:
        self.turns: list[Turn] = []


_taken = _Taken()


class Turn:
    """One thread's right to write one tenant."""

    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock
        self.roll_back: Callable[[], None] | None = None
        """Set for as long as a transaction may be open. It can be called twice."""

    def release(self) -> None:
        """Can be called again, wherever an interrupt stopped it or the write."""
        if self in _taken.turns:
            if self.roll_back is not None:
                self.roll_back()
            with suppress(RuntimeError):  # this thread never got the lock, or has let go of it
                self._lock.release()
            _taken.turns.remove(self)


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._locks: weakref.WeakValueDictionary[str, threading.RLock]
        self._locks = weakref.WeakValueDictionary()

    def take(self, place: str, wait: float) -> Turn | None:
        """A turn for the caller to release, or None if it stayed taken for `wait` seconds."""
        with self._lock:
            lock = self._locks.setdefault(place, threading.RLock())
        _taken.turns.append(turn := Turn(lock))
        if lock.acquire(timeout=wait):
            return turn
        turn.release()
        return None


def releasing_turns(cls: Class) -> Class:
    """Has each public method of a class release any turn that it took and still holds.

    Ctrl-C can land between any two steps, the first of `__exit__` included, so a `with` block alone
    may leave a write open. One interrupt cannot stop both that block and this one around it.
    """
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and (name[0] != "_" or name in _SPECIAL_WRITERS):
            setattr(cls, name, _releasing(method))
    return cls


def _releasing(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def released(*arguments: Any, **options: Any) -> Any:
        held = len(_taken.turns)
        try:
            return method(*arguments, **options)
        except BaseException:
            for turn in reversed(_taken.turns[held:]):
                turn.release()
            raise

    return released
