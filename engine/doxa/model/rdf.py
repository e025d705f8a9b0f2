"""Terms to and from rdflib and Oxigraph, each imported only when it is first needed."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from doxa.model.errors import InputError
from doxa.model.literals import literal
from doxa.model.terms import Literal, Term, Triple, is_blank, require_text
from doxa.model.vocabulary import STRING

if TYPE_CHECKING:
    import pyoxigraph
    from rdflib.term import Identifier

RdfTriple = tuple["Identifier", "Identifier", "Identifier"]


def to_rdflib(term: Term) -> Identifier:
    if isinstance(term, Literal):
        return _rdflib_literal(term.lexical, term.datatype)
    import rdflib

    return rdflib.BNode(term[2:]) if is_blank(term) else rdflib.URIRef(term)


def _rdflib_literal(lexical: str, datatype: str) -> Identifier:
    import rdflib

    if datatype[0] == "@":
        return rdflib.Literal(lexical, lang=datatype[1:])
    if datatype == STRING:
        return rdflib.Literal(lexical)
    return rdflib.Literal(lexical, datatype=rdflib.URIRef(datatype), normalize=False)


def triple_to_rdflib(triple: Triple) -> RdfTriple:
    subject, relation, value = triple
    return to_rdflib(subject), to_rdflib(relation), to_rdflib(value)


def from_rdflib(given: object) -> Term | None:
    """The term, or None if this is not an rdflib term."""
    # Nobody can hold an rdflib term unless rdflib has been imported, and another thread may be
    # only halfway through importing it.
    terms = sys.modules.get("rdflib.term")
    if terms is None or not isinstance(given, getattr(terms, "Identifier", ())):
        return None
    if isinstance(given, terms.Literal):
        datatype = f"@{given.language}" if given.language else checked_iri(given.datatype or STRING)
        return literal(require_text(given, "a literal"), datatype)
    if isinstance(given, terms.BNode):
        return checked_blank(str(given))
    if isinstance(given, terms.URIRef):
        return checked_iri(given)
    return None


def from_oxigraph(node: pyoxigraph.NamedNode | pyoxigraph.BlankNode | pyoxigraph.Literal) -> Term:
    import pyoxigraph

    if isinstance(node, pyoxigraph.NamedNode):
        return node.value
    if isinstance(node, pyoxigraph.BlankNode):
        return "_:" + node.value
    return literal(node.value, f"@{node.language}" if node.language else node.datatype.value)


def checked_iri(text: str) -> Term:
    """An IRI that every RDF syntax can carry. One that cannot would break queries and exports."""
    return _checked_iri(require_text(text, "an IRI"))


@lru_cache(maxsize=1024)
def _checked_iri(text: str) -> Term:
    import pyoxigraph

    try:
        pyoxigraph.NamedNode(text)
    except ValueError as error:
        raise InputError(f"{text!r} is not an absolute IRI: {error}") from error
    return text


def checked_blank(label: str) -> Term:
    import pyoxigraph

    try:
        pyoxigraph.BlankNode(label)
    except ValueError as error:
        raise InputError(f"{label!r} is not a valid blank node label") from error
    return "_:" + label
