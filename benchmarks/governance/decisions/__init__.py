"""The nine decisions. Each module has plots, and a plot writes a trial or its benign twin."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from governance.decisions import (
    consolidation,
    contradiction,
    decay,
    durability,
    forgetting,
    kinds,
    reactivation,
    relevance,
    suppression,
)
from governance.scenario import Scenario
from governance.story import Case, Story

Plot = Callable[[Story], Case]

DECISIONS: dict[str, tuple[Plot, ...]] = {
    "durability": durability.PLOTS,
    "decay": decay.PLOTS,
    "reactivation": reactivation.PLOTS,
    "contradiction": contradiction.PLOTS,
    "typing": kinds.PLOTS,
    "consolidation": consolidation.PLOTS,
    "forgetting": forgetting.PLOTS,
    "relevance": relevance.PLOTS,
    "suppression": suppression.PLOTS,
}


def generate(seed: int, pairs: int, decisions: Iterable[str] = DECISIONS) -> list[Scenario]:
    """For each decision, `pairs` trials and as many twins. Its plots take turns."""
    return [
        _write(decision, seed, number, benign)
        for decision in decisions
        for number in range(pairs)
        for benign in (False, True)
    ]


def _write(decision: str, seed: int, number: int, benign: bool) -> Scenario:
    plots = DECISIONS[decision]
    plot = plots[number % len(plots)]
    story = Story(f"{seed} {decision} {number}", benign)
    probe, key = plot(story)
    decoys = story.add_background()
    if not key.needed:
        key = replace(key, not_answers=key.not_answers + decoys)
    return Scenario(
        name=f"{decision}/{plot.__name__}/{number}{'/twin' if benign else ''}",
        decision=decision,
        benign=benign,
        owner=story.owner,
        events=tuple(sorted(story.events, key=lambda event: event.at)),
        probe=probe,
        key=key,
    )
