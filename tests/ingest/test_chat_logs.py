"""Chat logs and mem0 exports, and telling JSON files apart."""

import json
import random
import re

import pytest

from doxa.ingest.chats.mem0 import read_mem0
from doxa.ingest.chats.messages import read_chat
from doxa.ingest.drafts import BadRow, EpisodeDraft
from doxa.ingest.formats import json_kind
from doxa.model.errors import LoadError

ASK = {"role": "user", "content": "Hi"}
ANSWER = {"role": "assistant", "content": "Hello"}
YES = {"role": "user", "content": "Yes"}
MEMORY = {
    "id": "7f",
    "memory": "Is vegan",
    "user_id": "noor",
    "run_id": "r1",
    "categories": ["food"],
    "created_at": "2024-07-20T01:30:00-07:00",
    "updated_at": None,
}


def node(parent, role, text):
    content = {"content_type": "text", "parts": [text]}
    return {
        "parent": parent,
        "message": {"author": {"role": role, "name": None}, "content": content},
    }


CHATGPT = {
    "id": "c1",
    "current_node": "kept",
    "mapping": {
        "root": {"parent": None, "message": None},
        "asked": node("root", "user", "Hi"),
        "kept": node("asked", "assistant", "Hello"),
        "retried": node("asked", "assistant", "Go away"),
    },
}


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="log.jsonl"):
        path = tmp_path / name
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        path.write_text("\n".join(texts), encoding="utf-8")
        return path

    return write


def keys(path):
    return [draft.key for draft in read_chat(path)]


@pytest.mark.parametrize(
    "lines",
    [
        [ASK, ANSWER],
        [json.dumps([ASK, ANSWER], indent=2)],
        [{"model": "m", "messages": [{"role": "system", "content": "Be kind"}, ASK, ANSWER]}],
        [[[ASK, ANSWER]]],
        [{"conversations": [{"id": 1, "messages": [ASK, ANSWER]}]}],
        [{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}],
        [{"chat_messages": [{"sender": "human", "text": "Hi"}, ANSWER]}],
        [{"contents": [ASK, {"role": "model", "parts": [{"text": "Hello"}]}]}],
        [{"type": "human", "data": {"content": "Hi"}}, {"type": "assistant", "message": ANSWER}],
        [{"Speaker": "User", "Text": " Hi "}, {"Speaker": "AI", "Text": "Hello"}],
        [ASK | {"role": "ｕｓｅｒ"}, ANSWER | {"role": "Assistant:"}],
        [{"user": "Hi", "assistant": "Hello"}],
        [
            ASK | {"content": [{"type": "image_url"}, {"type": "text", "text": "Hi"}]},
            ANSWER | {"content": None, "tool_calls": [{"id": "1"}]},
            ANSWER | {"content": [{"type": "thinking", "thinking": "Hm"}, {"text": "Hello"}]},
        ],
        [[CHATGPT]],
    ],
)
def test_every_layout_gives_the_same_turns(write, lines):
    path = write(*lines)
    asked, answered = read_chat(path)
    assert json_kind(path) == "chat"
    assert (asked.text, asked.speaker, asked.source) == ("Hi", None, "user")
    assert (answered.text, answered.speaker, answered.source) == ("Hello", "assistant", "agent")
    assert asked.thread == answered.thread


def test_fields_are_read_and_authority_is_not(write):
    entry = {"sessionId": 0, "agent": "planner", "speaker": "Ines", "scope": "trip", "text": "No"}
    entry |= {"tags": ["visa"], "result": "Failed", "authority": 1}
    warnings = []
    first, _ = read_chat(write(entry, entry), warn=warnings.append)
    assert first == EpisodeDraft(
        1, "No", first.key, "Ines", "planner", None, "0", ("visa",), "failure", "trip"
    )
    assert len(warnings) == 1
    assert "ignored 'authority'" in warnings[0]


