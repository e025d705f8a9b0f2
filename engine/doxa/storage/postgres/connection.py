"""One connection, on which any number of statements cost one round trip; its values and failures.

This drives libpq's pipeline through `psycopg.pq`. docs/postgresql.md says why it has no cursors.
"""

from __future__ import annotations

import operator
import selectors
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader, Transformer
from psycopg.conninfo import make_conninfo
from psycopg.pq import DiagnosticField, ExecStatus, Format
from psycopg.pq.abc import PGresult
from psycopg.types.numeric import NumericBinaryLoader

from doxa.model.errors import BusyError, StorageError
from doxa.storage.postgres.address import Address

Row = tuple[Any, ...]

# PostgreSQL's text cannot hold NUL. These pairs stand for it and for the escape, and sort alike.
_ESCAPE, _ESCAPED_NUL, _ESCAPED_ESCAPE = "\x01", "\x01\x01", "\x01\x02"
_MOST_REMEMBERED = 400
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
# The server then notices a host that has vanished, and frees the tenant that it was writing.
_KEEP_ALIVE = (
    "SELECT set_config('tcp_keepalives_idle', '30', false), "
    "set_config('tcp_keepalives_interval', '10', false), "
    "set_config('tcp_keepalives_count', '3', false)"
)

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
    """An error of the server or of the connection. It never leaves this package."""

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


class Statement(NamedTuple):
    sql: str
    parameters: Sequence[Any] = ()


class Connection:
    """After a `Failure`, or an interruption, it is closed."""

    def __init__(self, address: Address) -> None:
        self.place: str | None = None
        """The schema that its prepared statements were last planned for."""
        self.visited: set[str | None] = set()
        self._driver = _connect(address)
        self._driver.adapters.register_loader("numeric", _SumLoader)
        self._wire = self._driver.pgconn
        self._wire.enter_pipeline_mode()
        self._loader = Transformer(self._driver)
        self._selector = _Selector()
        self._selector.register(self._wire.socket, selectors.EVENT_READ)
        self._names: dict[str, bytes | None] = {}
        self._unread = 0
        self.post(_KEEP_ALIVE)

    @property
    def closed(self) -> bool:
        return self._driver.closed

    def close(self) -> None:
        self._selector.close()
        self._driver.close()

    def ask(self, sql: str, *parameters: object) -> list[Row]:
        return self.run([Statement(sql, parameters)])[0]

    def run(self, statements: Sequence[Statement]) -> list[list[Row]]:
        """The rows of each statement. The first to fail stops the rest."""
        if len(self._names) > _MOST_REMEMBERED:
            self._names.clear()
            self.post("DEALLOCATE ALL")
        try:
            wanted = self._send(statements)
            while self._unread > 1:
                self._receive([])
            return self._receive(wanted)
        except BaseException as error:
            self.close()
            if isinstance(error, psycopg.Error):
                raise Failure(str(error)) from None
            raise

    def post(self, sql: str) -> None:
        """Does not wait. A connection that turns out to be lost fails at its next use."""
        try:
            self._send([Statement(sql)])
        except BaseException as error:
            self.close()
            if not isinstance(error, psycopg.OperationalError):
                raise

    def _send(self, statements: Sequence[Statement]) -> list[bool]:
        """Gives, for each result to come, whether it is a statement's and not a preparation's."""
        wire, wanted = self._wire, []
        for sql, parameters in statements:
            values = [_as_parameter(value) for value in parameters]
            # Only a statement that comes a second time is worth preparing.
            if sql not in self._names:
                self._names[sql] = None
                wire.send_query_params(sql.encode(), values, result_format=Format.BINARY)
            else:
                if (name := self._names[sql]) is None:
                    name = self._names[sql] = b"doxa_%d" % list(self._names).index(sql)
                    wire.send_prepare(name, sql.encode())
                    wanted.append(False)
                wire.send_query_prepared(name, values, result_format=Format.BINARY)
            wanted.append(True)
        wire.pipeline_sync()
        self._unread += 1
        while wire.flush():
            # The server stops reading when its own output is not being read.
            self._wait(selectors.EVENT_READ | selectors.EVENT_WRITE)
        return wanted

    def _receive(self, wanted: Sequence[bool]) -> list[list[Row]]:
        answers: list[list[Row]] = []
        for index, result in enumerate(self._results()):
            if result.status == ExecStatus.FATAL_ERROR:
                raise _failure(result, answers)
            if wanted and wanted[index]:
                answers.append(self._rows(result))
        self._unread -= 1
        return answers

    def _results(self) -> Iterator[PGresult]:
        """Those of one batch."""
        while True:
            while self._wire.is_busy():
                self._wait(selectors.EVENT_READ)
            if (result := self._wire.get_result()) is not None:
                if result.status == ExecStatus.PIPELINE_SYNC:
                    return
                yield result
            elif self.closed:
                raise Failure("the connection was lost")

    def _wait(self, events: int) -> None:
        self._selector.modify(self._wire.socket, events)
        self._selector.select()
        self._wire.consume_input()

    def _rows(self, result: PGresult) -> list[Row]:
        if not result.ntuples:
            return []
        self._loader.set_pgresult(result)
        rows = self._loader.load_rows(0, result.ntuples, tuple)
        self._loader.set_pgresult(None)
        return _restored(rows)


def _connect(address: Address) -> psycopg.Connection[Row]:
    try:
        return psycopg.connect(make_conninfo("", **address.options), autocommit=True)
    except (psycopg.Error, UnicodeError) as error:
        cause = str(error)
    # The driver's error carries the password, so it is not kept as the context.
    raise Failure(cause)


def _failure(result: PGresult, answers: list[list[Row]]) -> Failure:
    """The detail is left out, as it quotes rows."""

    def field(name: DiagnosticField) -> str:
        return (result.error_field(name) or b"").decode(errors="replace")

    message = field(DiagnosticField.MESSAGE_PRIMARY) or "the connection was lost"
    survived = field(DiagnosticField.SEVERITY_NONLOCALIZED) == "ERROR"
    return Failure(message, field(DiagnosticField.SQLSTATE) if survived else None, answers)


def as_stored(text: bytes) -> bytes:
    """Encoded text as it is written to the database, with NUL escaped."""
    escaped = text.replace(_ESCAPE.encode(), _ESCAPED_ESCAPE.encode())
    return escaped.replace(b"\0", _ESCAPED_NUL.encode())


def _as_parameter(value: Any) -> bytes | None:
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


def _restored(rows: list[Row]) -> list[Row]:
    if any(type(value) is str and _ESCAPE in value for row in rows for value in row):
        return [tuple(map(_unescaped, row)) for row in rows]
    return rows


def _unescaped(value: object) -> object:
    if isinstance(value, str):
        return value.replace(_ESCAPED_NUL, "\0").replace(_ESCAPED_ESCAPE, _ESCAPE)
    return value


class _SumLoader(Loader):
    """No column is `numeric`, but a sum of integers is."""

    format = Format.BINARY

    def load(self, data: Buffer) -> int:
        return int(NumericBinaryLoader(self.oid).load(data))
