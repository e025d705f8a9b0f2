"""Checks rows against shapes/records.ttl.

Each property shape reads one or two columns, so rows that agree on those are validated once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from doxa.model.forms import Field, Form, column
from doxa.model.reports import ShapeError, Violation
from doxa.model.terms import Term, Triple, local_name
from doxa.model.vocabulary import RECORD, SH
from doxa.ontology.documents import shipped
from doxa.ontology.graph import Graph

if TYPE_CHECKING:
    from pyshacl.shape import Shape

_Fault = tuple[tuple[Any, ...], str, str]
"""A field's values, the rule that they break, and the message."""

_FEW_VALUES = ("relation", "source", "sensitivity", "result", "kind", "action")
_MOST_PASSES = 1000


class _FieldShape(NamedTuple):
    name: str
    shape: Shape
    fields: list[Field]
    required: bool
    passed: set[tuple[Any, ...]] | None
    """For a column with few values, such as the source: those that pyshacl has passed."""


def require_shape(form: Form, row: Any) -> None:
    if broken := violations(form, [row]):
        raise ShapeError(broken[0])


def violations(form: Form, rows: Sequence[Any]) -> dict[int, list[Violation]]:
    """What is wrong with each faulty row, by its index."""
    found: dict[int, list[Violation]] = {}
    for field_shape in _field_shapes(form.cls, form.fields):
        groups: dict[tuple[Any, ...], list[int]] = {}
        for index, row in enumerate(rows):
            values = tuple([column(row, field.column) for field in field_shape.fields])
            if field_shape.required or values[0] not in (None, ()):
                groups.setdefault(values, []).append(index)
        for values, rule, message in _faults(field_shape, groups):
            violation = Violation(
                f"the {local_name(form.cls).lower()}", field_shape.name, rule, message
            )
            for index in groups[values]:
                found.setdefault(index, []).append(violation)
    return found


def _faults(field_shape: _FieldShape, cases: Iterable[tuple[Any, ...]]) -> list[_Fault]:
    passed = field_shape.passed
    untried = [case for case in cases if passed is None or case not in passed]
    faults = list(_validate(field_shape, untried)) if untried else []
    if passed is not None and not faults and len(passed) < _MOST_PASSES:
        passed.update(untried)
    return faults


def _validate(field_shape: _FieldShape, cases: list[tuple[Any, ...]]) -> Iterator[_Fault]:
    from rdflib import URIRef

    from doxa.ontology.shacl import lazy_graph, validate

    nodes = {f"{RECORD}{index}": case for index, case in enumerate(cases)}

    def lookup(node: Term | None, predicate: Term | None, _: Term | None) -> Iterator[Triple]:
        if node in nodes:
            for field, value in zip(field_shape.fields, nodes[node], strict=True):
                if field.predicate == predicate:
                    yield from ((node, field.predicate, term) for term in field.codec.write(value))

    for finding in validate(field_shape.shape, lazy_graph(lookup), list(map(URIRef, nodes))):
        yield nodes[finding.focus], finding.rule, finding.message


@cache
def _shapes() -> tuple[Graph, dict[Term, Shape]]:
    from doxa.ontology.shacl import parse_shapes

    triples = shipped("shapes", "records.ttl")
    return Graph(triples), parse_shapes(triples)


@cache
def _field_shapes(target: Term, columns: tuple[Field, ...]) -> list[_FieldShape]:
    graph, shapes = _shapes()
    fields = {field.predicate: field for field in columns}
    # Unpacking fails on a misspelt class, where pyshacl would pass every record.
    (node_shape,) = (shape for shape, cls in graph.pairs(SH + "targetClass") if cls == target)
    return [
        _FieldShape(
            str(graph.text(node, SH + "name")),
            shapes[node],
            [fields[path] for key in ("path", "lessThan") for path in graph.values(node, SH + key)],
            bool(graph.values(node, SH + "minCount")),
            set() if graph.text(node, SH + "name") in _FEW_VALUES else None,
        )
        for node in graph.values(node_shape, SH + "property")
    ]
