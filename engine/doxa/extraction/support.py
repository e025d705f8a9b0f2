"""Whether an episode has a proposal's quote, and a text its value, however either is written."""

from __future__ import annotations

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from doxa.extraction.literals import read_number
from doxa.model.errors import InputError
from doxa.model.extraction import Proposal
from doxa.model.literals import PythonValue
from doxa.model.records import Episode
from doxa.text import english
from doxa.text.date_words import NUMBERS
from doxa.text.dictionary import bases
from doxa.text.spoken_dates import read_time
from doxa.text.tokens import tokenize

_PLAIN_MARKS = str.maketrans("‘’‚‛`´“”„«»‐‑‒–—−", "''''''\"\"\"\"\"------")
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:\.\d+)*|[^\W\d_{_UNSPACED}]+[+#]*")
_SPACE_BY_MARK = re.compile(r" ?([^\w ]) ?")
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
_NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")
_PHONE = re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}")
_ADDRESS = re.compile(r"\S+@\S+|\w+://\S+")
_SLASHED = re.compile(r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b")
_CLOCK = re.compile(r"\b(\d\d?)(?::(\d\d))?(?::\d\d)? ?([ap])?(?(3)\.?m\b|\b)")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_AROUND = 8
_SLIGHT = english.ARTICLES | {"s", "of", "to", "in", "and"}


def quoted_words(proposal: Proposal, episode: Episode) -> str:
    """The proposal's quote as the episode has it. Raises `InputError` if it does not."""
    quote = _plain(proposal.quote).strip("\"' ")
    if not _WORD.search(quote):
        raise InputError("it gives no quote")
    # Most quotes are exact, and then only their surroundings need be searched.
    start = episode.text.find(proposal.quote)
    near = episode.text[max(0, start - _AROUND) : start + len(proposal.quote) + _AROUND]
    context = _in_context(quote, _plain(near)) if start >= 0 else None
    if (context := context or _in_context(quote, _plain(episode.text))) is None:
        raise InputError("its quote is not in the episode")
    return context


def mentions(text: str, value: PythonValue, today: date) -> bool:
    return _holds(_plain(text), value, today)


def is_figure(value: PythonValue) -> bool:
    """Whether it has to be exact, as a number, a date or an address does."""
    return not isinstance(value, str) or re.search(r"[\d@/]", value) is not None


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).casefold()
    return " ".join(folded.split())


def _in_context(quote: str, text: str) -> str | None:
    """The quoted words as the episode has them, and whole: "4" is no quotation of "45"."""
    tight = _SPACE_BY_MARK.sub(r"\1", quote).rstrip(".!")
    parts = (re.escape(c) if c.isalnum() or c in " _" else f" ?{re.escape(c)} ?" for c in tight)
    pattern = "".join(parts).replace(" ? ?", " ?")
    # The pattern is compiled for each quote, and the full class is slow to compile.
    letter = r"\w" if text.isascii() else rf"[^\W{_UNSPACED}]"
    before = rf"(?<!{letter})(?<!\d[.,](?=\d))" if re.match(letter, tight) else ""
    after = rf"(?!{letter})(?!(?<=\d)[.,]\d)" if re.match(letter, tight[-1:]) else ""
    found = re.search(before + pattern + after, text)
    return found[0] if found else None


def _holds(quote: str, value: PythonValue, today: date) -> bool:
    if isinstance(value, bool):
        # No word need spell out a yes or a no: the quote itself is the evidence.
        return True
    if isinstance(value, int | float | Decimal):
        return Decimal(str(value)).is_finite() and Decimal(str(value)) in _numbers(quote)
    if isinstance(value, datetime):
        midnight = value.time() == time()
        return _has_date(quote, value.isoformat()[:10], today) and (
            midnight or _has_clock(quote, value.time())
        )
    if isinstance(value, date):
        return _has_date(quote, value.isoformat(), today)
    if isinstance(value, time):
        return _has_clock(quote, value)
    if isinstance(value, timedelta):
        counts = _numbers(quote) | {Decimal(1)}
        lengths = (
            n * seconds for unit, seconds in _SECONDS.items() if unit in quote for n in counts
        )
        return Decimal(str(value.total_seconds())) in lengths
    return _has_text(quote, _plain(value), today)


