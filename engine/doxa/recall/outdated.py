"""What is left of an episode that states an outdated fact, for a question about something else.

"I live in Leeds and my locker code is 4471" still gives the code after a move.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from doxa.model.words import terms

MARK = "[out of date]"

_CLAUSE_END = re.compile(r"[.?!;](?:\s|$)|\n|\b(?:and|but)\b", re.IGNORECASE)


def remainder(text: str, values: Iterable[str], topic: Set[str]) -> str | None:
    """The text less those values, if its other clauses have at least half of the topic."""
    for value in sorted(set(values), key=len, reverse=True):
        text, struck = re.subn(rf"(?<!\w){re.escape(value)}(?!\w)", MARK, text, flags=re.IGNORECASE)
        if not struck:
            return None  # it is there in other words
    clauses = _CLAUSE_END.split(text)
    sound = {term for clause in clauses if MARK not in clause for term in terms(clause)}
    return text if topic and 2 * len(topic & sound) >= len(topic) else None
