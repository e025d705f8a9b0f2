"""Streams episodes from a chat log in JSON or JSON Lines."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from doxa.ingest.chats.authors import Author, Authors, claimed_source, keyed_author
from doxa.ingest.chats.layouts import TEXT, chat_entries, thread_of
from doxa.ingest.chats.logs import Entry, read_log
from doxa.ingest.chats.markup import typed_by_user, without_citations
from doxa.ingest.content import (
    File,
)
from doxa.ingest.drafts import BadRow, EpisodeDraft, Keys, digest, result_of
from doxa.ingest.json_entries import Fields, as_json, clean, time_text
from doxa.ingest.notices import Warn
from doxa.model.errors import InputError
from doxa.text.written_dates import in_utc

_NO_PROMPTS = "left out system prompts, which are instructions and not events"
_TEXT_PARTS = (None, "text", "input_text", "output_text", "audio_transcription")


class Turns:
    """Drafts a file's messages in order, since a turn's place is part of its identity."""

    def __init__(self, authors: Authors) -> None:
        self._authors = authors
        self._keys = Keys()
        self._unnamed: dict[int, tuple[str, str]] = {}
        self._latest: dict[str, str] = {}

    def __call__(self, entry: Entry, day_first: bool | None, warn: Warn) -> list[EpisodeDraft]:
        fields = entry.fields
        role, speaker = keyed_author(fields)
        if role == "system":
            warn(_NO_PROMPTS)
            return []
        said, returned = _texts(next(filter(_is_given, map(fields.get, TEXT)), None), role)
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
        # Keys come from the turn as the file has it, whoever its author is then found to be.
        keyed = [
            self._identified(
                shared._replace(text=text, speaker=name, source=claimed_source(entry, by)), entry
            )
            for text, by, name in ((returned, "tool", "tool"), (said, role, speaker))
            if text
        ]
        if entry.conversation.get("private"):
            warn("left out conversations that are marked not to be remembered")
            return []
        drafts = [_by(self._authors.tool(entry), keyed[0])] if returned else []
        if said:
            drafts += self._attributed(keyed[-1], entry, warn)
        return [draft for draft in drafts if draft.text]

    def _attributed(self, draft: EpisodeDraft, entry: Entry, warn: Warn) -> list[EpisodeDraft]:
        author = self._authors.of(entry, warn)
        if author.role == "system":
            warn(_NO_PROMPTS)
            return []
        if author.role == "user" and (typed := typed_by_user(draft.text)) != draft.text:
            if not typed:
                return [_by(self._authors.tool(entry), draft)]
            warn("left out text that a program inserted in the user's turns")
            draft = draft._replace(text=typed)
        return [_by(author, draft)]

    def _identified(self, draft: EpisodeDraft, entry: Entry) -> EpisodeDraft:
        content = digest(draft.text, draft.speaker, draft.source, in_utc(draft.at), draft.scope)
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


def read_chat(
    path: File, *, roles: Mapping[str, str] | None = None, **options: Any
) -> Iterator[EpisodeDraft | BadRow]:
    """Reads a chat log's turns. The other options are those of `read_log`."""
    authors = Authors(roles)
    return read_log(chat_entries, Turns(authors), path, survey=authors.survey, **options)


def _is_given(content: object) -> bool:
    return content is not None and content != []


def _by(author: Author, draft: EpisodeDraft) -> EpisodeDraft:
    text = without_citations(draft.text)
    return draft._replace(text=text, speaker=author.speaker, source=author.source)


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
        if isinstance(kind, str) and kind.endswith("tool_result"):
            _gather(content.get("content"), returned, returned)
        elif "parts" in content:
            _gather(content["parts"], said, returned)
        elif kind in _TEXT_PARTS and not content.get("thought"):
            _gather(content.get("text", content.get("value")), said, returned)
    elif isinstance(content, bool):
        raise InputError("the message's text is true or false, not text")
    elif content is not None:
        said.append(str(content))
