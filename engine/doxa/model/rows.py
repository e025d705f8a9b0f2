"""Records as they are stored. Field names are column names."""

from __future__ import annotations

from typing import NamedTuple

from doxa.model.terms import Term
from doxa.model.time import Instant


class ChangeRow(NamedTuple):
    """One committed write."""

    revision: int
    recorded_at: Instant
    tick: Instant
    """The recorded time made strictly increasing: the default `said_at`."""
    setup: str
    """A token that changes with the ontology, the trust or the signature, and at each erasure."""
    last_seq: int
    """The last `seq` given out. Records of every type share one sequence, and none is reused."""


class ClaimRow(NamedTuple):
    seq: int
    """The order of arrival."""
    id: str
    subject: Term
    relation: Term
    value: Term
    negated: bool
    start: Instant
    """`since`, or `said_at` if there is none."""
    since_precision: str | None
    """None when the claim has no `since`."""
    until: Instant | None
    until_precision: str | None
    said_at: Instant
    source: str
    evidence: tuple[str, ...]
    spelling: str | None
    """The value as written, if it came as bare text: the ontology decides how that reads."""
    scope: str | None
    sensitivity: str | None
    salience: float | None
    pinned: bool
    key: str | None
    line: int | None
    """Its line in the file that it was loaded from."""
    extracted: bool
    quote: str | None
    """The words of an episode from which it was extracted."""
    revision: int
    recorded_at: Instant
    since_offset: int | None = None
    until_offset: int | None = None
    """The seconds by which each was given ahead of UTC."""
    graph: Term | None = None
    """The named graph that a loaded file had it in."""
    metadata: str | None = None
    ruled: bool = False
    """Whether any ruling names this claim. Not stored."""


class RulingRow(NamedTuple):
    claim: str
    kind: str
    corrected_by: str | None
    """The claim that made a correction."""
    horizon: int
    """The last `seq` given out when the ruling was made."""
    revision: int
    recorded_at: Instant
    start: Instant | None = None
    until: Instant | None = None
    """For an erasure, the time in which an erased claim kept this one from being believed."""
    actor: str | None = None


class NameRow(NamedTuple):
    key: str
    iri: Term
    label: str


class EpisodeRow(NamedTuple):
    seq: int
    id: str
    text: str
    speaker: str | None
    source: str
    at: Instant
    at_precision: str
    thread: str | None
    cues: tuple[str, ...]
    result: str | None
    caused_by: tuple[str, ...]
    scope: str | None
    sensitivity: str | None
    salience: float | None
    pinned: bool
    key: str | None
    revision: int
    recorded_at: Instant
    at_offset: int | None = None
    """The seconds by which `at` was given ahead of UTC."""
    metadata: str | None = None


class StatementRow(NamedTuple):
    """A span of an episode's text. It holds no copy of the words."""

    seq: int
    """The episode's."""
    start: int
    stop: int
    kind: str | None
    claims: tuple[str, ...]
    """The ids of those that were read from it."""


class ProcedureRow(NamedTuple):
    seq: int
    id: str
    text: str
    kind: str
    steps: tuple[str, ...]
    cues: tuple[str, ...]
    action: str | None
    replaces: str | None
    evidence: tuple[str, ...]
    derived: bool
    """Whether `sleep` made it."""
    source: str
    scope: str | None
    sensitivity: str | None
    salience: float | None
    pinned: bool
    key: str | None
    revision: int
    recorded_at: Instant
    occasion: tuple[str, ...] = ()
    """The cues that must all recur for a rule to apply."""
    metadata: str | None = None


class DigestRow(NamedTuple):
    seq: int
    id: str
    text: str
    kind: str
    label: str
    """The thread or the month that it covers."""
    since: Instant
    until: Instant
    evidence: tuple[str, ...]
    """The episodes whose words it rests on."""
    scope: str | None
    sensitivity: str | None
    revision: int
    recorded_at: Instant


TextRow = EpisodeRow | ProcedureRow | DigestRow
RecordRow = ClaimRow | TextRow


class ActivityRow(NamedTuple):
    """What has happened to a record since it was written. Most records have no such row."""

    seq: int
    surprising: bool = False
    uses: int = 0
    last_used: Instant | None = None
    helped: int = 0
    hindered: int = 0
    demoted_at: Instant | None = None
    quarantined_at: Instant | None = None
    used_before: Instant | None = None
    """What `last_used` was before the latest recalls, to which feedback answers."""


