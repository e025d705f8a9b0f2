"""What a file would change, found by loading it and rolling back."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from doxa.ingest.load import Options, load
from doxa.model.records import Fact
from doxa.model.reports import Plan
from doxa.model.terms import Triple
from doxa.model.time import Instant
from doxa.ontology.rules import predicate_of
from doxa.reasoning.presenter import Presenter
from doxa.tenant.scan import believed_triples
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

Belief = tuple[Triple, bool]


def plan(access: Access, path: Path, options: Options) -> Plan:
    with Writer(access, "plan") as trial:
        trial.abandon()
        now = trial.now
        before = set(believed_triples(trial, now, trial.visibility()))
        report = load(trial, path, options)
        after = set(believed_triples(trial, now, trial.visibility()))
        gained = _facts(trial, now, after - before)
    with Snapshot(access) as snapshot:
        return Plan(gained, _facts(snapshot, now, before - after), report)


def _facts(snapshot: Snapshot, at: Instant, beliefs: Iterable[Belief]) -> list[Fact]:
    presenter = Presenter(snapshot.world(at, snapshot.visibility()))
    steps = (
        presenter.world.solver.prove(predicate_of(relation, value, negated), subject, value)
        for (subject, relation, value), negated in beliefs
    )
    return sorted(map(presenter.of_step, filter(None, steps)), key=lambda fact: fact.text)
