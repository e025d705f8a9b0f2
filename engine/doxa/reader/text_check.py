"""Checks each claim that a text makes against the beliefs. Nothing is stored."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from doxa.extraction.phrases import PhraseExtractor
from doxa.model.enums import DEFAULT_LEVEL, Reason, Verdict
from doxa.model.extraction import Proposal
from doxa.model.records import Check, Episode, Finding, Proof, TextCheck
from doxa.model.terms import IRI, Term, name_key
from doxa.model.time import DAY, Instant, Precision, moment, parse_instant, parse_time
from doxa.model.vocabulary import ENTITY
from doxa.ontology.lexicon import shared_lexicon
from doxa.reader import judging
from doxa.reader.assertion import MOST_TOKENS, Assertion, asserted
from doxa.reader.hypotheses import Judge, is_verb
from doxa.reader.slots import Slot, slots_for
from doxa.records import questions
from doxa.tenant.snapshot import Access, Snapshot
from doxa.text import dictionary, english
from doxa.text.tokens import tokenized_sentences
from doxa.text.words import words

_FIRST_PERSON, _SECOND_PERSON = ("i", "me", "my"), ("you", "your")
_THIRD_PERSON = ("he", "she", "it", "they", "his", "its", "their")
_BY_SEVERITY = (Verdict.CONSISTENT, Verdict.UNKNOWN, Verdict.CONTRADICTION)
_LENGTHS = {Precision.YEAR: 365 * DAY, Precision.MONTH: 28 * DAY, Precision.DAY: DAY}


@dataclass
class TextChecker:
    access: Access
    layers: Sequence[Access]
    judge: Judge
    speaker: str
    at: Instant | None
    scope: str | None

    def check(self, text: str) -> TextCheck:
        with Snapshot(self.access) as snapshot:
            self._now = snapshot.now if self.at is None else self.at
            self._lexicon = shared_lexicon(snapshot.setup.schema, self.access.owner)
        persons = dict.fromkeys(_FIRST_PERSON, self.speaker) | dict.fromkeys(
            _SECOND_PERSON, self.access.owner
        )
        findings: list[Finding] = []
        topic: str | None = None
        parts = deque(part for each in tokenized_sentences(text) for part in asserted(each))
        while parts:
            tokens = parts.popleft()
            carried = {tokens[0].word: topic} if topic and tokens[0].word in _THIRD_PERSON else {}
            assertion = Assertion(text, tokens, persons | carried, moment(self._now).date())
            slots = self._slots(assertion)
            if parts and len(tokens) < MOST_TOKENS and _ends_inside_a_value(assertion, slots):
                parts.appendleft(tokens + parts.popleft())
                continue
            findings += self._findings(assertion, slots)
            topic = next(
                (slot.subject for slot in slots if slot.named_at), topic if carried else None
            )
        verdicts = (each.check.verdict for each in findings)
        return TextCheck(max(verdicts, key=_BY_SEVERITY.index, default=Verdict.UNKNOWN), findings)

    def _slots(self, assertion: Assertion) -> list[Slot]:
        """Each is read apart, so that no read is held open while the model works."""
        slots: dict[tuple[str, Term], Slot] = {}
        for access in (self.access, *self.layers):
            with Snapshot(access) as snapshot:
                for slot in slots_for(snapshot, assertion, self.scope):
                    slots.setdefault((slot.subject, slot.relation), slot)
        return list(slots.values())

    def _findings(self, assertion: Assertion, slots: list[Slot]) -> Iterator[Finding]:
        read = judging.read(assertion, slots, self.judge)
        yield from (self._of_reading(assertion, each) for each in read)
        covered = {(name_key(each.slot.subject), each.slot.name) for each in read}
        values = {name_key(each.where.text) for each in read}
        for proposal in self._by_phrases(assertion):
            if (name_key(proposal.subject), proposal.relation) not in covered:
                finding = self._of_proposal(assertion, proposal)
                # Words that were read under a relation on record are not also unknown.
                unknown = finding.check.verdict is Verdict.UNKNOWN
                is_read = unknown and name_key(str(proposal.value)) in values
                if not (is_read or _is_cut_short(finding)):
                    yield finding

    def _by_phrases(self, assertion: Assertion) -> list[Proposal]:
        """The ontology's phrases also find what is not on record, and need no model."""
        now = moment(self._now)
        episode = Episode(
            id="",
            text=assertion.premise,
            at=now,
            speaker=None,
            source="user",
            thread=None,
            cues=(),
            result=None,
            caused_by=(),
            recorded_at=now,
            scope=None,
            sensitivity=DEFAULT_LEVEL,
            salience=None,
            pinned=False,
        )
        proposals = PhraseExtractor()(episode, (), self._lexicon)
        return [
            each for each in proposals if each.until is None and self._is_asserted(assertion, each)
        ]

    def _is_asserted(self, assertion: Assertion, proposal: Proposal) -> bool:
        where = judging.located(assertion, str(proposal.value))
        return assertion.asserts(where.first if where else len(assertion.tokens) - 1)

    def _of_proposal(self, assertion: Assertion, proposal: Proposal) -> Finding:
        claim = proposal.subject, proposal.relation, proposal.value
        start = parse_instant(proposal.since, "since")
        at = start if start is not None and start > self._now else self.at
        return _finding(
            assertion, claim, proposal.negated, self._check(claim, proposal.negated, at)
        )

    def _of_reading(self, assertion: Assertion, reading: judging.Reading) -> Finding:
        slot, where, recorded, negated = reading
        value = recorded.given if recorded else where.value
        if (
            not recorded
            and where.form in ("number", "date")
            and isinstance(slot.values[-1].given, IRI)
        ):
            value = str(where.value)  # the relation's values are names, however they look
        claim = (
            slot.subject,
            f"<{slot.relation}>",
            recorded.text
            if recorded and isinstance(value, IRI) and value.startswith(ENTITY)
            else value,
        )
        checks = [self._check(claim, negated, at) for at in self._times(assertion, reading)]
        # A year or a month is a stretch of time, and the claim need only hold in some of it.
        check = (
            min(checks, key=lambda each: _BY_SEVERITY.index(each.verdict))
            if checks
            else _undated(reading)
        )
        return _finding(assertion, (slot.subject, slot.name, claim[2]), negated, check)

    def _times(self, assertion: Assertion, reading: judging.Reading) -> list[Instant | None]:
        """When a claim is said to hold. None is now, and an empty list is an unknown time."""
        slot, where, recorded, _ = reading
        clause = assertion.clause(where.first, where.end)
        future = not english.NOT_YET.isdisjoint(clause)
        changes = is_verb(slot.label) or slot.is_dated
        marked = (
            future
            or not english.NO_LONGER.isdisjoint(clause)
            or " used to " in f" {' '.join(clause)} "
        )
        if slot.timeless or not (marked or (changes and _is_past(clause, slot.label))):
            return [self.at]
        for place, time in assertion.times.items():
            said = time.future if future else time.past
            if said and time.role in ("at", "between") and not place <= where.first < time.end:
                start, precision, _ = parse_time(said, "a date")
                length = _LENGTHS.get(precision, 1)
                return [start, start + length // 2, start + length - 1]
        if recorded and not reading.negated and not future:
            return [self.at if recorded.since is None else recorded.since]
        return []

    def _check(
        self, claim: tuple[object, object, object], negated: bool, at: Instant | None
    ) -> Check:
        asked = questions.Asked(claim, negated, at, None, self.scope)
        return questions.check_in(self.access, self.layers, asked)


def _is_cut_short(finding: Finding) -> bool:
    """Whether a phrase took only some words of the value on record, which is no contradiction."""
    said = set(words(str(finding.value)))
    named = (
        finding.check.reason is Reason.RIVAL
        and finding.check.veto
        and isinstance(finding.value, str)
    )
    return named and any(said < set(words(str(fact.value))) for fact in finding.check.facts)


def _ends_inside_a_value(assertion: Assertion, slots: list[Slot]) -> bool:
    """Whether a sentence's full stop is that of a name on record, as in "Proc. Natl. Acad."."""
    said = assertion.text[slice(*assertion.span)]
    dotted = (value.text for slot in slots for value in slot.values if ". " in value.text)
    return any(
        said.endswith(f" {text[: stop.end() - 1]}")
        for text in dotted
        for stop in re.finditer(r"\. ", text)
    )


def _is_past(clause: list[str], label: str) -> bool:
    """Whether a clause has the past of a label's own verb, or of "be" or "have"."""
    verb = label.split()[0]
    if dictionary.is_past(verb) or verb == "was":
        return False
    for before, word in zip(["", *clause], clause, strict=False):
        same_verb = dictionary.is_past(word) and dictionary.stem(word) == dictionary.stem(verb)
        if word in ("was", "were", "had", "did") or (
            same_verb and before not in english.AUXILIARIES
        ):
            return True
    return False


def _undated(reading: judging.Reading) -> Check:
    why = "the text speaks of another time, and does not say which"
    statement = f"It is unknown whether {reading.sentence[:-1]}: {why}"
    return Check(Verdict.UNKNOWN, Reason.UNDATED, Proof(statement))


def _finding(
    assertion: Assertion, claim: tuple[str, str, Any], negated: bool, check: Check
) -> Finding:
    start, end = assertion.span
    return Finding(assertion.text[start:end], start, end, *claim, negated, check)
