"""The terms of a query that are worth searching for, and its runs of words that may be names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from doxa.model.terms import name_key
from doxa.text import english
from doxa.text.english import pattern
from doxa.text.words import UNSPACED, terms, words

_ASKING = frozenset(terms(" ".join(english.ASKING_FOR_MEMORY)))
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Where a character is a letter or a syllable and not a word, it says nothing alone.
_LETTER = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff]")
# Japanese writes its grammar in hiragana, and Chinese with a few characters.
_GRAMMAR = re.compile("[\u3041-\u309f的了是吗嗎呢吧我你您他她它们們什么麼哪谁誰何私在有这這那个個]")
# Thai's question words and particles, which no space sets apart.
_THAI_GRAMMAR = re.compile(
    "อะไร|ที่ไหน|เมื่อไหร่|เมื่อไร|อย่างไร|ยังไง|เท่าไหร่|เท่าไร|ไหม|ครับ|ค่ะ|ฉัน|ของ|คือ|ที่|นี้|เป็น"
)


def content_terms(text: str) -> list[str]:
    """The terms of a query that are worth searching for, each once and in order."""
    text = pattern("NOT_LIKING").sub(r"\1", unframed(text))
    if text.isascii():
        return [term for term in dict.fromkeys(terms(text)) if term not in _ASKING]
    found = [t for t in dict.fromkeys(terms(_THAI_GRAMMAR.sub(" ", text))) if t not in _ASKING]
    joined = [term for term in found if not _LETTER.fullmatch(term)] or found
    return [term for term in joined if not _GRAMMAR.search(term)] or joined


def unframed(text: str) -> str:
    """Less "look through our earlier chats", if anything else is left."""
    rest = pattern("FRAMES_THE_SEARCH").sub("", text)
    return rest.strip(" ?.,") if rest != text and terms(rest) else text


def is_fragment(term: str) -> bool:
    """Whether it was cut from a script without spaces, and so may straddle two words."""
    return len(term) == 2 and bool(_UNSPACED.match(term))


_TOKEN = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+")
_LONGEST_NAME = 12
_MOST_TOKENS = 400
# Names such as "C++", "Apple Inc." and ".NET" take in punctuation.
_OPENERS, _CLOSERS = ".@#$'\"(", ".+#!?)'\"*"
_MOST_CLOSERS = 2


class Span(NamedTuple):
    key: str
    start: int
    end: int

    def is_within(self, other: Span) -> bool:
        return other.start <= self.start and self.end <= other.end and self != other


def spans_of(text: str, longest: int = _LONGEST_NAME) -> Iterator[Span]:
    """Every run of up to `longest` words, bar those made only of words such as "of the"."""
    tokens = [found.span() for found in islice(_TOKEN.finditer(text), _MOST_TOKENS)]
    plain = [
        all(word in english.STOPWORDS for word in words(text[start:end])) for start, end in tokens
    ]
    for first, (start, _) in enumerate(tokens):
        for last, (_, end) in enumerate(tokens[first : first + longest], first):
            # "Who" is not a name when it opens a question, but "The Who" and "US" are.
            unmarked = text[start:end].islower() or last == 0 or end - start < 2
            if not (unmarked and all(plain[first : last + 1])):
                yield Span(name_key(text[start:end]), start, end)
                if text[end : end + 1] != " " or (start and text[start - 1] != " "):
                    yield from _with_punctuation(text, start, end)


def _with_punctuation(text: str, start: int, end: int) -> Iterator[Span]:
    for wider in range(end + 1, min(end + _MOST_CLOSERS, len(text)) + 1):
        if text[wider - 1] not in _CLOSERS:
            break
        yield Span(name_key(text[start:wider]), start, wider)
    if start and text[start - 1] in _OPENERS:
        yield Span(name_key(text[start - 1 : end]), start - 1, end)


def without(text: str, spans: Iterable[Span], instead: str = "X") -> str:
    """The text with each span replaced. Of two that overlap, the later or the longer goes."""
    edge = len(text)
    for span in sorted(spans, key=lambda each: (-each.end, each.start)):
        if span.end <= edge:
            text, edge = text[: span.start] + instead + text[span.end :], span.start
    return text
