"""Rows to and from the tables that are named after them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from doxa.model.rows import (
    ActivityRow,
    ChangeRow,
    CueRow,
    DigestRow,
    DocumentRow,
    EpisodeRow,
    LinkRow,
    LoadRow,
    LogRow,
    MarkRow,
    NameRow,
    ProcedureRow,
    RulingRow,
    ScopeRow,
    TraceRow,
    TrustRow,
    Usage,
    WorkingRow,
)
from doxa.storage.backend import Transaction

Row = TypeVar("Row", bound=NamedTuple)
Item = TypeVar("Item")

PAGE = 2000
_MOST_PARAMETERS = 500


class Table(Generic[Row]):
    def __init__(self, name: str, row: type[Row]) -> None:
        self.name = name
        self.row = row
        types = list(get_type_hints(row).values())
        self._lists = [index for index, kind in enumerate(types) if kind == tuple[str, ...]]
        self._flags = [index for index, kind in enumerate(types) if kind is bool]
        columns = ", ".join(row._fields)
        self._select = f"SELECT {columns} FROM {name} "
        self._insert = f"INSERT INTO {name} ({columns}) VALUES ({marks(row._fields)})"

    def insert(self, db: Transaction, rows: Iterable[Row]) -> None:
        db.executemany(self._insert, map(self._encode, rows))

    def insert_new(self, db: Transaction, rows: Iterable[Row]) -> None:
        """Skips the rows whose primary key is taken."""
        db.executemany(f"{self._insert} ON CONFLICT DO NOTHING", map(self._encode, rows))

    def put(self, db: Transaction, rows: Sequence[Row]) -> None:
        """Stores rows in place of those with the same first column."""
        self.delete(db, self.row._fields[0], (row[0] for row in rows))
        self.insert(db, rows)

    def select(self, db: Transaction, clauses: str = "", *parameters: object) -> list[Row]:
        return list(map(self._decode, db.execute(self._select + clauses, parameters).fetchall()))

    def one(self, db: Transaction, clauses: str, *parameters: object) -> Row | None:
        found = db.execute(self._select + clauses, parameters).fetchall()
        return self._decode(found[0]) if found else None

    def among(self, db: Transaction, column: str, values: Iterable[object]) -> list[Row]:
        return [
            row
            for some in batched(values, _MOST_PARAMETERS)
            for row in self.select(db, f"WHERE {column} IN ({marks(some)})", *some)
        ]

    def scan(self, db: Transaction, after: Any = 0) -> Iterator[Row]:
        """Every row in the order of its first column, which must be unique, a page at a time."""
        first = self.row._fields[0]
        while page := self.select(db, f"WHERE {first} > ? ORDER BY {first} LIMIT {PAGE}", after):
            yield from page
            after = page[-1][0]

    def everything(self, db: Transaction) -> Iterator[Row]:
        """Every row, in no order."""
        return map(self._decode, db.execute(self._select))

    def delete(self, db: Transaction, column: str, values: Iterable[object]) -> None:
        db.executemany(f"DELETE FROM {self.name} WHERE {column} = ?", [(each,) for each in values])

    def _encode(self, row: Row) -> list[Any]:
        values = list(row)
        for index in self._lists:
            values[index] = json.dumps(values[index], ensure_ascii=False) if values[index] else None
        for index in self._flags:
            values[index] = int(values[index])
        return values

    def _decode(self, stored: Sequence[Any]) -> Row:
        if self._lists or self._flags:
            stored = list(stored)
            for index in self._lists:
                stored[index] = tuple(json.loads(stored[index])) if stored[index] else ()
            for index in self._flags:
                stored[index] = bool(stored[index])
        return self.row._make(stored)


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def citing(ids: Sequence[str]) -> str:
    """The clause for the records that cite any of these, which are its parameters."""
    return f"WHERE seq IN (SELECT citing FROM citations WHERE cited IN ({marks(ids)}))"


def batched(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def setting(db: Transaction, name: str) -> str | None:
    found = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchall()
    return str(found[0][0]) if found else None


def put_setting(db: Transaction, name: str, value: str | None) -> None:
    db.execute("DELETE FROM settings WHERE name = ?", (name,))
    if value is not None:
        db.execute("INSERT INTO settings (name, value) VALUES (?, ?)", (name, value))


CHANGES = Table("changes", ChangeRow)
NAMES = Table("names", NameRow)
RULINGS = Table("rulings", RulingRow)
SIGNATURE = Table("signature", Usage)
TRUST = Table("trust", TrustRow)
DOCUMENTS = Table("documents", DocumentRow)
LOADS = Table("loads", LoadRow)
EPISODES = Table("episodes", EpisodeRow)
PROCEDURES = Table("procedures", ProcedureRow)
DIGESTS = Table("digests", DigestRow)
CUES = Table("cues", CueRow)
LINKS = Table("links", LinkRow)
ACTIVITY = Table("heat", ActivityRow)
CLOSED_SCOPES = Table("closed_scopes", ScopeRow)
WORKING = Table("working", WorkingRow)
TRACES = Table("traces", TraceRow)
MARKS = Table("marks", MarkRow)
LOG = Table("log", LogRow)

TEXT_TABLES: tuple[Table[Any], ...] = (EPISODES, PROCEDURES, DIGESTS)
RECORD_TABLE_NAMES = ("claims", *(table.name for table in TEXT_TABLES))
PLAIN_TABLES: tuple[Table[Any], ...] = (
    *(CHANGES, NAMES, RULINGS, SIGNATURE, TRUST, DOCUMENTS, LOADS, CUES, LINKS, ACTIVITY),
    *(CLOSED_SCOPES, WORKING, TRACES, MARKS, LOG),
)
_OTHER_TABLES = ("tokens", "settings", "claims", "citations", "vectors", "seals", "words")


def empty_tenant(db: Transaction) -> None:
    for name in (*(table.name for table in (*TEXT_TABLES, *PLAIN_TABLES)), *_OTHER_TABLES):
        db.execute(f"DELETE FROM {name}")
