"""`sleep` when it is repeated, interrupted, raced, tried out or kept from some records."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import doxa
from doxa.extraction.phrases import PhraseExtractor
from doxa.model.errors import ReadOnlyError
from doxa.tenant.writer import Writer

pytestmark = pytest.mark.slow

TURNS = (
    "I live in Porto.",
    "I like jazz and chess.",
    "Here's how I file expenses: scan the receipts, then fill in the form.",
    "The kitchen ceiling needs another coat of paint.",
    "Forget my old address.",
    "I moved to Graz.",
    "The garden fence fell over in the storm.",
)


class Crash(BaseException):
    """Nothing may catch it, as nothing catches a power cut."""


def fill(memory):
    for number, text in enumerate(TURNS):
        memory.observe(text, at=f"2025-0{1 + number // 4}-1{number}", thread=f"t{number // 2}")
    for day in (1, 2, 3):
        memory.observe("The backup ran out of disk", at=f"2025-03-0{day}", result="failure")
    return memory


def contents(memory):
    return (
        sorted((str(fact), fact.status, len(fact.claims)) for fact in memory.history("noor")),
        sorted((str(each), each.status, len(each.evidence)) for each in memory.procedures()),
        sorted((digest.label, digest.text) for digest in memory.digests()),
    )


def tenant(store, name, **options):
    return store.memory(name, owner="noor", **options)


@pytest.fixture
def expected(store):
    memory = fill(tenant(store, "undisturbed"))
    memory.sleep()
    assert all(contents(memory))
    return contents(memory)


def test_a_second_sleep_does_nothing(memory):
    fill(memory).sleep()
    log = memory.log()
    assert memory.sleep() == doxa.SleepReport()
    assert memory.log() == log


def test_sleeping_after_every_turn_comes_to_the_same(store, expected, monkeypatch):
    memory = tenant(store, "restless")
    observe = memory.observe
    monkeypatch.setattr(memory, "observe", lambda *a, **k: (observe(*a, **k), memory.sleep()))
    assert contents(fill(memory)) == expected


def test_a_crash_before_any_commit_loses_nothing(store, expected, monkeypatch):
    finish, commits_left = Writer._finish, [-1]

    def finish_or_crash(writer):
        commits_left[0] -= 1
        if commits_left[0] == 0:
            raise Crash
        finish(writer)

    monkeypatch.setattr(Writer, "_finish", finish_or_crash)
    for step in count(1):
        memory = fill(tenant(store, f"crash-{step}"))
        commits_left[0] = step
        try:
            memory.sleep()
        except Crash:
            assert [each.text for each in memory.sleep().forget_requests] == [TURNS[4]]
            assert contents(memory) == expected
            assert memory.verify().ok
        else:
            break
    assert step > 6


def test_two_sleeps_at_once(tmp_path, clock, expected):
    both_reading, extract, waited = threading.Barrier(2, timeout=60), PhraseExtractor(), set()

    def extractor(*given):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            both_reading.wait()
        return extract(*given)

    with doxa.open(tmp_path / "raced", clock=clock, embedder=None, extractor=extractor) as store:
        memory = fill(store.memory("noor"))
        with ThreadPoolExecutor(2) as pool:
            reports = [each.result() for each in [pool.submit(memory.sleep) for _ in range(2)]]
        assert sum(report.episodes for report in reports) == len(memory.episodes())
        assert contents(memory) == expected


def test_writers_are_not_kept_waiting_and_not_skipped(tmp_path):
    extract = PhraseExtractor()

    def extractor(episode, *rest):
        if episode.text == "I like jazz.":
            with ThreadPoolExecutor(1) as pool:
                pool.submit(memory.observe, "I like chess.").result()
        return extract(episode, *rest)

    policy = doxa.Policy(write_timeout=5)
    with doxa.open(tmp_path, embedder=None, extractor=extractor, policy=policy) as store:
        memory = store.memory("noor")
        memory.observe("I like jazz.")
        learnt = [[each.fact.value for each in memory.sleep().accepted] for _ in range(2)]
    assert learnt == [["jazz"], ["chess"]]


def test_nothing_is_drawn_from_an_episode_forgotten_meanwhile(tmp_path):
    extract = PhraseExtractor()

    def extractor(episode, *rest):
        if "Quillfern" in episode.text:
            memory.forget(episode.id)
        return extract(episode, *rest)

    with doxa.open(tmp_path, embedder=None, extractor=extractor) as store:
        memory = store.memory("noor")
        for text in ("I work at Quillfern.", "I like jazz.", "The fence fell over."):
            memory.observe(text, thread="chat")
        assert "Quillfern" not in repr((memory.sleep(), memory.facts(), memory.digests()))
        memory.sleep()  # the later turns were read beside it, so they are read again
        assert [fact.value for fact in memory.facts()] == ["jazz"]


def test_a_dry_run_reports_what_sleep_then_does(memory, expected):
    def told(report):
        drawn = [*report.procedures, *report.digests, *report.forget_requests]
        return (
            report.episodes,
            [(p.proposal, p.outcome) for p in report.accepted],
            [each.text for each in drawn],
        )

    log = fill(memory).log()
    trial = memory.sleep(dry_run=True)
    assert trial.dry_run
    assert (memory.log(), memory.facts(), memory.procedures(), memory.digests()) == (
        log,
        [],
        [],
        [],
    )
    assert told(memory.sleep()) == told(trial)
    assert contents(memory) == expected


def test_what_is_above_the_clearance_waits_for_a_sleep_that_may_see_it(store):
    low, high = store.memory("noor"), store.memory("noor", clearance="secret")
    for text in ("I work at Quillfern.", "Forget my salary."):
        high.observe(text, sensitivity="secret")
    for _ in range(3):
        high.observe("The Quillfern vault sync timed out", result="failure", sensitivity="secret")
    assert low.sleep() == doxa.SleepReport()
    report = high.sleep()
    assert len(report.forget_requests) == 1
    drawn = [report.accepted[0].fact.claims[0], *report.procedures, *report.digests]
    assert [each.sensitivity for each in drawn] == ["secret"] * 3
    assert "Quillfern" not in repr((low.facts(), low.procedures(), low.digests(), low.wake()))
    assert high.sleep() == doxa.SleepReport()


def test_a_closer_turn_does_not_explain_a_pronoun_in_an_open_one(store):
    memory = store.memory("noor", clearance="secret")
    memory.observe("My sister Petra called.", thread="chat", sensitivity="secret")
    memory.observe("She lives in Oslo.", thread="chat")
    memory.sleep()
    assert memory.facts("Petra", "livesIn") == []


def test_scopes_are_never_mixed(memory):
    for scope, tool in (("heron", "Redis"), ("wren", "Kafka")):
        memory.observe(f"I use {tool}.", scope=scope, thread="chat")
        for _ in range(2):
            memory.observe(f"The {tool} upgrade broke the build", scope=scope, result="failure")
    assert memory.sleep().procedures == []
    seen = repr((memory.facts(scope="heron"), memory.digests(scope="heron")))
    assert "Redis" in seen
    assert "Kafka" not in seen


def test_another_tenant_is_untouched(store, memory):
    other = fill(store.memory("ivo"))
    log = other.log()
    fill(memory).sleep()
    assert (other.log(), other.facts(), other.digests()) == (log, [], [])


def test_sleep_neither_founds_a_tenant_nor_writes_when_read_only(store):
    assert store.memory("nobody").sleep() == doxa.SleepReport()
    assert store.tenants() == []
    with pytest.raises(ReadOnlyError, match="cannot sleep"):
        store.memory("noor", read_only=True).sleep()
