"""Checks each claim that a text makes against the beliefs. Nothing is stored."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from doxa.extraction.phrases import PhraseExtractor
from doxa.model.enums import DEFAULT_LEVEL, Reason, Verdict
from doxa.model.extraction import Proposal
from doxa.model.records import Check, Episode, Finding, Proof, TextCheck
from doxa.model.terms import IRI, Term, name_key
from doxa.model.time import Instant, moment, parse_instant
from doxa.model.vocabulary import ENTITY
from doxa.ontology.lexicon import shared_lexicon
from doxa.reader import judging
from doxa.reader.assertion import MOST_TOKENS, Assertion, asserted
from doxa.reader.cues import cues_of
from doxa.reader.hypotheses import Judge, sentence_about
from doxa.reader.presupposed import presupposed
from doxa.reader.slots import Slot, slots_for
from doxa.reader.tense import times_of
from doxa.reader.ties import is_of_the_kind, is_tied, needs_a_tie
from doxa.records import questions
from doxa.tenant.snapshot import Access, Snapshot
from doxa.text import english
from doxa.text.tokens import tokenized_sentences
from doxa.text.words import words

_FIRST_PERSON, _SECOND_PERSON = ("i", "me", "my"), ("you", "your")
_THIRD_PERSON = ("he", "she", "it", "they", "his", "its", "their")
_BY_SEVERITY = (Verdict.CONSISTENT, Verdict.UNKNOWN, Verdict.CONTRADICTION)
_ENTAILED = 0.5
_COMMON_NOUN = re.compile(r"[a-z -]+")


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
        sentences = list(tokenized_sentences(text))
        parts = deque(part for each in sentences for part in asserted(each))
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
        for tokens in sentences:
            sentence = Assertion(text, tokens[:MOST_TOKENS], persons, moment(self._now).date())
            findings = _merged(findings, self._taken_for_granted(sentence))
        findings = sorted(map(self._unless_synonymous, findings), key=lambda each: each.start)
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
        read = []
        for reading in judging.read(assertion, slots, self.judge):
            slot, finding = reading.slot, self._of_reading(assertion, reading)
            is_loose = needs_a_tie(slot) and not is_tied(assertion, slot, reading.where)
            if not ((finding.check.veto and is_loose) or _is_misread(finding)):
                read.append(reading)
                yield finding
        covered = {(name_key(each.slot.subject), each.slot.name) for each in read}
        values = {name_key(each.where.text) for each in read}
        for proposal in self._by_phrases(assertion.as_said_by(self.access.owner)):
            is_covered = (name_key(proposal.subject), proposal.relation) in covered
            if not is_covered and _is_meant(assertion, slots, proposal):
                finding = self._of_proposal(assertion, proposal)
                # Words that were read under a relation on record are not also unknown.
                unknown = finding.check.verdict is Verdict.UNKNOWN
                is_read = unknown and name_key(str(proposal.value)) in values
                if not (is_read or _is_misread(finding)):
                    yield finding

    def _taken_for_granted(self, sentence: Assertion) -> Iterator[Finding]:
        for plain in dict.fromkeys(presupposed(sentence)):
            for proposal in self._by_phrases(plain):
                if not _is_misread(finding := self._of_proposal(sentence, proposal)):
                    yield finding

    def _unless_synonymous(self, finding: Finding) -> Finding:
        """Two common nouns need not be two things: a reporter is a journalist."""
        check, said = finding.check, str(finding.value)
        rival = check.proof.premises[0].fact if check.reason is Reason.RIVAL else None
        cues = cues_of(tuple(self._lexicon.relations)).get(finding.relation)
        if not (check.veto and rival and cues and rival.relation == finding.relation):
            return finding
        known = str(rival.value)
        if not (cues.describes or all(map(_COMMON_NOUN.fullmatch, (said, known)))):
            return finding
        both = [sentence_about(finding.subject, cues.label, each) for each in (said, known)]
        if max(self.judge([(both[0], both[1]), (both[1], both[0])])) < _ENTAILED:
            return finding
        why = f"It is unknown whether {both[0][:-1]}: {said} may be other words for {known}"
        proof = Proof(why, premises=check.proof.premises[:1])
        return replace(finding, check=Check(Verdict.UNKNOWN, Reason.SIMILAR_NAME, proof, [rival]))

    def _by_phrases(self, text: str) -> list[Proposal]:
        """The ontology's phrases also find what is not on record, and need no model."""
        now = moment(self._now)
        episode = Episode(
            id="",
            text=text,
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
        return [each for each in proposals if each.until is None]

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
        checks = [self._check(claim, negated, at) for at in times_of(assertion, reading, self.at)]
        # A year or a month is a stretch of time, and the claim need only hold in some of it.
        check = (
            min(checks, key=lambda each: _BY_SEVERITY.index(each.verdict))
            if checks
            else _undated(reading)
        )
        return _finding(assertion, (slot.subject, slot.name, claim[2]), negated, check)

    def _check(
        self, claim: tuple[object, object, object], negated: bool, at: Instant | None
    ) -> Check:
        asked = questions.Asked(claim, negated, at, None, self.scope)
        return questions.check_in(self.access, self.layers, asked)


def _is_meant(assertion: Assertion, slots: list[Slot], proposal: Proposal) -> bool:
    if (where := judging.located(assertion, str(proposal.value))) is None:
        return assertion.asserts(len(assertion.tokens) - 1)
    own = (slot for slot in slots if slot.name == proposal.relation)
    return assertion.asserts(where.first) and all(is_of_the_kind(assertion, e, where) for e in own)


def _merged(findings: list[Finding], more: Iterable[Finding]) -> list[Finding]:
    """A further finding is added unless its claim was decided. It replaces an undecided one."""
    for new in more:
        same = [
            each
            for each in findings
            if new.start <= each.start < new.end
            and (each.relation, name_key(each.subject)) == (new.relation, name_key(new.subject))
            and not set(words(str(each.value))).isdisjoint(words(str(new.value)))
        ]
        if all(each.check.verdict is Verdict.UNKNOWN for each in same):
            findings = [*(each for each in findings if not any(each is e for e in same)), new]
    return findings


def _is_misread(finding: Finding) -> bool:
    """Whether a veto rests on a part of the value on record, or on a description of it."""
    check, said = finding.check, finding.value
    if not (check.reason is Reason.RIVAL and check.veto and isinstance(said, str)):
        return False
    known = [str(fact.value) for fact in check.facts]
    is_part = any({*words(said)} - english.TITLES < {*words(each)} for each in known)
    # Someone who writes with no capitals gives a name none.
    return is_part or not (finding.quote.islower() or all(judging.is_like(said, e) for e in known))


def _ends_inside_a_value(assertion: Assertion, slots: list[Slot]) -> bool:
    """Whether a sentence's full stop is that of a name on record, as in "Proc. Natl. Acad."."""
    said = assertion.text[slice(*assertion.span)]
    dotted = (value.text for slot in slots for value in slot.values if ". " in value.text)
    return any(
        said.endswith(f" {text[: stop.end() - 1]}")
        for text in dotted
        for stop in re.finditer(r"\. ", text)
    )


def _undated(reading: judging.Reading) -> Check:
    why = "the text speaks of another time, and does not say which"
    statement = f"It is unknown whether {reading.sentence[:-1]}: {why}"
    return Check(Verdict.UNKNOWN, Reason.UNDATED, Proof(statement))


def _finding(
    assertion: Assertion, claim: tuple[str, str, Any], negated: bool, check: Check
) -> Finding:
    start, end = assertion.span
    return Finding(assertion.text[start:end], start, end, *claim, negated, check)
