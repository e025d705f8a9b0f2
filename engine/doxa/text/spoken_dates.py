"""Time phrases, read relative to the day on which they were said."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dateutil.relativedelta import relativedelta, weekday

from doxa.model.errors import InputError
from doxa.text.date_words import (
    COUNT,
    MONTH,
    ORDINAL,
    SEASONS,
    UNITS,
    WEEKDAYS,
    YEAR,
    count_of,
    iso,
    month_number,
    shifted,
)
from doxa.text.english import any_of
from doxa.text.written_dates import iso_time

Role = Literal["at", "since", "until", "for", "between"]

_DAYS = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}
_DAYS |= {"the day before yesterday": -2, "the day after tomorrow": 2, "last night": -1}
_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_ROLES: dict[str, Role] = {"since": "since", "until": "until", "till": "until", "for": "for"}
_ROLES |= {"from": "since", "starting": "since", "effective": "since", "as": "since"}

_PHRASE = re.compile(
    rf"""(?:(?P<lead>(?:ever\ )?since|(?:up\ )?until|till|from|as\ of|effective|between|for|by
        |starting(?:\ in|\ on|\ from)?|(?:back\ )?in|on|at|around|during)\ )?
    (?:(?:the\ )?(?:early|late|mid|earlier|later|(?:end|start|beginning|middle)\ of)\ )?
    (?:(?:about|around|almost|nearly|over|just\ over|roughly|more\ than|like)\ )?
    (?:(?P<written>{YEAR}-\d\d(?:-\d\d)?|\d\d?[/.]\d\d?[/.]{YEAR})
      |(?P<named>{any_of(_DAYS)})
      |(?:(?P<step>{any_of(_STEPS)})\ )?
        (?:(?:{any_of(WEEKDAYS)}\ (?:,\ )?)?
            (?:(?:the\ )?(?P<day>\d\d?){ORDINAL}?\ (?:of\ )?)?(?P<month>{MONTH})
            (?:\ (?:the\ )?(?P<day_after>\d\d?){ORDINAL}?(?=\ ))?
            (?:\ (?:,\ |of\ )?(?P<of_year>{YEAR})|\ (?:of\ )?(?P<year_step>last|this|next)\ year)?
          |(?P<weekday>{any_of(WEEKDAYS)})
          |(?:the\ )?(?P<season>{any_of(SEASONS)})(?:\ (?:of\ )?(?P<season_year>{YEAR}))?
          |(?(step)(?P<unit>{any_of(UNITS)})|(?!)))
      |(?:the\ (?:last|past)\ )?(?:(?P<count>{COUNT}|a\ few|several|many|some)\ )?
        (?P<units>{any_of(UNITS)}|while|age)s?(?P<ago>\ ago|\ back)?
      |(?P<year>{YEAR})(?:-(?P<last_year>{YEAR}))?
      |the\ (?P<nth>\d\d?){ORDINAL}
    )\ """,
    re.VERBOSE,
)
# A sentence with none of these words need not be searched.
_CLUE = re.compile(
    rf"\d.*|{MONTH}|{any_of(UNITS)}s?|{any_of([*WEEKDAYS, *SEASONS])}|while|ages"
    rf"|{any_of(day.split()[-1] for day in _DAYS)}"
)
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
    if not any(map(_CLUE.fullmatch, said)):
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
    """The time phrase at `index`. With `bare`, "June" or "2019" needs no preposition."""
    found = _PHRASE.match(" ".join(said[index : index + _LONGEST_PHRASE]) + " ")
    if found is None or not (bare or _is_time(found)):
        return None
    lead = (found["lead"] or "").removeprefix("ever ").removeprefix("up ").partition(" ")[0]
    role = _ROLES.get(lead, "at")
    try:
        past, future = _resolve(found, today)
    except (InputError, ValueError, OverflowError):
        # No one day, as in "30 February" or "1/2/2024": the words are still no part of a value.
        past = future = None
    return TimePhrase(
        end=index + found[0].count(" "),
        role="between" if found["last_year"] else role,
        past=past,
        future=future,
        last=found["last_year"],
        has_year=any(
            found[part] for part in ("written", "of_year", "year", "year_step", "season_year")
        ),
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
    if found["month"]:
        return _in_month(found, today, step)
    if found["weekday"]:
        day = WEEKDAYS.index(found["weekday"])
        before = today + relativedelta(days=-1 if step == -1 else 0, weekday=weekday(day, -1))
        after = today + relativedelta(days=1, weekday=weekday(day, 1))
        return _either(before.isoformat(), after.isoformat(), step)
    if found["season"] and not found["season_year"]:
        first = today.replace(month=SEASONS[found["season"]], day=1)
        over = first + relativedelta(months=3 if step == -1 else 0) <= today
        coming = first + relativedelta(years=int(first <= today and step != 0))
        return _either(str(today.year - (not over)), iso(coming, "month"), step)
    if found["nth"]:
        return _nearest(int(found["nth"]), today, -1), _nearest(int(found["nth"]), today, 1)
    if found["units"]:
        return _counted(found, today)
    if found["unit"]:
        exact = iso(shifted(today, step or 0, found["unit"]), found["unit"])
    elif found["named"]:
        exact = str(shifted(today, _DAYS[found["named"]], "day"))
    elif found["written"]:
        exact = iso_time(found["written"], day_first=None)
    else:
        exact = found["year"] or found["season_year"]
    return exact, exact


def _nearest(day: int, today: date, direction: int) -> str | None:
    """The last or the next date with this number. A month may be too short to have one."""
    dates = (shifted(today, direction * count, "day") for count in range(_TWO_MONTHS))
    return next((str(each) for each in dates if each.day == day), None)


def _in_month(found: re.Match[str], today: date, step: int | None) -> tuple[str | None, str | None]:
    month, day = month_number(found["month"]), found["day"] or found["day_after"]

    def in_year(year: int) -> str:
        return iso(date(year, month, int(day or 1)), "day" if day else "month")

    if found["of_year"] or found["year_step"]:
        exact = in_year(int(found["of_year"] or today.year + _STEPS[found["year_step"]]))
        return exact, exact
    said, now = (month, int(day or today.day)), (today.month, today.day)
    before = today.year - (said >= now if step == -1 else said > now)
    after = today.year + (said <= now if step == 1 else said < now)
    return _either(in_year(before), in_year(after), step)


def _counted(found: re.Match[str], today: date) -> tuple[str | None, str | None]:
    count, unit = count_of(found["count"] or ""), found["units"]
    if count is None or unit not in UNITS:
        return None, None
    before, after = (iso(shifted(today, count * sign, unit), unit) for sign in (-1, 1))
    if found["lead"] == "in" and not found["ago"]:
        return None, after
    return before, before if found["ago"] else None


def _either(before: str, after: str, step: int | None) -> tuple[str, str]:
    return (before, before) if step == -1 else (after, after) if step == 1 else (before, after)
