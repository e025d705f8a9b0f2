"""A query's result in each of the W3C's formats, and the choice among them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from doxa.display.rdf import serialized

if TYPE_CHECKING:
    from rdflib.query import Result

Writer = Callable[["Result"], bytes | None]
"""It gives None if its format cannot carry the result."""

_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_ENDS_IN_A_NAME = re.compile(r"[^\W\d][\w.-]*$")


def writers_for(result: Result) -> Mapping[str, Writer]:
    """By media type, the default first."""
    if result.graph is not None:
        return GRAPH_WRITERS
    return _ANSWER_WRITERS if result.type == "ASK" else SOLUTION_WRITERS


def _solutions(extension: str, result: Result) -> bytes | None:
    """Oxigraph does the writing: rdflib has no TSV, and its XML leaves out 0 and false."""
    from pyoxigraph import QueryResultsFormat, parse_query_results

    parsed = parse_query_results(result.serialize(format="json"), QueryResultsFormat.JSON)
    document = parsed.serialize(format=QueryResultsFormat.from_extension(extension))
    return _as_xml(document) if extension == "srx" else document


def _graph(extension: str, result: Result) -> bytes | None:
    assert result.graph is not None
    if extension != "rdf":
        return serialized(result.graph, extension)
    # RDF/XML writes each predicate as an element, so it must end in an XML name.
    if all(_ENDS_IN_A_NAME.search(str(each)) for each in result.graph.predicates(unique=True)):
        return _as_xml(serialized(result.graph, extension))
    return None


def _as_xml(document: bytes | None) -> bytes | None:
    """XML cannot hold most control characters, and its readers drop a bare carriage return."""
    if document is None or _NOT_IN_XML.search(document):
        return None
    return document.replace(b"\r", b"&#13;")


_ANSWER_WRITERS: Mapping[str, Writer] = {
    "application/sparql-results+json": partial(_solutions, "srj"),
    "application/sparql-results+xml": partial(_solutions, "srx"),
    "application/json": partial(_solutions, "srj"),
}
SOLUTION_WRITERS: Mapping[str, Writer] = {
    **_ANSWER_WRITERS,
    "text/csv": partial(_solutions, "csv"),
    "text/tab-separated-values": partial(_solutions, "tsv"),
}
GRAPH_WRITERS: Mapping[str, Writer] = {
    "text/turtle": partial(_graph, "ttl"),
    "application/n-triples": partial(_graph, "nt"),
    "application/ld+json": partial(_graph, "jsonld"),
    "application/rdf+xml": partial(_graph, "rdf"),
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
