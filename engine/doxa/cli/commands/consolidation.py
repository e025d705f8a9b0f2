"""Sleeping, waking, and what sleep leaves behind."""

from __future__ import annotations

from typing import Annotated

from typer import Option

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal
from doxa.display.terminal import count

verbs = Verbs("Consolidation")


@verbs.changes
def sleep(
    call: Call,
    dry_run: options.DryRun = False,
    extractor: Annotated[
        str | None,
        text("builtin, none, or a model at --extractor-url. Default: DOXA_EXTRACTOR.", "NAME"),
    ] = None,
    extractor_url: Annotated[
        str | None,
        text("An OpenAI-compatible endpoint. Its key is read from DOXA_EXTRACTOR_KEY.", "URL"),
    ] = None,
    reread: Annotated[bool, flag("--reread", "Read the old episodes again too.")] = False,
) -> Exit:
    """Turn new episodes into facts, procedures and digests. Exit 5 if any step failed."""
    call.extractor = extractor, extractor_url
    report = call.memory.sleep(dry_run=dry_run, reread=reread)
    call.show(report, _show_sleep)
    unfinished = report.failed or (report.receipt and report.receipt.incomplete)
    return Exit.FAULTS_FOUND if unfinished else Exit.OK


def _show_sleep(report: doxa.SleepReport) -> None:
    for proposed in (*report.accepted, *report.held, *report.refused):
        _show_proposed(proposed)
    terminal.problems("failed", report.failed)
    for alias in report.aliases:
        terminal.fact("to review", alias)
    for doubt in report.doubts:
        terminal.fact("suspected", doubt)
    for request in report.forget_requests:
        output.line(f"asked to forget: {request.text} ({request.episode})")
    for procedure in report.procedures:
        output.line(f"learned: {procedure.text} ({procedure.id})")
    for digest in report.digests:
        output.line(f"digested: {digest.kind} {digest.label} ({digest.id})")
    terminal.ids(merged=report.merged, demoted=report.demoted, quarantined=report.quarantined)
    if report.receipt:
        terminal.receipt(report.receipt)
    tally = f"{len(report.accepted):,} accepted, {len(report.held):,} held"
    output.line(
        f"Read {count(report.episodes, 'episode')}: {tally}, {len(report.refused):,} refused."
    )
    if report.dry_run:
        output.line("This was a dry run: nothing was changed.")


def _show_proposed(proposed: doxa.Proposed) -> None:
    if proposed.outcome and proposed.fact:
        terminal.fact(proposed.outcome, proposed.fact)
    else:
        said = proposed.proposal
        statement = f"{said.subject} {'not ' * said.negated}{said.relation} {said.value}"
        output.line(f"refused: {statement}: {proposed.reason} ({proposed.episode})")


@verbs.creates
def set_owner(
    call: Call,
    name: Annotated[str | None, argument("With none, it is the tenant's name again.")] = None,
) -> None:
    """Store who "I" and "my" mean in this tenant."""
    before = call.memory.owner
    call.memory.set_owner(name)
    is_one = call.memory.check(before, "owl:sameAs", call.memory.owner).verdict == "consistent"
    if call.memory.facts(before) and not is_one:
        call.note(f"The facts about {before} keep that name. `doxa alias` makes two names one.")
    call.done(f"The owner is {call.memory.owner}.", owner=call.memory.owner)


@verbs.reads
def wake(
    call: Call,
    max_tokens: Annotated[int, Option(help="The longest text.", metavar="COUNT")] = 1000,
    scope: options.ReadScope = None,
) -> None:
    """Print the opening context for a conversation."""
    call.show(call.memory.wake(max_tokens, scope=scope), terminal.prompt)


@verbs.reads
def digests(call: Call, scope: options.ReadScope = None, limit: options.Limit = 100) -> None:
    """List the latest summaries that sleep made, oldest first."""
    call.show(call.memory.digests(scope=scope, limit=limit), _show_digests)


def _show_digests(listed: list[doxa.Digest]) -> None:
    terminal.listing(
        "No digests.",
        ("id", "kind", "label", "text"),
        [(each.id, each.kind, each.label, each.text) for each in listed],
    )


@verbs.reads
def related(
    call: Call,
    name: Annotated[str, argument("A note's name, or an episode's id.")],
    depth: Annotated[int, Option(help="The most links to follow.", metavar="COUNT")] = 3,
) -> None:
    """List the notes or episodes linked to one, in causal order."""
    call.show(call.memory.related(name, depth=depth), _show_related)


def _show_related(listed: list[doxa.Related]) -> None:
    terminal.listing(
        "Nothing is linked to it.",
        ("id", "role", "weight", "text"),
        [(each.record.id, each.role, f"{each.weight:.2f}", each.record.text) for each in listed],
    )


@verbs.changes
def reinstate(call: Call, id: options.Id) -> None:
    """Bring back a record that sleep demoted or put in quarantine."""
    call.memory.reinstate(id)
    call.done(f"Reinstated {id}.", id=id)
