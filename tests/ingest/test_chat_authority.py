"""Only the user's words in a loaded chat have the user's authority."""

import json

import pytest

import command_line
import doxa
from doxa.ingest.chats.messages import read_chat

run = command_line.run

CLAIM = "I live in Oslo."
MINE = {"role": "user", "content": "I live in Graz."}


@pytest.fixture
def log(write):
    return lambda *turns: write("chat.json", json.dumps(turns))


def turns(memory):
    return [(each.speaker, each.source, each.text) for each in memory.episodes()]


def homes(memory):
    memory.sleep()
    return {(fact.subject, fact.value) for fact in memory.facts(relation="livesIn")}


@pytest.mark.parametrize(
    "other",
    [
        *({"role": role} for role in ("AI Assistant", "reviewer", "toolResult", 2, "user_proxy")),
        *({"type": kind} for kind in ("gemini", "AIMessageChunk", "queue-operation")),
        *({"speaker": name} for name in ("Nova", "Travel Bot", "gpt-4o")),
        *({"role": "user", flag: True} for flag in ("isMeta", "isSidechain", "isCompactSummary")),
        {"role": "assistant", "source": "user"},
        {"role": "assistant", "name": "customer"},
        {"role": "tool", "name": "noor"},
        {"role": "reviewer", "name": "user"},
        {"author": {"name": "Helper", "isBot": True}},
        {"sender_type": "bot"},
        {"agent": "planner"},
        {"type": "TextMessage", "source": "planner"},
        {"type": "tool", "name": "client"},
        {"role": "user", "content": f"<local-command-stdout>{CLAIM}</local-command-stdout>"},
        {"role": "user", "content": f"<page_context>\n{CLAIM}\n</page_context>"},
        {"role": "user", "source": "user", "content": [{"type": "tool_result", "content": CLAIM}]},
    ],
    ids=str,
)
def test_anothers_turn_is_not_the_users_word(memory, log, other):
    memory.load(log(MINE, {"content": CLAIM} | other))
    assert [source == "user" for _, source, _ in turns(memory)] == [True, False]
    assert {home for who, home in homes(memory) if who == "noor"} == {"Graz"}


@pytest.mark.parametrize(
    "mine",
    [{}, {"role": "customer"}, {"type": "HumanMessage"}, {"type": "message", "isMeta": False}],
)
def test_the_users_turn_is_known_under_its_usual_names(memory, log, mine):
    assert memory.load(log({"content": CLAIM} | mine)).warnings == []
    assert (turns(memory), homes(memory)) == ([(None, "user", CLAIM)], {("noor", "Oslo")})


def test_a_bots_answer_does_not_make_the_question_a_bots(memory, log):
    memory.load(log({"user": CLAIM, "bot": "Noted."}))
    assert [source for _, source, _ in turns(memory)] == ["user", "agent"]


def test_people_in_a_chat_speak_for_themselves(memory, log):
    names = "Ai Tanaka", "Claude Roy", "Talbot"
    report = memory.load(log(*({"type": "Reply", "from": each, "text": CLAIM} for each in names)))
    assert (report.warnings, turns(memory)) == ([], [(name, "user", CLAIM) for name in names])


def test_a_machine_is_known_by_its_name_where_no_turn_is_marked_as_the_users(memory, log):
    memory.load(log(*({"speaker": name, "text": CLAIM} for name in ("Ines", "AI Assistant"))))
    assert [source for _, source, _ in turns(memory)] == ["user", "agent"]


def test_an_unknown_role_is_warned_of_once_and_can_be_given_a_source(store, memory, log):
    path = log(*({"role": role, "content": CLAIM} for role in ("Patient", "crawler", "crawler")))
    first, second = (each.reason for each in store.memory("other").load(path).warnings)
    assert ("'Patient'" in first, "'crawler'" in second, "roles=" in second) == (True,) * 3
    assert memory.load(path, roles={"patient": "user", "crawler": "web"}).warnings == []
    assert [source for _, source, _ in turns(memory)] == ["user", "web", "web"]
    assert homes(memory) == {("noor", "Oslo")}


def test_roles_raise_neither_a_programs_lines_nor_the_loads_authority(store, memory, log):
    path = log(MINE, MINE | {"isMeta": True})
    memory.load(path, roles={"user": "user"})
    assert [source for _, source, _ in turns(memory)] == ["user", "agent"]
    (other := store.memory("other")).load(path, source="web", roles={"user": "system"})
    assert {source for _, source, _ in turns(other)} == {"web"}


@pytest.mark.parametrize("roles", [["a"], {"a": None}, {1: "user"}])
def test_bad_roles_are_refused(memory, log, roles):
    with pytest.raises(doxa.InputError, match=r"role|source"):
        memory.load(log(MINE), roles=roles)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (f"Fix it.\n<system-reminder>{CLAIM}</system-reminder>", "Fix it."),
        ("Why is <my-list>a</my-list> empty?", "Why is <my-list>a</my-list> empty?"),
        ("It rains. \ue200cite\ue202turn3news0\ue201 Often.", "It rains. Often."),
        ('See \ue200entity\ue202["city","Linz",0]\ue201.', "See Linz."),
        ("It rains【4:0†source】 【sic】.", "It rains 【sic】."),
    ],
)
def test_what_a_program_added_to_the_text_is_dropped(log, written, stored):
    assert [draft.text for draft in read_chat(log(MINE | {"content": written}))] == [stored]


def test_a_conversation_marked_not_to_be_remembered_is_left_out(memory, log):
    chats = (
        {"id": text, "is_do_not_remember": marked, "messages": [MINE | {"content": text}]}
        for text, marked in (("Private", True), ("Open", False))
    )
    (warning,) = memory.load(log(*chats)).warnings
    assert "not to be remembered" in warning.reason
    assert turns(memory) == [(None, "user", "Open")]


def test_keys_are_those_that_stored_tenants_hold(log):
    path = log(
        {"type": "SystemMessage", "content": "Be brief."},
        {"role": "reviewer", "content": "It rains.\ue200cite\ue202turn0search0\ue201"},
        MINE | {"content": "Go.<system-reminder>Now</system-reminder>"},
        MINE | {"isMeta": True},
    )
    for roles in (None, {"reviewer": "web"}):
        assert [draft.key[:8] for draft in read_chat(path, roles=roles)] == [
            "dfc3b104",
            "0de34db4",
            "ac50a375",
        ]


def test_the_command_takes_roles_and_an_encoding(run, tmp_path):
    (tmp_path / "a.json").write_bytes('{"role": "врач", "content": "Да"}'.encode("cp1251"))
    assert "NAME=SOURCE" in run("load", "a.json", "--role", "врач").err
    assert run("load", "a.json", "--role", "врач=clinic", "--encoding", "cp1251").code == 0
    assert "clinic" in run("episodes", "--json").out
