"""A store that the second release wrote must open, whole, in every later one.

tests/format_2 holds that store, its export, a receipt and a checkpoint. They are never written
again: `fill` is kept only to show what is in them. The signing key there protects nothing.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from storage import test_format_1 as first

KEPT = Path(__file__).parents[1] / "format_2"
RULES = """
@prefix ex: <http://example.org/> . @prefix sh: <http://www.w3.org/ns/shacl#> .
ex:Captains sh:targetClass ex:Sailor ; sh:rule [ a sh:TripleRule ;
    sh:subject sh:this ; sh:predicate ex:answersFor ; sh:object [ sh:path ex:skippers ] ] .
"""
GRAPHS = """
@prefix ex: <http://example.org/> .
ex:survey { ex:Tern ex:length 9 . }
"""
LONG_TURN = "We spent the morning on the slipway. " * 12 + "The mast needs new rigging."


def fill(store, scratch):
    """Writes all that format 1 could hold, and then what format 2 adds."""
    receipt, _ = first.fill(store, scratch)
    memory = store.memory("noor", actor="Ada")
    memory.set_owner("Noor")
    for name, text in (("rules.ttl", RULES), ("survey.trig", GRAPHS)):
        (scratch / name).write_text(text)
        memory.load(scratch / name)
    fields = {"app": "logbook", "page": 7}
    memory.remember("Mila", "livesIn", "Osaka", since="2025-05-12T08:30+09:00", metadata=fields)
    memory.retract(memory.remember("Mila", "likes", "golf").fact)
    turn = memory.observe(LONG_TURN, at="2025-05-12T08:30+09:00", metadata=fields)
    memory.learn("Never launch", kind="rule", action="block", when="Sunday", metadata=fields)
    memory.sleep()
    memory.recall("rigging")
    memory.feedback(turn, helped=True)
    memory.observe("The gate sticks. Marta Lind came round.")
    memory.forget(entity="Marta Lind")
    store.create_token("noor", right="write", relay=True)
    store.memory("ivo").remember("Ivo", "likes", "rowing")
    store.aggregate("likes", tenants=["noor", "ivo"], at_least=2, into="handbook")
    return receipt, memory.checkpoint()


@pytest.fixture
def kept_store(tmp_path):
    with first.opened(shutil.copytree(KEPT / "store", tmp_path / "kept")) as store:
        yield store


@pytest.fixture(params=["store", "export", "backup"])
def noor(request, kept_store, store, tmp_path):
    """As it was kept, and brought to each back end from its export and as a backup."""
    if request.param == "export":
        assert store.memory("noor").load(KEPT / "noor.trig").restored
    elif request.param == "backup":
        store.restore(shutil.copytree(KEPT / "store", tmp_path / "backup"))
    return (kept_store if request.param == "store" else store).memory("noor", clearance="secret")


def test_what_format_1_could_hold_is_there(noor):
    first.test_facts_stand_as_they_did(noor)
    first.test_it_is_sound_and_takes_new_writes(noor)


def test_what_format_2_adds_is_there(noor):
    noor.sleep()  # an export leaves it to work out the statements again
    (home,) = noor.facts(where={"app": "logbook"})
    (turn,) = noor.episodes(where={"page": 7})
    (rule,) = noor.procedures(where={"page": 7})

    assert (noor.owner, home.value) == ("Noor", "Osaka")
    assert str(home.since).startswith("2025-05-12")
    assert str(turn.at).startswith("2025-05-12")
    assert noor.explain(turn).statements[-1].text == "The mast needs new rigging."
    assert "sunday" in str(rule.when).lower()
    assert noor.check("Noor", "ex:answersFor", "Kestrel").verdict == "consistent"
    assert noor.query("ASK { GRAPH ex:survey { ex:Tern ex:length 9 } }").askAnswer
    assert noor.explain(noor.history("Mila", "likes")[0]).rulings[0].actor == "Ada"
    assert [each.feedback for each in noor.tune().half_lives] == [1, 1]


def test_what_no_export_holds_is_there_too(kept_store):
    noor = kept_store.memory("noor", shared=["handbook"])
    kept = json.loads((KEPT / "kept.json").read_text())

    assert noor.verify(*kept).problems == []
    assert kept[0]["id"] in [each.id for each in noor.receipts()]
    assert sorted(token.relay for token in kept_store.tokens("noor")) == [False, True]
    assert noor.facts("likes", "commonValue")[0].value == "rowing"
    assert dict(noor.task("refit")) == {"next": {"part": "keel"}}


def test_the_kept_files_are_in_format_2_and_leave_no_table_empty(tmp_path):
    filled, tables = set(), set()
    for file in shutil.copytree(KEPT / "store", tmp_path / "kept").glob("*.sqlite"):
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (2,)
            tables |= {
                n for (n,) in db.execute("SELECT name FROM sqlite_master WHERE type='table'")
            }
            filled |= {name for name in tables if db.execute(f"SELECT 1 FROM {name}").fetchone()}
    assert filled == tables != set()
