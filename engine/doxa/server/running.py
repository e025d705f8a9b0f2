"""Putting the application on a port."""

from __future__ import annotations

import socket

import uvicorn
from starlette.types import ASGIApp

import doxa
from doxa.server.logs import discreet_logging

_PORTS = range(2**16)
_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75
_SHUTDOWN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    if port not in _PORTS:
        raise doxa.InputError(f"Cannot listen on port {port}: a port is from 0 to {_PORTS[-1]}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise doxa.InputError(f"Cannot listen on {host!r:.80}, port {port}: {error}") from error
    # asyncio does not set this on a socket that it was handed, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,  # its lines hold query strings
        log_config=None,
        lifespan="off",
        ws="none",
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until the process is told to stop, and lets the requests under way finish."""
    with discreet_logging():
        web_server(app).run([listener])
