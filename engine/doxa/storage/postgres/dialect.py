"""The engine's portable SQL, as PostgreSQL needs it.

A B-tree there refuses an entry over 2,700 bytes, and a name or a value can be longer. So the
columns that hold one are indexed by digest, and a comparison with one also compares digests. A
comparison that is not recognised here is still right: it only goes without the index.
"""

from __future__ import annotations

import itertools
import re
from functools import lru_cache

TYPES = {
    "serial": "BIGINT PRIMARY KEY",
    "clustered": "",
    "blob": "BYTEA",
    "words": (
        "CREATE TABLE words (seq BIGINT NOT NULL, times INTEGER NOT NULL, terms TSVECTOR NOT NULL);"
        "CREATE INDEX words_by_record ON words (seq);"
        "CREATE INDEX postings ON words USING gin (terms) WITH (fastupdate = off)"
    ),
}

_UNBOUNDED = r"\b(?:cue|key|note|value)\b"
_MARK_OR_QUOTED = re.compile(r"\?|'[^']*'")
_COMPARISON = re.compile(rf"((?:\b(?:WHERE|AND|OR)\s+)\(*)({_UNBOUNDED}) (= \$\d+|IN \([$\d, ]+\))")
_INDEX = re.compile(r"(CREATE (UNIQUE )?INDEX \w+ ON \w+) \(([^)]*)\)(.*)", re.DOTALL)
_TABLE = re.compile(r"CREATE TABLE (\w+)")
_KEY_OF_COLUMNS = re.compile(r",\s*PRIMARY KEY \(([^)]*)\)")
_KEY_OF_COLUMN = re.compile(r"(\w+) TEXT PRIMARY KEY")
_QUERY = re.compile(r"\s*\(?(?:SELECT|WITH|VALUES)\b|.*\bRETURNING\b", re.DOTALL)


@lru_cache(maxsize=2048)
def gives_rows(sql: str) -> bool:
    return bool(_QUERY.match(sql))


@lru_cache(maxsize=2048)
def translate(sql: str) -> tuple[str, ...]:
    sql = sql.strip()
    if table := _TABLE.match(sql):
        return tuple(map(_in_byte_order, _table(table[1], sql)))
    if index := _INDEX.match(sql):
        return (_index(*index.groups()),)
    if sql.startswith("ALTER TABLE"):
        return (_in_byte_order(sql),)
    return (_COMPARISON.sub(_with_digests, _numbered(sql)),)


def _numbered(sql: str) -> str:
    numbers = itertools.count(1)
    return _MARK_OR_QUOTED.sub(lambda m: f"${next(numbers)}" if m[0] == "?" else m[0], sql)


def _with_digests(comparison: re.Match[str]) -> str:
    lead, column, test = comparison.groups()
    digests = re.sub(r"\$\d+", lambda mark: _digest(mark[0]), test)
    return f"{lead}({column} {test} AND {_digest(column)} {digests})"


def _digest(operand: str) -> str:
    return f"(md5({operand})::uuid)"


def _in_byte_order(sql: str) -> str:
    """Text then sorts as it does in SQLite and in Python, whatever the database's locale."""
    return re.sub(r"\bTEXT\b", 'TEXT COLLATE "C"', sql)


def _table(name: str, sql: str) -> list[str]:
    """A primary key cannot be a digest, so a unique index stands in for it."""
    for pattern, remainder in ((_KEY_OF_COLUMNS, ""), (_KEY_OF_COLUMN, r"\1 TEXT NOT NULL")):
        if (key := pattern.search(sql)) and re.search(_UNBOUNDED, key[1]):
            index = _index(f"CREATE UNIQUE INDEX {name}_key ON {name}", "UNIQUE", key[1], "")
            return [pattern.sub(remainder, sql), index]
    return [sql]


def _index(head: str, unique: str | None, columns: str, condition: str) -> str:
    if not unique and re.fullmatch(_UNBOUNDED, columns):
        # A hash index has no limit, and also serves joins.
        return f"{head} USING hash ({columns}){condition}"
    return f"{head} ({re.sub(_UNBOUNDED, lambda column: _digest(column[0]), columns)}){condition}"
