"""Finds what a clause's verb acts on, for a relation whose values may be anything."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.extraction.parts import Part
from doxa.extraction.values import Value, read_value, title_at
from doxa.extraction.verbs import BE
from doxa.reader.cues import Cues
from doxa.text import english
from doxa.text.dictionary import can_be_verb, is_gerund, is_participle, singular, stem, tag

_FURTHEST = 7
_DETERMINERS = english.ARTICLES | english.POSSESSIVES
_NAMING_NOTHING = english.POINTERS | english.POSSESSIVES | english.QUESTION_WORDS | english.PRONOUNS


class Objects:
    def __init__(self, part: Part, cues: Cues, kind: str) -> None:
        self._part, self._sentence, self._cues, self._kind = part, part.sentence, cues, kind
        self._copular = part.verb is not None and part.verb.stem == BE

    def __iter__(self) -> Iterator[Value]:
        """The object, with the rest of its list. Or the subject, if it acts on "me"."""
        part, sentence = self._part, self._sentence
        if part.stated and not (part.subject and part.subject.kind != "thing"):
            cued = self._cues.near & part.stems or not self._cues.implied
            if cued and part.mentions_speaker and (subject := self._subject()):
                yield subject
            if not self._cues.relation.plain:
                return
        if part.verb and not tag(sentence.word(part.verb.end - 1)):
            return  # a slip of spelling, which may not be the verb at all
        value = self._first()
        while value and sentence.is_boundary(value.end):
            yield value
            after = value.end + (sentence.word(value.end) == ",")
            after += sentence.word(after) in ("and", "or", "&")
            listed = value.end < after < part.end and tag(sentence.word(after)) not in ("VB", "VBP")
            value = self._read(after, part.end) if listed else None

    def topic(self, *, personal: bool) -> Value | None:
        """What an "it" in a later clause would stand for, or a "his" if it is `personal`."""
        part = self._part
        for at in range(part.start, part.end):
            if title := title_at(self._sentence, at):
                return None if personal else title
        found = self._first()
        if found and not personal and self._sentence.word(found.start - 1) != "to":
            return found
        starts = (start for start, _ in part.names if start > part.start)
        kind = "name" if personal else "thing"
        return next(filter(None, (self._read(start, part.end, kind) for start in starts)), None)

    def _read(self, start: int, limit: int, kind: str | None = None) -> Value | None:
        known = self._cues.relation.known
        return read_value(self._sentence, start, kind or self._kind, known, limit, timeless=False)

    def _subject(self) -> Value | None:
        sentence, start = self._sentence, self._part.start
        if sentence.word(start) in _NAMING_NOTHING:
            return None
        places = range(start + 1, min(self._part.end, start + _FURTHEST))
        if (verb := next(filter(self._is_verb, places), None)) is None:
            return None
        value = self._read(start, verb)
        return value if value and sentence.after_adverbs(value.end) >= verb else None

    def _is_verb(self, index: int) -> bool:
        word, after = self._sentence.word(index), self._sentence.word(index + 1)
        if word == "'s":
            return not tag(after).startswith("NN")
        has_object = after in english.PRONOUNS | _DETERMINERS and can_be_verb(singular(word))
        return has_object or word in english.AUXILIARIES or tag(word) == "VBZ"

    def _first(self) -> Value | None:
        part, sentence, verb = self._part, self._sentence, self._part.verb
        for index in range(verb.end, min(part.end, verb.end + _FURTHEST)) if verb else ():
            word = sentence.word(index)
            if title := title_at(sentence, index):
                return title
            if (word in _NAMING_NOTHING and word != "myself") or self._opens_wish(index):
                return None
            if word == "to" or stem(word) in self._cues.own or self._is_predicate(index):
                continue
            if sentence.is_content(index) or word in english.ARTICLES:
                value = self._read(index, part.end)
                if value and not value.definite and tag(sentence.word(value.end - 1)) == "JJ":
                    return None
                if value or word not in english.ARTICLES:
                    return value
        return None

    def _opens_wish(self, index: int) -> bool:
        """As "to" does in "keen to hear it", and not in "drawn to dance" or "came to love it"."""
        before, word, verb, after = (self._sentence.word(index + step) for step in range(-1, 3))
        adjective = tag(before) == "JJ" or (self._copular and before.endswith("ed"))
        acts = (
            tag(verb) in ("VB", "VBP")
            or (tag(before) == "JJ" and not tag(verb))
            or (can_be_verb(verb) and after[:1].isalpha())
        )
        return word == "to" and adjective and acts and not self._sentence.has_capital(index + 1)

    def _is_predicate(self, index: int) -> bool:
        """Whether a word goes with the verb: "come to appreciate", "big on", "a fan of"."""
        sentence = self._sentence
        index += sentence.word(index) in ("a", "an")
        incidental = sentence.word(index) in english.INCIDENTAL_ADJECTIVES
        index += incidental and sentence.is_content(index + 1)
        before, word = sentence.word(index - 1), sentence.word(index)
        if before == "myself" or (is_gerund(word) and tag(before) == "RB"):
            return True
        if before == "to" and tag(word) in ("VB", "VBP", "IN"):
            return True
        describes = tag(word) in ("JJ", "JJR") or is_participle(word)
        describes |= self._copular and before not in english.PREPOSITIONS
        return describes and sentence.word(index + 1) in english.PREPOSITIONS