def _has_text(quote: str, value: str, today: date) -> bool:
    if _ISO_DATE.fullmatch(value) and _has_date(quote, value, today):
        return True
    if _ADDRESS.fullmatch(value):
        return re.search(rf"(?<![\w.+-]){re.escape(value)}(?![\w-]|\.\w)", quote) is not None
    dialled = {re.sub(r"\D", "", number) for number in _PHONE.findall(quote)}
    if _PHONE.fullmatch(value) and re.sub(r"\D", "", value) in dialled:
        return True
    if _ISO_DATE.fullmatch(value) and "-" in value:
        return False
    said = {
        base for word in _WORD.findall(quote) for base in (*bases(word), word.removesuffix("s"))
    }
    said |= {str(number) for number in _numbers(quote)}
    needed = _WORD.findall(value)
    needed = [word for word in needed if word not in _SLIGHT] or needed
    if not needed:
        return bool(value) and value in quote
    return all(
        not said.isdisjoint(bases(word)) or str(NUMBERS.get(word)) in said for word in needed
    )


def _words(quote: str) -> list[str]:
    return [token.word for token in tokenize(re.sub(r"[\"`>]|(?<!\w)'|'(?!\w)", " ", quote))]


def _numbers(quote: str) -> set[Decimal]:
    numbers = {
        Decimal(numeral) * {"k": 1000, "m": 10**6}.get(scale, 1)
        for numeral, scale in re.findall(r"(\d{1,18}(?:\.\d+)?)([km])\b", quote)
    }
    ungrouped = re.sub(r"(?<=\d),(?=\d{3}\b)", "", quote)
    for found in _NUMERAL.finditer(ungrouped):
        hyphen = found[0][0] == "-" and ungrouped[: found.start()][-1:].isalnum()
        numbers.add(Decimal(found[0][hyphen:]))
    said, index = _words(re.sub(r"(?<=[a-z])-(?=[a-z])", " ", quote)), 0
    while index < len(said):
        number = read_number(said, index)
        if number and not (number[1] == index + 1 and said[index][0].isdigit()):
            numbers.add(Decimal(number[0]))
        index = number[1] if number else index + 1
    return numbers


def _has_date(quote: str, wanted: str, today: date) -> bool:
    """A value may be less exact than the words, but not more."""
    return any(each.startswith(wanted) for each in dates_in(quote, today))


def dates_in(text: str, today: date) -> list[str]:
    """Each date that a text may mean, as ISO text that is as exact as its words."""
    meant: list[str | None] = re.findall(r"\d{4}-\d\d-\d\d", text)
    for one, other, year in _SLASHED.findall(text):
        meant += [f"{year}-{one:0>2}-{other:0>2}", f"{year}-{other:0>2}-{one:0>2}"]
    said, index = _words(text), 0
    while index < len(said):
        phrase = read_time(said, index, today, bare=True)
        meant += [phrase.past, phrase.future, phrase.last] if phrase else []
        index = phrase.end if phrase else index + 1
    return [each for each in meant if each]


def _has_clock(quote: str, wanted: time) -> bool:
    quote = re.sub(r"\bnoon\b", "12:00", quote).replace("midnight", "0:00")
    for hour, minute, half in _CLOCK.findall(re.sub(r"(?<=\d)t(?=\d)", " ", quote)):
        hours = {int(hour) % 12 + 12 * (half == "p")} if half else {int(hour), int(hour) + 12}
        if wanted.hour in hours and wanted.minute == int(minute or 0):
            return True
    return False
