"""A brute-force model of what one relation's claims make believed.

It shares no code with the engine. Every rule is a statement about a pair of claims, tried on all
pairs, so that it can be checked by reading.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

ALWAYS = datetime.min.replace(tzinfo=UTC)
NEVER = datetime.max.replace(tzinfo=UTC)

AUTHORITY = {"user": 1.0, "system": 0.9, "agent": 0.6, "web": 0.2}
OTHER_AUTHORITY = 0.5
FLOOR = 0.4


@dataclass(frozen=True)
class Claim:
    subject: str
    value: str
    said_at: datetime
    since: datetime | None = None
    until: datetime | None = None
    negated: bool = False
    source: str = "user"


class Model:
    def __init__(self, *, functional=False, inverse_functional=False, timeless=False):
        self.functional = functional
        self.inverse_functional = inverse_functional
        self.timeless = timeless
        self.authorities = dict(AUTHORITY)
        self.aliases = {}
        self.step = 0
        self.recorded = {}  # claim -> step
        self.approved = {}  # claim -> step
        self.retracted = set()

    # What can be put on record.

    def remember(self, claim):
        self.step += 1
        self.recorded[claim] = self.step

    def approve(self, claim):
        self.step += 1
        self.approved[claim] = self.step

    def retract(self, claim):
        self.retracted.add(claim)

    def trust(self, source, authority):
        self.authorities[source] = authority

    def alias(self, name, other):
        """Make `name` another spelling of `other`, which must not be an alias itself."""
        self.aliases[name] = other

    # One claim.

    def entity(self, name):
        return self.aliases.get(name, name)

    def statement(self, claim):
        return self.entity(claim.subject), self.entity(claim.value), claim.negated

    def authority(self, claim):
        return self.authorities.get(claim.source, OTHER_AUTHORITY)

    def counts(self, claim):
        trusted = self.authority(claim) >= FLOOR or claim in self.approved
        return trusted and claim not in self.retracted

    def start(self, claim):
        return ALWAYS if self.timeless else claim.since or claim.said_at

    # Two claims.

    def clash(self, one, other):
        """Whether two statements cannot both hold."""
        (subject, value, negated), (other_subject, other_value, other_negated) = one, other
        if (subject, value) == (other_subject, other_value):
            return negated != other_negated
        if negated or other_negated:
            return False
        return (self.functional and subject == other_subject) or (
            self.inverse_functional and value == other_value
        )

    def rivals(self, claim, other):
        return self.clash(self.statement(claim), self.statement(other))

    def approved_over(self, claim, rival):
        approval = self.approved.get(claim, 0)
        return approval > self.recorded[rival] and approval > self.approved.get(rival, 0)

    def outranks(self, claim, rival):
        if self.approved_over(rival, claim):
            return False
        return self.approved_over(claim, rival) or self.authority(claim) > self.authority(rival)

    def succeeds(self, rival, claim):
        """An open claim lasts until a later-starting rival of no less authority."""
        return (
            claim.until is None
            and self.start(rival) > self.start(claim)
            and self.rivals(claim, rival)
            and not self.outranks(claim, rival)
        )

    def yields(self, claim, rival):
        """An undated claim gives way to an open rival of no less authority, said later."""
        return (
            claim.since is None
            and rival.until is None
            and rival.said_at > claim.said_at
            and self.rivals(claim, rival)
            and not self.outranks(claim, rival)
        )

    def closes(self, closer, claim):
        """An `until` also ends the open claims that say the same thing."""
        if closer.until is None or claim.until is not None:
            return False
        if self.statement(closer) != self.statement(claim):
            return False
        strong_enough = (
            self.authority(closer) >= self.authority(claim)
            or self.approved.get(closer, 0) > self.recorded[claim]
        )
        undated = closer.since is None and claim.since is None
        earlier = self.start(claim) < closer.until or (undated and claim.said_at < closer.said_at)
        return strong_enough and earlier

    def beats(self, claim, rival):
        """More authority wins, then the later start."""
        if self.outranks(rival, claim):
            return False
        return self.outranks(claim, rival) or self.start(claim) > self.start(rival)

    # All the claims.

    def lives(self):
        """The half-open interval in which each claim is live."""
        counted = [claim for claim in self.recorded if self.counts(claim)]
        if self.timeless:
            return dict.fromkeys(counted, (ALWAYS, NEVER))
        started = [
            claim
            for claim in counted
            if self.start(claim) < (claim.until or NEVER)
            and not any(
                self.yields(claim, rival) and self.start(rival) <= self.start(claim)
                for rival in counted
            )
        ]
        lives = {}
        for claim in started:
            ends = [claim.until or NEVER]
            ends += [self.start(rival) for rival in started if self.succeeds(rival, claim)]
            ends += [self.start(rival) for rival in started if self.yields(claim, rival)]
            ends += [closer.until for closer in counted if self.closes(closer, claim)]
            lives[claim] = (self.start(claim), min(ends))
        return lives

    def believed(self, lives, at):
        """The (subject, value, negated) statements believed at one instant."""
        live = [claim for claim, (start, end) in lives.items() if start <= at < end]
        return {
            self.statement(claim)
            for claim in live
            if all(self.beats(claim, rival) for rival in live if self.rivals(claim, rival))
        }

    def verdict(self, believed, subject, value, negated):
        positive = (self.entity(subject), self.entity(value), False)
        if positive in believed:
            return "contradiction" if negated else "consistent"
        if any(self.clash(positive, statement) for statement in believed):
            return "consistent" if negated else "contradiction"
        return "unknown"
