"""Splits JSON Lines, a JSON array or a run of pretty-printed objects into records."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import TextIO

from doxa.ingest.columns import Record, match_columns
from doxa.ingest.rows import BadRow
from doxa.model.errors import LoadError

_CHUNK = 1 << 16
_LONGEST_RECORD = 1 << 24
# Objects decode to tuples of pairs, since a dict would hide a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)

# Between records: white space, commas, a joined file's byte order mark, comments, code fences.
_FILLER = re.compile(r"[\s,\ufeff]+|(?://|```).*")
ARRAY_START = re.compile(r"\[(?=\s*[{\]])")
_ARRAY_END = re.compile(r"\]")
_LONE_BRACE = re.compile(r"\{[ \t]*(?=\n)")
_REST_OF_LINE = re.compile(r".+")
_LINE_OF_SAME_OBJECT = re.compile(r"\n(?!\{)")


def json_records(stream: TextIO, warn: Callable[[str], None]) -> Iterator[Record | BadRow]:
    first_fault = None
    any_usable = False
    for item in _values(Scanner(stream)):
        record = item if isinstance(item, BadRow) else _record(item[0], item[1], warn)
        if isinstance(record, BadRow):
            first_fault = first_fault or record
        else:
            any_usable = True
        yield record
    if first_fault and not any_usable:
        raise LoadError(
            f"line {first_fault.line}: {first_fault.reason}. "
            "No object in the file has the keys subject, relation and value"
        )


def _record(line: int, value: object, warn: Callable[[str], None]) -> Record | BadRow:
    if not isinstance(value, tuple):
        return BadRow(line, "expected a JSON object with subject, relation and value")
    columns = match_columns(tuple(key for key, _ in value))
    if columns.misspelling:
        raise LoadError(f"line {line}: {columns.misspelling}")
    if columns.fault:
        return BadRow(line, columns.fault)
    for key in columns.ignored:
        warn(f"ignored the key {key!r}")
    return Record(line, {field: value[at][1] for field, at in columns.positions.items()})


def _values(scanner: Scanner) -> Iterator[tuple[int, object] | BadRow]:
    if not scanner.reach_value():
        raise LoadError("the file is empty")
    while scanner.reach_value():
        if scanner.skip(ARRAY_START):
            yield from array_items(scanner)
            continue
        line = scanner.line
        try:
            yield line, scanner.decode()
        except BrokenJsonError as error:
            yield BadRow(line, f"broken JSON: {error}")
            scanner.skip_broken_value()


def array_items(scanner: Scanner) -> Iterator[tuple[int, object]]:
    first_line = scanner.line
    while scanner.reach_value():
        if scanner.skip(_ARRAY_END):
            return
        line = scanner.line
        try:
            yield line, scanner.decode()
        except BrokenJsonError as error:
            # Line ends mean nothing in an array, so there is no safe place to go on from.
            raise LoadError(f"line {line}: broken JSON in an array: {error}") from error
    raise LoadError(f"line {first_line}: the array is never closed. Was the file cut short?")


class BrokenJsonError(Exception):
    """The text at the scanner's position is not a JSON value."""


class Scanner:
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
                    raise BrokenJsonError(error.msg.removesuffix(" at")) from error
            except (ValueError, RecursionError) as error:
                raise BrokenJsonError("a number too long, or nesting too deep") from error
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
