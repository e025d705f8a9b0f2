"""Keeps Python's cycle collector from going over the same live objects again and again."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 100_000
_in_bulk = threading.Lock()


@contextmanager
def in_bulk() -> Iterator[None]:
    """For work that makes millions of objects, of which the collector would take a quarter."""
    if not _in_bulk.acquire(blocking=False):
        yield
        return
    usual, *older = gc.get_threshold()
    try:
        gc.set_threshold(usual and max(usual, _ALLOCATIONS), *older)
        yield
    finally:
        gc.set_threshold(usual, *older)
        _in_bulk.release()
