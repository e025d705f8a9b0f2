"""Tells the axioms and shapes of an RDF file from its facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from doxa.ingest.content import (
    uri_of,
)
from doxa.ingest.formats import RDF_SUFFIXES, format_of
from doxa.ingest.notices import Advance, Warn
from doxa.ingest.rdf.files import UNSUPPORTED, RdfFile
from doxa.ingest.rdf.json_ld import local_file
from doxa.model.errors import LoadError
from doxa.model.terms import Literal, Term, Triple, is_blank, ntriples
from doxa.model.vocabulary import (
    DIFFERENT_FROM,
    DOXA,
    FIRST,
    GRAPH,
    NIL,
    NOTHING,
    OWL,
    RDF,
    RDFS,
    REST,
    SAME_AS,
    SH,
    SKOS,
    SWRL,
    THING,
    TYPE,
    XSD,
)
from doxa.ontology.documents import FILE, Document
from doxa.ontology.schema import PROPERTY_TYPES, Schema
from doxa.ontology.written_rules.compiler import switched_on

EXPORT = DOXA + "Export"

Stated = tuple[Triple, bool, Term | None]
"""With whether it is negated, and its named graph."""


def _terms(namespace: str, names: str) -> frozenset[Term]:
    return frozenset(namespace + name for name in names.split())


_DENIAL = OWL + "NegativePropertyAssertion"
_DENIAL_PARTS = {
    OWL + "sourceIndividual": 0,
    OWL + "assertionProperty": 1,
    OWL + "targetIndividual": 2,
    OWL + "targetValue": 2,
}
_AXIOMS = _terms(RDFS, "subClassOf subPropertyOf domain range")
_META_CLASSES = {RDFS + "Class", RDFS + "Datatype", RDF + "Property"}
_OF_INDIVIDUALS = {
    *(SAME_AS, DIFFERENT_FROM, THING, NOTHING, _DENIAL, *_DENIAL_PARTS),
    *_terms(OWL, "NamedIndividual versionInfo deprecated topObjectProperty topDataProperty"),
    *_terms(OWL, "bottomObjectProperty bottomDataProperty"),
}
_WORDING = _terms(RDFS, "label comment") | _terms(SKOS, "prefLabel altLabel definition example")
_DATA_PROPERTIES = PROPERTY_TYPES - {
    RDF + "Property",
    *_terms(OWL, "AnnotationProperty DeprecatedProperty"),
}
_NAME_INDIVIDUALS = _terms(OWL, "hasValue annotatedSource annotatedTarget") | _terms(
    SH, "targetNode hasValue defaultValue"
)
_LIST_TERMS = _terms(OWL, "unionOf intersectionOf disjointUnionOf propertyChainAxiom hasKey")
_LIST_ANYTHING = _terms(OWL, "oneOf members distinctMembers")
_LISTS = {*_LIST_TERMS, *_LIST_ANYTHING, REST, OWL + "withRestrictions"} | _terms(
    SH, "in or and xone languageIn ignoredProperties alternativePath"
)


def _is_axiom(relation: Term, value: Term) -> bool:
    if relation == TYPE:
        meta = value in _META_CLASSES or value.startswith((OWL, SH, SWRL))
        return meta and value not in _OF_INDIVIDUALS
    vocabulary = relation in _AXIOMS or relation.startswith((OWL, SH, DOXA, XSD))
    return vocabulary and relation not in _OF_INDIVIDUALS


class Known:
    """What a tenant, a file and its imports have said of classes and relations between them."""

    def __init__(self, schema: Schema, in_use: Iterable[Term] = ()) -> None:
        self.mentioned = {*schema.properties, *schema.classes}
        """The classes and relations that an axiom names."""
        self.in_use = set(in_use)
        """Those that a fact uses."""
        self.of_data = {p for kind in _DATA_PROPERTIES for p in schema.graph.instances(kind)}
        """The relations whose statements are facts, whatever their subject."""


class Parts:
    """Reads the whole file once, so any fault of syntax is met before anything is stored."""

    def __init__(self, file: RdfFile, known: Known) -> None:
        self.file = file
        self.is_export = False
        self.is_empty = True
        self.imports: list[Term] = []
        self._known = known
        self._name: Term | None = None
        self._terms: set[Term] = set()
        self._denials: dict[Term, list[list[Term]]] = {}
        self._inverses: dict[Term, Term] = {}
        self._aliases: dict[Term, list[Term]] = {}
        self._aliased_terms: set[Term] = set()
        self._punned: set[Term] = set()
        """Aliased classes and relations that the file also treats as individuals."""
        self._listed: set[Term] = set()
        self._components: set[Term] = set()
        self._may_have_axioms = False
        self._survey()

    def _survey(self) -> None:
        links: list[Triple] = []
        for subject, relation, value, graph in self.file.quads():
            self.is_empty = False
            if relation == TYPE and value == EXPORT and subject == graph == GRAPH + "records":
                self.is_export = True
                return
            if _is_axiom(relation, value):
                self._note_axiom(subject, relation, value)
            else:
                self._note_fact(subject, relation, value)
            in_list = relation == FIRST or (relation in _LISTS and value != NIL)
            if in_list or (
                is_blank(value) and relation != TYPE and relation not in _NAME_INDIVIDUALS
            ):
                links.append((subject, relation, value))
        self._take_in_parts(links)

    def _note_axiom(self, subject: Term, relation: Term, value: Term) -> None:
        self._may_have_axioms = True
        # What is in an ontology is seen at every clearance, so a stray annotation on an
        # individual must not take its facts there.
        if relation.startswith(DOXA):
            return
        self._terms.add(subject)
        self._known.mentioned.add(subject)
        if relation not in _NAME_INDIVIDUALS:
            self._known.mentioned.add(value)
        if relation == TYPE and value in _DATA_PROPERTIES:
            self._known.of_data.add(subject)
        elif relation == TYPE and value == OWL + "Ontology" and not is_blank(subject):
            self._name = self._name or subject
        elif relation == SH + "parameter":
            self._components.add(subject)
        elif relation == OWL + "imports":
            self.imports.append(value.lexical if isinstance(value, Literal) else value)
        elif relation == OWL + "inverseOf" and is_blank(subject):
            self._inverses[subject] = value

    def _note_fact(self, subject: Term, relation: Term, value: Term) -> None:
        self._known.in_use.add(value if relation == TYPE else relation)
        if relation in _DENIAL_PARTS:
            self._denials.setdefault(subject, [[], [], []])[_DENIAL_PARTS[relation]].append(value)
        elif relation == SAME_AS and not isinstance(value, Literal):
            self._aliases.setdefault(subject, []).append(value)
            self._aliases.setdefault(value, []).append(subject)
        elif relation in _WORDING:
            self._may_have_axioms = True

    def _take_in_parts(self, links: list[Triple]) -> None:
        """The blank nodes and the list cells that hang from a term are part of it."""
        parts: dict[Term, list[Term]] = {}
        lists: dict[Term, list[Term]] = {}
        for subject, relation, value in links:
            if relation not in self._known.of_data and (relation != FIRST or is_blank(value)):
                parts.setdefault(subject, []).append(value)
            if relation in (FIRST, REST):
                lists.setdefault(subject, []).append(value)
        self._terms = _reached(self._terms, parts)
        heads = (value for _, relation, value in links if relation in _LIST_TERMS)
        self._known.mentioned |= _reached(heads, lists)
        self._listed = _reached((o for _, p, o in links if p in _LIST_ANYTHING), lists)

    def _in_document(self, subject: Term, relation: Term, value: Term) -> bool:
        """What is said of a term is annotation, unless it treats the term as an individual."""
        if UNSUPPORTED in (subject, value):
            return False
        if relation == SAME_AS:
            return subject in self._aliased_terms
        if relation in _WORDING:
            return subject in self._known.mentioned or subject in self._terms
        if _is_axiom(relation, value):
            return True
        # Editors write the cells of a rule's arguments with their type.
        if relation == TYPE and (value == RDF + "List" or subject in self._components):
            return subject in self._terms
        about_individuals = relation in (TYPE, DIFFERENT_FROM) or relation in self._known.of_data
        return subject in self._terms and not about_individuals

    def document(self) -> Document:
        """To be called once the imports have been read too, and before `facts`."""
        known = self._known
        named = (end for end in self._aliases if end in known.mentioned or end in known.in_use)
        self._aliased_terms = _reached(named, self._aliases)
        triples: dict[tuple[Term, Term, str], Triple] = {}
        individuals = self._listed & self._aliased_terms
        needed = self._may_have_axioms or self._aliased_terms
        for subject, relation, value, _ in self.file.quads() if needed else ():
            if self._in_document(subject, relation, value):
                triples[subject, relation, ntriples(value)] = subject, relation, value
            elif self._aliased_terms:
                ends = {subject} if relation == TYPE else {subject, value}
                individuals |= ends & self._aliased_terms
        self._punned = _reached(individuals, self._aliases)
        name = self._name or uri_of(self.file.path)
        return Document(name, FILE, switched_on([*triples.values()]), self.file.prefixes)

    def facts(self, progress: Advance | None = None) -> Iterator[Stated]:
        complete = {node: parts for node, parts in self._denials.items() if all(parts)}
        for subject, relation, value, graph in self.file.quads(progress):
            if subject in complete and (relation in _DENIAL_PARTS or value == _DENIAL):
                continue
            is_both = relation == SAME_AS and subject in self._punned
            if is_both or not self._in_document(subject, relation, value):
                # A file must not add to the graphs in which doxa shows its own records.
                yield (
                    (subject, relation, value),
                    False,
                    None if (graph or GRAPH).startswith(GRAPH) else graph,
                )
        for parts in complete.values():
            for subject, relation, value in product(*parts):
                inverse = self._inverses.get(relation)
                yield (
                    (value, inverse, subject) if inverse else (subject, relation, value),
                    True,
                    None,
                )


def _reached(start: Iterable[Term], links: Mapping[Term, list[Term]]) -> set[Term]:
    reached = set(start)
    queue = list(reached)
    for term in queue:
        fresh = {*links.get(term, ())} - reached
        reached |= fresh
        queue += fresh
    return reached


def with_imports(main: Parts, known: Known, in_force: Iterable[str], warn: Warn) -> list[Parts]:
    """A file and those that it imports, as far as they are in its folder."""
    files, present = [main], {*in_force, DOXA.rstrip("#")}
    for parts in files:
        for iri in parts.imports:
            path = local_file(iri, parts.file.path, RDF_SUFFIXES)
            if path is None and present.isdisjoint((iri, iri.rstrip("#/"), f"{iri}#", f"{iri}/")):
                warn(f"the import {iri} is not a file in this folder, and was not fetched")
            if path and all(uri_of(path) != uri_of(each.file.path) for each in files):
                files.append(Parts(RdfFile(path, format_of(path), warn), known))
                if files[-1].is_export:
                    raise LoadError(f"{path.name} is an export, which cannot be imported")
    return files
