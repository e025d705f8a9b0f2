"""Several hosts on one database, and a database that goes away."""

import itertools
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import doxa
from doxa.storage import migrations
from doxa.storage.postgres.connection import Connection
from doxa.storage.postgres.schemas import COMMIT
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer
from live_server import serving
from postgres_server import ADMIN, USER, Server, programs

pytestmark = pytest.mark.slow

PATIENCE = 120


def together(call, arguments):
    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(call, arguments))


def disconnect(postgres):
    sessions = f"FROM pg_stat_activity WHERE usename = '{USER}'"
    assert postgres.sql(f"SELECT pg_terminate_backend(pid, 10000) {sessions}")


@pytest.fixture
def hosts(postgres_url):
    with (
        doxa.open(postgres_url, embedder=None) as one,
        doxa.open(postgres_url, embedder=None) as other,
    ):
        yield one, other


def test_two_servers_never_show_two_values_and_see_each_others_erasure(hosts):
    slot = {"subject": "Noor", "relation": "livesIn"}

    def current(client):
        return client.get("/v1/facts", params=slot).raise_for_status().json()["items"]

    def contend(rival):
        name, client = rival
        for number in range(10):
            client.post("/v1/facts", json={**slot, "value": f"{name} {number}"}).raise_for_status()
            assert len(current(client)) == 1

    with serving(hosts[0]) as east, serving(hosts[1]) as west:
        clients = [site.client() for site in (east, west, east, west)]
        together(contend, list(zip("ABCD", clients, strict=True)))
        assert len(hosts[0].memory("noor").history("Noor", "livesIn")) == 40
        for eraser, witness in (clients[:2], clients[1:3]):
            eraser.post("/v1/facts", json={**slot, "value": "Quokkaberry"}).raise_for_status()
            (fact,) = current(witness)
            erased = eraser.post("/v1/forget", json={"id": fact["id"]}).raise_for_status()
            assert erased.json()["verified"]
            assert current(witness) == []
    assert hosts[1].memory("noor").verify().ok


def test_check_and_write_is_atomic_across_hosts(hosts):
    def claim(rival):
        number, store = rival
        try:
            store.memory("noor").remember("Noor", "livesIn", f"City {number}", on_conflict="reject")
        except doxa.ContradictionError:
            return False
        return True

    assert sum(together(claim, list(enumerate(hosts * 3)))) == 1


def test_a_writer_waits_only_for_its_own_tenant_and_only_so_long(hosts, postgres_url):
    policy = doxa.Policy(write_timeout=0.2)
    with doxa.open(postgres_url, embedder=None, policy=policy) as hasty:
        hasty.memory("noor").observe("first")
        with Writer(hosts[0]._whole("noor"), "observe"):
            with pytest.raises(doxa.BusyError, match="another writer"):
                hasty.memory("noor").observe("second")
            hasty.memory("idris").observe("unhindered")
            assert len(hasty.memory("noor").episodes()) == 1


def test_a_reader_keeps_one_snapshot(hosts):
    hosts[0].memory("noor").observe("first")
    with Snapshot(hosts[0]._whole("noor")) as snapshot:
        hosts[1].memory("noor").observe("second")
        assert snapshot.db.transaction.execute("SELECT text FROM episodes").fetchall() == [
            ("first",)
        ]


def test_hosts_that_start_together_set_up_one_store(postgres):
    def start(number):
        with doxa.open(postgres.url(name), embedder=None) as store:
            store.memory("noor").observe(f"host {number}")

    with postgres.database() as name:
        together(start, range(4))
        with doxa.open(postgres.url(name)) as store:
            assert store.memory("noor").verify().records == 4


def test_a_migration_runs_once(postgres_url, monkeypatch):
    runs = []

    def add_table(db):
        runs.append(db.execute("SELECT count(*) FROM episodes").fetchone()[0])
        db.execute("CREATE TABLE extras (note TEXT)")

    with doxa.open(postgres_url, embedder=None) as old:
        old.memory("noor").observe("from the old release")
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, add_table])
    with ExitStack() as stack:
        stores = [stack.enter_context(doxa.open(postgres_url)) for _ in range(4)]
        assert together(lambda store: len(store.memory("noor").episodes()), stores) == [1] * 4
        with Snapshot(stores[0]._whole("noor")) as snapshot:
            assert snapshot.db.transaction.execute("SELECT note FROM extras").fetchall() == []
    assert runs.count(1) == 1


