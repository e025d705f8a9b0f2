"""The runs of words in an assertion that might be a value. Entailment decides which are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from doxa.extraction.literals import read_number
from doxa.model.literals import PythonValue
from doxa.reader.assertion import Assertion
from doxa.text import dictionary, english
from doxa.text.tokens import QUOTATION

Form = Literal["name", "number", "date", "words"]

_JOINING = frozenset({*english.NAME_PARTICLES, "the", "-", "–", "los", "las", "y", "for"})
_NOUN_TAGS = ("NN", "NNS", "JJ", "VBG", "")
_LONGEST_PHRASE = 4


class Candidate(NamedTuple):
    first: int
    end: int
    """The places of its first token, and of the one after its last."""
    form: Form
    text: str
    value: PythonValue

    def overlaps(self, other: Candidate) -> bool:
        return self.first < other.end and other.first < self.end


def candidates(assertion: Assertion) -> Iterator[Candidate]:
    """From left to right, each as long as it can be."""
    place = 0
    while place < len(assertion.tokens):
        found = [
            each for read in (_date, _number, _name, _words) if (each := read(assertion, place))
        ]
        if found:
            yield (longest := max(found, key=lambda each: (each.form != "words", each.end)))
        place = longest.end if found else place + 1


def _date(assertion: Assertion, place: int) -> Candidate | None:
    if assertion.words[place] in english.FUNCTION_WORDS - {"may"}:
        return None
    time = assertion.date_at(place)
    if time is None or time.past is None or not time.has_year:
        return None
    return Candidate(place, time.end, "date", assertion.said(place, time.end), time.past)


def _number(assertion: Assertion, place: int) -> Candidate | None:
    word, *rest = assertion.words[place:]
    found = read_number([word.removeprefix("-"), *rest], 0)
    if not found or word in ("a", "an", "one"):
        return None
    number, end = -found[0] if word.startswith("-") else found[0], place + found[1]
    return Candidate(place, end, "number", assertion.said(place, end), number)


def _name(assertion: Assertion, place: int) -> Candidate | None:
    def is_part(index: int) -> bool:
        token = assertion.tokens[index]
        marked = not token.text.islower() and any(map(str.isalnum, token.text))
        marked |= any(c.isdigit() or c == "@" for c in token.text)
        plain = token.word in english.FUNCTION_WORDS and not (
            token.text.isupper() and token.word != "i"
        )
        return marked and token.word != QUOTATION and not (plain and (not index or index == place))

    def is_after_initial(index: int) -> bool:
        return assertion.words[index] == "." and len(assertion.words[index - 1]) == 1

    if not is_part(place) or assertion.words[place].removesuffix("s") in english.WEEKDAYS:
        return None
    end = index = place + 1
    while index < len(assertion.tokens):
        if is_part(index) and assertion.words[index] != "i":
            end = index + 1
        elif assertion.words[index] not in _JOINING and not is_after_initial(index):
            break
        index += 1
    word = assertion.words[place]
    if end == 1 and dictionary.tag(word) and not dictionary.is_listed_name(word):
        return None  # it has a capital only because it opens the sentence
    return Candidate(place, end, "name", said := assertion.said(place, end), said)


def _words(assertion: Assertion, place: int) -> Candidate | None:
    def is_part(index: int) -> bool:
        token = assertion.tokens[index]
        ordinary = token.word[0].isalpha() and token.word not in english.FUNCTION_WORDS
        return (
            ordinary
            and (token.text.islower() or not index)
            and dictionary.tag(token.word) in _NOUN_TAGS
        )

    end = place
    while end < min(len(assertion.tokens), place + _LONGEST_PHRASE) and is_part(end):
        end += 1
    if end == place:
        return None
    return Candidate(place, end, "words", said := assertion.said(place, end), said)
