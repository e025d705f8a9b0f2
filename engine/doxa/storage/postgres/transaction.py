"""One tenant's transaction, under that tenant's role.

It begins in the same round trip as its first query. Until that is answered nothing depends on it,
so it can be begun again, on another connection, whatever went wrong.
"""

from __future__ import annotations

import time
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from doxa.model.errors import StorageError
from doxa.storage.migrations import is_current
from doxa.storage.postgres.connection import Connection, Failure, Row, Statement
from doxa.storage.postgres.pool import USUAL_WAIT, Pool
from doxa.storage.postgres.schemas import COMMIT, bring_up_to_date, locking
from doxa.storage.postgres.session import Session
from doxa.storage.turns import Turn

# The engine's queries are written for its indexes, and one plan suits every parameter.
_ENTER = """
SELECT version, set_config('role', coalesce(place, $2), true),
    set_config('search_path', coalesce(place, $2), true),
    set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
    set_config('plan_cache_mode', 'force_generic_plan', true)
FROM (SELECT) AS always LEFT JOIN doxa.places ON place = $1
"""
_DURABLY = Statement(
    "SELECT set_config('synchronous_commit', 'on', true) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
_HASTILY = Statement("SET LOCAL synchronous_commit = off")


class _Unready(Exception):
    """The tenant's schema must first be made or migrated."""


class _Transaction(Session):
    def __init__(self, pool: Pool, place: str, empty_place: str, wait: float = USUAL_WAIT) -> None:
        super().__init__()
        self.place = place
        self._pool = pool
        self._enter = Statement(_ENTER, (place, empty_place))
        self._deadline = time.monotonic() + wait
        self._connection: Connection | None = None
        self._failure: StorageError | None = None

    @abstractmethod
    def _begin(self, connection: Connection, statements: list[Statement]) -> list[Row]:
        """Begins, runs the statements, and gives the rows of the last."""

    @abstractmethod
    def _accepts(self, version: int | None) -> bool:
        """Whether a schema in this format, or none at all, can be used as it is."""

    @property
    def _wait(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def _where(self) -> str:
        return f"the schema {self.place} of {self._pool.address}"

    def _run(self, statements: list[Statement]) -> list[Row]:
        if self._failure is not None:
            raise self._failure
        try:
            if self._connection is None:
                return self._pool.retrying(lambda: self._start(statements), self._wait)
            return self._connection.run(statements)[-1]
        except Failure as failure:
            self._failure = failure.explained(self._pool.address)
            raise self._failure from None
        except StorageError as error:
            self._failure = error
            raise

    def _start(self, statements: list[Statement]) -> list[Row]:
        connection = self._pool.take(self.place, self._wait)
        try:
            self._connection = connection
            return self._begin(connection, statements)
        except BaseException as error:
            self._connection = None
            if not isinstance(error, _Unready):
                connection.close()
            self._pool.put_back(connection)
            raise

    def _try(
        self, connection: Connection, opening: Sequence[Statement], statements: list[Statement]
    ) -> list[Row]:
        """Runs the statements before the format is known, which is nearly always current."""
        try:
            answers = connection.run([*opening, self._enter, *statements])
        except Failure as failure:
            entered = failure.answers[len(opening) :]
            if entered and not self._accepts(entered[0][0][0]):
                raise _Unready from None
            raise
        if not self._accepts(answers[len(opening)][0][0]):
            connection.post("ROLLBACK")
            raise _Unready
        return answers[-1]

    def _release(self, roll_back: bool) -> None:
        if (connection := self._connection) is not None:
            try:
                if roll_back and not connection.closed:
                    connection.post("ROLLBACK")
            except BaseException:
                connection.close()
                raise
            finally:
                self._connection = None
                self._pool.put_back(connection)


class Reading(_Transaction):
    _OPENING = (Statement("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),)

    def _accepts(self, version: int | None) -> bool:
        return version is None or is_current(version, self._where)

    def _start(self, statements: list[Statement]) -> list[Row]:
        try:
            return super()._start(statements)
        except _Unready:
            with self._pool.borrowed() as connection:
                connection.run(locking(self.place, self._wait))
                bring_up_to_date(connection, self.place, self._where)
                connection.run([COMMIT])
            return super()._start(statements)

    def _begin(self, connection: Connection, statements: list[Statement]) -> list[Row]:
        return self._try(connection, self._OPENING, statements)

    def end(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None and self._queued:
                self._flush()
        finally:
            self._release(roll_back=True)


class Writing(_Transaction):
    def __init__(
        self,
        pool: Pool,
        place: str,
        empty_place: str,
        wait: float,
        durable: bool,
        turn: Turn,
    ) -> None:
        """It releases `turn` when it ends."""
        super().__init__(pool, place, empty_place, wait)
        self._durability = _DURABLY if durable else _HASTILY
        self._turn = turn
        turn.roll_back = partial(self._release, roll_back=True)
        self._unready = False

    def expect_purge(self) -> None:
        noted = "UPDATE doxa.places SET erasures = erasures + 1 WHERE place = $1"
        as_owner = Statement("SET LOCAL ROLE NONE")
        self._queued += [as_owner, Statement(noted, [self.place]), self._enter]

    def _accepts(self, version: int | None) -> bool:
        return version is not None and is_current(version, self._where)

    def _start(self, statements: list[Statement]) -> list[Row]:
        try:
            return super()._start(statements)
        except _Unready:
            self._unready = True
            return super()._start(statements)

    def _begin(self, connection: Connection, statements: list[Statement]) -> list[Row]:
        opening = [*locking(self.place, self._wait), self._durability]
        if not self._unready:
            return self._try(connection, opening, statements)
        # In this same transaction, so that a first write that is refused leaves nothing behind.
        connection.run(opening)
        bring_up_to_date(connection, self.place, self._where)
        return self._try(connection, [], statements)

    def end(self, kind: object, error: BaseException | None, traceback: object) -> None:
        committed = False
        try:
            if error is None:
                self._commit()
                committed = True
        finally:
            try:
                self._release(roll_back=not committed)
            finally:
                self._turn.release()

    def _commit(self) -> None:
        if self._connection is None or self._failure is not None:
            self._flush()
        assert self._connection is not None
        try:
            self._connection.run([*self._queued, COMMIT])
        except Failure as failure:
            if failure.lost:
                raise StorageError(
                    f"The connection to {self._pool.address} was lost during a commit, so it is "
                    "unknown whether the write was stored. Repeating it with the same key is "
                    f"harmless. ({failure})"
                ) from None
            raise failure.explained(self._pool.address) from None
