"""Literals by value: `1` is `1.0`, and two spellings of one instant are equal."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal, InvalidOperation

from doxa.model.errors import InputError
from doxa.model.terms import Literal, Term, require_text, short_key
from doxa.model.time import Moment, Precision
from doxa.model.vocabulary import STRING, XSD

PythonValue = str | bool | int | float | Decimal | date | datetime | time | timedelta

# The kind of value, as the start of a literal's key.
TEXT = '"s'
TAGGED = '"l'
NUMBER = '"n'
TRUTH = '"b'
DATE = '"d'
OTHER = '"o'
ILL_FORMED = '"x'

# Writing a number out takes time that grows with the square of its length.
_MOST_DIGITS = 100_000

INTEGER_BOUNDS: dict[str, tuple[float, float]] = {
    XSD + "integer": (-math.inf, math.inf),
    XSD + "nonNegativeInteger": (0, math.inf),
    XSD + "positiveInteger": (1, math.inf),
    XSD + "nonPositiveInteger": (-math.inf, 0),
    XSD + "negativeInteger": (-math.inf, -1),
    XSD + "long": (-(2**63), 2**63 - 1),
    XSD + "int": (-(2**31), 2**31 - 1),
    XSD + "short": (-(2**15), 2**15 - 1),
    XSD + "byte": (-(2**7), 2**7 - 1),
    XSD + "unsignedLong": (0, 2**64 - 1),
    XSD + "unsignedInt": (0, 2**32 - 1),
    XSD + "unsignedShort": (0, 2**16 - 1),
    XSD + "unsignedByte": (0, 2**8 - 1),
}
FLOATS = (XSD + "double", XSD + "float")
STRING_FORMS = {
    STRING: re.compile(r".*", re.DOTALL),
    XSD + "normalizedString": re.compile(r"[^\t\n\r]*"),
    XSD + "token": re.compile(r"(?:[^\t\n\r ]+(?: [^\t\n\r ]+)*)?"),
    XSD + "language": re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*"),
    XSD + "NMTOKEN": re.compile(r"[\w.:-]+"),
    XSD + "Name": re.compile(r"(?:[^\W\d]|:)[\w.:-]*"),
    XSD + "NCName": re.compile(r"[^\W\d][\w.-]*"),
}

_ZONE = r"(?:Z|[+-][0-9]{2}:[0-9]{2})?"
_YEAR = r"-?[0-9]{4,}"
_DAY = _YEAR + "-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
_DATE_FORMS = {
    XSD + "gYear": re.compile(f"({_YEAR}){_ZONE}"),
    XSD + "gYearMonth": re.compile(f"({_YEAR}-(?:0[1-9]|1[0-2])){_ZONE}"),
    XSD + "date": re.compile(f"({_DAY}){_ZONE}"),
    XSD + "dateTime": re.compile(f"({_DAY}T{_CLOCK}{_ZONE})"),
    XSD + "dateTimeStamp": re.compile(f"({_DAY}T{_CLOCK}{_ZONE})"),
}
DATES = tuple(_DATE_FORMS)
_DATATYPE_OF_PRECISION = dict(zip(Precision, DATES, strict=False))
_INTEGER = re.compile(r"[+-]?[0-9]+")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")
_DOUBLE = re.compile(rf"{_DECIMAL.pattern}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN")
_HEX = re.compile(r"(?:[0-9A-Fa-f]{2})*+")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")
_SECONDS = re.compile(r"(-?)PT([0-9]{1,13}(?:\.[0-9]+)?)S")
_DURATION = re.compile(
    r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?)?"
)
_UNITS = (365 * 86400, 30 * 86400, 7 * 86400, 86400, 3600, 60, 1)
_TRUTHS = {"true": "true", "1": "true", "false": "false", "0": "false"}


def literal(lexical: str, datatype: str = STRING) -> Literal:
    """A literal of any datatype. One that is not valid for it gets the kind `ILL_FORMED`."""
    key = _key(lexical, datatype) or f"{ILL_FORMED}{datatype} {lexical}"
    return Literal(short_key(key), lexical, datatype)


def _key(lexical: str, datatype: str) -> str | None:
    if datatype == STRING:
        return TEXT + lexical
    if datatype[0] == "@":
        return f"{TAGGED}{datatype.lower()} {lexical}"
    if datatype in STRING_FORMS:
        return TEXT + lexical if STRING_FORMS[datatype].fullmatch(lexical) else None
    text = lexical.strip()
    if datatype in INTEGER_BOUNDS:
        least, most = INTEGER_BOUNDS[datatype]
        fits = _INTEGER.fullmatch(text) and least <= Decimal(text) <= most
        return _number_key(Decimal(text)) if fits else None
    if datatype == XSD + "decimal":
        return _number_key(Decimal(text)) if _DECIMAL.fullmatch(text) else None
    if datatype in FLOATS:
        return _number_key(Decimal(repr(float(text)))) if _DOUBLE.fullmatch(text) else None
    if datatype == XSD + "boolean":
        return TRUTH + _TRUTHS[text] if text in _TRUTHS else None
    if datatype in _DATE_FORMS:
        found = _DATE_FORMS[datatype].fullmatch(text)
        return _date_key(found[1]) if found else None
    if datatype == XSD + "hexBinary":
        return f"{OTHER}{datatype} {text.upper()}" if _HEX.fullmatch(text) else None
    if datatype == XSD + "base64Binary":
        text = "".join(text.split())
        return f"{OTHER}{datatype} {text}" if _BASE64.fullmatch(text) else None
    return f"{OTHER}{datatype} {lexical}"


def _number_key(number: Decimal) -> str:
    if not number.is_finite():
        return f"{NUMBER}{number}"
    if not number:
        return f"{NUMBER}0"
    # Decimal.normalize would round to the context's precision.
    mantissa, exponent = f"{number:e}".split("e")
    return f"{NUMBER}{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}e{exponent}"


def _date_key(text: str) -> str | None:
    """Keys nest: that of a year is the start of the key of each day in it."""
    if not re.match(r"(?!0000)[0-9]{4}(?![0-9])", text):
        return f"{OTHER}{XSD}date {text}"  # valid, but beyond Python's calendar
    try:
        if "T" in text:
            return DATE + _datetime(text).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f").zfill(26)
        if len(text) == len("2000-01-01"):
            date.fromisoformat(text)
    except (ValueError, OverflowError):
        return None
    return DATE + text


def _datetime(text: str) -> datetime:
    end_of_day = "T24:00:00" in text
    when = datetime.fromisoformat(text.replace("T24:00:00", "T00:00:00"))
    return when.replace(tzinfo=when.tzinfo or UTC) + timedelta(days=end_of_day)


def coarser_dates(term: Term) -> list[Term]:
    """The keys of the year, month and day that hold a date, short of the date itself."""
    if not term.startswith(DATE):
        return []
    return [term[: len(DATE) + width] for width in (4, 7, 10) if len(DATE) + width < len(term)]


def time_literal(when: Moment) -> Literal:
    return literal(str(when), _DATATYPE_OF_PRECISION[when.precision])


def from_python(value: object, field: str = "value") -> Literal:
    match value:
        case str():
            return literal(require_text(value, field))
        case bool():
            return literal(str(value).lower(), XSD + "boolean")
        case int() | Decimal() if _is_too_long(value):
            raise InputError(f"{field} has over {_MOST_DIGITS:,} digits when it is written out")
        case int():
            return literal(f"{Decimal(value):f}", XSD + "integer")
        case float():
            text = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}.get(str(value), str(value))
            return literal(text, XSD + "double")
        case Decimal():
            return literal(f"{value:f}", XSD + "decimal")
        case Moment():
            return time_literal(value)
        case datetime():
            return literal(value.isoformat(), XSD + "dateTime")
        case date():
            return literal(value.isoformat(), XSD + "date")
        case time():
            return literal(value.isoformat(), XSD + "time")
        case timedelta():
            seconds = Decimal(abs(value) // timedelta(microseconds=1)).scaleb(-6).normalize()
            return literal(f"{'-' * (value < timedelta())}PT{seconds:f}S", XSD + "duration")
    raise InputError(
        f"{field} must be a name, an rdflib term, a number, a boolean, a date or a time, "
        f"not {type(value).__name__} {value!r:.60}"
    )


def _is_too_long(number: int | Decimal) -> bool:
    if isinstance(number, int):
        return number.bit_length() * math.log10(2) > _MOST_DIGITS
    return number.is_finite() and abs(number.adjusted()) > _MOST_DIGITS


def to_python(term: Literal) -> PythonValue:
    """The Python value, or the text as written where Python has no type for it."""
    text, datatype = term.lexical, term.datatype
    if term.startswith(NUMBER):
        if datatype in FLOATS:
            return float(text)
        return int(Decimal(text)) if datatype in INTEGER_BOUNDS else Decimal(text)
    if term.startswith(TRUTH):
        return term == TRUTH + "true"
    if term.startswith(DATE):
        if "T" in text:
            return _datetime(text.strip())
        if datatype == XSD + "date":
            return date.fromisoformat(term[len(DATE) :])
    if datatype == XSD + "time" and re.fullmatch(
        r"(?a)(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:\.\d+)?", text
    ):
        return time.fromisoformat(text)
    if datatype == XSD + "duration" and (found := _SECONDS.fullmatch(text)):
        return timedelta(microseconds=round(Decimal(found[1] + found[2]).scaleb(6)))
    return text


def number_of(term: Term) -> Decimal | None:
    """The value of a numeric literal. NaN has none."""
    if not isinstance(term, Literal) or not term.startswith(NUMBER):
        return None
    try:
        number = Decimal(term[len(NUMBER) :])
    except InvalidOperation:
        number = Decimal(term.lexical)  # the key was too long to keep whole
    return None if number.is_nan() else number


def duration_of(term: Term | None) -> timedelta | None:
    """An xsd:duration, with a year as 365 days and a month as 30."""
    found = _DURATION.fullmatch(term.lexical) if isinstance(term, Literal) else None
    if found is None or not any(found.groups()):
        return None
    seconds = sum(
        float(part or 0) * unit for part, unit in zip(found.groups(), _UNITS, strict=True)
    )
    return timedelta(seconds=min(seconds, 3e10))


def read_as(text: str, datatypes: Iterable[str]) -> Literal:
    """Text as the first of these datatypes that it is valid for, or else as a string."""
    for datatype in datatypes:
        spelling = text
        candidates: tuple[str, ...] = (datatype,)
        if datatype in DATES:
            candidates, spelling = DATES, _with_seconds(text)
        elif datatype in INTEGER_BOUNDS or datatype == XSD + "decimal":
            candidates = (datatype, XSD + "decimal")
        elif datatype == XSD + "boolean":
            spelling = text.lower()
        for candidate in candidates:
            term = literal(spelling, candidate)
            if not term.startswith(ILL_FORMED):
                return term
    return literal(text)


def _with_seconds(text: str) -> str:
    """ISO 8601 lets a time go without seconds or the `T`; XML Schema does not."""
    short = re.fullmatch(rf"({_DAY})[T ]([0-9]{{2}}:[0-9]{{2}})(:[0-9.]+)?({_ZONE})", text.strip())
    return f"{short[1]}T{short[2]}{short[3] or ':00'}{short[4]}" if short else text
