"""Who or what a clause is about: the speaker, a name, or what a pronoun stands for."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter

from doxa.extraction.names import is_doubtful, is_place, name_end
from doxa.extraction.sentence import Sentence
from doxa.extraction.values import noun_phrase_end
from doxa.extraction.voices import Voice
from doxa.text import english
from doxa.text.dictionary import is_listed_name, singular, tag

NOBODY = ""
"""The name of a speaker who is not a person. Nothing is proposed about them."""

_GENDERED = {"he": english.WOMEN, "his": english.WOMEN, "she": english.MEN, "her": english.MEN}
_IS_A = [[verb, article] for verb in ("is", "'s", "am", "as") for article in ("a", "an")]
_START = attrgetter("start")
_MENTIONS_IN_MIND = 20


@dataclass(frozen=True)
class Subject:
    name: str
    end: int
    kind: str | None = None
    """A "person", a "thing" or a "group", where the words show which."""
    is_speaker: bool = False
    doubtful: bool = False
    """Whether it may be an ordinary noun and not a name."""


@dataclass(frozen=True)
class Mention:
    """Someone spoken of, by name or by a noun such as "sister" or both."""

    start: int
    name: str | None
    noun: str | None = None
    speakers_own: bool = False


class SubjectFinder:
    """Finds the subject at a place in a sentence, among those named in this turn and before."""

    def __init__(
        self,
        voice: Voice,
        turn: list[Sentence],
        earlier: Callable[[], Iterable[tuple[str | None, list[Sentence]]]],
    ) -> None:
        self.speaker, self._user = voice.speaker or NOBODY, voice.user
        self._turn, self._earlier = turn, earlier
        self.topic: Subject | None = None
        """The named subject of the last clause: what "it" would stand for."""

    def subject(self, sentence: Sentence, index: int) -> Subject | None:
        word = sentence.word(index)
        if word in ("i", "me", "we") or (word == "us" and not sentence.has_capital(index)):
            kind = "person" if word in ("i", "me") else "group"
            return Subject(self.speaker, index + 1, kind, is_speaker=True)
        if user := self._the_user(sentence, index):
            owns = sentence.word(user.end) == "'s"
            return (owns and self._described(sentence, user.end + 1, own=False)) or user
        if word in ("he", "she"):
            return self._pronoun(sentence, index)
        if word == "it":
            topic = self.topic
            return replace(topic, end=index + 1, kind="thing") if topic and not topic.kind else None
        if word in ("who", "which"):
            return _antecedent(sentence, index)
        if word in ("my", "our", "his", "her"):
            return self._described(sentence, index + 1, own=word in ("my", "our"))
        if word == "the":
            return _thing(sentence, index + 1)
        named = _named(sentence, index)
        if named and sentence.word(named.end) == "'s":
            return self._described(sentence, named.end + 1, own=False) or named
        return named

    def owners(self, sentence: Sentence, index: int) -> Iterator[Subject]:
        """Readings of "my", "her" or "Noor's", which end after the possessive."""
        word = sentence.word(index)
        if word in ("my", "our"):
            yield Subject(self.speaker, index + 1, "person", is_speaker=True)
        if word in ("his", "her"):
            # "His name is Kyle" brings in someone new.
            if sentence.word(index + 1) != "name" and (found := self._pronoun(sentence, index)):
                yield found
        elif word == "its":
            if self.topic and not self.topic.kind:
                yield replace(self.topic, end=index + 1, kind="thing")
        elif "'s" in sentence.words[index + 1 : index + 6] and word not in english.PRONOUNS:
            found = self._the_user(sentence, index) or _named(sentence, index)
            found = found or self.subject(sentence, index)
            if found and sentence.word(found.end) == "'s":
                yield replace(found, end=found.end + 1)

    def _the_user(self, sentence: Sentence, index: int) -> Subject | None:
        noun = index + (sentence.word(index) == "the")
        if self._user is not None and sentence.word(noun) == "user":
            return Subject(self._user, noun + 1, "person")
        return None

    def _described(self, sentence: Sentence, start: int, *, own: bool) -> Subject | None:
        """After a possessive: "sister Petra", "sister, Petra," or a sister named earlier."""
        for index in range(start, start + 3):
            if not sentence.is_content(index):
                break
            noun = sentence.word(index)
            if noun in english.PEOPLE and sentence.word(index + 1) not in english.PEOPLE:
                if named := _apposed(sentence, index + 1):
                    return replace(named, kind="person")
                names = set(self._speakers_own.get(noun, ()))
                alone = own and index == start and len(names) == 1
                return Subject(names.pop(), index + 1, "person") if alone else None
            if sentence.is_capitalised(index + 1 + (sentence.word(index + 1) == ",")):
                return _apposed(sentence, index + 1)
        return _thing(sentence, start) if own else None

    def _pronoun(self, sentence: Sentence, index: int) -> Subject | None:
        token = sentence.tokens[index]
        for distance, mentions in enumerate(self._everyone):
            end = len(mentions) if distance else bisect_left(mentions, token.start, key=_START)
            said = mentions[max(0, end - _MENTIONS_IN_MIND) : end]
            unfit = {each.name for each in said if each.noun in _GENDERED[token.word]} - {None}
            feminine = token.word in ("she", "her")
            unfit |= {each.name for each in said if each.name and _misfits(each.name, feminine)}
            fitting = {
                each.name
                for each in said
                if each.noun not in _GENDERED[token.word] and each.name not in unfit
            }
            if fitting:
                name = fitting.pop()
                return Subject(name, index + 1, "person") if name and not fitting else None
        return None

    @cached_property
    def _everyone(self) -> list[list[Mention]]:
        return [
            [
                replace(each, speakers_own=each.speakers_own and speaker == self.speaker)
                for sentence in turn
                for each in _mentions(sentence)
            ]
            for speaker, turn in [(self.speaker, self._turn), *self._earlier()]
        ]

    @cached_property
    def _speakers_own(self) -> dict[str, set[str]]:
        """The names given to the speaker's "sister", "boss" and so on."""
        names: dict[str, set[str]] = {}
        for each in chain.from_iterable(self._everyone):
            if each.speakers_own and each.noun and each.name:
                names.setdefault(each.noun, set()).add(each.name)
        return names


