"""Storing, checking and listing facts."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Option

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.exits import Exit
from doxa.cli.options import argument, flag, text
from doxa.cli.values import Type, typed
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal

verbs = Verbs("Facts")

_EXITS = {
    doxa.Verdict.CONSISTENT: Exit.OK,
    doxa.Verdict.CONTRADICTION: Exit.CONTRADICTION,
    doxa.Verdict.UNKNOWN: Exit.UNKNOWN,
}


@verbs.creates
def remember(
    call: Call,
    subject: options.Subject,
    relation: options.Relation,
    value: options.Value,
    type: Type = None,
    since: Annotated[str | None, text("When it became true, such as 2021-03.", "TIME")] = None,
    until: Annotated[str | None, text("When it stopped being true.", "TIME")] = None,
    negated: options.Negated = False,
    source: options.Source = "user",
    said_at: Annotated[str | None, text("When it was said. Default: now.", "TIME")] = None,
    evidence: Annotated[list[str] | None, text("An episode to cite. Repeatable.", "ID")] = None,
    correct: Annotated[bool, flag("--correct", "Its rivals were never true.")] = False,
    on_conflict: Annotated[
        doxa.OnConflict,
        Option(metavar="RULE", help="resolve, or reject to store nothing on a contradiction."),
    ] = doxa.OnConflict.RESOLVE,
    key: options.Key = None,
    **write_options: Any,
) -> None:
    """Store a claim, and say what it did to the beliefs."""
    given = typed(value, type)
    admission = call.memory.remember(
        subject,
        relation,
        given,
        since=since,
        until=until,
        negated=negated,
        source=source,
        said_at=said_at,
        evidence=evidence or (),
        correct=correct,
        on_conflict=on_conflict,
        key=key,
        **write_options,
    )
    call.show(admission, terminal.admission)


@verbs.reads
def check(
    call: Call,
    subject: options.Subject,
    relation: options.Relation,
    value: options.Value,
    type: Type = None,
    at: options.At = None,
    known_at: options.KnownAt = None,
    negated: options.Negated = False,
    scope: options.ReadScope = None,
) -> Exit:
    """Rule a claim consistent (exit 0), a contradiction (3) or unknown (4), with proof."""
    given = typed(value, type)
    ruled = call.memory.check(
        subject, relation, given, at=at, known_at=known_at, negated=negated, scope=scope
    )
    call.show(ruled, _show_check)
    return _EXITS[ruled.verdict]


def _show_check(ruled: doxa.Check) -> None:
    output.line(ruled.verdict)
    terminal.proof(ruled.proof)
    for challenger in ruled.challengers:
        terminal.fact("challenged by", challenger)


@verbs.reads
def facts(
    call: Call,
    subject: Annotated[str | None, argument("A name or an IRI; _ for any.")] = None,
    relation: Annotated[str | None, argument("A relation; _ for any.")] = None,
    value: Annotated[str | None, argument("A value; _ for any.")] = None,
    type: Type = None,
    at: options.At = None,
    known_at: options.KnownAt = None,
    negated: Annotated[bool, flag("--negated", "List what is believed not to be so.")] = False,
    scope: options.ReadScope = None,
) -> None:
    """List the believed facts that match, entailed ones last."""
    subject, relation, value = (
        None if each == "_" else each for each in (subject, relation, value)
    )
    given = None if value is None else typed(value, type)
    found = call.memory.facts(
        subject, relation, given, at=at, known_at=known_at, negated=negated, scope=scope
    )
    call.show(found, terminal.facts)


@verbs.reads
def history(
    call: Call,
    subject: options.Subject,
    relation: Annotated[str | None, argument("Only this relation.")] = None,
    known_at: options.KnownAt = None,
    scope: options.ReadScope = None,
) -> None:
    """List a subject's stated facts of every status, oldest first."""
    call.show(
        call.memory.history(subject, relation, known_at=known_at, scope=scope), terminal.facts
    )


@verbs.reads
def explain(call: Call, id: options.Id) -> None:
    """Show why a record stands as it does, and where it came from."""
    call.show(call.memory.explain(id), terminal.explanation)
