"""Cuts Markdown into statements that can stand alone, and finds its numbered steps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from doxa.model.errors import InputError
from doxa.text.sentences import sentence_spans

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_DEEPEST = 60
_LONGEST_CONTEXT = 120
_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
WIKILINK = re.compile(r"(?<!\\)\[\[([^\[\]\n]{1,500})\]\]")
# A statement's key is made from its text. If these rules changed, a note that is loaded again
# would be stored twice, so they do not follow the word lists.
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d]|mrs?|ms|dr|prof|st|vs|cf|no|fig|approx|inc|ltd|co|jr|sr"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"(?:It|Its|This|That|These|Those|They|Their|He|His|She|Her|Otherwise)\b")
_LONGEST_JOINED = 400
_STEPS_HEADING = re.compile(r"\b(?:steps|procedure|instructions|how to)\b", re.IGNORECASE)


class Block(NamedTuple):
    """A heading, a paragraph, a table's row or a whole code block."""

    line: int
    kind: Literal["title", "heading", "prose", "row", "code"]
    text: str
    heading: str
    """The nearest heading above it."""
    lead: str = ""
    """For a list's item, the line that introduces the list, if it ends in a colon."""


class Outline(NamedTuple):
    blocks: list[Block]
    steps: tuple[str, ...]
    step_lines: frozenset[int]


def outline(text: str) -> Outline:
    tokens = _parser().parse(text)
    # The parser drops what lies deeper, without a word.
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise InputError("lists or quotes are nested too deep")
    items = _step_items(tokens)
    steps = ("\n".join(map(_step_text, parts)) for parts in items)
    lines = frozenset(_line(part) for parts in items for part in parts)
    return Outline(list(_blocks(tokens)), tuple(filter(str.strip, steps)), lines)


def without_code(text: str) -> str:
    """The text with its code spans blanked, and every other character in its place."""
    return _CODE_SPAN.sub(lambda span: "\0" * len(span[0]), text)


def sentences(text: str) -> Iterator[str]:
    """Cuts a paragraph into sentences. One that opens with a pronoun joins the one before."""
    masked = WIKILINK.sub(lambda link: "\0" * len(link[0]), without_code(text))
    return (text[start:end] for start, end in sentence_spans(masked, _continues))


def _continues(start: int, stop: re.Match[str]) -> bool:
    text, end = stop.string, stop.end()
    before = text[max(0, stop.start() - 8) : stop.start()]
    return bool(
        stop["gap"] == ""
        or text[end : end + 1].islower()
        or (stop[0].startswith(".") and _ABBREVIATION.search(before))
        or (end - start < _LONGEST_JOINED and _PRONOUN.match(text, end))
    )


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Only blocks are parsed, so that the words within them stay as written.
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    return parser.enable("table").disable(["inline", "text_join", "reference"])


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    heading = latest = ""
    leads: list[str] = []
    columns: list[str] = []
    cells: list[str] = []
    for place, token in enumerate(tokens):
        line = _line(token)
        opener = tokens[place - 1]
        if token.type in {"bullet_list_open", "ordered_list_open"}:
            leads.append(latest if latest.rstrip("*_").endswith(":") else "")
        elif token.type in {"bullet_list_close", "ordered_list_close"}:
            leads.pop()
            latest = ""
        elif token.type == "table_open":
            columns = []
        elif token.type in {"fence", "code_block", "html_block"}:
            if code := _verbatim(token):
                yield Block(line, "code", code, heading)
        elif token.type != "inline":
            continue
        elif opener.type == "heading_open":
            heading, latest = _unwrapped(token)[:_LONGEST_CONTEXT], ""
            yield Block(line, "title" if opener.tag == "h1" else "heading", _unwrapped(token), "")
        elif opener.type == "th_open":
            columns.append(token.content[:_LONGEST_CONTEXT])
        elif opener.type == "td_open":
            cells.append(token.content)
            if len(cells) == len(columns):
                yield Block(line, "row", _row(columns, cells), heading)
                cells = []
        else:
            text = _unwrapped(token)
            latest = ["", *sentences(text)][-1][-_LONGEST_CONTEXT:]
            yield Block(line, "prose", text, heading, leads[-1] if leads else "")


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 0


def _row(columns: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip(columns, cells, strict=True)
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in pairs if cell)


def _unwrapped(token: Token) -> str:
    return " ".join(line.strip() for line in token.content.split("\n"))


def _verbatim(token: Token) -> str:
    content = token.content.rstrip()
    if token.type == "html_block" and content.startswith("<!--"):
        return content.partition("-->")[2].strip()
    if token.type == "fence" and content:
        return f"{token.markup}{token.info}\n{content}\n{token.markup}"
    return content


def _step_text(part: Token) -> str:
    return _unwrapped(part) if part.type == "inline" else _verbatim(part)


def _step_items(tokens: Sequence[Token]) -> list[list[Token]]:
    """The numbered list under a heading such as "Steps", or else the longest one."""
    lists: list[tuple[bool, list[list[Token]]]] = []
    announced = inside = False
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            announced = bool(_STEPS_HEADING.search(tokens[place + 1].content))
        elif token.level == 0:
            inside = token.type == "ordered_list_open"
            # One that does not start at 1 carries on, after a remark or a code block.
            if inside and (not lists or int(token.attrs.get("start", 1)) <= 1):
                lists.append((announced, []))
        elif inside and token.type == "list_item_open" and token.level == 1:
            lists[-1][1].append([])
        elif inside and token.content:
            lists[-1][1][-1].append(token)
    _, items = max(lists, key=lambda each: (each[0], len(each[1])), default=(False, []))
    return items
