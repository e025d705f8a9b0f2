"""What a reader of tabular files hands to the loader."""

from __future__ import annotations

from typing import NamedTuple


class FactRow(NamedTuple):
    """One fact as a file gave it. Times are ISO 8601 text, as exact as the file had them."""

    line: int
    subject: str
    relation: str
    value: str | bool | int | float
    since: str | None = None
    until: str | None = None
    said_at: str | None = None
    negated: bool = False
    source: str | None = None
    scope: str | None = None
    sensitivity: str | None = None


class BadRow(NamedTuple):
    """A row that cannot be read, and why."""

    line: int
    reason: str
