"""The YAML at the top of a note."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from doxa.model.errors import InputError

_OPENING = re.compile(r"\s*---[ \t]*\n(?=(?:#.*\n|\n)*+(?:[^\s:][^\n:]*:(?:\s|$)|---|\{))")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
# People leave links unquoted, though YAML reads `[[A]], [[B]]` as broken lists.
_BARE_LINKS = re.compile(r"^( *+(?:- ++|[\w -]++: ++))(\[\[.*\]\]) *$", re.MULTILINE)
# Nor do they quote a title with a colon in it.
_BARE_COLON = re.compile(r"^([\w -]++: ++)([^\s\"'\[{|>#][^\n]*?:(?: [^\n]*?)?) *$", re.MULTILINE)
_LONGEST = 1 << 16
_DEEPEST = 20


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The properties, all as text, and the note with blank lines in their place."""
    properties, body = _split(text)
    # A template may put a block above the note's own. What is not YAML there is a rule, and text.
    with suppress(InputError):
        more, rest = _split(body) if properties else ({}, body)
        return (more | properties, rest) if more else (properties, body)
    return properties, body


def _split(text: str) -> tuple[dict[str, Any], str]:
    opening = _OPENING.match(text)
    if opening is None:
        return {}, text
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        raise InputError("the front matter is never closed with ---")
    if closing.start() > _LONGEST:
        raise InputError(f"the front matter is over {_LONGEST:,} characters long")
    source = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    body = "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]
    for unquoted in (_BARE_LINKS, _BARE_COLON):
        source = unquoted.sub(lambda m: m[1] + json.dumps(m[2], ensure_ascii=False), source)
    return _properties(source), body


def _properties(source: str) -> dict[str, Any]:
    import yaml

    # The base loader builds no objects and guesses no types: `no` stays a word, `1.10` a version.
    try:
        depth = 0
        for event in yaml.parse(source, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):
                raise InputError("the front matter has a YAML alias (*name): write the value out")
            if depth > _DEEPEST:
                raise InputError(f"the front matter is nested more than {_DEEPEST} deep")
        properties = yaml.load(source, yaml.BaseLoader)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two: a bad escape.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        place = f" on line {mark.line + 1}" if mark else ""
        raise InputError(f"the front matter is not YAML{place}: {problem}") from error
    if properties and not isinstance(properties, dict):
        raise InputError("the front matter must be lines of `name: value`")
    return properties or {}
