"""Finds the table in a delimited text file and splits it into records."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from doxa.ingest.columns import REQUIRED, Record, bare, field_of, match_columns
from doxa.ingest.drafts import BadRow
from doxa.ingest.notices import Warn
from doxa.model.errors import LoadError

_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^" \n])', re.IGNORECASE)
_LINES_TO_SEARCH = 100
_ROWS_TO_SAMPLE = 20
_LONGEST_CELL = 1 << 24
# What the rulers and fences of a table copied from Markdown are made of.
_DECORATION = "-:`"


class _Row(NamedTuple):
    line: int
    cells: list[str]


def csv_records(stream: TextIO, warn: Warn) -> Iterator[Record | BadRow]:
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    opening = list(islice(stream, _LINES_TO_SEARCH))
    start, delimiter = _find_header(opening)
    if any(bare(text) and not _SEPARATOR_LINE.match(text) for text in opening[:start]):
        warn(f"ignored the text above the header, which is on line {start + 1}")

    rows = _rows(chain(opening[start:], stream), delimiter, start + 1)
    header = next(rows)
    if isinstance(header, BadRow):
        raise LoadError(f"line {header.line}: {header.reason}")
    sample = list(islice(rows, _ROWS_TO_SAMPLE))
    narrowest = min((len(row.cells) for row in sample if isinstance(row, _Row)), default=0)
    table = _Table(header, narrowest, warn)
    for row in chain(sample, rows):
        if isinstance(row, BadRow):
            yield row
        elif table.is_header(row):
            table = _Table(row, narrowest, warn)
        else:
            yield table.record(row)


class _Table:
    """The rows under one header."""

    def __init__(self, header: _Row, narrowest_row: int, warn: Warn) -> None:
        names = header.cells
        columns = match_columns(tuple(names))
        if problem := columns.misspelling or columns.fault:
            raise LoadError(f"line {header.line}, the header: {problem}")
        self._positions = columns.positions
        self._subject_name = names[columns.positions["subject"]].casefold()
        self._required_names = {bare(names[columns.positions[field]]) for field in REQUIRED}
        self._required_width = 1 + max(columns.positions[field] for field in REQUIRED)
        self._named_width = 1 + max(position for position, name in enumerate(names) if name)
        self._padded_width = max(len(names), narrowest_row)
        for name in columns.ignored:
            warn(f"ignored the column {name!r}")
        for number, name in enumerate(names[: self._named_width], start=1):
            if not name:
                warn(f"ignored column {number}, which has no name")

    def is_header(self, row: _Row) -> bool:
        """Files joined end to end repeat the header, not always in the same order."""
        if self._subject_name not in "".join(row.cells).casefold():
            return False  # The cheap way out for nearly every row.
        return self._required_names <= set(map(bare, row.cells))

    def record(self, row: _Row) -> Record | BadRow:
        line, cells = row
        # In a row wider than its neighbours, an unquoted separator may have pushed half a value
        # into the next column, even though the last cell is empty.
        width = self._named_width if len(cells) <= self._padded_width else self._required_width
        if any(cells[width:]):
            return BadRow(
                line,
                f"too many cells: {len(cells)} for {self._named_width} columns. "
                "Put quotes round a cell that holds the separator",
            )
        return Record(
            line, {field: cells[at] for field, at in self._positions.items() if at < len(cells)}
        )


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The index and delimiter of the first line that names the most required columns."""
    if not any(text.strip() for text in lines):
        raise LoadError("the file is empty")
    declared = _SEPARATOR_LINE.match(lines[0])
    delimiters = (declared[1] if declared else "") + _DELIMITERS
    most, best = 0, None
    for index, text in enumerate(lines):
        for delimiter in delimiters:
            named = len({field_of(name) for name in text.split(delimiter)}.intersection(REQUIRED))
            if named == len(REQUIRED):
                return index, delimiter
            if named > most:
                most, best = named, (index, delimiter)
    if best is None:
        raise LoadError(
            "no header: a row must name the columns subject, relation and value, separated by "
            f"commas, semicolons, tabs or pipes. The file starts with {lines[0].strip()[:80]!r}"
        )
    return best


def _rows(lines: Iterable[str], delimiter: str, line: int) -> Iterator[_Row | BadRow]:
    """The rows that are not blank, with their cells trimmed."""
    well_quoted = _well_quoted(delimiter)
    row_lines: list[str] = []

    def remembered_lines() -> Iterator[str]:
        # The extra line makes a quote left open at the very end span lines like any other.
        for text in chain(lines, ["\n"]):
            row_lines.append(text)
            yield text

    try:
        for untrimmed in csv.reader(remembered_lines(), delimiter=delimiter, skipinitialspace=True):
            text = "".join(row_lines)
            cells = [cell.strip() for cell in untrimmed]
            if '"' in text and not well_quoted.fullmatch(text):
                if len(row_lines) > 1:
                    raise _unbalanced_quote(line)
                yield BadRow(line, 'a stray quote: put the whole cell in quotes, and " as "" in it')
            elif "".join(cells).strip(_DECORATION):
                yield _Row(line, cells)
            line += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        if len(row_lines) > 1:
            raise _unbalanced_quote(line) from error
        raise LoadError(f"line {line}: {error}") from error


def _well_quoted(delimiter: str) -> re.Pattern[str]:
    """Stands in for csv's strict mode, which refuses a harmless space after a closing quote."""
    separator = re.escape(delimiter)
    space = rf"[^\S{separator}]*+"
    cell = rf'(?: *+"(?:[^"]++|"")*+"{space}|(?!{space}")[^{separator}]*+)'
    return re.compile(rf"{cell}(?:{separator}{cell})*+")


def _unbalanced_quote(line: int) -> LoadError:
    return LoadError(
        f"line {line}: an unbalanced quote would swallow the rows after it. "
        'Close it, and write a quote inside a quoted cell as ""'
    )
