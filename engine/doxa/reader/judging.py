"""Decides which claims an assertion makes about the slots on record.

The values on record that it has are tried first. Each other candidate then goes to the one-valued
slot that it fits best. The model only says what the assertion implies: the graph rules on that.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from doxa.model.terms import name_key
from doxa.reader.assertion import Assertion
from doxa.reader.candidates import Candidate, Form, candidates
from doxa.reader.hypotheses import Judge, hypothesis, is_verb
from doxa.reader.slots import Slot, Value
from doxa.reader.ties import is_tied, needs_a_tie
from doxa.text import dictionary, english
from doxa.text.similar_names import is_listed_place
from doxa.text.words import terms, words

# A value on record is confirmed more readily than a new one is read, since only that can veto.
_CONFIRMED, _READ = 0.5, 0.8
_MOST_PAIRS, _PAIRS_FOR_GUARDS = 18, 3
_PROPER_KINDS = ("place", "person", "organisation", "name")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")


class Reading(NamedTuple):
    slot: Slot
    where: Candidate
    recorded: Value | None
    """The value on record that the candidate is, if any."""
    negated: bool = False

    @property
    def sentence(self) -> str:
        return hypothesis(self.slot.subject, self.slot.label, self.where.text, self.negated)


def read(assertion: Assertion, slots: list[Slot], judge: Judge) -> list[Reading]:
    def judged(readings: list[Reading]) -> list[tuple[float, Reading]]:
        scores = judge([(assertion.premise, each.sentence) for each in readings])
        return sorted(zip(scores, readings, strict=True), key=lambda each: -each[0])

    spans = [each for each in candidates(assertion) if assertion.asserts(each.first)]
    on_record = [each for slot in slots for each in _on_record(assertion, slot, spans)]
    on_record = sorted(on_record, key=lambda each: -_promise(assertion, each))[:_MOST_PAIRS]
    found = [each for score, each in judged(on_record) if score >= _CONFIRMED]
    settled = {id(each.slot) for each in found if not each.negated}
    free = [
        span
        for span in spans
        if not any(span.overlaps(each.where) for each in found)
        and not any(slot.wording.issuperset(terms(span.text)) for slot in slots)
    ]
    others = [
        Reading(slot, span, None, _is_denied(assertion, span))
        for slot in slots
        if id(slot) not in settled or not slot.functional
        for span in free
        if _may_fill(assertion, slot, span) and not _is_explained(slot, span, slots)
    ]
    others.sort(key=lambda each: -_promise(assertion, each))
    room = max(0, _MOST_PAIRS - _PAIRS_FOR_GUARDS - len(on_record))
    new = _best_fits([each for score, each in judged(others[:room]) if score >= _READ])
    return found + [each for each in new if not _restates(assertion, each, judge)]


def _on_record(assertion: Assertion, slot: Slot, spans: list[Candidate]) -> Iterator[Reading]:
    for value in slot.values:
        # In a number the punctuation counts: 1.5 is not 15.
        where = None if _PLAIN_NUMBER.fullmatch(value.text) else located(assertion, value.text)
        where = where or next((span for span in spans if _means(span, value)), None)
        if where and assertion.asserts(where.first) and not _is_subject(slot, where):
            yield Reading(slot, where, value, _is_denied(assertion, where))


def located(assertion: Assertion, text: str) -> Candidate | None:
    """Where an assertion has a value's words, whatever the punctuation between them."""
    wanted = "".join(words(text))
    folded = assertion.folded
    for first in (place for place, each in enumerate(folded) if each and wanted.startswith(each)):
        so_far = ""
        for end in range(first, len(folded)):
            if (so_far := so_far + folded[end]) == wanted:
                return Candidate(first, end + 1, "name", assertion.said(first, end + 1), text)
            if not wanted.startswith(so_far):
                break
    return None


def _means(span: Candidate, value: Value) -> bool:
    if span.form == "number" or (span.form == "date" and str(span.value).isdigit()):
        return bool(_PLAIN_NUMBER.fullmatch(value.text)) and Decimal(value.text) == Decimal(
            str(span.value)
        )
    if span.form == "date":
        return value.text.startswith(str(span.value))
    return terms(span.text) == terms(value.text) != []


def _is_subject(slot: Slot, span: Candidate) -> bool:
    return (
        slot.named_at is not None
        and span.first < slot.named_at[1]
        and slot.named_at[0] < span.end
        and span.end - span.first >= slot.named_at[1] - slot.named_at[0]
    )


