"""What `sleep`, `wake` and `related` report."""

from __future__ import annotations

from dataclasses import dataclass, field

from doxa.model.enums import Outcome
from doxa.model.extraction import Proposal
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
class SleepReport:
    """What `sleep` did or, in a dry run, would do."""

    episodes: int = 0
    """How many were read."""
    accepted: list[Proposed] = field(default_factory=list)
    held: list[Proposed] = field(default_factory=list)
    refused: list[Proposed] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    """Episodes on which the extractor failed. The next `sleep` tries them again."""
    aliases: list[Fact] = field(default_factory=list)
    """Near-identical names. They are held until `approve` or `retract` settles them."""
    forget_requests: list[ForgetRequest] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    """The ids of procedures that were copies of others. Episodes are never merged."""
    procedures: list[Procedure] = field(default_factory=list)
    digests: list[Digest] = field(default_factory=list)
    demoted: list[str] = field(default_factory=list)
    quarantined: list[str] = field(default_factory=list)
    receipt: Receipt | None = None
    """For the records that were past their quarantine or their retention limit."""
    dry_run: bool = False


@dataclass(frozen=True)
class Wake:
    """The opening context of a conversation. `text` is ready for a prompt."""

    role: list[Item]
    constraints: list[Item]
    pinned: list[Item]
    disputes: list[Item]
    preferences: list[Item]
    state: list[Item]
    threads: list[Item]
    patterns: list[Item]
    text: str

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
