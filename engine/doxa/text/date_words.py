"""The words for dates and numbers, shared by written dates, spoken dates and questions."""

from __future__ import annotations

from datetime import date

from doxa.text import english

# Not from `calendar`, whose names follow the process's locale.
MONTHS = {name[:3]: number for number, name in enumerate(english.in_order("MONTHS"), 1)}
WEEKDAYS = english.in_order("WEEKDAYS")
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
NUMBERS = {word: number for number, word in enumerate(english.in_order("BELOW_TWENTY"))}
NUMBERS |= {word: 10 * number for number, word in enumerate(english.in_order("TENS"), 2)}
COUNTS = NUMBERS | {"a": 1, "an": 1, "a couple": 2, "a couple of": 2}
# The length of each, in months and days.
UNITS = {"day": (0, 1), "week": (0, 7), "weekend": (0, 7), "fortnight": (0, 14)}
UNITS |= {"month": (1, 0), "year": (12, 0), "decade": (120, 0)}

# Regular expressions, for lower-case text.
MONTH = rf"(?:{english.any_of(english.MONTHS)}|{english.any_of([*MONTHS, 'sept'])}\.?)"
ORDINAL = "(?:st|nd|rd|th)"
YEAR = r"(?:19|20)\d\d"
COUNT = rf"(?:\d{{1,3}}|{english.any_of(COUNTS)})"


def month_number(month: str) -> int:
    """The number of a month that is given by name or in digits."""
    return int(month) if month.isdigit() else MONTHS[month[:3].casefold()]


def count_of(said: str) -> int | None:
    """The number that digits or words give, or None for vague ones such as "a few"."""
    return int(said) if said.isdigit() else COUNTS.get(said.casefold())


def shifted(day: date, count: int, unit: str) -> date:
    """The day that many units later, or earlier if `count` is negative."""
    from dateutil.relativedelta import relativedelta

    months, days = UNITS[unit]
    return day + relativedelta(months=months * count, days=days * count)


def iso(day: date, unit: str) -> str:
    """ISO 8601 text for a day, no more exact than the unit."""
    return day.isoformat()[: {"decade": 4, "year": 4, "month": 7}.get(unit)]
