"""Finds what in a folder of notes is not its owner's word: clippings and comments."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from doxa.ingest.columns import bare

_CLIPPING_NAMES = frozenset(
    "clipping clippings clipped webclip webclips webclipping webclippings webclipper readwise "
    "omnivore instapaper readitlater".split()
)
_CLIPPING_KEYS = ("clipped", "clippedat", "clippedon", "clippedfrom", "dateclipped")
_ADDRESS_KEYS = ("source", "url", "sourceurl", "sourcelink", "originalurl", "origin", "canonical")
_ADDRESS = re.compile(r"https?://|\bwww\.|\w\.[a-z]{2,}/", re.IGNORECASE)
# Code is matched first, so that marks inside it are passed over. In Obsidian, a comment that
# opens a line and is never closed runs to the end of the note.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^[ \t]*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*?(?:^[ \t]*+(?P=fence)|\Z)"
    r"|``[^\n]{1,500}?``|`[^`\n]+`)"
    r"| ?%%.*?%%|^%%.*| ?<!--(?:(?!<!--).)*?-->",
    re.DOTALL | re.MULTILINE,
)


def is_clipping(file: Path, properties: Mapping[str, Sequence[str]], tags: Sequence[str]) -> bool:
    """Whether a note's folder, tags or front matter show that it was copied from elsewhere."""

    def values(*names: str) -> list[str]:
        return [value for name in names for value in properties.get(name, ())]

    labels = (*tags, *values("type", "category", "categories"))
    names = (*file.resolve().parent.parts, *(part for each in labels for part in each.split("/")))
    cited = set(values("source", "link", "site", "publication")) - {"user"}
    return (
        not _CLIPPING_NAMES.isdisjoint(map(bare, names))
        or any(value.lower() not in ("false", "no") for value in values(*_CLIPPING_KEYS))
        or any(map(_ADDRESS.search, values(*_ADDRESS_KEYS)))
        or bool(cited and values("author", "authors"))
    )


def without_comments(text: str) -> str:
    """The text without its `%% comments %%` and HTML comments, and with every line in its place."""
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "\n" * found[0].count("\n"), text)
