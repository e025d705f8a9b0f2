"""Typed values from the words of a command line."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum, auto
from typing import Annotated, Any

import doxa
from doxa.cli.options import text

_AMOUNT = r"([0-9]+(?:\.[0-9]+)?)"
_ISO_SPAN = re.compile(
    rf"P(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_SHORT_SPAN = re.compile("".join(rf"(?:{_AMOUNT}{unit})?" for unit in ("w", "d", "h", "min", "s")))
_UNITS = ("weeks", "days", "hours", "minutes", "seconds")


class ValueType(StrEnum):
    STRING = auto()
    INTEGER = auto()
    DECIMAL = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    DATE = auto()
    DATETIME = auto()
    TIME = auto()
    DURATION = auto()
    IRI = auto()


Type = Annotated[ValueType | None, text(f"Read the value as: {', '.join(ValueType)}.", "TYPE")]


def typed(word: str, kind: ValueType | None, field: str = "value") -> Any:
    """Without a type the word stays text, and the ontology decides how it reads."""
    if kind is None:
        return word
    read, example = _READERS[kind]
    try:
        return read(word if kind is ValueType.STRING else word.strip())
    except (ValueError, ArithmeticError) as error:
        raise doxa.InputError(
            f"{field} {word!r:.80} is not a valid {kind}, such as {example}"
        ) from error


def _string(word: str) -> str:
    from rdflib import Literal

    return Literal(word)


def _decimal(word: str) -> Decimal:
    # An exponent could stand for more digits than there is memory for.
    if not re.fullmatch(r"[+-]?[0-9.]+", word):
        raise ValueError(word)
    return Decimal(word)


def _boolean(word: str) -> bool:
    return bool(("false", "true").index(word.lower()))


def _date(word: str) -> date:
    if partial := re.fullmatch(r"([0-9]{4})(?:-([0-9]{2}))?", word):
        year, month = partial.groups()
        first = doxa.Moment(int(year), int(month or 1), 1, tzinfo=UTC)
        first.precision = doxa.Precision.MONTH if month else doxa.Precision.YEAR
        return first
    return date.fromisoformat(word)


def _duration(word: str) -> timedelta:
    found = _ISO_SPAN.fullmatch(word) or _SHORT_SPAN.fullmatch(word)
    if found is None or not any(found.groups()):
        raise ValueError(word)
    amounts = (float(amount or 0) for amount in found.groups())
    return timedelta(**dict(zip(_UNITS, amounts, strict=True)))


_READERS: dict[ValueType, tuple[Callable[[str], object], str]] = {
    ValueType.STRING: (_string, "any text"),
    ValueType.INTEGER: (int, "42"),
    ValueType.DECIMAL: (_decimal, "19.99"),
    ValueType.FLOAT: (float, "6.02e23"),
    ValueType.BOOLEAN: (_boolean, "true or false"),
    ValueType.DATE: (_date, "2021, 2021-03 or 2021-03-14"),
    ValueType.DATETIME: (datetime.fromisoformat, "2021-03-14T09:30Z"),
    ValueType.TIME: (time.fromisoformat, "09:30"),
    ValueType.DURATION: (_duration, "2w, 30d, 1h30min, 45s or P30D"),
    ValueType.IRI: (doxa.IRI, "https://example.org/noor"),
}
