"""Text as the terms that are indexed and searched for. Stored terms are part of the format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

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

STOPWORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been being both but by
    can could couldn d did didn do does doesn doing don during each for from had hadn has hasn have
    haven having he her here hers herself him himself his how i if in into is isn it its itself just
    ll m me might mine more most must my myself no nor not of off on once only onto or other our
    ours out over re s shall she should shouldn so some such t than that the their theirs them then
    there these they this those through to too up us ve very was wasn we were weren what when where
    which while who whom whose why will with would wouldn you your yours yourself
    """.split()
)
_IRREGULAR = {
    form: forms[0]
    for line in """
    eat ate eaten, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, fall fell fallen, feel felt, fight fought, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone goes, grow grew grown,
    hear heard, hold held, keep kept, know knew known, lead led, lose lost, make made, meet met,
    pay paid, person people, ride rode ridden, run ran, say said, see saw seen, sell sold,
    send sent, sing sang sung, sleep slept, speak spoke spoken, spend spent, swim swam,
    take took taken, teach taught, tell told, think thought, wear wore worn, win won,
    write wrote written
    """.split(",")
    for forms in [line.split()]
    for form in forms[1:]
}


def words(text: str) -> Iterator[str]:
    """Folded words. A run of a script without spaces gives each character, and each pair."""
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
    return [stem(word) for word in words(text) if word not in STOPWORDS]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = word[:_LONGEST_TERM]
    return _stemmer()(_IRREGULAR.get(word, word)) if word.isascii() and word.isalpha() else word


@cache
def _stemmer() -> Callable[[str], str]:
    from py_rust_stemmers import SnowballStemmer

    stem_word: Callable[[str], str] = SnowballStemmer("english").stem_word
    return stem_word
