"""The stored format. Version N is what the first N migrations make; released ones never change."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from doxa.model.errors import FormatError
from doxa.storage.backend import Transaction

_FORMAT_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) {clustered};
CREATE TABLE changes (
    revision {serial}, recorded_at BIGINT NOT NULL, tick BIGINT NOT NULL, setup TEXT NOT NULL,
    last_seq BIGINT NOT NULL
);
CREATE TABLE names (key TEXT PRIMARY KEY, iri TEXT NOT NULL, label TEXT NOT NULL) {clustered};
CREATE UNIQUE INDEX names_by_iri ON names (iri);
CREATE TABLE claims (
    seq {serial}, id TEXT NOT NULL, subject TEXT NOT NULL, relation TEXT NOT NULL,
    value TEXT NOT NULL, lexical TEXT, datatype TEXT, negated SMALLINT NOT NULL,
    start BIGINT NOT NULL, since_precision TEXT, until BIGINT, until_precision TEXT,
    said_at BIGINT NOT NULL, source TEXT NOT NULL, evidence TEXT, spelling TEXT, scope TEXT,
    sensitivity TEXT, salience DOUBLE PRECISION, pinned SMALLINT NOT NULL, key TEXT, line BIGINT,
    extracted SMALLINT NOT NULL, quote TEXT, revision BIGINT NOT NULL, recorded_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX claims_by_id ON claims (id);
CREATE UNIQUE INDEX claims_by_key ON claims (key) WHERE key IS NOT NULL;
CREATE INDEX claims_by_slot ON claims (subject, relation, start);
CREATE INDEX claims_by_value ON claims (relation, value, subject);
CREATE INDEX pinned_claims ON claims (seq) WHERE pinned = 1;
CREATE TABLE citations (cited TEXT, citing BIGINT, PRIMARY KEY (cited, citing)) {clustered};
CREATE TABLE rulings (
    claim TEXT NOT NULL, kind TEXT NOT NULL, corrected_by TEXT, horizon BIGINT NOT NULL,
    revision BIGINT NOT NULL, recorded_at BIGINT NOT NULL, start BIGINT, until BIGINT
);
CREATE INDEX rulings_by_claim ON rulings (claim);
CREATE INDEX rulings_by_revision ON rulings (revision);
CREATE TABLE signature (
    relation TEXT, cls TEXT, manner TEXT, PRIMARY KEY (relation, cls, manner)
) {clustered};
CREATE TABLE trust (
    source TEXT NOT NULL, authority DOUBLE PRECISION NOT NULL, revision BIGINT NOT NULL
);
CREATE TABLE documents (
    name TEXT NOT NULL, kind TEXT NOT NULL, digest TEXT NOT NULL, added BIGINT NOT NULL,
    removed BIGINT, content TEXT NOT NULL
);
CREATE TABLE loads (revision BIGINT NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE episodes (
    seq {serial}, id TEXT NOT NULL, text TEXT NOT NULL, speaker TEXT, source TEXT NOT NULL,
    at BIGINT NOT NULL, at_precision TEXT NOT NULL, thread TEXT, cues TEXT, result TEXT,
    caused_by TEXT, scope TEXT, sensitivity TEXT, salience DOUBLE PRECISION,
    pinned SMALLINT NOT NULL, key TEXT, revision BIGINT NOT NULL, recorded_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX episodes_by_id ON episodes (id);
CREATE UNIQUE INDEX episodes_by_key ON episodes (key) WHERE key IS NOT NULL;
CREATE INDEX episodes_by_time ON episodes (at, seq);
CREATE INDEX episodes_by_thread ON episodes (thread, at, seq);
CREATE INDEX pinned_episodes ON episodes (seq) WHERE pinned = 1;
CREATE INDEX episodes_by_source ON episodes (source, recorded_at);
CREATE INDEX episodes_with_results ON episodes (seq) WHERE result IS NOT NULL;
CREATE TABLE procedures (
    seq {serial}, id TEXT NOT NULL, text TEXT NOT NULL, kind TEXT NOT NULL, steps TEXT, cues TEXT,
    action TEXT, replaces TEXT, evidence TEXT, derived SMALLINT NOT NULL, source TEXT NOT NULL,
    scope TEXT, sensitivity TEXT, salience DOUBLE PRECISION, pinned SMALLINT NOT NULL, key TEXT,
    revision BIGINT NOT NULL, recorded_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX procedures_by_id ON procedures (id);
CREATE UNIQUE INDEX procedures_by_key ON procedures (key) WHERE key IS NOT NULL;
CREATE INDEX procedures_by_predecessor ON procedures (replaces) WHERE replaces IS NOT NULL;
CREATE TABLE digests (
    seq {serial}, id TEXT NOT NULL, text TEXT NOT NULL, kind TEXT NOT NULL, label TEXT NOT NULL,
    since BIGINT NOT NULL, until BIGINT NOT NULL, evidence TEXT, scope TEXT, sensitivity TEXT,
    revision BIGINT NOT NULL, recorded_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX digests_by_id ON digests (id);
CREATE INDEX digests_by_label ON digests (kind, label);
CREATE TABLE cues (
    cue TEXT, seq BIGINT, learned SMALLINT NOT NULL, PRIMARY KEY (cue, seq)
) {clustered};
CREATE INDEX cues_by_record ON cues (seq);
CREATE TABLE links (
    note TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL,
    weight DOUBLE PRECISION NOT NULL, seq BIGINT NOT NULL
);
CREATE INDEX links_by_note ON links (note);
CREATE TABLE heat (
    seq {serial}, surprising SMALLINT NOT NULL, uses BIGINT NOT NULL, last_used BIGINT,
    helped BIGINT NOT NULL, hindered BIGINT NOT NULL, demoted_at BIGINT, quarantined_at BIGINT
);
CREATE TABLE closed_scopes (scope TEXT PRIMARY KEY) {clustered};
CREATE TABLE working (
    task TEXT, name TEXT, id TEXT NOT NULL, value TEXT NOT NULL, scope TEXT, sensitivity TEXT,
    expires_at BIGINT NOT NULL, PRIMARY KEY (task, name)
);
CREATE TABLE traces (number {serial}, id TEXT NOT NULL, at BIGINT NOT NULL, body TEXT NOT NULL);
CREATE TABLE vectors (
    model TEXT NOT NULL, seq BIGINT NOT NULL, vector {blob} NOT NULL, PRIMARY KEY (model, seq)
);
CREATE TABLE marks (
    seq BIGINT, kind TEXT, detail TEXT, PRIMARY KEY (kind, seq, detail)
) {clustered};
CREATE TABLE log (
    number {serial}, at BIGINT NOT NULL, verb TEXT NOT NULL, ids TEXT, records BIGINT NOT NULL,
    hash TEXT NOT NULL, signature TEXT NOT NULL
);
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, id TEXT NOT NULL, source TEXT NOT NULL, clearance TEXT NOT NULL,
    permits TEXT NOT NULL, created_at BIGINT NOT NULL
);
CREATE TABLE seals (seq {serial}, seal BIGINT NOT NULL);
{words}
"""


