"""All that differs between databases. The rest of `storage` has the same SQL for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Protocol

from doxa.model.errors import StorageError


class Cursor(Protocol):
    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Transaction(Protocol):
    """One snapshot of one tenant. Statements take `?` for each parameter."""

    types: Mapping[str, str]
    """This database's words for the column types that migrations leave open."""

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...

    def add_words(self, records: Iterable[tuple[int, Sequence[str]]], /) -> None:
        """Puts records, each a `seq` and its terms, in the database's own full-text index."""

    def drop_words(self, seqs: Iterable[int], /) -> None: ...

    def postings(self, term: str, /) -> str:
        """The `seq` of a record for each time that it has the term, joined by commas."""

    def other_contents(self) -> Iterable[bytes]:
        """What the database rightly holds besides records: its schema and the index's terms."""

    def end(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Commits, or rolls back if there is an error. A driver's error becomes a StorageError."""


class Inspection(NamedTuple):
    found: set[bytes]
    checked: tuple[str, ...]
    """Where the search went."""
    unchecked: tuple[str, ...] = ()
    """Places in the database itself where deleted text may remain, and which it could not reach."""
    beyond: tuple[str, ...] = ()
    """Copies that the database makes outside a tenant's files, which no search covers."""


class Roster(NamedTuple):
    names: list[str]
    faults: list[StorageError]
    """One for each tenant that cannot be read. Its name is kept inside it, and so is unknown."""


class Backend(Protocol):
    def read(self, tenant: str) -> Transaction:
        """A tenant that does not exist reads as empty, and is not created."""

    def write(self, tenant: str, wait: float, durable: bool = True) -> Transaction:
        """Waits up to `wait` seconds to be the tenant's only writer, or raises BusyError.

        A power cut may undo a write that is not `durable`, though never half of it.
        """

    def tenants(self) -> Roster: ...

    def require_files(self, tenant: str) -> None:
        """Raises StorageError if a tenant was emptied on disk, which a read may not notice."""

    def owns(self, path: Path) -> bool:
        """Whether a file is part of the live store, which nothing else may open."""

    def damage(self, db: Transaction) -> list[str]:
        """What the database's own checks find wrong with a tenant."""

    def secret(self) -> bytes:
        """The 32 random bytes that the log is signed with, made when first asked for."""

    def expect_purge(self, db: Transaction) -> None:
        """Notes, in a write, that the next open must purge the tenant if this process cannot."""

    def purge(self, tenant: str) -> None:
        """Rewrites a tenant so that nothing deleted is left in it, or raises StorageError."""

    def inspect(self, tenant: str, needles: Sequence[bytes]) -> Inspection:
        """Looks for lower-case byte strings in what the database keeps of a tenant."""

    def discard(self, tenant: str) -> None:
        """Removes what is left of a tenant that was emptied and purged, if that is safe."""

    def close(self) -> None: ...
