"""What every request passes before it reaches a route: Host, Origin, token and size."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import doxa
from doxa.server.errors import Refusal
from doxa.server.lanes import Lanes

API_PREFIX = "/v1"

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]*)?", re.ASCII)
_HOST_NAME = re.compile(r"[\w.-]+", re.ASCII)
_ORIGIN = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]+)?")
_LONGEST_TIMEOUT = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What whoever runs a server can choose."""

    allowed_hosts: Sequence[str] = ()
    """Names that clients may reach the server by, besides `localhost` and IP addresses."""
    allowed_origins: Sequence[str] = ()
    """Other sites whose pages may call the API."""
    max_body: int = 2**20
    """The most bytes that a request's body may have."""
    query_timeout: float = 30.0
    """The most seconds that a SPARQL query may run. A request can only ask for less."""

    def __post_init__(self) -> None:
        for name in self.allowed_hosts:
            if not _HOST_NAME.fullmatch(name):
                raise doxa.InputError(
                    f"An allowed host is a name such as memory.example.org, with no scheme, "
                    f"port or wildcard, not {name!r:.80}"
                )
        for origin in self.allowed_origins:
            if not _ORIGIN.fullmatch(origin):
                raise doxa.InputError(
                    f"An allowed origin is like https://app.example.org, in lower case and with "
                    f"no path or wildcard, not {origin!r:.80}"
                )
        if self.max_body < 1:
            raise doxa.InputError(f"max_body must be 1 byte or more, not {self.max_body}")
        if not 0 < self.query_timeout <= _LONGEST_TIMEOUT:
            raise doxa.InputError(
                f"query_timeout must be above 0 and at most a million seconds, "
                f"not {self.query_timeout}"
            )


class Guard:
    """Leaves the caller's token in `request.state.token`, for every path under the API."""

    def __init__(self, app: ASGIApp, store: doxa.Store, settings: Settings) -> None:
        self._app, self._store, self._settings = app, store, settings
        self._names = {"localhost", *map(str.lower, settings.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            self._check_host(headers.get("host", "").lower())
            self._check_origin(headers)
            if _route_path(scope).startswith(API_PREFIX):
                scope["state"]["token"] = await self._authenticate(headers, scope)
                receive = await self._buffered(headers, receive)
        await self._app(scope, receive, send)

    def _check_host(self, host: str) -> None:
        """A page can rebind its own name to this server, but it cannot rebind an IP address."""
        found = _HOST.fullmatch(host)
        name = (found[1] or found[2]) if found else ""
        if name not in self._names and not _is_address(name):
            message = "The server does not answer to this Host. Add it with --allow-host."
            raise Refusal(HTTPStatus.MISDIRECTED_REQUEST, message)

    def _check_origin(self, headers: Headers) -> None:
        host = headers["host"].lower()
        allowed = (f"http://{host}", f"https://{host}", *self._settings.allowed_origins)
        if "origin" in headers and headers["origin"].lower() not in allowed:
            message = "Pages of this Origin may not call the server. Add it with --allow-origin."
            raise Refusal(HTTPStatus.FORBIDDEN, message)

    async def _authenticate(self, headers: Headers, scope: Scope) -> doxa.Token:
        secret = _secret_in(headers.get("authorization", ""))
        lanes: Lanes = scope["app"].state.lanes
        if token := await lanes.in_turn(partial(self._store.authenticate, secret)):
            return token
        message = (
            "This token is unknown, or was revoked."
            if secret
            else "Send a token as `Authorization: Bearer ...`. `doxa token create` makes one."
        )
        # Some SPARQL clients wait to be asked. A browser that is asked opens a box of its own.
        waits = _route_path(scope) == f"{API_PREFIX}/sparql" and "authorization" not in headers
        challenge = 'Basic realm="doxa"' if waits else "Bearer"
        raise Refusal(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": challenge})

    async def _buffered(self, headers: Headers, receive: Receive) -> Receive:
        """Reads the body while counting it, since a chunked one declares no length."""
        self._check_size(int(headers.get("content-length", 0)))
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise Refusal(HTTPStatus.BAD_REQUEST, "The client left before the body ended.")
            body += message.get("body", b"")
            self._check_size(len(body))
            more = message.get("more_body", False)
        unread = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay

    def _check_size(self, size: int) -> None:
        if size > (limit := self._settings.max_body):
            message = f"The body is over the limit of {limit:,} bytes."
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _route_path(scope: Scope) -> str:
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _secret_in(authorization: str) -> str:
    """Many SPARQL clients know only Basic, so its password is taken as a token too."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic":
        try:
            return b64decode(credentials).decode().partition(":")[2]
        except ValueError:
            return ""
    return credentials.strip() if scheme.lower() == "bearer" else ""
