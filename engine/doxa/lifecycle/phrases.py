"""Finding a phrase in text as a reader would: whole words, in any case, spacing or width."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import ENTITY
from doxa.model.words import UNSPACED

FORGOTTEN = "[forgotten]"

_JOINS = rf"(?![{UNSPACED}])[^\W_]"
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|[.!?](?=\S))+[.!?。！？]*")


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self.texts = sorted({text.strip() for text in phrases} - {""}, key=lambda t: (-len(t), t))
        spellings = dict.fromkeys(form for text in self.texts for form in (text, fold(text)))
        self._pattern = re.compile("|".join(map(_whole, spellings)) or "(?!)", re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def in_text(self, text: str | None) -> bool:
        if not text:
            return False
        search = self._pattern.search
        return bool(search(text) or (not text.isascii() and search(fold(text))))

    def in_term(self, term: Term) -> bool:
        """Names are matched apart, by their labels."""
        if isinstance(term, Literal):
            return self.in_text(term.lexical)
        if is_blank(term) or term.startswith(ENTITY):
            return False
        if term in self.texts:
            return True
        local = re.split(r"[#/:]", term.rstrip("#/"))[-1]
        return self.in_text(local) or self.in_text(_HUMP.sub(" ", local).replace("_", " "))

    def struck_from(self, text: str) -> str:
        struck = self._pattern.sub(FORGOTTEN, text)
        # What shows only after folding has no place in the text as written, so all of it goes.
        return FORGOTTEN if self.in_text(struck.replace(FORGOTTEN, " ")) else struck


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def sentences(text: str) -> list[str]:
    return [found[0].strip() for found in _SENTENCE.finditer(text) if found[0].strip()]


def _whole(phrase: str) -> str:
    body = r"\s+".join(map(re.escape, phrase.split()))
    before = f"(?<!{_JOINS})" if re.match(_JOINS, phrase[0]) else ""
    after = f"(?!{_JOINS})" if re.match(_JOINS, phrase[-1]) else ""
    return f"{before}{body}{after}"
