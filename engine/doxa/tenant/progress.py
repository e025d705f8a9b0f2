"""Shows on a terminal how far long work has come."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 1.0
"""Work that takes fewer seconds shows nothing."""


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to tell how much is done, and of how much."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    shown = escape("".join(character for character in label if character.isprintable()))
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(shown, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


@contextmanager
def counting(label: str, unit: str, wanted: bool) -> Iterator[Callable[[int], None] | None]:
    """For work whose end is not known: gives a function to tell how much is done."""
    if not (wanted and on_terminal()):
        yield None
        return
    began, status = time.monotonic(), None

    def report(done: int) -> None:
        nonlocal status
        if status is None and time.monotonic() - began >= PATIENCE:
            from rich.console import Console

            status = stack.enter_context(Console(stderr=True).status(label))
        if status is not None:
            status.update(f"{label}: {done:,} {unit}")

    with ExitStack() as stack:
        yield report