def _misfits(name: str, feminine: bool) -> bool:
    return name.lower().partition(" ")[0] in (
        english.MENS_NAMES if feminine else english.WOMENS_NAMES
    )


def _named(sentence: Sentence, index: int) -> Subject | None:
    index += sentence.word(index) == "project" and sentence.is_capitalised(index + 1)
    word, end = sentence.word(index), name_end(sentence, index)
    if end == index or singular(word) in english.VAGUE:
        return None
    if end == index + 1 and (word in english.PEOPLE or (tag(word) == "NNS" and index == 0)):
        return None
    doubtful = is_doubtful(sentence, index, end)
    doubtful |= not sentence.has_capital(index) and not is_listed_name(word)
    return Subject(sentence.span(index, end), end, doubtful=doubtful)


def _apposed(sentence: Sentence, index: int) -> Subject | None:
    comma = sentence.word(index) in (",", "(")
    named = _named(sentence, index + comma)
    if named is None:
        return None
    closed = comma and sentence.word(named.end) in (",", ")")
    if comma and not closed and sentence.word(named.end) not in ("", ".", "!"):
        return None
    return replace(named, end=named.end + closed, doubtful=False)


def _antecedent(sentence: Sentence, index: int) -> Subject | None:
    last = index - (sentence.word(index - 1) == ",")
    for start in range(max(0, last - 4), last):
        named = _named(sentence, start)
        if named and named.end == last and sentence.word(start - 1) not in ("in", "at", "from"):
            kind = "person" if sentence.word(index) == "who" else "thing"
            return replace(named, end=index + 1, kind=kind)
    return None


def _thing(sentence: Sentence, start: int) -> Subject | None:
    """After "the" or "our": "Heron project", "billing service"."""
    if sentence.is_capitalised(start) and (named := _named(sentence, start)):
        if sentence.word(named.end) in english.CLASSIFIERS:
            return replace(named, end=named.end + 1)
        if not sentence.is_content(named.end) or tag(sentence.word(named.end)) != "NN":
            return named
    end = noun_phrase_end(sentence, start, start + 3)
    # A noun's plural and a verb's -s look alike: "the billing service uses ...".
    end = next((at for at in range(start + 1, end) if sentence.word(at).endswith("s")), end)
    said = sentence.words[start:end]
    if not said or any(singular(word) in english.VAGUE | english.PEOPLE for word in said):
        return None
    if not (english.JUDGING | {"new", "old"}).isdisjoint(said):
        return None
    return Subject(sentence.span(start, end), end, "thing", doubtful=True)


def _described_by(sentence: Sentence, noun: int) -> Subject | None:
    """The name in "Ravi is my oldest friend" or "Ravi, my cousin"."""
    owner = _before_adjectives(sentence, noun)
    if sentence.word(owner) in english.POSSESSIVES and sentence.word(owner - 1) in ("is", ","):
        for start in range(max(0, owner - 3), owner - 1):
            named = _named(sentence, start)
            if named and named.end == owner - 1 and not named.doubtful:
                return None if _apposed(sentence, noun + 1) else named
    return None


def _before_adjectives(sentence: Sentence, noun: int) -> int:
    index = noun - 1
    while sentence.word(index) in english.INCIDENTAL_ADJECTIVES | {"old", "very"}:
        index -= 1
    return index


def _mentions(sentence: Sentence) -> Iterator[Mention]:
    index = 0
    while index < len(sentence):
        word, start = sentence.word(index), sentence.tokens[index].start
        if word in english.PEOPLE and (described := _described_by(sentence, index)):
            own = sentence.word(_before_adjectives(sentence, index)) == "my"
            yield Mention(start, described.name, word, own)
            index += 1
        elif word in english.PEOPLE and sentence.words[max(0, index - 2) : index] in _IS_A:
            index += 1
        elif word in english.PEOPLE:
            link = int(sentence.word(index + 1) == "is")
            link += sentence.word(index + 1 + link) in ("named", "called")
            named = _apposed(sentence, index + 1 + link)
            own = not {"my", "our", "have"}.isdisjoint(sentence.words[max(0, index - 2) : index])
            # In "Ivo's colleague said that he ...", the colleague is the source, not the topic.
            reports = sentence.word(index + 1) in english.REPORTING
            if named or not (reports and sentence.word(index - 1) == "'s"):
                yield Mention(start, named.name if named else None, word, own)
            index = named.end if named else index + 1
        elif (named := _named(sentence, index)) and (
            sentence.has_capital(index) or is_listed_name(word)
        ):
            before = sentence.word(index - 1)
            placed = before in english.BEFORE_A_THING or is_place(sentence.words[index : named.end])
            placed |= before == "to" and sentence.word(index - 2).startswith(("mov", "relocat"))
            if not placed and not (named.doubtful and sentence.is_boundary(named.end)):
                yield Mention(start, named.name)
            index = named.end
        else:
            index += 1
