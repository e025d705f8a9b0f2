"""Fits half-lives to feedback, by maximum likelihood, and judges each fit on later feedback.

The chance that a record helps is taken to fall by halves with its age, from a top to a floor.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doxa.model.consolidation import HalfLife, Tuning
from doxa.model.enums import MemoryType
from doxa.model.rows import ClaimRow, FeedbackRow, ProcedureRow, RecordRow
from doxa.model.time import DAY
from doxa.recall.strength import faded_for
from doxa.tenant.snapshot import Snapshot

Numbers = NDArray[np.float64]
Judged = tuple[Numbers, Numbers]
"""Ages, and whether the record helped at each."""

_FEWEST, _FEWEST_OF_EACH, _LATEST = 60, 10, 5000
_FITTED_SHARE = 0.7
_DAYS = np.geomspace(0.1, 3650, 100)
_CHANCES = np.linspace(0.01, 0.99, 15)
# With a higher floor, a short half-life can pass for a long one.
_HIGHEST_FLOOR = 0.25
# In log-likelihood. By chance alone, a fit gains as much less than one time in a hundred.
_LEAST_EVIDENCE = 5.0
_LEAST_CHANGE = 1.25


def note_ages(writer: Snapshot, rows: Sequence[RecordRow], helped: bool) -> None:
    """To be called before the feedback counts as a use. Facts and pinned records do not fade."""
    for row in rows:
        if not isinstance(row, ClaimRow) and not getattr(row, "pinned", False):
            activity = writer.db.activity.of([row.seq])[row.seq]
            if activity.last_used is not None and writer.now - activity.last_used < DAY:
                activity = activity._replace(last_used=activity.used_before)
            age = faded_for(row, activity, writer.now) / DAY
            writer.db.feedback.insert([FeedbackRow(row.seq, writer.now, helped, age)])


def tune(snapshot: Snapshot) -> Tuning:
    policy, given = snapshot.access.context.policy, snapshot.db.feedback.all()
    rows = filter(snapshot.sees, snapshot.db.records_among("seq", sorted({e.seq for e in given})))
    types = {
        row.seq: MemoryType.PROCEDURE if isinstance(row, ProcedureRow) else MemoryType.EPISODE
        for row in rows
    }
    given = _one_a_day(given)
    episodes, procedures = (
        _fitted(kind, [each for each in given if types.get(each.seq) is kind][-_LATEST:], present)
        for kind, present in (
            (MemoryType.EPISODE, policy.episode_half_life),
            (MemoryType.PROCEDURE, policy.procedure_half_life),
        )
    )
    proposed = replace(
        policy,
        episode_half_life=episodes.proposed or episodes.present,
        procedure_half_life=procedures.proposed or procedures.present,
    )
    return Tuning([episodes, procedures], None if proposed == policy else proposed)


def _one_a_day(given: list[FeedbackRow]) -> list[FeedbackRow]:
    """Judging a record again at once is no more evidence, and its having helped makes it young."""
    kept: list[FeedbackRow] = []
    last: dict[int, int] = {}
    for each in sorted(given, key=lambda row: row.at):
        if each.seq not in last or each.at - last[each.seq] >= DAY:
            last[each.seq] = each.at
            kept.append(each)
    return kept


class _Curve(NamedTuple):
    days: float
    top: float
    floor: float

    def score(self, ages: Numbers, helped: Numbers) -> float:
        """The log-likelihood of this feedback."""
        chance = self.floor + (self.top - self.floor) * 0.5 ** (ages / self.days)
        return float(np.log(np.where(helped, chance, 1 - chance)).sum())


def _fitted(kind: MemoryType, given: list[FeedbackRow], present: timedelta) -> HalfLife:
    def result(reason: str, proposed: timedelta | None = None) -> HalfLife:
        return HalfLife(kind, len(given), present, proposed, reason)

    ages, helped = (np.array([e[column] for e in given], np.float64) for column in (3, 2))
    if len(given) < _FEWEST or min(helped.sum(), (1 - helped).sum()) < _FEWEST_OF_EACH:
        return result(
            f"too little feedback: it takes {_FEWEST} judgements, of which {_FEWEST_OF_EACH} say "
            f"that a record helped and {_FEWEST_OF_EACH} that it did not"
        )
    split, days = int(_FITTED_SHARE * len(given)), present / timedelta(days=1)
    earlier, later = (ages[:split], helped[:split]), (ages[split:], helped[split:])
    best, now = _likeliest(_DAYS, *earlier), _likeliest([days], *earlier)
    flat = _Curve(days, *[float(np.clip(earlier[1].mean(), 0.01, 0.99))] * 2)
    if not _beats(best, flat, earlier, later):
        return result("the feedback does not show that records help less as they age")
    if 1 / _LEAST_CHANGE < best.days / days < _LEAST_CHANGE or not _beats(
        best, now, earlier, later
    ):
        return result("no other half-life does clearly better")
    proposed = timedelta(days=float(f"{best.days:.2g}"))
    return result("it foretells the later feedback better than the present one", proposed)


def _likeliest(half_lives: Sequence[float] | Numbers, ages: Numbers, helped: Numbers) -> _Curve:
    """A floor must earn its place by Akaike's criterion, or it would hide a wrong half-life."""
    low, high = np.triu_indices(len(_CHANCES), 1)
    allowed = _CHANCES[low] <= _HIGHEST_FLOOR
    floors, tops = (_CHANCES[each[allowed], np.newaxis] for each in (low, high))
    found = []
    for days in half_lives:
        chances = floors + (tops - floors) * 0.5 ** (ages / days)
        scores = np.log(np.where(helped, chances, 1 - chances)).sum(axis=1)
        scores -= floors[:, 0] > _CHANCES[0]
        at = scores.argmax()
        found.append((scores[at], _Curve(float(days), tops[at, 0], floors[at, 0])))
    return max(found)[1]


def _beats(one: _Curve, other: _Curve, earlier: Judged, later: Judged) -> bool:
    """By more than chance where it was fitted, and again where it was not."""
    fitted, foretold = (one.score(*each) - other.score(*each) for each in (earlier, later))
    return fitted >= _LEAST_EVIDENCE and foretold > 0
