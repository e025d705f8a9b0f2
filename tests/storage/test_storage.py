"""The SQLite folder: names, formats, forks, permissions and the search of its bytes."""

import sqlite3
from contextlib import closing

import pytest

import doxa
from disk import database, python, tamper
from doxa.storage import migrations
from doxa.storage.scanner import search, search_database

ODD_NAMES = ["Noor", "noor", "../x", "/x", "a@b.org", "CON", ".", " ", "é", "e\u0301", "n" * 9000]


@pytest.fixture
def folder(tmp_path):
    with doxa.open(tmp_path / "own", embedder=None) as store:
        store.memory("noor").observe("First.")
    return tmp_path / "own"


def texts(folder):
    with doxa.open(folder, embedder=None) as store:
        return [episode.text for episode in store.memory("noor").episodes()]


def test_odd_names_neither_collide_nor_leave_the_folder_and_files_are_private(tmp_path):
    with doxa.open(folder := tmp_path / "own", embedder=None) as store:
        for number, name in enumerate(ODD_NAMES):
            store.memory(name).observe(str(number))
        assert store.tenants() == sorted(ODD_NAMES)
        for number, name in enumerate(ODD_NAMES):
            assert [episode.text for episode in store.memory(name).episodes()] == [str(number)]
        assert list(tmp_path.iterdir()) == [folder]
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_neither_a_read_nor_a_failed_first_write_makes_a_tenant(store):
    store.memory("reader").recall("anything")
    with pytest.raises(doxa.InputError):
        store.memory("writer").observe(" ")
    assert store.tenants() == [] and "writer" not in store


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version=99", "newer"), ("PRAGMA application_id=7", "not a doxa store")],
)
def test_a_format_that_is_not_ours_is_refused_and_untouched(folder, change, message):
    tamper(folder, change)
    before = database(folder).read_bytes()
    with doxa.open(folder, embedder=None) as store, pytest.raises(doxa.FormatError, match=message):
        store.memory("noor").observe("Second.")
    assert database(folder).read_bytes() == before


def test_a_migration_runs_once_and_whole_or_not_at_all(folder, monkeypatch):
    def add_a_mark(db):
        db.execute("UPDATE episodes SET text = text || '!'")

    def fail(db):
        db.execute("SELECT * FROM missing")

    released = list(migrations.MIGRATIONS)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, add_a_mark, fail])
    with pytest.raises(doxa.StorageError, match="missing"):
        texts(folder)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, add_a_mark])
    assert texts(folder) == texts(folder) == ["First.!"]
    monkeypatch.setattr(migrations, "MIGRATIONS", released)
    with pytest.raises(doxa.FormatError, match="Upgrade doxa"):
        texts(folder)


FORK = """
import doxa, os, sys
with doxa.open(sys.argv[1], embedder=None) as store:
    memory = store.memory("noor")
    memory.observe("Before.")
    child = os.fork()
    for number in range(10):
        memory.observe(f"{bool(child)} {number}")
if child:
    assert os.waitpid(child, 0)[1] == 0
"""


def test_a_forked_child_and_its_parent_both_go_on_writing(folder):
    python(FORK, folder)
    assert len(set(texts(folder))) == 22


def test_a_closed_store_and_a_bad_key_say_so(folder):
    (store := doxa.open(folder, embedder=None)).close()
    with pytest.raises(doxa.UsageError, match="closed"):
        store.memory("noor").episodes()
    (folder / "signing.key").write_text("short")
    with doxa.open(folder) as store, pytest.raises(doxa.StorageError, match="not a signing key"):
        store.memory("noor").observe("Second.")


def test_the_signing_key_is_not_written_over(folder):
    with doxa.open(folder, embedder=None) as store:
        with pytest.raises(doxa.InputError, match="live store"):
            store.memory("noor").export_procedures(folder / "signing.key")
        assert store.memory("noor").verify().ok


@pytest.mark.parametrize("absent", [0, 100, 3000])
def test_the_search_finds_what_overlaps_or_follows_a_common_word_among_any_needles(absent):
    present = [b"zorblat", b"orbl", b"blatant", b"common"]
    needles = [*present, *(b"absent %d." % number for number in range(absent))]
    chunks = [b"nothing", b"common " * 4000, b"common", b"a ZORBLATANT b"]
    assert search(needles, chunks) == set(present)


def test_the_search_crosses_chunks_and_ignores_case():
    assert search([b"zorblat", b"other"], [b"a ZO", b"r", b"blat b"]) == {b"zorblat"}


def test_the_search_tells_residue_from_a_word_that_the_layout_spells(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "rows.db")) as db, db:
        db.executescript("PRAGMA secure_delete=OFF; CREATE TABLE rows (text)")
        # A row of 100 bytes opens with "d", and the next row is stored just before it.
        rows = ["x" * 97, "the car", "a deleted zorblat", "a live quixwold"]
        db.executemany("INSERT INTO rows VALUES (?)", zip(rows))
        db.execute("DELETE FROM rows WHERE text LIKE '%zorblat'")
    assert b"card" in path.read_bytes()
    assert search_database([b"card", b"zorblat", b"quixwold"], path) == {b"zorblat", b"quixwold"}
