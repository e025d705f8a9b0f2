"""Changing a tenant's ontology. Beliefs are derived, so only how stored text reads can change."""

from __future__ import annotations

from pathlib import PurePath
from urllib.parse import unquote

from doxa.model.errors import InputError, NotFoundError
from doxa.model.extraction import PHRASE_ANNOTATIONS, Wording
from doxa.model.reports import Ontology
from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Term
from doxa.model.time import DAWN, moment
from doxa.model.vocabulary import REL, TYPE
from doxa.ontology.documents import DEFINITION, Document
from doxa.ontology.lexicon import lexicon
from doxa.ontology.naming import spelling_key
from doxa.ontology.schema import Schema
from doxa.records.author_shapes import targeted_shapes
from doxa.storage.table import batched
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer, document_row


def require_phrases(old: Schema, new: Schema) -> None:
    """Compiles only what changed: a whole lexicon takes a noticeable time."""
    before, after = _worded(old), _worded(new)
    changed = after - before
    if _with_known_values(before) - _with_known_values(after):
        changed = after  # any phrase may have had a slot for those values
    if changed:
        from doxa.extraction.patterns import compile_phrases

        compile_phrases(lexicon(new, owner=""), only=changed)


def _worded(schema: Schema) -> set[Wording]:
    relations = lexicon(schema, owner="").relations
    return {
        each for each in relations if not each.annotations.keys().isdisjoint(PHRASE_ANNOTATIONS)
    }


def _with_known_values(wordings: set[Wording]) -> set[str]:
    return {each.name for each in wordings if "knownValues" in each.annotations}


def install(writer: Writer, document: Document) -> None:
    """Puts a document in force, in place of any of the same name."""
    current = writer.setup.schema.documents
    if not any(each.name == document.name and each.digest == document.digest for each in current):
        _replace(writer, document.name, document)


def remove(writer: Writer, name: str) -> None:
    """Takes a document's name, the name of a defined relation, or a file's name or path."""
    documents = writer.setup.schema.documents
    found = [each.name for each in documents if each.name == name]
    found = found or [each.name for each in documents if _goes_by(writer, each, name)]
    if len(found) > 1:
        raise InputError(f"{name!r} could be any of {', '.join(found)}. Give the whole name.")
    if not found:
        names = ", ".join(each.name for each in documents)
        raise NotFoundError(f"No ontology is named {name!r}. In force: {names or 'none'}")
    _replace(writer, found[0], None)


def _goes_by(writer: Writer, document: Document, name: str) -> bool:
    if document.kind == DEFINITION:
        return spelling_key(writer.setup.schema.naming.short(document.name)) == spelling_key(name)
    tail = PurePath(name).as_posix().lstrip("/")
    return document.name.startswith("file:") and unquote(document.name).endswith(f"/{tail}")


def in_force(snapshot: Snapshot) -> list[Ontology]:
    rows = {row.name: row for row in snapshot.db.documents.in_force(snapshot.head.revision)}
    listed = []
    for document in snapshot.setup.schema.documents:
        added = rows[document.name].added if rows else 0
        change = snapshot.db.changes.find(revision=added)
        when = moment(change.recorded_at) if change and change.recorded_at != DAWN else None
        listed.append(Ontology(document.name, document.kind, len(document.triples), when))
    return listed


def _replace(writer: Writer, name: str, document: Document | None) -> None:
    old, revision = writer.setup.schema, writer.head.revision
    with writer.changing_setup() as db:
        db.documents.retire(name, revision)
        db.documents.insert([document_row(document, revision)] if document else [])
    targeted_shapes(writer.setup.schema)  # refuses shapes that cannot be parsed
    require_phrases(old, writer.setup.schema)
    stale = [
        each for each in sorted(writer.setup.program.claimed) if _reads_anew(writer, old, each)
    ]
    for relation in stale:
        for page in batched(writer.db.claims.values("seq", relation=relation)):
            _read_again(writer, writer.db.claims.among("seq", page))
    if stale:
        writer.drop_unused_signature()
        writer.renew_epoch()


def _reads_anew(writer: Writer, old: Schema, relation: Term) -> bool:
    """Whether a relation's text is now another kind of value, or its name has a new spelling."""
    resolver = Resolver(writer)
    if relation == TYPE:
        classes = (usage.cls for usage in writer.setup.program.signature)
        return any(cls.startswith(REL) and resolver.cls(IRI(cls)) != cls for cls in classes)
    was, now = old.traits(relation), writer.setup.schema.traits(relation)
    retyped = (was.takes_literals, was.datatypes) != (now.takes_literals, now.datatypes)
    return retyped or resolver.relation(IRI(relation)) != relation


def _read_again(writer: Writer, claims: list[ClaimRow]) -> None:
    resolver, rewritten = Resolver(writer), []
    for claim in claims:
        relation, value = resolver.relation(IRI(claim.relation)), claim.value
        if relation == TYPE and value.startswith(REL):
            value = resolver.cls(IRI(value))
        elif claim.spelling is not None and claim.spelling.strip():
            try:
                value = resolver.value(claim.spelling, relation)
            except InputError as error:
                raise InputError(f"The claim {claim.id} cannot be read anew: {error}") from error
        rewritten.append(claim._replace(relation=relation, value=value))
    writer.db.names.insert(resolver.fresh.values())
    writer.rewrite(rewritten, logged=False)
