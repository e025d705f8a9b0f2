"""Finds the axioms that go beyond what doxa enforces, which is OWL 2 RL and a little more."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.reports import Problem
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import NIL, OWL, RDFS, SH, TYPE
from doxa.ontology.compiler import count_of
from doxa.ontology.datatypes import is_enforced
from doxa.ontology.graph import Graph
from doxa.ontology.schema import Schema
from doxa.ontology.written_rules.compiler import rules_in

_LOWER_BOUNDS = ("minCardinality", "minQualifiedCardinality", "cardinality", "qualifiedCardinality")
_UPPER_BOUNDS = ("maxCardinality", "maxQualifiedCardinality")
_LISTS = ("intersectionOf", "unionOf", "oneOf", "disjointUnionOf", "propertyChainAxiom", "hasKey")
_TAKE_TERMS = (
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "inverseOf", "onProperty")),
    *(OWL + name for name in ("disjointWith", "propertyDisjointWith", "complementOf")),
    *(OWL + name for name in ("someValuesFrom", "allValuesFrom")),
)
# Facts and axioms are kept apart, so no fact can make an axiom through one of these.
_LANGUAGE = {
    TYPE,
    *_TAKE_TERMS,
    *(
        f"{OWL}{trait}Property"
        for trait in ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric")
    ),
    OWL + "IrreflexiveProperty",
}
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
        self._unused = schema.written.unused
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
        for rule in rules_in(graph.triples):
            if rule in self._unused:
                yield Problem(*self._unused[rule])
        for feature in ("target", "expression", "js"):
            for shape, _ in graph.pairs(SH + feature):
                yield Problem(name(shape), f"sh:{feature} is outside SHACL Core and SPARQL")
        yield from self._malformed()

    def _malformed(self) -> Iterator[Problem]:
        graph, name = self._graph, self._name
        for relation in _TAKE_TERMS:
            for subject, value in graph.pairs(relation):
                if isinstance(value, Literal):
                    why = "it needs a class or a property, not text in quotes"
                elif value in _LANGUAGE and subject not in _LANGUAGE:
                    why = f"extending {name(value)} is outside OWL 2 RL"
                else:
                    continue
                yield Problem(f"{name(subject)} {name(relation)} {name(value)}", why)
        for datatype, head in graph.pairs(OWL + "withRestrictions"):
            for restriction in graph.members(head):
                for facet, (bound, *_) in graph.about(restriction).items():
                    if facet != TYPE and not is_enforced(facet, bound):
                        why = f"the facet {name(facet)} {name(bound)} is not checked"
                        yield Problem(name(datatype), why)
        for kind in _UPPER_BOUNDS + _LOWER_BOUNDS:
            for cls, count in graph.pairs(OWL + kind):
                of = graph.value(cls, OWL + "onClass") or graph.value(cls, OWL + "onDataRange")
                if count_of(count) is None:
                    yield Problem(name(cls), f"owl:{kind} needs a whole number, without quotes")
                elif "ualified" in kind and of is None:
                    yield Problem(name(cls), f"owl:{kind} needs owl:onClass or owl:onDataRange")
        for kind in ("someValuesFrom", "allValuesFrom", "hasValue", *_UPPER_BOUNDS):
            for cls, _ in graph.pairs(OWL + kind):
                if not graph.values(cls, OWL + "onProperty"):
                    yield Problem(name(cls), f"owl:{kind} needs owl:onProperty")
        for kind in (*_LISTS, "members", "distinctMembers"):
            for subject, head in graph.pairs(OWL + kind):
                if not graph.members(head) and (head != NIL or kind not in ("oneOf", "unionOf")):
                    yield Problem(name(subject), f"the list of owl:{kind} is empty or broken")

    def _gaps(self, whole: Term, is_concluded: bool) -> Iterator[str]:
        """What is lost when membership of a class expression is concluded, or is a condition."""
        queue, seen = [(whole, is_concluded)], set()
        for cls, concluded in queue:
            if (cls, concluded) in seen or self._is_datatype(cls):
                continue
            seen.add((cls, concluded))
            for relation, (value, *_) in self._graph.about(cls).items():
                kind, inner = relation.removeprefix(OWL), []
                if why := _gap(kind, value, concluded):
                    yield why
                if kind in ("someValuesFrom", "allValuesFrom", "complementOf", "onClass"):
                    inner = [value]
                elif kind in ("intersectionOf", "unionOf"):
                    inner = self._graph.members(value)
                inward = concluded and kind not in ("complementOf", "onClass")
                queue += ((part, inward) for part in inner if is_blank(part))


def _gap(kind: str, value: Term, concluded: bool) -> str | None:
    if kind == "hasSelf":
        return "owl:hasSelf is outside OWL 2 RL"
    if not concluded:
        beyond = kind in ("allValuesFrom", "complementOf", *_LOWER_BOUNDS, *_UPPER_BOUNDS)
        return f"owl:{kind} as a subclass is outside OWL 2 RL: no member is inferred" * beyond
    if kind == "someValuesFrom" or (kind in _LOWER_BOUNDS and count_of(value)):
        return f"owl:{kind} as a superclass is outside OWL 2 RL: no value is required"
    if kind in ("unionOf", "disjointUnionOf", "oneOf") and value != NIL:
        return f"owl:{kind} as a superclass is outside OWL 2 RL: members need not be among these"
    return None
