"""Streams episodes from the saved result of mem0's `get_all`, or an OpenMemory backup."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from doxa.ingest.chats.logs import Entry, metadata_user, read_log
from doxa.ingest.drafts import BadRow, EpisodeDraft, digest
from doxa.ingest.json_entries import Fields, clean, time_text
from doxa.ingest.json_stream import Value
from doxa.ingest.notices import Warn
from doxa.model.errors import InputError
from doxa.text.speakers import MEM0

_LISTS = ("results", "memories")
_TEXT = ("memory", "content", "text", "data")
_STATES = ("active", "paused", "archived", "deleted")


def is_mem0(content: object) -> bool:
    if not isinstance(content, dict):
        return False
    fields = Fields(content)
    if isinstance(items := fields.get(*_LISTS), list) and not fields.has("messages", "role"):
        return not items or fields.has("memories") or any(map(is_mem0, items))
    from_openmemory = fields.has("content") and fields.has("app")
    return isinstance(fields.get("memory"), str) or (
        from_openmemory and fields.get("state") in _STATES
    )


def _entries(values: Iterable[Value | BadRow], warn: Warn) -> Iterator[Entry | BadRow]:
    for value in values:
        if isinstance(value, BadRow):
            yield value
            continue
        page = Fields(value.content) if isinstance(value.content, dict) else Fields()
        if not isinstance(items := page.get(*_LISTS), list):
            yield _entry(value.content, value.line, "", Fields())
            continue
        if page.get("relations"):
            warn("ignored the graph's relations: only memories are read")
        if page.get("next"):
            warn("this is one page of several: load the later pages too")
        for number, item in enumerate(items, start=1):
            yield _entry(item, value.line, f"item {number}: ", page)


def _entry(item: object, line: int, place: str, page: Fields) -> Entry | BadRow:
    if not isinstance(item, dict):
        return BadRow(line, f"{place}expected a JSON object with a memory")
    fields = Fields(item, metadata_user(item))
    if not fields.has(*_TEXT):
        return BadRow(line, f"{place}memory is missing")
    # mem0 rewrites a memory in place, so its words date from the last update.
    return Entry(line, fields, fields.get("updatedat", "createdat", "timestamp"), place, page)


def _draft(entry: Entry, day_first: bool | None, warn: Warn) -> list[EpisodeDraft]:
    fields = entry.fields
    if fields.get("state") in _STATES[1:] or fields.get("deletedat"):
        warn("left out memories that were deleted, archived or paused")
        return []
    given = fields.get(*_TEXT)
    if not isinstance(given, str) or not (text := clean(given, "memory")):
        raise InputError("memory is empty or not text")
    if fields.get("expirationdate"):
        warn("ignored expiration dates: those memories are kept")
    draft = EpisodeDraft(
        entry.line,
        text,
        key=digest(MEM0, fields.label("id", "createdat"), text),
        speaker=fields.label("actorid")
        or ("assistant" if fields.get("attributedto", "role") == "assistant" else None),
        # A model wrote these, so they do not get the authority of the user's own words.
        source=MEM0,
        at=time_text(entry.time, day_first),
        thread=fields.label("runid", "sessionid"),
        cues=fields.labels("categories"),
    )
    return [draft]


read_mem0 = partial(read_log, _entries, _draft)
