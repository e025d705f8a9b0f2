"""Tables whose cells have types: the sheets of a workbook, and data frames."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any, NamedTuple
from zipfile import BadZipFile

from doxa.ingest.columns import Record
from doxa.ingest.content import File, open_bytes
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


class Sheet(NamedTuple):
    name: str
    rows: list[Row]


def workbook_sheets(file: File, warn: Warn) -> list[Sheet]:
    """A formula gives the value that was last worked out for it."""
    from openpyxl import load_workbook

    sheets = []
    try:
        with open_bytes(file) as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    warn(f"ignored the hidden sheet {sheet.title!r}")
                    continue
                sheet.reset_dimensions()  # writers often misstate them
                sheets.append(Sheet(sheet.title, _rows(sheet.iter_rows(values_only=True))))
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise LoadError(f"{file.name} is not a readable .xlsx workbook: {error}") from error
    return sheets


def frame_sheet(frame: Any) -> Sheet:
    """Of pandas or Polars. The header is line 1, as it would be in a file."""
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            frame = frame.reset_index(names=[name or "subject" for name in frame.index.names])
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return Sheet("", _rows([[str(name) for name in frame.columns], *rows]))


def _rows(rows: Any) -> list[Row]:
    numbered = (Row(line, list(map(_plain, cells))) for line, cells in enumerate(rows, start=1))
    return [row for row in numbered if any(cell != "" for cell in row.cells)]


def _plain(cell: Any) -> object:
    """Neither kind of table can tell a whole number from a float, or a day from its midnight."""
    cell = cell.to_pydatetime(warn=False) if hasattr(cell, "to_pydatetime") else cell
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if isinstance(cell, datetime) and cell.time() == time() and cell.tzinfo is None:
        return cell.date()
    return cell.strip() if type(cell) is str else cell


def sheet_records(
    sheets: list[Sheet], is_relation: IsRelation, warn: Warn
) -> Iterator[Record | BadRow]:
    faults, sheets = [], [sheet for sheet in sheets if sheet.rows]
    for name, rows in sheets:
        place = f"sheet {name!r}: " * (len(sheets) > 1)
        opening = [list(map(str, row.cells)) for row in rows[:LINES_TO_SEARCH]]
        start, named = long_header(opening)
        wide = None if named > 1 else wide_header(opening, is_relation)
        if wide is None and not named:
            faults.append(f"{place}{NO_HEADER}")
            continue
        if start := start if wide is None else wide:
            warn(f"{place}ignored the text above the header, which is on line {rows[start].line}")
        for record in records(iter(rows[start:]), warn, None if wide is None else is_relation):
            if isinstance(record, BadRow):
                yield BadRow(record.line, place + record.reason)
            else:
                yield Record(record.line, {**record.cells, "place": place})
    if len(faults) == len(sheets):
        raise LoadError(faults[0] if faults else "it is empty")
    for fault in faults:
        warn(f"ignored {fault}")
