"""Which beliefs a file or a newer starter would change, found by trying it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from doxa.ingest.content import (
    File,
)
from doxa.ingest.load import Options, load
from doxa.model.records import Fact
from doxa.model.reports import LoadReport, Plan, Problem
from doxa.model.time import Instant
from doxa.ontology.documents import STARTER, Document, starter
from doxa.ontology.rules import predicate_of
from doxa.ontology.written_rules.compiler import switched_on
from doxa.records.ontologies import install
from doxa.tenant.beliefs import Belief, believed_triples
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer


def plan(access: Access, path: File, options: Options) -> Plan:
    return _compared(access, "plan", lambda writer: load(writer, path, options), dry_run=True)


def upgrade(access: Access, dry_run: bool) -> Plan:
    with Snapshot(access) as snapshot:
        if not _outdated(snapshot):
            return Plan([], [], LoadReport(0))
    return _compared(access, "upgrade", _install_current, dry_run)


def _outdated(snapshot: Snapshot) -> list[tuple[Document, Document]]:
    """Each document that this release would have otherwise, as it is and as it would be."""
    pairs = (
        (
            each,
            starter() if each.kind == STARTER else replace(each, triples=switched_on(each.triples)),
        )
        for each in snapshot.setup.schema.documents
    )
    return [(old, new) for old, new in pairs if old.digest != new.digest]


def _install_current(writer: Writer) -> LoadReport:
    changed, name = 0, None
    for old, new in _outdated(writer):
        install(writer, new)
        changed += len(set(old.triples) ^ set(new.triples))
        name = name or new.name
    unused = [Problem(*each) for each in writer.setup.schema.written.unused.values()]
    return LoadReport(0, axioms=changed, ontology=name, not_enforced=unused)


def _compared(
    access: Access, verb: str, change: Callable[[Writer], LoadReport], dry_run: bool
) -> Plan:
    with Writer(access, verb) as writer:
        if dry_run:
            writer.abandon()
        now = writer.now
        before = set(believed_triples(writer, now, writer.visibility()))
        report = change(writer)
        after = set(believed_triples(writer, now, writer.visibility()))
        with writer.before() as snapshot:
            lost = _facts(snapshot, now, before - after)
        return Plan(_facts(writer, now, after - before), lost, report)


def _facts(snapshot: Snapshot, at: Instant, beliefs: Iterable[Belief]) -> list[Fact]:
    presenter = snapshot.presenter(at=at)
    steps = (
        presenter.world.prove(predicate_of(relation, value, negated), subject, value)
        for (subject, relation, value), negated in beliefs
    )
    return sorted(map(presenter.of_step, filter(None, steps)), key=lambda fact: fact.text)
