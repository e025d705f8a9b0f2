"""What a word is: its commonest part of speech, its stem and its inflection."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from doxa.model.errors import DoxaError
from doxa.text import english

_PAST, _PARTICIPLES = english.verb_forms(slice(0, 1)), english.verb_forms(slice(1, 2))
_BASES = english.verb_forms()
_PLURALS = english.table("irregular plurals")
_ENDING = re.compile(r"([^aeiouy]*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DOUBLED = re.compile(r"([^aeiou])\1$")
_REMEMBERED_WORDS = 20_000


@cache
def _tags() -> dict[str, str]:
    # Brill's tagger lexicon, read as a file: importing TextBlob would load all of NLTK.
    package = find_spec("textblob")
    path = Path(package.origin).parent / "en/en-lexicon.txt" if package and package.origin else None
    if path is None or not path.is_file():
        raise DoxaError("the built-in extractor needs TextBlob's word list: pip install textblob")
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) == 2}


def tag(word: str) -> str:
    """The Penn Treebank tag of a lower-case word, or "" if it is not an ordinary word."""
    found = _tags().get(word, "")
    return "" if found.startswith("NNP") else found


def is_listed(word: str) -> bool:
    """Whether the dictionary has the word with a capital, be it a name, a creed or a people."""
    return word.capitalize() in _tags()


def is_listed_name(word: str) -> bool:
    return _tags().get(word.capitalize(), "").startswith("NNP")


def can_be_verb(word: str) -> bool:
    forms = (word + "ing", word[:-1] + "ing", word + word[-1:] + "ing")
    return tag(word).startswith("VB") or any(
        tag(form) and stem(form) == stem(word) for form in forms
    )


@lru_cache(_REMEMBERED_WORDS)
def singular(word: str) -> str:
    if word in _PLURALS:
        return _PLURALS[word]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and tag(word[:-3] + "y"):
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "sses", "xes", "oes")) and not tag(word[:-1]):
        return word[:-2]
    return word[:-1]


@lru_cache(_REMEMBERED_WORDS)
def stem(word: str) -> str:
    """A key that the inflections of a word share. It need not be a word."""
    inflected = _ENDING.fullmatch(word)
    word = _BASES.get(word) or (inflected[1] if inflected else singular(word))
    word = _DOUBLED.sub(r"\1", word.removesuffix("e") if len(word) > 2 else word)
    return word[:-1] + "i" if word.endswith("y") else word


def bases(word: str) -> set[str]:
    """The words of which this may be an inflection, and itself. Stricter than `stem`."""
    found = {word, singular(word), _BASES.get(word, word)}
    if inflected := _ENDING.fullmatch(word):
        root = inflected[1]
        found |= {root, root + "e", _DOUBLED.sub(r"\1", root), re.sub("i$", "y", root)}
    return found


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and _ENDING.fullmatch(word) is not None


def is_past(word: str) -> bool:
    return word in _PAST or _is_regular_past(word)


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or _is_regular_past(word)


def _is_regular_past(word: str) -> bool:
    return word.endswith("ed") and _ENDING.fullmatch(word) is not None
