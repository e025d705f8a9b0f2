"""Ontology documents: how they are stored, and how a tenant's several make one graph."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from doxa.model.extraction import PHRASE_ANNOTATIONS
from doxa.model.literals import literal
from doxa.model.rdf import from_oxigraph
from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import DOXA, OWL, RDF, RDFS, SKOS, TYPE

STARTER = "starter"
FILE = "file"
DEFINITION = "definition"

_DECLARATIONS = {OWL + "ObjectProperty", OWL + "DatatypeProperty", RDF + "Property", OWL + "Class"}
_WORDING = {RDFS + "label", SKOS + "definition", SKOS + "example"}
_WORDING |= {DOXA + name for name in PHRASE_ANNOTATIONS}
# Changing how a relation reasons must not quietly expose it.
_PROTECTIONS = {
    DOXA + name for name in ("sensitivity", "constraint", "constraintIfDenied", "keepFor")
}


@dataclass(frozen=True)
class Document:
    name: str
    kind: str
    triples: Sequence[Triple]
    prefixes: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def content(self) -> str:
        """JSON in which a literal is a pair, and any other term is a string."""
        triples = [
            [
                [term.lexical, term.datatype] if isinstance(term, Literal) else term
                for term in triple
            ]
            for triple in self.triples
        ]
        stored = {"prefixes": dict(self.prefixes), "triples": triples}
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content.encode()).hexdigest()

    @classmethod
    def decode(cls, name: str, kind: str, content: str) -> Document:
        stored = json.loads(content)
        triples = [
            (s, p, o if isinstance(o, str) else literal(*o)) for s, p, o in stored["triples"]
        ]
        return cls(name, kind, triples, stored["prefixes"])


def layer(documents: Iterable[Document]) -> list[tuple[Document, Triple]]:
    """The triples in force, each with its document. Documents come oldest first.

    Declaring a term again replaces its logic. Wording and protections stay until they are given
    again. Files are the exception among themselves: they add to each other, as OWL imports do.
    """
    in_force: list[tuple[Document, Triple]] = []
    for document in documents:
        in_force = list(_left_by(document, in_force))
        in_force.extend((document, triple) for triple in document.triples)
    return in_force


def _left_by(
    document: Document, earlier: list[tuple[Document, Triple]]
) -> Iterator[tuple[Document, Triple]]:
    declared = {s for s, p, o in document.triples if p == TYPE and o in _DECLARATIONS}
    said = {(s, p) for s, p, _ in document.triples}
    amends = document.kind == DEFINITION
    for older, (s, p, o) in earlier:
        # An allergy must not lose the words that bring it up.
        adds_up = p == SKOS + "altLabel" or (amends and p == DOXA + "phrase")
        redeclared = s in declared and not outlasts_a_declaration(p)
        restated = (s, p) in said and (s in declared or p in _WORDING or amends)
        if older.kind == document.kind == FILE or adds_up or not (redeclared or restated):
            yield older, (s, p, o)


def outlasts_a_declaration(predicate: Term) -> bool:
    return predicate in _WORDING or predicate in _PROTECTIONS or predicate == SKOS + "altLabel"


@cache
def shipped(folder: str, name: str) -> tuple[Triple, ...]:
    """The triples of one of the Turtle files that come with doxa."""
    import pyoxigraph

    package = Path(__file__).parents[1]
    # In a wheel the folders are inside the package; in a checkout they are at the top.
    root = package if (package / folder).is_dir() else package.parents[1]
    blanks: dict[Term, Term] = {}

    def term(node: Any) -> Term:
        read = from_oxigraph(node)
        if not is_blank(read):
            return read
        return blanks.setdefault(read, f"_:{Path(name).stem}{len(blanks)}")

    quads = pyoxigraph.parse(path=root / folder / name)
    return tuple((term(quad.subject), term(quad.predicate), term(quad.object)) for quad in quads)


@cache
def starter() -> Document:
    return Document("urn:doxa:rel", STARTER, shipped("ontologies", "starter.ttl"))
