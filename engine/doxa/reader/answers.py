"""Puts a short answer together with its question: "Where do you work?" and "Wise"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from doxa.model.records import Episode
from doxa.text import english
from doxa.text.dictionary import is_past, tag
from doxa.text.english import pattern
from doxa.text.sentences import sentences
from doxa.text.similar_names import is_listed_place
from doxa.text.words import words

_LONGEST_ANSWER, _LONGEST_QUESTION = 5, 200
_OWN_VERBS = {"are": "am", "were": "was"}


class Answer(NamedTuple):
    quote: str
    """The turn's own words."""
    in_full: str
    """What they come to, in the first person."""


def answer_in(episode: Episode, thread: Sequence[Episode]) -> Answer | None:
    """The turn's first sentence, if it answers a question about its speaker and says no more."""
    if not thread or (thread[-1].speaker, thread[-1].source) == (episode.speaker, episode.source):
        return None
    asked = [s for s in sentences(thread[-1].text) if s.endswith("?")]
    answers = sentences(episode.text)
    if pattern("TAKEN_BACK").search(episode.text.lower()):
        return None
    # A "yes" to two questions is to neither for sure.
    if len(asked) != 1 or len(asked[0]) > _LONGEST_QUESTION or not answers:
        return None
    in_full = _to_which(asked[0], answers[0]) or _to_whether(asked[0], answers[0])
    return Answer(answers[0], f"{in_full}.") if in_full else None


def _to_whether(question: str, answer: str) -> str | None:
    found, denied = pattern("ASKS_WHETHER").search(question), pattern("DISAGREES").match(answer)
    if not found or " or " in found["rest"] or not (denied or pattern("AGREES").match(answer)):
        return None
    verb, rest = found["verb"].lower(), _first_person(found["rest"])
    if found["who"].lower() == "your":
        # In "is your new job at Wise?", the verb goes before "at".
        at = re.search(rf" (?=(?:{english.any_of(english.PREPOSITIONS)}|still|[A-Z]\w*)\b)", rest)
        return (
            f"My {rest[: at.start()]} {verb}{' not' * bool(denied)} {rest[at.end() :]}"
            if at
            else None
        )
    if denied and rest.startswith("still "):
        return f"I {_OWN_VERBS.get(verb, verb)} not {rest.removeprefix('still ')} anymore"
    verb = f"{_OWN_VERBS.get(verb, verb)}{' not' * bool(denied)}"
    return f"I {rest}" if verb == "do" else f"I {verb} {rest}"


def _to_which(question: str, answer: str) -> str | None:
    found, said = pattern("ASKS_WHICH").search(question), list(words(answer))
    if not found or not 0 < len(said) <= _LONGEST_ANSWER or answer.endswith("?"):
        return None
    slight = english.FUNCTION_WORDS - english.PREPOSITIONS - english.ARTICLES - {"and"}
    if any(word in slight or is_past(word) or tag(word) == "UH" for word in said):
        return None
    verb, rest = (found["verb"] or "is").lower(), _first_person(found["rest"])
    value = answer.rstrip(".! ")
    if tag(said[0]) and not is_listed_place(value) and found["asks"].lower() in ("what", "which"):
        value = value[0].lower() + value[1:] if value[1:].islower() else value
    if said[0] in english.PREPOSITIONS:
        value = value[0].lower() + value[1:]
    elif found["asks"].lower() == "where" and rest.split()[-1] not in english.PREPOSITIONS:
        value = f"{'in' if is_listed_place(value) or 'live' in rest else 'at'} {value}"
    rest = re.sub(r" (?:now|these days|currently)$", "", rest)
    if found["who"].lower() == "your":
        return f"My {rest} {verb} {value}"
    return f"I {rest} {value}" if verb == "do" else f"I {_OWN_VERBS.get(verb, verb)} {rest} {value}"


def _first_person(text: str) -> str:
    return re.sub(r"\byour\b", "my", text)
