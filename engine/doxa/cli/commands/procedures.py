"""Teaching and listing know-how."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Option

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.options import argument, text
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal

verbs = Verbs("Procedures")

_KINDS = ", ".join(doxa.ProcedureKind)
_ANY_STATUS = "any"


@verbs.creates
def learn(
    call: Call,
    text: Annotated[str, argument("What to do, prefer or avoid.")],
    kind: Annotated[str, Option(help=f"One of: {_KINDS}.", metavar="NAME")] = "procedure",
    steps: Annotated[
        list[str] | None, Option("--steps", "--step", help="A step. Repeatable.", metavar="TEXT")
    ] = None,
    cues: options.Cues = None,
    action: Annotated[str | None, text("A rule's: warn, verify_first or block.", "NAME")] = None,
    when: Annotated[
        list[str] | None, text("A cue that must recur for the rule to apply. Repeatable.", "TEXT")
    ] = None,
    source: options.Source = "user",
    replaces: Annotated[str | None, text("The procedure that this improves on.", "ID")] = None,
    evidence: Annotated[list[str] | None, text("An episode to cite. Repeatable.", "ID")] = None,
    key: options.Key = None,
    **write_options: Any,
) -> None:
    """Store a procedure, a preference, a lesson, an obstacle or a rule."""
    learned = call.memory.learn(**call.arguments)
    label = "learned" if learned.status is doxa.Status.CURRENT else learned.status
    call.show(learned, lambda _: output.line(f"{label}: {learned.text} ({learned.id})"))


@verbs.reads
def procedures(
    call: Call,
    kind: Annotated[str | None, text(f"Only one of: {_KINDS}.", "NAME")] = None,
    status: Annotated[
        str, Option(help="current, held, superseded, retracted or any.", metavar="NAME")
    ] = "current",
    scope: options.ReadScope = None,
    where: options.Where = None,
) -> None:
    """List the procedures, oldest first."""
    wanted = None if status == _ANY_STATUS else status
    listed = call.memory.procedures(kind=kind, status=wanted, scope=scope, where=where)
    call.show(listed, _show_procedures)


def _show_procedures(listed: list[doxa.Procedure]) -> None:
    terminal.listing(
        "No procedures.",
        ("id", "kind", "status", "action", "helped", "hindered", "cues", "text"),
        [_row(each) for each in listed],
    )


def _row(shown: doxa.Procedure) -> tuple[object, ...]:
    status = None if shown.status is doxa.Status.CURRENT else shown.status
    steps = "".join(f" ({number}) {step}" for number, step in enumerate(shown.steps, start=1))
    tally = shown.helped or None, shown.hindered or None
    return shown.id, shown.kind, status, shown.action, *tally, shown.cues, shown.text + steps


@verbs.reads
def export_procedures(
    call: Call,
    path: Annotated[str, argument("A .jsonl file to write.")],
    scope: options.ReadScope = None,
) -> None:
    """Write the current procedures and their outcomes as JSON Lines, for fine-tuning."""
    call.require_tenant(f"{path} is not written")
    written = call.memory.export_procedures(path, scope=scope)
    call.done(f"Wrote {terminal.count(written, 'procedure')} to {path}.", procedures=written)
