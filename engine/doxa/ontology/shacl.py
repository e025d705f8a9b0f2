"""pyshacl, with its shapes parsed once, over data that is looked up as it is asked for.

Importing this module imports rdflib and pyshacl, which takes a few tenths of a second.
"""

from __future__ import annotations

import logging
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import rdflib
from pyshacl.errors import ReportableRuntimeError, ValidationFailure
from pyshacl.pytypes import SHACLExecutor
from pyshacl.shape import Shape
from pyshacl.shapes_graph import ShapesGraph
from rdflib.namespace import RDF, RDFS, SH
from rdflib.plugins.sparql.algebra import traverse
from rdflib.plugins.sparql.parser import parseQuery

from doxa.model.errors import InputError
from doxa.model.literals import DATE, coarser_dates
from doxa.model.rdf import from_rdflib
from doxa.model.terms import Term, Triple, local_name
from doxa.model.vocabulary import PREFIXES
from doxa.ontology.shacl_data import lazy_graph, rdflib_graph

_EXECUTOR = SHACLExecutor()
_REQUIREMENTS = ("minCount", "qualifiedMinCount", "hasValue", "equals")
_DEEPEST = 6
_ORDERS = {
    **dict.fromkeys(("lessThan", "maxExclusive"), operator.lt),
    **dict.fromkeys(("lessThanOrEquals", "maxInclusive"), operator.le),
    "minExclusive": operator.gt,
    "minInclusive": operator.ge,
}
# pyshacl logs what it also raises or reports.
_LOGGER = logging.Logger("doxa.shacl", logging.CRITICAL)
# pyshacl checks few of a shape's parameters, and fails in its own code on the others.
_MISUSE = (
    *(ReportableRuntimeError, ValidationFailure, RecursionError, re.error),
    *(AssertionError, AttributeError, LookupError, TypeError, ValueError),
)


class Finding(NamedTuple):
    """One SHACL validation result."""

    focus: Term
    path: Term | None
    value: Term | None
    rule: str
    message: str
    shape: Term
    binding: bool
    """False for a warning or a note."""
    missing: bool
    """Whether all that is wrong is that something required has not been said."""


def parse_shapes(
    triples: Iterable[Triple], prefixes: Mapping[str, str] = PREFIXES
) -> dict[Term, Shape]:
    """A query may use these `prefixes` without declaring them."""
    graph = rdflib_graph(triples)
    for relation in (SH.select, SH.ask):
        for node, query in list(graph.subject_objects(relation)):
            graph.set(
                (node, relation, rdflib.Literal(_with_prefixes(str(query), graph, node, prefixes)))
            )
    # pyshacl knows a component by its own class alone, and not by a subclass.
    for cls in list(graph.transitive_subjects(RDFS.subClassOf, SH.ConstraintComponent)):
        for component in list(graph.subjects(RDF.type, cls)):
            graph.add((component, RDF.type, SH.ConstraintComponent))
    try:
        shapes = ShapesGraph(graph, logger=_LOGGER).shapes
    except _MISUSE as error:
        raise _unusable(error) from error
    return {str(from_rdflib(shape.node)): shape for shape in shapes}


def _with_prefixes(query: str, graph: rdflib.Graph, node: Any, prefixes: Mapping[str, str]) -> str:
    """On the query's first line, so that an error's line is still the author's."""
    holders = graph.objects(node, SH.prefixes)
    own = {str(name) for each in holders for name in graph.objects(each, SH.declare / SH.prefix)}
    own.update(re.findall(r"(?i)PREFIX\s+([\w.-]*):", query))
    used = [name for name in prefixes if f"{name}:" in query and name not in own]
    return "".join(f"PREFIX {name}: <{prefixes[name]}> " for name in used) + query


def require_usable(shape: Shape) -> None:
    """pyshacl reads a shape's constraints only when it validates, so this gives it one node."""
    for relation in (SH.select, SH.ask):
        for query in shape.sg.graph.objects(None, relation):
            _require_local(str(query))
    validate(shape, lazy_graph(lambda *pattern: ()), [rdflib.URIRef("urn:doxa:entity:trial")])


