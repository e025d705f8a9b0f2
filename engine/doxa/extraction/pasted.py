"""Which sentences of a turn are someone else's text, pasted in without quotation marks.

A fact that is missed is still recalled as its turn, but a wrong one ends a true one. So a sign of a
pasted text is enough.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from doxa.extraction.sentence import Sentence
from doxa.text import english
from doxa.text.dictionary import tag
from doxa.text.english import pattern
from doxa.text.tokens import QUOTATION

_SHORTEST_LEAD_IN = 3
_LABEL = re.compile(r"(?:\[[^]]{1,30}\] ?)?([A-Z][a-z]+)(?: [A-Z][\w.]+)?(?: \([^)]{1,30}\))?: ")
_FIRST_PERSON = frozenset({"i", "me", "my", "we", "our"})


def without_anothers_voice(turn: Sequence[Sentence]) -> list[Sentence]:
    """Less the sentences whose "I" is not the speaker. What they say of others still counts."""
    own = set(_own(turn))
    return [each for each in turn if each in own or _FIRST_PERSON.isdisjoint(each.words)]


def _own(turn: Sequence[Sentence]) -> list[Sentence]:
    """Where a pasted text ends cannot be told, so it is taken to fill the rest of the turn."""
    lines = [list(line) for _, line in groupby(turn, _start_of_line)]
    if not lines or pattern("OWNS_THE_TEXT").search(_said(lines[0]).partition(":")[0]):
        return list(turn)
    leads_in = lines[1:] and _is_a_lead_in(lines[0])
    if leads_in and pattern("SPEAKS_OF_WHAT_FOLLOWS").search(_said(lines[0])):
        return _before_a_text(lines[0])
    if lines[1:] and pattern("SPEAKS_OF_THE_ABOVE").search(_said(lines[-1])):
        return _before_a_text(lines[-1])
    return _before_a_text(turn)


def _before_a_text(sentences: Sequence[Sentence]) -> list[Sentence]:
    own: list[Sentence] = []
    for sentence in sentences:
        said = _said([sentence])
        presents = pattern("PRESENTS_A_TEXT").search(said)
        if presents and QUOTATION not in said[presents.end() :]:
            return own if ":" in said[presents.start() :] else [*own, sentence]
        if _opens_a_letter(said, own) or _is_in_a_transcript(sentence):
            break
        own.append(sentence)
    return own


def _opens_a_letter(said: str, before: Sequence[Sentence]) -> bool:
    """A header does, and so does a greeting once the turn is under way."""
    greets = pattern("GREETS").match(said) and _is_a_lead_in(before)
    return bool(greets or pattern("OPENS_A_LETTER").search(said))


def _is_a_lead_in(sentences: Sequence[Sentence]) -> bool:
    """Not so a bare "Thanks!", nor a note's title such as "Profile"."""
    said = [word for each in sentences for word in each.words if word.isalpha()]
    return len(said) >= _SHORTEST_LEAD_IN or "this" in said


def _is_in_a_transcript(sentence: Sentence) -> bool:
    """Whether its line is labelled with a person, and so is a line of someone else's."""
    found = _LABEL.match(sentence.text, _start_of_line(sentence))
    return found is not None and len(people := _speakers(sentence.text)) > 1 and found[1] in people


@lru_cache(maxsize=1)
def _speakers(text: str) -> frozenset[str]:
    labels = {found[1] for line in text.splitlines() if (found := _LABEL.match(line))}
    known = english.GIVEN_NAMES | english.PEOPLE | {"me"}
    return frozenset(each for each in labels if each.lower() in known or not tag(each.lower()))


def _start_of_line(sentence: Sentence) -> int:
    return sentence.text.rfind("\n", 0, sentence.tokens[0].start) + 1


def _said(sentences: Sequence[Sentence]) -> str:
    return " ".join(word for each in sentences for word in each.words)
