"""Endings that name no value take it from the record."""

import pytest

import doxa


@pytest.fixture
def noor(tmp_path):
    with doxa.open(tmp_path, embedder=None) as store:
        yield store.memory("noor", clearance="secret")


def after(memory, relation, *turns):
    for day, text in enumerate(turns, 1):
        memory.observe(text, at=f"2024-03-{day:02}")
    memory.sleep()
    return {fact.value for fact in memory.facts("Noor", relation, at="2024-03-20")}


@pytest.mark.parametrize(
    ("relation", "turns"),
    [
        ("worksAt", ["I work at Tern.", "I got laid off."]),
        ("worksAt", ["I work at Tern.", "I start at Larkmoor in May.", "I quit my job."]),
        ("drives", ["I drive a Toyota Yaris.", "Sold the Toyota."]),
        ("hasPet", ["I have a dog called Biscuit.", "My dog died."]),
        ("partnerOf", ["Sam's girlfriend is Noor.", "I got dumped."]),
    ],
)
def test_the_one_value_ends(noor, relation, turns):
    assert after(noor, relation, *turns[:-1])
    noor.observe(turns[-1], at="2024-03-10")
    assert after(noor, relation) == set()


def test_an_ending_told_twice_does_not_take_the_next_value(noor):
    turns = "I drive a Skoda.", "I sold my car.", "I drive a Kia.", "I sold my car, as I said."
    assert after(noor, "drives", *turns) == {"Kia"}


@pytest.mark.parametrize("write_options", [{"sensitivity": "secret"}, {"scope": "heron"}])
def test_an_ending_does_not_repeat_a_value_that_is_kept_more_closely(noor, write_options):
    noor.observe("I work at Tern.", at="2024-01-01", **write_options)
    assert after(noor, "worksAt", "I got laid off.") == {"Tern"}


def test_a_stated_fact_is_challenged_and_not_ended(noor):
    noor.remember("Noor", "drives", "Skoda", since="2020", said_at="2020")
    assert after(noor, "drives", "I sold my car.") == {"Skoda"}
    assert [(fact.value, fact.negated) for fact in noor.pending()] == [("Skoda", True)]


def test_an_ending_tells_a_caller_no_value_above_their_clearance(store, clock):
    store.memory("noor").remember("Noor", "takesMedication", "lithium")
    clock.advance(days=60)
    guest = store.memory("noor", clearance="personal")
    guest.observe("I came off my meds.")

    assert "lithium" not in repr(guest.sleep(dry_run=True)) + repr(guest.sleep())


def test_an_ending_goes_with_the_only_source_of_its_value(memory, clock):
    told = memory.observe("I take sertraline.")
    memory.sleep()
    clock.advance(days=60)
    memory.observe("I came off my meds.")
    assert memory.sleep().accepted

    assert memory.forget(told).verified
    assert memory.history("Noor", "takesMedication") == []


@pytest.mark.parametrize(
    "turn",
    [
        "I left Larkmoor early today.",
        "I retired late last night.",
        "I'm off sertraline for a few days.",
        "The dog died in the film.",
        "The band is over, we broke up.",
        "Ellie is home now.",
    ],
)
def test_a_pause_or_another_story_ends_nothing(memory, clock, turn):
    memory.observe("I work at Larkmoor. I live in Leeds. I take sertraline. My partner is Sam.")
    memory.observe("I have a dog called Biscuit.")
    assert len(memory.sleep().accepted) == 5
    clock.advance(days=60)
    memory.observe(turn)

    assert memory.sleep().accepted == []
