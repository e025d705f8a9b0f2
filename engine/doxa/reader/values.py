"""The spans of a clause that might be values of a relation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum

from doxa.extraction import literals
from doxa.extraction.matching import is_passing_remark
from doxa.extraction.names import is_place
from doxa.extraction.parts import Part
from doxa.extraction.values import NAME_KINDS, Value, read_value
from doxa.reader.cues import Cues, stems_of
from doxa.reader.objects import Objects
from doxa.text import english
from doxa.text.dictionary import is_gerund, is_past, singular, stem, tag
from doxa.text.similar_names import is_listed_place

_LONGEST_PERSON, _LONGEST_FRAGMENT = 3, 4
_UNMISTAKABLE = ("email", "phone", "address")
_DETERMINERS = english.ARTICLES | english.POSSESSIVES | english.INCIDENTAL_ADJECTIVES
_PLACING = ("to", "at", "for", "with", "from", "in")


class Rank(IntEnum):
    """How plainly a clause points to a relation."""

    OWN = 0
    """By a word of its label, or one of its nouns."""
    NEAR = 1
    """By a word of its other labels or its phrases."""
    VALUE = 2
    """Only by the value: one that it lists, or that stands where its values do."""
    NONE = 3


class Values:
    def __init__(self, part: Part) -> None:
        self._part, self._sentence = part, part.sentence
        self._singulars = set(map(singular, part.words))
        self._names = [start for start, _ in part.names]

    def rank(self, cues: Cues) -> Rank:
        stems = self._part.stems
        return Rank.OWN if cues.own & stems else Rank.NEAR if cues.near & stems else Rank.NONE

    def of(self, cues: Cues, *, regardless: bool = False) -> Iterator[tuple[Value, Rank]]:
        """None overlaps another. With `regardless`, the clause need not point to the relation."""
        rank, taken = self.rank(cues), set[int]()
        for kind in cues.relation.kinds:
            for value in (*self._of_kind(cues, kind, rank, regardless), *self._listed(cues, kind)):
                places = range(value.start, value.end)
                if places and taken.isdisjoint(places) and not self._is_barred(cues, value):
                    taken.update(places)
                    telling = value.definite and not (cues.implied or cues.relation.plain)
                    yield value, min(rank, Rank.VALUE) if telling else rank

    def rivals(self, cues: Cues) -> Iterator[Value]:
        """Those of `of`, and any name that a move could be to."""
        yield from (value for value, _ in self.of(cues))
        for kind in {"place", "organisation"}.intersection(cues.relation.kinds):
            for value in self._read(cues, kind, self._names):
                is_town = is_listed_place(str(value.value))
                placed = self._sentence.word(value.start - 1) in ("at", "to")
                fits = is_town if kind == "place" else placed and not is_town
                if fits and not self._follows_an_object(cues, value):
                    yield value

    def topic(self, cues: Cues, *, personal: bool) -> Value | None:
        found = Objects(self._part, cues, cues.relation.kinds[0]).topic(personal=personal)
        return found if found and not self._is_barred(cues, found) else None

    def _of_kind(self, cues: Cues, kind: str, rank: Rank, regardless: bool) -> Iterator[Value]:
        part = self._part
        if kind in NAME_KINDS:
            found = self._read(cues, kind, self._names)
            yield from (each for each in found if regardless or self._is_placed(cues, each, rank))
        elif kind in literals.KINDS:
            if regardless or rank <= Rank.NEAR or kind in _UNMISTAKABLE:
                yield from self._read(cues, kind, range(part.start, part.end))
        elif kind not in ("known", "field"):
            if regardless or (cues.relation.plain and rank <= Rank.NEAR):
                yield from self._read(cues, "name", self._names)
            if regardless or rank is Rank.OWN or cues.implied:
                yield from Objects(part, cues, kind)

    def _listed(self, cues: Cues, kind: str) -> Iterator[Value]:
        """The relation's known values, wherever they stand."""
        if not (cues.lists_values and cues.relation.known.meets(self._singulars)):
            return
        word, everywhere = self._sentence.word, range(self._part.start, self._part.end)
        for each in self._read(cues, "field" if kind == "field" else "known", everywhere):
            # Where a name is wanted, "my team" does not say which.
            bare = each.end == each.start + 1 or tag(word(each.start)) == "JJ"
            bare &= word(each.start - 1) in _DETERMINERS or tag(word(each.start - 1)) == "JJ"
            if self._is_whole(each) and not (bare and kind in NAME_KINDS - {"person"}):
                yield each

    def _read(self, cues: Cues, kind: str, starts: Iterable[int]) -> Iterator[Value]:
        sentence, known, limit = self._sentence, cues.relation.known, self._part.end
        found = (
            read_value(sentence, at, kind, known, limit, timeless=cues.timeless) for at in starts
        )
        return filter(None, found)

    def _is_whole(self, value: Value) -> bool:
        """Not so "apnea" in "sleep apnea", nor "beagle" in "my beagle Waffles"."""
        sentence, verb = self._sentence, self._part.verb
        before, following = sentence.word(value.start - 1), sentence.word(value.end)
        after = value.end + (following == ",")
        named = sentence.is_capitalised(after) and sentence.is_content(after)
        if sentence.word(after) in english.NAMING or (
            named and not sentence.has_capital(value.start)
        ):
            return False
        noun_follows = tag(following) in ("NN", "NNS", "VB", "VBG") and not is_past(following)
        if following in _DETERMINERS or (noun_follows and sentence.is_content(value.end)):
            return False
        governed = is_past(before) or is_gerund(before) or (verb and verb.end == value.start)
        return bool(governed or tag(before) == "JJ" or not sentence.is_content(value.start - 1))

    def _is_barred(self, cues: Cues, value: Value) -> bool:
        sentence = self._sentence
        said, before = sentence.words[value.start : value.end], sentence.word(value.start - 1)
        barred = cues.relation.barred.head(said)
        named = barred < len(said) and (sentence.is_capitalised(value.end - 1) or "'s" in said)
        if (barred and not named) or cues.own.issuperset(map(stem, said)):
            return True
        # "My dentist" is somebody else, and so is whoever a caption names.
        another = before in english.POSSESSIVES or not self._is_predicated()
        if cues.describes and another:
            return True
        if before == "like" and not (self._part.verb and self._part.verb.end == value.start):
            return True  # a comparison
        if cues.implied and singular(said[-1]) in english.COMPANY and not value.definite:
            return True
        in_view = before in ("that", "this", "those", "these")
        in_view |= not {"you", "your"}.isdisjoint(sentence.words[self._part.start : value.start])
        return in_view or is_passing_remark(sentence, cues.relation, value)

    def _is_predicated(self) -> bool:
        part = self._part
        return part.verb is not None or (
            not part.stated and part.end - part.start <= _LONGEST_FRAGMENT
        )

    def _is_placed(self, cues: Cues, value: Value, rank: Rank) -> bool:
        """Whether a name stands where the relation's values do: "at Wise", for "works at"."""
        sentence, kinds, own = self._sentence, cues.relation.kinds, rank is Rank.OWN
        before = sentence.word(value.start - 1 - (sentence.word(value.start - 1) == "the"))
        following = sentence.word(value.end)
        if tag(following) in ("NN", "NNS") and sentence.is_content(value.end):
            return own and stem(following) in cues.near and "person" not in kinds
        if "person" in kinds:
            return self._is_person(value) and (
                own and before == cues.preposition
                if before in english.PREPOSITIONS
                else self._has_noun(cues)
            )
        if self._follows_an_object(cues, value):
            return False
        is_town = before in english.PREPOSITIONS and is_listed_place(str(value.value))
        if is_town and "organisation" in kinds:
            return own and before == cues.preposition
        changeable = cues.functional and not cues.timeless
        if "place" in kinds and (is_town or is_place(sentence.words[value.start : value.end])):
            return rank <= Rank.NEAR or (changeable and before == "in")
        if before == cues.preposition:
            return rank <= Rank.NEAR or (changeable and "organisation" in kinds)
        if own:
            return not cues.preposition or before in _PLACING or stem(following) in cues.own
        return rank is Rank.NEAR and changeable and before in _PLACING

    def _follows_an_object(self, cues: Cues, value: Value) -> bool:
        """As in "we moved the wedding to Jeju", where it is the wedding that is placed."""
        verb, word = self._part.verb, self._sentence.word
        if not (verb and cues.functional and word(verb.end) in ("the", "a", "an")):
            return False
        between = stems_of(self._sentence.words[verb.end : value.start])
        return verb.stem in cues.near and bool(between) and between.isdisjoint(cues.near)

    def _is_person(self, value: Value) -> bool:
        return value.end - value.start <= _LONGEST_PERSON and self._sentence.has_capital(
            value.start
        )

    def _has_noun(self, cues: Cues) -> bool:
        """As a common noun, and not as a word of some name."""
        sentence = self._sentence
        return any(
            sentence.word(at) in cues.nouns
            and (not sentence.is_capitalised(at) or sentence.tokens[at].text.isupper())
            for at in range(self._part.start, self._part.end)
        )
