"""A store that the first release wrote must open, whole, in every later one.

tests/format_1 holds that store, its export, a receipt and a checkpoint. They are never written
again: `fill` is kept only to show what is in them. The signing key there protects nothing.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

import doxa
from doxa.storage import migrations
from doxa.storage.tables import Tables

KEPT = Path(__file__).parents[1] / "format_1"
THEN = datetime(2026, 1, 1, tzinfo=UTC)

ONTOLOGY = """
@prefix ex: <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
<http://example.org/boats> a owl:Ontology .
ex:skippers a owl:ObjectProperty ; rdfs:domain ex:Sailor .
ex:SailorShape sh:targetClass ex:Sailor ; sh:property [ sh:path ex:skippers ; sh:maxCount 1 ] .
"""
NOTE = "The pump failed because of [[Frost]].\n"


class Letters:
    id = "letters"

    def embed_query(self, text):
        return [text.lower().count(letter) + 0.1 for letter in "aeinorst"]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def fill(store, scratch):
    """Writes every type of record, and gives what a user would keep."""
    memory = store.memory("noor")
    (scratch / "boats.ttl").write_text(ONTOLOGY)
    (scratch / "notes").mkdir()
    (scratch / "notes" / "Pump.md").write_text(NOTE)
    (scratch / "notes" / "Frost.md").write_text("The night was very cold.\n")
    (scratch / "facts.csv").write_text("subject,relation,value\nIvo,likes,rowing\n")
    for name in ("boats.ttl", "notes", "facts.csv"):
        memory.load(scratch / name)
    memory.define("berth", functional=True, range=int)
    memory.trust("forum", 0.3)

    memory.remember("Noor", "livesIn", "Porto", since="2021-03", key="first home")
    memory.remember("Noor", "livesIn", "Graz", since="2024-06-01", pin=True, salience=0.9)
    memory.remember("Noor", "livesIn", "Linz", source="forum")
    memory.remember("Noor", "birthDate", date(1990, 4, 12))
    memory.remember("Noor", "eats", "gluten", negated=True)
    memory.remember("Noor", "ex:skippers", "Kestrel")
    memory.remember("Noor", "owns", "a safe", sensitivity="secret")
    memory.remember("Kestrel", "berth", 7, scope="harbour")
    memory.remember("Kestrel", "berth", 17, correct=True, scope="harbour")
    memory.approve(memory.remember("Ivo", "speaks", "Croatian", source="forum").fact)
    memory.retract(memory.remember("Ivo", "likes", "golf").fact)
    memory.remember("Ivo", "livesIn", "Split", since="2019")
    receipt = memory.forget(memory.remember("Ivo", "livesIn", "Zadar", since="2023").fact)
    memory.alias("Ivo", "Ivan")

    failed = memory.observe("The backup ran out of space.", result="failure", cues=["backup"])
    memory.observe("Old archives were pruned.", result="success", caused_by=[failed])
    memory.observe("I work at Quillfern Labs.", speaker="Noor", at="2025-02", thread="chat")
    memory.observe("The office has a roof garden.", speaker="Noor", at="2025-02", thread="chat")
    first = memory.learn("Release the app", steps=["test", "tag"])
    memory.feedback(
        memory.learn("Release the app", steps=["test", "tag", "announce"], replaces=first),
        helped=True,
    )
    memory.learn("Never release on a Friday", kind="rule", action="block")
    memory.sleep()
    memory.close_scope("harbour")
    memory.recall("where do I live?")
    memory.task("refit", expires_in=timedelta(days=7))["next"] = {"part": "keel"}
    store.create_token("noor")
    store.share("handbook").remember("Quillfern Labs", "headquarteredIn", "Graz")
    return receipt, memory.checkpoint()


def opened(folder):
    return doxa.open(folder, embedder=Letters(), clock=lambda: THEN)


@pytest.fixture
def kept_store(tmp_path):
    with opened(shutil.copytree(KEPT / "store", tmp_path / "kept")) as store:
        yield store


@pytest.fixture(params=["store", "export"])
def noor(request, kept_store):
    if request.param == "export":
        assert kept_store.memory("restored").load(KEPT / "noor.trig").restored
    tenant = "noor" if request.param == "store" else "restored"
    return kept_store.memory(tenant, clearance="secret", owner="Noor")


def standings(memory, subject, relation):
    return [(fact.value, fact.status) for fact in memory.history(subject, relation)]


def test_facts_stand_as_they_did(noor):
    homes = [("Porto", "superseded"), ("Graz", "current"), ("Linz", "held")]
    assert standings(noor, "Noor", "livesIn") == homes
    assert standings(noor, "Ivan", "livesIn") == [("Split", "ended")]
    assert standings(noor, "Ivo", "likes") == [("rowing", "current"), ("golf", "retracted")]
    assert standings(noor, "Ivo", "speaks") == [("Croatian", "current")]
    assert standings(noor, "Kestrel", "berth") == [(7, "retracted"), (17, "current")]
    assert noor.facts("Noor", "birthDate")[0].value == date(1990, 4, 12)
    assert noor.facts("Noor", "owns")[0].claims[0].sensitivity == "secret"
    assert noor.check("Noor", "eats", "gluten").veto
    assert noor.query("ASK { [] rdfs:label 'Noor' ; a ex:Sailor }").askAnswer
    assert noor.explain(noor.facts("Noor", "worksAt")[0]).episodes[0].thread == "chat"


def test_other_records_are_found_as_they_were(noor):
    (release,) = noor.procedures(kind="procedure")

    assert (release.steps, release.helped) == (("test", "tag", "announce"), 1)
    assert noor.recall("how do I release the app?").action == "block"
    assert "roof garden" in noor.recall("roof garden").text
    assert [each.result for each in noor.episodes(cues=["backup"])] == ["failure"]
    assert [each.name for each in noor.related("Pump")] == ["Frost", "Pump"]
    assert "frozen" in [each.reason for each in noor.recall("Kestrel berth").withheld]
    assert noor.digests()
    assert noor.sleep().episodes == 0


def test_it_is_sound_and_takes_new_writes(noor):
    again = noor.remember("Noor", "livesIn", "Porto", since="2021-03", key="first home")
    with pytest.raises(doxa.ShapeError):
        noor.remember("Noor", "ex:skippers", "Petrel")

    assert again.fact.id == noor.history("Noor", "livesIn")[0].id
    assert noor.remember("Noor", "livesIn", "Oslo").outcome == "superseded"
    assert noor.verify().problems == noor.audit().problems == []


def test_what_no_export_holds_is_there_too(kept_store):
    noor = kept_store.memory("noor", shared=["handbook"])

    assert kept_store.tenants() == ["handbook", "noor"]
    assert noor.facts("Quillfern Labs", "headquarteredIn")[0].layer == "handbook"
    assert dict(noor.task("refit")) == {"next": {"part": "keel"}}
    assert noor.traces()[0].items
    assert noor.doctor().missing == 1  # the secret, which only the local embedder is given
    assert "forget" in [entry.verb for entry in noor.log()]
    assert [token.right for token in kept_store.tokens("noor")] == ["read"]


def test_a_receipt_and_a_checkpoint_still_verify(kept_store):
    kept = json.loads((KEPT / "kept.json").read_text())

    assert kept_store.memory("noor").verify(*kept).problems == []
    assert len(kept_store.memory("handbook").verify(*kept).problems) == 2


def test_the_kept_files_are_still_in_format_1(tmp_path):
    files = list(shutil.copytree(KEPT / "store", tmp_path / "kept").glob("*.sqlite"))
    for file in files:
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (1,)
    assert len(files) == 2


def test_restoring_migrates_a_copy_and_leaves_the_backup_as_it_was(store, tmp_path):
    backup = shutil.copytree(KEPT / "store", tmp_path / "backup")

    assert store.restore(backup) == ["handbook", "noor"]

    files = [{f.name: f.read_bytes() for f in each.iterdir()} for each in (backup, KEPT / "store")]
    assert files[0] == files[1]
    assert store.memory("noor").verify(*json.loads((KEPT / "kept.json").read_text())).ok


KILLED_HALFWAY = """
import doxa, os, sys
from doxa.storage import migrations
def die(db):
    db.execute("SELECT count(*) FROM receipts").fetchall()
    os._exit(9)
