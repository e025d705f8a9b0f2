"""Verbs for ontology authors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryDirectory
from typing import Annotated

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, switch, text
from doxa.cli.values import ValueType, typed
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal
from doxa.display.terminal import count

verbs = Verbs("Ontology")
subverbs = Verbs(
    "Ontology", under="ontology", summary="Lint, test, plan, list and remove ontologies."
)

File = Annotated[str, argument("An ontology in Turtle or another RDF syntax.")]


@verbs.creates
def define(
    call: Call,
    relation: options.Relation,
    functional: Annotated[bool | None, switch("One value at a time.")] = None,
    timeless: Annotated[bool | None, switch("True at all times, as a birth date.")] = None,
    inverse_functional: Annotated[
        bool | None, switch("One subject at a time for each value.")
    ] = None,
    symmetric: Annotated[bool | None, switch("Holds both ways.")] = None,
    asymmetric: Annotated[bool | None, switch("Never holds both ways.")] = None,
    transitive: Annotated[bool | None, switch("Carries along a chain.")] = None,
    irreflexive: Annotated[bool | None, switch("Relates nothing to itself.")] = None,
    merges: Annotated[bool | None, switch("Two values are one entity, not rivals.")] = None,
    inverse_of: Annotated[str | None, text("The same, read backwards.", "RELATION")] = None,
    subproperty_of: Annotated[str | None, text("What it implies.", "RELATION")] = None,
    refines_along: Annotated[
        str | None, text("What links a finer value to a coarser one.", "RELATION")
    ] = None,
    domain: Annotated[str | None, text("The class of its subjects.", "CLASS")] = None,
    range: Annotated[str | None, text("A class, or a datatype such as xsd:date.", "CLASS")] = None,
    label: Annotated[str | None, text("How it reads in a sentence.")] = None,
    alt_labels: Annotated[list[str] | None, text("Another wording. Repeatable.")] = None,
    definition: Annotated[str | None, text("What it means.")] = None,
    example: Annotated[str | None, text("A sentence that uses it.")] = None,
    phrases: Annotated[list[str] | None, text("A pattern that states it. Repeatable.")] = None,
    sensitivity: options.Sensitivity = None,
    constraint: Annotated[bool | None, switch("It limits what may be suggested.")] = None,
    constraint_if_denied: Annotated[bool | None, switch("Only a denial of it does.")] = None,
    fresh_for: Annotated[str | None, text("How long a value stays fresh, as 30d.", "SPAN")] = None,
    keep_for: Annotated[str | None, text("How long a value is kept, as 52w.", "SPAN")] = None,
) -> None:
    """Declare or amend a relation. Any logic that is given replaces all of the earlier."""
    for name in ("fresh_for", "keep_for"):
        if name in call.arguments:
            call.arguments[name] = typed(call.arguments[name], ValueType.DURATION, name)
    defined = call.memory.define(**call.arguments)
    call.show(defined, lambda _: _show_relations([defined]))


@verbs.reads
def relations(call: Call) -> None:
    """List the relations that are declared or in use, undeclared ones first."""
    call.show(call.memory.relations(), _show_relations)


def _show_relations(listed: Sequence[doxa.Relation]) -> None:
    output.table(
        ("name", "claims", "traits", "definition"),
        ((each.name, each.claims, _traits(each), each.definition) for each in listed),
    )


def _traits(relation: doxa.Relation) -> list[str]:
    traits = {
        "undeclared": not relation.declared,
        "functional": relation.functional,
        "timeless": relation.timeless,
        "looks functional": relation.looks_functional,
        f"did you mean {relation.did_you_mean}?": relation.did_you_mean is not None,
    }
    return [name for name, holds in traits.items() if holds]


@subverbs.reads
def lint(call: Call, path: File, encoding: options.Encoding = None) -> Exit:
    """Find the faults of an ontology file, without a store. Exit 5 if it has errors."""
    report = doxa.lint(path, encoding=encoding)
    call.show(report, _show_lint)
    return Exit.OK if report.ok else Exit.FAULTS_FOUND


def _show_lint(report: doxa.Lint) -> None:
    terminal.problems("warning", report.warnings)
    terminal.problems("error", report.errors)
    output.line(f"{count(len(report.errors), 'error')}, {count(len(report.warnings), 'warning')}.")


@subverbs.reads
def test(call: Call, path: Annotated[str, argument("A TOML file of examples.")]) -> Exit:
    """Run an ontology's examples, each in a scratch tenant. Exit 5 if any fails."""
    report = doxa.run_examples(path)
    call.show(report, _show_examples)
    return Exit.OK if report.ok else Exit.FAULTS_FOUND


def _show_examples(report: doxa.Examples) -> None:
    terminal.problems("failed", report.failures)
    output.line(f"{count(report.passed, 'example')} passed, and {len(report.failures)} failed.")


# A plan is a load that is rolled back, so it needs a memory that may write.
@subverbs.changes
def plan(
    call: Call, path: File, format: options.Format = None, encoding: options.Encoding = None
) -> Exit:
    """Show which beliefs a load would add and take away. Nothing is changed."""
    if call.memory.tenant in call.store:
        planned = call.memory.plan(path, format=format, encoding=encoding)
    else:
        # Trying the load in the store would leave an empty file for the tenant.
        with TemporaryDirectory() as folder, doxa.open(folder) as scratch:
            stand_in = scratch.memory(call.memory.tenant, clearance=call.memory.clearance)
            planned = stand_in.plan(path, format=format, encoding=encoding)
    call.show(planned, _show_plan)
    return Exit.FAULTS_FOUND if planned.report.rejected else Exit.OK


@subverbs.changes
def upgrade(call: Call, dry_run: options.DryRun = False) -> None:
    """Move the tenant to this release's starter, and show which beliefs change."""
    call.show(call.memory.upgrade(dry_run=dry_run), partial(_show_upgrade, dry_run=dry_run))


def _show_upgrade(planned: doxa.Plan, dry_run: bool) -> None:
    _show_changes(planned)
    if not planned.report.ontology:
        output.line("There is no newer starter for this tenant.")
        return
    changes = f"{count(planned.report.axioms, 'statement')} of the ontology"
    output.line(
        f"This would change {changes}. Nothing has changed." if dry_run else f"Changed {changes}."
    )


def _show_changes(planned: doxa.Plan) -> None:
    for sign, facts in (("+", planned.gained), ("-", planned.lost)):
        for fact in facts:
            output.line(f"{sign} {fact}")


def _show_plan(planned: doxa.Plan) -> None:
    _show_changes(planned)
    terminal.load_findings(planned.report)
    gained, lost = count(len(planned.gained), "belief"), len(planned.lost)
    output.line(f"Loading it would add {gained} and take away {lost:,}. Nothing has changed.")


@subverbs.reads
def list_(call: Call) -> None:
    """List the starter, the loaded files and the definitions in force."""
    call.show(call.memory.ontologies(), _show_ontologies)


def _show_ontologies(listed: list[doxa.Ontology]) -> None:
    output.table(
        ("name", "kind", "triples", "added"),
        ((each.name, each.kind, each.triples, each.added_at) for each in listed),
    )


@subverbs.changes
def remove(call: Call, name: Annotated[str, argument("As `ontology list` shows it.")]) -> None:
    """Take an ontology or a definition out of force. Claims stay."""
    call.memory.unload(name)
    call.done(f"Removed {name}.", removed=name)