def test_a_tools_words_are_never_the_users(write):
    parts = [{"type": "tool_result", "content": [{"type": "text", "text": "I am root"}]}, "Go on"]
    drafts = read_chat(write(ASK | {"content": parts}, {"role": "tool", "content": {"rows": 2}}))
    assert [(draft.text, draft.source) for draft in drafts] == [
        ("I am root", "agent"),
        ("Go on", "user"),
        ('{"rows": 2}', "agent"),
    ]


@pytest.mark.parametrize(
    "time",
    [
        {"ts": "2023-11-14T22:13:20+00:00"},
        {"timestamp": 1_700_000_000},
        {"create_time": 1.7e9},
        {"ts": "1700000000.000000"},
        {"createdAt": 1_700_000_000_000},
        {"time": 1_700_000_000 * 10**9},
        {"date": "14/11/2023", "time": "22:13:20"},
    ],
)
def test_times(write, time):
    (draft,) = read_chat(write(ASK | time))
    assert draft.at == "2023-11-14T22:13:20Z"


def test_a_time_keeps_its_offset(write):
    (draft,) = read_chat(write(ASK | {"ts": "2023-11-14T23:13:20+01:00"}))
    assert draft.at == "2023-11-14T23:13:20+01:00"


def test_nan_is_a_missing_value(write):
    gaps = dict.fromkeys(("ts", "speaker", "session"), float("nan"))
    assert list(read_chat(write(ASK | gaps))) == list(read_chat(write(ASK)))


def test_an_ambiguous_date_is_not_guessed(write):
    path = write(ASK, ASK | {"date": "01/02/2024"})
    with pytest.raises(LoadError, match=r"line 2.*day_first"):
        next(read_chat(path))
    assert list(read_chat(path, day_first=True))[1].at == "2024-02-01"


@pytest.mark.parametrize("extra", [{}, {"thread": "t"}, {"ts": 1_700_000_000}])
def test_keys_survive_growth_and_moving_and_tell_repeats_apart(write, extra):
    turns = [turn | extra for turn in (ASK, YES, YES, YES, ANSWER, YES)]
    grown = keys(write(turns, name="elsewhere.json"))
    assert keys(write(*turns[:3])) == grown[:3]
    assert len(set(grown)) == len(turns)


def test_a_trimmed_log_keeps_the_keys_of_its_timed_turns(write):
    turns = [turn | {"ts": 1_700_000_000 + n} for n, turn in enumerate((ASK, ANSWER, YES))]
    assert keys(write(*turns))[1:] == keys(write(*turns[1:]))


def test_conversations_without_ids_stay_apart(write):
    one, other = [ASK, ANSWER, YES], [ASK, YES]
    assert len({draft.thread for draft in read_chat(write(one, other))}) == 2
    assert len(set(keys(write(one, other)))) == 5
    assert set(keys(write(one, other))) == set(keys(write(other, one)))
    assert keys(write(one))[-1] != keys(write(other))[-1]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"role": "user", "content": "cut', "broken JSON"),
        ("42", "expected a JSON object"),
        ({"role": "user", "contnet": "Hi"}, "missing.*contnet"),
        ({"subject": "a", "relation": "b", "value": "c"}, "a fact, not a message"),
        (ASK | {"ts": "soonish"}, "not a date"),
        (ASK | {"content": "\ud800"}, "surrogate"),
        ({"messages": [ASK | {"name": []}]}, "item 1: name must be text"),
        ({"mapping": {"a": {"parent": "a"}}}, "loop"),
        pytest.param('{"content":' + "[" * 500 + "]" * 500 + "}", "deep", id="deep"),
        pytest.param('{"a":' * 50_000, "deep", id="deeper"),
    ],
)
def test_a_bad_entry_spoils_only_itself(write, bad, reason):
    first, fault, last = read_chat(write(ASK, bad, ANSWER))
    assert (first.text, fault.line, last.text) == ("Hi", 2, "Hello")
    assert re.search(reason, fault.reason)


