"""A store's URL, taken apart. No message quotes the URL, since it may hold a password."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field

import psycopg
from psycopg.conninfo import conninfo_to_dict

from doxa.model.errors import InputError

_POOL_SIZE = re.compile(r"(?<=[?&])pool_size=([^&]*)&?")
_USUAL_POOL_SIZE = 10
# Without these, a call to a server that has vanished would wait for hours.
_DEFAULTS = {
    "fallback_application_name": "doxa",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}


@dataclass(frozen=True)
class Address:
    options: dict[str, str] = field(repr=False)
    pool_size: int

    def __str__(self) -> str:
        server = ":".join(self.options[part] for part in ("host", "port") if part in self.options)
        return f"postgresql://{server}/{self.options.get('dbname', '')}"


def parse(url: str) -> Address:
    scheme, _, rest = url.partition("://")
    _require_plain_credentials(rest)
    sizes = _POOL_SIZE.findall(rest)
    options = _options(f"{scheme.lower()}://{_POOL_SIZE.sub('', rest).rstrip('?&')}")
    size = _pool_size(sizes[-1]) if sizes else _USUAL_POOL_SIZE
    return Address(_DEFAULTS | options | {"client_encoding": "UTF8"}, size)


def _require_plain_credentials(rest: str) -> None:
    """libpq would take part of such a password for the host or the database, and then name it."""
    credentials, _, _ = rest.rpartition("@")
    if re.search("[@/?]", credentials):
        raise InputError(
            "The PostgreSQL URL is ambiguous. In a user name, password or parameter, write @ as "
            "%40, / as %2F and ? as %3F."
        )


def _options(url: str) -> dict[str, str]:
    # The driver's error quotes the URL, so it must not even be the context of ours.
    with suppress(psycopg.Error, UnicodeError):
        options = {name: str(value) for name, value in conninfo_to_dict(url).items()}
        if "\0" not in url and re.fullmatch(r"[0-9,]*", options.get("port", "")):
            return options
    raise InputError(
        "The PostgreSQL URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with special characters percent-encoded, and no parameter but libpq's and pool_size."
    )


def _pool_size(given: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", given):
        raise InputError("pool_size in the PostgreSQL URL must be a whole number from 1 to 9999")
    return int(given)
