"""The verbs for episodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from doxa.memory.base import Handle
from doxa.model.base import Listing
from doxa.model.enums import Result, Sensitivity, choose
from doxa.model.errors import InputError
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
    ) -> Episode:
        """Appends something that was said or that happened."""
        if isinstance(text, list | Mapping):
            raise InputError("observe takes one turn's text: call it for each message, or use load")
        filed = write_options(source, scope, sensitivity, salience, pin, key)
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
            )
        return Listing(listed)
