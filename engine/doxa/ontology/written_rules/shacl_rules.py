"""SHACL rules: their targets, their conditions, and the node expressions of a `sh:TripleRule`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from doxa.model.records import Axiom
from doxa.model.terms import Literal, Term, is_blank, local_name
from doxa.model.vocabulary import FIRST, OWL, RDFS, SH, TYPE
from doxa.ontology.compiler import count_of
from doxa.ontology.graph import Graph, reachable
from doxa.ontology.rules import Atom, Rule
from doxa.ontology.written_rules.bodies import (
    Body,
    End,
    UnusableError,
    Variables,
    all_of,
    pattern,
    rule_of,
)
from doxa.ontology.written_rules.paths import ALTERNATIVE, INVERSE, SEQUENCE, Compound, Path, Paths

_UNARY = {"inversePath": INVERSE, "oneOrMorePath": "+", "zeroOrMorePath": "*", "zeroOrOnePath": "?"}
_NO_CONSTRAINTS = {
    *("path", "name", "description", "message", "order", "group", "severity", "rule", "prefixes"),
    *("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf", "qualifiedValueShape"),
}
_DEEPEST = 20


class ShaclRule:
    """The rule `node`, for each shape that has it."""

    def __init__(self, graph: Graph, prefixes: Mapping[str, str], node: Term, axiom: Axiom) -> None:
        self._graph, self._prefixes, self._node, self._axiom = graph, prefixes, node, axiom
        self._paths = Paths(node, axiom)
        self._variables = Variables()

    def compile(self) -> list[Rule]:
        graph, rules = self._graph, list[Rule]()
        shapes = [shape for shape, rule in graph.pairs(SH + "rule") if rule == self._node]
        shapes = [shape for shape in shapes if not graph.flag(shape, SH + "deactivated")]
        if not shapes or graph.flag(self._node, SH + "deactivated"):
            return []
        targets = [target for shape in shapes for target in self._targets(shape)]
        if not targets:
            raise UnusableError("its shape has no target")
        for kind, term in targets:
            self._variables = Variables(this=term) if kind == "targetNode" else Variables()
            this = self._variables("this")
            conditions = [
                self._conforms(this, c, 0) for c in graph.values(self._node, SH + "condition")
            ]
            start = all_of([[self._targeted(this, kind, term)], *conditions])
            for head, bodies in self._conclusions(this):
                for body in all_of([start, bodies]):
                    rules += rule_of(head, body, self._axiom, self._variables)
        return [*self._paths.rules, *rules]

    def _targets(self, shape: Term) -> Iterator[tuple[str, Term]]:
        graph = self._graph
        if graph.is_a(shape, RDFS + "Class") or graph.is_a(shape, OWL + "Class"):
            yield "targetClass", shape
        for kind in ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf"):
            yield from ((kind, term) for term in graph.values(shape, SH + kind))

    def _targeted(self, this: End, kind: str, term: Term) -> Body:
        if kind == "targetNode":
            return Body()
        if kind == "targetClass":
            return Body((pattern(this, TYPE, term),))
        other = self._variables.fresh()
        ends = (this, other) if kind == "targetSubjectsOf" else (other, this)
        return Body((pattern(ends[0], term, ends[1]),))

    def _conclusions(self, this: End) -> Iterator[tuple[Atom, list[Body]]]:
        graph, node = self._graph, self._node
        if (query := graph.text(node, SH + "construct")) is not None:
            from doxa.ontology.written_rules.construct import Construct

            heads, bodies = Construct(self._variables, self._paths).read(query, self._declared())
            yield from ((head, bodies) for head in heads)
            return
        parts = [graph.values(node, SH + part) for part in ("subject", "predicate", "object")]
        if any(len(part) != 1 for part in parts):
            raise UnusableError(
                "it needs sh:construct, or one sh:subject, sh:predicate and sh:object"
            )
        for subject, relation, value in product(*(self._nodes(this, part[0], 0) for part in parts)):
            head = pattern(subject[0], relation[0], value[0])
            yield head, all_of([[subject[1]], [relation[1]], [value[1]]])

    def _declared(self) -> dict[str, str]:
        """The prefixes that the rule declares, over those of the loaded files."""
        graph, prefixes = self._graph, dict(self._prefixes)
        named = graph.values(self._node, SH + "prefixes")
        for holder in reachable(named, lambda each: graph.values(each, OWL + "imports")):
            for declaration in graph.values(holder, SH + "declare"):
                prefix, namespace = (
                    graph.value(declaration, SH + p) for p in ("prefix", "namespace")
                )
                if isinstance(prefix, Literal) and namespace is not None:
                    prefixes[prefix.lexical] = getattr(namespace, "lexical", namespace)
        return prefixes

    def _nodes(self, this: End, node: Term, depth: int) -> list[tuple[End, Body]]:
        """Each way in which a node expression has a value."""
        graph = self._graph
        if not is_blank(node):
            return [(this if node == SH + "this" else node, Body())]
        _require_shallow(depth)
        if members := graph.members(graph.value(node, SH + "union")):
            return [each for part in members for each in self._nodes(this, part, depth + 1)]
        starts = self._nodes(this, graph.value(node, SH + "nodes") or SH + "this", depth + 1)
        if path := graph.value(node, SH + "path"):
            end, between = self._variables.fresh(), self._paths.between
            steps = (
                (end, b, between(s, self._path(path, 0), end, self._variables)) for s, b in starts
            )
        elif shape := graph.value(node, SH + "filterShape"):
            return [
                (s, body)
                for s, b in starts
                for body in all_of([[b], self._conforms(s, shape, depth)])
            ]
        else:
            raise UnusableError(
                "a node expression must be a term, sh:path, sh:union or sh:filterShape"
            )
        return [(end, body) for end, start, ways in steps for body in all_of([[start], ways])]

    def _conforms(self, focus: End, shape: Term, depth: int) -> list[Body]:
        """The ways to meet a shape that asks only for facts to be there."""
        _require_shallow(depth)
        graph, parts = self._graph, list[list[Body]]()
        path = graph.value(shape, SH + "path")
        for relation, values in graph.about(shape).items():
            if relation.startswith(SH) and (name := local_name(relation)) not in _NO_CONSTRAINTS:
                for value in values:
                    met = self._along(focus, shape, name, value, depth) if path else None
                    met = met if path else self._at(focus, name, value, depth)
                    if met is None:
                        raise UnusableError(
                            f"sh:{name} in its condition can be broken by one more fact. Use a "
                            "sh:SPARQLRule with a FILTER"
                        )
                    parts.append(met)
        return all_of(parts)

    def _at(self, focus: End, constraint: str, value: Term, depth: int) -> list[Body] | None:
        if constraint == "class":
            return [Body((pattern(focus, TYPE, value),))]
        if constraint in ("node", "property"):
            return self._conforms(focus, value, depth + 1)
        if constraint not in ("and", "or"):
            return None
        ways = [self._conforms(focus, each, depth + 1) for each in self._graph.members(value)]
        return all_of(ways) if constraint == "and" else [body for each in ways for body in each]

    def _along(
        self, focus: End, shape: Term, constraint: str, value: Term, depth: int
    ) -> list[Body] | None:
        graph, variables = self._graph, self._variables
        path = self._path(graph.values(shape, SH + "path")[0], 0)
        if constraint == "hasValue":
            return self._paths.between(focus, path, value, variables)
        if constraint not in ("minCount", "qualifiedMinCount") or count_of(value) not in (0, 1):
            return None
        end = variables.fresh()
        qualifiers = graph.values(shape, SH + "qualifiedValueShape") if constraint[0] == "q" else ()
        ways = [self._conforms(end, each, depth + 1) for each in qualifiers]
        return all_of(
            [self._paths.between(focus, path, end, variables), *ways] * bool(count_of(value))
        )

    def _path(self, node: Term, depth: int) -> Path:
        graph = self._graph
        if not (is_blank(node) or graph.values(node, FIRST)):
            return node
        _require_shallow(depth)
        alternatives = graph.value(node, SH + "alternativePath")
        if members := graph.members(alternatives or node):
            parts = tuple(self._path(each, depth + 1) for each in members)
            return Compound(ALTERNATIVE if alternatives else SEQUENCE, parts)
        for name, operator in _UNARY.items():
            if part := graph.value(node, SH + name):
                return Compound(operator, (self._path(part, depth + 1),))
        raise UnusableError("one of its paths is malformed")


def _require_shallow(depth: int) -> None:
    if depth > _DEEPEST:
        raise UnusableError("it refers to itself, or is nested too deeply")
