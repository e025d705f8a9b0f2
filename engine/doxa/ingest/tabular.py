"""Streams facts from CSV and JSON files.

A file is surveyed before its first row is handed out, so a `LoadError` never comes halfway.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from doxa.ingest.cells import TIME_FIELDS, fact_row
from doxa.ingest.columns import Record
from doxa.ingest.csv_records import csv_records
from doxa.ingest.dates import is_ambiguous, iso_time, shows_day_first
from doxa.ingest.encoding import open_text
from doxa.ingest.json_records import json_records
from doxa.ingest.rows import BadRow, FactRow
from doxa.model.errors import LoadError

__all__ = ["iso_time", "open_text", "read_csv", "read_json_lines"]

_Splitter = Callable[[TextIO, Callable[[str], None]], Iterator[Record | BadRow]]

_ROWS_PER_REPORT = 1000
_MOST_WARNINGS = 100


def read_csv(
    path: Path,
    *,
    day_first: bool | None = None,
    progress: Callable[[int], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> Iterator[FactRow | BadRow]:
    """The rows of a table separated by commas, semicolons, tabs or pipes.

    `day_first` says how to read 01/02/2024; without it, the file's other dates must settle that.
    `progress` is told now and then how many bytes are done, and `warn` what was ignored or assumed.
    """
    return _read(path, csv_records, day_first, progress, warn)


def read_json_lines(
    path: Path,
    *,
    day_first: bool | None = None,
    progress: Callable[[int], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> Iterator[FactRow | BadRow]:
    """As `read_csv`, for JSON objects: one a line, pretty-printed, or in an array."""
    return _read(path, json_records, day_first, progress, warn)


def _read(
    path: Path,
    split: _Splitter,
    day_first: bool | None,
    progress: Callable[[int], None] | None,
    warn: Callable[[str], None] | None,
) -> Iterator[FactRow | BadRow]:
    warned: set[str] = set()

    def warn_once(message: str) -> None:
        if warn and message not in warned and len(warned) < _MOST_WARNINGS:
            warned.add(message)
            warn(f"{path.name}: {message}")

    with open_text(path, warn=warn) as stream:
        try:
            day_first = settle_day_first(split(stream, warn_once), day_first)
        except LoadError as error:
            raise LoadError(f"{path.name}: {error}") from error
        stream.seek(0)
        for count, record in enumerate(split(stream, warn_once), start=1):
            yield record if isinstance(record, BadRow) else fact_row(record, day_first)
            if progress and count % _ROWS_PER_REPORT == 0:
                progress(stream.buffer.tell())
        if progress:
            progress(stream.buffer.tell())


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
