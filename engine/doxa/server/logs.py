"""A log that says what happened and where in the code, and never what was said.

Query strings, paths and the messages of errors can all quote a memory, so none is written.
"""

from __future__ import annotations

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import doxa

log = logging.getLogger("doxa.server")


def trace_of(error: BaseException) -> str:
    """The types and places of an error and its causes, without their messages."""
    lines: list[str] = []
    seen: set[int] = set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        lines.append(f"{'caused by ' if lines else ''}{type(cause).__name__}")
        for frame in traceback.extract_tb(cause.__traceback__):
            lines.append(f"  {frame.filename}:{frame.lineno} in {frame.name}")
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines)


class _Discreet(logging.Formatter):
    """Libraries quote their input, as rdflib does a bad literal, so only their place is given."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name == log.name:
            text = record.getMessage()
        elif record.name == "py.warnings":
            text = _warning(record.getMessage())
        else:
            text = f"{record.name} at {record.filename}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            text += "\n" + trace_of(error)
        return f"{self.formatTime(record)} {record.levelname} {text}"


def _warning(printed: str) -> str:
    """Python prints "place: Category: message", and doxa's messages are "what happened: why"."""
    parts = printed.partition("\n")[0].split(": ")
    return ": ".join(parts[: 3 if doxa.DoxaWarning.__name__ in parts[1:2] else 2])


@contextmanager
def discreet_logging() -> Iterator[None]:
    """Sends all of the process's logging and warnings to stderr, stripped of content."""
    handler, root = logging.StreamHandler(), logging.getLogger()
    handler.setFormatter(_Discreet())
    others, root.handlers = root.handlers, [handler]
    log.setLevel(logging.INFO)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        root.handlers = others
