"""Checks rows against shapes/records.ttl.

Each property shape reads one or two columns, and asks little of them: a kind of term, a length, a
pattern. pyshacl is given one row for each way in which rows differ in what is asked.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from doxa.model.forms import INSTANT, TERM, TEXT, Field, Form, columns
from doxa.model.reports import ShapeError, Violation
from doxa.model.terms import Literal, Term, Triple, is_blank, local_name
from doxa.model.time import DAWN, NEVER
from doxa.model.vocabulary import RECORD, SH, TYPE
from doxa.ontology.documents import shipped
from doxa.ontology.graph import Graph

if TYPE_CHECKING:
    from pyshacl.shape import Shape

Values = tuple[Any, ...]
_Gist = Callable[[Values], Hashable]

_DESCRIPTIVE = {TYPE, *(SH + name for name in ("path", "name", "message", "minCount"))}
_FEW_VALUES = ("sensitivity", "result", "kind", "action")
_MOST_PASSES = 1000


class _FieldShape(NamedTuple):
    name: str
    shape: Shape
    fields: list[Field]
    required: bool
    gist: _Gist
    """The same for values that the shape cannot tell apart."""
    passed: set[Hashable] | None
    """The gists that pyshacl has passed, unless they would hold users' text."""


def require_shape(form: Form, row: Any) -> None:
    if broken := violations(form, [row]):
        raise ShapeError(broken[0])


def violations(form: Form, rows: Sequence[Any]) -> dict[int, list[Violation]]:
    """What is wrong with each faulty row, by its index."""
    found: dict[int, list[Violation]] = {}
    for field_shape in _field_shapes(form.cls, form.fields):
        cases = list(zip(*(columns(rows, each.column) for each in field_shape.fields), strict=True))
        faults = _faults(field_shape, dict.fromkeys(cases))
        for index, case in enumerate(cases) if faults else ():
            for rule, message in faults.get(case, ()):
                focus = f"the {local_name(form.cls).lower()}"
                found.setdefault(index, []).append(
                    Violation(focus, field_shape.name, rule, message)
                )
    return found


def _faults(
    field_shape: _FieldShape, cases: Iterable[Values]
) -> dict[Values, list[tuple[str, str]]]:
    """The rules that each faulty case breaks, with their messages."""
    passed, alike = field_shape.passed, dict[Hashable, list[Values]]()
    for case in cases:
        if field_shape.required or case[0] not in (None, ()):
            alike.setdefault(field_shape.gist(case), []).append(case)
    untried = {each[0]: gist for gist, each in alike.items() if gist not in (passed or ())}
    faults: dict[Values, list[tuple[str, str]]] = {}
    for tried, rule, message in _validate(field_shape, list(untried)) if untried else ():
        for case in alike[untried[tried]]:
            faults.setdefault(case, []).append((rule, message))
    if passed is not None and not faults and len(passed) < _MOST_PASSES:
        passed.update(untried.values())
    return faults


def _validate(field_shape: _FieldShape, cases: list[Values]) -> Iterator[tuple[Values, str, str]]:
    from rdflib import URIRef

    from doxa.ontology.shacl import validate
    from doxa.ontology.shacl_data import lazy_graph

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
    found = []
    for node in graph.values(node_shape, SH + "property"):
        read = [
            fields[path] for key in ("path", "lessThan") for path in graph.values(node, SH + key)
        ]
        name, gist = str(graph.text(node, SH + "name")), _gist(graph, node, read)
        required = bool(graph.values(node, SH + "minCount"))
        passed = set[Hashable]() if gist or name in _FEW_VALUES else None
        found.append(_FieldShape(name, shapes[node], read, required, gist or tuple, passed))
    return found


def _gist(graph: Graph, node: Term, fields: list[Field]) -> _Gist | None:
    """None if the shape has a constraint that may depend on anything about a value."""
    asked = {local_name(each) for each in graph.about(node) if each not in _DESCRIPTIVE}
    codecs = {field.codec for field in fields}
    if asked == {"lessThan"} and codecs == {INSTANT}:
        return lambda case: None in case or (case[0] < case[1], DAWN in case, NEVER in case)
    if not (asked <= {"nodeKind", "maxLength", "pattern"} and codecs <= {TERM, TEXT}):
        return None
    longest = int(graph.text(node, SH + "maxLength") or sys.maxsize)
    search = re.compile(graph.text(node, SH + "pattern") or "").search

    def gist(case: Values) -> Hashable:
        if not isinstance(value := case[0], str):
            return case
        text = value.lexical if isinstance(value, Literal) else value
        return type(value), is_blank(value), len(text) > longest, search(text) is None

    return gist
