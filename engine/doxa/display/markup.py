"""HTML in which all is escaped but what `tag` built, so stored text can only ever be text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape

MOST_ROWS = 100
_LONGEST_TEXT = 1000
# Controls, marks that reorder text, and lone surrogates.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A notebook would typeset what lies between two of these as mathematics, if they met in one node.
_TEX = re.compile(r"[$\\]")
_CELL = "text-align:left;vertical-align:top;padding:3px 8px"


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *children: object, style: str = "") -> Markup:
    attribute = f' style="{escape(style)}"' if style else ""
    return Markup(f"<{name}{attribute}>{''.join(map(_markup, children))}</{name}>")


def _markup(child: object) -> str:
    if isinstance(child, Markup):
        return child
    text = "" if child is None else str(child)
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "…"
    visible = _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _TEX.sub(r"<span>\g<0></span>", escape(visible))


def quiet(text: object) -> Markup:
    return tag("div", text, style="opacity:.7;font-size:90%")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> Markup:
    """Leaves out empty columns. `total` counts the rows that were not given, too."""
    shown = list(rows)
    used = [at for at in range(len(header)) if any(row[at] not in (None, "") for row in shown)]
    head = tag("tr", *(tag("th", header[at], style=_CELL) for at in used))
    body = (tag("tr", *(tag("td", row[at], style=_CELL) for at in used)) for row in shown)
    more = quiet(f"and {total - len(shown):,} more") if total > len(shown) else None
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), more)


def bar(start: float, end: float, colour: str, width: int) -> Markup:
    """The stretch of a track from `start` to `end`, which are shares of its `width` in pixels."""
    left = round(min(max(start, 0), 1) * width)
    length = max(round(min(end, 1) * width) - left, 2)
    filled = f"margin-left:{left}px;width:{length}px;height:10px;background:{colour}"
    track = f"display:inline-block;width:{width}px;background:#8882"
    return tag("div", tag("div", style=filled), style=track)
