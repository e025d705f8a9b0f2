"""The clauses of a turn, each put as a sentence that can be read by itself."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from doxa.extraction.names import is_firm, is_place, name_end
from doxa.extraction.sentence import Sentence
from doxa.extraction.stance import Clause
from doxa.extraction.subjects import Subject
from doxa.extraction.verbs import Verb
from doxa.text import english
from doxa.text.dictionary import (
    can_be_verb,
    is_gerund,
    is_listed_name,
    is_past,
    singular,
    stem,
    tag,
)
from doxa.text.tokens import QUOTATION

_FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "us", "our"})
_SINGULAR = {"i": "I", "we": "I", "us": "me", "our": "my"}
_STANDING_IN = ("he", "she", "it", "who", "which")
_PASSIVE = ("born", "diagnosed", "based", "promoted", "hired", "laid", "prescribed", "raised")


@dataclass(frozen=True, eq=False)
class Part:
    """A clause, with the lists and fragments that trail from it."""

    sentence: Sentence
    clause: Clause
    end: int
    subject: Subject | None
    """None if it is no one in particular, as in "the commute is awful"."""
    stated: bool
    """Whether it has a subject of its own, and does not take that of the clause before."""
    verb: Verb | None

    @property
    def start(self) -> int:
        return self.clause.start

    @property
    def words(self) -> list[str]:
        return self.sentence.words[self.clause.opening : self.end]

    @property
    def quote(self) -> str:
        return self.sentence.span(0, len(self.sentence))

    @cached_property
    def said(self) -> str:
        return " ".join(self.words)

    @cached_property
    def stems(self) -> frozenset[str]:
        """Those of the words that say something."""
        said = f" {self.said} ".replace(" used to ", " ").split()
        return frozenset(stem(word) for word in said if word not in english.FUNCTION_WORDS)

    @cached_property
    def names(self) -> list[tuple[int, int]]:
        """Where each proper name starts and ends."""
        found, index = [], self.start
        careless = self.sentence.tokens[0].text.islower()
        while index < self.end:
            cased = self.sentence.has_capital(index) or careless
            cased &= not (self.verb and self.verb.end == index + 1)  # "I QUIT"
            if (end := name_end(self.sentence, index)) > index and cased:
                found.append((index, end))
            index = max(end, index + 1)
        return found

    @property
    def is_own(self) -> bool:
        """Whether the speaker is its subject."""
        return self.subject is not None and self.subject.is_speaker

    @property
    def mentions_speaker(self) -> bool:
        return self.is_own or not _FIRST_PERSON.isdisjoint(self.words)

    @cached_property
    def premise(self) -> str:
        """With its subject restored, "we" as "I", and contractions spelled out."""
        sentence, lead, end = self.sentence, self._lead(), self.end
        first = self.start + bool(self.stated and lead)
        while end > first and not _is_word(sentence.word(end - 1)):
            end -= 1
        passed = english.INTERJECTIONS | english.CLAUSE_JOINERS
        fronted = [
            at
            for at in range(self.clause.opening, self.start)
            if _is_word(sentence.word(at)) and sentence.word(at) not in passed
        ]
        text = " ".join([*lead, *(_spelled(sentence, at) for at in (*range(first, end), *fronted))])
        for spaced, joined in ((" 's", "'s"), (" ,", ","), ("I are", "I am"), ("I were", "I was")):
            text = text.replace(spaced, joined)
        return f"{text[:1].upper()}{text[1:]}."

    def _lead(self) -> list[str]:
        subject, sentence, word = self.subject, self.sentence, self.sentence.word(self.start)
        asks = not (self.stated or self.clause.asserted)
        if subject is None or asks or (self.stated and word not in _STANDING_IN):
            return []
        name, be, have = ("I", "am", "have") if self.is_own else (subject.name, "is", "has")
        if self.stated:
            return [name]
        if word in ("been", "no"):
            return [name, have]
        if self.verb and not is_gerund(word):
            return [name, "was"] if word in _PASSIVE else [name]
        modifies = tag(word) in ("JJ", "CD") and tag(sentence.word(self.start + 1))[:2] == "NN"
        if self.is_own and not self.verb and (tag(word) in ("NN", "NNS") or modifies):
            return ["It is my"] if modifies else [name, have, "my"]
        return [name, be]


class Parts:
    """Gathers a turn's parts. It guesses at subjects, since a model will judge what comes of it."""

    def __init__(self, speaker: Subject) -> None:
        self._speaker = speaker
        self.found: list[Part] = []

    def add(self, part: Part) -> None:
        last = self.found[-1] if self.found else None
        # What follows a request's colon is its material: "make a test user: name Alice".
        if part.clause.unreal or part.end <= part.start or (last and _is_material(part, last)):
            return
        if last and _trails_from(part, last):
            self.found[-1] = replace(last, end=part.end)
            return
        if not part.stated and _has_own_subject(part, last):
            self.found.append(replace(part, subject=None, stated=True, verb=None))
            return
        verb = part.verb
        if last and last.sentence is part.sentence and last.verb and verb and not part.stated:
            bare = not (verb.past or verb.perfect) and part.clause.joint != "but"
            verb = replace(verb, former=verb.former or (bare and last.verb.former))
        self.found.append(replace(part, subject=self._subject(part, last), verb=verb))

    def _subject(self, part: Part, last: Part | None) -> Subject | None:
        subject, word = part.subject, part.sentence.word(part.start)
        if not part.stated and _is_impersonal(part, last):
            return None
        if subject and subject.doubtful and not subject.kind:
            rare = part.verb and not tag(subject.name.lower())
            subject = replace(subject, kind="thing") if rare else None
        if subject and subject.doubtful and " " not in subject.name and tag(subject.name.lower()):
            subject = None  # "the project" names none
        if subject and not subject.kind and is_firm(subject.name.lower().split()):
            subject = replace(subject, kind="thing")
        if not part.stated and not part.verb and part.names[:1] and part.names[0][0] == part.start:
            return None
        if subject or (part.stated and word not in ("he", "she", "it")):
            return subject
        if part.stated:
            return self._antecedent(word == "it", part.start + 1)
        if last and last.subject and last.subject.kind != "thing":
            return last.subject
        if last is None or last.sentence is not part.sentence:
            return self._speaker
        return self._speaker if last.mentions_speaker or not (last.verb or last.stated) else None

    def _antecedent(self, thing: bool, end: int) -> Subject | None:
        """The subject of the clause before, or else for "it" the one name that it has."""
        for part in self.found[-1:]:
            subject = part.subject
            if subject and not subject.is_speaker:
                kind = "thing" if thing else "person"
                return (
                    replace(subject, end=end, kind=kind) if subject.kind in (None, kind) else None
                )
            for first, last in part.names if thing and len(part.names) == 1 else ():
                if not is_place(part.sentence.words[first:last]):
                    return Subject(part.sentence.span(first, last), end, "thing")
        return None


