"""Arguments, records and errors as JSON that keeps their types, for `doxa.connect` and its server.

A message is a list of values, of which the last is the whole. A record appears once, and later
values refer to it by its place, so a deep proof makes a long message and not a deep one. Anything
that is not plain JSON is `[tag, ...]`. Reading one builds doxa's own records and nothing else.
"""

from __future__ import annotations

import base64
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any

from doxa.model import (
    consolidation,
    enums,
    errors,
    extraction,
    policy,
    recalled,
    receipts,
    records,
    reports,
)
from doxa.model.base import FrozenList, History, Listing, Sent
from doxa.model.errors import DoxaError, InputError, shown
from doxa.model.literals import literal
from doxa.model.rdf import from_rdflib, to_rdflib
from doxa.model.terms import IRI, Literal
from doxa.model.time import Moment, Precision

__all__ = ["Sent", "decoded", "encoded"]

_MODULES = consolidation, enums, errors, extraction, policy, recalled, receipts, records, reports
_CLASSES = {
    name: kind
    for module in _MODULES
    for name, kind in vars(module).items()
    if isinstance(kind, type) and kind.__module__ == module.__name__
}
_LISTS: dict[str, Any] = {
    each.__name__: each for each in (list, tuple, set, frozenset, FrozenList, Listing, History)
}
_SPELT: dict[str, Any] = {"datetime": datetime, "date": date, "time": time}
_TYPES: dict[str, Any] = {
    each.__name__: each
    for each in (str, int, float, bool, Decimal, date, datetime, time, timedelta)
}


def encoded(value: object) -> list[Any]:
    writer = _Writer()
    whole = writer.value(value)
    return [*writer.values, whole]


def decoded(message: object) -> Any:
    values: list[Any] = []
    try:
        for each in message if isinstance(message, list) else ():
            values.append(_read(each, values))
        return values[-1]
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InputError("The message cannot be read. Are both ends the same release?") from None


class _Writer:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self._places: dict[int, tuple[int, object]] = {}

    def value(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (str, bool):
            return value
        if id(value) in self._places:
            return ["at", self._places[id(value)][0]]
        if is_dataclass(value) and _CLASSES.get(kind.__name__) is kind:
            return self._record(value)
        if isinstance(value, Enum) and kind.__name__ in _CLASSES:
            return ["enum", kind.__name__, value.value]
        if isinstance(value, DoxaError):
            known = next(each for each in kind.__mro__ if _CLASSES.get(each.__name__) is each)
            return ["error", known.__name__, self.value(value.args), self.value(vars(value))]
        return _scalar(value) if isinstance(value, _SCALARS) else self._collection(value)

    def _record(self, root: Any) -> Any:
        stack = [root]
        while stack:
            premises = getattr(record := stack[-1], "premises", ())
            if unplaced := [each for each in premises if id(each) not in self._places]:
                stack += unplaced
            elif id(stack.pop()) not in self._places:
                members = {f.name: self.value(getattr(record, f.name)) for f in fields(record)}
                self._places[id(record)] = len(self.values), record
                self.values.append(["record", type(record).__name__, members])
        return self.value(root)

    def _collection(self, value: Any) -> Any:
        if hasattr(value, "askAnswer"):
            rows = value.bindings if value.type == "SELECT" else ()
            names = [str(each) for each in value.vars or ()]
            cells = [[row.get(each) for each in value.vars] for row in rows]
            return [
                "result",
                value.type,
                *map(self.value, (names, cells, value.askAnswer, value.graph)),
            ]
        if hasattr(value, "namespaces") and hasattr(value, "triples"):
            prefixes = {prefix: str(iri) for prefix, iri in value.namespaces()}
            return ["graph", self.value(prefixes), self.value(list(value))]
        if hasattr(value, "is_multigraph"):
            return ["network", self.value(list(value.edges(keys=True, data=True)))]
        if isinstance(value, Mapping):
            return ["dict", *([self.value(key), self.value(each)] for key, each in value.items())]
        if isinstance(value, Iterable):
            tag = type(value).__name__
            return [tag if tag in _LISTS else "list", *map(self.value, value)]
        raise InputError(f"{type(value).__name__} {shown(value)} cannot be sent to a server")


_SCALARS = str, int, float, Decimal, date, time, timedelta, bytes, type


def _scalar(value: Any) -> Any:
    match value:
        case Literal():
            return ["literal", value.lexical, value.datatype]
        case IRI():
            return ["iri", str.__str__(value)]
        case str():
            term = from_rdflib(value)
            return str.__str__(value) if term is None else ["rdf", _scalar(term)]
        case int():
            return int(value) if value.bit_length() < 53 else ["int", hex(value)]
        case float():
            return float(value) if math.isfinite(value) else ["float", str(value)]
        case Decimal():
            return ["decimal", str(value)]
        case Moment():
            return ["moment", value.isoformat(), value.precision.value]
        case date() | time():
            tag = next(name for name, kind in _SPELT.items() if isinstance(value, kind))
            return [tag, value.isoformat()]
        case timedelta():
            return ["span", value.days, value.seconds, value.microseconds]
        case bytes():
            return ["bytes", base64.b64encode(value).decode()]
    if value not in _TYPES.values():
        raise InputError(f"{shown(value)} cannot be sent to a server")
    return ["type", value.__name__]


def _read(value: Any, earlier: list[Any]) -> Any:
    if not isinstance(value, list):
        return value
    tag, *parts = value
    if tag == "at":
        return earlier[parts[0]]
    if tag == "record":
        members = {name: _read(each, earlier) for name, each in parts[1].items()}
        return _class(parts[0], is_dataclass)(**members)
    if tag == "dict":
        return {_read(key, earlier): _read(each, earlier) for key, each in parts}
    read = [_read(each, earlier) for each in parts]
    if tag in _LISTS:
        return _LISTS[tag](read)
    return _SPELT[tag].fromisoformat(*read) if tag in _SPELT else _READERS[tag](*read)


def _class(name: str, fits: Callable[[Any], bool]) -> Any:
    if not fits(kind := _CLASSES[name]):
        raise TypeError(name)
    return kind


def _moment(text: str, precision: str) -> Moment:
    when = Moment.fromisoformat(text)
    when.precision = Precision(precision)
    return when


def _error(name: str, arguments: tuple[Any, ...], details: dict[str, Any]) -> Any:
    error = _class(name, lambda kind: issubclass(kind, DoxaError))(*arguments)
    vars(error).update(details)
    return error


def _graph(prefixes: dict[str, str], triples: list[Any]) -> Any:
    import rdflib

    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, iri in prefixes.items():
        graph.bind(prefix, iri)
    graph += triples
    return graph


def _network(edges: list[Any]) -> Any:
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    graph.add_edges_from(edges)
    return graph


def _result(form: str, names: list[str], rows: list[Any], answer: Any, graph: Any) -> Any:
    from doxa.sparql.results import from_parts

    return from_parts(form, names, rows, answer, graph)


_READERS: dict[str, Callable[..., Any]] = {
    "literal": literal,
    "iri": IRI,
    "rdf": to_rdflib,
    "int": lambda digits: int(digits, 16),
    "float": float,
    "decimal": Decimal,
    "moment": _moment,
    "span": timedelta,
    "bytes": base64.b64decode,
    "type": _TYPES.__getitem__,
    "enum": lambda name, value: _class(name, lambda kind: issubclass(kind, Enum))(value),
    "error": _error,
    "graph": _graph,
    "network": _network,
    "result": _result,
}