@lru_cache(maxsize=256)
def _require_local(query: str) -> None:
    from pyparsing import ParseBaseException

    def visit(node: object) -> None:
        if getattr(node, "name", None) in (
            "ServiceGraphPattern",
            "DatasetClause",
            "GraphGraphPattern",
        ):
            raise InputError(
                "A SHACL shape cannot be used: its query has SERVICE or FROM, or GRAPH"
            )

    try:
        traverse(parseQuery(query.replace("$PATH", "a")), visit)
    except (ParseBaseException, RecursionError) as error:
        raise _unusable(error) from error


def validate(
    shape: Shape, data: rdflib.Graph, focus: Sequence[Any] | None, depth: int = 0
) -> list[Finding]:
    """What is wrong with these rdflib nodes or, given None, with the shape's own targets."""
    try:
        _, results = shape.validate(_EXECUTOR, data, focus)
    except Exception as error:
        # rdflib raises a bare one for an unknown prefix. Others come from looking the data up.
        if isinstance(error, _MISUSE) or type(error) is Exception:
            raise _unusable(error) from error
        raise
    findings = []
    for _, node, triples in results:
        # An object that pyshacl would copy from another graph comes paired with that graph.
        about = {p: o[1] if isinstance(o, tuple) else o for s, p, o in triples if s == node}
        component = local_name(about[SH.sourceConstraintComponent])
        rule = component.removesuffix("ConstraintComponent").replace("SPARQL", "sparql")
        rule = rule[:1].lower() + rule[1:]
        if not _is_only_another_grain(shape.sg, data, about, rule):
            findings.append(_finding(about, rule, _only_lacks(shape.sg, data, about, rule, depth)))
    return findings


def _finding(about: dict[Any, Any], rule: str, missing: bool) -> Finding:
    path = about.get(SH.resultPath)
    return Finding(
        from_rdflib(about[SH.focusNode]) or "",
        str(path) if isinstance(path, rdflib.URIRef) else None,
        from_rdflib(about.get(SH.value)),
        f"sh:{rule}",
        str(about.get(SH.resultMessage, "the shape is not met")),
        str(from_rdflib(about[SH.sourceShape])),
        about.get(SH.resultSeverity) not in (SH.Warning, SH.Info),
        missing,
    )


def _is_only_another_grain(
    shapes: ShapesGraph, data: rdflib.Graph, about: dict[Any, Any], rule: str
) -> bool:
    """pyshacl fails a year against a day as it cannot compare them. Their order is what counts."""
    if rule not in _ORDERS or not isinstance(given := about.get(SH.value), rdflib.Literal):
        return False
    bounds = list(shapes.graph.objects(about[SH.sourceShape], SH[rule]))
    if rule.startswith("lessThan"):
        bounds = [each for other in bounds for each in data.objects(about[SH.focusNode], other)]
    value, *limits = (from_rdflib(each) or "" for each in (given, *bounds))
    if not all(each.startswith(DATE) for each in (value, *limits)):
        return False
    return any(len(each) != len(value) for each in limits) and all(
        _ORDERS[rule](value, each) or value in coarser_dates(each) or each in coarser_dates(value)
        for each in limits
    )


def _only_lacks(
    shapes: ShapesGraph, data: rdflib.Graph, about: dict[Any, Any], rule: str, depth: int
) -> bool:
    """pyshacl does not say why a nested shape fails, so each is asked in turn."""
    if rule not in ("node", "and", "or", "xone") or depth > _DEEPEST:
        return rule in _REQUIREMENTS

    def faults(node: Any) -> list[Finding]:
        return validate(shapes.lookup_shape_from_node(node), data, [about[SH.value]], depth + 1)

    def is_mendable(given: Any) -> bool:
        parts = list(map(faults, [given] if rule == "node" else shapes.graph.items(given)))
        if rule == "xone" and parts.count([]) > 1:
            return False
        lacking = (all(each.missing or not each.binding for each in part) for part in parts)
        return all(lacking) if rule in ("node", "and") else any(lacking)

    return all(map(is_mendable, shapes.graph.objects(about[SH.sourceShape], SH[rule])))


def _unusable(error: Exception) -> InputError:
    return InputError(f"A SHACL shape cannot be used: {getattr(error, 'message', error)}"[:1000])
