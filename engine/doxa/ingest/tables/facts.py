"""Streams facts from CSV and JSON files, and from sheets.

A file is surveyed before its first row is handed out, so a `LoadError` never comes halfway.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TextIO

from doxa.ingest.columns import Record, match_columns
from doxa.ingest.content import (
    File,
)
from doxa.ingest.drafts import BadRow, FactRow, unless_all_bad
from doxa.ingest.encoding import open_text
from doxa.ingest.json_stream import scanned_values
from doxa.ingest.notices import Advance, Warn, errors_naming, once, tracked
from doxa.ingest.tables.cells import TIME_FIELDS, fact_row
from doxa.ingest.tables.csv_records import csv_records
from doxa.ingest.tables.layouts import IsRelation
from doxa.ingest.tables.sheets import Sheet, sheet_records
from doxa.model.errors import LoadError
from doxa.text.written_dates import is_ambiguous, shows_day_first


def _read_table(
    split: Callable[[TextIO, Warn], Iterator[Record | BadRow]],
    path: File,
    *,
    day_first: bool | None = None,
    progress: Advance | None = None,
    warn: Warn | None = None,
) -> Iterator[FactRow | BadRow]:
    """Reads a table's facts. `day_first` settles 01/02/2024, or else its other dates must."""
    warn_once = once(warn, f"{path.name}: ")
    with open_text(path, warn=warn) as stream:
        with errors_naming(path):
            day_first = settle_day_first(split(stream, warn_once), day_first)
        stream.seek(0)
        for record in tracked(split(stream, warn_once), stream, progress):
            yield record if isinstance(record, BadRow) else fact_row(record, day_first)


def _json_records(stream: TextIO, warn: Warn) -> Iterator[Record | BadRow]:
    records = (
        item if isinstance(item, BadRow) else _json_record(item.line, item.content, warn)
        for item in scanned_values(stream)
    )
    return unless_all_bad(records, "No object in the file has the keys subject, relation and value")


def _json_record(line: int, value: object, warn: Warn) -> Record | BadRow:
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


def read_csv(
    path: File, *, is_relation: IsRelation = lambda _: False, **options: Any
) -> Iterator[FactRow | BadRow]:
    return _read_table(partial(csv_records, is_relation=is_relation), path, **options)


def read_sheets(
    sheets: list[Sheet], path: File, is_relation: IsRelation, day_first: bool | None, warn: Warn
) -> Iterator[FactRow | BadRow]:
    with errors_naming(path):
        records = list(sheet_records(sheets, is_relation, once(warn)))
        day_first = settle_day_first(records, day_first)
    return (each if isinstance(each, BadRow) else fact_row(each, day_first) for each in records)


read_json_lines = partial(_read_table, _json_records)


def settle_day_first(records: Iterable[Record | BadRow], day_first: bool | None) -> bool | None:
    """Reads to the end, to meet any fault of the whole file, and settles the order of dates."""
    first_ambiguous = None
    first_proof: dict[bool, str] = {}
    for line, field, text in _dates(records):
        if day_first is not None:
            continue
        if (order := shows_day_first(text)) is not None:
            first_proof.setdefault(order, f"{text!r} on line {line}")
        elif first_ambiguous is None and is_ambiguous(text):
            first_ambiguous = f"line {line}: {field} {text!r}"
    if first_ambiguous is None:
        return day_first
    if len(first_proof) == 1:
        return True in first_proof
    doubt = "no other date in the file settles it"
    if first_proof:
        doubt = f"the file has both orders ({' and '.join(first_proof.values())})"
    raise LoadError(
        f"{first_ambiguous} could have the day or the month first, and {doubt}. Pass "
        "day_first=True or day_first=False (on the command line, --day-first or --month-first)"
    )


def _dates(records: Iterable[Record | BadRow]) -> Iterator[tuple[int, str, str]]:
    for record in records:
        if isinstance(record, Record):
            for field in TIME_FIELDS:
                if (cell := record.cells.get(field)) and isinstance(cell, str):
                    yield record.line, field, cell
