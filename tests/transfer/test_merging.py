"""An export that is loaded as ordinary data gives what stood, and nothing that did not."""

import pytest


@pytest.fixture
def merged(store, memory, tmp_path):
    def merge():
        memory.export(tmp_path / "all.trig")
        (other := store.memory("other", owner="Noor")).load(tmp_path / "all.trig", source="user")
        return other

    return merge


def test_what_a_retracted_successor_had_replaced_comes_along(memory, merged):
    memory.remember("Noor", "livesIn", "Porto")
    memory.retract(memory.remember("Noor", "livesIn", "Graz", correct=True).fact)
    memory.retract(memory.learn("Ship by rail", replaces=memory.learn("Ship by sea")))

    other = merged()

    assert [fact.value for fact in other.facts("Noor", "livesIn")] == ["Porto"]
    assert [each.text for each in other.procedures()] == ["Ship by sea"]


def test_an_erased_lesson_is_not_drawn_again(memory, merged):
    for _ in range(3):
        memory.observe("The backup ran out of space.", result="failure", cues=["backup"])
    memory.sleep()
    (obstacle,) = memory.procedures()
    memory.forget(obstacle)

    (other := merged()).sleep()

    assert len(other.episodes()) == 3
    assert other.procedures() == []


def test_an_export_does_not_name_a_hidden_version(store, memory, tmp_path):
    cleared = store.memory("noor", clearance="secret")
    hidden = cleared.learn("Ship by sea", sensitivity="secret")
    cleared.learn("Ship by rail", replaces=hidden, sensitivity="personal")

    memory.export(tmp_path / "low.trig")

    assert hidden.id not in (tmp_path / "low.trig").read_text()


def test_a_version_that_was_held_does_not_oust_the_one_in_force(memory, merged):
    memory.learn("Ship by rail", replaces=memory.learn("Ship by sea"), source="agent")
    memory.approve(memory.learn("Pay by card", replaces=memory.learn("Pay cash"), source="agent"))

    assert [each.text for each in merged().procedures()] == ["Ship by sea", "Pay by card"]
