"""Walks the tree of phrases along a sentence, passing over what English lets a speaker add."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from doxa.extraction.patterns import ANYTHING, Node, Phrase, Slot
from doxa.extraction.relations import Relation
from doxa.extraction.sentence import Sentence
from doxa.extraction.subjects import Subject, SubjectFinder
from doxa.extraction.values import (
    Value,
    WordList,
    after_determiners,
    noun_phrase_end,
    read_value,
)
from doxa.extraction.verbs import BE, HAVE, Verb, verbs_at
from doxa.text import english
from doxa.text.dictionary import can_be_verb, is_gerund, is_past, singular, stem, tag

_NOTHING_KNOWN = WordList(())
_FURTHEST_WORD = 6
_LONGEST_LIST = 20


@dataclass(frozen=True)
class Progress:
    """What has been read so far."""

    subject: Subject | None = None
    verb: Verb | None = None
    values: tuple[Value, ...] = ()
    excepted: tuple[Value, ...] = ()
    """The values after "but not"."""
    none: bool = False
    """Whether "no" stood before the value."""


@dataclass(frozen=True)
class Match:
    phrase: Phrase
    read: Progress
    end: int


class Matcher:
    def __init__(self, sentence: Sentence, subjects: SubjectFinder) -> None:
        self._sentence, self._subjects = sentence, subjects
        self._verbs: dict[int, list[Verb]] = {}
        self._present: dict[Relation, bool] = {}
        self._keys = {ANYTHING, *map(singular, sentence.words), *map(stem, sentence.words)}
        self._keys |= {BE, HAVE}

    def verbs(self, index: int) -> list[Verb]:
        if index not in self._verbs:
            self._verbs[index] = verbs_at(self._sentence, index)
        return self._verbs[index]

    def walk(self, node: Node, index: int, read: Progress) -> Iterator[Match]:
        sentence = self._sentence
        for phrase in node.phrases:
            valued = read if read.values else replace(read, values=(Value("", index, index),))
            yield Match(phrase, valued, index)
        if node.words:
            for place in self._word_places(index):
                if child := node.words.get(singular(sentence.word(place))):
                    yield from self.walk(child, place + 1, read)
        if node.verbs:
            for verb in self.verbs(index):
                if child := node.verbs.get(verb.stem):
                    yield from self.walk(child, verb.end, replace(read, verb=verb))
        for slot, child in node.slots.items():
            if not self._keys.isdisjoint(child.anchors) and self._may_fill(slot):
                for end, further in self._fill(slot, child, index, read):
                    yield from self.walk(child, end, further)

    def _word_places(self, index: int) -> Iterator[int]:
        """Here, and past each adverb, article or incidental adjective."""
        sentence = self._sentence
        while index < len(sentence):
            yield index
            word = sentence.word(index)
            after = max(sentence.after_adverb(index), after_determiners(sentence, index))
            if after > index + 1 and word in english.ARTICLES:
                yield index + 1
            if after == index:
                pair = sentence.words[max(0, index - (word == "old")) :][:2]
                aged = word.endswith("-old") or pair in (["year", "old"], ["month", "old"])
                if not (aged or word in english.INCIDENTAL_ADJECTIVES or word in ("back", "over")):
                    return
            index = max(after, index + 1)

    def _may_fill(self, slot: Slot) -> bool:
        if slot.relation is None or slot.kinds != ("known",):
            return True
        if slot.relation not in self._present:
            self._present[slot.relation] = slot.relation.known.meets(self._keys)
        return self._present[slot.relation]

    def _fill(
        self, slot: Slot, child: Node, index: int, read: Progress
    ) -> Iterator[tuple[int, Progress]]:
        sentence = self._sentence
        if slot.role == "owner":
            for owner in self._subjects.owners(sentence, index):
                yield owner.end, replace(read, subject=owner)
            return
        if slot.role == "subject":
            if subject := self._subjects.subject(sentence, index):
                yield past_aside(sentence, subject.end), replace(read, subject=subject)
            return
        literal = "date" in slot.kinds
        start = index if literal and index in sentence.times else sentence.after_adverbs(index)
        if sentence.word(start) in ("lot", "bit", "of"):
            start = index
        none = slot.role == "value" and sentence.word(start) == "no" and read.verb is not None
        start += none
        # A word that the phrase goes on with may look like part of the value: "nut allergy".
        limits = [
            place
            for place in range(start + 1, min(start + _FURTHEST_WORD, len(sentence)))
            if singular(sentence.word(place)) in child.words
        ]
        ends = set()
        for limit in (*limits, len(sentence)):
            value = self._value(slot, start, limit)
            if value is None or value.end in ends:
                continue
            ends.add(value.end)
            if slot.role == "other":
                yield value.end, read
                continue
            listed = self._listed(slot, value, limit, read)
            end = listed[-1].end
            excepted = self._excepted(slot, end)
            yield end, replace(read, values=listed, excepted=excepted, none=none)

    def _value(self, slot: Slot, index: int, limit: int) -> Value | None:
        sentence, relation = self._sentence, slot.relation
        if not slot.kinds:
            return _anything(sentence, index, limit)
        for kind in slot.kinds:
            value = read_value(
                sentence,
                index,
                kind,
                relation.known if relation else _NOTHING_KNOWN,
                limit,
                timeless=bool(relation and relation.wording.timeless),
            )
            if value is None:
                continue
            said = sentence.words[value.start : value.end]
            if relation and is_passing_remark(sentence, relation, value):
                return None
            barred = relation.barred.head(said) if relation and said else 0
            # A name may end in a barred word: "Sunday Times", "Bright Home".
            named = barred < len(said) and (sentence.is_capitalised(value.end - 1) or "'s" in said)
            return None if barred and not named else value
        return None

    def _listed(self, slot: Slot, first: Value, limit: int, read: Progress) -> tuple[Value, ...]:
        """The value, with those that commas and a conjunction join to it."""
        sentence, items, settled = self._sentence, [first], 1
        if slot.relation is None or slot.relation.wording.functional:
            return (first,)
        before = sentence.word(first.start - 1 - (sentence.word(first.start - 1) == ","))
        if read.verb is None and before in english.PEOPLE:
            return (first,)
        while len(items) < _LONGEST_LIST:
            index = items[-1].end + (sentence.word(items[-1].end) == ",")
            joined = sentence.word(index) in ("and", "or", "nor", "&", "plus")
            index = sentence.after_adverbs(index + joined)
            if index == items[-1].end or not (joined or sentence.word(items[-1].end) == ","):
                break
            item = self._value(slot, index, limit)
            if item is None or not (item.end == limit or sentence.is_boundary(item.end)):
                break
            if self._is_clause(index, item, first):
                break
            items.append(item)
            if joined or (len(items) > 2 and sentence.word(item.end) in ("", ".", "!")):
                settled = len(items)
        return tuple(items[:settled])

    def _is_clause(self, index: int, item: Value, first: Value) -> bool:
        """Whether what looks like the next item is "work at ..." or "Sam loves it"."""
        sentence = self._sentence
        word, following = sentence.word(index), sentence.word(item.end)
        if following in english.PRONOUNS | english.POSSESSIVES | english.POINTERS - {"every"}:
            return following != "i"
        after = sentence.word(sentence.after_adverbs(item.end))
        if after in english.AUXILIARIES or tag(after) in ("VBZ", "VBD", "VBP"):
            return True
        if item.definite or sentence.word(first.start - 1) == "to":
            return not item.definite and word in english.STATIVE_VERBS
        if any(tag(each) == "VBZ" for each in sentence.words[index + 1 : item.end - 1]):
            return True
        if is_gerund(word):
            return word in english.LINKING_PARTICIPLES and following in english.PREPOSITIONS
        verbal = tag(word).startswith("VB") or singular(word) in english.STATIVE_VERBS
        governs = following in english.PREPOSITIONS and item.end == index + 1
        governs &= item.end not in sentence.times and tag(word) != "NNS"
        takes_object = item.end > index + 1 and singular(word) in english.NOUNS_OR_VERBS
        verbal &= not (is_past(word) and tag(word) == "VBN" and item.end > index + 1)
        return verbal or takes_object or (governs and (can_be_verb(word) or tag(word) == "JJ"))

    def _excepted(self, slot: Slot, index: int) -> tuple[Value, ...]:
        sentence = self._sentence
        index = sentence.after_adverbs(index)
        after = index + (sentence.word(index) in (",", "—"))
        after += sentence.word(after) in ("but", "just")
        if after == index or sentence.word(after) not in ("not", "no", "never"):
            return ()
        value = self._value(slot, after + 1, len(sentence))
        closed = value and not sentence.word(value.end)[:1].isalnum()
        return (value,) if value and closed and sentence.is_boundary(value.end) else ()


def is_passing_remark(sentence: Sentence, relation: Relation, value: Value) -> bool:
    """A remark such as "I love the tattoo" is about one thing in view, not a lasting taste."""
    if value.definite or not relation.habitual or sentence.word(value.start - 1) != "the":
        return False
    if any(
        sentence.has_capital(at) or sentence.word(at)[0].isdigit()
        for at in range(value.start, value.end)
    ):
        return False
    return not relation.known.head(sentence.words[value.start : value.end])


def past_aside(sentence: Sentence, index: int) -> int:
    """The place after ", my sister," or "(my sister)" that stands between subject and verb."""
    opener = sentence.word(index)
    if opener in (",", "(") and sentence.word(index + 1) in ("my", "our", "a", "an", "who", "the"):
        closer = ")" if opener == "(" else ","
        for place in range(index + 2, min(index + 12, len(sentence))):
            if sentence.word(place) == closer:
                return place + 1
    return index


def _anything(sentence: Sentence, index: int, limit: int) -> Value | None:
    start = after_determiners(sentence, index + (sentence.word(index) in english.POSSESSIVES))
    end = noun_phrase_end(sentence, start, limit)
    if end > start and sentence.word(end) == "of" and end + 1 < limit:
        end = max(end, noun_phrase_end(sentence, end + 1, limit))
    end += end > start and sentence.word(end) == "'s" and sentence.is_boundary(end + 1)
    return Value("", start, end) if end > start else None
