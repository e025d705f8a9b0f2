"""Streamable HTTP: where the server listens, and whom it answers."""

from __future__ import annotations

import hmac
import ipaddress
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

import doxa
from doxa.mcp.server import MemoryServer
from doxa.server.running import in_a_url, listen

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_TOKEN = re.compile(r"[!-~]{16,}")
_SECONDS_TO_FINISH = 5


@dataclass(frozen=True)
class Listener:
    """`names` are the other host names by which clients may reach it."""

    host: str
    port: int
    names: Sequence[str] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise doxa.InputError("DOXA_MCP_TOKEN needs at least 16 ASCII characters, and no space")
        # Another name for a loopback address means that a proxy lets other computers in.
        exposed = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if exposed and self.token is None:
            raise doxa.InputError(
                f"Other computers could reach {exposed[0]!r}, so set DOXA_MCP_TOKEN to a long "
                "random secret, which clients must send as a bearer token"
            )

    def security(self) -> TransportSecuritySettings:
        names = map(in_a_url, (self.host, *self.names, *_LOOPBACK_NAMES))
        hosts = [name + port for name in names for port in ("", ":*")]
        origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
        return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


def serve(
    server: Callable[[], MemoryServer], listener: Listener, announce: Callable[[str], None]
) -> None:
    """Serves until it is interrupted. `announce` is told the URL once it can be connected to."""
    # The port comes first, so that a bad one creates no store.
    with listen(listener.host, listener.port) as bound:
        app: ASGIApp = server().streamable_http_app(
            stateless_http=True, json_response=True, transport_security=listener.security()
        )
        if listener.token is not None:
            app = _requiring(listener.token, app)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH
        )
        announce(f"http://{in_a_url(listener.host)}:{bound.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([bound])


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(
        "A valid bearer token is needed", 401, {"WWW-Authenticate": "Bearer"}
    )

    def admits(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app if scope["type"] == "lifespan" or admits(scope) else refusal
        await answer(scope, receive, send)

    return guarded


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
