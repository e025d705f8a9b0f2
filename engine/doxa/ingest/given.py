"""Turns what `load` was given into something to read: a path, a stream, a graph or a data frame."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from doxa.ingest.content import File, in_memory, open_bytes, unpacked, uri_of
from doxa.ingest.tables.layouts import Row
from doxa.ingest.tables.sheets import Sheet, frame_sheet
from doxa.model.base import Sent
from doxa.model.errors import InputError, LoadError
from doxa.model.rdf import checked_iri, from_rdflib
from doxa.model.terms import is_blank, ntriples
from doxa.tenant.arguments import as_path

_DEFAULT_GRAPH = "urn:x-rdflib:default"


class Given(NamedTuple):
    file: File
    format: str | None = None
    encoding: str | None = None
    """Each is set where the kind of object settles it."""
    sheet: Sheet | None = None


def given(data: Any, name: str | None) -> Given:
    if isinstance(data, Sent):
        return _as_sent(*data)
    if isinstance(data, str | os.PathLike):
        if name is not None:
            raise InputError("name is for a stream, a graph or a data frame. A file has its own")
        return Given(unpacked(as_path(data)))
    if hasattr(data, "context_aware") and hasattr(data, "triples"):
        own = None if data.context_aware else from_rdflib(data.identifier)
        if not name and own and not is_blank(own):
            name = own
        return Given(in_memory("\n".join(_trig(data)).encode(), name, "the graph"), "trig", "utf-8")
    if hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows")):
        sheet = frame_sheet(data)
        return Given(in_memory(ascii(sheet).encode(), name, "the data frame"), "xlsx", None, sheet)
    if callable(getattr(data, "read", None)):
        return _of_stream(data, name)
    raise InputError(
        "path must be a path, a stream, an rdflib.Graph or a data frame, "
        f"not {type(data).__name__} {data!r:.60}"
    )


def _of_stream(stream: Any, name: str | None) -> Given:
    """It is read whole, since readers go over their input more than once."""
    own = getattr(stream, "name", None)
    path = Path(own) if isinstance(own, str | Path) and not name and Path(own).is_file() else None
    try:
        content = stream.read()
        encoded = content.encode() if isinstance(content, str) else bytes(content)
    except (OSError, ValueError, EOFError) as error:
        raise LoadError(f"{path or 'The stream'} cannot be read: {error}") from error
    file = in_memory(encoded, path.name if path else name, "the stream")
    file = replace(file, uri=uri_of(path), beside=path) if path else file
    is_packed = encoded.startswith(b"\x1f\x8b")  # gzip.open keeps the name, and has unpacked it
    return Given(
        unpacked(file) if is_packed else file, None, "utf-8" if isinstance(content, str) else None
    )


def _trig(graph: Any) -> Iterator[str]:
    """In order, so that the same graph gives the same text."""
    quads = graph.quads() if graph.context_aware else ((*triple, None) for triple in graph)
    lines = set()
    for *triple, context in quads:
        terms = [from_rdflib(node) for node in triple]
        if None in terms:
            raise LoadError(f"The graph has a statement that is not RDF: {triple!r:.200}")
        statement = " ".join(ntriples(term) for term in terms if term)
        name = from_rdflib(getattr(context, "identifier", context))
        is_named = name and name != _DEFAULT_GRAPH and not is_blank(name)
        lines.add(f"{f'<{name}>' if is_named else ''} {{ {statement} }}")
    text = "\n".join(sorted(lines))
    used = ((prefix, iri) for prefix, iri in sorted(graph.namespaces()) if f"<{iri}" in text)
    yield from (f"@prefix {prefix}: <{iri}> ." for prefix, iri in used if prefix[:1] != "_")
    yield text


def for_sending(data: Any, name: str | None) -> tuple[tuple[object, ...], dict[str, str]]:
    """For a server: a name, the content and a frame's rows; and the options that are settled."""
    file, format, encoding, sheet = given(data, name)
    if isinstance(file, Path) and file.is_dir():
        raise LoadError(f"{file} is a folder. Notes are loaded where the store is")
    try:
        with open_bytes(file) as stream:
            content = b"" if sheet else stream.read()
    except OSError as error:
        raise LoadError(f"{file.name} cannot be read: {error.strerror}") from error
    settled = {"format": format, "encoding": encoding} if not sheet else {}
    rows = sheet and [tuple(row) for row in sheet.rows]
    return (file.name, uri_of(file), content, rows), {k: v for k, v in settled.items() if v}


def _as_sent(name: str, uri: str, content: bytes, rows: list[Any] | None) -> Given:
    """Its address only says which loads are of one file. Nothing is read from there."""
    sheet = None if rows is None else Sheet("", [Row(*row) for row in rows])
    file = in_memory(ascii(sheet).encode() if sheet else content, name, name)
    return Given(replace(file, uri=checked_iri(uri)), "xlsx" if sheet else None, None, sheet)
