"""Instants. Inside the engine they are whole microseconds since 1970, in UTC."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, timezone
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, SupportsIndex

from doxa.model.errors import InputError, shown

TimeLike = datetime | date | str
Instant = int

# Beyond any datetime, yet within a 64-bit column.
DAWN: Instant = -(2**62)
NEVER: Instant = 2**62
SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_YEAR_OR_MONTH = re.compile(r"([0-9]{4})(?:-([0-9]{2}))?")
_LONGEST_DATE = len("2000-01-01")


class Precision(StrEnum):
    """How exactly a time was given."""

    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    INSTANT = "instant"


_WIDTH = {Precision.YEAR: 4, Precision.MONTH: 7, Precision.DAY: 10}


class Time(NamedTuple):
    """A time as it was given."""

    instant: Instant
    precision: Precision = Precision.INSTANT
    offset: int | None = None
    """In seconds ahead of UTC. None for UTC itself."""

    @classmethod
    def stored(cls, instant: Instant, precision: str | None, offset: int | None) -> Time:
        return cls(instant, Precision(precision or Precision.INSTANT), offset)


class Moment(datetime):
    """A datetime that prints as it was given, with its offset: `2021-03` stays `2021-03`."""

    precision: Precision = Precision.INSTANT

    def __str__(self) -> str:
        text = self.isoformat()
        if self.precision is Precision.INSTANT:
            return text.replace("+00:00", "Z")
        return text[: _WIDTH[self.precision]]

    @property
    def brief(self) -> str:
        """As it prints, less any fraction of a second."""
        return re.sub(r"\.\d+", "", str(self))

    def __repr__(self) -> str:
        return f"Moment({str(self)!r})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return (*super().__reduce_ex__(protocol)[:2], {"precision": self.precision})


_MOMENT_EPOCH = Moment(1970, 1, 1, tzinfo=UTC)
_PRECISIONS: dict[str | None, Precision] = {each.value: each for each in Precision}


# One claim is often said, recorded and begun at one instant.
@lru_cache(maxsize=256)
def moment(instant: Instant, precision: str | None = None, offset: int | None = None) -> Moment:
    result = _MOMENT_EPOCH + _MICROSECOND * instant
    if offset:
        result = result.astimezone(timezone(timedelta(seconds=offset)))
    if precision is not None:
        result.precision = _PRECISIONS[precision]
    return result


def instant_of(when: datetime) -> Instant:
    if when.tzinfo is None:
        when = when.replace(tzinfo=UTC)
    return (when - _EPOCH) // _MICROSECOND


def microseconds(span: timedelta) -> int:
    return span // _MICROSECOND


def parse_time(given: object, field: str) -> Time:
    """A datetime, a date or ISO 8601 text, by its first instant."""
    if isinstance(given, datetime):
        when, precision = given, given.precision if isinstance(given, Moment) else Precision.INSTANT
    elif isinstance(given, date):
        when, precision = datetime(given.year, given.month, given.day, tzinfo=UTC), Precision.DAY
    elif isinstance(given, str):
        when, precision = _parse_iso(given.strip(), field)
    else:
        raise InputError(
            f"{field} must be a datetime, a date or ISO 8601 text such as '2021' or "
            f"'2021-03-14', not {type(given).__name__} {shown(given)}"
        )
    instant = instant_of(when)
    if not _EARLIEST <= instant <= _LATEST:
        raise InputError(f"{field} is outside the years 1 to 9999 in UTC: {shown(given)}")
    offset = when.utcoffset()
    return Time(instant, precision, int(offset.total_seconds()) if offset else None)


def parse_instant(given: object, field: str) -> Instant | None:
    """As `parse_time`, for an optional argument whose precision does not matter."""
    return None if given is None else parse_time(given, field).instant


@lru_cache(maxsize=4096)
def _parse_iso(text: str, field: str) -> tuple[datetime, Precision]:
    try:
        if short := _YEAR_OR_MONTH.fullmatch(text):
            year, month = short.groups()
            first = datetime(int(year), int(month or 1), 1, tzinfo=UTC)
            return first, Precision.MONTH if month else Precision.YEAR
        exact = Precision.DAY if len(text) <= _LONGEST_DATE else Precision.INSTANT
        return datetime.fromisoformat(text.upper()), exact
    except ValueError as error:
        raise InputError(
            f"{field} is not an ISO 8601 time such as 2021, 2021-03, 2021-03-14 or "
            f"2021-03-14T09:30Z: {text!r}"
        ) from error


_EARLIEST = instant_of(datetime.min.replace(tzinfo=UTC))
_LATEST = instant_of(datetime.max.replace(tzinfo=UTC))
