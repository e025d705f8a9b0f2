"""Reads the file of the Model Context Protocol's reference memory server."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from doxa.ingest.content import File
from doxa.ingest.drafts import BadRow, EpisodeDraft, FactRow, digest
from doxa.ingest.encoding import open_text
from doxa.ingest.json_entries import Fields, clean, json_values
from doxa.ingest.notices import Warn, errors_naming
from doxa.model.errors import InputError
from doxa.text.dictionary import can_be_verb, is_past

# A model wrote it, so it does not have the authority of the user's own words.
_SOURCE = "agent"


def is_mcp_memory(content: object) -> bool:
    items = _items(content)
    return any(isinstance(e, dict) and e.keys() & {"entityType", "relationType"} for e in items)


def read_mcp_memory(path: File, warn: Warn) -> Iterator[FactRow | EpisodeDraft | BadRow]:
    """Relations and types as facts, and observations as episodes for `sleep` to read."""
    with open_text(path, warn=warn) as stream, errors_naming(path):
        for value in json_values(stream):
            if isinstance(value, BadRow):
                yield value
                continue
            for item in _items(value.content):
                try:
                    yield from list(_drafts(value.line, item))
                except InputError as error:
                    yield BadRow(value.line, str(error))


def _items(content: Any) -> list[Any]:
    """The server's `read_graph` gives them all in one object."""
    lists = (
        [content.get(key) for key in ("entities", "relations")] if isinstance(content, dict) else []
    )
    return [item for each in lists if isinstance(each, list) for item in each] or [content]


def _drafts(line: int, item: object) -> Iterator[FactRow | EpisodeDraft]:
    fields = Fields(item) if isinstance(item, dict) else Fields()
    subject, relation, value = map(fields.label, ("from", "relationtype", "to"))
    if subject and relation and value:
        yield FactRow(line, subject, relation, value, source=_SOURCE)
        return
    observations = fields.get("observations") or []
    if not (name := fields.label("name")) or not isinstance(observations, list):
        raise InputError(
            "expected a name with a list of observations, or from, relationType and to"
        )
    if kind := fields.label("entitytype"):
        yield FactRow(line, name, "rdf:type", kind, source=_SOURCE)
    for text in filter(None, (clean(each, "an observation") for each in observations)):
        yield EpisodeDraft(line, _about(name, text), digest("mcp", name, text), source=_SOURCE)


def _about(name: str, text: str) -> str:
    """Most have no subject of their own, as "Lives in Ghent" has not."""
    first = text.split()[0].lower()
    if (
        first in ("is", "has")
        or is_past(first)
        or (first.endswith("s") and can_be_verb(first[:-1]))
    ):
        return f"{name} {text[0].lower()}{text[1:]}"
    return text if name in text else f"{name}: {text}"
