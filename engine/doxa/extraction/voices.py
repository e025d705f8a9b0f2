"""Who speaks in a turn, and the subject that a terse note about the owner leaves out."""

from __future__ import annotations

from typing import NamedTuple

from doxa.model.records import Episode
from doxa.text import english
from doxa.text.dictionary import can_be_verb, singular, tag
from doxa.text.speakers import MEM0, first_person
from doxa.text.tokens import Token

_LONGEST_ATTRIBUTE = 3


class Voice(NamedTuple):
    speaker: str | None
    """Who "I" is."""
    user: str | None
    """Who "the user" is. Only software calls the owner that: people mean their own users."""


def voice_of(episode: Episode, owner: str) -> Voice:
    speaker = first_person(episode.speaker, episode.source, owner)
    return Voice(speaker, owner if speaker is None else None)


def with_subject(tokens: list[Token], episode: Episode) -> list[Token]:
    """In an imported memory, "Lives in Graz" and "Allergic to nuts" are about the user."""
    if episode.source != MEM0 or not (implied := _implied([each.word for each in tokens])):
        return tokens
    first = tokens[0]
    added = [Token(word, word, first.start, first.start) for word in implied]
    return [*added, first._replace(text=first.text.lower()), *tokens[1:]]


def _implied(said: list[str]) -> tuple[str, ...]:
    first = said[0]
    if first in english.SUBJECTLESS_OPENERS:
        return ("user",)
    if first in english.PEOPLE:
        return ("user", "'s")
    if tag(first) == "JJ" and said[1:2] and said[1] in english.PREPOSITIONS:
        return ("user", "is")
    if "is" in said[1 : _LONGEST_ATTRIBUTE + 1]:
        return ("user", "'s") if first != "user" and tag(first) in ("NN", "JJ") else ()
    conjugated = first != singular(first) and can_be_verb(singular(first))
    return ("user",) if conjugated or tag(first) in ("VBZ", "VBD", "VBN") else ()
