"""What the steps of one `sleep` have done so far."""

from __future__ import annotations

from dataclasses import dataclass, field

from doxa.model.consolidation import ForgetRequest, Proposed
from doxa.model.records import Digest, Fact, Procedure
from doxa.model.reports import Problem


@dataclass
class Tally:
    """Each list becomes the field of that name in the `SleepReport`."""

    accepted: list[Proposed] = field(default_factory=list)
    held: list[Proposed] = field(default_factory=list)
    refused: list[Proposed] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    aliases: list[Fact] = field(default_factory=list)
    forget_requests: list[ForgetRequest] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    procedures: list[Procedure] = field(default_factory=list)
    digests: list[Digest] = field(default_factory=list)
    demoted: list[str] = field(default_factory=list)
    quarantined: list[str] = field(default_factory=list)
