"""How a reader tells its caller what it ignored or assumed, and how far it has come."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

from doxa.ingest.content import (
    File,
)
from doxa.model.errors import InputError, LoadError
from doxa.tenant.progress import bar, on_terminal

Warn = Callable[[str], None]
Advance = Callable[[int], None]
"""Told how many bytes are done."""

NO_AUTHORITY = "ignored 'authority': a file cannot set it. Use trust(source, ...)"

_Item = TypeVar("_Item")
_MOST_WARNINGS = 100
_ITEMS_PER_REPORT = 1000


def once(warn: Warn | None, prefix: str = "") -> Warn:
    """Passes each warning on once, and not too many."""
    warned: set[str] = set()

    def warn_once(message: str) -> None:
        if warn and message not in warned and len(warned) < _MOST_WARNINGS:
            warned.add(message)
            warn(prefix + message)

    return warn_once


@contextmanager
def errors_naming(path: File) -> Iterator[None]:
    """Puts the file's name before the message of a `LoadError`."""
    try:
        yield
    except LoadError as error:
        raise LoadError(f"{path.name}: {error}") from error


def tracked(items: Iterable[_Item], stream: TextIO, progress: Advance | None) -> Iterator[_Item]:
    """The items that come from a stream, with its position told now and then, and at the end."""
    for count, item in enumerate(items, start=1):
        yield item
        if progress and count % _ITEMS_PER_REPORT == 0:
            progress(stream.buffer.tell())
    if progress:
        progress(stream.buffer.tell())


Report = Callable[[int, int], None]
"""Told how many bytes have been read, and of how many."""


@contextmanager
def reporting(wanted: Report | bool | None, name: str) -> Iterator[Report | None]:
    """Gives the caller's own function for progress, or one that draws a bar, or none."""
    if callable(wanted):
        yield wanted
    elif not isinstance(wanted, bool | None):
        raise InputError(f"progress must be a function, True or False, not {wanted!r}")
    elif wanted or (wanted is None and on_terminal()):
        with bar(f"Loading {name}") as report:
            yield report
    else:
        yield None
