"""Whether two statements are nearly the same but for a number, a name or a denial."""

from __future__ import annotations

import re
from typing import NamedTuple

from doxa.text import english
from doxa.text.date_words import NUMBERS
from doxa.text.dictionary import is_past, tag
from doxa.text.english import pattern
from doxa.text.words import terms, words

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w+#-]*")
_FEWEST_SHARED, _FEWEST_SPACES = 2, 3
_HALF, _MOSTLY, _NEARLY_ALL = 0.5, 0.6, 0.8


class Gist(NamedTuple):
    terms: frozenset[str]
    """Less its numbers, its names and its words of denial or change."""
    numbers: frozenset[str]
    names: frozenset[str]
    denied: frozenset[str] | None
    """The terms of what it denies, if it is a denial."""
    is_event: bool
    """Or is a mere label, such as "tip 4". Neither is updated by its like."""


def gist(statement: str) -> Gist:
    names = frozenset(terms(" ".join(_NAME.findall(statement))))
    numbers = {*_NUMBER.findall(statement)}
    numbers |= {str(NUMBERS[w]) for w in statement.lower().split() if NUMBERS.get(w, 0) > 1}
    plain = pattern("DENIES_OR_REVISES").sub(" ", _NUMBER.sub(" ", statement))
    said = frozenset(term for term in terms(plain) if term not in NUMBERS) - names
    denial = pattern("A_DENIAL").search(statement)
    denied = frozenset(terms(denial[1])) & (said | names) if denial else None
    is_event = _tells_of_a_deed(statement) or statement.count(" ") < _FEWEST_SPACES
    return Gist(said, frozenset(numbers), names, denied, is_event)


def _tells_of_a_deed(statement: str) -> bool:
    """In the simple past, and not of a change: "paid 4", but not "moved to May"."""
    said = list(words(statement))
    return any(
        is_past(word)
        and (tag(word) == "VBD" or before in ("", "i", "we", "just"))
        and english.AUXILIARIES.isdisjoint((before, word))
        and before not in ("ve", "s")
        and not pattern("A_CHANGE_OF_FIGURE").fullmatch(word)
        for before, word in zip(["", *said], said, strict=False)
    )


def revises(one: Gist, other: Gist) -> bool:
    for denial, claim in ((one, other), (other, one)):
        if denial.denied is not None and claim.denied is None:
            shared = len(denial.denied & (claim.terms | claim.names))
            return shared >= max(_FEWEST_SHARED, _HALF * len(denial.denied))
    if one.is_event or other.is_event:
        return False  # a second coffee at another price is no update
    shared = len(one.terms & other.terms) + len(one.names & other.names)
    fewer = min(len(one.terms), len(other.terms)) + len(one.names & other.names)
    other_number = bool(one.numbers - other.numbers and other.numbers - one.numbers)
    other_name = bool(one.names - other.names and other.names - one.names)
    if other_number:
        return shared >= max(_FEWEST_SHARED, _MOSTLY * fewer) and not (
            other_name and shared < fewer
        )
    more = max(len(one.terms), len(other.terms))
    return other_name and shared >= max(_FEWEST_SHARED, _NEARLY_ALL * more)
