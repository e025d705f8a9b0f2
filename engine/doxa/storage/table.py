"""The queries that every table answers. Rows are the named tuples of `model.rows`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, get_type_hints

from doxa.model.enums import DEFAULT_LEVEL
from doxa.model.metadata import entries
from doxa.model.time import Instant
from doxa.storage.backend import Transaction

Row = TypeVar("Row", bound=NamedTuple)
Item = TypeVar("Item")

PAGE = 2000
MOST_PARAMETERS = 500
# It also holds for a longer number, or for a field inside another.
MAY_HAVE_FIELD = "replace(metadata, ?, '') <> metadata"


class Filter(NamedTuple):
    """The rows that a reader may see, from `Visibility.filter`."""

    levels: Sequence[str]
    scope: str | None

    def condition(self, usual: str = DEFAULT_LEVEL) -> tuple[str, list[object]]:
        """The SQL and its parameters. `usual` is the level of a row that states none."""
        cleared = f"coalesce(sensitivity, ?) IN ({marks(self.levels)})"
        if self.scope is None:
            return cleared, [str(usual), *self.levels]
        return f"{cleared} AND coalesce(scope, ?) = ?", [
            str(usual),
            *self.levels,
            *[self.scope] * 2,
        ]


class Table(Generic[Row]):
    """One table in one transaction. Keyword arguments name columns, and the values they equal."""

    table: ClassVar[str]
    row: type[Row]
    text: ClassVar[Sequence[str]]
    """The columns that hold users' words. Erasure searches them."""
    iris: ClassVar[Sequence[str]]
    """The columns that hold IRIs and literals, which may have users' words in them too."""
    _from: ClassVar[str]
    _into: ClassVar[str]
    _lists: ClassVar[list[int]]
    _flags: ClassVar[list[int]]

    def __init_subclass__(
        cls, table: str = "", row: Any = None, text: str | None = None, iris: str = ""
    ) -> None:
        if not table:
            return
        if text is None:
            raise TypeError(f"{table} must declare which of its columns hold users' text")
        cls.table, cls.row, cls.text, cls.iris = table, row, text.split(), iris.split()
        types = list(get_type_hints(row).values())
        cls._lists = [index for index, kind in enumerate(types) if kind == tuple[str, ...]]
        cls._flags = [index for index, kind in enumerate(types) if kind is bool]
        columns = ", ".join(row._fields)
        sql = vars(cls)
        cls._from = sql.get("_from", f"SELECT {columns} FROM {table} ")
        cls._into = f"INSERT INTO {table} ({columns}) VALUES ({marks(types)})"

    def __init__(self, db: Transaction) -> None:
        self._db = db

    def find(self, **equal: object) -> Row | None:
        return next(iter(self.all(**equal)), None)

    def all(self, **equal: object) -> list[Row]:
        return self._select(where(equal), *plain(equal.values()))

    def exists(self, **equal: object) -> bool:
        return bool(self._column(f"SELECT 1 FROM {self.table} {where(equal)} LIMIT 1", equal))

    def count(self, **equal: object) -> int:
        return int(self._column(f"SELECT count(*) FROM {self.table} {where(equal)}", equal)[0])

    def values(self, column: str, **equal: object) -> list[Any]:
        """The different values in a column."""
        found = self._column(f"SELECT DISTINCT {column} FROM {self.table} {where(equal)}", equal)
        return [value for value in found if value is not None]

    def among(self, column: str, values: Iterable[object]) -> list[Row]:
        return [
            row
            for some in batched(values, MOST_PARAMETERS)
            for row in self._select(f"WHERE {column} IN ({marks(some)})", *some)
        ]

    def newest(self, limit: int) -> list[Row]:
        """The last rows in the order of the first column, latest first."""
        return self._select(f"ORDER BY {self.row._fields[0]} DESC LIMIT {limit}")

    def pages(self, after: Any = 0) -> Iterator[list[Row]]:
        """The rows past a value of the first column, which must be unique, in its order."""
        first = self.row._fields[0]
        while page := self._select(f"WHERE {first} > ? ORDER BY {first} LIMIT {PAGE}", after):
            yield page
            after = page[-1][0]

    def scan(self, after: Any = 0) -> Iterator[Row]:
        return (row for page in self.pages(after) for row in page)

    def stream(self) -> Iterator[Row]:
        """Every row, in no order."""
        return map(self._decode, self._db.execute(self._from))

    def searchable_text(self, key: str) -> Iterable[tuple[Any, str]]:
        """For each row, one of its columns and all that users wrote in it, as it is stored."""
        joined = " || ' ' || ".join(f"coalesce({each}, '')" for each in (*self.text, *self.iris))
        return self._db.execute(f"SELECT {key}, {joined} FROM {self.table}")

    def insert(self, rows: Iterable[Row]) -> None:
        self._db.executemany(self._into, map(self._encode, rows))

    def insert_new(self, rows: Iterable[Row]) -> None:
        """Skips the rows whose primary key is taken."""
        self._db.executemany(f"{self._into} ON CONFLICT DO NOTHING", map(self._encode, rows))

    def update(self, changes: Mapping[str, object], **equal: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in changes)
        given = plain([*changes.values(), *equal.values()])
        self._db.execute(f"UPDATE {self.table} SET {columns} {where(equal)}", given)

    def delete(self, **equal: object) -> None:
        self._db.execute(f"DELETE FROM {self.table} {where(equal)}", plain(equal.values()))

    def delete_among(self, column: str, values: Iterable[object], **equal: object) -> None:
        sql = f"DELETE FROM {self.table} {where([column, *equal])}"
        self._db.executemany(sql, [plain([each, *equal.values()]) for each in values])

    def _select(self, clauses: str, *parameters: object) -> list[Row]:
        found = self._db.execute(self._from + clauses, parameters)
        return list(map(self._decode, found.fetchall()))

    def _column(self, sql: str, given: Mapping[str, object] | Sequence[object] = ()) -> list[Any]:
        parameters = plain(given.values() if isinstance(given, Mapping) else given)
        return [value for (value,) in self._db.execute(sql, parameters).fetchall()]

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


