"""What `sleep`, `wake`, `related` and `tune` report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from doxa.model.base import Frozen
from doxa.model.enums import MemoryType, Outcome
from doxa.model.extraction import Proposal
from doxa.model.policy import Policy
from doxa.model.recalled import Item
from doxa.model.receipts import Receipt
from doxa.model.records import Digest, Episode, Fact, Procedure
from doxa.model.reports import Problem


@dataclass(frozen=True)
class Proposed:
    """What became of one proposal. A refused one has no `outcome` and no `fact`."""

    episode: str
    proposal: Proposal
    reason: str
    outcome: Outcome | None = None
    fact: Fact | None = None


@dataclass(frozen=True)
class ForgetRequest:
    """A user's words asking for something to be forgotten. Acting on them is up to the caller."""

    episode: str
    text: str


@dataclass(frozen=True)
class SleepReport(Frozen):
    """What `sleep` did or, in a dry run, would do."""

    episodes: int = 0
    """How many were read."""
    accepted: Sequence[Proposed] = ()
    held: Sequence[Proposed] = ()
    refused: Sequence[Proposed] = ()
    failed: Sequence[Problem] = ()
    """Episodes on which the extractor failed. The next `sleep` tries them again."""
    aliases: Sequence[Fact] = ()
    """Near-identical names. They are held until `approve` or `retract` settles them."""
    forget_requests: Sequence[ForgetRequest] = ()
    merged: Sequence[str] = ()
    """The ids of procedures that were copies of others. Episodes are never merged."""
    procedures: Sequence[Procedure] = ()
    digests: Sequence[Digest] = ()
    demoted: Sequence[str] = ()
    quarantined: Sequence[str] = ()
    receipt: Receipt | None = None
    """For the records that were past their quarantine or their retention limit."""
    dry_run: bool = False
    doubts: Sequence[Fact] = ()
    """Suspected endings. Each is a held denial, until `approve` or `retract` settles it."""


@dataclass(frozen=True)
class Wake(Frozen):
    """The opening context of a conversation. `text` is ready for a prompt."""

    role: Sequence[Item]
    constraints: Sequence[Item]
    pinned: Sequence[Item]
    disputes: Sequence[Item]
    preferences: Sequence[Item]
    state: Sequence[Item]
    threads: Sequence[Item]
    patterns: Sequence[Item]
    text: str
    decisions: Sequence[Item] = ()

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Related:
    """One note or episode in a chain."""

    name: str
    role: str
    """How it stands to the one asked about: cause, self, effect or related."""
    weight: float
    record: Episode | Procedure


@dataclass(frozen=True)
class HalfLife:
    """What the feedback on one type of record says of its half-life."""

    type: MemoryType
    feedback: int
    present: timedelta
    proposed: timedelta | None
    reason: str

    def __str__(self) -> str:
        days = (self.proposed or self.present) / timedelta(days=1)
        verb = "change to" if self.proposed else "keep"
        return f"{self.type}: {verb} {days:g} days ({self.feedback:,} judged): {self.reason}"


@dataclass(frozen=True)
class Tuning(Frozen):
    """From `tune`. `policy` is None unless a half-life should change."""

    half_lives: Sequence[HalfLife]
    policy: Policy | None

    def __str__(self) -> str:
        return "\n".join(map(str, self.half_lives))
