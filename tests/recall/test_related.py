"""Chains of notes and of episodes."""

import pytest

from doxa.model.errors import NotFoundError

VAULT = {
    "Refunds": "---\ndate: 2025-01-01\n---\nWe refunded a day. They were due to [[Outage]].",
    "Outage": "---\ndate: 2025-01-02\naliases: [The big one]\n---\nCaused by [[Full disk]].",
    "Full disk": "---\ndate: 2025-01-03\ncaused_by: Debug logs\n---\nThe volume filled up.",
    "Debug logs": "---\ndate: 2025-01-04\n---\nLogging was left on. See [[Style]] and [[Gone]].",
    "Style": "---\ntype: procedure\n---\nLog at the level of warnings.",
    "Lunch": "We had soup.",
}


@pytest.fixture
def load(memory, write, tmp_path):
    def load_vault(notes, **options):
        for name, text in notes.items():
            write(f"vault/{name}.md", text)
        return memory.load(tmp_path / "vault", **options)

    return load_vault


def chain(memory, name, **options):
    return [(each.name, each.role) for each in memory.related(name, **options)]


@pytest.mark.parametrize("name", ["Outage", "[[outage]]", "the big one"])
def test_causes_come_first_whatever_the_dates(memory, load, name):
    load(VAULT)
    assert chain(memory, name) == [
        ("Debug logs", "cause"),
        ("Full disk", "cause"),
        ("Outage", "self"),
        ("Refunds", "effect"),
        ("Style", "related"),
    ]


def test_weight_falls_with_distance_and_depth_bounds_the_walk(memory, load):
    load(VAULT)
    weights = {each.name: each.weight for each in memory.related("Outage")}
    assert 1 == weights["Outage"] > weights["Full disk"] > weights["Debug logs"] > weights["Style"]
    assert [name for name, _ in chain(memory, "Refunds", depth=1)] == ["Outage", "Refunds"]
    assert chain(memory, "Outage", depth=0) == [("Outage", "self")]
    assert chain(memory, "Lunch") == [("Lunch", "self")]


def test_a_circle_is_cut_before_its_earliest_note(memory, load):
    load(
        {
            "Stress": "---\ndate: 2025-02-01\n---\nThis leads to [[Errors]].",
            "Errors": "---\ndate: 2025-03-01\n---\nThese lead to [[Overtime]].",
            "Overtime": "---\ndate: 2025-01-01\n---\nThis leads to [[Stress]].",
        }
    )
    assert [name for name, _ in chain(memory, "Errors")] == ["Overtime", "Stress", "Errors"]


def test_a_link_comes_alive_with_its_note_and_goes_with_an_edit(memory, load):
    load(VAULT)
    load({"Gone": "Here at last.", "Outage": "Nobody knows why."})
    assert ("Gone", "related") in chain(memory, "Debug logs")
    assert chain(memory, "Outage") == [("Outage", "self"), ("Refunds", "effect")]


def test_a_cause_is_not_demoted_by_a_heavier_plain_link(memory, load):
    load({"Flood": "---\nrelated: Rain\n---\nWet.", "Rain": "Dark.\n\nIt caused [[Flood]]."})
    assert chain(memory, "Flood") == [("Rain", "cause"), ("Flood", "self")]


def test_episodes_are_chained_by_their_causes(memory):
    cause = memory.observe("The disk filled up.")
    effect = memory.observe("The site went down.", caused_by=[cause])
    sibling = memory.observe("The backup failed.", caused_by=[cause])
    assert chain(memory, effect) == [
        (cause.id, "cause"),
        (effect.id, "self"),
        (sibling.id, "related"),
    ]


def test_what_is_above_the_clearance_is_not_there(store, memory, load, write):
    load({"Outage": VAULT["Outage"]})
    memory.load(write("Full disk.md", "The vault key leaked."), sensitivity="secret")
    assert chain(memory, "Outage") == [("Outage", "self")]
    assert len(store.memory("noor", clearance="secret").related("Outage")) == 2
    for name in ("Full disk", "No such note"):
        with pytest.raises(NotFoundError, match="neither a note's name"):
            memory.related(name)
