"""What a sentence takes for granted of the one it addresses, put as they would say it themselves.

It holds even if the sentence is a question or a forecast.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from doxa.reader.assertion import Assertion
from doxa.text import english
from doxa.text.similar_names import is_listed_place
from doxa.text.tokens import QUOTATION

_NAME = r"(?P<name>[A-ZÀ-Þ][\w.’'&-]{0,60}(?: (?:(?:de|van|of|&) )?[A-ZÀ-Þ][\w’'&-]{0,60}){0,6})"
# "Is your home in Oslo?" asks it.
_YOUR = r"(?<!\b[Ii]s )(?<!\b[Ww]as )\b[Yy]our (?:current )?"
_NOUN = r"(?P<noun>[a-z]+(?: (?!(?:in|at|as)\b)[a-z]+)??)"
_APPOSED = "My {noun} is {name}."
_PLACED = "My {noun} is in {name}."
_RESTATEMENTS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (rf"{_YOUR}{_NOUN},? {_NAME}", _APPOSED),
        (rf"{_YOUR}{_NOUN} (?P<link>in|at) {_NAME}", "My {noun} is {link} {name}."),
        (rf"{_YOUR}{_NAME} (?P<noun>[a-z]+)", _PLACED),
        (rf"{_YOUR}{_NOUN} as (?P<role>an? [\w -]{{1,80}})", "My {noun} is {role}."),
        (rf"{_NAME}, where you live\b", "I live in {name}."),
        (rf"{_NAME}, where you work\b", "I work at {name}."),
        (r"^(?:As|Being) (?P<role>(?:an?|the) [^,]{1,80}), (?:\w+ )?your?\b", "I am {role}."),
    )
]


def presupposed(sentence: Assertion) -> Iterator[str]:
    """Most come to nothing, as "My trip is in May" does: the ontology's phrases decide."""
    if english.pattern("FICTION").search(" ".join(sentence.words)):
        return
    said = sentence.text[slice(*sentence.span)]
    for quoted in (token.text for token in sentence.tokens if token.word == QUOTATION):
        said = said.replace(quoted, "_" * len(quoted))
    # What follows a supposition may be granted only within it.
    said = english.pattern("SUPPOSES").split(said, 1)[0]
    for pattern, plain in _RESTATEMENTS:
        for found in pattern.finditer(said):
            at = sentence.span[0] + found.start()
            place = sum(token.end <= at for token in sentence.tokens)
            if plain == _PLACED and not is_listed_place(found["name"]):
                continue  # "your Airbnb flat"
            # "Your boss, Ana, called" is of the present boss. "You sold your flat in Oslo" is not.
            if plain == _APPOSED or (sentence.asserts(place) and not sentence.looks_back(place)):
                yield plain.format_map(found.groupdict())
