"""A server's process: the port that it listens on, and its log.

Query strings, paths and the messages of errors can all quote a memory, so the log holds none.
"""

from __future__ import annotations

import logging
import signal
import socket
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

import doxa

_PORTS = range(2**16)
_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75
_SHUTDOWN_SECONDS = 10

log = logging.getLogger("doxa.server")


class _Listener(socket.socket):
    """asyncio takes as many connections at once as it asks to have queued, so that one process
    would get a whole burst. It is told 1, and the queue stays long.
    """

    def listen(self, backlog: int = 0, /) -> None:
        super().listen(_BACKLOG)


def listen(host: str, port: int) -> socket.socket:
    """Opens a socket for a server. Port 0 takes any that is free."""
    if port not in _PORTS:
        raise doxa.InputError(f"Cannot listen on port {port}: a port is from 0 to {_PORTS[-1]}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise doxa.InputError(f"Cannot listen on {host!r:.80}, port {port}: {error}") from error
    # asyncio does not set this on a socket that it was handed, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return _Listener(fileno=listener.detach())


def in_a_url(host: str) -> str:
    """The host as a URL spells it: an IPv6 address goes in brackets."""
    return f"[{host}]" if host.count(":") > 1 else host


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,  # its lines hold query strings
        log_config=None,
        lifespan="off",
        ws="none",
        server_header=False,
        backlog=1,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until the process is told to stop, and lets the requests under way finish."""
    # The web server raises the signal again when it has stopped, and the store must be closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with discreet_logging():
        web_server(app).run([listener])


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
