"""Python's values to PostgreSQL's and back, so that they come out as they do from SQLite."""

from __future__ import annotations

import operator
from typing import Any

from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types.numeric import NumericBinaryLoader

Row = tuple[Any, ...]

# PostgreSQL's text cannot hold NUL. These pairs stand for it and for the escape, and sort alike.
_ESCAPE, _ESCAPED_NUL, _ESCAPED_ESCAPE = "\x01", "\x01\x01", "\x01\x02"


def as_stored(text: bytes) -> bytes:
    escaped = text.replace(_ESCAPE.encode(), _ESCAPED_ESCAPE.encode())
    return escaped.replace(b"\0", _ESCAPED_NUL.encode())


def as_parameter(value: Any) -> bytes | None:
    """Parameters are sent untyped, and the server reads each as the column that it meets."""
    if value is None:
        return None
    if isinstance(value, str):
        return as_stored(str.encode(value))
    if isinstance(value, float):
        return float.__repr__(value).encode()
    if isinstance(value, bytes | bytearray | memoryview):
        return b"\\x" + value.hex().encode()
    return b"%d" % operator.index(value)


def restored(rows: list[Row]) -> list[Row]:
    if any(type(value) is str and _ESCAPE in value for row in rows for value in row):
        return [tuple(map(_unescaped, row)) for row in rows]
    return rows


def _unescaped(value: object) -> object:
    if isinstance(value, str):
        return value.replace(_ESCAPED_NUL, "\0").replace(_ESCAPED_ESCAPE, _ESCAPE)
    return value


class SumLoader(Loader):
    """No column is `numeric`, but a sum of integers is."""

    format = Format.BINARY

    def load(self, data: Buffer) -> int:
        return int(NumericBinaryLoader(self.oid).load(data))
