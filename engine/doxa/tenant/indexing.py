"""Puts records where they will be looked for: the full-text index, the cues and the citations."""

from __future__ import annotations

from collections.abc import Sequence

from doxa.model.rows import CitationRow, ClaimRow, CueRow, EpisodeRow, RecordRow, TextRow
from doxa.model.terms import Literal, Term, is_blank, name_key
from doxa.model.vocabulary import ENTITY
from doxa.ontology.naming import words_of
from doxa.storage.tables import Tables
from doxa.text.words import terms


def index(db: Tables, rows: Sequence[RecordRow]) -> None:
    claims = [row for row in rows if isinstance(row, ClaimRow)]
    texts = [row for row in rows if not isinstance(row, ClaimRow)]
    db.transaction.add_words(
        [*_words_of_claims(db, claims), *((r.seq, terms(text_of(r))) for r in texts)]
    )
    db.cues.insert_new(CueRow(name_key(c), r.seq) for r in texts for c in getattr(r, "cues", ()))
    db.citations.insert(_citations(rows))


def unindex(db: Tables, rows: Sequence[RecordRow]) -> None:
    """The cues that a record has picked up stay."""
    db.transaction.drop_words(row.seq for row in rows)
    db.cues.delete_among("seq", (r.seq for r in rows if getattr(r, "cues", ())), learned=0)
    db.citations.remove(_citations(rows))


def text_of(row: TextRow) -> str:
    return "\n".join((row.text, *getattr(row, "steps", ())))


def cited_by(row: RecordRow) -> tuple[str, ...]:
    return row.caused_by if isinstance(row, EpisodeRow) else row.evidence


def _citations(rows: Sequence[RecordRow]) -> list[CitationRow]:
    return [CitationRow(id, row.seq) for row in rows for id in cited_by(row)]


def _words_of_claims(db: Tables, claims: Sequence[ClaimRow]) -> list[tuple[int, list[str]]]:
    """Only the two ends are indexed: a relation's wording is the ontology's, and may change."""
    labels = db.claims.labels
    ends = {end for claim in claims for end in (claim.subject, claim.value)}
    unread = [end for end in ends if end.startswith(ENTITY) and end not in labels]
    labels.update((row.iri, row.label) for row in db.names.among("iri", unread))

    def spelt(term: Term) -> str:
        if isinstance(term, Literal):
            return term.lexical
        return labels.get(term) or ("" if is_blank(term) else words_of(term))

    found = {end: terms(spelt(end)) for end in ends}
    return [(claim.seq, found[claim.subject] + found[claim.value]) for claim in claims]
