"""The data as pyshacl is given it: rdflib graphs, one of which is looked up as it is read."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import rdflib
from rdflib.namespace import XSD
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.algebra import traverse
from rdflib.plugins.sparql.datatypes import XSD_DTs
from rdflib.plugins.sparql.sparql import Query
from rdflib.query import Result
from rdflib.store import Store

from doxa.model.literals import DATE
from doxa.model.rdf import RdfTriple, from_rdflib, triple_to_rdflib
from doxa.model.terms import Term, Triple
from doxa.model.vocabulary import PREFIXES

Lookup = Callable[[Term | None, Term | None, Term | None], Iterable[Triple]]

# Without this, rdflib's SPARQL takes it for an error to ask whether one year is before another.
XSD_DTs.update((XSD.gYear, XSD.gYearMonth))


class _Date(rdflib.Literal):
    """rdflib orders a year and a day by the names of their types. Here they go by the calendar."""

    __slots__ = ()

    def _compared(self, other: Any, test: Callable[[Any, Any], bool]) -> bool:
        if not isinstance(other, _Date) or other.datatype == self.datatype:
            return test(_plain(self), _plain(other))
        own, theirs = str(from_rdflib(self)), str(from_rdflib(other))
        return test(own[: len(theirs)], theirs[: len(own)])

    def __lt__(self, other: Any) -> bool:
        return self._compared(other, operator.lt)

    def __le__(self, other: Any) -> bool:
        return self._compared(other, operator.le)

    def __gt__(self, other: Any) -> bool:
        return self._compared(other, operator.gt)

    def __ge__(self, other: Any) -> bool:
        return self._compared(other, operator.ge)


def _plain(node: Any) -> Any:
    is_date = isinstance(node, _Date)
    return rdflib.Literal(str(node), datatype=node.datatype, normalize=False) if is_date else node


def _for_shapes(triple: Triple) -> RdfTriple:
    subject, relation, value = triple_to_rdflib(triple)
    if isinstance(value, rdflib.Literal) and triple[2].startswith(DATE):
        value = _Date(str(value), datatype=value.datatype, normalize=False)
    return subject, relation, value


class _LazyStore(Store):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__()
        self._lookup = lookup

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        subject, relation, value = (
            None if node is None else from_rdflib(node) for node in triple_pattern
        )
        for triple in self._lookup(subject, relation, value):
            yield _for_shapes(triple), iter(())


class _Graph(rdflib.Graph):
    """pyshacl has a constraint's query parsed for each node, which takes longer than running it."""

    def query(self, query_object: Any, *more: Any, **options: Any) -> Result:
        return super().query(_prepared(query_object, threading.get_ident()), *more, **options)


@lru_cache(maxsize=512)
def _prepared(query: str, thread: int) -> Query:
    """Running one alters it, so threads must not share it."""
    prepared = prepareQuery(query, PREFIXES)
    traverse(prepared.algebra, _start_at_focus)
    return prepared


def _start_at_focus(part: Any) -> None:
    """rdflib orders patterns before it knows that $this is bound, and may begin with a scan."""
    if getattr(part, "name", None) == "BGP":
        part["triples"] = sorted(part.triples, key=lambda each: rdflib.Variable("this") not in each)


def lazy_graph(lookup: Lookup) -> rdflib.Graph:
    return _Graph(_LazyStore(lookup), "urn:doxa:graph:data", bind_namespaces="none")


def rdflib_graph(triples: Iterable[Triple]) -> rdflib.Graph:
    graph = _Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for triple in triples:
        graph.add(_for_shapes(triple))
    return graph
