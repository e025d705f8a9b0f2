"""The steps that a text lists, if it lists any."""

from __future__ import annotations

import re
from itertools import takewhile

from doxa.text import english
from doxa.text.dictionary import can_be_verb
from doxa.text.english import pattern
from doxa.text.sentences import sentences

_NUMBERED = re.compile(r"(?:^|(?<=\s))(?:step )?\d{1,2}[.):]\s+", re.IGNORECASE)
_BULLET = re.compile(r"^\s*[-*•]\s+(.+)$", re.MULTILINE)
_BETWEEN = re.compile(r"[,;]\s+|\s*(?:->|→)\s*|\s+(?=(?:and )?then\b)", re.IGNORECASE)
_MOST_STEPS = 30
_LONGEST_TEXT = 4000


def steps_in(text: str) -> list[str]:
    """The steps, whether numbered, bulleted or joined by words such as "then"."""
    if len(numbered := _NUMBERED.split(text)) > 2:
        steps = [*numbered[1:-1], *sentences(numbered[-1])[:1]]
    elif len(bullets := _BULLET.findall(text)) > 1:
        steps = bullets
    else:
        told = _in_turn(text.partition(": ")[2] or text)
        steps = [step for sentence in told for step in _BETWEEN.split(sentence)]
    bare = (pattern("STEP_LEAD_IN").sub("", step.strip(" \n.,;:!")) for step in steps)
    steps = [step for step in bare if step]
    return steps if 1 < len(steps) <= _MOST_STEPS else []


def taught_in(text: str) -> tuple[str, list[str]] | None:
    """The title and the steps, if the text sets out to teach how something is done."""
    text = text[:_LONGEST_TEXT]
    if not pattern("TEACHING").search(text):
        return None
    for sentence in sentences(text):
        if (found := pattern("TEACHING").search(sentence)) and not sentence.endswith("?"):
            title, colon, _ = sentence[found.start() :].partition(":")
            steps = steps_in(text.partition(title + colon)[2])
            return (
                (pattern("PLEASE_REMEMBER").sub("", title.strip(" .!")), steps) if steps else None
            )
    return None


def _in_turn(text: str) -> list[str]:
    """The sentences up to the last "then", and any orders that follow it. The rest is comment."""
    said = sentences(text)
    sequels = [
        index for index, sentence in enumerate(said) if pattern("NEXT_STEP").search(sentence)
    ]
    if not sequels:
        return []
    end = sequels[-1] + 1
    return [*said[:end], *takewhile(_is_order, said[end:])]


def _is_order(sentence: str) -> bool:
    first = sentence.split()[0].lower().rstrip(".,!")
    verb = first not in english.FUNCTION_WORDS and first != "remember" and can_be_verb(first)
    return verb and not sentence.endswith("?")
