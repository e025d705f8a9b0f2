"""The stretch of time that a question names, such as "in March 2024" or "last week"."""

from __future__ import annotations

import calendar
import re
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from doxa.model.errors import InputError
from doxa.model.time import DAWN, NEVER, Instant, instant_of, moment
from doxa.text.date_words import (
    COUNT,
    MONTH,
    ORDINAL,
    WEEKDAYS,
    YEAR,
    count_of,
    month_number,
    shifted,
)

_MONTH, _DAY, _YEAR = f"(?P<month>{MONTH})", rf"(?P<day>[0-3]?\d){ORDINAL}?", f"(?P<year>{YEAR})"
_WITHIN = r"(?:in|during|of|on|since|around|by|until|before|after|early|late|mid|last)[ -]"
_ABSOLUTE = [
    re.compile(rf"\b{pattern}\b", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}-(?P<month>[01]\d)(?:-(?P<day>[0-3]\d))?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}\b(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_WITHIN}{_MONTH}",
        rf"{_WITHIN}(?:\w+ )?{_YEAR}",
    )
]
_UNIT = "day|week|month|year"
_RELATIVE = re.compile(
    rf"\b(?:yesterday|last night|(?P<which>last|this|past) (?P<unit>{_UNIT})"
    rf"|(?P<count>{COUNT}) (?P<units>{_UNIT})s? ago)\b",
    re.IGNORECASE,
)
_EDGE_DAYS = 3


class Period(NamedTuple):
    start: Instant
    end: Instant
    words: str
    """How the question put it."""


ANY_TIME = Period(DAWN, NEVER, "")


def period_in(text: str, now: Instant) -> Period | None:
    """The period that the text names, if it names one."""
    today = moment(now).date()
    for pattern in (*_ABSOLUTE, _RELATIVE):
        read = _relative if pattern is _RELATIVE else _absolute
        if not (found := pattern.search(text)):
            continue
        try:
            days = read(found.groupdict(), today)
        except (OverflowError, ValueError) as error:
            raise InputError(
                f"{found[0]!r}, asked on {today}, is outside the years 1 to 9999"
            ) from error
        if days:
            start, end = (instant_of(datetime.combine(day, time.min, UTC)) for day in days)
            return Period(start, end, found[0])
    return None


def _absolute(parts: dict[str, str], today: date) -> tuple[date, date] | None:
    month, day, year = parts.get("month"), parts.get("day"), parts.get("year")
    try:
        start = date(int(year or today.year), month_number(month or "1"), int(day or 1))
    except ValueError:
        return None  # it only looked like a date
    if year is None and start > today:
        start = shifted(start, -1, "year")
    return start, shifted(start, 1, "day" if day else "month" if month else "year")


def _relative(parts: dict[str, str], today: date) -> tuple[date, date]:
    unit, which = (parts["unit"] or parts["units"] or "day").casefold(), parts["which"] or ""
    if which.casefold() == "past":
        return shifted(today, -1, unit), shifted(today, 1, "day")
    days_in = {
        "week": today.weekday(),
        "month": today.day - 1,
        "year": today.timetuple().tm_yday - 1,
    }
    count = 0 if which.casefold() == "this" else count_of(parts["count"] or "1") or 0
    start = shifted(shifted(today, -days_in.get(unit, 0), "day"), -count, unit)
    return start, shifted(start, 1, unit)


def calendar_cues(now: Instant) -> list[str]:
    """The cues that the date itself gives."""
    today = moment(now)
    cues = [f"day:{today.day}", f"weekday:{WEEKDAYS[today.weekday()]}"]
    last = calendar.monthrange(today.year, today.month)[1]
    for edge, near in (("start", today.day <= _EDGE_DAYS), ("end", today.day > last - _EDGE_DAYS)):
        if near:
            cues += (f"month-{edge}", f"month {edge}", f"month_{edge}")
            cues += (f"{edge} of month", f"{edge}-of-month", f"{edge} of the month")
    return cues
