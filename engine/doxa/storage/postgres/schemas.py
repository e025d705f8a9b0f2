"""Makes, migrates and drops the schemas: `doxa` for the store, and one for each tenant.

The role that connects owns them all. A tenant's own role may use that tenant's rows and no more.
A tenant's *place* is the name of both its schema and its role.
"""

from __future__ import annotations

import hashlib
import secrets
from typing import NamedTuple

from doxa.model.errors import FormatError, StorageError
from doxa.storage import migrations
from doxa.storage.backend import Roster
from doxa.storage.postgres.connection import Connection, Row, Statement
from doxa.storage.postgres.session import Session
from doxa.storage.table import batched

_OLDEST_SERVER = 14
_STORE = "doxa"
_SETUP_WAIT = 60.0
_LONGEST_TIMEOUT_MS = 2**31 - 1
# Each table read in a transaction takes a slot in the server's lock table.
_TENANTS_AT_ONCE = 100

COMMIT = Statement("COMMIT")
_SERVER = """
SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
    to_regnamespace('doxa') IS NOT NULL, to_regclass('doxa.store') IS NOT NULL
"""
_CREATE_STORE = (
    "CREATE SCHEMA doxa",
    "CREATE TABLE doxa.store (id TEXT NOT NULL, secret BYTEA NOT NULL)",
    'CREATE TABLE doxa.places (place TEXT COLLATE "C" PRIMARY KEY, version INTEGER NOT NULL, '
    "erasures BIGINT NOT NULL DEFAULT 0, purged BIGINT NOT NULL DEFAULT 0)",
    "CREATE INDEX unpurged ON doxa.places (place) WHERE erasures > purged",
)
_PLACES = """
SELECT place, EXISTS (
    SELECT FROM pg_namespace JOIN pg_class ON relnamespace = pg_namespace.oid
    WHERE nspname = place::name AND relname = 'settings'
) FROM doxa.places ORDER BY place
"""
_DAMAGED = "it is damaged or missing; restore it from a backup"
_VERSION = "SELECT version FROM doxa.places WHERE place = $1"
_SET_VERSION = (
    "INSERT INTO doxa.places (place, version) VALUES ($1, $2) "
    "ON CONFLICT (place) DO UPDATE SET version = excluded.version"
)
# Roles belong to the cluster, so one may outlive its database, or serve a copy of it as well.
_CREATE_ROLE = (
    "DO $$ BEGIN CREATE ROLE {place} NOLOGIN; EXCEPTION WHEN duplicate_object THEN NULL; END $$"
)
_DROP_ROLE = (
    "DO $$ BEGIN DROP ROLE {place}; EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END $$"
)
# Samples of text must stay out of pg_statistic, which no erasure can rewrite. And a search of the
# files would not see text that had been compressed.
_KEEP_TEXT_ERASABLE = """
SELECT format('ALTER TABLE %s ', attrelid::regclass) || string_agg(
    format('ALTER %1$I SET STATISTICS 0, ALTER %1$I SET STORAGE EXTERNAL', attname), ', ')
FROM pg_depend JOIN pg_attribute ON attrelid = objid
WHERE {in_schema} AND attnum > 0 AND attlen = -1 AND NOT attisdropped
GROUP BY attrelid
UNION ALL
SELECT format('ALTER INDEX %s ALTER %s SET STATISTICS 0', indexrelid::regclass, position + 1)
FROM pg_depend JOIN pg_index ON indrelid = objid, generate_series(0, indnkeyatts - 1) AS position
WHERE {in_schema} AND indkey[position] = 0
"""
IN_SCHEMA = (
    "classid = 'pg_class'::regclass AND refclassid = 'pg_namespace'::regclass "
    "AND refobjid = to_regnamespace($1)"
)
"""Picks a schema's tables from pg_depend. pg_class has no index by schema."""


class Identity(NamedTuple):
    """What tells this store from others in the same cluster."""

    id: str
    secret: bytes

    def __repr__(self) -> str:
        return f"Identity({self.id})"

    def place(self, tenant: str) -> str:
        """A hash is a safe identifier, whatever the name, and does not show it."""
        return "doxa_" + hashlib.sha256(f"{self.id}:{tenant}".encode()).hexdigest()[:32]

    @property
    def empty_place(self) -> str:
        """Where a tenant that does not exist is read. Each format has its own."""
        return f"doxa_{self.id}_empty_{len(migrations.MIGRATIONS)}"


def locking(place: str, wait: float) -> list[Statement]:
    """Begins as the only writer. Each statement then sees all that the last writer committed."""
    key = int.from_bytes(hashlib.sha256(place.encode()).digest()[:8], signed=True)
    return [
        Statement("BEGIN ISOLATION LEVEL READ COMMITTED"),
        Statement("SELECT set_config('lock_timeout', $1, true)", [milliseconds(wait)]),
        Statement("SELECT pg_advisory_xact_lock($1)", [key]),
    ]


