"""Threads that took the same steps in the same order, and ended in success."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doxa.model.enums import Result
from doxa.model.rows import EpisodeRow
from doxa.sleep.lessons.outcomes import Outcome, overlap, shared_steps
from doxa.tenant.snapshot import Snapshot

_EARLIER_RUNS = 100
_FEWEST_STEPS, _MOST_STEPS = 2, 30
# The share of its words, and then of its steps, that a run must have in common with another.
_SHARED_WORDS, _SHARED_STEPS = 0.4, 0.5


class Routine(NamedTuple):
    steps: list[EpisodeRow]
    """As the latest run worded them."""
    evidence: list[EpisodeRow]


class _Run(NamedTuple):
    steps: list[Outcome]
    terms: frozenset[str]
    end: Outcome


def routines(
    snapshot: Snapshot,
    endings: Sequence[Outcome],
    fresh: set[int],
    counts: Callable[[EpisodeRow], bool],
) -> Iterator[Routine]:
    """`endings` are the successes that close threads, oldest first. A routine has a fresh one."""
    new = sum(each.row.seq in fresh for each in endings)
    if not new:
        return
    runs = [_run(snapshot, each, counts) for each in endings[-(new + _EARLIER_RUNS) :]]
    used: set[int] = set()
    for run in reversed(runs):
        if run.end.row.seq in fresh and run.end.row.seq not in used:
            matches = dict(_matches(run, runs))
            if routine := _routine(
                run, list(matches.values()), snapshot.access.context.policy.repeats
            ):
                used.update(matches)
                yield routine


def _run(snapshot: Snapshot, end: Outcome, counts: Callable[[EpisodeRow], bool]) -> _Run:
    """A failed try and a bare "ok" are no steps."""
    rows = [
        end.row,
        *snapshot.db.episodes.leading_up_to(end.row, snapshot.visibility().filter, _MOST_STEPS - 1),
    ]
    turns = (Outcome.of(r) for r in reversed(rows) if counts(r) and r.result != Result.FAILURE)
    steps = [each for each in turns if each.is_filed_with(end) and each.is_telling]
    return _Run(steps, frozenset(term for step in steps for term in step.terms), end)


def _matches(run: _Run, runs: Sequence[_Run]) -> Iterator[tuple[int, dict[int, Outcome]]]:
    """The like runs, this one included: the `seq` of each one's end, and its shared steps."""
    needed = max(_FEWEST_STEPS, _SHARED_STEPS * len(run.steps))
    for other in runs:
        if other.end.is_filed_with(run.end) and overlap(run.terms, other.terms) >= _SHARED_WORDS:
            shared = shared_steps(run.steps, other.steps)
            if len(shared) >= needed:
                yield other.end.row.seq, shared


def _routine(run: _Run, matches: list[dict[int, Outcome]], repeats: int) -> Routine | None:
    usual = [
        place
        for place in range(len(run.steps))
        if sum(place in shared for shared in matches) >= repeats
    ]
    if len(usual) < _FEWEST_STEPS:
        return None
    evidence = [shared[place].row for shared in matches for place in usual if place in shared]
    return Routine([run.steps[place].row for place in usual], evidence)
