"""What an erasure covers, what it spares, and what its receipt says."""

import hashlib
import json
import os
import random
import re

import pytest

import doxa
from doxa.erasure.phrases import Phrases


@pytest.fixture
def store(tmp_path, clock):
    """Only SQLite lets doxa search all that it keeps, and so verify an erasure."""
    with doxa.open(tmp_path / "own", clock=clock, embedder=None) as opened:
        yield opened


def texts(memory):
    return [episode.text for episode in memory.episodes()]


def test_a_fact_with_other_evidence_survives_one_episode(memory):
    first, second = memory.observe("Noor is in Graz."), memory.observe("Graz is Noor's home.")
    fact = memory.remember("Noor", "livesIn", "Graz", evidence=[first, second]).fact
    assert memory.forget(first).redacted == [fact.id]
    assert memory.facts("Noor", "livesIn")[0].evidence == (second.id,)
    assert memory.forget(second).erased == [second.id, fact.id]
    assert memory.facts("Noor") == []


def test_a_fact_takes_its_words_along_and_sleep_does_not_bring_it_back(memory):
    memory.observe("I live in Graz. I work at Acme.", speaker="Noor")
    memory.sleep()
    unread = memory.observe("I live in Graz, you know.", speaker="Noor")
    receipt = memory.forget(memory.facts("Noor", "livesIn")[0])
    memory.sleep()
    assert "Graz" not in texts(memory)[0] and "I work at Acme." in texts(memory)[0]
    assert (receipt.verified, receipt.also_in) == (True, [unread.id])
    assert not memory.facts("Noor", "livesIn") and memory.facts("Noor", "worksAt")


def test_an_episode_that_states_a_fact_in_other_words_loses_all_of_them(memory):
    episode = memory.observe("No meat for me, nor eggs.")
    memory.forget(memory.remember("Noor", "diet", "vegan", evidence=[episode]).fact)
    assert texts(memory) == ["[forgotten]"]


def test_an_episode_forgotten_while_sleep_reads_it_yields_nothing(tmp_path):
    def extractor(episode, thread, lexicon):
        assert memory.forget(episode.id).verified
        return [{"subject": "Noor", "relation": "livesIn", "value": "Graz", "quote": episode.text}]

    with doxa.open(tmp_path / "race", embedder=None, extractor=extractor) as store:
        memory = store.memory("noor")
        memory.observe("Noor lives in Graz.", thread="home")
        report = memory.sleep()
        assert (report.failed, memory.facts(), memory.digests()) == ([], [], [])


def test_an_entity_goes_under_all_its_names(memory):
    memory.remember("Ivo", "livesIn", "Graz")
    memory.alias("Ivo", "The Captain")
    for text in ("Lunch with the captain.", "Ivo's boat leaks.", "An ivory key."):
        memory.observe(text)
    assert memory.forget(entity="IVO").also_in == []
    assert (texts(memory), memory.facts()) == (["An ivory key."], [])


def test_a_source_goes_and_the_same_fact_from_another_is_listed(memory):
    memory.observe("Heard on the grapevine.", source="gossip")
    memory.remember("Noor", "likes", "Jazz", source="gossip")
    own = memory.remember("Noor", "likes", "Jazz").claim
    receipt = memory.forget(source="gossip")
    assert (len(receipt.erased), receipt.also_in, receipt.verified) == (2, [own.id], True)


def test_near_spellings_are_spared_and_listed(memory):
    near = [memory.observe(text).id for text in ("Two zorblats.", "A zörblat.", "ZorblatCorp")]
    memory.observe("One zorblat.")
    receipt = memory.forget(text="Zorblat")
    assert (len(receipt.erased), receipt.also_in, receipt.verified) == (1, near, True)


@pytest.mark.parametrize("word", ["user", "type", "property", "org", "personal", "%", "_"])
def test_the_words_of_doxa_itself_erase_nothing(memory, write, word):
    memory.load(write("ada.ttl", "ex:boss a owl:FunctionalProperty . ex:ada ex:boss ex:bo ."))
    memory.remember("Rex", "rdf:type", "Dog")
    assert memory.forget(text=word).erased == []
    assert memory.check("ex:ada", "ex:boss", "Eve").veto


