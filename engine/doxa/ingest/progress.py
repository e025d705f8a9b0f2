"""How far a load has come: told to the caller's function, or drawn on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from doxa.model.errors import InputError

Report = Callable[[int, int], None]
"""Told how many bytes have been read, and of how many."""


@contextmanager
def reporting(wanted: Report | bool | None, name: str) -> Iterator[Report | None]:
    if callable(wanted):
        yield wanted
    elif not isinstance(wanted, bool | None):
        raise InputError(f"progress must be a function, True or False, not {wanted!r}")
    elif wanted or (wanted is None and sys.stderr is not None and sys.stderr.isatty()):
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        shown = "".join(character for character in name if character.isprintable())
        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(f"Loading {escape(shown)}", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    else:
        yield None
