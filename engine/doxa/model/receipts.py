"""Signed statements about a tenant, none of which holds any of its content."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

from doxa.model.reports import Problem
from doxa.model.shown import Shown
from doxa.model.signing import canonical
from doxa.model.time import Moment


@dataclass(frozen=True, kw_only=True)
class Signed:
    public_key: str = field(default="", repr=False)
    signature: str = field(default="", repr=False)

    def _message(self) -> bytes:
        values = (getattr(self, each.name) for each in fields(self) if each.name != "signature")
        plain = [str(value) if isinstance(value, Moment) else value for value in values]
        return canonical([type(self).__name__, *plain])


@dataclass(frozen=True, kw_only=True)
class Receipt(Signed, Shown):
    """What an erasure removed, and how far that was checked."""

    id: str
    at: Moment
    erased: list[str]
    redacted: list[str]
    """Records that remain, less the erased words or citations."""
    also_in: list[str]
    """Records that were not asked for, and that say the same thing."""
    verified: bool
    """Whether a search of all that the database keeps found none of the erased text elsewhere."""
    checked: list[str]
    unchecked: list[str]
    """Where erased text may remain without doxa being able to tell."""
    incomplete: list[str]
    """The steps that failed. Calling again, or opening the store again, finishes them."""
    dry_run: bool = False


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Signed):
    """The head of a tenant's log. Kept elsewhere, it shows if the log is later cut or rewritten."""

    number: int
    hash: str
    at: Moment


@dataclass(frozen=True)
class LogEntry:
    """One write, ruling or erasure."""

    number: int
    at: Moment
    verb: str
    ids: tuple[str, ...]
    """For a write of many records, the first hundred."""
    records: int
    """How many more records there were after it."""
    hash: str


@dataclass(frozen=True)
class Verification:
    """Whether the log and the records are as doxa wrote them."""

    entries: int
    records: int
    public_key: str
    problems: list[Problem]

    @property
    def ok(self) -> bool:
        return not self.problems
