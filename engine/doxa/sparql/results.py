"""The worker's replies as rdflib results.

rdflib's own readers are many times slower, and they rewrite literals and blank node labels.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from rdflib import XSD, BNode, Graph, Literal, URIRef, Variable
from rdflib.query import Result, ResultRow
from rdflib.term import Identifier

from doxa.model.base import Shown
from doxa.model.errors import QueryError

# Oxigraph writes no escape that JSON lacks, but leaves some control characters as they are.
_unquote = json.JSONDecoder(strict=False).decode


class _Terms(dict[str, Identifier]):
    """Terms by their N-Triples or TSV spelling, each built once."""

    def __missing__(self, text: str) -> Identifier:
        term: Identifier
        if text[0] == '"':
            term = self._quoted(text)
        elif text[0] == "_":
            term = BNode(text[2:])
        elif text[0] != "<":
            term = Literal(text, datatype=_bare_datatype(text), normalize=False)
        elif text[1] != "<":
            term = str.__new__(URIRef, text[1:-1])  # Oxigraph has checked it already
        else:
            raise QueryError("the result holds a triple term, which SPARQL 1.1 does not have")
        self[text] = term
        return term

    def _quoted(self, text: str) -> Literal:
        end = text.rindex('"') + 1
        lexical = _unquote(text[:end]) if "\\" in text else text[1 : end - 1]
        suffix = text[end:]
        if not suffix:
            return _plain(lexical)
        if suffix[0] == "^":
            return Literal(lexical, datatype=self[suffix[2:]], normalize=False)
        if "--" in suffix:
            raise QueryError("the result holds a text direction, which SPARQL 1.1 does not have")
        return Literal(lexical, lang=suffix[1:], normalize=False)


def _plain(text: str) -> Literal:
    """`Literal(text)`, which spends most of a large result's time looking for a datatype."""
    made = str.__new__(Literal, text)
    made._value, made._language, made._datatype, made._ill_typed = text, None, None, None
    return made


def _bare_datatype(text: str) -> URIRef:
    if text in ("true", "false"):
        return XSD.boolean
    if "e" in text or "E" in text:
        return XSD.double
    return XSD.decimal if "." in text else XSD.integer


class _Solutions(Shown, Result):
    """Iterates as rdflib does, without working out the labels anew for every row."""

    def __iter__(self) -> Iterator[ResultRow]:
        variables = self.vars or []
        labels = {str(variable): index for index, variable in enumerate(variables)}
        for binding in filter(None, self.bindings):
            row = tuple.__new__(ResultRow, map(binding.get, variables))
            row.labels = labels
            yield row


def from_rows(tsv: str) -> Result:
    header, *lines, _ = tsv.split("\n")
    variables = [Variable(name) for name in header.split("\t") if name]
    terms = _Terms()
    result = _Solutions("SELECT")
    result.vars = variables
    result.bindings = [
        {
            variable: terms[cell]
            for variable, cell in zip(variables, line.split("\t"), strict=False)
            if cell
        }
        for line in lines
    ]
    return result


def from_triples(ntriples: str, form: str, prefixes: Mapping[str, str]) -> Result:
    graph = Graph(bind_namespaces="none")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    terms = _Terms()
    for line in ntriples.split("\n")[:-1]:
        subject, predicate, value = line.removesuffix(" .").split(" ", 2)
        triple: Any = terms[subject], terms[predicate], terms[value]
        graph.add(triple)
    result = Result(form)
    result.graph = graph
    return result


def from_boolean(answer: bool) -> Result:
    result = Result("ASK")
    result.askAnswer = answer
    return result


def from_parts(
    form: str, names: list[str], rows: list[list[Any]], answer: bool | None, graph: Graph | None
) -> Result:
    result = _Solutions(form) if form == "SELECT" else Result(form)
    result.askAnswer, result.graph = answer, graph
    if form == "SELECT":
        result.vars = variables = list(map(Variable, names))
        pairs = (zip(variables, row, strict=True) for row in rows)
        result.bindings = [{name: t for name, t in row if t is not None} for row in pairs]
    return result
