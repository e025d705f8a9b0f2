"""The server's privileges, and not doxa's queries, keep tenants apart."""

import pytest

import doxa
from doxa.storage import migrations


@pytest.fixture
def store(postgres_url):
    with doxa.open(postgres_url, embedder=None) as opened:
        opened.memory("noor").observe("Noor's own words")
        opened.memory("idris").observe("Idris's own words")
        yield opened


def run(db, sql):
    try:
        rows = db.execute(sql).fetchall()
    except doxa.StorageError as error:
        db.end(type(error), error, None)
        raise
    db.end(None, None, None)
    return rows


def places(postgres, database):
    return postgres.sql("SELECT nspname FROM pg_namespace WHERE nspname ~ '^doxa_'", database)


@pytest.mark.parametrize(
    "wrong",
    [
        "SELECT text FROM {neighbour}.episodes",
        "SELECT e.text FROM episodes AS e JOIN {neighbour}.episodes USING (seq)",
        "DELETE FROM {neighbour}.episodes",
        "SELECT secret FROM doxa.store",
        "DROP TABLE episodes",
    ],
)
def test_a_wrong_query_is_refused_by_the_server(store, wrong):
    backend = store._context.backend
    with pytest.raises(doxa.StorageError, match=r"permission denied|must be owner"):
        run(backend.write("noor", 5), wrong.format(neighbour=backend.place("idris")))
    assert run(backend.read("noor"), "SELECT text FROM episodes") == [("Noor's own words",)]
    assert run(backend.read("idris"), "SELECT text FROM episodes") == [("Idris's own words",)]


@pytest.mark.parametrize("reader", ["noor", "nobody"])
def test_a_reader_reaches_no_neighbour_and_writes_nothing(store, reader):
    backend = store._context.backend
    with pytest.raises(doxa.StorageError, match="permission denied"):
        run(backend.read(reader), f"SELECT text FROM {backend.place('idris')}.episodes")
    with pytest.raises(doxa.StorageError, match="read-only"):
        run(backend.read(reader), "DELETE FROM episodes")


def test_neither_a_read_nor_a_refused_write_creates_a_tenant(store, postgres, database):
    before, memory = places(postgres, database), store.memory("nobody")
    assert memory.facts() == []
    assert memory.recall("own words").items == []
    with pytest.raises(doxa.NotFoundError):
        memory.retract("c0000000000000000")
    assert places(postgres, database) == before
    assert store.tenants() == ["idris", "noor"]


def test_any_text_names_a_tenant_and_none_is_sql(store):
    names = ["NOOR", 'x"; DROP SCHEMA doxa CASCADE; --', "nul\0\x01", "名" * 10_000]
    for name in names:
        store.memory(name).observe(name)
    assert store.tenants() == sorted([*names, "idris", "noor"])
    assert all([each.text for each in store.memory(name).episodes()] == [name] for name in names)


def test_a_damaged_schema_is_named_and_the_others_are_listed(store, postgres, database):
    place = store._context.backend.place("noor")
    postgres.sql(f"DROP SCHEMA {place} CASCADE", database)
    with pytest.warns(doxa.DoxaWarning, match=f"{place}.*damaged"):
        assert store.tenants() == ["idris"]
    with pytest.raises(doxa.StorageError):
        store.memory("noor").episodes()


def test_two_stores_in_one_cluster_share_no_role(store, postgres):
    with postgres.database() as name, doxa.open(postgres.url(name)) as other:
        assert other._context.backend.place("noor") != store._context.backend.place("noor")


def test_audit_reports_a_schema_that_was_opened_to_a_neighbour(store, postgres, database):
    place = store._context.backend.place
    assert store.memory("noor").audit().ok
    postgres.sql(f"GRANT USAGE ON SCHEMA {place('noor')} TO {place('idris')}", database)
    (problem,) = store.memory("noor").audit().problems
    assert place("idris") in str(problem)


def test_a_tenant_in_a_newer_format_is_left_alone(store, postgres, database):
    place, newer = store._context.backend.place("noor"), len(migrations.MIGRATIONS) + 1
    postgres.sql(f"UPDATE doxa.places SET version = {newer} WHERE place = '{place}'", database)
    postgres.sql(f"ALTER TABLE {place}.changes RENAME TO revisions", database)
    for call in (store.memory("noor").facts, lambda: store.memory("noor").observe("more")):
        with pytest.raises(doxa.FormatError, match="Upgrade doxa"):
            call()
    assert len(store.memory("idris").episodes()) == 1