def test_a_dump_restores_the_store(hosts, postgres, database, tmp_path):
    hosts[0].memory("noor").remember("Noor", "livesIn", "Porto")
    dump = tmp_path / "memory.dump"
    subprocess.run(
        [programs() / "pg_dump", "-Fc", "-f", dump, postgres.url(database, ADMIN)], check=True
    )
    with postgres.database() as name:
        subprocess.run(
            [programs() / "pg_restore", "-d", postgres.url(name, ADMIN), dump], check=True
        )
        with doxa.open(postgres.url(name), embedder=None) as restored:
            memory = restored.memory("noor")
            assert memory.remember("Noor", "livesIn", "Graz").outcome == "superseded"
            assert memory.verify().ok
            assert restored.erase("noor").verified
    assert len(hosts[0].memory("noor").facts("Noor", "livesIn")) == 1


def test_one_connection_serves_many_threads(postgres_url):
    with doxa.open(f"{postgres_url}?pool_size=1", embedder=None) as store:
        together(lambda n: store.memory(f"t{n % 2}").observe(f"note {n}"), range(8))
        store.copy("t0", store, name="t2")
        assert [len(store.memory(name).episodes()) for name in store.tenants()] == [4, 4, 4]


def test_dead_connections_in_the_pool_go_unnoticed(hosts, postgres):
    memory = hosts[0].memory("noor")
    memory.observe("first")
    disconnect(postgres)
    memory.observe("second")
    disconnect(postgres)
    assert len(memory.episodes()) == 2


def test_a_serialization_failure_at_the_start_is_retried(hosts, postgres, database):
    hosts[0].memory("noor").observe("first")
    place = hosts[0]._context.backend.place("noor")
    postgres.sql(
        f"""
        CREATE SEQUENCE tries; GRANT USAGE ON tries TO PUBLIC;
        CREATE FUNCTION shaky() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('public.tries') = 1 THEN RAISE serialization_failure; END IF; RETURN true;
        END $$;
        ALTER TABLE {place}.changes ENABLE ROW LEVEL SECURITY;
        CREATE POLICY shaky ON {place}.changes USING (shaky())
        """,
        database,
    )
    hosts[0].memory("noor").observe("second")
    assert postgres.sql("SELECT last_value > 1 FROM tries", database) == [(True,)]


@pytest.mark.parametrize("stored", [False, True])
def test_a_commit_of_unknown_fate_says_so(hosts, postgres, monkeypatch, stored):
    memory, run = hosts[0].memory("noor"), Connection.run

    def cut_off(connection, statements):
        if statements[-1] == COMMIT:
            if stored:
                run(connection, statements)
            disconnect(postgres)
        return run(connection, statements)

    memory.observe("first")
    with monkeypatch.context() as patch, pytest.raises(doxa.StorageError, match="unknown whether"):
        patch.setattr(Connection, "run", cut_off)
        memory.observe("second", key="once")
    assert len(memory.episodes()) == 1 + stored
    memory.observe("second", key="once")
    assert [each.text for each in memory.episodes()] == ["first", "second"]


def test_a_crash_under_load_loses_no_acknowledged_write(postgres):
    acknowledged, progress, stop = [], threading.Semaphore(0), threading.Event()

    def load(store, name):
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            try:
                acknowledged.append(store.memory("noor").observe(f"{name} {number}").id)
            except doxa.StorageError:
                continue
            progress.release()

    def await_writes(count):
        while progress.acquire(blocking=False):
            pass
        assert all(progress.acquire(timeout=PATIENCE) for _ in range(count))

    # doxa must overrule a server that is set to acknowledge first and flush later.
    with Server(synchronous_commit="off", fsync="off") as server, ExitStack() as stack:
        url = server.url(stack.enter_context(server.database()))
        stores = [stack.enter_context(doxa.open(url, embedder=None)) for _ in range(2)]
        with ThreadPoolExecutor() as threads:
            loads = [threads.submit(load, each, f"host {n}") for n, each in enumerate(stores * 2)]
            try:
                await_writes(30)
                server.crash()
                server.start()
                await_writes(30)
            finally:
                stop.set()
        assert [each.result() for each in loads] == [None] * 4
        for store in stores:
            kept = {each.id for each in store.memory("noor").episodes(limit=100_000)}
            assert kept >= set(acknowledged)
        assert stores[0].memory("noor").verify().ok
