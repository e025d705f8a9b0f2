"""A tenant's ontology, reduced to what an extractor reads."""

from __future__ import annotations

from functools import lru_cache

from doxa.model.extraction import Lexicon, Wording
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import DOXA, OWL, RDF, RDFS, SKOS
from doxa.ontology.schema import Schema


def lexicon(schema: Schema, owner: str) -> Lexicon:
    """Keep the result while the schema stands: extractors cache their work on it."""
    relations = (each for each in schema.properties if _holds_facts(schema, each))
    return Lexicon(owner, tuple(_wording(schema, each) for each in relations))


shared_lexicon = lru_cache(maxsize=64)(lexicon)


def _holds_facts(schema: Schema, relation: Term) -> bool:
    graph = schema.graph
    return not (
        relation.startswith((DOXA, RDF, RDFS, OWL))
        or graph.is_a(relation, OWL + "AnnotationProperty")
        or schema.is_deprecated(relation)
    )


def _wording(schema: Schema, relation: Term) -> Wording:
    graph, traits = schema.graph, schema.traits(relation)
    annotations = {
        predicate.removeprefix(DOXA).removeprefix(SKOS): texts
        for predicate, values in graph.about(relation).items()
        if predicate.startswith(DOXA) or predicate == SKOS + "altLabel"
        if (texts := tuple(each.lexical for each in values if isinstance(each, Literal)))
    }
    pairs = (pair for pair in graph.pairs(DOXA + "opposite") if relation in pair)
    if opposites := sorted({end for pair in pairs for end in pair} - {relation}):
        annotations["opposite"] = tuple(schema.traits(each).name for each in opposites)
    return Wording(
        name=traits.name,
        label=traits.label,
        definition=graph.text(relation, SKOS + "definition")
        or graph.text(relation, RDFS + "comment"),
        example=graph.text(relation, SKOS + "example"),
        functional=traits.functional,
        timeless=traits.timeless,
        takes_literals=traits.takes_literals,
        datatypes=traits.datatypes,
        annotations=annotations,
    )
