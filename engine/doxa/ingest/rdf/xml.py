"""Rewrites an XML file as plain UTF-8 elements, which is all that Oxigraph then has to read.

Expat finds a file that was cut short, gives the line of a fault, and limits what entities add.
"""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urljoin
from xml.etree import ElementTree
from xml.parsers import expat

from doxa.ingest.content import (
    File,
    open_bytes,
    uri_of,
)
from doxa.ingest.encoding import GIVEN_ENCODING, open_text
from doxa.ingest.notices import Warn
from doxa.model.errors import LoadError
from doxa.model.vocabulary import RDF

NO_LANGUAGE = "x-doxa-none"
"""Stands for `xml:lang=""`, which Oxigraph refuses."""

_DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"'](?!utf)([\w.-]+)", re.I)
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*\?>")
_DEEPEST = 1000
_IN_TEXT = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord("\r"): "&#13;"}
_IN_ATTRIBUTE = _IN_TEXT | {ord('"'): "&quot;", ord("\n"): "&#10;", ord("\t"): "&#9;"}


def plain_xml(path: File, warn: Warn) -> str:
    # Once the text is decoded, the encoding that it declares no longer applies.
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), _decoded(path, warn))
    try:
        return _Rewriter(path).run(text)
    except (expat.ExpatError, ElementTree.ParseError) as error:
        raise LoadError(f"{path.name} is not valid XML: {error}") from error


def _decoded(path: File, warn: Warn) -> str:
    with open_bytes(path) as file:
        declared = _DECLARED_ENCODING.match(content := file.read())
    if declared is None or GIVEN_ENCODING.get():
        with open_text(path, warn=warn) as stream:
            return stream.read()
    name = declared[1].decode()
    try:
        return content.decode()  # editors save as UTF-8 and leave the declaration as it was
    except UnicodeDecodeError:
        try:
            return content.decode(name)
        except (LookupError, UnicodeError) as error:
            raise LoadError(f"{path.name} cannot be read as {name}: {error}") from error


class _Scope(NamedTuple):
    """What an element passes down."""

    base: str
    namespaces: dict[str, str]
    in_literal: bool = False
    literal_start: int | None = None
    """Where its content begins among the pieces, if that content is an XML literal."""


class _Rewriter:
    def __init__(self, path: File) -> None:
        self._name = path.name
        self._scopes = [_Scope(uri_of(path), {})]
        self._pieces: list[str] = []

    def run(self, document: str) -> str:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = self._entity
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self._pieces.append(text.translate(_IN_TEXT))
        parser.Parse(document, True)
        return "".join(self._pieces)

    def _doctype(self, name: str, system: str | None, *_: object) -> None:
        if name.lower() == "html":
            raise LoadError(f"{self._name} is a web page, not RDF. Download the raw file.")
        if system:
            raise LoadError(f"{self._name} names an external DTD, which is not read")

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if is_parameter or value is None:
            kind = "parameter" if is_parameter else "external"
            raise LoadError(
                f"{self._name} declares the {kind} XML entity {name!r}, which is not read"
            )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._scopes) > _DEEPEST:
            raise LoadError(f"{self._name} is nested more than {_DEEPEST:,} deep")
        base, namespaces, in_literal, _ = self._scopes[-1]
        scope = _Scope(base, namespaces, in_literal)
        if attributes and not in_literal:
            scope = self._interpret(attributes, scope)
        self._scopes.append(scope)
        self._pieces.append(f"<{name}{_written(attributes)}>")

    def _interpret(self, attributes: dict[str, str], outer: _Scope) -> _Scope:
        """Changes the attributes that Oxigraph would refuse or misread."""
        base, namespaces = outer.base, outer.namespaces
        if declared := {key: iri for key, iri in attributes.items() if key.startswith("xmlns")}:
            namespaces = namespaces | declared
        if "xml:base" in attributes:
            try:
                base = attributes["xml:base"] = urljoin(base, attributes["xml:base"])
            except ValueError as error:
                raise LoadError(f"{self._name} has an xml:base that is no IRI: {error}") from error
        if attributes.get("xml:lang") == "":
            attributes["xml:lang"] = NO_LANGUAGE
        for key, value in attributes.items():
            prefix, _, local = key.partition(":")
            is_parse_type = local == "parseType" and namespaces.get(f"xmlns:{prefix}") == RDF
            if is_parse_type and value == "Literal":
                del attributes[key]
                attributes[f"{prefix}:datatype"] = RDF + "XMLLiteral"
                return _Scope(base, namespaces, True, len(self._pieces) + 1)
        return _Scope(base, namespaces)

    def _end(self, name: str) -> None:
        _, namespaces, _, start = self._scopes.pop()
        if start is not None:
            content = _canonical("".join(self._pieces[start:]), namespaces)
            self._pieces[start:] = [content.translate(_IN_TEXT)]
        self._pieces.append(f"</{name}>")


def _written(attributes: dict[str, str]) -> str:
    return "".join(f' {key}="{text.translate(_IN_ATTRIBUTE)}"' for key, text in attributes.items())


def _canonical(content: str, namespaces: dict[str, str]) -> str:
    """An XML literal's one spelling, which declares just the namespaces that it uses."""
    declared = _written(namespaces | {"xmlns:_": "urn:doxa:wrapper"})
    whole = ElementTree.canonicalize(f"<_:_{declared}>{content}</_:_>")
    return whole[whole.index(">") + 1 : whole.rindex("<")]
