"""The working state of one task."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from datetime import timedelta
from typing import Any, Self

from doxa.model.enums import MemoryType
from doxa.model.errors import UsageError
from doxa.model.recalled import Recall
from doxa.model.records import Working
from doxa.model.rows import WorkingRow
from doxa.model.terms import new_id, require_text
from doxa.model.time import TimeLike, microseconds
from doxa.records import working
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import WriteOptions, texts
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer


@releasing_turns
class Task(MutableMapping[str, Any]):
    """A mapping from text to JSON values, from `Memory.task`. It is emptied when its block ends.

    Each value is stored when it is set, so changing a list or a dict in place changes nothing.
    """

    def __init__(
        self,
        access: Access,
        recall: Callable[..., Recall],
        name: str,
        life: timedelta,
        write_options: WriteOptions,
    ) -> None:
        self._access, self._recall, self._name, self._life = access, recall, name, life
        self._scope, self._level = write_options.scope, write_options.sensitivity
        self._ended = False

    @property
    def name(self) -> str:
        return self._name

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        max_tokens: int | None = None,
        cues: Iterable[str] = (),
        at: TimeLike | None = None,
        types: Iterable[MemoryType | str] | None = None,
        frozen: bool = False,
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> Recall:
        """As `Memory.recall`, with this task's state among the items and its name as a cue."""
        from doxa.recall.candidates.working import as_items

        state = as_items(self._state(), require_text(query, "query"))
        marks = (*texts(cues, "cues"), self.name)
        scope = scope or self._scope
        return self._recall(query, k, max_tokens, marks, at, types, frozen, scope, where, state)

    def __enter__(self) -> Self:
        self._ended = False
        return self

    def __exit__(self, *details: object) -> None:
        self._ended = True
        self._end()

    def __getitem__(self, key: str) -> Any:
        for entry in self._state(require_text(key, "key")):
            return entry.value
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        if self._ended:
            raise UsageError(
                f"The task {self.name!r} has ended. Start it again with memory.task()."
            )
        self._put(key, value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._drop(key)

    def __iter__(self) -> Iterator[str]:
        return (entry.name for entry in self._state())

    def __len__(self) -> int:
        return len(self._state())

    def __repr__(self) -> str:
        return f"<Task {self.name!r}>"

    def _end(self) -> None:
        if not self._access.read_only:
            with Writer(self._access, "end a task") as writer:
                working.drop(writer, self.name)

    def _put(self, key: str, value: Any) -> None:
        name, stored = require_text(key, "key"), working.as_json(value)
        with Writer(self._access, "keep working state") as writer:
            expiry = writer.now + microseconds(self._life)
            row = WorkingRow(self.name, name, new_id("w"), stored, self._scope, self._level, expiry)
            working.put(writer, row)

    def _drop(self, key: str) -> None:
        with Writer(self._access, "change working state") as writer:
            working.drop(writer, self.name, key)

    def _state(self, name: str | None = None) -> list[Working]:
        with Snapshot(self._access) as snapshot:
            return working.state(snapshot, self.name, name)
