"""Rewrites a tenant's files without their deleted rows, and searches what is left."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from doxa.model.errors import BusyError, StorageError
from doxa.storage.backend import Inspection
from doxa.storage.files import shortest_needle
from doxa.storage.postgres.connection import Connection, Statement, as_stored
from doxa.storage.postgres.schemas import COMMIT, IN_SCHEMA, milliseconds, tables_of
from doxa.storage.scanner import search

_POLL = 0.01
_CHUNK = 4 << 20

_SEARCHED = (
    "every byte of the files of the tenant's tables, TOAST tables and indexes, for the erased "
    "words and passages of {} bytes or more"
)
_UNREADABLE = (
    "the files of the tenant's tables and indexes, which this role cannot search without EXECUTE "
    "on pg_read_binary_file(text, bigint, bigint) and membership of pg_checkpoint"
)
_SAMPLED = "the samples of the tenant's text in pg_statistic, where they have been switched on"
_BEYOND = (
    "PostgreSQL's write-ahead log (WAL) and its archives",
    "replicas",
    "the server's own logs and temporary files",
)

# A rewrite keeps each row that some snapshot, replica or slot can still see. A write that is open
# in any database holds back every new snapshot. A plain vacuum holds back nothing.
_STILL_VISIBLE = """
SELECT EXISTS (
    SELECT FROM (
        SELECT backend_xmin FROM pg_stat_activity
        WHERE (datname = current_database() OR datid IS NULL)
            AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
        UNION ALL SELECT xmin FROM pg_replication_slots
    ) AS horizons (oldest)
    WHERE age(oldest) >= age($1::xid8::xid)
)
"""
_MAY_READ_FILES = """
SELECT has_function_privilege('pg_read_binary_file(text, bigint, bigint)', 'EXECUTE') AND (
    current_setting('is_superuser')::bool OR pg_has_role(to_regrole('pg_checkpoint'), 'USAGE')
)
"""
_FILES = f"""
WITH heaps AS (
    SELECT unnest(ARRAY[pg_class.oid, reltoastrelid]) AS relation
    FROM pg_depend JOIN pg_class ON pg_class.oid = objid WHERE {IN_SCHEMA}
), relations AS (
    SELECT relation FROM heaps WHERE relation <> 0
    UNION SELECT indexrelid FROM heaps JOIN pg_index ON indrelid = relation
)
SELECT pg_relation_filepath(relation), pg_relation_size(relation) FROM relations
"""
_SAMPLING = f"""
SELECT FROM pg_depend JOIN pg_attribute ON attrelid = objid
WHERE {IN_SCHEMA} AND attnum > 0 AND attlen = -1 AND attstattarget IS DISTINCT FROM 0
"""
_SEGMENT_SIZE = "SELECT pg_size_bytes(current_setting('segment_size'))"
_READ = "SELECT pg_read_binary_file($1, $2, $3)"


def unpurged(connection: Connection) -> list[str]:
    """The places whose erasure was begun and not seen through."""
    found = connection.ask("SELECT place FROM doxa.places WHERE erasures > purged")
    return [place for (place,) in found]


def purge(connection: Connection, place: str, wait: float) -> None:
    """VACUUM FULL is the one rewrite that is safe for a backup or a reader under way."""
    begun = "SELECT erasures, pg_current_xact_id()::text FROM doxa.places WHERE place = $1"
    for erasures, transaction in connection.ask(begun, place):
        _outwait_snapshots(connection, transaction, time.monotonic() + wait)
        _rewrite(connection, place, wait)
        done = "UPDATE doxa.places SET purged = greatest(purged, $2) WHERE place = $1"
        connection.ask(done, place, erasures)


def _outwait_snapshots(connection: Connection, transaction: str, deadline: float) -> None:
    while connection.ask(_STILL_VISIBLE, transaction)[0][0]:
        if time.monotonic() > deadline:
            raise BusyError(
                "PostgreSQL keeps the deleted rows while an older transaction, a backup or a "
                "replica can still see them"
            )
        time.sleep(_POLL)


def _rewrite(connection: Connection, place: str, wait: float) -> None:
    before = tables_of(connection, place)
    sizes = connection.run([Statement("SELECT pg_relation_size($1)", [name]) for name in before])
    used = [name for name, ((size,),) in zip(before, sizes, strict=True) if size]
    if not used:
        return
    connection.ask("SELECT set_config('lock_timeout', $1, false)", milliseconds(wait))
    connection.ask(f"VACUUM FULL {', '.join(used)}")
    connection.ask("RESET lock_timeout")
    # The server passes over a table that the role does not own, with only a warning.
    after = tables_of(connection, place)
    if skipped := [name for name in used if after.get(name) == before[name]]:
        raise StorageError(f"PostgreSQL did not rewrite {skipped[0]}. Does this role own it?")


def inspect(
    connection: Connection, place: str, needles: Sequence[bytes], wait: float
) -> Inspection:
    sampled = (_SAMPLED,) if connection.ask(_SAMPLING, place) else ()
    if not connection.ask(_MAY_READ_FILES)[0][0]:
        return Inspection(set(), (), (_UNREADABLE, *sampled), _BEYOND)
    if not (tables := tables_of(connection, place)):
        return Inspection(set(), (), ("the tenant's files, which another host removed",), _BEYOND)
    files = _settled_files(connection, place, list(tables), wait)
    shortest = shortest_needle(sum(files.values()))
    wanted = {as_stored(needle): needle for needle in needles if len(needle) >= shortest}
    found = search(list(wanted), _contents(connection, files))
    connection.run([COMMIT])
    checked = (_SEARCHED.format(shortest),)
    return Inspection({wanted[each] for each in found}, checked, sampled, _BEYOND)


def _settled_files(
    connection: Connection, place: str, tables: list[str], wait: float
) -> dict[str, int]:
    """Each file's path and size. Until the commit, none is replaced or lags behind its buffers."""
    *_, files, _ = connection.run(
        [
            Statement("BEGIN ISOLATION LEVEL READ COMMITTED"),
            Statement(f"SET LOCAL lock_timeout = {milliseconds(wait)}"),
            Statement(f"LOCK TABLE {', '.join(tables)} IN ACCESS SHARE MODE"),
            Statement(_FILES, [place]),
            Statement("CHECKPOINT"),
        ]
    )
    return dict(files)


def _contents(connection: Connection, files: dict[str, int]) -> Iterator[bytes]:
    ((segment_size,),) = connection.ask(_SEGMENT_SIZE)
    reads: list[Statement] = []
    expected = 0
    for path, size in files.items():
        for start in range(0, size, _CHUNK):
            segment, offset = divmod(start, segment_size)
            length = min(_CHUNK, size - start)
            reads.append(
                Statement(_READ, (f"{path}.{segment}" if segment else path, offset, length))
            )
            expected += length
            if expected >= _CHUNK:
                yield _read(connection, reads, expected)
                reads, expected = [], 0
    yield _read(connection, reads, expected)


def _read(connection: Connection, reads: list[Statement], expected: int) -> bytes:
    content = b"".join(chunk for ((chunk,),) in connection.run(reads))
    if len(content) != expected:
        raise StorageError("The tenant's files are shorter than PostgreSQL says that they are")
    return content
