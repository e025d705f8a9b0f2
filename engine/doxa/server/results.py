"""A query's result in each of the W3C's formats, and the choice among them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

if TYPE_CHECKING:
    from rdflib.query import Result
    from rdflib.term import Node, Variable

Writer = Callable[["Result"], bytes | None]
"""It gives None if its format cannot carry the result."""

_RESULTS_NAMESPACE = "http://www.w3.org/2005/sparql-results#"
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_ENDS_IN_A_NAME = re.compile(r"[^\W\d][\w.-]*$")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\t": r"\t", "\n": r"\n", "\r": r"\r"})


def writers_for(result: Result) -> Mapping[str, Writer]:
    """By media type, the default first."""
    if result.graph is not None:
        return GRAPH_WRITERS
    return _ANSWER_WRITERS if result.type == "ASK" else SOLUTION_WRITERS


def _by_rdflib(format: str, result: Result) -> bytes | None:
    return result.serialize(format=format)


def _solutions_xml(result: Result) -> bytes | None:
    """rdflib's own writer leaves out the text of 0 and false."""
    root = Element("sparql", xmlns=_RESULTS_NAMESPACE)
    head = SubElement(root, "head")
    for variable in result.vars or ():
        SubElement(head, "variable", name=str(variable))
    if result.type == "ASK":
        SubElement(root, "boolean").text = str(result.askAnswer).lower()
    else:
        SubElement(root, "results").extend(map(_row_element, result.bindings))
    return _as_xml(tostring(root, encoding="utf-8", xml_declaration=True))


def _row_element(row: Mapping[Variable, Node]) -> Element:
    element = Element("result")
    for variable, term in row.items():
        SubElement(element, "binding", name=str(variable)).append(_term_element(term))
    return element


def _term_element(term: Node) -> Element:
    from rdflib import BNode, Literal

    if isinstance(term, Literal):
        marks = {"xml:lang": term.language, "datatype": term.datatype}
        element = Element("literal", {name: str(mark) for name, mark in marks.items() if mark})
    else:
        element = Element("bnode" if isinstance(term, BNode) else "uri")
    element.text = str(term)
    return element


def _as_xml(document: bytes | None) -> bytes | None:
    """XML cannot hold most control characters, and its readers drop a bare carriage return."""
    if document is None or _NOT_IN_XML.search(document):
        return None
    return document.replace(b"\r", b"&#13;")


def _tsv(result: Result) -> bytes:
    variables = result.vars or []
    rows = [[f"?{variable}" for variable in variables]]
    rows += ([_spelled(row.get(variable)) for variable in variables] for row in result.bindings)
    return "".join("\t".join(row) + "\n" for row in rows).encode()


def _spelled(term: Node | None) -> str:
    from rdflib import Literal

    if not isinstance(term, Literal):
        return "" if term is None else term.n3()
    quoted = f'"{term.translate(_ESCAPES)}"'
    if term.language:
        return f"{quoted}@{term.language}"
    return f"{quoted}^^<{term.datatype}>" if term.datatype else quoted


def _graph(extension: str, result: Result) -> bytes | None:
    """rdflib's Turtle rounds doubles to seven digits, so Oxigraph does the writing."""
    from pyoxigraph import RdfFormat, parse, serialize

    assert result.graph is not None
    ntriples = result.graph.serialize(format="nt")
    triples = sorted(parse(ntriples, RdfFormat.N_TRIPLES), key=str)
    used = {prefix: str(iri) for prefix, iri in result.graph.namespaces() if f"<{iri}" in ntriples}
    prefixes = used if extension == "ttl" else None
    return serialize(triples, format=RdfFormat.from_extension(extension), prefixes=prefixes)


def _graph_xml(result: Result) -> bytes | None:
    """RDF/XML writes each predicate as an element, so it must end in an XML name."""
    assert result.graph is not None
    if all(_ENDS_IN_A_NAME.search(str(each)) for each in result.graph.predicates(unique=True)):
        return _as_xml(_graph("rdf", result))
    return None


_ANSWER_WRITERS: Mapping[str, Writer] = {
    "application/sparql-results+json": partial(_by_rdflib, "json"),
    "application/sparql-results+xml": _solutions_xml,
    "application/json": partial(_by_rdflib, "json"),
}
SOLUTION_WRITERS: Mapping[str, Writer] = {
    **_ANSWER_WRITERS,
    "text/csv": partial(_by_rdflib, "csv"),
    "text/tab-separated-values": _tsv,
}
GRAPH_WRITERS: Mapping[str, Writer] = {
    "text/turtle": partial(_graph, "ttl"),
    "application/n-triples": partial(_graph, "nt"),
    "application/ld+json": partial(_graph, "jsonld"),
    "application/rdf+xml": _graph_xml,
    "application/json": partial(_graph, "jsonld"),
}


_QUALITY = re.compile(r";\s*q\s*=\s*([01](?:\.[0-9]*)?|\.[0-9]+)")


def acceptable(accept: str, offered: Iterable[str]) -> list[str]:
    """The offered types that the client takes, best first. Ties keep the order of the offer."""
    qualities = dict(map(_parse, (accept.strip().lower() or "*/*").split(",")))

    def quality(media_type: str) -> float:
        ranges = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((qualities[each] for each in ranges if each in qualities), 0.0)

    return sorted(filter(quality, offered), key=quality, reverse=True)


def _parse(entry: str) -> tuple[str, float]:
    found = _QUALITY.search(entry)
    return entry.partition(";")[0].strip(), float(found[1]) if found else 1.0
