"""Recall, and the upkeep of what it searches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from typer import Option

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal
from doxa.display.terminal import count

verbs = Verbs("Recall")

Project = Annotated[str, argument("A project, as given to --scope.")]


@verbs.changes
def recall(
    call: Call,
    query: Annotated[str, argument("A question, or the task at hand.")],
    k: Annotated[int, Option("--k", "-k", help="The most items.", metavar="COUNT")] = 10,
    max_tokens: Annotated[int | None, text("The longest prompt text.", "COUNT")] = None,
    cues: options.Cues = None,
    at: options.At = None,
    types: Annotated[
        list[str] | None,
        Option("--types", "--type", help="fact, episode or procedure. Repeatable.", metavar="TYPE"),
    ] = None,
    frozen: Annotated[bool, flag("--frozen", "Also reach closed scopes and quarantine.")] = False,
    scope: options.ReadScope = None,
    prompt: Annotated[bool, flag("--prompt", "Print the text for a prompt, not a table.")] = False,
    where: options.Where = None,
) -> None:
    """Find what bears on a question, each item with what may be done with it."""
    del call.arguments["prompt"]
    recalled = call.memory.recall(**call.arguments)
    call.show(recalled, terminal.prompt if prompt else _show_recall)


def _show_recall(recalled: doxa.Recall) -> None:
    rows = [
        (each.id, each.action, f"{each.score:.2f}", each.type, each.layer, each.text, each.caution)
        for each in recalled.items
    ]
    header = "id", "action", "score", "type", "layer", "text", "caution"
    terminal.listing("Nothing relevant.", header, rows)
    _show_withheld(recalled.withheld)


def _show_withheld(withheld: Sequence[doxa.Withheld]) -> None:
    for each in withheld:
        output.line(f"withheld: {each.id} ({each.reason})")


@verbs.changes
def feedback(
    call: Call,
    id: options.Id,
    helped: Annotated[bool, Option("--helped/--hindered", help="What the record did.")],
) -> None:
    """Say whether a record helped. That moves its rank, and never what is believed."""
    call.memory.feedback(id, helped=helped)
    call.done(f"Noted that {id} {'helped' if helped else 'hindered'}.", id=id, helped=helped)


@verbs.reads
def tune(call: Call) -> None:
    """Fit the half-lives to the feedback, and propose any that would do better."""
    call.show(call.memory.tune(), _show_tuning)


def _show_tuning(tuning: doxa.Tuning) -> None:
    for each in tuning.half_lives:
        output.line(str(each))
        if each.proposed:
            output.line(f'  In the policy: {each.type}_half_life = "{doxa.as_json(each.proposed)}"')


@verbs.changes
def close_scope(call: Call, name: Project) -> None:
    """Freeze a project's records: recall reaches them only with --frozen."""
    call.memory.close_scope(name)
    call.done(f"Closed {name}.", name=name, closed=True)


@verbs.changes
def reopen_scope(call: Call, name: Project) -> None:
    """Thaw a project's records."""
    call.memory.reopen_scope(name)
    call.done(f"Reopened {name}.", name=name, closed=False)


@verbs.reads
def traces(
    call: Call,
    id: Annotated[str | None, argument("One trace, to show with its features.")] = None,
    limit: options.Limit = 20,
) -> None:
    """List what the latest recalls gave, oldest first."""
    if id is None:
        call.show(call.memory.traces(limit=limit), _show_traces)
    else:
        call.show(call.memory.trace(id), _show_trace)


def _show_traces(listed: list[doxa.Trace]) -> None:
    terminal.listing(
        "No traces.",
        ("id", "at", "withheld", "items"),
        [
            (each.id, each.at, len(each.withheld), [item.id for item in each.items])
            for each in listed
        ],
    )


def _show_trace(trace: doxa.Trace) -> None:
    terminal.listing(
        "It gave nothing.",
        ("id", "action", "score", "features"),
        [(each.id, each.action, f"{each.score:.2f}", _features(each)) for each in trace.items],
    )
    _show_withheld(trace.withheld)


def _features(item: doxa.Ranked) -> list[str]:
    return [f"{name} {value:.2f}" for name, value in item.features.items()]


@verbs.changes
def reindex(
    call: Call,
    rebuild: Annotated[bool, flag("--rebuild", "Embed everything again.")] = False,
    progress: options.Progress = None,
) -> None:
    """Embed what lacks a vector from this embedder, then drop other models' vectors."""
    with output.progress("Embedding", progress) as report:
        made = call.memory.reindex(rebuild=rebuild, progress=report)
    call.done(f"Made {count(made, 'vector')}.", made=made)


@verbs.reads
def doctor(call: Call) -> Exit:
    """Look for missing, orphaned, duplicate and outlying vectors. Exit 5 if it fails."""
    diagnosis = call.memory.doctor()
    call.show(diagnosis, _show_diagnosis)
    return Exit.OK if diagnosis.ok else Exit.FAULTS_FOUND


def _show_diagnosis(diagnosis: doxa.Diagnosis) -> None:
    output.line(f"embedder: {diagnosis.model or 'none'}")
    for model, stored in diagnosis.vectors.items():
        output.line(f"stored: {count(stored, 'vector')} from {model}")
    terminal.problems("orphan", diagnosis.orphans)
    terminal.problems("duplicate", diagnosis.duplicates)
    terminal.problems("outlier", diagnosis.outliers)
    verdict = "Passed" if diagnosis.ok else "Failed"
    output.line(f"{verdict}, with {count(diagnosis.missing, 'record')} yet to be embedded.")
