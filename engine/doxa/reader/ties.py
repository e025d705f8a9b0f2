"""Whether grammar ties a value to a subject through one of a relation's own words.

The model accepts "you work at Oslo" of almost any sentence that has both "you" and "Oslo". That
will do to confirm a fact, but not to veto a reply.
"""

from __future__ import annotations

from doxa.reader.assertion import Assertion
from doxa.reader.candidates import Candidate
from doxa.reader.slots import Slot
from doxa.text import dictionary, english
from doxa.text.similar_names import is_listed_place
from doxa.text.words import terms

_EQUATING = frozenset({",", ":", "—", "(", "is", "are", "was", "be", "called", "named"})
_BEFORE_A_HEAD = frozenset(
    "current present new own main being having been used to longer someone who which".split()
)
_BEFORE_A_ROLE = frozenset({*english.ARTICLES, "is", "are", "am", "'s", "on"})
_ABOUT_A_VERB = english.ADVERBS | english.NEGATING
_AFTER_A_MODIFIER = ("NN", "NNS", "JJ", "VBN", "VBD")
_OPENING = frozenset({"", ",", ";", "—", "as", "since", "and", "but", "so"})


def needs_a_tie(slot: Slot) -> bool:
    """A text that names its subject may paraphrase a relation of which only the label is known."""
    return bool(slot.kinds) or slot.is_addressed


def is_tied(assertion: Assertion, slot: Slot, span: Candidate) -> bool:
    ties = _Ties(assertion, slot)
    return is_of_the_kind(assertion, slot, span) and (
        ties.from_before(span) or ties.from_after(span)
    )


def is_of_the_kind(assertion: Assertion, slot: Slot, span: Candidate) -> bool:
    """Not so "demanding" of a job, nor "the Maritimes", which may be any region, of a town."""
    if span.form == "words":
        return dictionary.tag(assertion.words[span.end - 1]) not in ("JJ", "VBG")
    is_region = "place" in slot.kinds and assertion.words[span.first - 1 : span.first] == ["the"]
    return not is_region or is_listed_place(span.text)


class _Ties:
    def __init__(self, assertion: Assertion, slot: Slot) -> None:
        self._assertion, self._slot = assertion, slot

    def from_before(self, span: Candidate) -> bool:
        """As in "you live in Oslo", "your boss, Ana" and "the lead of Heron is Ana"."""
        link = self._skip(span.first - 1, -1, english.ARTICLES)
        preposition = self._word(link) if self._word(link) in english.PREPOSITIONS else ""
        modifies = dictionary.tag(self._word(span.end)) in _AFTER_A_MODIFIER
        if modifies and self._word(link) in ("is", "are"):
            return False  # "your bank is FSCS protected"
        head = self._skip(link - bool(preposition), -1, _EQUATING | _ABOUT_A_VERB)
        if self._is_subject(head) and self._slot.named_at and not preposition:
            before = self._slot.named_at[0] - 1
            return self._word(before) in ("of", "for") and self._heads(before - 1, "")
        is_owned = self._word(self._skip(head - 1, -1, _BEFORE_A_HEAD)) in ("your", "my", "'s")
        if is_owned and preposition and self._assertion.looks_back(head):
            return False
        # A date takes the preposition of its own precision.
        taken = None if span.form in ("date", "number") else preposition
        if self._is_subject(head - 1) and not is_owned and not any(e for _, e in self._slot.frames):
            taken = None  # so does a noun that is used as a verb: "you bank with"
        return self._heads(head, taken) and self._is_the_subjects(head)

    def from_after(self, span: Candidate) -> bool:
        """As in "Ana is your boss", "Tern employs you" and "as a Tern employee"."""
        place = self._skip(span.end, 1, _EQUATING)
        if self._is_subject(place):
            if place == span.end and span.form != "name":
                return False  # "you made Oslo your home" names it, and "I hope your job" does not
            owned = self._skip(place + 1, 1, _BEFORE_A_HEAD | {"'s"})
            has = self._word(place) in ("your", "my") or self._word(place + 1) == "'s"
            owned = self._end_of_wording(owned)
            # "Unlike Tern, your bank has ..." sets nothing beside "Tern".
            is_closed = self._word(span.end) != "," or not self._word(owned + 1).isalpha()
            return has and is_closed and self._heads(owned, "") and not self._modifies(owned)
        head = self._end_of_wording(span.end)
        if not self._heads(head, None) or self._modifies(head):
            return False
        before = self._skip(span.first - 1, -1, _BEFORE_A_ROLE)
        if self._word(before) in ("your", "my") and self._slot.kinds:
            # "Your Oslo home" says where it is, but "your Python job" does not say what it is.
            return "place" in self._slot.kinds and is_listed_place(span.text)
        return (
            self._is_subject(head + 1)
            or self._is_subject(before)
            or (self._word(before) == "as" and self._slot.is_addressed)
        )

    def _end_of_wording(self, place: int) -> int:
        """The last of a run of the relation's words, as in "account manager"."""
        while self._is_worded(place) and self._is_worded(place + 1):
            place += 1
        return place

    def _is_worded(self, place: int) -> bool:
        said = terms(self._word(place))
        return bool(said) and self._slot.wording.issuperset(said)

    def _heads(self, place: int, preposition: str | None) -> bool:
        """Whether the relation has that word with that preposition. None stands for any."""
        frames = self._slot.frames
        taken = {each for head, each in frames if [head] == terms(self._word(place))}
        # A noun takes the verbs' prepositions too: "your home in Oslo".
        taken |= {each for _, each in frames if "" in taken}
        return bool(taken) if preposition is None else preposition in taken

    def _is_the_subjects(self, head: int) -> bool:
        place = head - 1
        while not self._is_subject(place) and self._may_come_between(place):
            place -= 1
        if self._is_subject(place):
            return True
        # "Living in Oslo, you ..." has its subject later.
        word = self._word(head)
        dangles = word.endswith(("ing", "ed")) or dictionary.tag(word) == "VBN"
        opens = self._word(place) in _OPENING or self._word(place + 1) == ","
        return dangles and opens and self._slot.is_addressed

    def _may_come_between(self, place: int) -> bool:
        slight = _BEFORE_A_HEAD | _ABOUT_A_VERB | english.AUXILIARIES | {"'s", ","}
        return self._word(place) in slight or self._is_worded(place)

    def _modifies(self, place: int) -> bool:
        """As "home" does in "home visits"."""
        return dictionary.tag(self._word(place + 1)) in ("NN", "NNS")

    def _is_subject(self, place: int) -> bool:
        if named := self._slot.named_at:
            return named[0] <= place < named[1]
        return self._assertion.persons.get(self._word(place)) == self._slot.subject

    def _skip(self, place: int, step: int, words: frozenset[str]) -> int:
        while self._word(place) in words:
            place += step
        return place

    def _word(self, place: int) -> str:
        words = self._assertion.words
        return words[place] if 0 <= place < len(words) else ""
