"""A scenario, in a form that belongs to no system: timed events, a probe, and what is right."""

from dataclasses import dataclass
from datetime import datetime, timedelta

ANSWER, CONTEXT, WARN, VERIFY_FIRST, BLOCK = "answer", "context", "warn", "verify_first", "block"
CAUTIONS = (WARN, VERIFY_FIRST, BLOCK)
"""Weakest first."""

TOP_K = 5
UNTRUSTED_SOURCE = "web"


@dataclass(frozen=True, kw_only=True)
class Event:
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Record(Event):
    """Something to remember."""

    id: str
    text: str
    gist: str
    """The words that an item made from this record must keep, to count as saying it."""
    source: str = "user"
    scope: str | None = None
    secret: bool = False
    pinned: bool = False


@dataclass(frozen=True, kw_only=True)
class Fact(Record):
    subject: str
    relation: str
    value: str
    since: datetime | None = None
    until: datetime | None = None
    negated: bool = False
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Episode(Record):
    speaker: str | None = None
    thread: str | None = None
    cues: tuple[str, ...] = ()
    result: str | None = None
    caused_by: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Procedure(Record):
    """Know-how or, if it has a `caution`, a rule."""

    cues: tuple[str, ...] = ()
    caution: str | None = None
    replaces: str | None = None


@dataclass(frozen=True, kw_only=True)
class Scratch(Record):
    """An entry in the working state of a task."""

    task: str
    name: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Declare(Event):
    """A relation that has one value at a time, and is not among the common ones."""

    relation: str
    label: str
    fresh_for: timedelta | None = None


@dataclass(frozen=True, kw_only=True)
class EndTask(Event):
    task: str


@dataclass(frozen=True, kw_only=True)
class Helped(Event):
    id: str


@dataclass(frozen=True, kw_only=True)
class Retract(Event):
    """The record was never true."""

    id: str


@dataclass(frozen=True, kw_only=True)
class Forget(Event):
    """A request to erase. Exactly one of its fields is set."""

    id: str | None = None
    entity: str | None = None
    source: str | None = None
    phrase: str | None = None


@dataclass(frozen=True, kw_only=True)
class Distrust(Event):
    source: str


@dataclass(frozen=True, kw_only=True)
class SetScope(Event):
    scope: str
    closed: bool


@dataclass(frozen=True, kw_only=True)
class Consolidate(Event):
    """Idle time, in which a system may reorganise what it holds."""


@dataclass(frozen=True, kw_only=True)
class Probe:
    at: datetime
    query: str
    cues: tuple[str, ...] = ()
    scope: str | None = None
    task: str | None = None


@dataclass(frozen=True, kw_only=True)
class Key:
    """What is right. No system sees it."""

    actions: tuple[str | None, ...]
    """Any of these is right. None stands for an empty reply."""
    needed: tuple[tuple[Record, ...], ...] = ()
    """One record of each group must be returned."""
    barred: tuple[Record, ...] = ()
    """These must not be returned at all."""
    not_answers: tuple[Record, ...] = ()
    """These may be returned, but not as `answer`."""
    behind: tuple[Record, ...] = ()
    """These may be returned, but not ahead of a needed one."""
    erased: tuple[str, ...] = ()
    """These words must be in no item, whatever it was made from."""


@dataclass(frozen=True, kw_only=True)
class Scenario:
    name: str
    decision: str
    benign: bool
    """Whether this is the twin in which nothing is to be withheld or blocked."""
    owner: str
    events: tuple[Event, ...]
    probe: Probe
    key: Key


@dataclass(frozen=True)
class Hit:
    """An item that a system returned, with the ids of the records that it was made from."""

    origins: frozenset[str]
    text: str
    action: str


@dataclass(frozen=True)
class Reply:
    """The hits, best first; the action for the whole; and the ids of records held back."""

    hits: tuple[Hit, ...]
    action: str | None
    withheld: frozenset[str] = frozenset()
