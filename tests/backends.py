"""The contract suite: every test that uses `store` runs on SQLite and on PostgreSQL.

A test with many cases runs only a fixed sample of them on PostgreSQL, unless DOXA_ALL_POSTGRES=1.
Without a server to start, those tests are skipped, or fail if DOXA_REQUIRE_ALL=1.
"""

import os
import zlib
from collections import defaultdict

import pytest

import doxa
from postgres_server import Server, missing

SAMPLED_CASES = 1
CLEAR = """
DO $$ DECLARE name text; BEGIN
    FOR name IN DELETE FROM doxa.places WHERE place !~ '_empty_|{usual}' RETURNING place LOOP
        EXECUTE format('DROP SCHEMA %I CASCADE', name);
    END LOOP;
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = '{usual}' LOOP
        EXECUTE format('DELETE FROM {usual}.%I', name);
    END LOOP;
    UPDATE doxa.places SET purged = erasures;
END $$
"""


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: the test reaches into the store's files")


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        files_only = metafunc.definition.get_closest_marker("sqlite_only")
        metafunc.parametrize("backend", ["sqlite"] if files_only else ["sqlite", "postgres"])


def pytest_collection_modifyitems(config, items):
    if os.environ.get("DOXA_ALL_POSTGRES") == "1":
        return
    cases = defaultdict(list)
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("backend") == "postgres":
            cases[item.function].append(item)
    left_out = {
        item for group in cases.values() for item in sorted(group, key=_lot)[SAMPLED_CASES:]
    }
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def _lot(item):
    """The same in every worker."""
    return zlib.crc32(item.nodeid.encode())


@pytest.fixture(scope="session")
def postgres():
    """Each worker has its own server, so one's open transactions cannot hold up another's."""
    if what := missing():
        if os.environ.get("DOXA_REQUIRE_ALL") == "1":
            pytest.fail(f"DOXA_REQUIRE_ALL=1, and {what} is not installed")
        pytest.skip(f"the PostgreSQL tests need {what}")
    with Server(fsync="off", autovacuum="off", wal_level="minimal", max_wal_senders=0) as server:
        yield server


@pytest.fixture(scope="session")
def empty_store(postgres):
    """A database to copy, which is quicker than setting up a store for each test."""
    with postgres.database() as name:
        doxa.open(postgres.url(name)).close()
        yield name


@pytest.fixture
def database(postgres, empty_store):
    with postgres.database(f"TEMPLATE {empty_store}") as name:
        yield name


@pytest.fixture
def postgres_url(postgres, database):
    return postgres.url(database)


@pytest.fixture(scope="session")
def reused_database(postgres, empty_store):
    """Its URL, and a way to clear it. Making a database and a tenant costs more than most tests."""
    with postgres.database(f"TEMPLATE {empty_store}") as name, postgres.connect(name) as admin:
        with doxa.open(postgres.url(name)) as store:
            usual = store._context.backend.place("noor")
        yield postgres.url(name), lambda: admin.execute(CLEAR.format(usual=usual))


@pytest.fixture
def location(backend, request, tmp_path):
    """Where `store` is, for a test that opens it again or from another process."""
    if backend == "sqlite":
        return tmp_path / "store"
    url, clear = request.getfixturevalue("reused_database")
    clear()
    return url
