"""A store in a PostgreSQL database."""

from __future__ import annotations

import time
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from doxa.model.errors import BusyError, DoxaWarning, StorageError
from doxa.storage.backend import Inspection, Roster, Transaction
from doxa.storage.postgres import erasure, schemas
from doxa.storage.postgres.address import parse
from doxa.storage.postgres.connection import HELD_TOO_LONG
from doxa.storage.postgres.pool import Pool
from doxa.storage.postgres.transaction import Reading, Writing
from doxa.storage.turns import Turns

_PURGE_WAIT = 10.0
# Opening a store must not hang on someone else's long transaction.
_OPENING_PURGE_WAIT = 1.0
_DAMAGE = f"""
SELECT 'the index ' || indexrelid::regclass || ' is not valid'
FROM pg_depend JOIN pg_index ON indrelid = objid WHERE {schemas.IN_SCHEMA} AND NOT indisvalid
UNION ALL
SELECT 'the schema is open to ' || CASE grantee WHEN 0 THEN 'all' ELSE grantee::regrole::text END
FROM pg_namespace, aclexplode(nspacl)
WHERE nspname = $1::text AND grantee NOT IN (nspowner, to_regrole($1))
    AND (grantee = 0 OR grantee::regrole::text ~ '^doxa_[0-9a-f]{{16}}')
UNION ALL
SELECT 'the role of the tenant is a member of ' || roleid::regrole
FROM pg_auth_members WHERE member = to_regrole($1)
"""


class Database:
    def __init__(self, url: str) -> None:
        self._pool = Pool(parse(url))
        self._turns = Turns()
        try:
            where = str(self._pool.address)
            self._identity = self._pool.perform(partial(schemas.open_store, where=where))
            self._finish_erasures()
        except BaseException:
            self._pool.close()
            raise

    def place(self, tenant: str) -> str:
        """The name of a tenant's schema, and of its role."""
        return self._identity.place(tenant)

    def read(self, tenant: str) -> Reading:
        return Reading(self._pool, self.place(tenant), self._identity.empty_place)

    def write(self, tenant: str, wait: float, durable: bool = True) -> Writing:
        place, deadline = self.place(tenant), time.monotonic() + wait
        # Threads queue here, so that one busy tenant does not take every connection.
        if (turn := self._turns.take(place, wait)) is None:
            raise BusyError(f"Cannot use {self._pool.address}: {HELD_TOO_LONG}")
        left = deadline - time.monotonic()
        return Writing(self._pool, place, self._identity.empty_place, left, durable, turn)

    def tenants(self) -> Roster:
        return self._pool.perform(partial(schemas.roster, where=str(self._pool.address)))

    def require_files(self, tenant: str) -> None:
        """The server watches over its own."""

    def owns(self, path: Path) -> bool:
        return False

    def damage(self, db: Transaction) -> list[str]:
        assert isinstance(db, Reading | Writing)
        return [fault for (fault,) in db.execute(_DAMAGE, (db.place,))]

    def secret(self) -> bytes:
        return self._identity.secret

    def expect_purge(self, db: Transaction) -> None:
        assert isinstance(db, Writing)
        db.expect_purge()

    def purge(self, tenant: str) -> None:
        self._pool.perform(partial(erasure.purge, place=self.place(tenant), wait=_PURGE_WAIT))

    def inspect(self, tenant: str, needles: Sequence[bytes]) -> Inspection:
        place = self.place(tenant)
        return self._pool.perform(lambda each: erasure.inspect(each, place, needles, _PURGE_WAIT))

    def discard(self, tenant: str) -> None:
        place = self.place(tenant)
        try:
            self._pool.perform(partial(schemas.drop_if_empty, place=place, wait=_PURGE_WAIT))
        except StorageError as error:
            message = f"The tenant is erased, but its empty schema {place} remains: {error}"
            warnings.warn(message, DoxaWarning, stacklevel=2)

    def close(self) -> None:
        self._pool.close()

    def _finish_erasures(self) -> None:
        for place in self._pool.perform(erasure.unpurged):
            try:
                for step in (erasure.purge, schemas.drop_if_empty):
                    self._pool.perform(partial(step, place=place, wait=_OPENING_PURGE_WAIT))
            except StorageError as error:
                message = f"An interrupted erasure is still unfinished: {error}"
                warnings.warn(message, DoxaWarning, stacklevel=2)
                return
