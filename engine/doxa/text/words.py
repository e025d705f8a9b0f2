"""Text as the terms that are indexed and searched for. Stored terms are part of the format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from doxa.text import english

# Scripts that are written without spaces: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
# Hangul has spaces, but joins its particles to the noun.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
# Python's \w leaves out the vowel signs of Indic scripts.
_WORD = re.compile(rf"([{UNSPACED}]+)|(?:(?![{UNSPACED}])(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff]))+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Accents, and the optional vowel marks of Hebrew and Arabic.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1-\u05c7\u064b-\u065f]")
_LONGEST_TERM = 40


def words(text: str) -> Iterator[str]:
    """The words, without case or accents. A script with no spaces gives characters and pairs."""
    if text.isascii():
        yield from _ASCII_WORD.findall(text.lower())
        return
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for found in _WORD.finditer(unicodedata.normalize("NFC", plain)):
        if run := found[1]:
            yield from run
            yield from (run[index : index + 2] for index in range(len(run) - 1))
        else:
            yield found[0]


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in english.STOPWORDS]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = word[:_LONGEST_TERM]
    return _stemmer()(_irregular().get(word, word)) if word.isascii() and word.isalpha() else word


@cache
def _irregular() -> dict[str, str]:
    bases = english.verb_forms() | english.table("irregular plurals")
    return {form: bases[form] for form in bases.keys() - english.NOT_REDUCED_IN_INDEX}


@cache
def _stemmer() -> Callable[[str], str]:
    from py_rust_stemmers import SnowballStemmer

    stem_word: Callable[[str], str] = SnowballStemmer("english").stem_word
    return stem_word
