"""Takes the words that stated a fact out of an episode which stays."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from doxa.erasure.phrases import Phrases
from doxa.model.metadata import without
from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.terms import FORGOTTEN, Term
from doxa.text.sentences import sentences


def is_content_key(key: str | None) -> bool:
    """`load` makes a key from an entry's text, so a guess at struck words could be tried on it."""
    return re.fullmatch(r"[0-9a-f]{32}(?::\w+)?", key or "") is not None


class Redaction:
    def __init__(
        self,
        episode: EpisodeRow,
        erased: list[ClaimRow],
        staying: list[ClaimRow],
        words_of: Callable[[Term], str],
    ) -> None:
        """Both lists of claims cite the episode."""
        self._episode, self._staying = episode, staying
        spellings = (claim.spelling or "" for claim in erased)
        self._values = Phrases([*(words_of(claim.value) for claim in erased), *spellings])
        kept = Phrases(words_of(claim.value) for claim in staying)
        # A passage that also states a fact which stays loses only the value, if it can.
        self.passages = [
            passage
            for passage in self._stating(erased)
            if not (kept.in_text(passage) and self._values.in_text(passage))
        ]
        """Those that go whole."""
        self._struck = Phrases([*self.passages, *self._values.texts])

    def rewritten(self) -> Iterator[EpisodeRow | ClaimRow]:
        """The episode, and the claims whose quotes or fields had any of the words."""
        episode, struck = self._episode, self._struck
        yield episode._replace(
            text=struck.struck_from(episode.text) if struck else FORGOTTEN,
            cues=tuple(cue for cue in episode.cues if not struck.in_text(cue)),
            metadata=without(episode.metadata, struck.in_text),
        )
        for claim in self._staying:
            quote = claim.quote and self._still_quotable(claim.quote)
            left = claim._replace(quote=quote, metadata=without(claim.metadata, struck.in_text))
            if left != claim:
                yield left

    def _still_quotable(self, quote: str) -> str | None:
        within = Phrases([quote])
        if any(map(within.in_text, self.passages)):
            return None
        return self._struck.struck_from(quote)

    def _stating(self, claims: list[ClaimRow]) -> Iterator[str]:
        """Each claim's quote, or the sentences with its value, or else all of the text."""
        text = self._episode.text
        for claim in claims:
            if claim.quote and Phrases([claim.quote]).in_text(text):
                yield claim.quote
            elif self._values.in_text(text):
                yield from filter(self._values.in_text, sentences(text))
            else:
                yield text