class RecordTable(Table[Row]):
    """Claims, episodes, procedures or digests: each has a `seq`, an id, a scope and a level."""

    def citing(self, ids: Iterable[str]) -> list[Row]:
        """The records that cite any of these, in order of arrival."""
        clauses = "WHERE seq IN (SELECT citing FROM citations WHERE cited IN ({}))"
        batches = batched(ids, MOST_PARAMETERS)
        return sorted(
            {r for some in batches for r in self._select(clauses.format(marks(some)), *some)}
        )

    def seqs_where(self, where: str) -> list[int]:
        """Of the records that have these fields. Digests have none, and cannot be asked."""
        tests = " AND ".join([MAY_HAVE_FIELD] * len(wanted := entries(where)))
        found = self._db.execute(f"SELECT seq, metadata FROM {self.table} WHERE {tests}", [*wanted])
        fits = cache(lambda stored: wanted <= entries(stored))
        return [seq for seq, stored in found.fetchall() if fits(stored)]

    def pinned(self) -> list[Row]:
        return self._select("WHERE pinned = 1 ORDER BY seq DESC")

    def recorded_by(
        self, instant: Instant, level: str | None, usual: str = DEFAULT_LEVEL, **equal: object
    ) -> list[Row]:
        """The records of one level, or of any. `usual` is the level of one that states none."""
        test, given = Filter([str(level)], None).condition(usual) if level else ("1 = 1", [])
        clauses = f"{where(equal) or 'WHERE 1 = 1'} AND recorded_at <= ? AND {test}"
        return self._select(clauses, *plain(equal.values()), instant, *given)


def where(columns: Iterable[str]) -> str:
    tests = " AND ".join(f"{column} = ?" for column in columns)
    return tests and f"WHERE {tests}"


def plain(values: Iterable[object]) -> list[object]:
    """Terms and members of enumerations as the text that is stored."""
    return [str(value) if isinstance(value, str) else value for value in values]


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def batched(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch
