"""The terms of a query that are worth searching for."""

from __future__ import annotations

import re

from doxa.text.words import UNSPACED, terms

# Words that ask for memory in general, and so say nothing of which.
_ASKING = frozenset(
    terms("tell know remember recall remind say mention anything everything please past attempt")
)
# "Like" as in "I would like" and "what is it like?".
_NOT_LIKING = re.compile(
    r"(\b(?:would|d|looks?|feels?|sounds?|something"
    r"|what(?:['’]s| is| was) (?:the|it)\b[\w ]{0,30}))(?<!\bi) like\b",
    re.IGNORECASE,
)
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
    """Each once, in order."""
    text = _NOT_LIKING.sub(r"\1", text)
    if text.isascii():
        return [term for term in dict.fromkeys(terms(text)) if term not in _ASKING]
    found = [t for t in dict.fromkeys(terms(_THAI_GRAMMAR.sub(" ", text))) if t not in _ASKING]
    joined = [term for term in found if not _LETTER.fullmatch(term)] or found
    return [term for term in joined if not _GRAMMAR.search(term)] or joined


def is_fragment(term: str) -> bool:
    """Whether it was cut from a script without spaces, and so may straddle two words."""
    return len(term) == 2 and bool(_UNSPACED.match(term))
