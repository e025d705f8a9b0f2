"""Finds the axioms that go beyond what doxa enforces, which is OWL 2 RL and a little more."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.reports import Problem
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import OWL, RDFS, TYPE, XSD
from doxa.schema.compiler import count_of
from doxa.schema.datatypes import is_pattern
from doxa.schema.graph import Graph
from doxa.schema.ontology import Schema

_SWRL_RULE = "http://www.w3.org/2003/11/swrl#Imp"
_LOWER_BOUNDS = ("minCardinality", "minQualifiedCardinality", "cardinality", "qualifiedCardinality")
_UPPER_BOUNDS = ("maxCardinality", "maxQualifiedCardinality")
_LISTS = ("intersectionOf", "unionOf", "oneOf", "disjointUnionOf", "propertyChainAxiom", "hasKey")
# Whether the subject and the value of each axiom are conditions (False), conclusions, or both.
_POSITIONS: dict[Term, tuple[tuple[bool, ...], tuple[bool, ...]]] = {
    RDFS + "subClassOf": ((False,), (True,)),
    OWL + "equivalentClass": ((False, True), (False, True)),
    OWL + "disjointWith": ((False,), (False,)),
    RDFS + "domain": ((), (True,)),
    RDFS + "range": ((), (True,)),
    OWL + "hasKey": ((False,), ()),
}


def not_enforced(graph: Graph, schema: Schema, asserted: set[Term]) -> list[Problem]:
    """`asserted` are the classes that the file gives members to."""
    return list(dict.fromkeys(_Survey(graph, schema).problems(asserted)))


class _Survey:
    def __init__(self, graph: Graph, schema: Schema) -> None:
        self._graph = graph
        self._name = schema.naming.describe
        self._is_datatype = schema.datatypes.is_datatype

    def problems(self, asserted: set[Term]) -> Iterator[Problem]:
        graph, name = self._graph, self._name
        for relation, sides in _POSITIONS.items():
            for pair in graph.pairs(relation):
                place = f"{name(pair[0])} {name(relation)} {name(pair[1])}"
                for term, positions in zip(pair, sides, strict=True):
                    for concluded in positions if is_blank(term) else ():
                        yield from (Problem(place, why) for why in self._gaps(term, concluded))
        for cls in graph.subjects():
            if not is_blank(cls) or cls in asserted:
                yield from (Problem(name(cls), why) for why in self._gaps(cls, True))
        for prop in graph.instances(OWL + "ReflexiveProperty"):
            yield Problem(name(prop), "owl:ReflexiveProperty is outside OWL 2 RL")
        for rule in graph.instances(_SWRL_RULE):
            yield Problem(f"{name(rule)} {name(TYPE)} swrl:Imp", "SWRL rules are not run")
        for subject, pattern in graph.pairs(XSD + "pattern"):
            if not (isinstance(pattern, Literal) and is_pattern(pattern.lexical)):
                yield Problem(name(subject), f"the pattern {name(pattern)} cannot be run")
        for kind in _LISTS:
            for subject, head in graph.pairs(OWL + kind):
                if not graph.members(head):
                    yield Problem(name(subject), f"the list of owl:{kind} is empty or broken")

    def _gaps(
        self, cls: Term, concluded: bool, seen: frozenset[Term] = frozenset()
    ) -> Iterator[str]:
        """What is lost when membership of a class expression is concluded, or is a condition."""
        if cls in seen or len(seen) > 100 or self._is_datatype(cls):
            return
        for relation, values in self._graph.about(cls).items():
            kind, value = relation.removeprefix(OWL), values[0]
            if why := _gap(kind, value, concluded):
                yield why
            inner = [value] if kind in ("someValuesFrom", "allValuesFrom", "complementOf") else []
            if kind in ("intersectionOf", "unionOf"):
                inner = self._graph.members(value)
            for part in filter(is_blank, inner):
                yield from self._gaps(part, concluded and kind != "complementOf", seen | {cls})


def _gap(kind: str, value: Term, concluded: bool) -> str | None:
    if kind == "hasSelf":
        return "owl:hasSelf is outside OWL 2 RL"
    if not concluded:
        beyond = kind in ("allValuesFrom", "complementOf", *_LOWER_BOUNDS, *_UPPER_BOUNDS)
        return f"owl:{kind} as a subclass is outside OWL 2 RL: no member is inferred" * beyond
    if kind == "someValuesFrom" or (kind in _LOWER_BOUNDS and count_of(value)):
        return f"owl:{kind} as a superclass is outside OWL 2 RL: no value is required"
    if kind in ("unionOf", "disjointUnionOf", "oneOf"):
        return f"owl:{kind} as a superclass is outside OWL 2 RL: members need not be among these"
    return None
