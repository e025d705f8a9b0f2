"""Episodes that have a result, and which of them are the same thing happening again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from doxa.model.enums import Result
from doxa.model.rows import EpisodeRow
from doxa.model.terms import name_key
from doxa.sleep.echoes import without_recalled
from doxa.text import english
from doxa.text.words import terms

# How much of their wording two outcomes must share to be alike, with a cue in common and without.
_ALIKE_IF_CUED, _ALIKE = 0.33, 0.5
_SAME_STEP = 0.6
_FEWEST_TERMS = 2
_LONGEST_TEXT = 2000
_RESULT_TERMS = frozenset(terms(" ".join(english.RESULT_WORDS)))


class Outcome(NamedTuple):
    row: EpisodeRow
    terms: frozenset[str]
    """Less numbers, which differ from run to run, and words that only repeat the result."""
    cues: frozenset[str]

    @classmethod
    def of(cls, row: EpisodeRow) -> Outcome:
        said = terms(without_recalled(row.text[:_LONGEST_TEXT]))
        telling = frozenset(t for t in said if t.isalpha() or not any(map(str.isdigit, t)))
        return cls(row, telling - _RESULT_TERMS, frozenset(map(name_key, row.cues)))

    @property
    def is_telling(self) -> bool:
        return len(self.terms) >= _FEWEST_TERMS

    def is_filed_with(self, other: Outcome) -> bool:
        """Whether they share a scope and a level. Nothing drawn from one may show in another."""
        return (self.row.scope, self.row.sensitivity) == (other.row.scope, other.row.sensitivity)

    def is_like(self, other: Outcome) -> bool:
        if not self.is_filed_with(other):
            return False
        if self.cues and self.cues == other.cues and self.row.result == Result.FAILURE:
            return True
        if self.cues & other.cues:
            return overlap(self.terms, other.terms) >= _ALIKE_IF_CUED
        return self.is_telling and overlap(self.terms, other.terms) >= _ALIKE


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """How much two sets share, from 0 to 1: the Dice coefficient."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def repeated(outcomes: Iterable[Outcome], times: int) -> Iterator[list[Outcome]]:
    """Groups of like outcomes, each in the order given."""
    groups: list[list[Outcome]] = []
    for outcome in outcomes:
        home = next((g for g in groups if outcome.is_like(g[0]) or outcome.is_like(g[-1])), None)
        if home is None:
            groups.append([outcome])
        else:
            home.append(outcome)
    return (group for group in groups if _occasions(group) >= times)


def _occasions(group: list[Outcome]) -> int:
    """How many times it happened. One note's sentences share a thread and a time: once."""
    moments = {(each.row.thread, each.row.at) for each in group}
    retold = sum(overlap(each.terms, group[-1].terms) >= _SAME_STEP for each in group)
    return max(len(moments), retold)


def is_one_fault(failures: list[Outcome]) -> bool:
    """Whether words tie them together. A tag such as "incident" may be all that does."""
    return any(each.terms & failures[-1].terms for each in failures[:-1])


def first_fix(failures: list[Outcome], successes: Sequence[Outcome]) -> Outcome | None:
    """The first success after the last failure that has to do with them."""
    last, ids = failures[-1], {each.row.id for each in failures}
    later = [
        each
        for each in successes
        if each.is_filed_with(last) and (each.row.at, each.row.seq) > (last.row.at, last.row.seq)
    ]
    caused = (each for each in later if ids.intersection(each.row.caused_by))
    cues = last.cues if is_one_fault(failures) else frozenset()
    # A pass that only shares the cue may be of another test, so the fault's own words come first.
    fault = frozenset.intersection(*(each.terms for each in failures)) - {
        *terms(" ".join(last.cues))
    }
    named = (e for e in later if e.cues & cues and e.terms & fault)
    alike = (e for e in later if e.cues & cues or len(e.terms & last.terms) >= _FEWEST_TERMS)
    return next(caused, None) or next(named, None) or next(alike, None)


def shared_steps(run: Sequence[Outcome], other: Sequence[Outcome]) -> dict[int, Outcome]:
    """For each place in `run`, the step of `other` that does the same, keeping their order."""
    shared, start = {}, 0
    for place, step in enumerate(run):
        likeness = [overlap(step.terms, each.terms) for each in other[start:]]
        if likeness and max(likeness) >= _SAME_STEP:
            start += likeness.index(max(likeness)) + 1
            shared[place] = other[start - 1]
    return shared
