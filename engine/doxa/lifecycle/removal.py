"""Carries out an erasure plan in one write, down to every table that holds a trace of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from doxa.lifecycle.aftermath import Aftermath
from doxa.lifecycle.erasure_plan import ErasurePlan, Record
from doxa.lifecycle.phrases import FORGOTTEN, Phrases
from doxa.model.enums import RulingKind
from doxa.model.rows import (
    MUTED,
    REDIGEST,
    SLEEP_CURSORS,
    ClaimRow,
    DigestRow,
    EpisodeRow,
    MarkRow,
    ProcedureRow,
)
from doxa.model.terms import new_id
from doxa.model.vocabulary import ENTITY
from doxa.schema.documents import STARTER, Document
from doxa.storage import tables
from doxa.storage.claims import delete_claims
from doxa.storage.tables import setting
from doxa.tenant import procedures
from doxa.tenant.episodes import insert_episodes
from doxa.tenant.ontologies import drop_unused_signature
from doxa.tenant.writer import Writer

_ID = re.compile(r'"([a-z][0-9a-f]{16,})"')
# The columns outside records that hold users' words.
_LOOSE_TEXT = {
    "cues": ("cue",),
    "links": ("note", "target"),
    "loads": ("name",),
    "trust": ("source",),
    "closed_scopes": ("scope",),
    "working": ("task", "name", "value", "scope"),
}


def remove(writer: Writer, plan: ErasurePlan) -> list[str]:
    """Gives the names that no record uses any longer, and which are gone too."""
    erased, redacted = list(plan.erased.values()), list(plan.redacted.values())
    claims = [row for row in erased if isinstance(row, ClaimRow)]
    aftermath = Aftermath(writer, claims)
    _leave_marks(writer, plan)
    _relink_versions(writer, [row for row in erased if isinstance(row, ProcedureRow)])
    delete_records(writer, erased)
    tables.RULINGS.delete(writer.db, "claim", (row.id for row in erased))
    rewrite_records(writer, redacted)
    writer.db.executemany(
        "DELETE FROM vectors WHERE model = ? AND seq = ?", _vector_keys(writer, redacted)
    )
    aftermath.restore()
    names = _drop_unused_names(writer, claims, plan.phrases)
    _drop_traces(writer, {row.id for row in (*erased, *redacted)})
    blanked = [(row.revision,) for row in {claim.revision: claim for claim in claims}.values()]
    writer.db.executemany("UPDATE loads SET digest = '' WHERE revision = ?", blanked)
    if plan.phrases:
        _drop_loose_text(writer, plan.phrases)
        _strike_from_documents(writer, plan.phrases)
    drop_unused_signature(writer)
    writer.renew_epoch()
    return names


def delete_records(writer: Writer, rows: Sequence[Record]) -> None:
    db = writer.db
    _unstore(writer, rows)
    seqs = [(row.seq,) for row in rows]
    for table in ("cues", "heat", "seals"):
        db.executemany(f"DELETE FROM {table} WHERE seq = ?", seqs)
    gone = {row.seq for row in rows}
    for loose in (
        (tables.LINKS, tables.MARKS) if any(not isinstance(r, DigestRow) for r in rows) else ()
    ):
        loose.delete(db, "seq", {row.seq for row in loose.select(db)} & gone)
    db.executemany("DELETE FROM vectors WHERE model = ? AND seq = ?", _vector_keys(writer, rows))
    writer.changed = True
    writer.removed += sum(row.seq <= writer.previous.last_seq for row in rows)
    writer.logged += (row.id for row in rows)


def rewrite_records(writer: Writer, rows: Sequence[Record]) -> None:
    """Stores new versions of records in place of the old."""
    db, seqs = writer.db, [row.seq for row in rows]
    old = [
        *writer.ledger.among("seq", seqs),
        *(r for t in tables.TEXT_TABLES for r in t.among(db, "seq", seqs)),
    ]
    _unstore(writer, old)
    db.executemany("DELETE FROM cues WHERE seq = ? AND learned = 0", [(seq,) for seq in seqs])
    writer.add_claims([row for row in rows if isinstance(row, ClaimRow)])
    insert_episodes(writer, [row for row in rows if isinstance(row, EpisodeRow)])
    procedures.insert_procedures(writer, [row for row in rows if isinstance(row, ProcedureRow)])
    writer.altered.update(seqs)
    writer.logged += (row.id for row in rows)
    writer.changed = True


def _unstore(writer: Writer, rows: Sequence[Record]) -> None:
    db = writer.db
    delete_claims(db, [row for row in rows if isinstance(row, ClaimRow)])
    for table in tables.TEXT_TABLES:
        own = [row for row in rows if isinstance(row, table.row)]
        table.delete(db, "seq", (row.seq for row in own))
        db.drop_words(row.seq for row in own)
        cited = [
            (id, row.seq)
            for row in own
            for id in getattr(row, "evidence", None) or getattr(row, "caused_by", ())
        ]
        db.executemany("DELETE FROM citations WHERE cited = ? AND citing = ?", cited)
    writer.forget_lookups()


def _vector_keys(writer: Writer, rows: Iterable[Record]) -> list[tuple[str, int]]:
    models, last = [], ""
    following = "SELECT min(model) FROM vectors WHERE model > ?"
    while (last := writer.db.execute(following, (last,)).fetchone()[0]) is not None:
        models.append(last)
    return [(model, row.seq) for row in rows for model in models]


def _leave_marks(writer: Writer, plan: ErasurePlan) -> None:
    """Keeps `sleep` from drawing the same things again, and has it rebuild the digests."""
    db, marks = writer.db, list[MarkRow]()
    for row in plan.erased.values():
        if isinstance(row, DigestRow) or (isinstance(row, ProcedureRow) and row.derived):
            kind = REDIGEST if isinstance(row, DigestRow) else MUTED
            marks += (
                MarkRow(each.seq, kind) for each in tables.EPISODES.among(db, "id", row.evidence)
            )
    relations = {c.relation for c in plan.facts if writer.setup.schema.traits(c.relation).declared}
    if relations and not plan.phrases:
        values = Phrases(plan.values)
        retried = tables.EPISODES.select(db, "WHERE seq IN (SELECT seq FROM marks)")
        unread = (*retried, *tables.EPISODES.scan(db, int(setting(db, SLEEP_CURSORS[0]) or 0)))
        marks += (
            MarkRow(e.seq, MUTED, r) for e in unread if values.in_text(e.text) for r in relations
        )
    tables.MARKS.insert_new(db, marks)


def _relink_versions(writer: Writer, erased: list[ProcedureRow]) -> None:
    """An older version stays superseded, and a newer one takes over the erased one's place."""
    db = writer.db
    for id in (row.id for row in erased):
        (row,) = tables.PROCEDURES.select(db, "WHERE id = ?", id)
        older = tables.PROCEDURES.one(db, "WHERE id = ?", row.replaces)
        if older is not None and procedures.successor(writer, older) == row:
            writer.rule(RulingKind.ERASURE, [older])
        writer.altered.update(
            each.seq for each in tables.PROCEDURES.select(db, "WHERE replaces = ?", id)
        )
        db.execute("UPDATE procedures SET replaces = ? WHERE replaces = ?", (row.replaces, id))