def _trails_from(part: Part, last: Part) -> bool:
    joined = last.sentence is part.sentence and last.end == part.clause.opening
    if not (joined and (last.verb or last.stated) and last.clause.asserted == part.clause.asserted):
        return False
    if last.verb and last.verb.former and last.verb.end == part.start:
        return True  # "I used to think I loved it"
    verbal = part.verb or part.words[0] in english.PRONOUNS or _has_verb(part, part.start)
    return part.clause.joint in ("and", ",", "plus", "") and not verbal


def _is_material(part: Part, last: Part) -> bool:
    before = part.sentence.words[last.end - 1 : part.start]
    return last.sentence is part.sentence and ":" in before and not (last.stated or part.stated)


def _has_verb(part: Part, start: int) -> bool:
    said = part.sentence.words[start : part.end]
    return any(
        word in english.AUXILIARIES or word == "'s" or tag(word) in ("VBZ", "VBD", "VBP")
        for word in said
    )


def _has_own_subject(part: Part, last: Part | None) -> bool:
    """For a clause in which the grammar found none: "books guide me", "hiking clears my head"."""
    sentence, word = part.sentence, part.sentence.word(part.start)
    if word == "the":
        return True
    if is_gerund(word):
        return not part.clause.joint and _has_verb(part, part.start + 1)
    if tag(word) == "NNS":
        following = sentence.word(sentence.after_adverbs(part.start + 1))
        if can_be_verb(following) or not (last and last.subject and not last.is_own):
            return _has_verb(part, part.start + 1) or can_be_verb(following)
    nominal = tag(word) in ("NN", "") or is_listed_name(word)
    return part.verb is None and nominal and _has_verb(part, part.start + 1)


def _is_impersonal(part: Part, last: Part | None) -> bool:
    """An order or a caption, such as "Enjoy the day" or "a photo of a dog", is about nobody."""
    word = part.sentence.word(part.start)
    if word == "to" or (
        part.verb and word != singular(word) and not (last and last.subject and not last.is_own)
    ):
        return True
    if last and last.sentence is part.sentence and last.verb and last.subject:
        return False
    led = part.clause.opening < part.start and part.words[0] in english.STATING_ADVERBS
    bare = tag(word) in ("VB", "VBP") and word not in english.STATIVE_VERBS | {"live", "am"}
    caption = word in ("a", "an") and "of" in part.words[:4]
    return (bare and not (led or is_past(word))) or caption or part.words[:2] == ["going", "to"]


def _is_word(word: str) -> bool:
    return word[0].isalnum() or word == QUOTATION


def _spelled(sentence: Sentence, index: int) -> str:
    token = sentence.tokens[index]
    if token.word in _SINGULAR and token.text != "US":
        return _SINGULAR[token.word]
    if not index and tag(token.word):
        return token.word
    as_written = token.text.lower() == token.word or not token.word.isalnum()
    return token.text if as_written else token.word
