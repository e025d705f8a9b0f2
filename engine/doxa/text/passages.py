"""Divides a text into passages: runs of sentences that are long enough to be found by meaning.

Stored vectors follow this division. If it changed, they would still find their episodes, but not
the places in them.
"""

from __future__ import annotations

from collections.abc import Iterable

from doxa.text.sentences import sentence_spans

Span = tuple[int, int]

_SHORTEST, _SHORTEST_IN_A_LONG_TEXT, _LONG_TEXT = 50, 160, 1200
_LONGEST = 1000
_MOST_PASSAGES = 400
GAP = " … "


def passages(text: str) -> list[Span]:
    """The start and end of each. Together they have all of the text's sentences."""
    shortest = _SHORTEST if len(text) < _LONG_TEXT else _SHORTEST_IN_A_LONG_TEXT
    shortest = max(shortest, len(text) // _MOST_PASSAGES)
    found: list[Span] = []
    for start, end in sentence_spans(text):
        for first in range(start, end, _LONGEST):
            last = min(end, first + _LONGEST)
            if found and found[-1][1] - found[-1][0] < shortest:
                found[-1] = found[-1][0], last
            else:
                found.append((first, last))
    return found


def excerpt(text: str, spans: Iterable[Span]) -> str:
    """Those parts of the text, with a mark wherever words are left out."""
    said, done = "", 0
    for start, end in sorted(spans):
        between = text[done:start]
        # A list's marker is not worth a gap.
        said += (GAP if any(map(str.isalpha, between)) else between) + text[start:end]
        done = end
    return (said + GAP * any(map(str.isalpha, text[done:]))).strip()