def _is_denied(assertion: Assertion, span: Candidate) -> bool:
    return not english.NEGATING.isdisjoint(assertion.lead_in(span.first))


def _is_explained(slot: Slot, span: Candidate, slots: list[Slot]) -> bool:
    """Whether a fact on record already links the two, the other way round."""
    theirs = (value for each in slots if _covers(each.named_at, span) for value in each.values)
    return any(name_key(value.text) == name_key(slot.subject) for value in theirs)


def _covers(place: tuple[int, int] | None, span: Candidate) -> bool:
    return place is not None and span.first < place[1] and place[0] < span.end


def _may_fill(assertion: Assertion, slot: Slot, span: Candidate) -> bool:
    """Whether a candidate is the kind of value that a slot takes."""
    if _covers(slot.named_at, span):
        return False
    if all(_is_figure(each.text) for each in slot.values) and not _is_figure(str(span.value)):
        return False
    link = assertion.words[span.first - 1] if span.first else ""
    if link in english.DISTANCING and is_verb(slot.label) and link not in slot.label.split():
        return False
    if not slot.wording & assertion.terms and not _may_be_implied(assertion, slot, span):
        return False
    if needs_a_tie(slot) and not is_tied(assertion, slot, span):
        return False
    if span.form == "words" and any(kind in slot.kinds for kind in _PROPER_KINDS):
        return False
    return any(span.form in _forms_like(value.text) for value in slot.values)


def _may_be_implied(assertion: Assertion, slot: Slot, span: Candidate) -> bool:
    """Whether a value may fill a slot that the assertion has no word for.

    The model accepts almost any noun that stands near the subject, so this takes a whole name.
    """
    if not slot.functional or span.form == "words":
        return False
    following = assertion.words[span.end : span.end + 1]
    modifies = any(dictionary.tag(word) in ("NN", "NNS") for word in following)
    return bool(slot.kinds) or span.form != "name" or not (modifies or len(span.text) < 3)


def _is_figure(text: str) -> bool:
    """Whether a value is a number, a date or a code: it has more digits than letters."""
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def is_like(said: str, known: str) -> bool:
    """Whether words can be a value of the kind on record: "a Vim fork" is no name."""
    last = said.rpartition(" ")[2]
    is_description = last.isalpha() and last.islower() and not is_listed_place(said)
    return not (is_description and known[:1].isupper() and "words" not in _forms_like(known))


def _forms_like(value: str) -> tuple[Form, ...]:
    if _ISO_DATE.match(value) or _PLAIN_NUMBER.fullmatch(value):
        return ("date",) if _ISO_DATE.match(value) else ("number", "date")
    ordinary = all(dictionary.tag(word) for word in words(value)) and value[1:].islower()
    if any(map(str.isdigit, value)):
        return "name", "number", "date"
    return ("name", "words") if ordinary else ("name",)


def _promise(assertion: Assertion, reading: Reading) -> float:
    """Which pairs to try first: those whose relation is spoken of, and just before the value."""
    slot, span = reading.slot, reading.where
    near = set(terms(" ".join(assertion.words[max(0, span.first - 4) : span.end + 3])))
    worded = 2 * bool(slot.wording & near) + bool(slot.wording & assertion.terms)
    return worded + slot.functional + (span.form != "words")


def _best_fits(ranked: list[Reading]) -> list[Reading]:
    """Each candidate goes to one slot, and each one-valued slot takes one candidate."""
    chosen: list[Reading] = []
    for each in ranked:
        taken = (
            c.where == each.where or (c.slot is each.slot and c.slot.functional) for c in chosen
        )
        if not any(taken):
            chosen.append(each)
    return chosen


def _restates(assertion: Assertion, reading: Reading, judge: Judge) -> bool:
    """Whether the assertion says the latest value on record in other words, or in part."""
    slot, said = reading.slot, set(terms(reading.where.text))
    if reading.negated or not slot.functional:
        return False
    known = slot.values[-1].text
    if _is_figure(reading.where.text):
        # The model tells figures apart badly.
        figure = str(reading.where.value)
        parts = map(Decimal, re.findall(r"(?<![\d.])-?\d+(?:\.\d+)?", known))
        return bool(_PLAIN_NUMBER.fullmatch(figure)) and Decimal(figure) in parts
    shared = said & set(terms(known))
    if shared and (
        reading.where.form == "words" or (reading.where.form == "name" and shared == said)
    ):
        return True
    return (
        judge([(assertion.premise, hypothesis(slot.subject, slot.label, known))])[0] >= _CONFIRMED
    )
