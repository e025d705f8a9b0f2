"""Marker words go in through every write path, and must come out of every file."""

import json
from urllib.parse import quote

import pytest

import doxa
from disk import database, on_disk, python, start, tamper
from embedders import ThemeEmbedder

pytestmark = pytest.mark.slow

MARKER = "Zorblat"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "own"


@pytest.fixture
def store(folder, clock):
    with doxa.open(folder, clock=clock, embedder=ThemeEmbedder()) as opened:
        yield opened


def plant_by_verbs(store, word):
    memory = store.memory("noor", clearance="secret")
    memory.remember(word, "livesIn", "Graz")
    memory.remember("Noor", "owns", f"the {word.upper()} bike", sensitivity="secret")
    memory.remember("Noor", "jobTitle", f"{word} keeper")
    memory.remember("Noor", f"admires {word}", "Ada")
    memory.remember("Rex", "rdf:type", f"{word} hound")
    memory.alias("Zed", f"Dr {word}")
    memory.define(f"{word} rank", functional=True, range=int, definition="A rank")
    memory.define("mentors", definition=f"As {word} does")
    memory.define("mentors", definition="As teachers do")
    memory.trust(f"{word}-feed", 0.7)
    store.create_token("noor", source=f"{word}-bot")
    for field in ("source", "scope", "key"):
        memory.remember("Noor", "likes", f"Tea {field}", **{field: f"{word}_{field}"})
    for field in ("speaker", "thread", "source", "scope", "key"):
        memory.observe(f"A plain remark on the {field}.", **{field: f"{word}-{field}"})
    memory.close_scope(f"{word}_scope")
    memory.observe("The boiler hums.", cues=[f"{word} cue"])
    memory.recall("kettle", cues=["kitchen", f"{word} learned"])
    for day in range(1, 7):
        said = f"I work at {word} Mills. Shift {day} at the {word.lower()} mill went well."
        memory.observe(said, speaker="Noor", thread="work", at=f"2025-03-0{day}", result="success")
    memory.learn("Restart the mill", steps=["Stop it", f"Ring\n{word}"])
    memory.learn("Oil the gears", cues=[word])
    memory.task("plan")["next"] = {"call": [f"first\n{word}"]}
    memory.task(f"{word} task")["step"] = 1


def plant_by_files(memory, write, word):
    chat = [{"role": "user", "content": f"My dentist is {word}."}]
    note = f"---\naliases: [{word} diary]\n---\nA quiet day.\n\nSaw [[{word} place]].\n"
    ontology = f"""
        @prefix maker: <http://{quote(word)}.example.org/> .
        ex:rates a owl:ObjectProperty ; rdfs:comment "After {word}" .
        ex:Odd owl:equivalentClass [ owl:unionOf (ex:One ex:{word}Kind) ] .
        ex:Shape a sh:NodeShape ; sh:targetClass ex:Odd ;
            sh:property [ sh:path ex:has{word} ; sh:maxCount 1 ] .
        ex:ada ex:rates maker:thing, [ rdfs:label "{word}" ] ; ex:size "3"^^ex:{word} .
    """
    for name, text in {
        f"{word}.csv": "subject,relation,value\nAda,likes,Chess\n",
        "rows.csv": f"subject,relation,value\nAda,likes,{word} pie\n",
        "chat.json": json.dumps(chat),
        f"{word} trip.md": "We went by train.\n",
        "diary.md": note,
        f"{word}.ttl": "ex:sees a owl:ObjectProperty .",
        "terms.ttl": ontology,
    }.items():
        assert not memory.load(write(name, text)).rejected


@pytest.mark.parametrize(
    ("word", "asked"),
    [(MARKER, "zORBLAT"), ("Жмыхов", "ЖМЫХОВ"), ("鬱蒼麒麟", "鬱蒼麒麟")],
)
def test_a_marker_goes_from_every_write_path(store, folder, write, word, asked):
    memory = store.memory("noor", clearance="secret")
    kept = memory.observe("The kettle is descaled.", cues=["kitchen"])
    plant_by_verbs(store, word)
    plant_by_files(memory, write, word)
    memory.sleep()
    memory.reindex()
    memory.recall(f"where is {word}?")
    assert on_disk(folder, word, quote(word)) == [word, quote(word)]
    assert memory.verify().problems == []

    planned = memory.forget(text=asked, dry_run=True)
    receipt = memory.forget(text=asked)
    memory.sleep()

    assert on_disk(folder, word, quote(word)) == []
    assert (receipt.verified, receipt.also_in) == (True, [])
    assert (planned.erased, planned.redacted) == (receipt.erased, receipt.redacted)
    assert kept in memory.episodes()
    assert memory.facts("Ada", "likes", "Chess")
    memory.remember("Eve", "rdf:type", "ex:Odd")
    assert (memory.audit().problems, memory.verify(receipt).problems) == ([], [])


