"""Which reader a file needs."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal, TextIO

from doxa.ingest.chats.layouts import is_chat
from doxa.ingest.chats.mcp_memory import is_mcp_memory
from doxa.ingest.chats.mem0 import is_mem0
from doxa.ingest.columns import REQUIRED, field_of
from doxa.ingest.content import (
    File,
    size_of,
)
from doxa.ingest.drafts import BadRow
from doxa.ingest.encoding import open_text
from doxa.ingest.json_entries import json_values
from doxa.ingest.notices import errors_naming
from doxa.ingest.rdf.files import SYNTAXES
from doxa.model.errors import InputError, LoadError

JsonKind = Literal["facts", "chat", "mem0", "mcp", "jsonld"]

_VALUES_TRIED = 1000
_JSONLD_KEYS = ("@context", "@graph", "@id")
_JSONLD_START = re.compile(rf'[\s\[]*\{{\s*"(?:{"|".join(_JSONLD_KEYS)})"')


def json_kind(path: File) -> JsonKind:
    """The kind of the first entry that has one. A file with none raises `LoadError`."""
    with open_text(path) as stream, errors_naming(path):
        # JSON-LD is often one object, larger than any that the other readers would take.
        if _JSONLD_START.match(stream.read(1024)):
            return "jsonld"
        stream.seek(0)
        return _first_kind(stream)


def _first_kind(stream: TextIO) -> JsonKind:
    first_fault = None
    for value in islice(json_values(stream), _VALUES_TRIED):
        if isinstance(value, BadRow):
            first_fault = first_fault or f"line {value.line}: {value.reason}"
        elif kind := _kind(value.content):
            return kind
        else:
            keys = list(value.content)[:10] if isinstance(value.content, dict) else []
            found = ", ".join(f"{key!r:.40}" for key in keys) or "no keys"
            first_fault = first_fault or f"line {value.line}: found {found}"
    if first_fault is None:
        return "facts"  # An empty array holds nothing, whichever reader is asked.
    raise LoadError(
        f"{first_fault}. Expected facts (subject, relation, value), chat messages (text or "
        "content), mem0 memories (memory) or JSON-LD (@context)"
    )


def _kind(content: object) -> JsonKind | None:
    keys = content.keys() if isinstance(content, dict) else set()
    fact_fields = {field_of(key) for key in keys} & set(REQUIRED)
    if any(key in keys for key in _JSONLD_KEYS):
        return "jsonld"
    if is_mcp_memory(content):
        return "mcp"
    # With one of the three missing or misspelt, the reader of facts gives the better message.
    if len(fact_fields) >= len(REQUIRED) - 1:
        return "facts"
    if is_mem0(content):
        return "mem0"
    return "chat" if is_chat(content) else None


FORMATS = ("csv", "xlsx", "facts", "chat", "mem0", "mcp", "notes", *SYNTAXES)
LARGEST_WHOLE_FILE = 1 << 30
"""For RDF/XML and JSON-LD, which are held in memory. The other RDF syntaxes are streamed."""

_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".psv"), "csv"),
    **dict.fromkeys((".ttl", ".turtle", ".n3"), "turtle"),
    **dict.fromkeys((".nt", ".ntriples"), "ntriples"),
    **dict.fromkeys((".nq", ".nquads"), "nquads"),
    **dict.fromkeys((".jsonld", ".json-ld"), "jsonld"),
    **dict.fromkeys((".md", ".markdown"), "notes"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".trig": "trig",
}
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_JSON = (".json", ".jsonl", ".ndjson")
_XML_OR_TURTLE = (".owl", ".rdf", ".rdfs", ".xml", ".shacl", ".owx", ".ofn", ".omn")
# OWL/XML, and the functional and Manchester syntaxes.
_OWL_SYNTAX = r"\A\s*(?:<[?!][^<]*+)*+<Ontology\b|\A\s*(?:Prefix|Ontology)\s*[(:]"
RDF_SUFFIXES = (*(k for k, name in _BY_SUFFIX.items() if name in SYNTAXES), *_XML_OR_TURTLE)


def format_of(path: File, given: str | None = None) -> str:
    """The format that was given, or else the one that the file's name and content show."""
    if given is not None and given not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {given!r}")
    try:
        if isinstance(path, Path) and path.is_dir():
            if given not in (None, "notes"):
                raise LoadError(f"{path} is a folder, not a {given} file")
            return "notes"
        if isinstance(path, Path) and not path.is_file():
            why = "is not a regular file" if path.exists() else "does not exist"
            raise LoadError(f"{path} {why}")
        size = size_of(path)
    except OSError as error:
        raise LoadError(f"{path} cannot be read: {error.strerror}") from error
    name = given or _guess(path)
    if name in ("rdfxml", "jsonld") and size > LARGEST_WHOLE_FILE:
        raise LoadError(f"{path.name} is over 1 GB. Convert it to Turtle or N-Quads, which stream.")
    return name


def _guess(path: File) -> str:
    suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_WORKBOOKS:
        raise LoadError(f"{path.name} is a workbook of another kind. Save it as .xlsx or CSV")
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _JSON:
        return json_kind(path)
    if suffix in _XML_OR_TURTLE:
        with open_text(path) as stream:
            start = stream.read(4096)
        if re.search(_OWL_SYNTAX, start):
            raise LoadError(f"{path.name} is in an OWL syntax that is not RDF. Save it as Turtle.")
        return "rdfxml" if re.match(r"\s*<(?:[?!]|[\w:.-]+\s+[\w:]+\s*=)", start) else "turtle"
    raise LoadError(
        f"The format of {path.name} cannot be told from its name. Mend its suffix, or pass "
        f"format= (on the command line, --format): one of {', '.join(FORMATS)}"
    )
