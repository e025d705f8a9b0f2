"""Finds terms that look as if they were in a standard vocabulary, and are not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache

from doxa.model.reports import Problem
from doxa.model.terms import Literal, Term, Triple
from doxa.model.vocabulary import DOXA, ENTITY, GRAPH, OWL, RDF, RDFS, RECORD, REL, SH, SKOS, XSD
from doxa.ontology.documents import shipped
from doxa.ontology.naming import Naming

_MEMBERSHIP = re.compile(re.escape(RDF) + "_[1-9][0-9]*")
_GUESS_AT_CORE = re.compile(r".*\bdoxa\b.*[:/#](\w+)", re.IGNORECASE)
_NAMESPACES = (DOXA, OWL, RDF, RDFS, SH, SKOS, XSD)


def misspelt(triples: Iterable[Triple], naming: Naming) -> Iterator[Problem]:
    terms = (term for triple in triples for term in triple)
    for iri in dict.fromkeys(t.datatype if isinstance(t, Literal) else t for t in terms):
        if _is_near_core(iri):
            yield Problem(iri, f"the namespace is misspelt; it is <{DOXA}>")
        for namespace in _NAMESPACES:
            stem, usual = namespace.rstrip("#"), iri.replace("https:", "http:", 1)
            if not usual.startswith(stem) or _MEMBERSHIP.fullmatch(iri):
                continue
            known, name = _vocabularies()[namespace], usual[len(stem) :].lstrip("#/")
            if not iri.startswith(namespace):
                if name in known:
                    yield Problem(iri, f"the namespace is misspelt; it is <{namespace}>")
            elif name and name not in known:
                yield Problem(naming.short(iri), "there is no such term" + _hint(iri, naming))


def _is_near_core(iri: Term) -> bool:
    """A guess such as <urn:doxa:sensitivity> would leave a secret unmarked."""
    if iri.startswith((DOXA.rstrip("#"), REL, ENTITY, RECORD, GRAPH)):
        return False
    guess = _GUESS_AT_CORE.fullmatch(iri)
    return guess is not None and guess[1] in _vocabularies()[DOXA]


def _hint(iri: Term, naming: Naming) -> str:
    """The same name in another vocabulary, or else a like one in its own."""
    namespace, name = iri[: iri.index("#") + 1], iri.partition("#")[2]
    vocabularies = _vocabularies()
    meant = [other + name for other, known in vocabularies.items() if name in known]
    meant += (namespace + close for close in get_close_matches(name, vocabularies[namespace], 1))
    return f"; did you mean {naming.short(meant[0])}?" if meant else ""


@cache
def _vocabularies() -> dict[Term, set[str]]:
    import rdflib

    defined = (rdflib.OWL, rdflib.RDF, rdflib.RDFS, rdflib.SH, rdflib.SKOS, rdflib.XSD)
    terms = [subject for subject, _, _ in shipped("ontologies", "core.ttl")]
    terms += (str(term) for each in defined for term in dir(each))
    terms += (OWL + "real", OWL + "rational")
    # rdflib lists apart those whose names Python would not take, such as sh:class and sh:in.
    terms += (str(each[name]) for each in defined for name in each._extras)
    return {
        namespace: {term[len(namespace) :] for term in terms if term.startswith(namespace)}
        for namespace in _NAMESPACES
    }
