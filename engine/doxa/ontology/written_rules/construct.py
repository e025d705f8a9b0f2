"""The CONSTRUCT query of a `sh:SPARQLRule`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import rdflib
from rdflib import paths as rdflib_paths

from doxa.ontology.rules import Atom
from doxa.ontology.written_rules.bodies import Body, End, UnusableError, Variables, all_of, pattern
from doxa.ontology.written_rules.expressions import algebra_of, condition, term_of
from doxa.ontology.written_rules.paths import ALTERNATIVE, INVERSE, SEQUENCE, Compound, Path, Paths

_FROM_IGNORANCE = "draws a conclusion from what is not known"
_REFUSED = {
    "LeftJoin": f"OPTIONAL {_FROM_IGNORANCE}",
    "Minus": f"MINUS {_FROM_IGNORANCE}",
    "ToMultiSet": "VALUES, subqueries and aggregates are not supported",
    "Graph": "GRAPH is not supported: a rule reads the beliefs",
    "ServiceGraphPattern": "SERVICE is refused",
}


class Construct:
    def __init__(self, variables: Variables, paths: Paths) -> None:
        self._variables, self._paths = variables, paths

    def read(self, query: str, prefixes: Mapping[str, str]) -> tuple[list[Atom], list[Body]]:
        """What it concludes, and each way to that."""
        algebra = algebra_of(query, prefixes)
        if algebra.name != "ConstructQuery" or not algebra.template or algebra.datasetClause:
            raise UnusableError("its query must be CONSTRUCT { ... } WHERE { ... }, with no FROM")
        if any(isinstance(node, rdflib.BNode) for triple in algebra.template for node in triple):
            raise UnusableError("it makes a new blank node each time, so it might not end")
        heads = [pattern(*map(self._end, triple)) for triple in algebra.template]
        return heads, self._bodies(algebra.p)

    def _bodies(self, part: Any) -> list[Body]:
        match part.name:
            case "Project":
                return self._bodies(part.p)
            case "BGP":
                return all_of(self._triple(*triple) for triple in part.triples)
            case "Join":
                return all_of(map(self._bodies, (part.p1, part.p2)))
            case "Union":
                return [*self._bodies(part.p1), *self._bodies(part.p2)]
            case "Filter" | "Extend":
                return self._with_condition(part)
        raise UnusableError(
            _REFUSED.get(part.name, "ordering, grouping and limits are not supported")
        )

    def _with_condition(self, part: Any) -> list[Body]:
        variables, bodies = self._variables, self._bodies(part.p)
        added = condition(part.expr, variables, self._end(part.var) if part.var else None)
        for body in bodies:
            if unbound := added.variables - body.variables - {variables("this")}:
                name = variables.name(min(unbound))
                raise UnusableError(f"{name} has no value where a FILTER or a BIND uses it")
        return [body._replace(conditions=(*body.conditions, added)) for body in bodies]

    def _triple(self, subject: Any, relation: Any, value: Any) -> list[Body]:
        start, end = self._end(subject), self._end(value)
        if isinstance(relation, rdflib_paths.Path):
            return self._paths.between(start, _path(relation), end, self._variables)
        return [Body((pattern(start, self._end(relation), end),))]

    def _end(self, node: Any) -> End:
        if isinstance(node, rdflib.Variable | rdflib.BNode):
            return self._variables(node.n3().removeprefix("?"))
        return term_of(node)


def _path(path: Any) -> Path:
    if isinstance(path, rdflib_paths.SequencePath | rdflib_paths.AlternativePath):
        operator = SEQUENCE if isinstance(path, rdflib_paths.SequencePath) else ALTERNATIVE
        return Compound(operator, tuple(map(_path, path.args)))
    if isinstance(path, rdflib_paths.InvPath):
        return Compound(INVERSE, (_path(path.arg),))
    if isinstance(path, rdflib_paths.MulPath):
        return Compound(path.mod, (_path(path.path),))
    return Compound("!", ()) if isinstance(path, rdflib_paths.Path) else term_of(path)
