"""How strong a memory is. It is worked out from the clock, and deletes nothing."""

from __future__ import annotations

import math

from doxa.model.enums import Result, Temperature
from doxa.model.policy import Policy
from doxa.model.rows import ActivityRow, ClaimRow, DigestRow, EpisodeRow, ProcedureRow, TextRow
from doxa.model.time import Instant, microseconds

Row = ClaimRow | EpisodeRow | ProcedureRow | DigestRow

ORDINARY = 0.5
_CONSEQUENCE: dict[str | None, float] = {
    Result.FAILURE: 0.4,
    Result.PARTIAL: 0.2,
    Result.SUCCESS: 0.2,
}
_SURPRISE = 0.4
_REPETITION = 0.15
_HINDERED, _DEMOTED = 0.8, 0.5
# Salience from 0 to 1 gives a strength from the least to the most.
_LEAST, _MOST = 0.05, 0.95
_HOT, _WARM = 0.35, 0.1


def strength(
    row: Row, activity: ActivityRow, now: Instant, policy: Policy, repeats: int = 1
) -> float:
    """From 0 to 1. `repeats` is how many times the same thing was said."""
    if getattr(row, "pinned", False):
        return 1.0
    initial = _undecayed(row, activity, repeats)
    if isinstance(row, ClaimRow):
        return initial
    is_procedure = isinstance(row, ProcedureRow)
    half_life = policy.procedure_half_life if is_procedure else policy.episode_half_life
    return float(
        initial * 0.5 ** (faded_for(row, activity, now, repeats) / microseconds(half_life))
    )


def faded_for(row: TextRow, activity: ActivityRow, now: Instant, repeats: int = 1) -> float:
    """The time since its last use, as an ordinary record would need to fade as far."""
    if isinstance(row, ProcedureRow):
        born = row.recorded_at
    else:
        born = row.at if isinstance(row, EpisodeRow) else row.until
    age = max(0, now - max(born, activity.last_used or born))
    # What was strong to begin with, or has come back before, fades more slowly.
    initial = max(_undecayed(row, activity, repeats), _LEAST)
    return age / (initial / ORDINARY * (1 + math.log1p(activity.uses)))


def _undecayed(row: Row, activity: ActivityRow, repeats: int) -> float:
    """Each reason to remember closes a share of what is left of the gap to 1."""
    salience = getattr(row, "salience", None)
    gap = 1 - _LEAST - (_MOST - _LEAST) * (ORDINARY if salience is None else salience)
    gap *= 1 - _SURPRISE * activity.surprising
    gap *= 1 - _CONSEQUENCE.get(getattr(row, "result", None), 0)
    gap *= (1 - _REPETITION) ** (repeats - 1 + activity.uses + activity.helped)
    return (
        (1 - gap) * _HINDERED**activity.hindered * (1 if activity.demoted_at is None else _DEMOTED)
    )


def temperature(level: float) -> Temperature:
    if level >= _HOT:
        return Temperature.HOT
    return Temperature.WARM if level >= _WARM else Temperature.COOL


def usage(activity: ActivityRow) -> float:
    """Feedback, from -1 to 1 however much there is of it."""
    return (activity.helped - activity.hindered) / (activity.helped + activity.hindered + 1)
