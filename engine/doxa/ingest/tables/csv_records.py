"""Finds the table in a delimited text file and splits it into records."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from doxa.ingest.columns import Record, bare
from doxa.ingest.drafts import BadRow
from doxa.ingest.notices import Warn
from doxa.ingest.tables.layouts import (
    LINES_TO_SEARCH,
    NO_HEADER,
    IsRelation,
    Row,
    long_header,
    records,
    wide_header,
)
from doxa.model.errors import LoadError

_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^" \n])', re.IGNORECASE)
_LONGEST_CELL = 1 << 24
# What the rulers and fences of a table copied from Markdown are made of.
_DECORATION = "-:`"


def csv_records(stream: TextIO, warn: Warn, is_relation: IsRelation) -> Iterator[Record | BadRow]:
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    opening = list(islice(stream, LINES_TO_SEARCH))
    start, delimiter, is_wide = _find_header(opening, is_relation)
    if any(bare(text) and not _SEPARATOR_LINE.match(text) for text in opening[:start]):
        warn(f"ignored the text above the header, which is on line {start + 1}")
    rows = _rows(chain(opening[start:], stream), delimiter, start + 1)
    return records(rows, warn, is_relation if is_wide else None)


def _find_header(lines: list[str], is_relation: IsRelation) -> tuple[int, str, bool]:
    """Its index, its delimiter, and whether the table is wide."""
    if not any(text.strip() for text in lines):
        raise LoadError("the file is empty")
    declared = _SEPARATOR_LINE.match(lines[0])
    delimiters = (declared[1] if declared else "") + _DELIMITERS
    long = {each: long_header([text.split(each) for text in lines]) for each in delimiters}
    delimiter = max(long, key=lambda each: (long[each][1], -long[each][0]))
    start, named = long[delimiter]
    if named < 2:
        split = {each: [_cells(text, each) for text in lines] for each in delimiters}
        # The right delimiter splits the most lines, and splits the header.
        for each in sorted(split, key=lambda each: -sum(len(row) > 1 for row in split[each])):
            if (wide := wide_header(split[each], is_relation)) is not None:
                return wide, each, True
    if not named:
        raise LoadError(
            f"{NO_HEADER}, separated by commas, semicolons, tabs or pipes. "
            f"The file starts with {lines[0].strip()[:80]!r}"
        )
    return start, delimiter, False


def _cells(line: str, delimiter: str) -> list[str]:
    if _SEPARATOR_LINE.match(line) or not line.strip(f"{_DECORATION}{delimiter} \n"):
        return []
    cells = next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _rows(lines: Iterable[str], delimiter: str, line: int) -> Iterator[Row | BadRow]:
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
                yield Row(line, cells)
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
