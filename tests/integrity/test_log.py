"""The audit log and the seals: clean after every verb, and broken by any edit from outside."""

import json
import shutil
from dataclasses import replace
from typing import NamedTuple, get_type_hints

import pytest

import doxa
from disk import tamper
from doxa.model.rows import EpisodeRow
from doxa.storage.texts import Episodes


def busy_life(memory):
    episode = memory.observe("I live in Graz.", speaker="Noor", cues=["home"])
    memory.remember("Noor", "livesIn", "Porto", since="2019")
    memory.retract(memory.remember("Noor", "likes", "Opera").fact)
    memory.learn("Water the ferns", evidence=[episode], scope="old")
    memory.trust("blog", 0.1)
    memory.close_scope("old")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    with doxa.open(folder, embedder=None) as store:
        busy_life(store.memory("noor"))
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def noor(folder):
    with doxa.open(folder, embedder=None) as store:
        yield store.memory("noor")


def test_every_verb_leaves_it_clean(store, memory, write, tmp_path):
    busy_life(memory)
    table = write("facts.csv", "subject,relation,value\nAda,rank,Seven\n")
    steps = [
        memory.sleep,
        lambda: memory.load(table),
        lambda: memory.define("rank", range=str),
        lambda: memory.alias("Noor", "N."),
        lambda: memory.approve(memory.remember("Ada", "likes", "Go", source="web").fact),
        lambda: memory.remember("Noor", "livesIn", "Oslo", correct=True),
        lambda: memory.learn("Mist the ferns", replaces=memory.procedures()[0]),
        lambda: memory.feedback(memory.recall("ferns").items[0].id, helped=True),
        lambda: memory.reopen_scope("old"),
        lambda: store.share("noor"),
        lambda: store.unshare("noor"),
        lambda: memory.forget(entity="Oslo"),
        lambda: memory.forget(memory.facts("Ada", "rank")[0]),
        lambda: memory.unload("rank"),
    ]
    for step in steps:
        step()
        assert memory.verify().problems == []
    memory.export(tmp_path / "noor.trig")
    store.memory("again").load(tmp_path / "noor.trig")
    assert store.memory("again").verify().problems == []
    assert {"remember", "retract", "load", "forget"} <= {entry.verb for entry in memory.log()}


EDITS = [
    "UPDATE log SET verb = 'observe' WHERE number = 2",
    "UPDATE log SET ids = '[broken' WHERE number = 2",
    "UPDATE log SET signature = '00' WHERE number = 3",
    "DELETE FROM log WHERE number = 4",
    "DELETE FROM log WHERE number = (SELECT max(number) FROM log)",
    "INSERT INTO log SELECT 0, at, verb, ids, 0, hash, signature, actor FROM log WHERE number = 1",
    "UPDATE episodes SET text = 'I live in Linz.'",
    "UPDATE claims SET source = 'system'",
    "UPDATE procedures SET text = 'Burn the ferns'",
    "DELETE FROM procedures",
    "DELETE FROM seals WHERE seq IN (SELECT seq FROM procedures); DELETE FROM procedures",
    "INSERT INTO episodes (seq, id, text, source, at, at_precision, pinned, revision, recorded_at)"
    " VALUES (99, 'e99', 'Planted', 'user', 0, 'day', 0, 1, 0)",
    "UPDATE names SET label = 'Lisbon' WHERE label = 'Porto'",
    "DELETE FROM names WHERE label = 'Porto'",
    "INSERT INTO names VALUES ('eve', 'urn:doxa:entity:00', 'Eve')",
    "UPDATE rulings SET kind = 'approval'",
    "DELETE FROM rulings",
    "INSERT INTO rulings SELECT id, 'retraction', NULL, 1, 1, 1, NULL, NULL, NULL FROM claims",
    "INSERT INTO rulings VALUES ('c0', 'approval', NULL, 1, 1, 1, NULL, NULL, NULL)",
    "UPDATE trust SET authority = 1",
    "INSERT INTO trust VALUES ('web', 1, 1)",
    "DELETE FROM trust",
    "DELETE FROM closed_scopes",
    "INSERT INTO settings VALUES ('shared', 'yes')",
]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_from_outside_shows(noor, folder, edit):
    assert noor.verify().ok
    tamper(folder, edit)
    assert not noor.verify().ok


