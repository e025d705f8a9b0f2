"""Splits JSON Lines, a JSON array or a run of pretty-printed objects into values."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TextIO

from doxa.ingest.drafts import BadRow
from doxa.model.errors import LoadError

_CHUNK = 1 << 16
_LONGEST_RECORD = 1 << 24
# Objects decode to tuples of pairs, since a dict would hide a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)

# Between records: white space, commas, a joined file's byte order mark, comments, code fences.
_FILLER = re.compile(r"[\s,\ufeff]+|(?://|```).*")
_ARRAY_START = re.compile(r"\[(?=\s*[{\]])")
_ARRAY_END = re.compile(r"\]")
_LONE_BRACE = re.compile(r"\{[ \t]*(?=\n)")
_REST_OF_LINE = re.compile(r".+")
_LINE_OF_SAME_OBJECT = re.compile(r"\n(?!\{)")


class Value(NamedTuple):
    """A top-level value, or an item of a top-level array."""

    line: int
    content: object
    array: int | None
    """Which of the file's arrays it is in."""


def scanned_values(stream: TextIO) -> Iterator[Value | BadRow]:
    """Each object in them is a tuple of pairs."""
    scanner, arrays = _Scanner(stream), count(1)
    if not scanner.reach_value():
        raise LoadError("the file is empty")
    while scanner.reach_value():
        if scanner.skip(_ARRAY_START):
            yield from _array_items(scanner, next(arrays))
            continue
        line = scanner.line
        try:
            yield Value(line, scanner.decode(), None)
        except _BrokenJsonError as error:
            yield BadRow(line, f"broken JSON: {error}")
            scanner.skip_broken_value()


def _array_items(scanner: _Scanner, array: int) -> Iterator[Value]:
    first_line = scanner.line
    while scanner.reach_value():
        if scanner.skip(_ARRAY_END):
            return
        line = scanner.line
        try:
            yield Value(line, scanner.decode(), array)
        except _BrokenJsonError as error:
            # Line ends mean nothing in an array, so there is no safe place to go on from.
            raise LoadError(f"line {line}: broken JSON in an array: {error}") from error
    raise LoadError(f"line {first_line}: the array is never closed. Was the file cut short?")


class _BrokenJsonError(Exception):
    """The text at the scanner's position is not a JSON value."""


class _Scanner:
    """A window that slides over a stream, and knows its line."""

    def __init__(self, stream: TextIO) -> None:
        self.line = 1
        self._stream = stream
        self._text = ""
        self._position = 0

    def reach_value(self) -> bool:
        """Moves to the next value, if there is one."""
        while self.skip(_FILLER):
            pass
        return self._position < len(self._text)

    def skip(self, pattern: re.Pattern[str]) -> bool:
        if len(self._text) - self._position < _CHUNK:
            self._read_more()
        match = pattern.match(self._text, self._position)
        if match:
            self._advance(match.end())
        return match is not None

    def decode(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                # No token spans lines, so only a fault on the window's last line can be its edge.
                if self._text.find("\n", error.pos) >= 0 or not self._read_more():
                    raise _BrokenJsonError(error.msg.removesuffix(" at")) from error
            except (ValueError, RecursionError) as error:
                raise _BrokenJsonError("a number too long, or nesting too deep") from error
            else:
                self._advance(end)
                return value

    def skip_broken_value(self) -> None:
        """Moves past this line or, if it opens a pretty-printed object, on to the next object."""
        pretty_printed = self.skip(_LONE_BRACE)
        while self.skip(_REST_OF_LINE) or (pretty_printed and self.skip(_LINE_OF_SAME_OBJECT)):
            pass

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        unread = len(self._text) - self._position
        if unread > _LONGEST_RECORD:
            raise LoadError(
                f"line {self.line}: a JSON value is broken, or over {_LONGEST_RECORD:,} characters"
            )
        more = self._stream.read(max(_CHUNK, unread))
        if more:
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)
