"""Takes a phrase out of a tenant's ontologies, and leaves them well formed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from doxa.erasure.mentions import Mentions
from doxa.model.rows import DocumentRow
from doxa.model.terms import FORGOTTEN, Term, Triple, is_blank, new_id
from doxa.model.vocabulary import LABEL, RDFS, SH
from doxa.ontology.documents import STARTER, Document
from doxa.storage.tables import Tables
from doxa.tenant.writer import Writer

_REMARKS = {LABEL, RDFS + "comment", SH + "message", SH + "name", SH + "description"}
_PATH = SH + "path"
# A shape's constraints stand each by itself, so it loses only the one.
_CONSTRAINT = SH + "property"


def strike_from_documents(writer: Writer, mentions: Mentions) -> bool:
    """Covers the versions that are no longer in force too. Gives whether any triple went."""
    struck = False
    for row in writer.db.documents.all() if mentions.phrases else ():
        if row.kind == STARTER:
            continue
        document = Document.decode(row.name, row.kind, row.content)
        kept = _without(document, mentions)
        if kept != document:
            _replace(writer.db, row, kept)
            struck |= kept.triples != document.triples
    return struck


def _without(document: Document, mentions: Mentions) -> Document:
    prefixes = {
        prefix: iri
        for prefix, iri in document.prefixes.items()
        if not (mentions.phrases.in_text(prefix) or mentions.in_own_term(iri))
    }
    doomed = {triple for triple in document.triples if any(map(mentions.in_own_term, triple))}
    doomed = _with_dependants(doomed, document.triples)
    triples = [triple for triple in document.triples if triple not in doomed]
    name = f"{FORGOTTEN} {new_id('')}" if mentions.in_own_term(document.name) else document.name
    return replace(document, name=name, triples=triples, prefixes=prefixes)


def _with_dependants(doomed: set[Triple], triples: Sequence[Triple]) -> set[Triple]:
    """Half of a list, a restriction or a property shape means nothing, so all of it goes."""
    while True:
        broken = {node for triple in doomed for node in _broken_by(triple)}
        more = {triple for triple in triples if triple[0] in broken or triple[2] in broken}
        if more <= doomed:
            return doomed
        doomed = doomed | more


def _broken_by(triple: Triple) -> Iterator[Term]:
    subject, predicate, value = triple
    if predicate == _PATH or (is_blank(subject) and predicate not in (*_REMARKS, _CONSTRAINT)):
        yield subject
    if is_blank(value):
        yield value


def _replace(db: Tables, row: DocumentRow, kept: Document) -> None:
    db.documents.delete(name=row.name, added=row.added)
    if kept.triples or kept.prefixes:
        new = row._replace(name=kept.name, digest=kept.digest, content=kept.content)
        db.documents.insert([new])