def _drop_unused_names(writer: Writer, claims: list[ClaimRow], phrases: Phrases) -> list[str]:
    db = writer.db
    ends = {
        end for claim in claims for end in (claim.subject, claim.value) if end.startswith(ENTITY)
    }
    suspects = tables.NAMES.among(db, "iri", ends)
    # A value that was once read as a name keeps that name on file.
    spellings = Phrases(
        [*phrases.texts, *(c.spelling for c in claims[:1000] if c.spelling and c.value not in ends)]
    )
    if spellings:
        suspects += (row for row in tables.NAMES.everything(db) if spellings.in_text(row.label))
    unused = {row.iri: row.label for row in suspects if not any(writer.ledger.mentions(row.iri))}
    tables.NAMES.delete(db, "iri", unused)
    return list(unused.values())


def _drop_traces(writer: Writer, ids: set[str]) -> None:
    """The id of an entailed fact is made from its terms, so those go as well."""
    doomed = [
        row.number
        for row in tables.TRACES.select(writer.db)
        if any(id in ids or id.startswith("i") for id in _ID.findall(row.body))
    ]
    tables.TRACES.delete(writer.db, "number", doomed)


def _drop_loose_text(writer: Writer, phrases: Phrases) -> None:
    for table, columns in _LOOSE_TEXT.items():
        for column in columns:
            found = writer.db.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall()
            doomed = [(text,) for (text,) in found if phrases.in_text(_as_read(text, column))]
            writer.db.executemany(f"DELETE FROM {table} WHERE {column} = ?", doomed)
    muted = tables.MARKS.select(writer.db)
    tables.MARKS.delete(
        writer.db, "detail", {m.detail for m in muted if m.detail and phrases.in_term(m.detail)}
    )


def _as_read(text: str | None, column: str) -> str | None:
    """JSON and file URIs escape the white space that parts words."""
    return text and re.sub(r"\\[nrt]|%20", " ", text) if column in ("value", "name") else text


def _strike_from_documents(writer: Writer, phrases: Phrases) -> None:
    for row in tables.DOCUMENTS.select(writer.db, "WHERE kind <> ?", STARTER):
        document = Document.decode(row.name, row.kind, row.content)
        kept = replace(
            document,
            triples=[
                triple for triple in document.triples if not any(map(phrases.in_term, triple))
            ],
            prefixes={
                k: v for k, v in document.prefixes.items() if not phrases.in_text(f"{k} {v}")
            },
        )
        name = f"{FORGOTTEN} {new_id('')}" if phrases.in_term(row.name) else row.name
        if (name, kept.digest) != (row.name, row.digest):
            writer.db.execute(
                "UPDATE documents SET name = ?, digest = ?, content = ? WHERE name = ? AND added = ?",
                (name, kept.digest, kept.content, row.name, row.added),
            )
