"""Erasure is checked here against the server's own files, and not only by its receipt."""

import pytest

import doxa
from doxa.storage.postgres import database as back_end
from doxa.storage.postgres import erasure
from embedders import ThemeEmbedder
from postgres_server import READ_FILES, USER

pytestmark = pytest.mark.slow

SECRET = "quokkaberry"


@pytest.fixture
def store(postgres_url):
    with doxa.open(postgres_url, embedder=ThemeEmbedder()) as opened:
        memory = opened.memory("noor")
        memory.observe("The garage opens at nine")
        memory.remember("Noor", "livesIn", SECRET)
        memory.observe(f"I moved to {SECRET}", thread=SECRET, cues=[SECRET])
        memory.observe(f"{SECRET} is long enough for TOAST. " * 500)
        yield opened


@pytest.fixture
def files_with(postgres, database):
    """The database's files that hold a text, its catalogs and statistics among them."""
    ((oid,),) = postgres.sql(f"SELECT oid FROM pg_database WHERE datname = '{database}'")

    def find(text):
        postgres.sql("CHECKPOINT")
        files = (postgres.folder / "data" / "base" / str(oid)).iterdir()
        return [file for file in files if text.encode() in file.read_bytes()]

    return find


def test_erased_text_is_in_no_file_of_the_database(store, postgres, database, files_with):
    postgres.sql(f"ANALYZE {store._context.backend.place('noor')}.episodes", database)
    assert files_with(SECRET[:-1])
    receipt = store.memory("noor").forget(text=SECRET)
    assert receipt.verified
    assert files_with(SECRET[:-1]) == []
    assert files_with("The garage opens")
    for place in ("WAL", "replicas", "backups"):
        assert any(place in each for each in receipt.unchecked)
    assert store.memory("noor").verify(receipt).ok


def test_the_search_finds_what_a_failed_rewrite_leaves(store, monkeypatch):
    monkeypatch.setattr(erasure, "_rewrite", lambda *arguments: None)
    receipt = store.memory("noor").forget(text=SECRET)
    assert not receipt.verified
    assert "still in the tenant's files" in receipt.incomplete[0]


def test_a_role_that_cannot_read_the_files_claims_nothing(store, postgres, database, files_with):
    postgres.sql(f"REVOKE {READ_FILES} FROM {USER}", database)
    receipt = store.memory("noor").forget(text=SECRET)
    assert (receipt.verified, receipt.checked, receipt.incomplete) == (False, [], [])
    assert "pg_read_binary_file" in receipt.unchecked[0]
    assert files_with(SECRET) == []


def test_statistics_that_were_switched_on_are_owned_up_to(store, postgres, database):
    place = store._context.backend.place("noor")
    postgres.sql(f"ALTER TABLE {place}.episodes ALTER text SET STATISTICS 100", database)
    receipt = store.memory("noor").forget(text=SECRET)
    assert not receipt.verified
    assert "pg_statistic" in receipt.unchecked[0]


def test_an_old_snapshot_leaves_the_erasure_to_the_next_open(
    store, postgres, database, postgres_url, files_with, monkeypatch
):
    monkeypatch.setattr(back_end, "_PURGE_WAIT", 0.1)
    monkeypatch.setattr(back_end, "_OPENING_PURGE_WAIT", 0.1)
    with postgres.connect(database) as backup:
        backup.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        backup.execute("SELECT 1")
        receipt = store.memory("noor").forget(text=SECRET)
        assert not receipt.verified
        assert "older transaction" in receipt.incomplete[0]
        with pytest.warns(doxa.DoxaWarning, match="unfinished"):
            doxa.open(postgres_url).close()
        backup.execute("COMMIT")
    assert files_with(SECRET)
    doxa.open(postgres_url).close()
    assert files_with(SECRET) == []


def test_a_word_formed_by_a_length_byte_is_not_residue(store):
    memory = store.memory("noor")
    # A text of 56 bytes is stored after the byte "s".
    memory.observe("tapir".ljust(56, "."))
    assert memory.forget(memory.observe("stapir").id).verified


def test_erasing_a_tenant_drops_its_schema_and_role(postgres):
    with postgres.database() as name, doxa.open(postgres.url(name), embedder=None) as store:
        memory, place = store.memory(SECRET), store._context.backend.place(SECRET)
        memory.remember("Noor", "livesIn", "Porto")
        assert store.erase(SECRET).verified
        left = f"SELECT to_regnamespace('{place}'), to_regrole('{place}')"
        assert postgres.sql(left, name) == [(None, None)]
        assert (store.tenants(), memory.facts()) == ([], [])
        assert memory.remember("Noor", "livesIn", "Graz").outcome == "accepted"


def test_a_tenant_that_is_in_use_again_is_not_dropped(store):
    store._context.backend.discard("noor")
    assert len(store.memory("noor").episodes()) == 3


def test_another_hosts_views_follow_writes_and_erasures(store, postgres_url):
    def seen(memory):
        recalled = [item.text for item in memory.recall("vehicle").items]
        return any("sedan" in text for text in recalled), bool(
            memory.query("ASK { ?who rel:livesIn ?where }")
        )

    with doxa.open(postgres_url, embedder=ThemeEmbedder()) as other:
        here, there = store.memory("noor"), other.memory("noor")
        assert seen(there) == (False, True)
        episode = here.observe("a blue sedan")
        assert seen(there) == (True, True)
        here.forget(episode.id)
        here.forget(entity=SECRET)
        assert seen(there) == (False, False)
