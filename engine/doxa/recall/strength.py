"""How strong a memory is. It is worked out from the clock, and deletes nothing."""

from __future__ import annotations

import math

from doxa.model.enums import Result, Temperature
from doxa.model.policy import Policy
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, HeatRow, ProcedureRow
from doxa.model.time import Instant, microseconds

Row = ClaimRow | EpisodeRow | ProcedureRow | DigestRow

_ORDINARY = 0.5
_CONSEQUENCE: dict[str | None, float] = {
    Result.FAILURE: 0.4,
    Result.PARTIAL: 0.2,
    Result.SUCCESS: 0.2,
}
_SURPRISE = 0.4
_REPETITION = 0.15
_HOT, _WARM = 0.35, 0.1


def strength(row: Row, heat: HeatRow, now: Instant, policy: Policy, repeats: int = 1) -> float:
    """From 0 to 1. `repeats` is how many times the same thing was said."""
    if getattr(row, "pinned", False):
        return 1.0
    salience = getattr(row, "salience", None)
    weak = 0.95 - 0.9 * (_ORDINARY if salience is None else salience)
    weak *= 1 - _SURPRISE * heat.surprising
    weak *= 1 - _CONSEQUENCE.get(getattr(row, "result", None), 0)
    weak *= (1 - _REPETITION) ** (repeats - 1 + heat.uses + heat.helped)
    initial = (1 - weak) * 0.8**heat.hindered * (0.5 if heat.demoted_at is not None else 1)
    if isinstance(row, ClaimRow):
        return initial
    if isinstance(row, ProcedureRow):
        born, half_life = row.recorded_at, policy.procedure_half_life
    else:
        born, half_life = (
            row.at if isinstance(row, EpisodeRow) else row.until,
            policy.episode_half_life,
        )
    age = max(0, now - max(born, heat.last_used or born))
    # What was strong to begin with, or has come back before, fades more slowly.
    lasting = microseconds(half_life) * max(initial, 0.05) / _ORDINARY * (1 + math.log1p(heat.uses))
    return float(initial * 0.5 ** (age / lasting))


def temperature(level: float) -> Temperature:
    if level >= _HOT:
        return Temperature.HOT
    return Temperature.WARM if level >= _WARM else Temperature.COOL


def usage(heat: HeatRow) -> float:
    """Feedback, from -1 to 1 however much there is of it."""
    return (heat.helped - heat.hindered) / (heat.helped + heat.hindered + 1)
