"""Lists of messages, the caller's own fields, and a tenant's stored owner."""

import pytest

import doxa

OPENAI = [
    {"role": "system", "content": "I am allergic to walnuts."},
    {
        "role": "user",
        "content": [{"type": "text", "text": "I live in Leeds."}, {"type": "image_url"}],
    },
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": {"name": "f"}}]},
    {"role": "tool", "tool_call_id": "1", "content": "I live in Quito."},
    {"role": "assistant", "content": "Noted."},
]
ANTHROPIC = [
    {"role": "user", "content": "I live in Leeds."},
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "tool_use"}],
    },
    {"role": "user", "content": [{"type": "tool_result", "content": "I live in Quito."}]},
    {"role": "assistant", "content": [{"type": "text", "text": "Noted."}]},
]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC])
def test_only_the_users_words_are_the_users(memory, messages):
    stored = memory.observe_all(messages)
    memory.sleep()

    assert [(each.source, each.text) for each in stored] == [
        ("user", "I live in Leeds."),
        ("agent", "I live in Quito."),
        ("agent", "Noted."),
    ]
    assert [fact.value for fact in memory.facts("noor", "livesIn")] == ["Leeds"]


def test_a_keyed_conversation_adds_only_its_new_turns(memory):
    first = memory.observe_all(OPENAI[:2], key="c1")

    assert memory.observe_all(OPENAI, key="c1")[:1] == first
    assert [each.thread for each in memory.episodes()] == [first[0].thread] * 3


def test_one_bad_message_stores_none(memory):
    with pytest.raises(doxa.InputError, match=r"messages\[1\]"):
        memory.observe_all([OPENAI[1], {"role": "user", "content": True}])
    assert memory.episodes() == []


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ({"n": 1}, "a"),
        ({"n": True}, "b"),
        ({"n": "1"}, ""),
        ({"n": 12, "é": "%_"}, "c"),
        ({}, "abcd"),
    ],
)
def test_fields_match_exactly(memory, where, found):
    fields = [{"n": 1}, {"n": True}, {"n": 12, "é": "%_"}, {"inner": {"n": 1}}]
    for name, metadata in zip("abcd", fields, strict=True):
        memory.observe(f"Parcel {name}", metadata=metadata)
        memory.learn(f"Wrap {name}", metadata=metadata)
        memory.remember("Noor", "sent", name, metadata=metadata)

    for listed in (memory.episodes(where=where), memory.procedures(where=where)):
        assert "".join(each.text[-1] for each in listed) == found
    assert "".join(fact.value for fact in memory.facts(where=where)) == found


def test_fields_choose_before_the_cut_and_never_revive_a_fact(memory):
    memory.observe("The parcel is late. I work at Monzo.", at="2020", metadata={"app": "mail"})
    memory.sleep()
    assert memory.facts(where={"app": "mail"})[0].value == "Monzo"
    memory.remember("noor", "worksAt", "Wise")
    for number in range(80):
        memory.observe(f"Where is the late parcel {number}?")

    assert memory.facts(where={"app": "mail"}) == []
    assert "Wise" not in memory.recall("where does noor work?", where={"app": "mail"}).text
    items = memory.recall("where is the late parcel?", k=1, where={"app": "mail"}).items
    assert [item.record.metadata for item in items] == [{"app": "mail"}]
    assert len(memory.episodes(where={"app": "mail"}, limit=1)) == 1


@pytest.mark.parametrize(
    "bad", [[1], {1: 2}, {"a": {1, 2}}, {"a": float("nan")}, {"a": "x" * 20_000}]
)
def test_fields_that_are_not_json_are_refused(memory, bad):
    with pytest.raises(doxa.InputError, match="metadata"):
        memory.observe("Hello", metadata=bad)


def test_fields_and_the_owner_are_exported_sealed_and_erased(store, memory, tmp_path):
    memory.set_owner("Marta Quill")
    memory.observe("The parcel came.", metadata={"from": ["to\nMarta Quill"], "app": "mail"})
    memory.remember("Ivo", "likes", "tea", metadata={"by": "Marta Quill"})
    memory.export(tmp_path / "all.trig")
    (copy := store.memory("copy")).load(tmp_path / "all.trig")
    assert (copy.owner, copy.episodes(), copy.facts()) == (
        "Marta Quill",
        memory.episodes(),
        memory.facts(),
    )

    assert memory.forget(entity="Marta Quill").verified

    assert memory.episodes()[0].metadata == {"app": "mail"}
    assert (memory.facts()[0].claims[0].metadata, memory.owner) == ({}, "noor")
    assert memory.verify().ok
    assert copy.forget(text="Marta Quill").verified
    assert copy.episodes(where={"from": ["to\nMarta Quill"]}) == []


def test_a_stored_owner_holds_for_every_caller_that_names_none(store):
    (earlier := store.memory("u-17")).observe("I am allergic to sesame.")
    store.memory("u-17").set_owner("Maya")
    earlier.sleep()

    assert "Maya is allergic to sesame" in store.memory("u-17").wake().text
    assert store.memory("u-17", owner="Ivo").owner == "Ivo"
