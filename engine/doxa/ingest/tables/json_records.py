"""Takes the objects of a JSON file as records of facts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TextIO

from doxa.ingest.columns import Record, match_columns
from doxa.ingest.drafts import BadRow
from doxa.ingest.json_stream import scanned_values
from doxa.ingest.notices import Warn
from doxa.model.errors import LoadError


def json_records(stream: TextIO, warn: Warn) -> Iterator[Record | BadRow]:
    first_fault = None
    any_usable = False
    for item in scanned_values(stream):
        record = item if isinstance(item, BadRow) else _record(item.line, item.content, warn)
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


def _record(line: int, value: object, warn: Warn) -> Record | BadRow:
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
