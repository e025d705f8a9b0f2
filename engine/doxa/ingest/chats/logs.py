"""Reads a JSON log twice: first for faults of the whole file, then for its drafts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from doxa.ingest.columns import Record
from doxa.ingest.content import (
    File,
)
from doxa.ingest.drafts import BadRow, EpisodeDraft, unless_all_bad
from doxa.ingest.encoding import open_text
from doxa.ingest.json_entries import Fields, as_json, json_values
from doxa.ingest.json_stream import Value
from doxa.ingest.notices import NO_AUTHORITY, Advance, Warn, errors_naming, once, tracked
from doxa.ingest.tables.facts import settle_day_first
from doxa.model.errors import InputError, LoadError

_USERS_SHOWN = 5


class Entry(NamedTuple):
    """A message or a memory, not yet interpreted."""

    line: int
    fields: Fields
    time: object
    place: str = ""
    """Where it is in the value that starts on its line, such as "item 3: "."""
    conversation: Fields = Fields()
    """What its container says of all its entries."""
    group: int = 0
    """The same for the entries of one container."""


def read_log(
    split: Callable[[Iterable[Value | BadRow], Warn], Iterator[Entry | BadRow]],
    draft: Callable[[Entry, bool | None, Warn], list[EpisodeDraft]],
    path: File,
    *,
    user: str | None = None,
    day_first: bool | None = None,
    progress: Advance | None = None,
    warn: Warn | None = None,
    survey: Callable[[Entry], None] | None = None,
) -> Iterator[EpisodeDraft | BadRow]:
    """The drafts of a log, in its order. One with several `user_id`s needs `user`.

    `survey` is shown every entry before the first is drafted.
    """
    warn_once, users = once(warn, f"{path.name}: "), set[str]()
    with open_text(path, warn=warn) as stream:
        with errors_naming(path):
            entries = unless_all_bad(split(json_values(stream), warn_once), "No entry can be read")
            day_first = settle_day_first(_times(entries, user, users, survey), day_first)
            _require_one_user(users, user)
        stream.seek(0)
        for entry in tracked(split(json_values(stream), warn_once), stream, progress):
            if isinstance(entry, BadRow):
                yield entry
            elif len(users) <= 1 or _owner(entry) == user:
                if entry.fields.has("authority") or entry.conversation.has("authority"):
                    warn_once(NO_AUTHORITY)
                try:
                    yield from draft(entry, day_first, warn_once)
                except InputError as error:
                    yield BadRow(entry.line, f"{entry.place}{error}")
            elif _owner(entry) is None:
                warn_once("left out entries with no user_id, since the file has several users")


def metadata_user(item: dict[str, object]) -> dict[str, object]:
    """The `user_id` in an entry's metadata, as a field of its own."""
    metadata = item.get("metadata")
    return {"userid": Fields(metadata).get("userid")} if isinstance(metadata, dict) else {}


def _owner(entry: Entry) -> str | None:
    for fields in (entry.fields, entry.conversation):
        if (owner := fields.get("userid")) is not None:
            return owner if isinstance(owner, str) else as_json(owner)
    return None


def _times(
    entries: Iterable[Entry | BadRow],
    user: str | None,
    users: set[str],
    survey: Callable[[Entry], None] | None,
) -> Iterator[Record]:
    """The written times of the entries to load. It adds each `user_id` to `users`."""
    for entry in entries:
        if isinstance(entry, Entry):
            if survey:
                survey(entry)
            if (owner := _owner(entry)) is not None:
                users.add(owner)
            if user is None or owner in (user, None):
                yield Record(entry.line, {"said_at": entry.time})


def _require_one_user(users: set[str], user: str | None) -> None:
    shown = ", ".join(f"{name!r:.60}" for name in sorted(users)[:_USERS_SHOWN])
    if len(users) > _USERS_SHOWN:
        shown += " and others"
    if user is None and len(users) > 1:
        raise LoadError(
            f"it has {len(users)} user_ids ({shown}), and one memory is for one user. "
            "Pick one with user="
        )
    if user is not None and user not in users:
        raise LoadError(f"no entry has the user_id {user!r} (found {shown or 'none'})")
