"""Stores the list of messages that a chat API takes, read as a chat log is."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from doxa.ingest.chats.authors import Authors
from doxa.ingest.chats.layouts import chat_entries
from doxa.ingest.chats.messages import Turns
from doxa.ingest.drafts import BadRow, EpisodeDraft, Keys
from doxa.ingest.json_stream import Value
from doxa.model.errors import DoxaWarning, InputError, shown
from doxa.model.records import Episode
from doxa.model.terms import new_id
from doxa.records.episodes import draft_episode, observe
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer

# A message's own fields must not raise its authority, since it may come from anywhere.
_NOT_ITS_TO_SAY = ("source", "agent", "scope")


def observe_messages(
    writer: Writer,
    messages: object,
    options: WriteOptions,
    roles: Mapping[str, str] | None,
    thread: str | None,
    at: object,
    cues: tuple[str, ...],
) -> list[Episode]:
    thread = (
        f"chat-{Keys().next(options.key)[:12] if options.key else new_id('')}"
        if thread is None
        else thread
    )
    episodes, keys, previous, trust = [], Keys(), None, writer.setup.trust
    for draft in _drafts(messages, roles):
        lesser = draft.source != "user" and trust.of(draft.source) <= trust.of(options.source)
        key = options.key and keys.next(options.key, previous, draft.source, draft.text)
        row = draft_episode(
            writer,
            previous := draft.text,
            options._replace(source=draft.source if lesser else options.source, key=key),
            speaker=draft.speaker,
            at=draft.at or at,
            thread=thread,
            cues=(*cues, *draft.cues),
            result=draft.result,
        )
        episodes.append(observe(writer, row))
    return episodes


def as_dictionaries(messages: object) -> list[dict[str, Any]]:
    """An SDK's own message objects too."""
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError(f"messages must be a list of messages, not {shown(messages)}")
    found = [_plain(each) for each in messages]
    for index, message in enumerate(found):
        if not isinstance(message, dict) or not message.keys() & {"role", "type", "kind"}:
            raise InputError(f"messages[{index}] needs a role and content: {shown(message)}")
    return found


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _drafts(messages: object, roles: Mapping[str, str] | None) -> Iterator[EpisodeDraft]:
    values = [Value(index, message, 0) for index, message in enumerate(as_dictionaries(messages))]
    turns = Turns(Authors(roles))
    for entry in chat_entries(values, _warn):
        try:
            if isinstance(entry, BadRow):
                raise InputError(entry.reason)
            own, outer = (e.without(*_NOT_ITS_TO_SAY) for e in (entry.fields, entry.conversation))
            yield from turns(entry._replace(fields=own, conversation=outer), None, _warn)
        except InputError as error:
            raise InputError(f"messages[{entry.line}]: {error}") from error


def _warn(message: str) -> None:
    if not message.startswith("left out"):  # which is so in nearly every list
        warnings.warn(message, DoxaWarning, stacklevel=2)
