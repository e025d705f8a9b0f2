"""The part of an episode that bears on the query."""

from __future__ import annotations

from doxa.model.rows import EpisodeRow
from doxa.recall.search import Search
from doxa.text.passages import Span, excerpt, passages
from doxa.text.words import terms

_SHORT_ENOUGH, _ROOM = 450, 500
_BY_WORDS = 0.4
# A further passage is shown if it matches this nearly as well as the best.
_AS_GOOD = 0.8
_SIMILAR, _COVERED = 0.3, 0.45


def shown_of(search: Search, row: EpisodeRow, text: str) -> str:
    """Its best passages. `text` is what the gate has left of it."""
    if len(text) <= _SHORT_ENOUGH:
        return text
    spans = passages(text)
    scores = _scores(search, row, text, spans)
    ranked, room = sorted(scores, key=lambda span: -scores[span]), _ROOM
    chosen: list[Span] = []
    for start, end in ranked:
        if not chosen or (
            end - start <= room and scores[start, end] >= _AS_GOOD * scores[ranked[0]]
        ):
            chosen.append((start, end))
            room -= end - start
    return excerpt(text, chosen) or text


def still_bears(search: Search, rest: str) -> bool:
    """Whether an episode is relevant without the statement that was withheld."""
    covered = search.keywords.share_of(search.topic, set(terms(rest)))
    return covered >= _COVERED or search.probe.similarity_to(rest) >= _SIMILAR


def _scores(search: Search, row: EpisodeRow, text: str, spans: list[Span]) -> dict[Span, float]:
    meaning = search.probe.similarity_of_passages(search.catalog.position(row.seq)).tolist()
    if text != row.text or len(meaning) != len(spans):
        meaning = [0.0] * len(spans)
    return {
        (start, end): alike
        + _BY_WORDS * search.keywords.share_of(search.topic, set(terms(text[start:end])))
        for (start, end), alike in zip(spans, meaning, strict=True)
    }
