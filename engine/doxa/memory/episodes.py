"""The verbs for episodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from doxa.memory.base import Handle
from doxa.model.base import Listing
from doxa.model.enums import Result, Sensitivity, choose
from doxa.model.errors import InputError
from doxa.model.metadata import as_stored
from doxa.model.records import Episode
from doxa.model.time import TimeLike, parse_instant
from doxa.records import episodes
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import optional_text, require_count, texts, write_options
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


@releasing_turns
class Episodes(Handle):
    def observe(
        self,
        text: str,
        *,
        speaker: str | None = None,
        source: str = "user",
        at: TimeLike | None = None,
        thread: str | None = None,
        cues: Iterable[str] = (),
        result: Result | str | None = None,
        caused_by: Iterable[Episode | str] = (),
        key: str | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Episode:
        """Appends something that was said or that happened."""
        if isinstance(text, list | Mapping):
            raise InputError("observe takes one turn's text: for messages, use observe_all")
        filed = write_options(source, scope, sensitivity, salience, pin, key, metadata)
        with Writer(self._access, "observe", source=filed.source) as writer:
            draft = episodes.draft_episode(
                writer,
                text,
                filed,
                speaker=speaker,
                at=at,
                thread=thread,
                cues=cues,
                result=result,
                caused_by=caused_by,
            )
            return episodes.observe(writer, draft)

    def observe_all(
        self,
        messages: Iterable[object],
        *,
        thread: str | None = None,
        at: TimeLike | None = None,
        roles: Mapping[str, str] | None = None,
        source: str | None = None,
        cues: Iterable[str] = (),
        key: str | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> list[Episode]:
        """Appends the messages of a chat API in one transaction, or else none of them.

        The role sets the source, which `roles` can change: only the user's words are `user`.
        With a `source`, no message has more authority than that.
        System prompts and tool calls are left out. With a `key`, a retry stores nothing, and a
        conversation that has grown adds only its new turns.
        """
        from doxa.ingest.chats.lists import observe_messages

        filed = write_options(
            "user" if source is None else source, scope, sensitivity, salience, pin, key, metadata
        )
        marks = texts(cues, "cues")
        with Writer(self._access, "observe", source=filed.source) as writer:
            return Listing(observe_messages(writer, messages, filed, roles, thread, at, marks))

    def episodes(
        self,
        *,
        since: TimeLike | None = None,
        until: TimeLike | None = None,
        cues: Iterable[str] = (),
        result: Result | str | None = None,
        thread: str | None = None,
        scope: str | None = None,
        limit: int = 100,
        where: Mapping[str, Any] | None = None,
    ) -> list[Episode]:
        """The latest `limit` episodes that meet every condition, oldest first."""
        with Snapshot(self._access) as snapshot:
            listed = episodes.listing(
                snapshot,
                since=parse_instant(since, "since"),
                until=parse_instant(until, "until"),
                cues=texts(cues, "cues"),
                result=None if result is None else choose(Result, result, "result"),
                thread=optional_text(thread, "thread"),
                scope=optional_text(scope, "scope"),
                limit=require_count(limit, "limit"),
                where=as_stored(where, "where"),
            )
        return Listing(listed)
