"""Working state: one task's own, and gone when the task is."""

from datetime import timedelta

import pytest

import doxa


def test_state_reaches_only_its_own_task_and_ends_with_it(memory):
    with memory.task("migrate") as task, memory.task("other") as other:
        task["branch"] = {"name": "fix-login"}
        assert dict(task) == {"branch": {"name": "fix-login"}}
        assert [item.type for item in task.recall("which branch?").items] == ["working"]
        assert memory.recall("which branch?").items == other.recall("which branch?").items == []
    assert dict(memory.task("migrate")) == {}
    with pytest.raises(doxa.UsageError, match="has ended"):
        task["late"] = 1


def test_state_ends_with_an_error_too(memory):
    with pytest.raises(KeyError), memory.task("migrate") as task:
        task["step"] = 1
        del task["absent"]
    assert len(task) == 0


def test_after_a_crash_state_lasts_until_its_expiry(memory, clock):
    memory.task("migrate", expires_in=timedelta(hours=1))["step"] = 3
    assert memory.task("migrate")["step"] == 3
    clock.advance(hours=1)
    assert memory.task("migrate").recall("step").items == []


def test_a_task_s_name_is_a_cue(memory):
    lesson = memory.learn("Warm the cache first", kind="lesson", cues=["migrate"])
    with memory.task("migrate") as task:
        assert [item.id for item in task.recall("what next?").items] == [lesson.id]


def test_clearance_holds_on_state(store, memory):
    with memory.task("pay", sensitivity="sensitive") as task:
        task["card"] = "4471"
        assert dict(store.memory("noor", clearance="personal").task("pay")) == {}


@pytest.mark.parametrize("value", [object(), float("nan"), {1, 2}])
def test_state_must_be_json(memory, value):
    with memory.task("migrate") as task, pytest.raises(doxa.InputError, match="JSON"):
        task["bad"] = value
