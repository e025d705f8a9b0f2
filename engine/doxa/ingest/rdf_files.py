"""Streams the quads of an RDF file. Nothing that a file names is fetched, or read unless local."""

from __future__ import annotations

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from doxa.ingest.encoding import open_text
from doxa.ingest.json_ld import self_contained
from doxa.model.errors import LoadError
from doxa.model.literals import literal
from doxa.model.terms import Term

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

_ENTITY = re.compile(r"<!ENTITY\s+(%\s*)?([^\s\"']+)\s*(?:\"([^\"]*)\"|'([^']*)'|(\S+))")
_REFERENCE = re.compile(r"&([^\s;&#]+);")
_LONGEST_ENTITY = 2000
_QUADS_PER_REPORT = 5000


class RdfFile:
    """Can be read many times over, and gives a blank node the same label each time."""

    def __init__(self, path: Path, syntax: str, warn: Callable[[str], None]) -> None:
        self.path = path
        self.syntax = syntax
        self.prefixes: dict[str, str] = {}
        self.digest = digest_of(path)
        self.keep_labels = False
        self._warn = warn
        self._text: str | None = None

    def quads(self, progress: Callable[[int], None] | None = None) -> Iterator[Quad]:
        import pyoxigraph as ox

        blanks: dict[str, Term] = {}

        def term(node: Any) -> Term:
            kind = type(node)
            if kind is ox.NamedNode:
                return str(node.value)
            if kind is ox.Literal and node.direction is None:
                tag = node.language
                return literal(node.value, f"@{tag}" if tag else node.datatype.value)
            if kind is not ox.BlankNode:
                return UNSUPPORTED
            if self.keep_labels:
                return f"_:{node.value}"
            return blanks.setdefault(node.value, f"_:b{self.digest[:12]}n{len(blanks)}")

        with open_text(self.path, warn=self._warn) as stream:
            syntax = getattr(ox.RdfFormat, SYNTAXES[self.syntax])
            parser = ox.parse(self._source(stream), syntax, base_iri=self.path.resolve().as_uri())
            try:
                for count, (subject, relation, value, graph) in enumerate(parser, start=1):
                    name = None if type(graph) is ox.DefaultGraph else term(graph)
                    yield term(subject), relation.value, term(value), name
                    if progress and count % _QUADS_PER_REPORT == 0:
                        progress(stream.buffer.tell())
            except SyntaxError as error:
                raise LoadError(
                    f"{self.path.name} is not valid {syntax.name}: {error.msg}"
                ) from error
            except (MemoryError, OSError, ValueError) as error:
                raise LoadError(f"{self.path.name} cannot be read: {error}") from error
            self.prefixes |= parser.prefixes

    def _source(self, stream: IO[str]) -> IO[str] | IO[bytes]:
        if self.syntax not in ("jsonld", "rdfxml"):
            return stream
        if self._text is None:
            text = stream.read()
            if self.syntax == "jsonld":
                self._text, self.prefixes = self_contained(text, self.path)
            else:
                self._text = _harmless_xml(text, self.path)
        return io.BytesIO(self._text.encode())


def _harmless_xml(text: str, path: Path) -> str:
    """Entities may abbreviate namespaces, but may not name other files or multiply."""
    lengths: dict[str, int] = {}
    for parameter, name, double, single, external in _ENTITY.findall(text):
        if parameter or external:
            raise LoadError(
                f"{path.name} declares the external XML entity {name!r}, which is not read"
            )
        body = double or single
        lengths[name] = len(body) + sum(lengths.get(used, 0) for used in _REFERENCE.findall(body))
        if lengths[name] > _LONGEST_ENTITY:
            raise LoadError(
                f"{path.name} declares the XML entity {name!r}, which is over "
                f"{_LONGEST_ENTITY:,} characters when expanded"
            )
    # The text has been decoded, so the encoding that it declares no longer applies.
    return re.sub(r"\A\s*<\?xml[^>]*\?>", "", text)


def digest_of(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise LoadError(f"{path} cannot be read: {error.strerror}") from error
