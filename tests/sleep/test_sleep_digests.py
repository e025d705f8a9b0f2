"""Digests: what they say, when they go stale, and their place in recall."""

import json

import pytest

from doxa.model.records import Digest
from doxa.recall.index.catalog import Catalog
from doxa.storage.search import DIGEST
from doxa.tenant.snapshot import Snapshot

BOAT = (
    "The boat needs a new rudder before the regatta.",
    "The chandler quoted four hundred for the rudder.",
)


def talk(memory, thread, day, *texts):
    return [memory.observe(text, thread=thread, at=day) for text in texts]


def digests_in(recall):
    return [item for item in recall.items if isinstance(item.record, Digest)]


def test_threads_months_and_a_narrative_cite_their_episodes(memory):
    talk(memory, "boat", "2025-03-02", *BOAT)
    talk(memory, "tax", "2025-03-20", "The tax return is late.", "An accountant takes it on.")
    talk(memory, "roof", "2025-04-05", "The roof leaks badly.", "A roofer comes on Monday.")
    report, texts = memory.sleep(), {each.id: each.text for each in memory.episodes()}
    subjects = {(digest.kind, digest.label) for digest in memory.digests()}
    threads = {("thread", label) for label in ("boat", "tax", "roof")}
    assert subjects == {*threads, ("month", "2025-03"), ("narrative", "")}
    assert {digest.id for digest in report.digests} == {digest.id for digest in memory.digests()}
    for digest in report.digests:
        cited = {texts[id] for id in digest.evidence}
        assert {line.partition("user: ")[2] for line in digest.text.splitlines()} <= cited


def test_facts_come_before_small_talk(memory):
    memory.observe(
        "Nice to meet you, Noor. Hope the day is great!", speaker="assistant", thread="a"
    )
    memory.observe("Thanks so much, talk soon. What a long, strange, tiring week.", thread="a")
    memory.observe("Ivo works at St. Brannock's.", thread="a")
    (digest,) = memory.sleep().digests
    assert "user: Ivo works at St. Brannock's." in digest.text.splitlines()
    assert "Nice to meet" not in digest.text
    assert "Thanks" not in digest.text


def test_a_digest_is_withheld_as_soon_as_a_source_is_out_of_date(memory):
    memory.define("tracksIssuesIn", functional=True)
    said, _ = talk(memory, "tools", "2025-03-02", "The team tracks issues in Jira.", BOAT[0])
    memory.remember("team", "tracksIssuesIn", "Jira", since="2025", evidence=[said])
    assert "Jira" in memory.sleep().digests[0].text
    memory.remember("team", "tracksIssuesIn", "Linear")
    assert memory.digests() == []
    assert (
        "Jira" not in memory.recall("where does the team track issues?").text + memory.wake().text
    )
    assert [digest.text for digest in memory.sleep().digests] == [f"user: {BOAT[0]}"]


def test_an_old_digest_is_rebuilt_when_sleep_ends_one_of_its_facts(memory):
    talk(memory, "first", "2020-01-02", "I live in Porto.", BOAT[0])
    memory.sleep()
    for number in range(55):
        talk(memory, f"later-{number}", "2024-01-02", *BOAT)
    memory.sleep()
    memory.observe("I moved to Graz.")
    rebuilt = {digest.label: digest.text for digest in memory.sleep().digests}
    assert rebuilt["first"] == f"user: {BOAT[0]}"


@pytest.mark.sqlite_only
def test_after_a_long_backlog_the_newest_digests_are_the_ones_kept_fresh(memory, write):
    turns = [{"role": "assistant", "session": n // 30, "text": BOAT[1]} for n in range(2010)]
    memory.load(write("backlog.json", json.dumps(turns)))
    memory.observe(BOAT[0], source="forum", thread="boat")
    memory.observe(BOAT[1], thread="boat")
    memory.sleep()
    memory.trust("forum", 0.1)
    rebuilt = {digest.label: digest.text for digest in memory.sleep().digests}
    assert rebuilt["boat"] == f"user: {BOAT[1]}"


def test_distrusting_a_source_takes_its_words_out(memory):
    memory.observe(BOAT[0], source="forum", thread="boat")
    memory.observe(BOAT[1], thread="boat")
    assert "regatta" in memory.sleep().digests[0].text
    memory.trust("forum", 0.1)
    assert memory.digests() == []


def test_a_digest_never_takes_the_place_of_its_sources(memory):
    sources = talk(memory, "boat", "2025-03-02", *BOAT)
    memory.sleep()
    for k in (1, 2, 10):
        recall = memory.recall("rudder for the regatta from the chandler", k=k)
        assert {item.id for item in recall.items} <= {each.id for each in sources}
        assert len(recall.items) == min(k, 2)


def test_a_digest_that_adds_something_is_given_once_after_its_source(memory):
    memory.observe(BOAT[0], at="2025-03-02")
    memory.observe("Petra repainted the kitchen ceiling.", at="2025-03-09")
    memory.sleep()
    recall = memory.recall("recap the regatta rudder")
    assert recall.items[0].text == BOAT[0]
    assert digests_in(recall) == recall.items[1:2] != []
    assert [item.text for item in memory.recall("regatta rudder").items] == [BOAT[0]]


def test_rebuilt_digests_leave_recall(memory):
    catalog = Catalog()
    for texts in (BOAT, ("I live in Graz.",)):
        talk(memory, None, "2025-03-02", *texts)
        memory.sleep()
        with Snapshot(memory._access) as snapshot:
            catalog.extend(snapshot)
    assert catalog["gone"][catalog["kind"] == DIGEST].tolist() == [1, 0]


def test_copies_of_an_episode_take_only_places_left_over(memory):
    for text in (BOAT[1], *[BOAT[0]] * 12):
        memory.observe(text)
    assert sorted(item.text for item in memory.recall("rudder", k=2).items) == sorted(BOAT)
    recall = memory.recall("rudder")
    assert [item.text for item in recall.items].count(BOAT[0]) == 3
    assert [each.reason for each in recall.withheld] == ["duplicate"] * 9
