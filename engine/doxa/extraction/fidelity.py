"""Checks another extractor's subject, negation and dates against the words of the episode.

These tests catch what plainly departs from the text. They cannot prove a reading right.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from doxa.extraction.support import dates_in
from doxa.model.errors import InputError
from doxa.model.extraction import Proposal
from doxa.model.records import Episode
from doxa.model.terms import name_key
from doxa.model.time import Precision, TimeLike, moment, parse_time
from doxa.text import english
from doxa.text.dictionary import is_past, stem, tag
from doxa.text.tokens import tokenize

_DENYING = frozenset(map(stem, english.DENYING))
_BEING_OVER = frozenset(map(stem, english.BEING_OVER))


def departure(proposal: Proposal, episode: Episode, reading: Sequence[Proposal]) -> str | None:
    """How a proposal departs from its episode, if it does. `reading` is the built-in one."""
    alike = agreeing(proposal, reading)
    return (
        _wrong_subject(proposal, alike)
        or _wrong_polarity(proposal, episode, alike)
        or _wrong_dates(proposal, episode, alike)
    )


def agreeing(proposal: Proposal, reading: Sequence[Proposal]) -> list[Proposal]:
    """Those with the same relation and value."""
    return [each for each in reading if _says(each) == _says(proposal)]


def _says(proposal: Proposal) -> tuple[str, str]:
    return re.sub(r"[\W_]", "", proposal.relation).lower(), name_key(str(proposal.value))


def _wrong_subject(proposal: Proposal, alike: Sequence[Proposal]) -> str | None:
    """A short form of a name, or a longer one, is no other subject."""
    named = set(name_key(proposal.subject).split())
    if alike and all(named.isdisjoint(name_key(each.subject).split()) for each in alike):
        return f"the episode says this of {alike[0].subject!r:.60}"
    return None


def _wrong_polarity(proposal: Proposal, episode: Episode, alike: Sequence[Proposal]) -> str | None:
    if not proposal.negated:
        denied = bool(alike) and all(each.negated for each in alike)
        return "the episode denies this" if denied and proposal.until is None else None
    if any(each.negated or each.until for each in alike):
        return None
    if alike or _lacks(episode.text, _DENYING):
        return "nothing in the episode denies this"
    return None


def _wrong_dates(proposal: Proposal, episode: Episode, alike: Sequence[Proposal]) -> str | None:
    for field, given in (("since", proposal.since), ("until", proposal.until)):
        if given is not None and not (_is_today(given, episode) or _is_given(given, episode)):
            return f"the episode does not give the date {given} for {field}"
    if proposal.until is None:
        over = bool(alike) and all(each.until for each in alike) and not proposal.negated
        return "the episode says that this has an end" if over else None
    if any(each.until or each.negated for each in alike):
        return None
    if alike or (_is_today(proposal.until, episode) and _is_all_present(episode.text)):
        return "nothing in the episode says that this ends"
    return None


def _is_today(given: TimeLike, episode: Episode) -> bool:
    """The day of the episode needs no words: it is when "now" is."""
    when = moment(*parse_time(given, "the date"))
    return when.precision in (Precision.DAY, Precision.INSTANT) and when.date() == episode.at.date()


def _is_given(given: TimeLike, episode: Episode) -> bool:
    """A period may be given by its first day, and a day by its month or its year."""
    when = moment(*parse_time(given, "the date"))
    day = when.date().isoformat()
    written = day if when.precision is Precision.INSTANT else str(when)
    if not is_english(episode.text) and day[:4] in episode.text:
        return True
    return any(
        said.startswith(written) or _first_day(said) == day
        for said in dates_in(episode.text, episode.at.date())
    )


def _first_day(said: str) -> str | None:
    try:
        return moment(parse_time(said, "the date")[0]).date().isoformat()
    except InputError:
        return None  # digits in the form of a date, such as a 13th month


def _is_all_present(text: str) -> bool:
    return _lacks(text, _BEING_OVER) and not any(is_past(token.word) for token in tokenize(text))


def _lacks(text: str, stems: frozenset[str]) -> bool:
    """Only English is known to lack a word: other languages get the benefit of the doubt."""
    said = re.findall(
        r"\w+",
        re.sub(
            r"n['’]t\b|\b(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|[cw]ould|should)nt\b",
            " not",
            text.lower(),
        ),
    )
    return is_english(text) and stems.isdisjoint(map(stem, said))


def is_english(text: str) -> bool:
    said = re.findall(r"\w+", text)
    lower = [word.lower() for word in said]
    mostly = 2 * sum(bool(tag(word)) for word in lower) > len(lower)
    return mostly or "I" in said or not english.PLAINLY_ENGLISH.isdisjoint(lower)
