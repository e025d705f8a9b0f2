"""Streams the quads of an RDF file. Nothing that a file names is fetched, or read unless local."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

from doxa.ingest.content import (
    File,
    digest_of,
    size_of,
    uri_of,
)
from doxa.ingest.encoding import open_text
from doxa.ingest.notices import Advance, Warn
from doxa.ingest.rdf.json_ld import self_contained
from doxa.ingest.rdf.xml import NO_LANGUAGE, plain_xml
from doxa.model.errors import InputError, LoadError
from doxa.model.literals import literal
from doxa.model.rdf import checked_iri
from doxa.model.terms import Term
from doxa.model.vocabulary import RDF

Quad = tuple[Term, Term, Term, Term | None]

SYNTAXES = {
    "turtle": "TURTLE",
    "ntriples": "N_TRIPLES",
    "nquads": "N_QUADS",
    "trig": "TRIG",
    "rdfxml": "RDF_XML",
    "jsonld": "JSON_LD",
}
UNSUPPORTED = "urn:doxa:unsupported"
"""Stands for an RDF 1.2 triple term or text direction, which a claim cannot hold."""

_PREFIX = re.compile(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?")
_PLAIN_LITERAL = re.compile(r"(.*)@([A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})?)?", re.DOTALL)
_QUADS_PER_REPORT = 5000


class RdfFile:
    """Can be read many times over, and gives a blank node the same label each time."""

    def __init__(self, path: File, syntax: str, warn: Warn) -> None:
        self.path = path
        self.syntax = syntax
        self.prefixes: dict[str, str] = {}
        self.digest = digest_of(path)
        self.keep_labels = False
        self._warn = warn
        self._rewritten: bytes | None = None

    def quads(self, progress: Advance | None = None) -> Iterator[Quad]:
        import pyoxigraph as ox

        blanks: dict[str, Term] = {}

        def term(node: Any) -> Term:
            kind = type(node)
            if kind is ox.NamedNode:
                return str(node.value)
            if kind is ox.Literal and node.direction is None:
                tag = node.language
                return _literal(node.value, f"@{tag}" if tag else node.datatype.value)
            if kind is not ox.BlankNode:
                return UNSUPPORTED
            if self.keep_labels:
                return f"_:{node.value}"
            return blanks.setdefault(node.value, f"_:b{self.digest[:12]}n{len(blanks)}")

        syntax = getattr(ox.RdfFormat, SYNTAXES[self.syntax])
        try:
            with self._open() as stream:
                parser = ox.parse(stream, syntax, base_iri=uri_of(self.path))
                for count, (subject, relation, value, graph) in enumerate(parser, start=1):
                    name = None if type(graph) is ox.DefaultGraph else term(graph)
                    yield term(subject), relation.value, term(value), name
                    if progress and count % _QUADS_PER_REPORT == 0:
                        progress(self._bytes_read(stream))
                if progress:
                    progress(self._bytes_read(stream))
        except SyntaxError as error:
            raise LoadError(f"{self.path.name} is not valid {syntax.name}: {error.msg}") from error
        except (MemoryError, OSError) as error:
            raise LoadError(f"{self.path.name} cannot be read: {error}") from error
        self.prefixes |= _usable(parser.prefixes)

    def _open(self) -> IO[str] | IO[bytes]:
        if self.syntax not in ("jsonld", "rdfxml"):
            return open_text(self.path, warn=self._warn)
        if self._rewritten is None and self.syntax == "rdfxml":
            self._rewritten = plain_xml(self.path, self._warn).encode()
        elif self._rewritten is None:
            with open_text(self.path, warn=self._warn) as stream:
                text, prefixes = self_contained(stream.read(), self.path)
            self._rewritten, self.prefixes = text.encode(), _usable(prefixes)
        return io.BytesIO(self._rewritten)

    def _bytes_read(self, stream: IO[str] | IO[bytes]) -> int:
        if isinstance(stream, io.TextIOWrapper):
            return int(stream.buffer.tell())
        return size_of(self.path) * stream.tell() // len(self._rewritten or b" ")


def _literal(lexical: str, datatype: str) -> Term:
    if datatype == f"@{NO_LANGUAGE}":
        return literal(lexical)
    if datatype != RDF + "PlainLiteral":
        return literal(lexical, datatype)
    # Older OWL editors write "chat"@fr as "chat@fr"^^rdf:PlainLiteral.
    found = _PLAIN_LITERAL.fullmatch(lexical)
    text, tag = found.groups() if found else (lexical, None)
    return literal(text, f"@{tag.lower()}") if tag else literal(text)


def _usable(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Every query is given the tenant's prefixes, so one that SPARQL refuses would break all."""
    usable = {}
    for name, iri in prefixes.items():
        with suppress(InputError):
            if _PREFIX.fullmatch(name):
                usable[name] = checked_iri(iri)
    return usable
