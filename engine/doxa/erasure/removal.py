"""Carries out an erasure plan in one write."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.erasure.leftovers import drop_leftovers
from doxa.erasure.mentions import candidates
from doxa.erasure.ontologies import strike_from_documents
from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan, is_derived
from doxa.erasure.suppression import keep_beliefs_suppressed
from doxa.erasure.versions import keep_versions_suppressed, relink_versions
from doxa.model.rows import (
    MUTED,
    REDIGEST,
    RESTATE,
    ClaimRow,
    DigestRow,
    EpisodeRow,
    MarkRow,
    ProcedureRow,
    ScopeRow,
    TrustRow,
)
from doxa.tenant.indexing import cited_by
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def remove(writer: Writer, plan: ErasurePlan) -> list[str]:
    """Gives the text that went with the records, such as names that nothing uses any longer."""
    erased, redacted = list(plan.erased.values()), list(plan.redacted.values())
    procedures = [row for row in erased if isinstance(row, ProcedureRow)]
    writer.db.marks.insert_new([*_marks_on_evidence(writer, plan), *_mutings(writer, plan)])
    reworded = writer.db.records_among("seq", list(plan.redacted))
    writer.rewrite(redacted)
    _drop_statements(writer, plan)
    writer.db.vectors.delete_of(list(plan.redacted))
    relink_versions(writer, procedures)
    writer.delete(erased)
    _carry_over_renamed(writer, plan)
    writer.hide_actor(plan.mentions.phrases.in_text)
    leftovers = drop_leftovers(writer, plan, reworded)
    ontology_changed = strike_from_documents(writer, plan.mentions)
    writer.drop_unused_signature()
    with writer.before() as before:
        claims = [row for row in erased if isinstance(row, ClaimRow)]
        keep_beliefs_suppressed(writer, before, claims, ontology_changed)
        keep_versions_suppressed(writer, before, procedures)
    writer.renew_epoch()
    return leftovers


def _drop_statements(writer: Writer, plan: ErasurePlan) -> None:
    """Their offsets would give the length of what was struck, so `sleep` works them out anew."""
    seqs = [seq for seq, row in plan.redacted.items() if isinstance(row, EpisodeRow)]
    writer.db.statements.delete_among("seq", seqs)
    writer.db.marks.insert_new(MarkRow(seq, RESTATE) for seq in seqs)


def _carry_over_renamed(writer: Writer, plan: ErasurePlan) -> None:
    """A source that lost a name keeps its authority, and such a scope stays closed."""
    if not plan.renamed:
        return
    policy = writer.access.context.policy
    with writer.changing_setup() as db:
        for (column, old), new in plan.renamed.items():
            if column == "scope" and db.closed_scopes.exists(scope=old):
                db.closed_scopes.insert([ScopeRow(new)])
            elif column == "source":
                usual = (
                    [TrustRow(new, policy.authorities[old], 0)] if old in policy.authorities else []
                )
                db.ratings.insert(
                    [*usual, *(r._replace(source=new) for r in db.ratings.all(source=old))]
                )


def _marks_on_evidence(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[MarkRow]:
    """Has `sleep` rebuild an erased digest, and keeps it from drawing an erased lesson again."""
    for row in filter(is_derived, plan.erased.values()):
        kind = REDIGEST if isinstance(row, DigestRow) else MUTED
        for episode in snapshot.db.episodes.among("id", cited_by(row)):
            yield MarkRow(episode.seq, kind)


def _mutings(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[MarkRow]:
    """Keeps `sleep` from finding an erased fact again, in any episode that has its value."""
    db, traits = snapshot.db, snapshot.setup.schema.traits
    relations = {claim.relation for claim in plan.facts if traits(claim.relation).declared}
    if not relations or plan.mentions.phrases:
        return
    values = Phrases(plan.values)
    for episode in db.episodes.among("seq", candidates(db.episodes, "seq", values)):
        if values.in_text(episode.text):
            yield from (MarkRow(episode.seq, MUTED, relation) for relation in relations)