def test_an_erased_tenant_leaves_nothing_not_even_its_name(store, folder, write):
    plant_by_verbs(store, MARKER)
    plant_by_files(store.memory("noor"), write, MARKER)
    assert store.erase("noor").verified
    assert on_disk(folder, MARKER, "boiler", "Chess") == []
    store.memory("quixwold@example.org").observe("Hello there.")
    assert store.erase("quixwold@example.org").verified
    assert (on_disk(folder, "quixwold"), store.tenants()) == ([], [])


def test_what_came_from_an_episode_goes_with_it(store, memory, folder):
    memory.observe("I live in Zorblatia.", speaker="Ivo", thread="t")
    rare = memory.observe("I work at Zorblatian Mills.", speaker="Ivo", thread="t")
    for number in range(5):
        memory.observe(f"Ivo fixed pump {number} today.", thread="t")
    memory.sleep()
    assert memory.facts("Ivo", "worksAt") and memory.digests()
    assert memory.forget(rare).verified
    memory.sleep()
    assert on_disk(folder, "Zorblatian", "Zorblatia") == ["Zorblatia"]
    assert len(memory.episodes()) == 6 and memory.digests()


def test_a_link_goes_with_the_only_statement_that_made_it(memory, folder, write):
    memory.load(write("day.md", "A quiet day at [[Home]].\n\nMet [[Zorblat]] for lunch.\n"))
    (lunch,) = (episode for episode in memory.episodes() if "lunch" in episode.text)
    assert memory.forget(lunch).verified
    assert on_disk(folder, MARKER, "Home") == ["Home"]


def test_a_file_name_goes_with_the_last_of_its_claims(memory, folder, write):
    memory.load(write("Zorblat.csv", "subject,relation,value\nAda,likes,Chess\n"), source="club")
    assert memory.forget(source="club").verified
    assert on_disk(folder, MARKER) == []


HOLDER = """
import doxa, sys
with doxa.open(sys.argv[1], embedder=None) as store:
    memory = store.memory("noor")
    for _ in sys.stdin:
        rows = list(memory.query("SELECT ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"))
        print("Zorblat" in str(rows), "Zorblat" in memory.recall("what does Noor own?").text)
"""


def test_another_process_loses_it_from_its_views(memory, folder):
    memory.remember("Noor", "owns", MARKER, evidence=[memory.observe("Noor owns a Zorblat.")])
    with start(HOLDER, folder) as other:

        def sees():
            print(file=other.stdin, flush=True)
            return other.stdout.readline().split()

        assert sees() == ["True", "True"]
        assert memory.forget(entity=MARKER).verified
        assert on_disk(folder, MARKER) == []
        assert sees() == ["False", "False"]


READER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("BEGIN")
print(db.execute("SELECT count(*) FROM episodes").fetchone())
sys.stdin.read()
"""


def test_a_reader_holds_an_erasure_up_and_a_retry_finishes_it(memory, folder, monkeypatch):
    monkeypatch.setattr("doxa.storage.sqlite.folder._PURGE_WAIT", 0.05)
    episode = memory.observe("The Zorblat is hidden.")
    with start(READER, database(folder)) as reader:
        reader.stdout.readline()
        first = memory.forget(episode)
        assert not first.verified and "a reader holds it" in first.incomplete[0]
        assert "still in the tenant's files" in first.incomplete[1]
        assert (memory.episodes(), on_disk(folder, MARKER)) == ([], [MARKER])
    second = memory.forget(episode)
    assert (second.verified, second.incomplete, second.erased) == (True, [], [])
    assert on_disk(folder, MARKER) == []


CRASH = """
import doxa, doxa.storage.sqlite, os, sys
doxa.storage.sqlite.folder.Folder.purge = lambda *_: os._exit(0)
doxa.open(sys.argv[1], embedder=None).memory("noor").forget(sys.argv[2])
"""


def test_the_next_open_finishes_an_erasure_that_crashed(memory, folder):
    episode = memory.observe("The Zorblat is hidden.")
    python(CRASH, folder, episode.id)
    assert on_disk(folder, MARKER) == [MARKER]
    with doxa.open(folder, embedder=None) as reopened:
        assert on_disk(folder, MARKER, ".erasing") == []
        again = reopened.memory("noor").forget(episode)
    # Nobody knows any longer what to search for, so nothing can vouch for it.
    assert (again.verified, again.incomplete) == (False, [])
    assert "no longer known" in again.unchecked[0]


@pytest.mark.parametrize(
    "leak",
    [
        "CREATE TABLE stray AS SELECT text FROM episodes",
        "INSERT INTO words (rowid, terms) VALUES (9000, 'zorblat')",
        "INSERT INTO cues VALUES ('zorblat', 9000, 0)",
    ],
)
def test_the_scan_finds_a_marker_that_was_left(memory, folder, leak):
    episode = memory.observe("The Zorblat is hidden.")
    tamper(folder, leak)
    receipt = memory.forget(episode)
    assert not receipt.verified and "still in the tenant's files" in receipt.incomplete[0]


def test_the_scan_finds_bytes_that_a_purge_missed(memory, monkeypatch):
    monkeypatch.setattr("doxa.storage.sqlite.folder.Folder.purge", lambda *_: None)
    assert not memory.forget(memory.observe("The Zorblat is hidden.")).verified
