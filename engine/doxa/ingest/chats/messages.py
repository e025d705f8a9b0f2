"""Streams episodes from a chat log in JSON or JSON Lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from doxa.ingest.chats.layouts import SPEAKER, TEXT, chat_entries, thread_of
from doxa.ingest.chats.logs import Entry, read_log
from doxa.ingest.columns import bare
from doxa.ingest.drafts import BadRow, EpisodeDraft, Keys, digest, result_of
from doxa.ingest.json_entries import Fields, as_json, clean, time_text
from doxa.ingest.notices import Warn
from doxa.model.errors import InputError

_ROLES = {
    bare(spelling): role
    for role, spellings in {
        "user": "user human prompter",
        "assistant": "assistant ai gpt chatgpt bot chatbot model agent bard bing",
        "tool": "tool function function_call function_response observation ipython tool_result",
        "system": "system developer",
    }.items()
    for spelling in spellings.split()
}
_TEXT_PARTS = (None, "text", "input_text", "output_text", "audio_transcription")


class _Turns:
    """Drafts a file's messages in order, since a turn's place is part of its identity."""

    def __init__(self) -> None:
        self._keys = Keys()
        self._unnamed: dict[int, tuple[str, str]] = {}
        self._latest: dict[str, str] = {}

    def __call__(self, entry: Entry, day_first: bool | None, warn: Warn) -> list[EpisodeDraft]:
        fields = entry.fields
        role, name = _author(fields)
        if role == "system":
            warn("left out system prompts, which are instructions and not events")
            return []
        said, returned = _texts(fields.get(*TEXT), role)
        if not said and not returned:
            warn("left out turns with no text, such as images and tool calls")
            return []
        shared = EpisodeDraft(
            entry.line,
            text="",
            key="",
            at=time_text(entry.time, day_first),
            thread=Fields({"thread": thread_of(fields)}).label("thread")
            or entry.conversation.label("thread"),
            cues=fields.labels("cues", "tags"),
            result=result_of(fields.get("result", "outcome"), warn),
            scope=fields.label("scope") or entry.conversation.label("scope"),
        )
        drafts = [
            shared._replace(text=text, speaker=speaker, source=_source(entry, by))
            for text, by, speaker in (
                (returned, "tool", "tool"),
                (said, role, name or (None if role == "user" else role)),
            )
            if text
        ]
        return [self._identified(draft, entry) for draft in drafts]

    def _identified(self, draft: EpisodeDraft, entry: Entry) -> EpisodeDraft:
        content = digest(draft.text, draft.speaker, draft.source, draft.at, draft.scope)
        if draft.thread is not None:
            origin = thread = draft.thread
        else:
            # A conversation with no id is known by its opening, which stays as the file grows.
            if entry.group not in self._unnamed:
                self._unnamed[entry.group] = content, f"chat-{self._keys.next(content)[:12]}"
            origin, thread = self._unnamed[entry.group]
        previous, self._latest[thread] = self._latest.get(thread), content
        # A time of day places a turn even in a trimmed log. Failing that, the turn before does.
        if "T" in (draft.at or "") and entry.time != entry.conversation.get("time"):
            key = self._keys.next("timed", draft.thread, content)
        else:
            key = self._keys.next("placed", origin, previous, content)
        return draft._replace(thread=thread, key=key)


def read_chat(path: Path, **options: Any) -> Iterator[EpisodeDraft | BadRow]:
    """Reads a chat log's turns. The options are those of `read_log`."""
    return read_log(chat_entries, _Turns(), path, **options)


def _author(fields: Fields) -> tuple[str, str | None]:
    """The turn's role, and its speaker's name if it has one."""
    stated = fields.label("role")
    labels = [label for field in SPEAKER if (label := fields.label(field))]
    if stated and (role := _ROLES.get(bare(stated))):
        # Beside a role, a name stands even if it spells another: Ai and Bing are people too.
        return role, next((name for name in labels if _ROLES.get(bare(name)) != role), None)
    if fields.get("isuser") is False:
        labels.append("assistant")
    roles = (_ROLES.get(bare(label)) for label in (*labels, str(fields.get("type"))))
    names = (label for label in labels if bare(label) not in _ROLES)
    return next(filter(None, roles), "user"), next(names, stated)


def _source(entry: Entry, role: str) -> str:
    if named := entry.fields.label("agent", "source"):
        return named
    if role == "user":
        return entry.conversation.label("source") or "user"
    return entry.conversation.label("agent", "source") or "agent"


def _texts(content: object, role: str) -> tuple[str, str]:
    """What the speaker said, and what tools returned: some APIs put that in the user's turn."""
    if role == "tool" and isinstance(content, dict) and not content.keys() & {"parts", "text"}:
        content = as_json(content)
    said: list[str] = []
    returned: list[str] = []
    _gather(content, said, returned)
    return clean("\n".join(said), "text"), clean("\n".join(returned), "text")


def _gather(content: object, said: list[str], returned: list[str]) -> None:
    if isinstance(content, list):
        for part in content:
            _gather(part, said, returned)
    elif isinstance(content, dict):
        kind = content.get("type", content.get("content_type"))
        if kind == "tool_result":
            _gather(content.get("content"), returned, returned)
        elif "parts" in content:
            _gather(content["parts"], said, returned)
        elif kind in _TEXT_PARTS and not content.get("thought"):
            _gather(content.get("text", content.get("value")), said, returned)
    elif isinstance(content, bool):
        raise InputError("the message's text is true or false, not text")
    elif content is not None:
        said.append(str(content))