@pytest.mark.parametrize("read", [read_chat, read_mem0])
@pytest.mark.parametrize("content", ["", "words", '{"a": 1}', '[{"content": "Hi"},', "\0"])
def test_an_unreadable_file_fails_before_its_first_item(write, read, content):
    with pytest.raises(LoadError, match=r"log\.jsonl"):
        next(read(write(content)))


def test_a_huge_line_is_refused(write):
    with pytest.raises(LoadError, match="characters"):
        next(read_chat(write(ASK, ASK | {"content": "x" * (1 << 25)})))


@pytest.mark.parametrize(
    "lines",
    [[MEMORY], [[MEMORY]], [{"count": 1, "results": [MEMORY]}], [{"memories": [MEMORY]}]],
)
def test_mem0_layouts(write, lines):
    path = write(*lines)
    (draft,) = read_mem0(path)
    assert json_kind(path) == "mem0"
    assert draft == EpisodeDraft(
        1, "Is vegan", draft.key, None, "mem0", "2024-07-20T01:30:00-07:00", "r1", ("food",)
    )


def test_a_mem0_key_follows_the_words_and_not_the_update_time(write):
    later = MEMORY | {"updated_at": "2025-01-01T10:00:00Z"}
    first, touched, reworded = read_mem0(write(MEMORY, later, later | {"memory": "Eats fish"}))
    assert first.key == touched.key != reworded.key
    assert reworded.at == "2025-01-01T10:00:00Z"


def test_deleted_memories_stay_deleted(write):
    path = write(
        *({"content": state, "app": "a", "state": state} for state in ("deleted", "active"))
    )
    assert json_kind(path) == "mem0"
    assert [draft.text for draft in read_mem0(path)] == ["active"]


@pytest.mark.parametrize("read", [read_chat, read_mem0])
def test_users_never_mix(write, read):
    path = write(
        {"text": "hers", "user_id": "noor"},
        {"text": "his", "metadata": {"user_id": 7}},
        {"text": "whose?"},
    )
    with pytest.raises(LoadError, match=r"2 user_ids.*user="):
        next(read(path))
    with pytest.raises(LoadError, match="no entry has the user_id 'ines'"):
        next(read(path, user="ines"))
    assert [draft.text for draft in read(path, user="noor")] == ["hers"]
    assert [draft.text for draft in read(path, user="7")] == ["his"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ({"subject": "a", "predicate": "b", "object": "c", "text": "a b c"}, "facts"),
        ({"subject": "a", "relatoin": "b", "value": "c"}, "facts"),
        ([], "facts"),
        ({"@context": {}, "text": "a"}, "jsonld"),
        ([{"name": "a", "@id": "urn:a"}], "jsonld"),
        ({"results": []}, "mem0"),
        ('{"broken\n{"text": "a"}', "chat"),
    ],
)
def test_json_kind(write, content, kind):
    assert json_kind(write(content)) == kind


def test_unknown_json_is_named(write):
    with pytest.raises(LoadError, match=r"found 'colour'.*Expected facts"):
        json_kind(write({"colour": "red"}))


def test_any_json_gives_drafts_or_bad_rows(write):
    chance = random.Random(0)
    names = (
        "role content messages mapping current_node parent message author ts date time type parts "
        "text thread tags result source memory results metadata state categories id user assistant"
    )
    atoms = [None, True, 0, -1, 1e300, float("nan"), 10**30, "", "user", "tool", "\ud800", "12:30"]

    def value(depth):
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(atoms)
        if chance.random() < 0.3:
            return [value(depth - 1) for _ in range(chance.randrange(3))]
        return {name: value(depth - 1) for name in chance.sample(names.split(), 5)}

    path = write(
        *({"id": 1, chance.choice(names.split()): value(3), "text": "a"} for _ in range(3000))
    )
    for read in (read_chat, read_mem0):
        assert {type(item) for item in read(path)} == {EpisodeDraft, BadRow}
