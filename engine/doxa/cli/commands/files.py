"""Verbs that work on a whole file or a whole tenant."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal
from doxa.display.terminal import count

verbs = Verbs("Store")


@verbs.creates
def load(
    call: Call,
    path: Annotated[str, argument("Facts, an ontology, shapes, a chat log, notes or an export.")],
    source: Annotated[str | None, text("Who says so. Default: user.", "NAME")] = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 01/02/2024.", show_default=False),
    ] = None,
    user: Annotated[str | None, text("The person whom a log or export is about.", "NAME")] = None,
    roles: Annotated[
        list[str] | None,
        Option(
            "--role",
            help="The source of a chat's role or speaker. Repeatable.",
            metavar="NAME=SOURCE",
        ),
    ] = None,
    progress: options.Progress = None,
    replace: Annotated[
        bool, flag("--replace", "Retract what an earlier load of it stated, and it does not.")
    ] = False,
    name: Annotated[str | None, text("What stdin is called, with the path -.", "NAME")] = None,
    **write_options: Any,
) -> Exit:
    """Load a file in one transaction. Exit 5 if any of its rows is rejected."""
    sources = dict(map(_role_and_source, roles or ()))
    report = call.memory.load(
        sys.stdin.buffer if path == "-" else path,
        source=source,
        format=format,
        encoding=encoding,
        day_first=day_first,
        user=user,
        roles=sources,
        progress=progress,
        replace=replace,
        name=name,
        **write_options,
    )
    call.show(report, _show_load)
    return Exit.FAULTS_FOUND if report.rejected else Exit.OK


def _role_and_source(given: str) -> tuple[str, str]:
    name, _, source = map(str.strip, given.partition("="))
    if not (name and source):
        raise BadParameter(f"--role takes NAME=SOURCE, such as patient=user, not {given!r}")
    return name, source


def _show_load(report: doxa.LoadReport) -> None:
    terminal.load_findings(report)
    claims = report.stored - report.episodes - report.procedures
    kinds = {"claim": claims, "episode": report.episodes, "procedure": report.procedures}
    stored = ", ".join(count(number, kind) for kind, number in kinds.items() if number)
    parts = [f"{'Restored' if report.restored else 'Stored'} {stored or '0 records'}"]
    if report.retracted:
        parts.append(f"retracted {count(report.retracted, 'claim')}")
    if report.axioms:
        named = f" as {report.ontology}" if report.ontology else ""
        parts.append(f"{count(report.axioms, 'ontology triple')}{named}")
    if report.repeated:
        parts.append(f"{report.repeated:,} already loaded")
    if report.conflicts:
        parts.append(count(len(report.conflicts), "conflict"))
    if report.rejected:
        parts.append(f"{len(report.rejected):,} rejected")
    output.line(", ".join(parts) + ".")


@verbs.reads
def export(
    call: Call,
    path: Annotated[str, argument("A .trig, .nq or .jsonld file, or .ttl for the beliefs alone.")],
    format: options.Format = None,
) -> None:
    """Write the tenant as RDF that `load` can restore."""
    if Path(path).expanduser().is_file() and call.memory.tenant not in call.store:
        raise doxa.NotFoundError(f"{path} is left as it is, as there is no such tenant to export")
    report = call.memory.export(path, format=format)
    call.show(report, lambda _: output.line(f"Wrote {count(report.records, 'record')} to {path}."))
    if report.withheld:
        call.note(
            f"Left out {count(report.withheld, 'record')} above this clearance. "
            "A full backup needs --clearance secret."
        )


@verbs.reads
def audit(call: Call) -> Exit:
    """Get a second opinion on the tenant from owlrl and pyshacl. Exit 5 if it fails."""
    report = call.memory.audit()
    call.show(report, _show_audit)
    return Exit.OK if report.ok else Exit.FAULTS_FOUND


def _show_audit(report: doxa.Audit) -> None:
    terminal.problems("incomplete", report.incomplete)
    terminal.problems("problem", report.problems)
    output.line(f"{'Passed' if report.ok else 'Failed'}: {count(len(report.problems), 'problem')}.")
