"""The two back ends hold the same and answer the same."""

import random
import string

import pytest

import doxa
from doxa.storage.postgres.connection import Connection
from doxa.text.words import terms
from embedders import ThemeEmbedder

AWKWARD = ["nul\0inside", "\x01\x01\0\x01\x02", "it's 100% ? $1 \\x00 \\", "Ünï 東京タワー 🙂"]
WORDS = "sushi ramen garage invoice running ran Porto Graz café 東京 zebra Zebra 42".split()
WIDE_KEY = "".join(map(chr, range(0x20000, 0x20000 + 499)))


@pytest.fixture
def stores(tmp_path, postgres_url, clock):
    with (
        doxa.open(tmp_path / "store", embedder=ThemeEmbedder(), clock=clock) as sqlite,
        doxa.open(postgres_url, embedder=ThemeEmbedder(), clock=clock) as postgres,
    ):
        yield sqlite, postgres


def fill(memory, clock):
    chance = random.Random(8)
    memory.define("motto")
    memory.trust("forum", 0.45)
    for number in range(40):
        clock.advance(hours=7)
        text = " ".join(chance.choices(WORDS, k=chance.randint(1, 9)))
        episode = memory.observe(text, speaker="Noor", thread=f"t{number % 3}", cues=[text[:5]])
        who, city = chance.choice(["Noor", "Åsa", "idris"]), chance.choice(WORDS)
        source, since = chance.choice(["user", "forum"]), str(chance.randint(2015, 2020))
        memory.remember(who, "livesIn", city, since=since, source=source, evidence=[episode.id])
    for text in AWKWARD:
        memory.remember(text, "motto", text, key=text, salience=0.1 + 0.2)
    memory.learn("Book the garage early", steps=["call", "confirm"], cues=["garage"])
    memory.retract(memory.pending()[0].id)
    memory.sleep()


def answers(memory):
    recalls = [memory.recall(f"what about {word} for Noor?", frozen=True) for word in WORDS]
    ranked = [[(item.id, item.score, item.features) for item in each.items] for each in recalls]
    histories = [memory.history(who) for who in ("Noor", "Åsa", "idris")]
    return ranked, histories, memory.facts(), memory.pending(), memory.episodes(), memory.wake()


def test_a_tenant_copied_there_and_back_is_the_same(stores, tmp_path, clock):
    sqlite, postgres = stores
    fill(sqlite.memory("noor"), clock)
    sqlite.copy("noor", postgres)
    with doxa.open(tmp_path / "back", embedder=ThemeEmbedder(), clock=clock) as back:
        postgres.copy("noor", back)
        exports = []
        for number, store in enumerate((sqlite, postgres, back)):
            memory = store.memory("noor", read_only=True)
            assert memory.verify().ok
            assert memory.audit().ok
            assert answers(memory) == answers(sqlite.memory("noor", read_only=True))
            memory.export(path := tmp_path / f"{number}.nq")
            exports.append(path.read_bytes())
    assert exports[0] == exports[1] == exports[2]


def test_postings_are_the_same(stores):
    many = " ".join(f"w{number}{'x' * 30}" for number in range(5000))
    texts = [*AWKWARD, "echo " * 20_000, many, "the of", " ".join(WORDS * 2)]
    asked = {term for text in texts for term in terms(text)[-20:]} | {"absent"}
    found = []
    for store in stores:
        for text in texts:
            store.memory("noor").observe(text)
        db = store._context.backend.read("noor")
        found.append({term: db.postings(term) for term in asked})
        db.end(None, None, None)
    assert found[0] == found[1]
    assert len(found[1]["echo"].split(",")) == 20_000


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_comes_back_as_it_went_in(memory, text):
    memory.observe(text, speaker=text, thread=text, key=text)
    (episode,) = memory.episodes(thread=text)
    assert (episode.text, episode.speaker) == (text, text)
    assert memory.verify().ok


def test_text_too_long_for_a_b_tree_is_stored_and_found(memory):
    long = "".join(random.Random(8).choices(string.ascii_letters, k=9000))
    memory.define("motto")
    for tail in ("a", "b"):
        memory.remember(long + tail, "motto", long + tail, key=WIDE_KEY + tail)
        memory.observe("hello", thread=WIDE_KEY + tail)
    with memory.task(WIDE_KEY[:300]) as task:
        task[WIDE_KEY[-300:]] = 1
        assert task[WIDE_KEY[-300:]] == 1
    assert [fact.value for fact in memory.facts(long + "b", "motto")] == [long + "b"]
    assert len(memory.episodes(thread=WIDE_KEY + "a")) == 1


def test_text_sorts_by_byte_whatever_the_locale(postgres):
    if not postgres.sql("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu'"):
        pytest.skip("this PostgreSQL was built without ICU")
    english = "LOCALE_PROVIDER icu ICU_LOCALE 'en' TEMPLATE template0"
    names = ["b", "A", "é", "a\0", "a\x01", "a", "Z", "_"]
    with (
        postgres.database(english) as name,
        doxa.open(postgres.url(name), embedder=None) as store,
        store.memory("noor").task("sorting") as task,
    ):
        task.update(dict.fromkeys(names, 1))
        assert list(task) == sorted(names)


def test_a_call_takes_few_round_trips(postgres_url, monkeypatch):
    trips, run = [], Connection.run
    monkeypatch.setattr(Connection, "run", lambda *given: trips.append(1) or run(*given))

    def count(call, *arguments):
        trips.clear()
        call(*arguments)
        return len(trips)

    with doxa.open(postgres_url, embedder=None) as store:
        memory = store.memory("noor")
        for city in ("Porto", "Graz"):
            memory.remember("Noor", "livesIn", city)
        assert count(store.__contains__, "noor") == 1
        assert count(memory.check, "Noor", "livesIn", "Porto") <= 8
        assert count(memory.remember, "Noor", "livesIn", "Oslo") <= 20
