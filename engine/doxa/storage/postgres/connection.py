"""One connection, on which any number of statements cost one round trip.

This drives libpq's pipeline through `psycopg.pq`. psycopg's cursors cannot leave an answer
unread, and that is how a read ends without waiting.
"""

from __future__ import annotations

import selectors
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg.adapt import Transformer
from psycopg.conninfo import make_conninfo
from psycopg.pq import DiagnosticField, ExecStatus, Format
from psycopg.pq.abc import PGresult

from doxa.storage.postgres.address import Address
from doxa.storage.postgres.failures import Failure
from doxa.storage.postgres.values import Row, SumLoader, as_parameter, restored

_MOST_REMEMBERED = 400
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
# The server then notices a host that has vanished, and frees the tenant that it was writing.
_KEEP_ALIVE = (
    "SELECT set_config('tcp_keepalives_idle', '30', false), "
    "set_config('tcp_keepalives_interval', '10', false), "
    "set_config('tcp_keepalives_count', '3', false)"
)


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
        self._driver.adapters.register_loader("numeric", SumLoader)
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
            values = [as_parameter(value) for value in parameters]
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
        return restored(rows)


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
