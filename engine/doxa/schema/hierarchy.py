"""What axioms entail about classes and properties: the schema rules of OWL 2 RL.

Statements that hold of every term, such as a class being its own subclass, are left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from doxa.model.terms import Term, Triple
from doxa.model.vocabulary import OWL, RDFS
from doxa.schema.graph import Graph

Above = dict[Term, set[Term]]

_SUBCLASS, _SUBPROPERTY = RDFS + "subClassOf", RDFS + "subPropertyOf"
_SAME_CLASS, _SAME_PROPERTY = OWL + "equivalentClass", OWL + "equivalentProperty"


def entailed_axioms(graph: Graph) -> Iterator[Triple]:
    properties = _closed(_edges(graph, _SUBPROPERTY, _SAME_PROPERTY))
    edges = _edges(graph, _SUBCLASS, _SAME_CLASS)
    for cls, head in graph.pairs(OWL + "intersectionOf"):
        edges |= {(cls, part) for part in graph.members(head)}
    for cls, head in graph.pairs(OWL + "unionOf"):
        edges |= {(part, cls) for part in graph.members(head)}
    classes = _closed(edges)
    while fresh := set(_between_restrictions(graph, classes, properties)) - edges:
        classes = _closed(edges := edges | fresh)
    for above, part_of, same in (
        (classes, _SUBCLASS, _SAME_CLASS),
        (properties, _SUBPROPERTY, _SAME_PROPERTY),
    ):
        for part, wholes in above.items():
            for whole in wholes - {part}:
                yield part, part_of, whole
                if part in above.get(whole, ()):
                    yield part, same, whole
    for end in (RDFS + "domain", RDFS + "range"):
        for prop in {*properties, *(prop for prop, _ in graph.pairs(end))}:
            for whole in {prop, *properties.get(prop, ())}:
                for cls in graph.values(whole, end):
                    yield from ((prop, end, each) for each in {cls, *classes.get(cls, ())})


def _edges(graph: Graph, part_of: Term, same: Term) -> set[tuple[Term, Term]]:
    return {*graph.pairs(part_of), *graph.pairs(same), *((b, a) for a, b in graph.pairs(same))}


def _closed(edges: set[tuple[Term, Term]]) -> Above:
    parents: Above = {}
    for part, whole in edges:
        parents.setdefault(part, set()).add(whole)
    above: Above = {}
    for part, direct in parents.items():
        reached = above[part] = set(direct)
        queue = list(direct)
        for whole in queue:
            fresh = parents.get(whole, set()) - reached
            reached |= fresh
            queue += fresh
    return above


def _between_restrictions(
    graph: Graph, classes: Above, properties: Above
) -> Iterator[tuple[Term, Term]]:
    def within(part: Term | None, whole: Term | None, above: Above) -> bool:
        return part is not None and (part == whole or whole in above.get(part, ()))

    for kind in ("hasValue", "someValuesFrom", "allValuesFrom"):
        for (one, filler), (other, wider) in permutations(graph.pairs(OWL + kind), 2):
            if filler == wider or (kind != "hasValue" and within(filler, wider, classes)):
                props = [graph.value(each, OWL + "onProperty") for each in (one, other)]
                part, whole = reversed(props) if kind == "allValuesFrom" else props
                if within(part, whole, properties):
                    yield one, other
