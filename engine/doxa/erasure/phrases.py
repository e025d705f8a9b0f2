"""Finding a phrase in text as a reader would: whole words, in any case, spacing or width."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from doxa.model.terms import FORGOTTEN
from doxa.text.words import UNSPACED

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick


# A soft hyphen, the zero-width marks and the variation selectors, which do not show; and the dot
# that is left over from a Turkish capital İ.
_UNSEEN = (0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF, *range(0xFE00, 0xFE10), 0x0307)
_LOOKALIKES = str.maketrans("ı’\u2010", "i'-") | dict.fromkeys(_UNSEEN)
# Decomposed, these would become letters of the word before them.
_TRADE_MARKS = str.maketrans("™℠", "  ")
_INNER_HYPHEN = re.compile(r"[-_](?<=\w.)(?=\w)")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile(f"[{UNSPACED}\u1100-\u11ff]")
_HANGUL_TAIL = re.compile("[\u1160-\u11ff]")
_WORD = re.compile(r"[^\W_]+")
# Anything shorter is part of too many unrelated words.
_SHORTEST_INSIDE_A_WORD = 5


class Phrases:
    """A hyphen or an underscore between two words counts as a space."""

    def __init__(self, phrases: Iterable[str]) -> None:
        keys = {text.strip(): self._key(text) for text in phrases}
        self.texts = sorted(text for text, key in keys.items() if key)
        self._keys = sorted(set(keys.values()) - {""})

    def __bool__(self) -> bool:
        return bool(self.texts)

    def in_text(self, text: str | None) -> bool:
        return bool(text and self and any(self._spans(self._key(text))))

    def may_be_in(self, stored: str) -> bool:
        """A quick test, which also holds for text that was escaped or run together."""
        return bool(self._longest_words.find_matches_as_indexes(self._fold(stored)))

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where the phrases are, with those that overlap made one."""
        if not Phrases.in_text(self, text):
            return []
        key, origins = self._key_with_origins(text)
        return joined((origins[start], origins[end - 1] + 1) for start, end in self._spans(key))

    def struck_from(self, text: str) -> str:
        return struck(text, self.spans_in(text))

    @cached_property
    def _whole_phrases(self) -> AhoCorasick:
        return _matcher(self._keys)

    @cached_property
    def _longest_words(self) -> AhoCorasick:
        return _matcher({max(_WORD.findall(key) or key.split(), key=len) for key in self._keys})

    def _spans(self, key: str) -> Iterator[tuple[int, int]]:
        for _, start, end in self._whole_phrases.find_matches_as_indexes(key, overlapping=True):
            if self._counts(key, start, end):
                yield start, end

    def _counts(self, key: str, start: int, end: int) -> bool:
        return _parts_words(key, start) and _parts_words(key, end)

    def _fold(self, text: str) -> str:
        """Each character folds by itself, so a place in the result can be traced back."""
        if text.isascii():
            return text.lower()
        decomposed = unicodedata.normalize("NFKD", text.translate(_TRADE_MARKS))
        return unicodedata.normalize("NFKD", decomposed.casefold()).translate(_LOOKALIKES)

    def _key(self, text: str) -> str:
        return " ".join(_INNER_HYPHEN.sub(" ", self._fold(text)).split())

    def _key_with_origins(self, text: str) -> tuple[str, list[int]]:
        """The key, and the place in `text` of each of its characters."""
        places = [place for place, character in enumerate(text) for _ in self._fold(character)]
        words = list(re.finditer(r"\S+", _INNER_HYPHEN.sub(" ", self._fold(text))))
        origins = [place for word in words for place in places[word.start() : word.end() + 1]]
        return " ".join(word[0] for word in words), origins


class Likenesses(Phrases):
    """Also finds a phrase with other accents, or inside a longer word: too loose to erase by."""

    def _fold(self, text: str) -> str:
        folded = super()._fold(text)
        return folded if folded.isascii() else _ACCENT.sub("", folded)

    def _counts(self, key: str, start: int, end: int) -> bool:
        return end - start >= _SHORTEST_INSIDE_A_WORD or super()._counts(key, start, end)


def joined(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that overlap made one."""
    found: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            start, earlier_end = found.pop()
            end = max(end, earlier_end)
        found.append((start, end))
    return found


def struck(text: str, spans: Iterable[tuple[int, int]], mark: str = FORGOTTEN) -> str:
    """The text with a mark in place of each span."""
    pieces, done = list[str](), 0
    for start, end in joined(spans):
        pieces += (text[done:start], mark)
        done = end
    return "".join([*pieces, text[done:]])


def _matcher(keys: Iterable[str]) -> AhoCorasick:
    from ahocorasick_rs import AhoCorasick

    return AhoCorasick(list(keys))


def _parts_words(key: str, place: int) -> bool:
    if place in (0, len(key)):
        return True
    before, after = key[place - 1], key[place]
    if _is_mark(after) or _HANGUL_TAIL.match(after):
        return False
    return not (_joins(before) and _joins(after))


def _joins(character: str) -> bool:
    return (character.isalnum() or _is_mark(character)) and not _UNSPACED.match(character)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
