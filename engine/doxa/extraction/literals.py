"""Values that have a form of their own: numbers, dates, addresses and the like."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from doxa.extraction.sentence import Sentence
from doxa.model.literals import PythonValue
from doxa.text import english
from doxa.text.date_words import NUMBERS
from doxa.text.spoken_dates import read_time

_STREET = english.any_of(english.STREETS)
_UNIT = r"(?i:flat|apt\.?|apartment|unit|suite) \w{1,5}"
_LOCALITY = r"(?:(?!I\b)[A-ZÀ-Þ][\w'-]*|\d[\dA-Z-]{2,9})\b"
FORMS = {
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "phone": re.compile(r"(?!\d{4}-\d\d-\d\d)\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?!\w)"),
    "url": re.compile(
        r"(?:https?://|git@|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?!@))(?:[^\s<>\"]*[\w/])?"
    ),
    "version": re.compile(r"v?\d+(?:\.\d+)*(?:-?[a-z]+\.?\d*)?(?!\w)"),
    "address": re.compile(
        rf"(?:{_UNIT},? )?"
        rf"(?:\d{{1,5}}[a-zA-Z]? (?:[\w'.-]+ ){{1,3}}(?i:{_STREET})\b"
        rf"|\d{{1,5}},? (?:Rue|Rua|Via|Calle|Avenida)(?: (?:d\w\w?|la|{_LOCALITY})){{1,4}}"
        rf"|(?:Rua|Via|Calle|Avenida)(?: [^\W\d]+){{1,4}},? \d{{1,4}}\b"
        rf"|\w+(?:straße|strasse|gasse|weg|straat|gatan) \d{{1,4}}[a-z]?\b)"
        rf"(?:,? (?:{_UNIT}|{_LOCALITY})){{0,6}}"
    ),
    "code": re.compile(r"\w+(?:[-/+:.]\w+)+|\w{1,3}[+-](?!\w)|[A-Z]{2,5}\d*\b|\w*\d\w*"),
}
KINDS = frozenset({*FORMS, "date", "number"})
_DIGITS = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,18})?")
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}


def read_literal(
    sentence: Sentence, index: int, kind: str, *, timeless: bool
) -> tuple[PythonValue, int] | None:
    """A value of that kind, and the place after it."""
    if index >= len(sentence):
        return None
    if kind == "number":
        index += sentence.word(index) in ("about", "around", "roughly")
        return read_number(sentence.words, index)
    if kind == "date":
        said = read_time(sentence.words, index, sentence.today)
        if said is None or (timeless and not said.has_year):
            return None
        day = said.future or ""
        return (date.fromisoformat(day), said.end) if day.count("-") == 2 else None
    found = FORMS[kind].match(sentence.text, sentence.tokens[index].start, sentence.tokens[-1].end)
    if found is None:
        return None
    while index < len(sentence) and sentence.tokens[index].end <= found.end():
        index += 1
    return found[0].removeprefix("v") if kind == "version" else found[0], index


def read_number(said: Sequence[str], index: int) -> tuple[int | Decimal, int] | None:
    """A number in digits or words, and the place after it."""
    total, group, end = Decimal(0), Decimal(0), index
    for place in range(index, min(len(said), index + 12)):
        word = said[place]
        parts = [NUMBERS.get(part, -1) for part in word.split("-")]
        if place == index and _DIGITS.fullmatch(word):
            group = Decimal(word.replace(",", ""))
        elif min(parts) >= 0 and group % (10 if sum(parts) < 10 else 100) == 0:
            group += sum(parts)
        elif word in _SCALES:
            group = (group or 1) * Decimal(_SCALES[word])
            if _SCALES[word] >= 1000:
                total, group = total + group, Decimal(0)
        elif (word == "a" and place == index) or (word == "and" and said[place - 1] in _SCALES):
            continue
        else:
            break
        end = place + 1
    total += group
    return None if end == index else (int(total) if total == int(total) else total, end)
