"""What an ontology entails about its own terms: OWL 2 RL's rules for schemas and annotations.

Statements that hold of every term, such as a class being its own subclass, are left out.
"""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import OWL, RDF, RDFS, SAME_AS, THING, TYPE
from doxa.ontology.graph import Graph, reachable

Above = dict[Term, set[Term]]

_SUBCLASS, _SUBPROPERTY = RDFS + "subClassOf", RDFS + "subPropertyOf"
_SAME_CLASS, _SAME_PROPERTY = OWL + "equivalentClass", OWL + "equivalentProperty"
_DOMAIN, _RANGE = RDFS + "domain", RDFS + "range"
_SYMMETRIC = ("disjointWith", "propertyDisjointWith", "inverseOf", "complementOf")
_CLASSES = (OWL + "Class", RDFS + "Class")
_PROPERTIES = (RDF + "Property", OWL + "ObjectProperty", OWL + "DatatypeProperty")


def entailed_axioms(graph: Graph) -> Iterator[Triple]:
    stated = len(graph.triples)
    graph = Graph([*graph.triples, *_under_other_names(graph)])
    yield from graph.triples[stated:]
    properties = _closed(_edges(graph, _SUBPROPERTY, _SAME_PROPERTY, _PROPERTIES))
    classes = _classes(graph, properties)
    for above, part_of, same in (
        (classes, _SUBCLASS, _SAME_CLASS),
        (properties, _SUBPROPERTY, _SAME_PROPERTY),
    ):
        for part, wholes in above.items():
            for whole in wholes:
                yield part, part_of, whole
                if part in above.get(whole, ()):
                    yield part, same, whole
    for end in (_DOMAIN, _RANGE):
        for prop in {*properties, *(prop for prop, _ in graph.pairs(end))}:
            yield from ((prop, end, cls) for cls in _at_end(graph, prop, end, classes, properties))
    for relation in (OWL + name for name in _SYMMETRIC):
        yield from ((b, relation, a) for a, b in _between_terms(graph, relation))
    for prop, head in graph.pairs(OWL + "propertyChainAxiom"):
        if graph.members(head) == [prop, prop]:
            yield prop, TYPE, OWL + "TransitiveProperty"
    yield from _of_annotations(graph, classes, properties)


def _between_terms(graph: Graph, relation: Term) -> set[tuple[Term, Term]]:
    return {pair for pair in graph.pairs(relation) if not isinstance(pair[1], Literal)}


def _both_ways(pairs: set[tuple[Term, Term]]) -> set[tuple[Term, Term]]:
    return pairs | {(other, one) for one, other in pairs}


def _under_other_names(graph: Graph) -> Iterator[Triple]:
    names = _closed(_both_ways(_between_terms(graph, SAME_AS)))
    for subject, relation, value in graph.triples if names else ():
        for one in _upward(subject, names):
            for other in _upward(value, names):
                if relation != SAME_AS or one != other:
                    yield one, relation, other


def _edges(
    graph: Graph, part_of: Term, same: Term, kinds: tuple[Term, ...]
) -> set[tuple[Term, Term]]:
    aliases = _between_terms(graph, SAME_AS)
    of_kind = {pair for pair in aliases if any(graph.is_a(pair[0], kind) for kind in kinds)}
    return _between_terms(graph, part_of) | _both_ways(_between_terms(graph, same) | of_kind)


def _classes(graph: Graph, properties: Above) -> Above:
    edges = _edges(graph, _SUBCLASS, _SAME_CLASS, _CLASSES)
    for cls, head in graph.pairs(OWL + "intersectionOf"):
        edges |= {(cls, part) for part in graph.members(head)}
    for cls, head in (*graph.pairs(OWL + "unionOf"), *graph.pairs(OWL + "disjointUnionOf")):
        edges |= {(part, cls) for part in graph.members(head) if not isinstance(part, Literal)}
    classes = _closed(edges)
    while fresh := set(_between_restrictions(graph, classes, properties)) - edges:
        classes = _closed(edges := edges | fresh)
    return classes


def _closed(edges: set[tuple[Term, Term]]) -> Above:
    """The transitive closure: for each term, the others that its edges lead to."""
    above: dict[Term, list[Term]] = {}
    for part, whole in edges:
        above.setdefault(part, []).append(whole)
    return {term: set(reachable([term], lambda each: above.get(each, ()))[1:]) for term in above}


def _upward(term: Term, above: Above) -> set[Term]:
    return {term, *above.get(term, ())}


def _at_end(graph: Graph, prop: Term, end: Term, classes: Above, properties: Above) -> set[Term]:
    stated = (cls for whole in _upward(prop, properties) for cls in graph.values(whole, end))
    return {each for cls in stated for each in _upward(cls, classes)}


def _between_restrictions(
    graph: Graph, classes: Above, properties: Above
) -> Iterator[tuple[Term, Term]]:
    for kind in ("hasValue", "someValuesFrom", "allValuesFrom"):
        by_filler: dict[Term, list[tuple[Term, Term]]] = {}
        for cls, filler in graph.pairs(OWL + kind):
            for prop in graph.values(cls, OWL + "onProperty"):
                by_filler.setdefault(filler, []).append((cls, prop))
        for filler, restrictions in by_filler.items():
            wider = {filler} if kind == "hasValue" else {THING, *_upward(filler, classes)}
            for other, its_prop in (each for cls in wider for each in by_filler.get(cls, ())):
                for one, prop in restrictions:
                    part, whole = (its_prop, prop) if kind == "allValuesFrom" else (prop, its_prop)
                    if one != other and (part == whole or whole in properties.get(part, ())):
                        yield one, other


def _of_annotations(graph: Graph, classes: Above, properties: Above) -> Iterator[Triple]:
    """What is said of a term is no claim, so the reasoner does not apply a relation's axioms."""
    aliases = _closed(_between_terms(graph, SAME_AS))
    for relation in {relation for _, relation, _ in graph.triples}:
        implied = {
            each for name in _upward(relation, aliases) for each in _upward(name, properties)
        }
        wholes = [whole for whole in implied - {relation} if not is_blank(whole)]
        domain, ranges = (
            _at_end(graph, relation, end, classes, properties) - {THING, RDFS + "Resource"}
            for end in (_DOMAIN, _RANGE)
        )
        for subject, value in graph.pairs(relation) if wholes or domain or ranges else ():
            yield from ((subject, whole, value) for whole in wholes)
            yield from ((subject, TYPE, cls) for cls in domain)
            if not isinstance(value, Literal):
                yield from ((value, TYPE, cls) for cls in ranges)
