"""Backup, restore and copy, on a store that is in use."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import doxa
from disk import database, on_disk, tamper


def exported(memory, path):
    memory.export(path)
    return sorted(path.read_text().splitlines())


def test_a_restored_tenant_is_the_same_and_its_log_goes_on(store, memory, tmp_path):
    memory.observe("I live in Graz.", speaker="Noor", cues=["home"])
    memory.retract(memory.remember("Noor", "likes", "Opera").fact)
    memory.sleep()
    before, checkpoint = exported(memory, tmp_path / "a.nq"), memory.checkpoint()
    assert store.backup(tmp_path / "backup") == ["noor"]
    memory.remember("Noor", "livesIn", "Oslo")
    assert "Oslo" in memory.recall("where does Noor live?").text
    with pytest.raises(doxa.InputError, match="overwrite"):
        store.restore(tmp_path / "backup")
    store.restore(tmp_path / "backup", overwrite=True)
    assert exported(memory, tmp_path / "b.nq") == before
    assert "Oslo" not in memory.recall("where does Noor live?").text
    memory.observe("Back again.")
    store.copy("noor", store, name="twin")
    for each in (memory, store.memory("twin")):
        assert each.verify(checkpoint).problems == []


def test_a_backup_beside_a_writer_is_one_moment_of_it(store, memory, tmp_path):
    memory.observe("Turn 0")
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [memory.observe(f"Turn {n}") for n in range(1, 40)])
        store.backup(tmp_path / "backup")
    assert len(writing.result()) + 1 == len(memory.episodes())
    with doxa.open(tmp_path / "backup", embedder=None) as backup:
        turns = [episode.text for episode in backup.memory("noor").episodes()]
        assert turns == [f"Turn {n}" for n in range(len(turns))] != []
        assert backup.memory("noor").verify().ok


def test_a_backup_is_private_and_has_nothing_that_was_erased_before(store, memory, tmp_path):
    memory.forget(memory.observe("The Zorblat is hidden."))
    store.backup(folder := tmp_path / "backup")
    assert on_disk(folder, "Zorblat") == []
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


@pytest.mark.parametrize("damage", ["DROP TABLE settings", "DROP TABLE episodes"])
def test_a_damaged_tenant_fails_a_backup_and_keeps_no_other_out_of_it(tmp_path, damage):
    with doxa.open(folder := tmp_path / "own", embedder=None) as store:
        store.memory("ada").observe("Lost.")
    tamper(folder, damage)
    damaged = database(folder)
    with doxa.open(folder, embedder=None) as store:
        store.memory("ivo").observe("Unharmed.")
        with pytest.raises(doxa.StorageError, match=f"lacks 1 of the tenants.*{damaged.name}"):
            store.backup(tmp_path / "backup")
    with doxa.open(tmp_path / "backup", embedder=None) as backup:
        assert backup.tenants() == ["ivo"] and backup.memory("ivo").verify().ok


def test_a_damaged_backup_restores_nothing_but_a_tenant_that_is_named(store, tmp_path):
    with doxa.open(folder := tmp_path / "backup", embedder=None) as backup:
        backup.memory("ada").observe("Lost.")
        damaged = database(folder)
        backup.memory("ivo").observe("Unharmed.")
    damaged.write_bytes(b"damaged" * 1000)
    with pytest.raises(doxa.StorageError, match=damaged.name):
        store.restore(folder)
    assert store.tenants() == []
    assert store.restore(folder, tenant="ivo") == ["ivo"]


def test_what_is_no_place_for_a_backup_is_refused(store, memory, tmp_path, write):
    memory.observe("Here.")
    taken = write("taken/file.txt", "mine").parent
    with pytest.raises(doxa.InputError, match="not empty"):
        store.backup(taken)
    with pytest.raises(doxa.InputError, match="not a backup"):
        store.restore(taken)
    with pytest.raises(doxa.InputError, match="no backup"):
        store.restore(tmp_path / "missing")
