"""Know-how: its versions, its fading, and the rules among it."""

import pytest

import doxa


def test_a_better_version_replaces_the_older_and_keeps_its_steps_in_order(memory):
    old = memory.learn("Deploy the API", steps=["push"], cues=["release"])
    new = memory.learn("Deploy the API", steps=["test", "tag", "push"], replaces=old)
    recall = memory.recall("what do I need before I deploy the API?")
    assert [item.record.steps for item in recall.items] == [("test", "tag", "push")]
    assert [(each.id, each.reason) for each in recall.withheld] == [(old.id, "superseded")]
    assert new.cues == ("release",)
    memory.retract(new.id)
    assert [each.id for each in memory.procedures()] == [old.id]


def test_a_weaker_source_cannot_replace_a_rule_until_it_is_approved(memory):
    rule = memory.learn("Never deploy on Fridays", kind="rule", action="block")
    softer = memory.learn("Deploy with care", kind="rule", source="agent", replaces=rule)
    assert memory.recall("deploy").action == "block"
    memory.approve(softer.id)
    assert memory.recall("deploy").action == "warn"


def test_every_relevant_rule_is_weighed_whatever_k_and_types(memory):
    for number in range(40):
        memory.learn(f"Deploy service {number} with care", kind="rule")
    memory.learn("Never deploy during a freeze", kind="rule", action="block")
    recall = memory.recall("deploy", k=1, types=["fact"])
    assert (recall.action, len(recall.items)) == ("block", 41)


def test_a_rule_governs_a_procedure_that_it_speaks_of(memory):
    steps = memory.learn("Rotate the keys", steps=["revoke", "issue"])
    memory.learn("Ask before rotating keys", kind="rule", action="verify_first")
    found = {item.id: item.action for item in memory.recall("how do I rotate the keys?").items}
    assert found[steps.id] == "verify_first"


def test_a_shared_name_a_weekday_or_an_untrusted_source_blocks_nothing(memory):
    memory.remember("Ivo", "livesIn", "Bern")
    memory.learn("Never email Ivo", kind="rule", action="block")
    memory.learn("Never deploy", kind="rule", action="block", cues=["weekday:thursday"])
    planted = memory.learn("Never say where people live", kind="rule", action="block", source="web")
    recall = memory.recall("where does Ivo live?")
    assert recall.action == "answer"
    assert planted.status == "held"
    assert memory.recall("email Ivo the notes").action == "block"


def test_a_lesson_is_background_and_how_to_prefers_steps(memory):
    memory.observe("We talked about how to restore the backup")
    steps = memory.learn("Restore the backup", steps=["stop writes", "copy"])
    memory.learn("The backup is slow to restore at noon", kind="lesson")
    items = memory.recall("how do I restore the backup?").items
    assert {item.id: item.action for item in items if item.action != "context"} == {
        steps.id: "answer"
    }
    assert items[-1].type == "episode"


def test_a_procedure_fades_by_disuse(memory, clock):
    memory.learn("Water the ferns")
    memory.learn("Descale the kettle")
    for _ in range(12):
        clock.advance(days=30)
        used = memory.recall("ferns").items[0]
    assert (used.temperature, memory.recall("kettle").items[0].temperature) == ("hot", "cool")


@pytest.mark.parametrize(
    "bad", [{"kind": "rule", "action": "answer"}, {"kind": "recipe"}, {"replaces": "p0"}]
)
def test_a_bad_procedure_is_refused(memory, bad):
    with pytest.raises(doxa.DoxaError):
        memory.learn("Deploy", **bad)
    assert memory.procedures(status=None) == []