migrations.MIGRATIONS[-1] = lambda db, last=migrations.MIGRATIONS[-1]: (last(db), die(db))
doxa.open(sys.argv[1], embedder=None).memory("noor").facts()
"""


@pytest.fixture
def old_location(backend, request, tmp_path, monkeypatch):
    """The kept store. On PostgreSQL, its rows are put as they are into a format 1 schema."""
    folder = shutil.copytree(KEPT / "store", tmp_path / "old")
    if backend == "sqlite":
        return folder
    url, file = request.getfixturevalue("postgres_url"), next(folder.glob("92a7*"))
    with monkeypatch.context() as released, closing(sqlite3.connect(file)) as old:
        released.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS[:1])
        with doxa.open(url) as store:
            db = store._context.backend.write("noor", 5)
            stored = {name for (name,) in old.execute("SELECT name FROM sqlite_master")}
            for table in {each.table for each in Tables(None)} & stored:
                for row in old.execute(f"SELECT * FROM {table}"):
                    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            db.add_words((s, t.split()) for s, t in old.execute("SELECT rowid, terms FROM words"))
            db.end(None, None, None)
    return url


def test_a_kill_in_the_middle_of_the_migration_loses_nothing(old_location, kept_store):
    def beliefs(store):
        noor = store.memory("noor", clearance="secret")
        return noor.facts(), noor.history("Noor"), noor.episodes(), noor.procedures(), noor.log()

    command = [sys.executable, "-c", KILLED_HALFWAY, str(old_location)]
    assert subprocess.run(command, check=False).returncode == 9

    key = KEPT / "store" / "signing.key"
    with doxa.open(old_location, clock=lambda: THEN, signing_key=key) as store:
        assert beliefs(store) == beliefs(kept_store)
        noor = store.memory("noor", actor="Ada")
        noor.retract(noor.facts("Ivo", "likes")[0])
        assert [entry.actor for entry in noor.log(limit=2)] == [None, "Ada"]
        assert noor.verify(*json.loads((KEPT / "kept.json").read_text())).problems == []
