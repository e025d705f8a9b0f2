"""What can go wrong with the server, and what the caller is told."""

from __future__ import annotations

from collections.abc import Sequence

from doxa.model.errors import BusyError, StorageError
from doxa.storage.postgres.values import Row

_SERIALIZATION, _DEADLOCK, _LOCK_TIMEOUT = "40001", "40P01", "55P03"
_NOT_ALLOWED, _NO_TABLE, _NO_ROLE = "42501", "42P01", "22023"
_BUSY = {_SERIALIZATION, _DEADLOCK, _LOCK_TIMEOUT}
# The last three are what a transaction meets if it starts just as its tenant is made or dropped.
_PASSING = {_SERIALIZATION, _DEADLOCK, _NOT_ALLOWED, _NO_TABLE, _NO_ROLE}

HELD_TOO_LONG = "another writer has held it for too long"
_ADVICE = {
    _LOCK_TIMEOUT: HELD_TOO_LONG,
    _NOT_ALLOWED: (
        "every host must connect as the same role, with CREATEROLE and with CREATE on the database"
    ),
    "25006": "this server is a replica, or is set to be read-only",
    "53100": "the server's disk is full",
    "54000": "PostgreSQL cannot index a subject and a relation whose IRIs exceed 2,600 bytes",
}


class Failure(Exception):
    """It never leaves this package."""

    def __init__(
        self, message: str, code: str | None = None, answers: Sequence[list[Row]] = ()
    ) -> None:
        super().__init__(" ".join(message.split()))
        self.code = code
        """The SQLSTATE, or None if the connection was lost or never made."""
        self.answers = answers
        """The rows of the statements before the one that failed."""

    @property
    def lost(self) -> bool:
        return self.code is None

    @property
    def passing(self) -> bool:
        """Whether a new transaction may well succeed."""
        return self.lost or self.code in _PASSING

    def explained(self, where: object) -> StorageError:
        advice = _ADVICE.get(self.code or "")
        kind = BusyError if self.code in _BUSY else StorageError
        return kind(f"Cannot use {where}: " + (f"{advice} ({self})" if advice else str(self)))


def unknown_fate(where: object, failure: Failure) -> StorageError:
    return StorageError(
        f"The connection to {where} was lost during a commit, so it is unknown whether the write "
        f"was stored. Repeating it with the same key is harmless. ({failure})"
    )
