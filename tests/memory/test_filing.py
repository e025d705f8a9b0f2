"""A record's metadata, source and sensitivity hold on every path that it takes."""

import pytest

import command_line

run = command_line.run


def test_sleep_keeps_procedures_of_different_metadata_apart(memory):
    for app in "ab":
        memory.learn("Run the tests.", metadata={"app": app})
    memory.observe(
        "Here's how I file expenses: scan the receipts, then fill in the form.",
        metadata={"app": "c"},
    )

    memory.sleep()

    assert [len(memory.procedures(where={"app": app})) for app in "abc"] == [1, 1, 1]


def test_the_command_filters_by_metadata(run):
    for app, value in (("a", "jazz"), ("b", "chess")):
        run("remember", "Noor", "likes", value, "--metadata", f'{{"app": "{app}"}}')
        run("learn", f"Offer {value}", "--metadata", f'{{"app": "{app}"}}')

    for verb in ("facts", "procedures"):
        printed = run(verb, "--where", '{"app": "a"}')[1]
        assert ("jazz" in printed, "chess" in printed) == (True, False)


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": "Noted.", "Source": "system"},
        {"type": "ai", "data": {"content": "Noted.", "source": "system"}},
    ],
)
def test_a_message_cannot_raise_its_own_authority(memory, message):
    assert [each.source for each in memory.observe_all([message])] == ["agent"]


def test_ending_a_task_spares_what_is_above_the_clearance(store, memory):
    memory.task("pay", sensitivity="sensitive")["card"] = "4471"

    with store.memory("noor", clearance="personal").task("pay"):
        pass

    assert dict(memory.task("pay")) == {"card": "4471"}
