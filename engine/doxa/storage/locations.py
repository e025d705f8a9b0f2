"""Which back end a location names. No message quotes a URL, since it may hold a password."""

from __future__ import annotations

import re

from doxa.model.errors import InputError, StorageError
from doxa.storage.backend import Backend

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_SCHEMES = ("postgresql", "postgres")


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def connect(url: str) -> Backend:
    if (scheme := url.strip().partition("://")[0]).lower() not in _SCHEMES:
        raise InputError(f"A store is a folder or a postgresql:// URL, and not a {scheme}:// one")
    try:
        from doxa.storage.postgres.database import Database
    except ImportError as error:
        raise StorageError(
            "A PostgreSQL store needs doxa's postgres extra. Install it with "
            f"pip install 'PATH[postgres]', where PATH is doxa's project folder. ({error})"
        ) from error
    return Database(url.strip())
