"""Interprets the cells of one record as a fact."""

from __future__ import annotations

import math
import re
import unicodedata
from datetime import date, time, timedelta
from decimal import Decimal

from doxa.ingest.columns import Record
from doxa.ingest.drafts import BadRow, FactRow
from doxa.model.errors import InputError
from doxa.model.literals import PythonValue
from doxa.text.written_dates import iso_time

TIME_FIELDS = ("since", "until", "said_at")

_TYPED = int | float | Decimal | date | time | timedelta
_NOTHING = frozenset({"", "null", "n/a", "#n/a", "nan", "\\n", "-", "--", "–", "—"})
# "NA" or "None" could be the name of a scope or a source, but never a date or a flag.
_NO_ANSWER = _NOTHING | {"na", "none", "nil"}
_NO_TIME = _NO_ANSWER | {"nat", "present", "current", "now", "ongoing"}
_YES = frozenset({"true", "t", "yes", "y", "1", "1.0"})
_NO = _NO_ANSWER | {"false", "f", "no", "n", "0", "0.0"}
# Case tells a marker from a name: NA is Namibia, and Null, Nan and Nil are people.
_PLACEHOLDER = re.compile(
    r"NULL|null|NaN|nan|NAN|NaT|NIL|nil|\\N|[-–—?]+|#{3,}|Err:\d{3}"
    r"|#[¡¿]?[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я/_0]+[!?]|#(?:NV|N/[BD]|Н/Д|GETTING_DATA|ERROR|Error)"
    r"|(?i:#?n/a|#n/a n/a|#na|n\.a\.?|none|undefined|unknown|tbd|not (?:available|applicable)"
    r"|[(<\[](?:na|n/a|null|nil|none|blank|empty|missing)[)>\]])"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def fact_row(record: Record, day_first: bool | None) -> FactRow | BadRow:
    line, cells = record
    place = str(cells.get("place", ""))
    try:
        sensitivity = _label("sensitivity", cells.get("sensitivity"))
        return FactRow(
            line,
            subject=_name("subject", cells.get("subject")),
            relation=_name("relation", cells.get("relation")),
            value=_value(cells.get("value")),
            since=_time("since", cells.get("since"), day_first),
            until=_time("until", cells.get("until"), day_first),
            said_at=_time("said_at", cells.get("said_at"), day_first),
            negated=_flag("negated", cells.get("negated")),
            source=_label("source", cells.get("source")),
            scope=_label("scope", cells.get("scope")),
            sensitivity=sensitivity and sensitivity.lower(),
            place=place,
        )
    except InputError as error:
        return BadRow(line, f"{place}{error}")


def require_values(row: FactRow) -> None:
    """Refuses a row with a cell that stands for no value, which would supersede a real one."""
    for field, cell in (("subject", row.subject), ("relation", row.relation), ("value", row.value)):
        if is_placeholder(cell):
            raise InputError(
                f"{field} is {cell!r}, which means no value. If it is a real one, use remember"
            )


def is_placeholder(cell: object) -> bool:
    return isinstance(cell, str) and _PLACEHOLDER.fullmatch(cell) is not None


def as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _text(field: str, cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        if not cell.isascii() and _SURROGATE.search(cell):
            raise InputError(f"{field} has half of a surrogate pair, which is not text")
        # macOS keeps accents as separate characters, which would not equal the same text typed.
        return unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, _TYPED):
        return as_text(cell)
    kind = "a list" if isinstance(cell, list) else "an object"
    raise InputError(f"{field} is {kind}: a fact takes a single one")


def _name(field: str, cell: object) -> str:
    if isinstance(cell, str) and type(cell) is not str:
        return cell  # an IRI or an rdflib term, in a data frame
    if isinstance(cell, bool | float):
        raise InputError(f"{field} must be text, not {cell!r}")
    if text := _text(field, cell):
        return text
    raise InputError(f"{field} is empty")


def _value(cell: object) -> PythonValue:
    if isinstance(cell, float) and not math.isfinite(cell):
        raise InputError(f"value is not a finite number: {cell}")
    return cell if isinstance(cell, _TYPED) else _name("value", cell)


def _label(field: str, cell: object) -> str | None:
    text = _text(field, cell)
    return None if text.lower() in _NOTHING else text


def _time(field: str, cell: object, day_first: bool | None) -> str | None:
    text = _text(field, cell)
    if text.lower() in _NO_TIME:
        return None
    try:
        return iso_time(text, day_first=day_first)
    except InputError as error:
        raise InputError(f"{field}: {error}") from error


def _flag(field: str, cell: object) -> bool:
    word = _text(field, cell).lower()
    if word not in _YES and word not in _NO:
        raise InputError(f"{field} must be true or false, yes or no, 1 or 0, not {cell!r}")
    return word in _YES
