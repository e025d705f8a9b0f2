"""Tells a mention of an entity from a longer name, and from a word that is spelt alike."""

from __future__ import annotations

import re
from collections.abc import Iterable

from doxa.erasure.phrases import Phrases
from doxa.model.terms import name_key
from doxa.text import date_words, dictionary, english

_WORD_BEFORE = re.compile(r"(?:^|(?P<earlier>\S)\s*?)(?<![\w.])(?P<word>[^\W\d_][\w.]*)[ -]\Z")
_WORDS_AFTER = re.compile(r"[ -](?P<word>\w[\w]*)(?: (?P<next>\w+))?")
_LOOK_BACK = 60
_CALENDAR = frozenset((*english.MONTHS, *date_words.WEEKDAYS))
_BEFORE_A_DATE = frozenset("in of on by until till since last next this early late".split())
_PLACING = ("in", "at", "for")


class References(Phrases):
    """An entity's names. As phrases, they are only where they surely mean that entity."""

    def __init__(self, names: Iterable[str], others: Iterable[str]) -> None:
        """`others` are other entities' names that contain one of these."""
        super().__init__(names)
        self._others = Phrases(others)
        # A name that is on record in lower case, such as "peanuts", is the word itself.
        self._words = {name_key(name) for name in self.texts if name.islower()}

    def in_text(self, text: str | None) -> bool:
        return bool(text and self.sure_spans(text))

    def possible_spans(self, text: str) -> list[tuple[int, int]]:
        """Where a name is, unless that is within another entity's."""
        spans = self.spans_in(text)
        others = self._others.spans_in(text) if spans else ()
        return [
            span
            for span in spans
            if not any(o != span and o[0] <= span[0] and span[1] <= o[1] for o in others)
        ]

    def sure_spans(self, text: str) -> list[tuple[int, int]]:
        return [span for span in self.possible_spans(text) if self._is_sure(text, *span)]

    def _is_sure(self, text: str, start: int, end: int) -> bool:
        said = text[start:end]
        if said == text.strip() or name_key(said) in self._words:
            return True
        before = _WORD_BEFORE.search(text, max(0, start - _LOOK_BACK), start)
        after = _WORDS_AFTER.match(text, end)
        if said[0].isupper() and (_is_lengthened(before) or _goes_on(after)):
            return False
        word = said.lower()
        if word in _CALENDAR and (
            (before and before["word"].lower() in _BEFORE_A_DATE)
            or (after and after["word"].isdigit())
        ):
            return False
        if not (dictionary.tag(word) or word in english.NAMES_OR_WORDS):
            return True
        if not said.istitle():
            return False
        # Any word has a capital at the start of a sentence: "Mark called", and "Mark it as paid".
        return not _opens_sentence(text, start) or _stands_as_a_name(text[end : end + 2], after)


def _is_lengthened(before: re.Match[str] | None) -> bool:
    """Whether the word before is part of a name, as in "Gerald Ford" and not in "Aunt Marta"."""
    if before is None or not before["word"][0].isupper():
        return False
    word = before["word"].lower()
    if word in english.GIVEN_NAMES or word.rstrip(".") in ("st", "saint", "mt"):
        return True
    if word.endswith(".") or word in english.TITLES | english.PEOPLE | english.FUNCTION_WORDS:
        return False
    return not (dictionary.tag(word) or word in _CALENDAR) or not _opens_sentence(
        before.string, before.start("word")
    )


def _goes_on(after: re.Match[str] | None) -> bool:
    """Whether the word after is part of a name, as in "Henry Ford II" and "Porto Alegre"."""
    if after is None or not after["word"][0].isupper():
        return False
    return after["word"].lower() not in english.STOPWORDS | _CALENDAR


def _opens_sentence(text: str, place: int) -> bool:
    lead = text[max(0, place - _LOOK_BACK) : place].rstrip(" \t\"'“‘(*_-•>")
    if (word := lead.rpartition(" ")[2].lower()).endswith(".") and word in english.TITLES:
        return False
    return not lead or lead[-1] in ".!?:\n]"


def _stands_as_a_name(ending: str, after: re.Match[str] | None) -> bool:
    """Whether a word is followed as a name is: by a verb, by "'s", or by a call's comma."""
    if ending in ("'s", "’s") or after is None:
        return ending in ("'s", "’s") or ending.startswith((",", "!"))
    word = after["word"].lower()
    if word in english.ADVERBS and after["next"]:
        word = after["next"].lower()
    if word == "and" or dictionary.tag(word) in ("VBD", "VBZ", "MD") or dictionary.is_past(word):
        return True
    return word.endswith("s") and after["next"] in _PLACING and dictionary.can_be_verb(word[:-1])
