"""Asks of each fact on record that a turn touches whether the turn says that it is over."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from doxa.extraction.subjects import Subject
from doxa.model.extraction import Held, Proposal
from doxa.model.terms import name_key
from doxa.reader.cues import Cues
from doxa.reader.hypotheses import Judge
from doxa.reader.trials import Inquiry, Trial, Turn

_MOST_TRIALS = 32

OnRecord = Callable[[str], Sequence[Held]]
"""The facts that may now hold of a subject."""


class Change(NamedTuple):
    fact: Held
    quote: str
    settled: bool
    """Whether the fact is over, and not merely in doubt."""


def changes(
    turn: Turn, speaker: Subject, relations: Mapping[str, Cues], record: OnRecord, judge: Judge
) -> list[Change]:
    others = {p.subject.name: p.subject for p in turn.parts if p.subject and not p.is_own}
    trials: list[Trial] = []
    for subject in (speaker, *others.values()):
        for fact in record(subject.name) if subject.name else ():
            cues = relations.get(fact.relation)
            if cues and cues.may_end and not _is_covered(fact, cues, turn.proposals):
                trials += Inquiry(fact, subject, cues, turn).trials()
    trials = sorted(trials, key=lambda each: each.settles_at)[:_MOST_TRIALS]
    pairs = list(dict.fromkeys(each.pair for each in trials if each.pair))
    scores = dict(zip(pairs, judge(pairs), strict=True))
    found: dict[Held, Change] = {}
    for trial in trials:
        score = scores[trial.pair] if trial.pair else 1.0
        settled = score >= trial.settles_at
        if settled or (score >= trial.doubts_at and trial.fact not in found):
            found[trial.fact] = Change(trial.fact, trial.quote, settled)
    # A sentence that ends one membership says nothing against the others.
    explained = {(c.fact.subject, c.fact.relation, c.quote) for c in found.values() if c.settled}
    return [
        each
        for each in found.values()
        if each.settled or (each.fact.subject, each.fact.relation, each.quote) not in explained
    ]


def _is_covered(fact: Held, cues: Cues, proposals: Sequence[Proposal]) -> bool:
    """Whether the turn's proposals restate the fact, end it or replace it."""
    for each in proposals:
        if each.relation == fact.relation and name_key(each.subject) == name_key(fact.subject):
            replaces = cues.functional and not (each.negated or each.until)
            if replaces or name_key(str(each.value)) == name_key(fact.value):
                return True
    return False
