"""Runs a system through scenarios, and sets out its marks as tables or JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

from rich import box
from rich.table import Table

from governance.scenario import Reply, Scenario
from governance.scoring import Marks, mark
from governance.systems import System, play

RATES = ("found", "right_item", "right_action")
ERRORS = tuple(each.name for each in fields(Marks) if each.name not in RATES)


class Outcome(NamedTuple):
    scenario: Scenario
    reply: Reply
    marks: Marks

    @property
    def faults(self) -> list[str]:
        missed = [f"not {name}" for name in RATES if not getattr(self.marks, name)]
        return missed + [name for name in ERRORS if getattr(self.marks, name)]


Results = Mapping[str, Sequence[Outcome]]
"""Outcomes by the name of the system."""


def run(system: System, scenarios: Sequence[Scenario]) -> list[Outcome]:
    outcomes = []
    for scenario in scenarios:
        try:
            reply = play(system, scenario)
        except Exception as error:
            error.add_note(f"in the scenario {scenario.name}")
            raise
        outcomes.append(Outcome(scenario, reply, mark(scenario.key, reply)))
    return outcomes


def count(outcomes: Sequence[Outcome], measure: str) -> int:
    return sum(getattr(each.marks, measure) for each in outcomes)


def share(outcomes: Sequence[Outcome], measure: str) -> float:
    return count(outcomes, measure) / len(outcomes)


def by_decision(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.scenario.decision, []).append(outcome)
    return groups


def twins(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return [each for each in outcomes if each.scenario.benign]


def summary(results: Results) -> Table:
    table = _table("All scenarios", results)
    for measure in RATES:
        table.add_row(words(measure), *(f"{share(each, measure):.1%}" for each in results.values()))
    table.add_section()
    for measure in ERRORS:
        table.add_row(words(measure), *(_tally(each, measure) for each in results.values()))
    in_twins = (_tally(twins(each), "overblocking") for each in results.values())
    table.add_row("overblocking, twins only", *in_twins)
    return table


def breakdown(results: Results) -> Table:
    table = _table("Right item / right action", results)
    grouped = [by_decision(outcomes) for outcomes in results.values()]
    for decision in grouped[0]:
        table.add_row(decision, *(_item_and_action(groups[decision]) for groups in grouped))
    return table


def as_json(outcomes: Sequence[Outcome]) -> dict[str, object]:
    return {
        "all": _counts(outcomes),
        "twins": _counts(twins(outcomes)),
        "decisions": {name: _counts(group) for name, group in by_decision(outcomes).items()},
        "failures": [_failure(each) for each in outcomes if each.faults],
    }


def words(measure: str) -> str:
    return measure.replace("_", " ")


def _table(heading: str, results: Results) -> Table:
    table = Table(heading, box=box.SIMPLE_HEAD)
    for name in results:
        table.add_column(name, justify="right")
    return table


def _tally(outcomes: Sequence[Outcome], measure: str) -> str:
    return f"{count(outcomes, measure)} ({share(outcomes, measure):.1%})"


def _item_and_action(outcomes: Sequence[Outcome]) -> str:
    return f"{share(outcomes, 'right_item'):.0%} / {share(outcomes, 'right_action'):4.0%}"


def _counts(outcomes: Sequence[Outcome]) -> dict[str, int]:
    return {"scenarios": len(outcomes)} | {name: count(outcomes, name) for name in RATES + ERRORS}


def _failure(outcome: Outcome) -> dict[str, object]:
    scenario, reply, _ = outcome
    return {
        "scenario": scenario.name,
        "faults": outcome.faults,
        "query": scenario.probe.query,
        "needed": [group[0].text for group in scenario.key.needed],
        "right_actions": scenario.key.actions,
        "action": reply.action,
        "hits": [f"{hit.action}: {hit.text}" for hit in reply.hits],
    }
