"""Gives a query's variables values, which stay data whatever they hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from doxa.model.errors import InputError
from doxa.model.literals import from_python
from doxa.model.rdf import checked_iri, from_rdflib
from doxa.model.terms import IRI, is_blank, ntriples
from doxa.sparql.lexer import span_of_dataset, start_of_pattern, tokens


def with_bindings(sparql: str, bindings: object) -> str:
    """As a VALUES block on the line where the pattern starts, so that its filters see them."""
    if not isinstance(bindings, Mapping):
        raise InputError(f"bindings must map variables to values, not {bindings!r:.60}")
    used = {text[1:] for kind, text in tokens(sparql) if kind == "variable"}
    blocks = []
    for variable, given in bindings.items():
        if (name := str(variable).lstrip("?$")) not in used:
            raise InputError(f"bindings names ?{name:.60}, which is not in the query")
        blocks.append((f"?{name}", _written(given, f"the binding of ?{name}")))
    if not blocks:
        return sparql
    names, terms = map(" ".join, zip(*blocks, strict=True))
    values = f" VALUES ({names}) {{ ({terms}) }} "
    start = start_of_pattern(sparql)
    return f"{sparql}\n{values}" if start is None else sparql[:start] + values + sparql[start:]


def _written(given: object, field: str) -> str:
    if isinstance(given, IRI):
        term = str(given) if is_blank(given) else checked_iri(given)
    else:
        term = from_rdflib(given) or from_python(given, field)
    if is_blank(term):
        raise InputError(f"{field} is a blank node, which a query cannot name")
    return ntriples(term)


def with_dataset(sparql: str, graphs: Sequence[str], named_graphs: Sequence[str]) -> str:
    """As FROM clauses, on the line where the query has or would have its own."""
    clauses = [f"FROM <{checked_iri(each)}>" for each in graphs]
    clauses += (f"FROM NAMED <{checked_iri(each)}>" for each in named_graphs)
    start, end = span_of_dataset(sparql)
    lines = "\n" * sparql.count("\n", start, end)
    return f"{sparql[:start]} {' '.join(clauses)} {lines}{sparql[end:]}"