_FORMAT_2 = """
ALTER TABLE log ADD COLUMN actor TEXT;
ALTER TABLE rulings ADD COLUMN actor TEXT;
ALTER TABLE episodes ADD COLUMN at_offset BIGINT;
ALTER TABLE claims ADD COLUMN since_offset BIGINT;
ALTER TABLE claims ADD COLUMN until_offset BIGINT;
ALTER TABLE claims ADD COLUMN graph TEXT;
ALTER TABLE procedures ADD COLUMN occasion TEXT;
ALTER TABLE claims ADD COLUMN metadata TEXT;
ALTER TABLE episodes ADD COLUMN metadata TEXT;
ALTER TABLE procedures ADD COLUMN metadata TEXT;
ALTER TABLE tokens ADD COLUMN relays SMALLINT NOT NULL DEFAULT 0;
ALTER TABLE heat ADD COLUMN used_before BIGINT;
CREATE TABLE feedback (
    seq BIGINT NOT NULL, at BIGINT NOT NULL, helped SMALLINT NOT NULL, age DOUBLE PRECISION NOT NULL
);
CREATE INDEX feedback_by_record ON feedback (seq);
CREATE TABLE owners (name TEXT NOT NULL);
ALTER TABLE vectors ADD COLUMN passages {blob};
CREATE TABLE statements (
    seq BIGINT, start BIGINT, stop BIGINT NOT NULL, kind TEXT, claims TEXT, PRIMARY KEY (seq, start)
) {clustered};
CREATE TABLE actors (id TEXT PRIMARY KEY, name TEXT NOT NULL, salt TEXT NOT NULL);
CREATE INDEX actors_by_name ON actors (name);
CREATE TABLE receipts (id TEXT PRIMARY KEY, revision BIGINT NOT NULL, body TEXT NOT NULL)
"""


def _run(script: str, db: Transaction) -> None:
    for statement in script.format_map(db.types).split(";"):
        db.execute(statement)


MIGRATIONS: Sequence[Callable[[Transaction], None]] = [
    partial(_run, script) for script in (_FORMAT_1, _FORMAT_2)
]


def is_current(version: int, place: str) -> bool:
    if version > len(MIGRATIONS):
        raise FormatError(
            f"{place} is in format {version}, which is newer than this release of doxa knows "
            f"(format {len(MIGRATIONS)}). Upgrade doxa to open it. Nothing was changed."
        )
    return version == len(MIGRATIONS)


def migrate(db: Transaction, version: int, place: str) -> int:
    """Brings a tenant up to date and gives the new version. The caller holds the write lock."""
    if not is_current(version, place):
        for migration in MIGRATIONS[version:]:
            migration(db)
    return len(MIGRATIONS)
