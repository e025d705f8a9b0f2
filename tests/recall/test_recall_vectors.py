"""Embedders that work, fail or change, and recall beside other threads and processes."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import doxa
from embedders import BrokenEmbedder, ThemeEmbedder


def texts(recall):
    return [item.text for item in recall.items]


def test_meaning_finds_what_words_do_not_and_only_recall_embeds(tmp_path):
    with doxa.open(tmp_path, embedder=(embedder := ThemeEmbedder())) as store:
        memory = store.memory("noor")
        memory.observe("Took the sedan to the mechanic")
        memory.observe("vehicle launch codes", sensitivity="secret")
        memory.remember("Noor", "livesIn", "Graz")
        memory.check("Noor", "livesIn", "Oslo")
        assert embedder.embedded == []
        assert texts(memory.recall("vehicle")) == ["Took the sedan to the mechanic"]
        assert not any("launch" in text for text in embedder.embedded)


def test_scope_applies_before_the_nearest_are_cut(tmp_path):
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        memory = store.memory("noor")
        for _ in range(100):
            memory.observe("invoice", scope="big")
        memory.observe("a late payment from Oslo", scope="small")
        assert texts(memory.recall("bill", scope="small")) == ["a late payment from Oslo"]


@pytest.mark.parametrize("reply", [RuntimeError("no GPU"), [], [float("nan")], "text", None])
def test_a_broken_embedder_warns_once_and_recall_goes_on(tmp_path, reply):
    with doxa.open(tmp_path, embedder=BrokenEmbedder(reply)) as store:
        memory = store.memory("noor")
        memory.observe("the boiler leaks")
        with pytest.warns(doxa.DoxaWarning, match="without the embedder"):
            assert texts(memory.recall("boiler")) == ["the boiler leaks"]
        assert texts(memory.recall("boiler")) == ["the boiler leaks"]


def test_a_new_model_never_mixes_with_the_old_and_reindex_resumes(tmp_path, monkeypatch):
    def stop(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("doxa.recall.index.upkeep._BATCH", 2)
    with doxa.open(tmp_path, embedder=ThemeEmbedder("old")) as store:
        for number in range(5):
            store.memory("noor").observe(f"sedan {number}")
        assert store.memory("noor").reindex() == 5
    with doxa.open(tmp_path, embedder=ThemeEmbedder("new")) as store:
        memory = store.memory("noor")
        with pytest.raises(KeyboardInterrupt):
            memory.reindex(progress=stop)
        assert memory.doctor().vectors == {"old": 5, "new": 2}
        assert len(store.memory("noor", read_only=True).recall("vehicle").items) == 5
        assert memory.reindex() == 3
        assert memory.doctor().vectors == {"new": 5}


def test_doctor_finds_what_a_rebuild_mends(tmp_path):
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        for text in ("boiler", "twice", "twice"):
            store.memory("noor").observe(text)
        store.memory("noor").reindex()
    (file,) = (p for p in tmp_path.rglob("*") if p.is_file() and p.read_bytes()[:6] == b"SQLite")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(
            "INSERT INTO vectors (model, seq, vector) SELECT model, 99, vector FROM vectors LIMIT 1"
        )
        db.execute("UPDATE vectors SET vector = zeroblob(length(vector)) WHERE seq = 1")
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        found = store.memory("noor").doctor()
        assert list(map(len, (found.orphans, found.duplicates, found.outliers))) == [1, 1, 1]
        store.memory("noor").reindex(rebuild=True)
        assert store.memory("noor").doctor().ok


def test_each_thread_recalls_what_it_has_just_written(tmp_path):
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        memory = store.memory("noor")

        def write_and_recall(number):
            note = memory.observe(f"parcel{number} arrived")
            return memory.recall(f"parcel{number}").items[0].id == note.id

        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(write_and_recall, range(60)))


def test_another_process_s_write_is_seen_at_once(tmp_path):
    script = "import doxa, sys\nwith doxa.open(sys.argv[1]) as s: s.memory('noor').observe('sedan')"
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        memory = store.memory("noor")
        memory.observe("boiler")
        assert memory.recall("vehicle").items == []
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        assert texts(memory.recall("vehicle")) == ["sedan"]
