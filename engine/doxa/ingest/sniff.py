"""Tells what a JSON file holds, from its first entries."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path
from typing import Literal, TextIO

from doxa.ingest.chats.layouts import is_chat
from doxa.ingest.chats.mem0 import is_mem0
from doxa.ingest.columns import REQUIRED, field_of
from doxa.ingest.encoding import open_text
from doxa.ingest.json_entries import json_values
from doxa.ingest.rows import BadRow
from doxa.model.errors import LoadError

JsonKind = Literal["facts", "chat", "mem0", "jsonld"]

_VALUES_TRIED = 1000
_JSONLD_KEYS = ("@context", "@graph", "@id")
_JSONLD_START = re.compile(rf'[\s\[]*\{{\s*"(?:{"|".join(_JSONLD_KEYS)})"')


def json_kind(path: Path) -> JsonKind:
    """The kind of the first entry that has one. A file with none raises `LoadError`."""
    with open_text(path) as stream:
        # JSON-LD is often one object, larger than any that the other readers would take.
        if _JSONLD_START.match(stream.read(1024)):
            return "jsonld"
        stream.seek(0)
        try:
            return _first_kind(stream)
        except LoadError as error:
            raise LoadError(f"{path.name}: {error}") from error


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
    # With one of the three missing or misspelt, the reader of facts gives the better message.
    if len(fact_fields) >= len(REQUIRED) - 1:
        return "facts"
    if is_mem0(content):
        return "mem0"
    return "chat" if is_chat(content) else None
