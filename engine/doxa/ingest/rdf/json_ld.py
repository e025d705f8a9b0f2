"""Puts a JSON-LD file's contexts inline, from files in its own folder, so none is fetched."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from doxa.ingest.content import (
    File,
    location_of,
)
from doxa.ingest.encoding import open_text
from doxa.model.errors import LoadError

_DEEPEST = 100
# Contexts that name each other multiply. Each use counts as at least `_SMALLEST` characters.
_MOST_INLINED = 100_000_000
_SMALLEST = 1000


def self_contained(text: str, path: File) -> tuple[str, dict[str, str]]:
    """The document with its contexts inline, and the prefixes that they declare."""
    inliner = _Inliner(path)
    return json.dumps(inliner.node(_parse(text, path), 0)), inliner.prefixes


def local_file(reference: str, file: File, suffixes: tuple[str, ...]) -> Path | None:
    """The file in another's folder, or below it, that stands for an IRI or a relative path."""
    if (beside := location_of(file)) is None:
        return None
    try:
        folder, parts = beside.resolve().parent, urlsplit(reference)
    except ValueError:
        return None
    last = unquote(parts.path).rstrip("/").rpartition("/")[2].rpartition(":")[2] or parts.netloc
    candidates = [folder / (last + suffix) for suffix in ("", *suffixes)]
    if parts.scheme in ("", "file"):
        candidates.insert(0, folder / unquote(parts.path))
    for candidate in candidates:
        try:
            found = candidate.resolve()
            fits = found.suffix.lower() in suffixes and found.is_relative_to(folder)
            if fits and found.is_file() and found != beside.resolve():
                return found
        except (OSError, RuntimeError, ValueError):
            return None  # a name that no file could have
    return None


class _Inliner:
    def __init__(self, path: File) -> None:
        self._path = path
        self._inlined = 0
        self._contexts: dict[str, tuple[Any, int]] = {}
        self.prefixes: dict[str, str] = {}

    def node(self, node: Any, depth: int, is_literal: bool = False) -> Any:
        if depth > _DEEPEST:
            raise LoadError(
                f"{self._path.name} is nested more than {_DEEPEST} deep, or in a circle"
            )
        if isinstance(node, list):
            return [self.node(item, depth + 1, is_literal) for item in node]
        if not isinstance(node, dict):
            return node
        # What a JSON literal holds is data, even under the key "@context".
        is_literal = is_literal or "@value" in node
        return {
            key: self._context(value, depth + 1)
            if key == "@context" and not is_literal
            else self.node(value, depth + 1, is_literal)
            for key, value in node.items()
        }

    def _context(self, context: Any, depth: int) -> Any:
        if isinstance(context, str) and depth <= _DEEPEST:
            return self._context(self._read(context), depth + 1)
        if isinstance(context, list) and depth <= _DEEPEST:
            parts = [self._context(part, depth + 1) for part in context]
            return [each for part in parts for each in (part if isinstance(part, list) else [part])]
        if isinstance(context, dict):
            imported = self._read(context["@import"]) if "@import" in context else {}
            context = {**(imported if isinstance(imported, dict) else {}), **context}
            context.pop("@import", None)
            for name, iri in context.items():
                if isinstance(iri, str) and iri.endswith(("#", "/")):
                    self.prefixes[name] = iri
        return self.node(context, depth)

    def _read(self, reference: Any) -> Any:
        if (reference := str(reference)) not in self._contexts:
            found = local_file(reference, self._path, (".jsonld", ".json"))
            if found is None:
                raise LoadError(
                    f"{self._path.name} needs the JSON-LD context {reference!r:.200}. Remote "
                    "contexts are never fetched: save it in the same folder under its last name, "
                    "as .jsonld, or write it inline."
                )
            with open_text(found) as stream:
                document = _parse(text := stream.read(), found)
            if not isinstance(document, dict) or "@context" not in document:
                raise LoadError(f"{found.name} is named as a JSON-LD context, but has no @context")
            self._contexts[reference] = document["@context"], max(len(text), _SMALLEST)
        context, size = self._contexts[reference]
        self._inlined += size
        if self._inlined > _MOST_INLINED:
            raise LoadError(
                f"{self._path.name} names its contexts too many times: name each once, at the top"
            )
        return context


def _parse(text: str, path: File) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise LoadError(f"{path.name} is not valid JSON: {error}") from error
    except RecursionError as error:
        raise LoadError(f"{path.name} is nested more than {_DEEPEST} deep") from error
