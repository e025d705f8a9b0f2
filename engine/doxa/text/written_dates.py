"""Turns dates as people write them into ISO 8601, without guessing."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time
from functools import lru_cache

from doxa.model.errors import InputError

# Not from `calendar`, whose names follow the process's locale.
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES, start=1)
    for spelling in (name, name[:3], name[:4])
}

_YEAR = r"(?P<year>\d{4})"
_MONTH = r"(?P<month>\d\d?)"
_NAME = f"(?P<month>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"(?:[-/.,] ?|\.?, | of | )"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"

_YEAR_LAST = re.compile(rf"{_WEEKDAY}(\d\d?){_GAP}(\d\d?){_GAP}(\d{{4}})", re.ASCII)
_UNAMBIGUOUS = [
    re.compile(_WEEKDAY + spelling, re.ASCII)
    for spelling in (
        _YEAR + _GAP + _MONTH + _GAP + _DAY,
        _YEAR + r"(?:\.0)?",  # A data frame writes a column of years with gaps as floats.
        _YEAR + "[-/]" + _MONTH,
        _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)",
        _MONTH + _GAP + _YEAR,
        _DAY + _GAP + "?" + _NAME + _GAP + "?" + _YEAR,
        _NAME + _GAP + _DAY + _GAP + _YEAR,
        _NAME + _GAP + _YEAR,
        _YEAR + _GAP + _NAME + f"(?:{_GAP}{_DAY})?",
    )
]
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?$",
    re.ASCII,
)
_SHORT_YEAR = re.compile(rf"(?:\d\d?{_GAP})?(?:\d\d?|{_NAME}){_GAP}(?:{_DAY}{_GAP})?\d\d")
_SERIAL = re.compile(r"\d{5,}(?:[.,]\d+)?")


@lru_cache(maxsize=4096)
def iso_time(text: str, *, day_first: bool | None) -> str:
    """ISO 8601 text as exact as `text`: a year, a month, a day, or an instant in UTC."""
    calendar, clock = _split(text)
    if day_first is None and _reads_both_ways(calendar):
        raise InputError(f"{text!r} could have the day or the month first")
    try:
        parts = _calendar_parts(calendar, day_first)
        if parts is not None:
            return _format(*parts, clock)
    except (ValueError, OverflowError) as error:
        hint = ""
        if day_first is not None and _YEAR_LAST.fullmatch(calendar):
            hint = f" with the {'day' if day_first else 'month'} first"
        raise InputError(f"{text!r} is not a date{hint}: {error}") from error
    raise InputError(f"{text!r} {_why_unreadable(calendar)}")


def is_ambiguous(text: str) -> bool:
    """Whether a date is one day with the day first, and another with the month first."""
    return _reads_both_ways(_split(text)[0])


def shows_day_first(text: str) -> bool | None:
    """Whether a date puts its day first, if it proves that by a part above 12."""
    if numbers := _YEAR_LAST.fullmatch(_split(text)[0]):
        first, second, _ = map(int, numbers.groups())
        if 1 <= min(first, second) <= 12 < max(first, second) <= 31:
            return first > second
    return None


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    tidy = " ".join(text.lower().split())
    clock = _CLOCK.search(tidy) if ":" in tidy else None
    return (tidy[: clock.start()] if clock else tidy), clock


def _reads_both_ways(calendar: str) -> bool:
    if numbers := _YEAR_LAST.fullmatch(calendar):
        first, second, _ = map(int, numbers.groups())
        return 1 <= min(first, second) < max(first, second) <= 12
    return False


def _calendar_parts(text: str, day_first: bool | None) -> tuple[int, int | None, int | None] | None:
    for spelling in _UNAMBIGUOUS:
        if match := spelling.fullmatch(text):
            parts = match.groupdict()
            return int(parts["year"]), _number(parts.get("month")), _number(parts.get("day"))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        if day_first is None:
            day_first = first > second
        return (year, second, first) if day_first else (year, first, second)
    return None


def _number(part: str | None) -> int | None:
    return None if part is None else _MONTHS.get(part) or int(part)


def _format(year: int, month: int | None, day: int | None, clock: re.Match[str] | None) -> str:
    if month is None or day is None:
        if clock:
            raise ValueError("it has a time but no day")
        first_day = date(year, 1 if month is None else month, 1)
        return first_day.isoformat()[: len("2000" if month is None else "2000-01")]
    whole_day = date(year, month, day)
    of_day = _time_of_day(clock) if clock else time.min
    # Spreadsheets and databases pad plain dates with a midnight that has no zone.
    if of_day == time.min:
        return whole_day.isoformat()
    instant = datetime.combine(whole_day, of_day, of_day.tzinfo or UTC)
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError("hour must be in 1..12 with AM or PM")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = clock["offset"] or ("Z" if clock["utc"] else "")
    return time.fromisoformat(f"{hour:02}{clock['rest']}{zone}")


def _why_unreadable(text: str) -> str:
    if _SERIAL.fullmatch(text):
        return "looks like a spreadsheet serial number or a Unix time: write it as 1999-05-18"
    if _SHORT_YEAR.fullmatch(text):
        return "has no four-digit year: write the year in full"
    return "is not a date such as 1999, 1999-05, 1999-05-18, 18 May 1999 or 1999-05-18T09:30+02:00"
