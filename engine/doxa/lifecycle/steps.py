"""The steps that a text lists, if it lists any."""

from __future__ import annotations

import re

from doxa.lifecycle.phrases import sentences

_NUMBERED = re.compile(r"(?:^|(?<=\s))(?:step )?\d{1,2}[.):]\s+", re.IGNORECASE)
_BULLET = re.compile(r"^\s*[-*•]\s+(.+)$", re.MULTILINE)
_IN_TURN = re.compile(r"\b(?:then|next|finally|after that|afterwards)\b|->|→", re.IGNORECASE)
_BETWEEN = re.compile(
    r"(?:[,;.]\s+|\s*(?:->|→)\s*|\s+(?=(?:and )?then\b))"
    r"(?:(?:and )?(?:then|next|finally|after that|afterwards)\b,?\s*|and\s+)?",
    re.IGNORECASE,
)
_TEACHING = re.compile(
    r"\b(?:(?:here(?:'s|’s| is)|this is) (?:how|the way|my \w+ for)|the way (?:I|we)"
    r"|(?:my|our|the) (?:\w+ ){0,3}(?:process|routine|procedure|workflow|steps|checklist)"
    r"(?: (?:for|to) [^.:?!]+)?(?: is| are| goes|:))",
    re.IGNORECASE,
)
_MOST_STEPS = 30


def steps_in(text: str) -> list[str]:
    if len(numbered := _NUMBERED.split(text)) > 2:
        steps = numbered[1:]
    elif len(bullets := _BULLET.findall(text)) > 1:
        steps = bullets
    elif _IN_TURN.search(text):
        steps = _BETWEEN.split(text.partition(": ")[2] or text)
    else:
        return []
    steps = [re.sub(r"^first,? ", "", step.strip(" \n.,;"), flags=re.IGNORECASE) for step in steps]
    steps = [step for step in steps if step]
    return steps if 1 < len(steps) <= _MOST_STEPS else []


def taught_in(text: str) -> tuple[str, list[str]] | None:
    """The title and the steps, if the text sets out to teach how something is done."""
    for sentence in sentences(text[:4000]):
        if (found := _TEACHING.search(sentence)) and not sentence.endswith("?"):
            title, colon, _ = sentence[found.start() :].partition(":")
            steps = steps_in(text.partition(title + colon)[2])
            return (title.strip(), steps) if steps else None
    return None
