"""Turns dates as people write them into ISO 8601, without guessing.

dateutil would swap a day and a month, invent a century or drop a time zone, so it is given only
dates with a month's name and a full year.
"""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from doxa.model.errors import InputError
from doxa.text import english
from doxa.text.date_words import MONTH, ORDINAL, WEEKDAYS, iso

_GAP = r"(?:[-/.,] ?|\.?, | of | )"
_MONTH = f"(?:{MONTH}|{english.any_of(name[:4] for name in english.MONTHS)})"
_DAY = rf"\d\d?{ORDINAL}?"
_WEEKDAY = re.compile(rf"^(?:{'|'.join(name[:3] for name in WEEKDAYS)})[a-z]*\.?,? ")
_YEAR_LAST = re.compile(rf"(\d\d?){_GAP}(\d\d?){_GAP}(\d{{4}})", re.ASCII)
_NUMERIC = re.compile(
    rf"\d{{4}}(?:\d{{4}}|[-/]\d\d?|{_GAP}\d\d?{_GAP}{_DAY})?|(?:\d\d?{_GAP}){{1,2}}\d{{4}}",
    re.ASCII,
)
_NAMED = re.compile(
    rf"(?:{_DAY}{_GAP}?{_MONTH}{_GAP}?|{_MONTH}{_GAP}(?:{_DAY}{_GAP})?)\d{{4}}"
    rf"|\d{{4}}{_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
    re.ASCII,
)
_PART = re.compile(rf"(?<!\d)\d{{4}}|\d\d?|{MONTH}")
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?$",
    re.ASCII,
)
_SHORT_YEAR = re.compile(rf"(?:\d\d?{_GAP})?(?:\d\d?|{_MONTH}){_GAP}(?:{_DAY}{_GAP})?\d\d")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?", re.ASCII)
_SERIAL_ZERO = date(1899, 12, 30)
_LONG_NUMBER = re.compile(r"\d{6,}(?:[.,]\d+)?")


@lru_cache(maxsize=4096)
def iso_time(text: str, *, day_first: bool | None) -> str:
    """ISO 8601 text as exact as `text`: a year, a month, a day, or an instant with its offset."""
    calendar, clock = _split(text)
    if not (_NUMERIC.fullmatch(calendar) or _NAMED.fullmatch(calendar)):
        raise InputError(f"{text!r} {_why_unreadable(calendar)}")
    if day_first is None and is_ambiguous(text):
        raise InputError(f"{text!r} could have the day or the month first")
    parts = [part.rstrip(".") for part in _PART.findall(calendar)]
    try:
        day = _first_day(parts, day_first)
        if clock and len(parts) < 3:
            raise ValueError("it has a time but no day")
        return _instant(day, clock) if clock else iso(day, ("year", "month", "day")[len(parts) - 1])
    except (ValueError, OverflowError) as error:
        hint = ""
        if day_first is not None and _YEAR_LAST.fullmatch(calendar):
            hint = f" with the {'day' if day_first else 'month'} first"
        raise InputError(f"{text!r} is not a date{hint}: {error}") from error


@lru_cache(maxsize=4096)
def is_ambiguous(text: str) -> bool:
    """Whether a date is one day with the day first, and another with the month first."""
    pair = _day_and_month(text)
    return 1 <= min(pair) < max(pair) <= 12


@lru_cache(maxsize=4096)
def shows_day_first(text: str) -> bool | None:
    """Whether a date puts its day first, if it proves that by a part above 12."""
    pair = _day_and_month(text)
    return pair[0] > pair[1] if 1 <= min(pair) <= 12 < max(pair) <= 31 else None


def _day_and_month(text: str) -> tuple[int, int]:
    """The two numbers before the year, as written, or zeros if the date has another form."""
    found = _YEAR_LAST.fullmatch(_split(text)[0])
    return (int(found[1]), int(found[2])) if found else (0, 0)


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    tidy = _WEEKDAY.sub("", " ".join(text.lower().split()))
    # A data frame writes a column of years with gaps as floats.
    tidy = re.sub(r"^(\d{4})\.0$", r"\1", tidy)
    clock = _CLOCK.search(tidy) if ":" in tidy else None
    return (tidy[: clock.start()] if clock else tidy), clock


def _first_day(parts: list[str], day_first: bool | None) -> date:
    if not all(map(str.isdigit, parts)):
        from dateutil.parser import parse

        return parse("-".join(parts), default=datetime.combine(date.min, time.min)).date()
    numbers = list(map(int, parts))
    if len(parts[0]) == 4:
        return date(*[*numbers, 1, 1][:3])
    first, second, year = [1, *numbers][-3:]
    if len(parts) == 2 or (first > second if day_first is None else day_first):
        return date(year, second, first)
    return date(year, first, second)


def _instant(day: date, clock: re.Match[str]) -> str:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError("hour must be in 1..12 with AM or PM")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = clock["offset"] or ("Z" if clock["utc"] else "")
    of_day = time.fromisoformat(f"{hour:02}{clock['rest']}{zone}")
    # Spreadsheets and databases pad plain dates with a midnight that has no zone.
    if of_day == time.min:
        return day.isoformat()
    instant = datetime.combine(day, of_day, of_day.tzinfo or UTC)
    instant.astimezone(UTC)  # raises if the offset takes it out of the calendar
    return instant.isoformat().replace("+00:00", "Z")


def in_utc(time: str | None) -> str | None:
    """What `iso_time` gave, less its offset. Stored keys are made from this form."""
    if time is None or "T" not in time:
        return time
    return datetime.fromisoformat(time).astimezone(UTC).isoformat().replace("+00:00", "Z")


def is_serial(text: str) -> bool:
    """Whether it may be a date as spreadsheets count them, in days."""
    return _SERIAL.fullmatch(text) is not None


def _why_unreadable(text: str) -> str:
    if is_serial(text):
        day = _SERIAL_ZERO + timedelta(days=int(text[:5]))
        return f"looks like a spreadsheet serial number. If it is {day}, write that"
    if _LONG_NUMBER.fullmatch(text):
        return "looks like a Unix time: write it as a date, in the form YYYY-MM-DD"
    if _SHORT_YEAR.fullmatch(text):
        return "has no four-digit year: write the year in full"
    return "is not a date such as 1999, 1999-05, 1999-05-18, 18 May 1999 or 1999-05-18T09:30+02:00"
