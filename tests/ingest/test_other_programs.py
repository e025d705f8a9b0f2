"""The logs and notes of other programs, as they really save them."""

import json

import pytest

WHEN = "2026-03-02T10:00:00Z"
HOME, OTHER = "I live in Ghent.", "I live in Quito."


def lines(*entries):
    return "".join(f"{json.dumps(each)}\n" for each in entries)


def codex(kind, **payload):
    return {"timestamp": WHEN, "type": kind, "payload": payload}


def part(kind, content):
    return {"part_kind": kind, "content": content}


LOGS = {
    "codex": lines(
        codex("session_meta", id="1"),
        codex(
            "response_item",
            type="message",
            role="user",
            content=[{"type": "input_text", "text": HOME}],
        ),
        codex("event_msg", type="user_message", message=HOME),
        codex("response_item", type="function_call_output", output=OTHER),
    ),
    "pydantic ai": lines(
        {
            "kind": "request",
            "parts": [part("system-prompt", "Be kind."), part("user-prompt", HOME)],
        },
        {"kind": "response", "parts": [part("thinking", "Hm"), {"part_kind": "tool-call"}]},
        {"kind": "request", "parts": [part("tool-return", OTHER)]},
    ),
    "responses": lines(
        {"role": "user", "content": HOME},
        {"type": "reasoning", "summary": []},
        {"type": "web_search_call", "id": "1"},
        {"type": "function_call_output", "call_id": "1", "output": OTHER},
    ),
    "claude": lines(
        {"sender": "human", "text": HOME, "content": []}, {"sender": "assistant", "text": OTHER}
    ),
}


@pytest.mark.parametrize("program", LOGS)
def test_each_message_is_read_once_with_its_own_source(memory, write, program):
    assert memory.load(write("log.jsonl", LOGS[program])).rejected == []
    assert [(e.source, e.text) for e in memory.episodes()] == [("user", HOME), ("agent", OTHER)]


def test_the_reference_mcp_memory(memory, write):
    log = lines(
        {
            "type": "entity",
            "name": "Tilda",
            "entityType": "person",
            "observations": ["Lives in Ghent"],
        },
        {"type": "relation", "from": "Tilda", "to": "Brindlewick", "relationType": "works_at"},
        {"type": "relation", "from": "Tilda"},
    )

    assert [each.line for each in memory.load(write("memory.jsonl", log)).rejected] == [3]
    memory.sleep()

    found = {(f.relation, f.value, f.claims[0].source) for f in memory.facts("Tilda")}
    assert {("worksAt", "Brindlewick", "agent"), ("livesIn", "Ghent", "agent")} <= found


@pytest.mark.parametrize(
    ("front", "at"),
    [
        ("title: Heating: the boiler\ndate: 2026-03-02", "2026-03-02"),
        ("tags: [a]\n---\n---\ndate: 2026-03-02", "2026-03-02"),
        ('date: "[[2026-03-02]]"', "2026-03-02"),
        ("date: [[Daily/2026-03-02|Monday]]", "2026-03-02"),
        ("created: 202603021015", "2026-03-02T10:15:00Z"),
        ("date: some Monday", None),
    ],
)
def test_a_notes_text_is_kept_whatever_its_front_matter(memory, write, front, at):
    report = memory.load(write("note.md", f"---\n{front}\n---\nThe boiler leaks.\n"))

    (episode,) = memory.episodes()
    assert episode.text == "The boiler leaks."
    assert str(episode.at) == at if at else "left out its date" in str(report.warnings)


def test_an_empty_note_is_no_episode(memory, write):
    assert "empty" in str(memory.load(write("note.md", "\n")).warnings)
    assert memory.episodes() == []
