"""Time phrases, read relative to the day on which they were said."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta, weekday

from doxa.text.english import NUMBERS, words

Role = Literal["at", "since", "until", "for", "between"]

_MONTHS = {name.lower(): n for n, names in enumerate(parserinfo.MONTHS, 1) for name in names}
_WEEKDAYS = {names[-1].lower(): n for n, names in enumerate(parserinfo.WEEKDAYS)}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_DAYS = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}
_DAYS |= {"the day before yesterday": -2, "the day after tomorrow": 2, "last night": -1}
_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_WIDTHS = {"year": 4, "month": 7, "day": 10}
_UNITS = {
    "day": (relativedelta(days=1), "day"),
    "week": (relativedelta(weeks=1), "day"),
    "weekend": (relativedelta(weeks=1), "day"),
    "fortnight": (relativedelta(weeks=2), "day"),
    "month": (relativedelta(months=1), "month"),
    "year": (relativedelta(years=1), "year"),
    "decade": (relativedelta(years=10), "year"),
}
_ROLES: dict[str, Role] = {"since": "since", "until": "until", "till": "until", "for": "for"}
_ROLES |= {"from": "since", "starting": "since", "effective": "since", "as": "since"}

_MONTH, _UNIT = "|".join(_MONTHS), "|".join(_UNITS)
_YEAR = r"(?:19|20)\d\d"
_ORDINAL = r"(?:st|nd|rd|th)?"
_COUNT = rf"\d{{1,3}}|an?|{'|'.join(NUMBERS)}|a couple(?: of)?|a few|several|many|some"
_PHRASE = re.compile(
    rf"""(?:(?P<lead>(?:ever\ )?since|(?:up\ )?until|till|from|as\ of|effective|between|for|by
        |starting(?:\ in|\ on|\ from)?|(?:back\ )?in|on|at|around|during)\ )?
    (?:(?:the\ )?(?:early|late|mid|earlier|later|(?:end|start|beginning|middle)\ of)\ )?
    (?:(?:about|around|almost|nearly|over|just\ over|roughly|more\ than|like)\ )?
    (?:(?P<iso>{_YEAR}-\d\d(?:-\d\d)?)
      |(?P<slashed>\d\d?[/.]\d\d?[/.]{_YEAR})
      |(?P<named>{"|".join(_DAYS).replace(" ", "[ ]")})
      |(?:(?P<step>{"|".join(sorted(_STEPS, key=len, reverse=True)).replace(" ", "[ ]")})\ )?
        (?:(?:(?:{"|".join(_WEEKDAYS)})\ (?:,\ )?)?
            (?:(?:the\ )?(?P<day>\d\d?){_ORDINAL}\ (?:of\ )?)?(?P<month>{_MONTH})\.?
            (?:\ (?:the\ )?(?P<day_after>\d\d?){_ORDINAL}(?=\ ))?
            (?:\ (?:,\ |of\ )?(?P<of_year>{_YEAR})|\ (?:of\ )?(?P<year_step>last|this|next)\ year)?
          |(?P<weekday>{"|".join(_WEEKDAYS)})
          |(?:the\ )?(?P<season>{"|".join(_SEASONS)})(?:\ (?:of\ )?(?P<season_year>{_YEAR}))?
          |(?(step)(?P<unit>{_UNIT})|(?!)))
      |(?:the\ (?:last|past)\ )?(?:(?P<count>{_COUNT.replace(" ", "[ ]")})\ )?
        (?P<units>{_UNIT}|while|age)s?(?P<ago>\ ago|\ back)?
      |(?P<year>{_YEAR})(?:-(?P<last_year>{_YEAR}))?
      |the\ (?P<nth>\d\d?)(?:st|nd|rd|th)
    )\ """,
    re.VERBOSE,
)
_CLUES = frozenset({*_MONTHS, *_WEEKDAYS, *_SEASONS, *_UNITS, *(f"{unit}s" for unit in _UNITS)})
_CLUES |= words("today tonight yesterday tomorrow night morning afternoon evening while ages")
_LONGEST_PHRASE = 12
_TWO_MONTHS = 62


@dataclass(frozen=True)
class TimePhrase:
    """Times are ISO text, or None where the words are too vague to give one."""

    end: int
    role: Role
    past: str | None
    """The time meant if the sentence is about the past."""
    future: str | None
    last: str | None = None
    """The end of a range in the past."""
    last_to_come: str | None = None
    """The end of a range that is not yet over."""
    has_year: bool = False
    brief: bool = False
    """Whether it is a length of time under a month."""
    weekly: bool = False
    """Whether it is a bare day of the week, which comes round again."""

    def range_to_come(self) -> tuple[str | None, str | None]:
        """In April, "from March to June" has begun and "from June to August" has not."""
        until = self.last_to_come or self.last
        ahead = self.future and until and self.future < until
        return self.future if ahead else self.past, until


def time_phrases(said: Sequence[str], today: date) -> dict[int, TimePhrase]:
    """The time phrases among lower-case words, by the index at which each starts."""
    found: dict[int, TimePhrase] = {}
    if not any(word in _CLUES or word[0].isdigit() for word in said):
        return found
    index = 0
    while index < len(said):
        phrase = read_time(said, index, today)
        if phrase is None:
            index += 1
            continue
        joined = said[phrase.end : phrase.end + 1]
        ranged = said[index] in ("from", "between") and set(joined) & {"to", "until", "and", "—"}
        if ranged and (last := read_time(said, phrase.end + 1, today, bare=True)):
            phrase = replace(
                phrase, end=last.end, role="between", last=last.past, last_to_come=last.future
            )
        found[index], index = phrase, phrase.end
    return found


def read_time(
    said: Sequence[str], index: int, today: date, *, bare: bool = False
) -> TimePhrase | None:
    """`bare` lets "June" or "2019" be a time with no preposition to show that it is one."""
    found = _PHRASE.match(" ".join(said[index : index + _LONGEST_PHRASE]) + " ")
    if found is None or not (bare or _is_time(found)):
        return None
    lead = (found["lead"] or "").removeprefix("ever ").removeprefix("up ").partition(" ")[0]
    role = _ROLES.get(lead, "at")
    try:
        past, future = _resolve(found, today)
    except (ValueError, OverflowError):
        # No such day, as in "30 February": the words are still no part of a value.
        past = future = None
    return TimePhrase(
        end=index + found[0].count(" "),
        role="between" if found["last_year"] else role,
        past=past,
        future=future,
        last=found["last_year"],
        has_year=any(found[part] for part in ("iso", "slashed", "of_year", "year", "year_step")),
        brief=role == "for" and found["units"] in ("day", "week", "weekend", "fortnight"),
        weekly=bool(found["weekday"]) and not found["step"],
    )


def _is_time(found: re.Match[str]) -> bool:
    lead = found["lead"]
    if found["unit"] == "day":
        return False  # "my last day" is not yesterday
    if found["units"]:
        return bool(found["ago"] or lead == "for" or (found["count"] and lead == "in"))
    if found["month"] and not any(found[part] for part in ("day", "day_after", "of_year", "step")):
        return bool(found["year_step"]) or lead not in (None, "for", "at")
    if found["season"] or found["year"] or found["nth"]:
        return bool(found["step"] or found["last_year"]) or lead not in (None, "for")
    return True


def _resolve(found: re.Match[str], today: date) -> tuple[str | None, str | None]:
    step = _STEPS.get(found["step"])
    exact: str | None
    if found["month"]:
        return _in_month(found, today, step)
    if found["weekday"]:
        day = _WEEKDAYS[found["weekday"]]
        before = today + relativedelta(days=-1 if step == -1 else 0, weekday=weekday(day, -1))
        after = today + relativedelta(days=1, weekday=weekday(day, 1))
        return _either(before.isoformat(), after.isoformat(), step)
    if found["season"] and not found["season_year"]:
        first = today.replace(month=_SEASONS[found["season"]], day=1)
        over = first + relativedelta(months=3 if step == -1 else 0) <= today
        coming = first + relativedelta(years=int(first <= today and step != 0))
        return _either(str(today.year - (not over)), _iso(coming, "month"), step)
    if found["nth"]:
        return _nearest(int(found["nth"]), today, -1), _nearest(int(found["nth"]), today, 1)
    if found["units"]:
        return _counted(found, today)
    if found["unit"]:
        length, precision = _UNITS[found["unit"]]
        exact = _iso(today + length * (step or 0), precision)
    elif found["named"]:
        exact = str(today + relativedelta(days=_DAYS[found["named"]]))
    elif found["slashed"]:
        one, other, year = map(int, re.split("[/.]", found["slashed"]))
        ambiguous = one != other and max(one, other) <= 12
        exact = None if ambiguous else str(date(year, min(one, other), max(one, other)))
    elif exact := found["iso"]:
        date.fromisoformat(f"{exact}-01"[:10])
    else:
        exact = found["year"] or found["season_year"]
    return exact, exact


def _nearest(day: int, today: date, direction: int) -> str | None:
    """The last or the next date with this number. A month may be too short to have one."""
    dates = (today + relativedelta(days=direction * count) for count in range(_TWO_MONTHS))
    return next((str(each) for each in dates if each.day == day), None)


def _in_month(found: re.Match[str], today: date, step: int | None) -> tuple[str | None, str | None]:
    month, day = _MONTHS[found["month"]], found["day"] or found["day_after"]

    def in_year(year: int) -> str:
        return _iso(date(year, month, int(day or 1)), "day" if day else "month")

    if found["of_year"] or found["year_step"]:
        exact = in_year(int(found["of_year"] or today.year + _STEPS[found["year_step"]]))
        return exact, exact
    said, now = (month, int(day or today.day)), (today.month, today.day)
    before = today.year - (said >= now if step == -1 else said > now)
    after = today.year + (said <= now if step == 1 else said < now)
    return _either(in_year(before), in_year(after), step)


def _counted(found: re.Match[str], today: date) -> tuple[str | None, str | None]:
    said = found["count"] or ""
    count = int(said) if said.isdigit() else NUMBERS.get(said)
    count = 1 if said in ("a", "an") else 2 if said.startswith("a couple") else count
    if count is None or found["units"] not in _UNITS:
        return None, None
    length, precision = _UNITS[found["units"]]
    before, after = (_iso(today + length * (count * sign), precision) for sign in (-1, 1))
    if found["lead"] == "in" and not found["ago"]:
        return None, after
    return before, before if found["ago"] else None


def _either(before: str, after: str, step: int | None) -> tuple[str, str]:
    return (before, before) if step == -1 else (after, after) if step == 1 else (before, after)


def _iso(day: date, precision: str) -> str:
    return day.isoformat()[: _WIDTHS[precision]]
