"""Situations that other memory systems are known to get wrong."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import doxa

WORKER = """
import sys
import doxa

with doxa.open(sys.argv[1]) as store:
    memory = store.memory("noor")
    print("ready", flush=True)
    sys.stdin.readline()
    print(memory.remember("Noor", "livesIn", sys.argv[2]).outcome)
"""


def values(facts):
    return sorted(fact.value for fact in facts)


def test_after_a_move_only_the_new_home_is_current_and_the_old_one_points_to_it(memory, clock):
    memory.remember("Noor", "livesIn", "Porto")
    clock.advance(days=30)
    memory.remember("Noor", "livesIn", "Graz")

    porto, graz = memory.history("Noor", "livesIn")
    assert values(memory.facts("Noor", "livesIn")) == ["Graz"]
    assert (porto.value, porto.status) == ("Porto", "superseded")
    assert str(porto.until).startswith("2026-01-31")
    assert porto.superseded_by == graz.id
    assert (graz.status, graz.until, graz.superseded_by) == ("current", None, None)


def test_a_denial_becomes_current_at_the_instant_the_liking_ends(memory):
    memory.remember("Noor", "likes", "jazz", said_at="2025-03-01")
    memory.remember("Noor", "likes", "jazz", negated=True, said_at="2025-09-01")

    liking, denial = memory.history("Noor", "likes")
    assert (liking.negated, liking.status) == (False, "superseded")
    assert (denial.negated, denial.status) == (True, "current")
    assert memory.facts("Noor", "likes") == []
    assert values(memory.facts("Noor", "likes", negated=True)) == ["jazz"]
    assert memory.check("Noor", "likes", "jazz", at="2025-08-31T23:59:59").verdict == "consistent"
    assert memory.check("Noor", "likes", "jazz", at="2025-09-01").verdict == "contradiction"


def test_two_people_keep_their_own_dentists(memory):
    memory.remember("Noor", "dentist", "Dr Vale")
    admission = memory.remember("Noor's cousin", "dentist", "Dr Amin")

    assert admission.outcome == "accepted"
    assert values(memory.facts("Noor", "dentist")) == ["Dr Vale"]
    assert values(memory.facts("Noor's cousin", "dentist")) == ["Dr Amin"]


def test_a_second_value_of_a_many_valued_relation_retires_nothing(memory):
    memory.define("stocks")
    memory.remember("Corner Shop", "stocks", "tea")
    admission = memory.remember("Corner Shop", "stocks", "rice")

    assert (admission.outcome, admission.superseded) == ("accepted", ())
    assert values(memory.facts("Corner Shop", "stocks")) == ["rice", "tea"]


def test_two_values_of_an_undeclared_relation_both_stay_and_the_gap_is_named(memory):
    memory.remember("Noor", "parksAt", "Bay 4")
    admission = memory.remember("Noor", "parksAt", "Bay 9")

    assert (admission.check.verdict, admission.check.reason) == ("unknown", "undeclared_relation")
    assert "parksAt" in admission.check.explanation
    assert admission.superseded == ()
    assert values(memory.facts("Noor", "parksAt")) == ["Bay 4", "Bay 9"]


def test_a_fact_told_four_times_is_one_fact_with_four_pieces_of_evidence(memory, clock):
    outcomes = []
    for telling in range(4):
        episode = memory.observe(f"Call {telling}: I live in Porto.", speaker="Noor")
        outcomes.append(memory.remember("Noor", "livesIn", "Porto", evidence=[episode.id]).outcome)
        clock.advance(days=1)

    (fact,) = memory.history("Noor", "livesIn")
    assert outcomes == ["accepted", "reinforced", "reinforced", "reinforced"]
    assert (len(fact.claims), len(fact.evidence)) == (4, 4)


@pytest.mark.parametrize(("one", "other"), [("Locker 17", "Locker 18"), ("Romana", "Romania")])
def test_similar_names_are_separate_entities(memory, one, other):
    memory.define("colour", functional=True)
    memory.remember(one, "colour", "red")

    assert memory.remember(other, "colour", "blue").outcome == "accepted"
    assert values(memory.facts(one, "colour")) == ["red"]
    assert values(memory.facts(other, "colour")) == ["blue"]


def test_a_person_cannot_be_aliased_to_a_place(memory):
    memory.remember("Romana", "rdf:type", "Person")
    memory.remember("Romania", "rdf:type", "Place")
    memory.remember("Romana", "likes", "jazz")

    with pytest.raises(doxa.ContradictionError):
        memory.alias("Romana", "Romania")

    assert memory.facts("Romania", "likes") == []


def remember_in_threads(location, cities):
    start = threading.Barrier(len(cities))
    with doxa.open(location) as store, ThreadPoolExecutor(len(cities)) as pool:
        memory = store.memory("noor")

        def work(city):
            start.wait(timeout=60)
            return memory.remember("Noor", "livesIn", city).outcome

        return sorted(pool.map(work, cities))


def remember_in_processes(location, cities):
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", WORKER, str(location), city],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for city in cities
        ]
        assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * len(cities)
        for worker in workers:
            worker.stdin.close()
        outcomes = sorted(worker.stdout.read().strip() for worker in workers)
    assert [worker.returncode for worker in workers] == [0] * len(cities)
    return outcomes


in_threads_and_in_processes = pytest.mark.parametrize(
    "remember_at_once", [remember_in_threads, remember_in_processes], ids=["threads", "processes"]
)


@in_threads_and_in_processes
def test_eight_workers_writing_one_fact_at_once_leave_one_fact(tmp_path, remember_at_once):
    outcomes = remember_at_once(tmp_path / "busy", ["Porto"] * 8)

    assert outcomes == ["accepted"] + ["reinforced"] * 7
    with doxa.open(tmp_path / "busy") as store:
        (fact,) = store.memory("noor").history("Noor", "livesIn")
    assert (fact.value, fact.status, len(fact.claims)) == ("Porto", "current", 8)


@in_threads_and_in_processes
def test_two_workers_writing_rival_values_at_once_leave_one_current(tmp_path, remember_at_once):
    outcomes = remember_at_once(tmp_path / "busy", ["Porto", "Graz"])

    assert outcomes == ["accepted", "superseded"]
    with doxa.open(tmp_path / "busy") as store:
        memory = store.memory("noor")
        history = memory.history("Noor", "livesIn")
        assert values(history) == ["Graz", "Porto"]
        assert [fact.status for fact in history] == ["superseded", "current"]
        assert values(memory.facts("Noor", "livesIn")) == [history[-1].value]


def test_a_reader_sees_exactly_one_home_while_rival_writers_take_turns(memory):
    memory.remember("Noor", "livesIn", "Lyon")

    def keep_moving(city):
        for _ in range(15):
            memory.remember("Noor", "livesIn", city)

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(keep_moving, city) for city in ("Porto", "Graz")]
        while not all(writer.done() for writer in writers):
            assert len(memory.facts("Noor", "livesIn")) == 1
        for writer in writers:
            writer.result()

    assert sum(len(fact.claims) for fact in memory.history("Noor", "livesIn")) == 31