def milliseconds(wait: float) -> int:
    """Never zero, which to the server means no limit."""
    return int(min(max(1000 * wait, 1), _LONGEST_TIMEOUT_MS))


def open_store(connection: Connection, where: str) -> Identity:
    ((release, encoding, _, exists),) = connection.ask(_SERVER)
    if release < _OLDEST_SERVER:
        raise FormatError(f"{where} is PostgreSQL {release}. doxa needs {_OLDEST_SERVER} or newer.")
    if encoding != "UTF8":
        raise FormatError(f"{where} has the encoding {encoding}. doxa needs a UTF8 database.")
    if not exists:
        _create_store(connection, where)
    identity = Identity(*connection.ask("SELECT id, secret FROM doxa.store")[0])
    if not connection.ask(_VERSION, identity.empty_place):
        connection.run(locking(identity.empty_place, _SETUP_WAIT))
        bring_up_to_date(connection, identity.empty_place, where, privileges="SELECT")
        connection.run([COMMIT])
    return identity


def _create_store(connection: Connection, where: str) -> None:
    # Reading a catalog makes this session notice what the last holder of the lock created.
    refresh = Statement("SELECT FROM pg_namespace LIMIT 1")
    *_, server = connection.run([*locking(_STORE, _SETUP_WAIT), refresh, Statement(_SERVER)])
    ((_, _, has_schema, exists),) = server
    if has_schema and not exists:
        raise FormatError(f"{where} has a schema named doxa, which is not a doxa store")
    identity = secrets.token_hex(8), secrets.token_bytes(32)
    found = Statement("INSERT INTO doxa.store VALUES ($1, $2)", identity)
    connection.run([COMMIT] if exists else [*map(Statement, _CREATE_STORE), found, COMMIT])


def bring_up_to_date(
    connection: Connection,
    place: str,
    where: str,
    privileges: str = "SELECT, INSERT, UPDATE, DELETE",
) -> None:
    """Makes or migrates a place, in the caller's transaction, which holds its lock."""
    found = connection.ask(_VERSION, place)
    version = found[0][0] if found else 0
    if migrations.is_current(version, where):
        return
    owner = _Owner(connection)
    if not found:
        owner.execute(_CREATE_ROLE.format(place=place))
        owner.execute(f"GRANT {place} TO CURRENT_USER")
        owner.execute(f"CREATE SCHEMA {place}")
        owner.execute(f"GRANT USAGE ON SCHEMA {place} TO {place}")
    owner.execute(f"SET LOCAL search_path = {place}")
    owner.execute(_SET_VERSION, (place, migrations.migrate(owner, version, where)))
    for (alteration,) in owner.execute(_KEEP_TEXT_ERASABLE.format(in_schema=IN_SCHEMA), (place,)):
        owner.execute(alteration)
    owner.end(None, None, None)
    connection.ask(f"GRANT {privileges} ON {', '.join(tables_of(connection, place))} TO {place}")


def tables_of(connection: Connection, place: str) -> dict[str, int]:
    """Each table's full name, with the number of its file."""
    return dict(
        connection.ask(
            "SELECT $1::text || '.' || quote_ident(relname), relfilenode FROM pg_depend "
            f"JOIN pg_class ON pg_class.oid = objid WHERE {IN_SCHEMA} AND relkind = 'r' ORDER BY 1",
            place,
        )
    )


def drop_if_empty(connection: Connection, place: str, wait: float) -> None:
    """Another host may have written to the tenant since it was erased, and then it stays."""
    purged = Statement(f"{_VERSION} AND erasures = purged", [place])
    statements = []
    if connection.run([*locking(place, wait), purged])[-1] and not _names_in(connection, [place]):
        statements = [
            # Every reader starts with this table, so none is left halfway, or in a deadlock.
            Statement(f"LOCK TABLE {place}.changes"),
            Statement(f"DROP SCHEMA {place} CASCADE"),
            Statement(_DROP_ROLE.format(place=place)),
            Statement("DELETE FROM doxa.places WHERE place = $1", [place]),
        ]
    connection.run([*statements, COMMIT])


def roster(connection: Connection, where: str) -> Roster:
    """A name is kept only in its tenant's schema, so that it is erased with it."""
    places = connection.ask(_PLACES)
    batches = batched((place for place, whole in places if whole), _TENANTS_AT_ONCE)
    faults = [
        StorageError(f"Cannot use the schema {place} of {where}: {_DAMAGED}")
        for place, whole in places
        if not whole
    ]
    return Roster(sorted(name for some in batches for name in _names_in(connection, some)), faults)


def _names_in(connection: Connection, places: list[str]) -> list[str]:
    questions = [f"SELECT value FROM {place}.settings WHERE name = 'tenant'" for place in places]
    return [name for rows in connection.run(list(map(Statement, questions))) for (name,) in rows]


class _Owner(Session):
    """A migration's part of a transaction."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def _run(self, statements: list[Statement]) -> list[Row]:
        return self._connection.run(statements)[-1] if statements else []

    def end(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._flush()
