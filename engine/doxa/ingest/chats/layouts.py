"""Finds the messages in the many layouts of a chat log."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from doxa.ingest.chats.dialects import translated
from doxa.ingest.chats.logs import Entry, metadata_user
from doxa.ingest.drafts import BadRow
from doxa.ingest.json_entries import Fields
from doxa.ingest.json_stream import Value
from doxa.ingest.notices import Warn
from doxa.model.errors import InputError

TEXT = ("content", "text", "message", "parts", "utterance", "body", "msg", "value")
SPEAKER = ("speaker", "name", "author", "sender", "from", "username", "user")

_TIME = (
    *("at", "ts", "timestamp", "timestampms", "datetime", "createdat", "createtime", "created"),
    *("sentat", "saidat", "date", "time"),
)
_LISTS = (
    *("messages", "chatmessages", "conversations", "conversation", "turns", "dialogue", "dialog"),
    *("chat", "chats", "history", "chathistory", "sessions", "threads", "transcript", "contents"),
    *("utterances", "data", "items"),
)
_EXCHANGES = (
    *(("user", "assistant"), ("human", "ai"), ("human", "assistant"), ("user", "bot")),
    *(("prompt", "response"), ("prompt", "completion"), ("question", "answer")),
)
_NOT_TO_REMEMBER = ("isdonotremember", "donotremember", "istemporarychat")
_CLOCK_ALONE = re.compile(r"\d\d?:\d\d")


def chat_entries(values: Iterable[Value | BadRow], _: Warn) -> Iterator[Entry | BadRow]:
    groups = count(1)
    array_groups: dict[int | None, int] = {}
    for value in values:
        if isinstance(value, BadRow):
            yield value
            continue
        if value.array not in array_groups:
            array_groups[value.array] = next(groups)
        outer = Entry(value.line, Fields(), None, group=array_groups[value.array])
        yield from _entries(value.content, outer, {}, groups)


def is_chat(content: object) -> bool:
    found = _entries(content, Entry(0, Fields(), None), {}, count())
    return any(isinstance(entry, Entry) for entry in found)


def _entries(
    content: object, outer: Entry, inherited: dict[str, object], groups: Iterator[int]
) -> Iterator[Entry | BadRow]:
    if isinstance(content, list):
        content = {"messages": content}
    if not isinstance(content, dict):
        yield BadRow(outer.line, f"{outer.place}expected a JSON object with a message's text")
        return
    if (messages_within := translated(content)) is not None:
        for message_within in messages_within:
            yield from _entries(message_within, outer, inherited, groups)
        return
    fields = _flattened(content)
    try:
        inner = _inner_items(fields)
    except InputError as error:
        yield BadRow(outer.line, f"{outer.place}{error}")
        return
    if inner is not None:
        inherited = _inheritance(inherited, fields)
        outer = outer._replace(conversation=Fields(inherited), group=next(groups))
        for number, item in enumerate(inner, start=1):
            within = outer._replace(place=f"{outer.place}item {number}: ")
            yield from _entries(item, within, inherited, groups)
        return
    if fields.has("subject") and fields.has("relation", "predicate"):
        yield BadRow(outer.line, f"{outer.place}this is a fact, not a message: load facts apart")
        return
    messages = [fields] if fields.has(*TEXT, "toolcalls") else _exchange(content, fields)
    if not messages:
        found = ", ".join(f"{name!r:.40}" for name in list(content)[:10]) or "nothing"
        yield BadRow(outer.line, f"{outer.place}text or content is missing (found {found})")
    for message in messages:
        yield outer._replace(fields=message, time=_time(message) or inherited.get("time"))


def _flattened(content: dict[str, Any]) -> Fields:
    """Lifts a message out of its envelope, and its author's role out of the author."""
    for envelope in ("message", "data"):
        if isinstance(inner := content.get(envelope), dict):
            content = {key: item for key, item in content.items() if key != envelope} | inner
    author = content.get("author")
    role = {"role": author.get("role")} if isinstance(author, dict) else {}
    return Fields(content, role, metadata_user(content))


def _inner_items(fields: Fields) -> list[Any] | None:
    if isinstance(tree := fields.get("mapping"), dict):
        return _shown_branch(tree, fields.get("currentnode"))
    for name in _LISTS:
        if isinstance(items := fields.get(name), list):
            # A message may have a list of its own, such as attachments under "data".
            is_message = fields.has(*TEXT) and (name in {"data", "items"} or fields.has("role"))
            return None if is_message else items
    return None


def _inheritance(inherited: dict[str, object], fields: Fields) -> dict[str, object]:
    """What a container says of its messages. The nearest container counts."""
    own = {name: fields.get(name) for name in ("userid", "source", "scope", "authority")} | {
        "agent": fields.get("agent", "agentid"),
        "time": _time(fields),
        "private": any(fields.get(mark) is True for mark in _NOT_TO_REMEMBER) or None,
        "thread": thread_of(fields) or fields.get("id", "uuid"),
    }
    return inherited | {name: value for name, value in own.items() if value is not None}


def thread_of(fields: Fields) -> object:
    found = (
        fields.get(f"{name}id", name)
        for name in ("thread", "session", "conversation", "conv", "chat", "dialogue")
    )
    return next((each for each in found if each is not None and not isinstance(each, list)), None)


def _shown_branch(tree: dict[str, Any], leaf: object) -> list[Any]:
    """ChatGPT keeps edits and retries as a tree. The user last saw the path to `current_node`."""
    if leaf is None:
        leaf = next(reversed(tree), None)
    path: dict[str, Any] = {}
    while leaf is not None:
        if not isinstance(leaf, str) or leaf in path or not isinstance(tree.get(leaf), dict):
            raise InputError("the conversation's tree has a loop or a missing message")
        path[leaf] = tree[leaf].get("message")
        leaf = tree[leaf].get("parent")
    return [message for message in reversed(path.values()) if message and not _is_hidden(message)]


def _is_hidden(message: object) -> bool:
    metadata = message.get("metadata") if isinstance(message, dict) else None
    return isinstance(metadata, dict) and bool(metadata.get("is_visually_hidden_from_conversation"))


def _exchange(content: dict[str, Any], fields: Fields) -> list[Fields]:
    """The two messages of an object such as {"prompt": ..., "response": ...}."""
    for asked, answered in _EXCHANGES:
        if fields.has(asked) and fields.has(answered):
            shared = {key: item for key, item in content.items() if key.lower() != "user"}
            return [
                Fields({"role": role, "content": fields.get(name)}, shared)
                for role, name in (("user", asked), ("assistant", answered))
            ]
    return []


def _time(fields: Fields) -> object:
    day, clock = fields.get("date"), fields.get("time")
    if isinstance(day, str) and isinstance(clock, str) and _CLOCK_ALONE.match(clock):
        return f"{day} {clock}"
    return fields.get(*_TIME)
