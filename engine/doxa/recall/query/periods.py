"""The stretch of time that a question names, such as "in March 2024" or "last week"."""

from __future__ import annotations

import calendar
import re
from datetime import UTC, datetime
from typing import NamedTuple

from dateutil.relativedelta import MO, relativedelta

from doxa.model.time import DAWN, NEVER, Instant, instant_of, moment

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), start=1)}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS.split())}|(?:{'|'.join(_MONTH_NUMBERS)}|sept)\b\.?)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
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
_NUMBERS = "one two three four five six seven eight nine ten".split()
_COUNTS = {"a": 1} | {name: number for number, name in enumerate(_NUMBERS, start=1)}
_UNIT = "(?P<unit>day|week|month|year)"
_RELATIVE = re.compile(
    rf"\b(?:(?P<word>yesterday|last night)|(?P<which>last|this|past) {_UNIT}"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<units>day|week|month|year)s? ago)\b",
    re.IGNORECASE,
)
_TO_START_OF = {
    "day": relativedelta(),
    "week": relativedelta(weekday=MO(-1)),
    "month": relativedelta(day=1),
    "year": relativedelta(month=1, day=1),
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_EDGE_DAYS = 3


class Period(NamedTuple):
    start: Instant
    end: Instant
    words: str
    """How the question put it."""


ANY_TIME = Period(DAWN, NEVER, "")


def period_in(text: str, now: Instant) -> Period | None:
    today = datetime.combine(moment(now).date(), datetime.min.time(), UTC)
    for pattern in _ABSOLUTE:
        if (found := pattern.search(text)) and (span := _absolute(found.groupdict(), today)):
            return Period(instant_of(span[0]), instant_of(span[1]), found[0])
    if found := _RELATIVE.search(text):
        start, end = _relative(found.groupdict(), today)
        return Period(instant_of(start), instant_of(end), found[0])
    return None


def _absolute(parts: dict[str, str | None], today: datetime) -> tuple[datetime, datetime] | None:
    month, day, year = parts.get("month"), parts.get("day"), parts.get("year")
    name = (month or "jan")[:3].lower()
    number = int(name) if name.isdigit() else _MONTH_NUMBERS.get(name, 0)
    try:
        start = datetime(int(year or today.year), number, int(day or 1), tzinfo=UTC)
    except ValueError:
        return None  # it only looked like a date
    if year is None and start > today:
        start -= relativedelta(years=1)
    length = relativedelta(days=1) if day else relativedelta(months=1 if month else 12)
    return start, start + length


def _relative(parts: dict[str, str], today: datetime) -> tuple[datetime, datetime]:
    unit = (parts["unit"] or parts["units"] or "day").lower()
    length = relativedelta(**{f"{unit}s": 1})  # type: ignore[arg-type]
    start = today + _TO_START_OF[unit]
    which, count = (parts["which"] or "").lower(), (parts["count"] or "one").lower()
    if which == "past":
        return today - length, today + relativedelta(days=1)
    start -= length * (0 if which == "this" else _COUNTS.get(count) or int(count))
    return start, start + length


def calendar_cues(now: Instant) -> list[str]:
    """The cues that the date itself gives."""
    today = moment(now)
    cues = [f"day:{today.day}", f"weekday:{_WEEKDAYS[today.weekday()]}"]
    last = calendar.monthrange(today.year, today.month)[1]
    for edge, near in (("start", today.day <= _EDGE_DAYS), ("end", today.day > last - _EDGE_DAYS)):
        if near:
            cues += (f"month-{edge}", f"month {edge}", f"month_{edge}")
            cues += (f"{edge} of month", f"{edge}-of-month", f"{edge} of the month")
    return cues
