"""Puts new records where recall will look for them: the full-text index, and the cues."""

from __future__ import annotations

from collections.abc import Sequence

from doxa.model.rows import ClaimRow, CueRow, TextRow
from doxa.model.terms import Literal, Term, is_blank, name_key
from doxa.model.vocabulary import ENTITY
from doxa.ontology.naming import words_of
from doxa.storage.backend import Transaction
from doxa.storage.tables import CUES, NAMES
from doxa.tenant.snapshot import Snapshot
from doxa.text.words import terms


def index_claims(snapshot: Snapshot, claims: Sequence[ClaimRow]) -> None:
    """Only the two ends are indexed: a relation's wording is the ontology's, and may change."""
    labels = snapshot.ledger.labels
    ends = {end for claim in claims for end in (claim.subject, claim.value)}
    unread = [end for end in ends if end.startswith(ENTITY) and end not in labels]
    labels.update((row.iri, row.label) for row in NAMES.among(snapshot.db, "iri", unread))

    def spelt(term: Term) -> str:
        if isinstance(term, Literal):
            return term.lexical
        return labels.get(term) or ("" if is_blank(term) else words_of(term))

    found = {end: terms(spelt(end)) for end in ends}
    snapshot.db.add_words(
        (claim.seq, found[claim.subject] + found[claim.value]) for claim in claims
    )


def index_texts(db: Transaction, rows: Sequence[TextRow]) -> None:
    db.add_words((row.seq, terms(text_of(row))) for row in rows)
    if cues := [CueRow(name_key(cue), row.seq) for row in rows for cue in getattr(row, "cues", ())]:
        CUES.insert_new(db, cues)


def text_of(row: TextRow) -> str:
    return "\n".join((row.text, *getattr(row, "steps", ())))
