"""A small JSON client for OpenAI-compatible endpoints."""

from __future__ import annotations

import json
import math
import random
import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from doxa.model.errors import InputError, ProviderError

if TYPE_CHECKING:
    from email.message import Message
    from urllib.request import OpenerDirector

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0
_LONGEST_REQUESTED_PAUSE = 60.0
_LARGEST_REPLY = 1 << 26
_LONGEST_EXCERPT = 300
_NO_QUOTA = re.compile(rb"insufficient_quota|billing_hard_limit_reached|billing_not_active")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_HINTS = {401: "Check api_key", 404: "Check the model's name, and base_url (most end in /v1)"}


class StatusError(ProviderError):
    """An endpoint answered with an HTTP error."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes


class Endpoint:
    """Sends only to `base_url`: no redirect is followed, and no key is read from the environment.

    `timeout` is in seconds, for each attempt. Safe across threads.
    """

    def __init__(
        self,
        base_url: str,
        *,
        api_key: str | None = None,
        timeout: float = 60.0,
        retries: int = 3,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        if not isinstance(retries, int) or retries < 0:
            raise InputError(f"retries must be a whole number from 0 up, not {retries!r}")
        self.base_url = _require_url(base_url)
        self._key = _require_key(api_key)
        self._timeout = timeout
        self._retries = retries
        self._sleep = sleep
        self._opener: OpenerDirector | None = None

    def __repr__(self) -> str:
        return f"Endpoint({self.base_url!r})"

    def post(self, path: str, request: Mapping[str, object]) -> dict[str, Any]:
        """The JSON object that the endpoint answers with, after any retries."""
        from http.client import HTTPException
        from ssl import SSLCertVerificationError

        url, body = f"{self.base_url}/{path}", json.dumps(request).encode()
        attempts = 0
        while True:
            attempts += 1
            backoff = min(_FIRST_PAUSE * 2 ** min(attempts - 1, 16), _LONGEST_PAUSE)
            pause: float | None = backoff * random.uniform(0.75, 1)
            tries = f" after {attempts} attempts" if attempts > 1 else ""
            try:
                reply = self._send(url, body)
            except (OSError, HTTPException) as error:
                cause = getattr(error, "reason", None) or error
                failure = ProviderError(f"no answer from {url}{tries}: {self.excerpt(str(cause))}")
                if isinstance(cause, SSLCertVerificationError):
                    pause = None
            else:
                if 200 <= reply.status < 300:
                    return self._decode(url, reply.body)
                failure = StatusError(f"{url} answered{tries} {self._fault(reply)}", reply.status)
                pause = _pause_after(reply, pause)
            if pause is None or attempts > self._retries:
                raise failure  # Outside the handler: the cause's text could echo the key.
            self._sleep(pause)

    def excerpt(self, text: str) -> str:
        """The start of a server's words, quoted and without the key."""
        if self._key:
            text = text.replace(self._key, "[key]").replace(json.dumps(self._key)[1:-1], "[key]")
        return repr(text[:_LONGEST_EXCERPT])

    def _send(self, url: str, body: bytes) -> _Reply:
        from http.client import IncompleteRead
        from urllib.request import Request

        headers = {"Content-Type": "application/json", "User-Agent": "doxa"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._opener = self._opener or _opener(url)
        deadline = time.monotonic() + self._timeout
        received = bytearray()
        with self._opener.open(Request(url, body, headers), timeout=self._timeout) as response:
            while piece := response.read1(1 << 16):
                received += piece
                if len(received) > _LARGEST_REPLY:
                    raise ProviderError(f"{url} sent more than {_LARGEST_REPLY >> 20} MB")
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            if response.length:
                raise IncompleteRead(bytes(received), response.length)
            return _Reply(response.status, response.headers, bytes(received))

    def _decode(self, url: str, body: bytes) -> dict[str, Any]:
        reply = _json_object(body)
        if reply is None:
            raise ProviderError(f"{url} did not answer with a JSON object: {self._detail(body)}")
        if reply.get("error"):
            raise ProviderError(f"{url} reported an error: {self._detail(body)}")
        return reply

    def _fault(self, reply: _Reply) -> str:
        fault = f"HTTP {reply.status}: {self._detail(reply.body)}"
        if 300 <= reply.status < 400:
            target = self.excerpt(reply.headers.get("Location", ""))
            return f"{fault}. Its redirect to {target} was not followed: correct base_url"
        if _NO_QUOTA.search(reply.body):
            return f"{fault}. The account's quota is used up"
        if (pause := _requested_pause(reply.headers)) is not None:
            return f"{fault}. It asks to be tried again in {pause:g} s"
        return f"{fault}. {_HINTS[reply.status]}" if reply.status in _HINTS else fault

    def _detail(self, body: bytes) -> str:
        error = (_json_object(body) or {}).get("error")
        message = error.get("message") if isinstance(error, dict) else error
        return self.excerpt(message if isinstance(message, str) else body.decode(errors="replace"))


def require_name(model: object) -> str:
    if not isinstance(model, str) or not model.strip():
        raise InputError(f"model must be the name that the endpoint knows it by, not {model!r}")
    return model


def _require_url(given: object) -> str:
    # The address is not echoed, since a wrong one may hold a secret.
    fault = InputError(
        "base_url must be an http or https address such as http://localhost:11434/v1, with no "
        "password, query or fragment. A key goes in api_key"
    )
    if not isinstance(given, str) or not _VISIBLE_ASCII.fullmatch(given := given.strip()):
        raise fault
    try:
        parts = urlsplit(given)
        usable = parts.scheme in {"http", "https"} and parts.port != 0
        usable = usable and bool((parts.hostname or "").encode("idna"))
    except ValueError:
        raise fault from None
    if not usable or "@" in parts.netloc or "?" in given or "#" in given:
        raise fault
    return given.rstrip("/")


def _require_key(given: object) -> str | None:
    if given is None or given == "":
        return None
    if not isinstance(given, str) or not _VISIBLE_ASCII.fullmatch(given.strip()):
        raise InputError("api_key must be ASCII text with no spaces or line breaks in it")
    return given.strip()


def _opener(url: str) -> OpenerDirector:
    """An opener with no handler for redirects. A local server is never reached by a proxy."""
    from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler

    opener = OpenerDirector()
    opener.add_handler(HTTPHandler())
    opener.add_handler(HTTPSHandler())
    if not _LOOPBACK.fullmatch(urlsplit(url).hostname or ""):
        opener.add_handler(ProxyHandler())
    return opener


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _pause_after(reply: _Reply, backoff: float | None) -> float | None:
    """Seconds to wait before trying again, or None if that would be no use."""
    if (reply.status not in {408, 409, 429} and reply.status < 500) or _NO_QUOTA.search(reply.body):
        return None
    requested = _requested_pause(reply.headers)
    if requested is None:
        return backoff
    return requested if requested <= _LONGEST_REQUESTED_PAUSE else None


def _requested_pause(headers: Message) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if number := re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "").strip(), re.ASCII):
            return float(number[0]) / per_second
    try:
        when = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
