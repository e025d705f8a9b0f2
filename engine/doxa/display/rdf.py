"""A query's graph as an RDF document."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rdflib import Graph


def serialized(graph: Graph, extension: str) -> bytes:
    """Writes a graph in a file extension's syntax. rdflib's own Turtle would round doubles."""
    from pyoxigraph import RdfFormat, parse, serialize

    ntriples = graph.serialize(format="nt")
    triples = sorted(parse(ntriples, RdfFormat.N_TRIPLES), key=str)
    used = {prefix: str(iri) for prefix, iri in graph.namespaces() if f"<{iri}" in ntriples}
    prefixes = used if extension == "ttl" else None
    return serialize(triples, format=RdfFormat.from_extension(extension), prefixes=prefixes) or b""