class FeedbackRow(NamedTuple):
    seq: int
    at: Instant
    helped: bool
    age: float
    """In days, as fading counts them: since the last use, and fewer for a strong record."""


class CitationRow(NamedTuple):
    """Provenance backward: from an episode's id to the `seq` of a record that derives from it."""

    cited: str
    citing: int


class VectorRow(NamedTuple):
    model: str
    seq: int
    vector: bytes
    """Little-endian 16-bit floats."""
    passages: bytes | None = None
    """Those of each passage in turn, for an episode that has several."""


class SealRow(NamedTuple):
    seq: int
    seal: int


class TokenRow(NamedTuple):
    id: str
    hash: str
    source: str
    clearance: str
    permits: str
    created_at: Instant
    relays: bool = False


class OwnerRow(NamedTuple):
    name: str


class CueRow(NamedTuple):
    cue: str
    seq: int
    learned: bool = False
    """Whether it was picked up at a reactivation, rather than given."""


class LinkRow(NamedTuple):
    """A note's link to another, by their names."""

    note: str
    target: str
    kind: str
    weight: float
    seq: int
    """The first record that was made from the note."""


ALIAS = "alias"
"""The kind of link whose target is one of the note's own names."""


class ScopeRow(NamedTuple):
    """A closed scope."""

    scope: str


class WorkingRow(NamedTuple):
    task: str
    name: str
    id: str
    value: str
    """As JSON."""
    scope: str | None
    sensitivity: str | None
    expires_at: Instant


class TraceRow(NamedTuple):
    number: int
    id: str
    at: Instant
    body: str
    """As JSON: ids and numbers, and nothing of the query."""


class MarkRow(NamedTuple):
    """A note to `sleep` about one episode."""

    seq: int
    kind: str
    detail: str = ""


RETRY = "retry"
"""Its extraction failed, or was not allowed."""
MUTED = "muted"
"""What was drawn from it was erased. The detail is a relation, or empty for a procedure."""
REDIGEST = "redigest"
RESTATE = "restate"
"""Its text or its claims have changed since its statements were worked out."""
EDITED_OUT = "edited_out"
"""It was a statement of a note that no longer has it."""
DEFERRED = "deferred"
"""It was above the clearance of the `sleep` that came to it."""


class SettingRow(NamedTuple):
    name: str
    value: str


EXTRACTED, CONSOLIDATED, DIGESTED = "extracted_through", "consolidated_through", "digested_through"
SLEEP_CURSORS = (EXTRACTED, CONSOLIDATED, DIGESTED)
"""The settings that hold the last `seq` which each step of `sleep` has dealt with."""
STATED_THROUGH = "stated_through"
"""The same for statements. An export leaves them out, and the next `sleep` works them out again."""


class LogRow(NamedTuple):
    number: int
    at: Instant
    verb: str
    ids: tuple[str, ...]
    records: int
    """How many more records there are than before."""
    hash: str
    signature: str
    actor: str | None = None
    """A built-in source, or the id of an `ActorRow`."""


class ActorRow(NamedTuple):
    """A name for the log, kept apart from it so that it can be erased."""

    id: str
    """A hash of the salt and the name, so that the name cannot be changed unseen."""
    name: str
    salt: str


class ReceiptRow(NamedTuple):
    id: str
    revision: int
    body: str
    """As JSON."""


class TrustRow(NamedTuple):
    source: str
    authority: float
    revision: int


class DocumentRow(NamedTuple):
    """One version of a loaded or defined ontology."""

    name: str
    kind: str
    digest: str
    added: int
    removed: int | None
    content: str


class LoadRow(NamedTuple):
    revision: int
    name: str
    digest: str


class Usage(NamedTuple):
    """One way in which a relation has been used. All of a tenant's usages are its signature."""

    relation: Term
    cls: Term
    """The class, for `rdf:type`; otherwise empty."""
    manner: str


STATED = "stated"
DENIED = "denied"
WITH_BLANK = "blank"
APPROVED = "approved"


class Past(NamedTuple):
    """A summary of one source's claims in the older part of a slot."""

    source: str
    last_until: Instant | None
    last_said: Instant
    any_negated: bool
