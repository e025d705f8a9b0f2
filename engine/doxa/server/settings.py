"""What whoever runs a server can choose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import doxa

_HOST_NAME = re.compile(r"[\w.-]+", re.ASCII)
_ORIGIN = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]+)?")
_LONGEST_TIMEOUT = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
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
