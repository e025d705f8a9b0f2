"""One run of one verb: the store and tenant that it works on, and how it answers."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import doxa
from doxa.cli import output

_Record = TypeVar("_Record")
_MOST_TENANTS_NAMED = 10


class Use(Enum):
    READ = auto()
    CHANGE = auto()
    CREATE = auto()


class Call:
    """The store is opened when a verb first asks for it, so bad arguments create nothing."""

    def __init__(self, use: Use, *, location: str, tenant: str, clearance: str, json: bool) -> None:
        self._use, self._location, self._tenant, self._clearance = use, location, tenant, clearance
        self.json = json
        self._found_records = False

    @cached_property
    def store(self) -> doxa.Store:
        folder = Path(self._location).expanduser()
        if self._use is not Use.CREATE and not folder.exists():
            raise doxa.NotFoundError(
                f"There is no store at {folder.absolute()}. Name one with --store or DOXA_STORE, "
                "or start one with `doxa remember` or `doxa load`."
            )
        return doxa.open(self._location)

    @cached_property
    def memory(self) -> doxa.Memory:
        read_only = self._use is Use.READ
        return self.store.memory(self._tenant, clearance=self._clearance, read_only=read_only)

    def show(self, record: _Record, view: Callable[[_Record], None]) -> None:
        """Prints the answer: as JSON if that was asked for, or else through its view."""
        listed = getattr(record, "facts", record)
        self._found_records = isinstance(listed, list | tuple) and any(
            hasattr(each, "id") for each in listed
        )
        if self.json:
            output.json(doxa.as_json(record))
        else:
            view(record)

    def done(self, message: str, **details: object) -> None:
        """The answer of a verb whose API call returns nothing."""
        self.show(details, lambda _: output.line(message))

    def note(self, message: str) -> None:
        output.note(message, self.json)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if "store" not in vars(self):
            return
        with self.store:
            # Listing the tenants opens each of them, so it is skipped when the answer shows one.
            in_doubt = self._use is not Use.CREATE and not self._found_records
            if in_doubt and "memory" in vars(self) and kind in (None, doxa.NotFoundError):
                self._note_missing_tenant()

    def _note_missing_tenant(self) -> None:
        try:
            names = self.store.tenants()
        except doxa.StorageError as error:
            # One tenant's damaged file must not take the answer away from another.
            self.note(f"The store's tenants cannot be listed. {error}")
            return
        if self._tenant not in names:
            named = ", ".join(map(repr, names[:_MOST_TENANTS_NAMED])) or "none"
            if (more := len(names) - _MOST_TENANTS_NAMED) > 0:
                named += f" and {more:,} more (see `doxa tenants`)"
            self.note(f"This store has no tenant {self._tenant!r}. It has {named}.")
