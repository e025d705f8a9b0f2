"""Signed statements about a tenant, none of which holds any of its content."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from doxa.model.base import Frozen, Shown
from doxa.model.reports import Findings, Problem
from doxa.model.signing import canonical, filled
from doxa.model.time import Moment


@dataclass(frozen=True, kw_only=True)
class Signed:
    public_key: str = field(default="", repr=False)
    signature: str = field(default="", repr=False)

    def _message(self) -> bytes:
        """Users keep these for good, so a field that is added must be empty by default."""
        return canonical([type(self).__name__, filled(self._plain() | {"signature": None})])

    def _plain(self) -> dict[str, object]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: str(v) if isinstance(v, Moment) else v for name, v in values.items()}


@dataclass(frozen=True, kw_only=True)
class Receipt(Signed, Shown, Frozen):
    """What an erasure removed, and how far that was checked."""

    id: str
    tenant_seal: str
    """Stands for the tenant's name, which only the store's key can match it to."""
    at: Moment
    erased: Sequence[str]
    redacted: Sequence[str]
    """Records that remain, less the erased words or citations."""
    also_in: Sequence[str]
    """Records that stay, and that say the same thing or may be about what was erased."""
    verified: bool
    """Whether a search of all that the database keeps found none of the erased text elsewhere."""
    checked: Sequence[str]
    unchecked: Sequence[str]
    """Where erased text may remain without doxa being able to tell."""
    incomplete: Sequence[str]
    """The steps that failed. Calling again, or opening the store again, finishes them."""
    dry_run: bool = False
    why: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """For each id in `erased`, `redacted` and `also_in`, the reason that it is there."""

    def __str__(self) -> str:
        counts = f"{len(self.erased):,} erased, {len(self.redacted):,} redacted"
        standing = "a dry run" if self.dry_run else "verified" if self.verified else "not verified"
        also = f", and {len(self.also_in):,} more may say the same" if self.also_in else ""
        return "\n".join((f"Receipt {self.id}, {standing}: {counts}{also}", *self.incomplete))


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Signed):
    """The head of a tenant's log. Kept elsewhere, it shows if the log is later cut or rewritten."""

    number: int
    hash: str
    at: Moment


@dataclass(frozen=True)
class LogEntry(Frozen):
    """One write, ruling or erasure."""

    number: int
    at: Moment
    verb: str
    ids: Sequence[str]
    """For a write of many records, the first hundred."""
    records: int
    """How many more records there were after it."""
    hash: str
    actor: str | None = None
    """Who acted. It is None in an entry from before that was recorded."""


@dataclass(frozen=True)
class Verification(Findings, Frozen):
    """Whether the log and the records are as doxa wrote them."""

    entries: int
    records: int
    public_key: str
    problems: Sequence[Problem]

    @property
    def ok(self) -> bool:
        return not self.problems
