"""Entries that a program logs in a form of its own, as messages with a role and content."""

from __future__ import annotations

from typing import Any

from doxa.ingest.json_entries import as_json

Message = dict[str, Any]

_ROLE_OF_PART = {
    "user-prompt": "user",
    "text": "assistant",
    "system-prompt": "system",
    "tool-return": "tool",
    "builtin-tool-return": "tool",
}


def translated(entry: Message) -> list[Message] | None:
    """None if it is in no such form."""
    kind, parts = entry.get("type"), entry.get("parts")
    if entry.get("kind") in ("request", "response") and isinstance(parts, list):
        return [_of_part(part, entry) for part in parts if isinstance(part, dict)]
    if not isinstance(kind, str) or "role" in entry:
        return None
    if isinstance(payload := entry.get("payload"), dict) and "timestamp" in entry:
        # Codex's events repeat its items.
        return [payload | {"timestamp": entry["timestamp"]}] if kind == "response_item" else []
    # These are items of OpenAI's Responses API.
    if kind.endswith("_call_output"):
        return [_message("tool", entry.get("output"), entry)]
    is_silent = kind.endswith("_call") or (kind == "reasoning" and "summary" in entry)
    return [_message("assistant", None, entry)] if is_silent else None


def _of_part(part: Message, entry: Message) -> Message:
    """Of a Pydantic AI request or response. Thoughts and calls have no text."""
    role = _ROLE_OF_PART.get(str(part.get("part_kind")))
    return _message(role or "assistant", part.get("content") if role else None, entry | part)


def _message(role: str, content: object, entry: Message) -> Message:
    if role == "tool" and not isinstance(content, str | list | None):
        content = as_json(content)
    return {"role": role, "content": content, "timestamp": entry.get("timestamp")}
