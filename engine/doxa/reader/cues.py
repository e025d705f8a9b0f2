"""For each relation, how to put it to the model, and the words that bring it to mind."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from doxa.extraction.relations import is_set, listed, relation_of
from doxa.model.extraction import Wording
from doxa.text import english
from doxa.text.dictionary import is_participle, is_past, singular, stem, tag

_SLOT = re.compile(r"\{[^{}]*\}")
_WORD = re.compile(r"[^\W_]+")
_NEW_NOUN = re.compile(r"\bnew (\w+)\W*$")


class Cues:
    def __init__(self, wording: Wording) -> None:
        given = wording.annotations
        self.relation, self.name = relation_of(wording), wording.name
        self.functional, self.timeless = wording.functional, wording.timeless
        self.implied = is_set(wording, "implied")
        self.signs = given.get("endSign", ())
        self.opposites = frozenset(given.get("opposite", ()))
        self.nouns = frozenset(listed(wording, "noun"))
        self.label = label = next(iter(given.get("meaning", ())), wording.label)

        last = label.rpartition(" ")[2]
        self.preposition = last if last in english.PREPOSITIONS else None
        self.describes = label.endswith(("is a", "as a"))
        """Whether its value is what the subject is, as with "works as a"."""
        self.is_past = is_past(label.removeprefix("has ").partition(" ")[0])
        """Whether it is about what has happened, as "studied at" and "has visited" are."""
        self.may_end = not (self.timeless or self.is_past)
        self.lists_values = bool(self.relation.known) and not self.implied
        """Whether its known values are a sign of it. A taste may be for anything."""
        self.denies = any(" not " in each for each in given.get("phrase", ()))
        """Whether people state it by denial, as with "I'm not a fan of"."""

        single_nouns = stems_of(each for each in self.nouns if " " not in each)
        self.own = stems_of([label, wording.label]) | single_nouns
        """The stems of its label and its nouns."""
        others = (
            text
            for name in ("altLabel", "phrase", "startPhrase", "noun")
            for text in given.get(name, ())
        )
        self.near = self.own | (stems_of(others) - stems_of(english.LIGHT_VERBS))
        """Those, and the stems of its other labels and its phrases."""
        self.ending = _ending_stems([*self.signs, *given.get("endPhrase", ())])
        new = stems_of(noun for sign in self.signs for noun in _NEW_NOUN.findall(sign))
        self.replaced = new | single_nouns if self.functional or new & single_nouns else new
        """The stems of the nouns of which a new one takes the place of the old."""


@lru_cache(maxsize=16)
def cues_of(relations: tuple[Wording, ...]) -> dict[str, Cues]:
    """By the relation's name."""
    return {each.name: Cues(each) for each in relations}


def stems_of(texts: Iterable[str]) -> frozenset[str]:
    """Those of the words that say something."""
    said = _words(texts)
    return frozenset(stem(w) for w in said if len(w) > 1 and w not in english.FUNCTION_WORDS)


def telling_stems(value: str) -> frozenset[str]:
    """Those that tell a value from another: "grief" in "books about grief"."""
    said = _words([value])
    return stems_of(w for w in said if singular(w) not in english.CARRIERS) or stems_of(said)


def _words(texts: Iterable[str]) -> list[str]:
    return _WORD.findall(_SLOT.sub(" ", " ".join(texts)).lower())


def _ending_stems(phrases: Iterable[str]) -> frozenset[str]:
    """The verbs and adjectives: "sacked", "quits", "unemployed"."""
    said = _words(phrases)
    telling = (w for w in said if is_past(w) or is_participle(w) or tag(w) in ("VBZ", "JJ"))
    slight = stems_of(english.LIGHT_VERBS | english.INCIDENTAL_ADJECTIVES | english.JUDGING)
    return (stems_of(telling) - slight) | stems_of(english.ENDING_VERBS.intersection(said))
