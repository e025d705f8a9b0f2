"""What surrounds every request: headers for the browser, errors as JSON, and a line of the log."""

from __future__ import annotations

import time
from http import HTTPMethod, HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doxa.server.errors import response_to
from doxa.server.running import log, trace_of

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser itself then refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Envelope:
    """The outermost layer: it adds the headers and logs the request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope.setdefault("state", {})
        started = time.monotonic()

        async def finish(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                _log_request(scope, message["status"], time.monotonic() - started)
            await send(message)

        await self._app(scope, receive, finish)


class Failures:
    """Answers for any error, so that none reaches the web server, which would log its message."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            if scope["type"] != "http":
                raise
            response = response_to(error)
            if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR and not isinstance(
                error, TimeoutError
            ):
                log.error("%s", trace_of(error))
            await response(scope, receive, send)


def _log_request(scope: Scope, status: int, seconds: float) -> None:
    """Gives the route's pattern, where the path as sent could hold anything."""
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"
    route = getattr(scope.get("route"), "path", "-")
    token = getattr(scope["state"].get("token"), "id", "-")
    log.info("%s %s %d %.0fms %s", method, route, status, seconds * 1000, token)