@pytest.mark.parametrize(
    ("phrase", "text", "struck"),
    [
        ("straße", "Die STRASSE, die Straße.", "Die [forgotten], die [forgotten]."),
        ("Ivo Lang", "ＩＶＯ \n lang, ivo-lang", "[forgotten], [forgotten]"),
        ("O'Neil", "O’Neil™ or O'Neill", "[forgotten]™ or O'Neill"),
        ("istanbul", "İSTANBUL!", "[forgotten]!"),
        ("José", "Jose\u0301, Jose", "[forgotten], Jose"),
        ("Jose", "José, Jo\u00adse", "José, [forgotten]"),
        ("東京", "私は東京に住む", "私は[forgotten]に住む"),
        ("하", "한 하는", "한 [forgotten]는"),
        ("राम", "रामायण राम", "रामायण [forgotten]"),
        ("-5", "5 or -5", "5 or [forgotten]"),
    ],
)
def test_a_phrase_is_found_as_a_reader_would(phrase, text, struck):
    assert Phrases([phrase]).in_text(text) and Phrases([phrase]).may_be_in(text)
    assert Phrases([phrase]).struck_from(text) == struck


def test_a_dry_run_changes_nothing_and_shows_no_secret(memory):
    seen = memory.observe("The code is on the fridge.")
    secret = memory.observe("The code is 4417.", sensitivity="secret")
    log, planned = memory.log(), memory.forget(text="the code", dry_run=True)
    assert (planned.erased, planned.verified, memory.log()) == ([seen.id], False, log)
    assert memory.forget(text="the code").erased == [seen.id, secret.id]


def test_erasing_nothing_or_erasing_again_is_verified(store, memory):
    assert memory.forget(text="anything").verified and store.tenants() == []
    episode = memory.observe("A passing thought.")
    memory.forget(episode)
    for target in ({"id": episode}, {"source": "none"}, {"entity": "Nobody"}, {"text": "passing"}):
        receipt = memory.forget(**target)
        assert (receipt.verified, receipt.erased, receipt.incomplete) == (True, [], [])


@pytest.mark.parametrize(
    "target",
    [
        {},
        {"text": "a", "entity": "b"},
        {"text": " \u200b"},
        {"source": ""},
        {"text": 5},
        {"id": "e0"},
    ],
)
def test_a_bad_target_is_refused(memory, target):
    memory.observe("Still here.")
    with pytest.raises((doxa.InputError, doxa.NotFoundError)):
        memory.forget(**target)
    assert texts(memory) == ["Still here."]


def test_an_entailed_fact_names_the_premise_to_forget(memory):
    premise = memory.remember("Noor", "livesIn", "Graz").fact
    memory.remember("Graz", "locatedIn", "Styria")
    with pytest.raises(doxa.InputError, match=premise.id):
        memory.forget(memory.facts("Noor", "livesIn", "Styria")[0])


def test_receipts_and_the_log_hold_no_content_and_nothing_made_from_it(store):
    shown = []
    for tenant in ("one", "two"):
        memory = store.memory(tenant)
        memory.remember("Zorblat", "likes", "Quixwold", key="Zorblat", scope="Zorblat")
        shown.append(json.dumps(doxa.as_json([memory.forget(text="Zorblat"), memory.log()])))
    assert not re.search("zorblat|quixwold|likes", "".join(shown), re.IGNORECASE)
    assert hashlib.sha256(b"Zorblat").hexdigest()[:16] not in shown[0]
    # A hash of the content would be the same in both.
    first, second = (set(re.findall("[0-9a-f]{16,}", each)) for each in shown)
    assert first & second == {memory.verify().public_key}


def test_ordinary_erasures_are_all_verified(memory, write):
    """Words that differ by a last letter are the likeliest to be spelt by chance on a page."""
    chance, letters = random.Random(1), "abcdefghijklmnopqrstuvwxyz"
    stems = "car hous danc mari plan tim cas pag lin not".split()

    def prose(endings):
        count = chance.randint(10, 26)
        return " ".join(chance.choice(stems) + chance.choice(endings) for _ in range(count))

    rows = "".join(f"Guest {n} {prose([''])[-n % 30 :]},likes,{prose([''])}\n" for n in range(150))
    memory.load(write("chat.json", json.dumps([{"role": "user", "content": prose([""])}] * 150)))
    memory.load(write("facts.csv", "subject,relation,value\n" + rows))
    for _ in range(int(os.environ.get("DOXA_ERASURE_ROUNDS", "12"))):
        assert memory.forget(memory.observe(prose(letters))).incomplete == []


def test_a_lone_first_name_is_reported_and_not_erased(memory):
    named = memory.observe("Dev Patel is my friend.")
    alone = memory.observe("Dev is moving house.")
    for unrelated in ("The dev server is down.", "Dev Kumar rang."):
        memory.observe(unrelated)

    receipt = memory.forget(entity="Dev Patel")

    assert (receipt.erased, receipt.also_in) == ([named.id], [alone.id])
