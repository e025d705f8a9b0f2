"""Tells the axioms and shapes of an RDF file from its facts."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from doxa.ingest.formats import RDF_SUFFIXES, format_of
from doxa.ingest.json_ld import local_file
from doxa.ingest.rdf_files import UNSUPPORTED, RdfFile
from doxa.model.terms import Term, Triple, is_blank
from doxa.model.vocabulary import (
    DIFFERENT_FROM,
    DOXA,
    FIRST,
    NOTHING,
    OWL,
    RDF,
    RDFS,
    SAME_AS,
    SH,
    SKOS,
    THING,
    TYPE,
)
from doxa.schema.documents import FILE, Document
from doxa.schema.ontology import Schema

EXPORT = DOXA + "Export"

_SWRL = "http://www.w3.org/2003/11/swrl#"
_DENIAL = OWL + "NegativePropertyAssertion"
_DENIAL_PARTS = {
    OWL + "sourceIndividual": 0,
    OWL + "assertionProperty": 1,
    OWL + "targetIndividual": 2,
    OWL + "targetValue": 2,
}
_AXIOMS = {RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")}
_META_CLASSES = {RDFS + "Class", RDFS + "Datatype", RDF + "Property"}
_OF_INDIVIDUALS = {
    *(SAME_AS, DIFFERENT_FROM, THING, NOTHING, OWL + "NamedIndividual", _DENIAL, *_DENIAL_PARTS),
    *(OWL + name for name in ("versionInfo", "deprecated")),
    *(f"{OWL}{end}{kind}Property" for end in ("top", "bottom") for kind in ("Object", "Data")),
}
_WORDING = (
    RDFS + "label",
    RDFS + "comment",
    *(SKOS + n for n in ("altLabel", "definition", "example")),
)
_DATA_PROPERTIES = (OWL + "ObjectProperty", OWL + "DatatypeProperty")


def _is_axiom(relation: Term, value: Term) -> bool:
    if relation == TYPE:
        meta = value in _META_CLASSES or value.startswith((OWL, SH, _SWRL))
        return meta and value not in _OF_INDIVIDUALS
    vocabulary = relation in _AXIOMS or relation.startswith((OWL, SH, DOXA))
    return vocabulary and relation not in _OF_INDIVIDUALS


class Parts:
    """Reads the whole file once, so any fault of syntax is met before anything is stored."""

    def __init__(self, file: RdfFile, schema: Schema) -> None:
        self.file = file
        self.is_export = False
        self.imports: list[Term] = []
        self._name: Term | None = None
        self._terms: set[Term] = set()
        self._of_data = {p for kind in _DATA_PROPERTIES for p in schema.graph.instances(kind)}
        self._denials: dict[Term, list[list[Term]]] = {}
        self._mentioned = {*schema.properties, *schema.classes}
        self._has_wording = False
        self._survey()

    def _survey(self) -> None:
        parts: dict[Term, list[Term]] = {}
        aliases, items = [], []
        for subject, relation, value, _ in self.file.quads():
            if _is_axiom(relation, value):
                self._note_axiom(subject, relation, value)
            elif relation in _DENIAL_PARTS:
                self._denials.setdefault(subject, [[], [], []])[_DENIAL_PARTS[relation]].append(
                    value
                )
            elif relation == SAME_AS:
                aliases.append((subject, value))
            elif relation.startswith(_WORDING) and subject in self._mentioned:
                self._has_wording = True
            elif relation == FIRST:
                items.append((subject, value))
            elif relation == TYPE and value == EXPORT:
                self.is_export = True
                return
            if is_blank(value) and relation != TYPE:
                parts.setdefault(subject, []).append(value)
        known = self._terms | self._mentioned
        self._terms.update(one for one, other in aliases if one in known or other in known)
        queue = list(self._terms)
        for term in queue:
            fresh = {*parts.get(term, ())} - self._terms
            self._terms |= fresh
            queue += fresh
        self._mentioned.update(item for cell, item in items if cell in self._terms)

    def _note_axiom(self, subject: Term, relation: Term, value: Term) -> None:
        self._terms.add(subject)
        if relation not in (OWL + "hasValue", SH + "targetNode", SH + "hasValue"):
            self._mentioned.add(value)
        if relation == TYPE and value in _DATA_PROPERTIES:
            self._of_data.add(subject)
        elif relation == TYPE and value == OWL + "Ontology" and not is_blank(subject):
            self._name = self._name or subject
        elif relation == OWL + "imports":
            self.imports.append(value)

    def _in_document(self, subject: Term, relation: Term, value: Term) -> bool:
        """What is said of a term is annotation, unless it treats the term as an individual."""
        if subject in self._mentioned and relation.startswith(_WORDING):
            return value != UNSUPPORTED
        if subject not in self._terms or value == UNSUPPORTED:
            return False
        return _is_axiom(relation, value) or not (relation == TYPE or relation in self._of_data)

    def document(self) -> Document:
        quads = self.file.quads() if self._terms or self._has_wording else ()
        triples = dict.fromkeys(quad[:3] for quad in quads if self._in_document(*quad[:3]))
        name = self._name or self.file.path.resolve().as_uri()
        return Document(name, FILE, list(triples), self.file.prefixes)

    def facts(self, progress: Callable[[int], None] | None = None) -> Iterator[tuple[Triple, bool]]:
        """Each with whether it is negated."""
        complete = {node: parts for node, parts in self._denials.items() if all(parts)}
        for subject, relation, value, _ in self.file.quads(progress):
            is_denial = subject in complete and (relation in _DENIAL_PARTS or value == _DENIAL)
            if not is_denial and not self._in_document(subject, relation, value):
                yield (subject, relation, value), False
        for subjects, relations, values in complete.values():
            yield from (((s, r, v), True) for s in subjects for r in relations for v in values)


def with_imports(main: Parts, schema: Schema, warn: Callable[[str], None]) -> list[Parts]:
    """A file and those that it imports, as far as they are in its folder."""
    files, in_force = [main], {document.name for document in schema.documents}
    for parts in files:
        for iri in parts.imports:
            path = local_file(iri, parts.file.path, RDF_SUFFIXES)
            if path is None and iri not in in_force and iri != DOXA.rstrip("#"):
                warn(f"the import {iri} is not a file in this folder, and was not fetched")
            if path and all(path != each.file.path.resolve() for each in files):
                files.append(Parts(RdfFile(path, format_of(path), warn), schema))
    return files
