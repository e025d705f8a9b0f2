"""The two layouts of a table: a row for each fact, or a row for each entity."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import median_low
from typing import NamedTuple

from doxa.ingest.columns import REQUIRED, Record, bare, field_of, match_columns
from doxa.ingest.drafts import BadRow
from doxa.ingest.notices import Warn
from doxa.ingest.tables.cells import is_placeholder
from doxa.model.errors import LoadError

IsRelation = Callable[[str], bool]
"""Whether a name is that of a relation which the tenant declares or uses."""

LINES_TO_SEARCH = 100
NO_HEADER = (
    "no header: a row must name the columns subject, relation and value, or else subject and "
    "then a relation for each column"
)

_ROWS_TO_SAMPLE = 20
_NAMES = ("subject", "entity", "name", "fullname", "person")
_IDS = ("", "id", "index", "no", "unnamed0")
_TYPES = ("type", "class", "a")
# `start` or `project` may well be a relation, so only these names speak of a whole row.
_ABOUT_A_ROW = "since until saidat source scope sensitivity validfrom validto validuntil".split()
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")


class Row(NamedTuple):
    line: int
    cells: Sequence[object]


def long_header(opening: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The index of the first row that names the most required columns, and how many it names."""
    named = [len({field_of(name) for name in row}.intersection(REQUIRED)) for row in opening]
    return named.index(max(named)), max(named)


def wide_header(opening: Sequence[Sequence[str]], is_relation: IsRelation) -> int | None:
    """The index of the first full row, if something shows that it is a header and not data."""
    filled = [sum(map(bool, row)) for row in opening]
    usual = max(2, median_low([count for count in filled if count] or [0]))
    # The column of a data frame's index has no name.
    full = (at for at, row in enumerate(opening) if filled[at] + (row[:1] == [""]) >= usual)
    if (start := next(full, None)) is None:
        return None
    names = opening[start]
    below = [row for row in opening[start + 1 :] if row != names]
    columns = [
        (name, [row[at] for row in below if at < len(row) and row[at]])
        for at, name in enumerate(names)
        if name
    ]
    # In a long table that lacks its header, a relation has relations under it.
    is_data = any(
        _FIGURE.fullmatch(name)
        or name in cells
        or (is_relation(name) and any(map(is_relation, cells)))
        for name, cells in columns
    )
    is_header = any(
        cells and (bare(name) in _NAMES or is_relation(name) or all(map(_FIGURE.fullmatch, cells)))
        for name, cells in columns
    )
    slip = match_columns(tuple(names)).misspelling or ""
    is_misspelt = len(columns) < 5 and any(f"mean {field!r}" in slip for field in REQUIRED)
    return start if is_header and not is_data and not is_misspelt else None


def records(
    rows: Iterator[Row | BadRow], warn: Warn, wide: IsRelation | None
) -> Iterator[Record | BadRow]:
    """Of rows that start with their header."""
    header = next(rows)
    if isinstance(header, BadRow):
        raise LoadError(f"line {header.line}: {header.reason}")
    sample = list(islice(rows, _ROWS_TO_SAMPLE))
    narrowest = min((len(row.cells) for row in sample if isinstance(row, Row)), default=0)
    table = _Wide(header, wide, warn) if wide else _Long(header, narrowest, warn)
    for row in chain(sample, rows):
        if isinstance(row, BadRow):
            yield row
        elif not table.is_header(row):
            yield from table.records(row)
        elif not wide:
            table = _Long(row, narrowest, warn)


class _Long:
    """A row for each fact."""

    def __init__(self, header: Row, narrowest_row: int, warn: Warn) -> None:
        names = list(map(str, header.cells))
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

    def is_header(self, row: Row) -> bool:
        """Files joined end to end repeat the header, not always in the same order."""
        if self._subject_name not in "".join(map(str, row.cells)).casefold():
            return False  # The cheap way out for nearly every row.
        return self._required_names <= {bare(str(cell)) for cell in row.cells}

    def records(self, row: Row) -> list[Record | BadRow]:
        line, cells = row
        # In a row wider than its neighbours, an unquoted separator may have pushed half a value
        # into the next column, even though the last cell is empty.
        width = self._named_width if len(cells) <= self._padded_width else self._required_width
        if any(cell != "" for cell in cells[width:]):
            return [_too_wide(row, self._named_width)]
        return [Record(line, _by_field(cells, self._positions))]


class _Wide:
    """A row for each entity, and a column for each relation."""

    def __init__(self, header: Row, is_relation: IsRelation, warn: Warn) -> None:
        self._header, self._warn = header.cells, warn
        names = list(map(str, header.cells))
        keys = list(map(bare, names))
        named = (keys.index(key) for key in _NAMES if key in keys)
        first = 1 if keys[0] in ("", "unnamed0") and len(keys) > 2 else 0
        describes = keys[0] in (*_IDS, *_TYPES, *_ABOUT_A_ROW) or is_relation(names[0])
        subject = next(named, first) if describes or "subject" in keys else 0
        self._id = keys.index("id") if "id" in keys and keys[subject] != "subject" else None
        self._ids: dict[object, object] = {}
        own = {at for at, key in enumerate(keys) if key in _ABOUT_A_ROW and at != subject}
        self._positions = {str(field_of(names[at])): at for at in own} | {"subject": subject}
        self._relations = {
            at: "rdf:type" if keys[at] in _TYPES and not is_relation(name) else name
            for at, name in enumerate(names)
            if at != subject and at not in own and keys[at] not in ("", "unnamed0")
        }
        for number, name in enumerate(names[1 : max(self._relations, default=0)], start=2):
            if not name:
                warn(f"ignored column {number}, which has no name")

    def is_header(self, row: Row) -> bool:
        return row.cells == self._header

    def records(self, row: Row) -> Iterator[Record | BadRow]:
        line, cells = row
        shared = _by_field(cells, self._positions)
        id = cells[self._id] if self._id is not None and self._id < len(cells) else None
        if any(cell != "" for cell in cells[len(self._header) :]):
            yield _too_wide(row, len(self._header))
        elif id is not None and self._ids.setdefault(shared.get("subject"), id) != id:
            yield BadRow(line, "two ids have this name. Call the column of ids 'subject' to use it")
        else:
            for at, relation in self._relations.items():
                cell = cells[at] if at < len(cells) else ""
                if is_placeholder(cell):
                    self._warn(f"took {cell!r} in the column {relation!r} for an empty cell")
                elif cell != "":
                    for value in cell if isinstance(cell, list) else [cell]:
                        yield Record(line, {**shared, "relation": relation, "value": value})


def _by_field(cells: Sequence[object], positions: Mapping[str, int]) -> dict[str, object]:
    return {field: cells[at] for field, at in positions.items() if at < len(cells)}


def _too_wide(row: Row, columns: int) -> BadRow:
    return BadRow(
        row.line,
        f"too many cells: {len(row.cells)} for {columns} columns. "
        "Put quotes round a cell that holds the separator",
    )
