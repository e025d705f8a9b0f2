"""Storing, checking and listing facts, and settling which are believed."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Option

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.values import Type, typed
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal

verbs = Verbs("Facts")
review_verbs = Verbs("Review")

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
    arguments = _with_typed_value(call)
    call.show(call.memory.remember(**arguments), terminal.admission)


def _with_typed_value(call: Call) -> dict[str, Any]:
    """The arguments, with `value` read as `--type` says."""
    arguments = dict(call.arguments)
    value = typed(arguments["value"], arguments.pop("type", None))
    return arguments | {"value": value}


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
    arguments = _with_typed_value(call)
    ruled = call.memory.check(**arguments)
    call.show(ruled, _show_check)
    return _EXITS[ruled.verdict]


def _show_check(ruled: doxa.Check) -> None:
    output.line(ruled.verdict)
    terminal.proof(ruled.proof)
    for challenger in ruled.challengers:
        terminal.fact("challenged by", challenger)


@verbs.reads
def check_text(
    call: Call,
    text: Annotated[str, argument("Plain sentences.")],
    speaker: Annotated[str | None, text('Who "I" is. Default: the owner.', "NAME")] = None,
    at: options.At = None,
    scope: options.ReadScope = None,
) -> Exit:
    """Check each claim that a text makes. The exit codes are those of check."""
    ruled = call.memory.check_text(**call.arguments)
    call.show(ruled, _show_text_check)
    return _EXITS[ruled.verdict]


def _show_text_check(ruled: doxa.TextCheck) -> None:
    output.line(ruled.verdict)
    for finding in ruled.findings:
        output.line(f'{finding.check.verdict}: "{finding.quote}"')
        terminal.proof(finding.check.proof)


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
    where: options.Where = None,
) -> None:
    """List the believed facts that match, entailed ones last."""
    subject, relation, value = (
        None if each == "_" else each for each in (subject, relation, value)
    )
    given = None if value is None else typed(value, type)
    found = call.memory.facts(
        subject,
        relation,
        given,
        at=at,
        known_at=known_at,
        negated=negated,
        scope=scope,
        where=where,
    )
    call.show(found, terminal.facts)


@verbs.reads
def history(
    call: Call,
    subject: options.Subject,
    relation: Annotated[str | None, argument("Only this relation.")] = None,
    known_at: options.KnownAt = None,
    scope: options.ReadScope = None,
    where: options.Where = None,
) -> None:
    """List a subject's stated facts of every status, oldest first."""
    call.show(call.memory.history(**call.arguments), terminal.facts)


@verbs.reads
def explain(call: Call, id: options.Id) -> None:
    """Show why a record stands as it does, and where it came from."""
    call.show(call.memory.explain(id), terminal.explanation)


@verbs.reads
def entities(
    call: Call,
    search: Annotated[str | None, argument("Part of a name or a label.")] = None,
    type: Annotated[str | None, text("Only members of this class.", "CLASS")] = None,
    limit: Annotated[int, text("The most to list.", "N")] = 100,
    offset: Annotated[int, text("How many to pass over.", "N")] = 0,
    scope: options.ReadScope = None,
) -> None:
    """List entities by part of a name, the closest first, or by class."""
    found = call.memory.entities(search, type=type, limit=limit, offset=offset, scope=scope)
    call.show(found, lambda _: output.table(("entity",), ((name,) for name in found)))


@verbs.reads
def classes(call: Call) -> None:
    """List the classes that have a member."""
    call.show(call.memory.classes(), lambda found: output.table(("class",), ((c,) for c in found)))


# A preview is a ruling that is rolled back, so it needs a memory that may write.
@review_verbs.changes
def preview(
    call: Call, id: options.Id, ruling: Annotated[str, argument("approve or retract.")] = "approve"
) -> None:
    """Show which beliefs a ruling would change, and from when."""
    call.show(call.memory.preview(id, ruling), _show_preview)


def _show_preview(previewed: doxa.Preview) -> None:
    rows = [
        (
            fact.text,
            *(f.status if f else "not entailed" for f in (c.before, c.after)),
            c.since or "always",
        )
        for c in previewed.changes
        if (fact := c.before or c.after)
    ]
    terminal.listing("No belief would change.", ("fact", "is", "would be", "from"), rows)
    if previewed.refusal:
        output.line(previewed.refusal)


@review_verbs.reads
def pending(call: Call, scope: options.ReadScope = None) -> None:
    """List the held and disputed facts."""
    call.show(call.memory.pending(scope=scope), terminal.facts)


@review_verbs.changes
def approve(call: Call, id: options.Id) -> None:
    """Make a fact beat the rivals that are now on record."""
    call.show(call.memory.approve(id), terminal.standing)


@review_verbs.changes
def retract(call: Call, id: options.Id) -> None:
    """Withdraw a fact as never true. What it ended comes back."""
    call.show(call.memory.retract(id), terminal.standing)


@review_verbs.creates
def alias(
    call: Call,
    name: options.Subject,
    other: Annotated[str, argument("Another name for the same entity.")],
    source: options.Source = "user",
    key: options.Key = None,
    **write_options: Any,
) -> None:
    """Say that two names are one entity."""
    call.show(call.memory.alias(**call.arguments), terminal.admission)


@review_verbs.creates
def trust(
    call: Call,
    source: Annotated[str, argument("A source's name, such as web.")],
    authority: Annotated[float, argument("From 0 to 1.")],
) -> None:
    """Set a source's authority, for its past claims as well."""
    call.memory.trust(source, authority)
    call.done(f"{source} now has authority {authority:g}.", source=source, authority=authority)
