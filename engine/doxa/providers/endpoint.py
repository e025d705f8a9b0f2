"""A small JSON client for OpenAI-compatible endpoints."""

from __future__ import annotations

import json
import math
import random
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from doxa.model.errors import InputError, ProviderError

if TYPE_CHECKING:
    import httpx2

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0
_LONGEST_REQUESTED_PAUSE = 60.0
_LARGEST_REPLY = 1 << 26
_LONGEST_EXCERPT = 300
_NO_QUOTA = re.compile(rb"insufficient_quota|billing_hard_limit_reached|billing_not_active")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "doxa"}
_HINTS = {401: "Check api_key", 404: "Check the model's name, and base_url (most end in /v1)"}


class StatusError(ProviderError):
    """An endpoint answered with an HTTP error."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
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
        self.base_url = require_url(base_url)
        self._key = require_key(api_key)
        self._timeout = timeout
        self._retries = retries
        self._sleep = sleep

    def __repr__(self) -> str:
        return f"Endpoint({self.base_url!r})"

    def post(self, path: str, request: Mapping[str, object]) -> dict[str, Any]:
        """The JSON object that the endpoint answers with, after any retries."""
        from ssl import SSLCertVerificationError

        import httpx2

        url, body = f"{self.base_url}/{path}", json.dumps(request).encode()
        attempts = 0
        while True:
            attempts += 1
            backoff = min(_FIRST_PAUSE * 2 ** min(attempts - 1, 16), _LONGEST_PAUSE)
            pause: float | None = backoff * random.uniform(0.75, 1)
            tries = f" after {attempts} attempts" if attempts > 1 else ""
            try:
                reply = self._send(url, body)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                failure = ProviderError(f"no answer from {url}{tries}: {self._excerpt(str(error))}")
                causes = error.__cause__.args if error.__cause__ else ()
                if any(isinstance(each, SSLCertVerificationError) for each in causes):
                    pause = None
            else:
                if 200 <= reply.status < 300:
                    return self._decode(url, reply.body)
                failure = StatusError(f"{url} answered{tries} {self._fault(reply)}", reply.status)
                pause = _pause_after(reply, pause)
            if pause is None or attempts > self._retries:
                raise failure  # Outside the handler: the cause's text could echo the key.
            self._sleep(pause)

    def _excerpt(self, text: str) -> str:
        """The start of a server's words, quoted and without the key."""
        if self._key:
            text = text.replace(self._key, "[key]").replace(json.dumps(self._key)[1:-1], "[key]")
        return repr(text[:_LONGEST_EXCERPT])

    @cached_property
    def _client(self) -> httpx2.Client:
        return client_for(self.base_url, self._timeout, keep_alive=False)

    def _send(self, url: str, body: bytes) -> _Reply:
        import httpx2

        headers = dict(_HEADERS)
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            client = self._client
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            # Its own words could quote a proxy's password.
            raise ProviderError(
                f"{url} cannot be reached with this environment's HTTP_PROXY, HTTPS_PROXY, "
                f"ALL_PROXY or SSL_CERT_FILE ({type(error).__name__}). SOCKS needs httpx2[socks]"
            ) from None
        request = httpx2.Request("POST", url, content=body, headers=headers)
        deadline, received = time.monotonic() + self._timeout, bytearray()
        with closing(client.send(request, stream=True)) as response:
            for piece in response.iter_raw():
                received += piece
                if len(received) > _LARGEST_REPLY:
                    raise ProviderError(f"{url} sent more than {_LARGEST_REPLY >> 20} MB")
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("timed out")
        return _Reply(response.status_code, response.headers, bytes(received))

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
            target = self._excerpt(reply.headers.get("Location", ""))
            return f"{fault}. Its redirect to {target} was not followed: correct base_url"
        if _NO_QUOTA.search(reply.body):
            return f"{fault}. The account's quota is used up"
        if (pause := _requested_pause(reply.headers)) is not None:
            return f"{fault}. It asks to be tried again in {pause:g} s"
        return f"{fault}. {_HINTS[reply.status]}" if reply.status in _HINTS else fault

    def _detail(self, body: bytes) -> str:
        error = (_json_object(body) or {}).get("error")
        message = error.get("message") if isinstance(error, dict) else error
        return self._excerpt(message if isinstance(message, str) else body.decode(errors="replace"))


def client_for(url: str, timeout: float, keep_alive: bool) -> httpx2.Client:
    """If no connection is kept, there is nothing to close, and nothing for a fork to inherit."""
    import httpx2

    limits = httpx2.Limits(max_keepalive_connections=20 if keep_alive else 0)
    # A client with a transport of its own takes no proxy from the environment.
    local = _LOOPBACK.fullmatch(urlsplit(url).hostname or "")
    transport = httpx2.HTTPTransport(limits=limits) if local else None
    return httpx2.Client(timeout=timeout, limits=limits, transport=transport)


def require_name(model: object) -> str:
    if not isinstance(model, str) or not model.strip():
        raise InputError(f"model must be the name that the endpoint knows it by, not {model!r}")
    return model


def require_url(
    given: object,
    field: str = "base_url",
    like: str = "http://localhost:11434/v1",
    key: str = "api_key",
) -> str:
    # The address is not echoed, since a wrong one may hold a secret.
    fault = InputError(
        f"{field} must be an http or https address such as {like}, with no "
        f"password, query or fragment. A key goes in {key}"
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


def require_key(given: object, field: str = "api_key") -> str | None:
    if given is None or given == "":
        return None
    if not isinstance(given, str) or not _VISIBLE_ASCII.fullmatch(given.strip()):
        raise InputError(f"{field} must be ASCII text with no spaces or line breaks in it")
    return given.strip()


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


def _requested_pause(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if number := re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "").strip(), re.ASCII):
            return float(number[0]) / per_second
    try:
        when = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
