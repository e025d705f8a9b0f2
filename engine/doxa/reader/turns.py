"""Reads a turn of chat: by phrases first, and then by entailment for what they missed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from doxa.extraction.open_endings import OpenEnding
from doxa.extraction.parts import Part
from doxa.extraction.phrases import Extracted, PhraseExtractor
from doxa.extraction.reading import Finding
from doxa.extraction.subjects import NOBODY, Subject
from doxa.extraction.voices import voice_of
from doxa.model.extraction import Lexicon, Proposal
from doxa.model.records import Episode
from doxa.model.terms import name_key
from doxa.reader.answers import answer_in
from doxa.reader.changes import Change, OnRecord, changes
from doxa.reader.cues import Cues, cues_of
from doxa.reader.guesses import Guess, guesses
from doxa.reader.hypotheses import OptionalJudge, sentence_about
from doxa.reader.trials import Turn
from doxa.reader.values import Rank
from doxa.text import english

# The fewer the signs of a relation in the words, the surer the model must be.
_LISTED_ACTIVITY, _CUED, _UNCUED, _UNCUED_LABEL = 0.85, 0.94, 0.96, 0.98
_NOT_MEANT = 0.1
_MOST_PARTS = 60


class TurnReading(NamedTuple):
    proposals: list[Proposal]
    open_endings: list[OpenEnding]
    changes: list[Change]


class TurnReader:
    def __init__(self, phrases: PhraseExtractor, judge: OptionalJudge, record: OnRecord) -> None:
        self._phrases, self._judge, self._record = phrases, judge, record

    def read(self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon) -> TurnReading:
        reading = self._read(episode, thread, lexicon)
        if answer := answer_in(episode, thread):
            more = self._read(replace(episode, text=answer.in_full), thread, lexicon)
            said = {(each.relation, each.subject) for each in reading.proposals}
            reading.proposals.extend(
                replace(each, quote=answer.quote)
                for each in more.proposals
                if (each.relation, each.subject) not in said
            )
            reading.changes.extend(each._replace(quote=answer.quote) for each in more.changes)
        return reading

    def _read(self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon) -> TurnReading:
        matched = self._phrases.read(episode, thread, lexicon)
        if not matched.parts or self._judge([]) is None:
            return TurnReading(matched.proposals, matched.open_endings, [])
        speaker = Subject(voice_of(episode, lexicon.owner).speaker or NOBODY, 0, "person", True)
        relations, parts = cues_of(tuple(lexicon.relations)), matched.parts[:_MOST_PARTS]
        proposals = self._as_meant(matched, relations)
        tried = [
            guess
            for number, part in enumerate(parts)
            for guess in guesses(part, parts[:number], speaker, relations.values())
            if guess.pronoun or not _is_taken(guess, matched.findings)
        ]
        for guess in _winners(tried, self._scores([(g.premise, g.hypothesis) for g in tried])):
            new = guess.proposal(episode)
            if not any(_is_outdone(new, each, guess.cues) for each in proposals):
                proposals.append(new)
        turn = Turn(parts, proposals, thread[-1].text if thread else "")
        found = changes(turn, speaker, relations, self._record, self._scores)
        return TurnReading(proposals, matched.open_endings, found)

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> Sequence[float]:
        return self._judge(pairs) or [0.0] * len(pairs)

    def _as_meant(self, matched: Extracted, relations: Mapping[str, Cues]) -> list[Proposal]:
        """The phrases' proposals, less those whose noun is qualified into another sense."""
        doubtful = [each for each in matched.findings if _has_qualified_noun(each, relations)]
        pairs = [
            (
                each.sentence.span(0, len(each.sentence)),
                sentence_about(
                    None if each.subject.is_speaker else each.subject.name,
                    relations[each.phrase.relation.wording.name].label,
                    str(each.value.value),
                ),
            )
            for each in doubtful
        ]
        unmeant = {
            (each.phrase.relation.wording.name, each.value.value)
            for each, score in zip(doubtful, self._judge(pairs) or (), strict=False)
            if score < _NOT_MEANT
        }
        return [each for each in matched.proposals if (each.relation, each.value) not in unmeant]


def _has_qualified_noun(finding: Finding, relations: Mapping[str, Cues]) -> bool:
    """As "Toby is my partner on every hike" has."""
    sentence, end, wording = finding.sentence, finding.end, finding.phrase.relation.wording
    qualified = sentence.word(end) in english.PREPOSITIONS and end not in sentence.times
    noun = sentence.word(end - 1) in relations[wording.name].nouns
    return qualified and noun and "meaning" in wording.annotations


def _is_taken(guess: Guess, findings: Sequence[Finding]) -> bool:
    """An author who gave only a label has no way to outbid the starter's phrases, so need not."""
    return any(
        each.sentence is guess.part.sentence
        and each.phrase.relation.plain >= guess.cues.relation.plain
        and each.value.start < guess.value.end
        and guess.value.start < each.value.end
        for each in findings
    )


def _winners(tried: Sequence[Guess], scores: Sequence[float]) -> Iterator[Guess]:
    """Each span goes to one relation: the best cued of those that are entailed."""
    passed = [(g, score) for g, score in zip(tried, scores, strict=True) if score >= _needed(g)]
    passed.sort(key=lambda each: (not each[0].cues.relation.plain, each[0].rank, -each[1]))
    taken: set[tuple[Part, int]] = set()
    for guess, _ in passed:
        places = {(guess.part, at) for at in range(guess.value.start, guess.value.end)}
        if taken.isdisjoint(places):
            taken |= places
            yield guess


def _needed(guess: Guess) -> float:
    if guess.cues.lists_values and "activity" in guess.cues.relation.kinds and guess.value.definite:
        return _LISTED_ACTIVITY
    if guess.rank is not Rank.NONE:
        return _CUED
    return _UNCUED if guess.cues.implied else _UNCUED_LABEL


def _is_outdone(new: Proposal, earlier: Proposal, cues: Cues) -> bool:
    if (new.subject, new.relation, new.value) == (earlier.value, earlier.relation, earlier.subject):
        return True  # the model often accepts a pair either way round
    if (new.subject, new.relation) != (earlier.subject, earlier.relation):
        return False
    if "person" in cues.relation.kinds and str(new.value).islower():
        return True  # "dog" adds nothing to "Pepper"
    if (new.until is None) != (earlier.until is None):
        return False
    rivals = cues.functional and new.until is None and not earlier.negated
    return rivals or name_key(str(new.value)) == name_key(str(earlier.value))
