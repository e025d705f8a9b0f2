"""Carries out an erasure plan in one write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from doxa.erasure.leftovers import drop_leftovers
from doxa.erasure.mentions import candidates
from doxa.erasure.ontologies import strike_from_documents
from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan, is_derived
from doxa.erasure.suppression import keep_beliefs_suppressed
from doxa.erasure.versions import keep_versions_suppressed, relink_versions
from doxa.integrity.seals import records_at
from doxa.model.rows import (
    MUTED,
    REDIGEST,
    RETRY,
    ClaimRow,
    DigestRow,
    EpisodeRow,
    MarkRow,
    ProcedureRow,
    RecordRow,
)
from doxa.records.episodes import insert_episodes
from doxa.records.ontologies import drop_unused_signature
from doxa.records.procedures import insert_procedures
from doxa.sleep.progress import EXTRACTED, cursor
from doxa.storage import tables
from doxa.storage.backend import Transaction
from doxa.storage.claims import delete_claims
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def remove(writer: Writer, plan: ErasurePlan) -> list[str]:
    """Gives the text that went with the records, such as names that nothing uses any longer."""
    erased, redacted = list(plan.erased.values()), list(plan.redacted.values())
    procedures = [row for row in erased if isinstance(row, ProcedureRow)]
    tables.MARKS.insert_new(writer.db, [*_marks_on_evidence(writer, plan), *_mutings(writer, plan)])
    reworded = records_at(writer, list(plan.redacted))
    rewrite_records(writer, redacted)
    _drop_vectors(writer.db, redacted)
    relink_versions(writer, procedures)
    delete_records(writer, erased)
    tables.RULINGS.delete(writer.db, "claim", (row.id for row in erased))
    leftovers = drop_leftovers(writer, plan, reworded)
    ontology_changed = strike_from_documents(writer, plan.mentions)
    drop_unused_signature(writer)
    # Until this write commits, a reader still sees the tenant as it was.
    with Snapshot(writer.access) as before:
        claims = [row for row in erased if isinstance(row, ClaimRow)]
        keep_beliefs_suppressed(writer, before, claims, ontology_changed)
        keep_versions_suppressed(writer, before, procedures)
    writer.renew_epoch()
    return leftovers


def delete_records(writer: Writer, rows: Sequence[RecordRow]) -> None:
    db, seqs = writer.db, {row.seq for row in rows}
    _unstore(writer, rows)
    _drop_vectors(db, rows)
    for name in ("cues", "heat", "seals"):
        db.executemany(f"DELETE FROM {name} WHERE seq = ?", [(seq,) for seq in seqs])
    if any(isinstance(row, EpisodeRow | ProcedureRow) for row in rows):
        # Neither has an index by record, so each is read once instead of once for every row.
        for table in (tables.LINKS, tables.MARKS):
            table.delete(db, "seq", seqs & {row.seq for row in table.select(db)})
    writer.removed += sum(seq <= writer.previous.last_seq for seq in seqs)
    writer.logged += (row.id for row in rows)
    writer.changed = True


def rewrite_records(writer: Writer, rows: Sequence[RecordRow]) -> None:
    """Stores new versions of records in place of the old."""
    db, seqs = writer.db, [row.seq for row in rows]
    _unstore(writer, records_at(writer, seqs))
    db.executemany("DELETE FROM cues WHERE seq = ? AND learned = 0", [(seq,) for seq in seqs])
    writer.add_claims([row for row in rows if isinstance(row, ClaimRow)])
    insert_episodes(writer, [row for row in rows if isinstance(row, EpisodeRow)])
    insert_procedures(writer, [row for row in rows if isinstance(row, ProcedureRow)])
    writer.altered.update(seqs)
    writer.logged += (row.id for row in rows)
    writer.changed = True


def _unstore(writer: Writer, rows: Sequence[RecordRow]) -> None:
    db = writer.db
    delete_claims(db, [row for row in rows if isinstance(row, ClaimRow)])
    for table in tables.TEXT_TABLES:
        own = [row for row in rows if isinstance(row, table.row)]
        table.delete(db, "seq", (row.seq for row in own))
        db.drop_words(row.seq for row in own)
        citations = [(id, row.seq) for row in own for id in _cited_by(row)]
        db.executemany("DELETE FROM citations WHERE cited = ? AND citing = ?", citations)
    writer.forget_lookups()


def _cited_by(row: RecordRow) -> tuple[str, ...]:
    return row.caused_by if isinstance(row, EpisodeRow) else row.evidence


def _drop_vectors(db: Transaction, rows: Sequence[RecordRow]) -> None:
    keys = [(model, row.seq) for model in list(_models(db)) for row in rows]
    db.executemany("DELETE FROM vectors WHERE model = ? AND seq = ?", keys)


def _models(db: Transaction) -> Iterator[str]:
    """Steps through the index, where DISTINCT would read all of it."""
    (model,) = db.execute("SELECT min(model) FROM vectors").fetchone()
    while model is not None:
        yield model
        following = "SELECT min(model) FROM vectors WHERE model > ?"
        (model,) = db.execute(following, (model,)).fetchone()


def _marks_on_evidence(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[MarkRow]:
    """Has `sleep` rebuild an erased digest, and keeps it from drawing an erased lesson again."""
    for row in filter(is_derived, plan.erased.values()):
        kind = REDIGEST if isinstance(row, DigestRow) else MUTED
        for episode in tables.EPISODES.among(snapshot.db, "id", _cited_by(row)):
            yield MarkRow(episode.seq, kind)


def _mutings(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[MarkRow]:
    """Keeps `sleep` from finding an erased fact again, in an episode that it has yet to read."""
    db, traits = snapshot.db, snapshot.setup.schema.traits
    relations = {claim.relation for claim in plan.facts if traits(claim.relation).declared}
    if not relations or plan.mentions.phrases:
        return
    values, read_through = Phrases(plan.values), cursor(snapshot, EXTRACTED)
    retries = {mark.seq for mark in tables.MARKS.among(db, "kind", [RETRY])}
    found = candidates(db, values, "episodes", "seq", ["text"])
    unread = [seq for seq in found if seq > read_through or seq in retries]
    for episode in tables.EPISODES.among(db, "seq", unread):
        if values.in_text(episode.text):
            yield from (MarkRow(episode.seq, MUTED, relation) for relation in relations)