def test_neither_a_later_write_nor_a_copy_covers_an_edit_up(noor, folder, store):
    tamper(folder, "UPDATE trust SET authority = 1; UPDATE claims SET salience = 1")
    places = {problem.place for problem in noor.verify().problems}
    noor.trust("radio", 0.5)
    noor.retract(noor.facts("Noor", "livesIn")[0])
    store.restore(folder)
    for memory in (noor, store.memory("noor")):
        assert {problem.place for problem in memory.verify().problems} == places
    assert len(places) == 3


def test_a_log_signed_with_another_key_is_not_ours(folder, tmp_path):
    with doxa.open(folder, embedder=None, signing_key=tmp_path / "other.key") as store:
        assert "not signed by this store's key" in str(store.memory("noor").verify().problems)


def test_only_a_checkpoint_shows_that_the_whole_file_was_rolled_back(noor, original):
    early = noor.checkpoint()
    receipt = noor.forget(entity="Porto")
    late = noor.checkpoint()
    assert noor.verify(*json.loads(json.dumps(doxa.as_json([early, receipt, late])))).ok
    with doxa.open(original, embedder=None) as store:
        rolled_back = store.memory("noor")
        assert rolled_back.verify(early).ok
        assert "cut short" in str(rolled_back.verify(late).problems)
        assert "on record again" in str(rolled_back.verify(receipt).problems)


def test_an_edited_receipt_fails_and_other_things_are_refused(noor):
    receipt = noor.forget(entity="Porto")
    assert "edited" in str(noor.verify(replace(receipt, erased=[])).problems)
    for junk in ("text", {}, {"at": "2020", "number": 1}):
        with pytest.raises(doxa.InputError, match="not a receipt"):
            noor.verify(junk)


def test_findings_are_false_when_there_are_problems(folder, noor):
    assert noor.verify() and noor.audit()
    tamper(folder, "UPDATE claims SET salience = 7")
    assert not noor.verify() and not noor.audit()


def test_a_receipt_holds_only_for_its_tenant_and_copies_of_it(store, memory):
    receipt = memory.forget(memory.observe("The gate code is 4471."))
    store.memory("ivo").observe("Hello.")
    store.copy("noor", store, name="moved")

    assert store.memory("moved").verify(receipt).ok
    assert "another tenant" in store.memory("ivo").verify(receipt).problems[0].reason
    assert memory.verify(store.erase("noor")).ok


def test_an_empty_column_that_a_later_release_adds_breaks_no_seal(folder, monkeypatch):
    tamper(folder, "ALTER TABLE episodes ADD COLUMN language TEXT")
    wider = NamedTuple("Wider", [*get_type_hints(EpisodeRow).items(), ("language", str | None)])

    class Wider(Episodes, table="episodes", row=wider, text="text language"):
        pass

    for name in ("row", "_from", "_into"):
        monkeypatch.setattr(Episodes, name, getattr(Wider, name))

    with doxa.open(folder, embedder=None) as store:
        assert store.memory("noor").verify().ok
        tamper(folder, "UPDATE episodes SET language = 'en'")
        assert not store.memory("noor").verify().ok


def test_the_log_and_the_rulings_say_who_acted(store, memory, tmp_path):
    rumour = memory.remember("Noor", "livesIn", "Linz", source="web").fact
    {tool.__name__: tool for tool in memory.tools(source="planner")}["observe"]("It rained.")
    store.memory("noor", actor="Ada Quill").approve(rumour)
    memory.export(tmp_path / "noor.trig")
    store.memory("copy").load(tmp_path / "noor.trig")

    assert [entry.actor for entry in memory.log()] == ["web", "planner", "Ada Quill"]
    assert store.memory("copy").explain(rumour).rulings[0].actor == "Ada Quill"

    store.memory("noor", actor="Ada Quill").forget(entity="Ada Quill")
    assert [entry.actor for entry in memory.log(limit=2)] == ["[forgotten]"] * 2
    assert memory.verify().ok


def test_an_actor_cannot_be_renamed_unseen(folder):
    with doxa.open(folder, embedder=None) as store:
        store.memory("noor", actor="Ada").observe("Hello.")
        tamper(folder, "UPDATE actors SET name = 'Ivo'")

        assert [each.place for each in store.memory("noor").verify().problems] == ["actors"]
