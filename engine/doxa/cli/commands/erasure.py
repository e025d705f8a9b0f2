"""Erasing, and the signed log that shows what was done."""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import doxa
from doxa.cli import Exit, options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal
from doxa.display.terminal import count

verbs = Verbs("Erasure and proof")

_MOST_IDS_SHOWN = 3
_MOST_PREVIEWED = 100


@verbs.changes
def forget(
    call: Call,
    id: Annotated[str | None, argument("One record's id.")] = None,
    entity: Annotated[
        str | None, text("The claims about this entity, and its mentions.", "NAME")
    ] = None,
    source: Annotated[str | None, text("All that this source said.", "NAME")] = None,
    text: Annotated[str | None, text("All that holds this phrase.")] = None,
    keep: Annotated[list[str] | None, text("A record to spare. Repeatable.", "ID")] = None,
    only: Annotated[
        str | None, text("Erase no more than this dry run's --json showed.", "FILE")
    ] = None,
    dry_run: options.DryRun = False,
) -> Exit:
    """Erase something and all that derives from it, for good. Exit 5 if that is incomplete."""
    if sum(each is not None for each in (id, entity, source, text)) != 1:
        raise typer.BadParameter("give exactly one of ID, --entity, --source and --text")
    call.require_tenant("nothing was erased")
    if only is not None:
        call.arguments["only"] = _read_kept(only)
    receipt = call.memory.forget(**call.arguments)
    if dry_run and not call.json:
        _show_doomed(call.memory, receipt)
    return _hand_over(call, receipt)


def _show_doomed(memory: doxa.Memory, receipt: doxa.Receipt) -> None:
    """Ids alone would not show that a name has caught more than was meant."""
    parts = {"erase": receipt.erased, "redact": receipt.redacted, "leave": receipt.also_in}
    for verb, ids in parts.items():
        for id in ids[:_MOST_PREVIEWED]:
            with suppress(doxa.NotFoundError):  # working state has no explanation
                output.line(f"{verb} {id}: {memory.explain(id).record} ({receipt.why[id]})")


@verbs.reads
def receipts(call: Call, limit: options.Limit = 100) -> None:
    """List the receipts of the latest erasures, oldest first."""
    call.show(call.memory.receipts(limit=limit), _show_receipts)


def _show_receipts(listed: list[doxa.Receipt]) -> None:
    terminal.listing(
        "No receipts.",
        ("id", "at", "erased", "redacted", "verified"),
        [
            (e.id, e.at, len(e.erased), len(e.redacted), "yes" if e.verified else "no")
            for e in listed
        ],
    )


@verbs.changes
def erase(
    call: Call,
    which: options.NamedTenant,
    yes: Annotated[bool, flag("--yes", "Do not ask first.")] = False,
) -> Exit:
    """Erase all of a tenant, for good. Exit 5 if that is incomplete."""
    if not yes and which in call.store:
        _confirm(which)
    return _hand_over(call, call.store.erase(which))


def _confirm(tenant: str) -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise typer.BadParameter("there is no terminal to ask on, so erasing needs --yes")
    answer = output.ask(f"This erases all of {tenant!r} for good. Type its name to go on: ")
    if answer != tenant:
        raise doxa.InputError("That is not the tenant's name, so nothing was erased")


def _hand_over(call: Call, receipt: doxa.Receipt) -> Exit:
    call.show(receipt, terminal.receipt)
    return Exit.FAULTS_FOUND if receipt.incomplete else Exit.OK


@verbs.reads
def log(call: Call, limit: options.Limit = 100) -> None:
    """List the latest entries of the audit log, oldest first. They hold no content."""
    call.show(call.memory.log(limit=limit), _show_log)


def _show_log(entries: list[doxa.LogEntry]) -> None:
    terminal.listing(
        "No entries.",
        ("number", "at", "verb", "actor", "records", "ids"),
        [
            (each.number, each.at, each.verb, each.actor, f"{each.records:+,}", _some(each.ids))
            for each in entries
        ],
    )


def _some(ids: Sequence[str]) -> Sequence[str]:
    return ids if len(ids) <= _MOST_IDS_SHOWN else (*ids[:_MOST_IDS_SHOWN], "...")


@verbs.reads
def checkpoint(call: Call) -> None:
    """Print the signed head of the log as JSON, to keep elsewhere and give to verify."""
    output.json(doxa.as_json(call.memory.checkpoint()))


@verbs.reads
def verify(
    call: Call,
    kept: Annotated[list[str] | None, argument("Receipts and checkpoints, as JSON files.")] = None,
    all: Annotated[bool, flag("--all", "Verify every tenant of the store.")] = False,
) -> Exit:
    """Check the log, each record's seal, and anything kept earlier. Exit 5 if it fails."""
    if all and kept:
        raise typer.BadParameter("a receipt or a checkpoint is one tenant's, so leave out --all")
    if all:
        return _verify_every_tenant(call)
    documents = [_read_kept(path) for path in kept or ()]
    if not documents:
        call.require_tenant("there is nothing to verify")
    verification = call.memory.verify(*documents)
    call.show(verification, _show_verification)
    return Exit.OK if verification.ok else Exit.FAULTS_FOUND


def _verify_every_tenant(call: Call) -> Exit:
    with warnings.catch_warnings(record=True) as unreadable:
        warnings.simplefilter("always", doxa.DoxaWarning)
        names = call.store.tenants()
    for each in unreadable:
        output.warning(str(each.message), call.json)
    found = {name: call.store.memory(name, read_only=True).verify() for name in names}
    call.show(found, _show_each)
    return Exit.OK if all(found.values()) and not unreadable else Exit.FAULTS_FOUND


def _read_kept(path: str) -> dict[str, object]:
    try:
        # Given bytes, json also reads the UTF-16 that a redirection in PowerShell writes.
        document = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise doxa.InputError(f"{path} cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise doxa.InputError(f"{path} is not JSON, as --json prints it: {error}") from error
    if not isinstance(document, dict) or "signature" not in document:
        raise doxa.InputError(f"{path} is neither a receipt nor a checkpoint")
    return document


def _show_each(found: dict[str, doxa.Verification]) -> None:
    if not found:
        output.line("No tenants.")
    for name, verification in found.items():
        _show_verification(verification, f"{name}: ")


def _show_verification(verification: doxa.Verification, label: str = "") -> None:
    terminal.problems(f"{label}problem", verification.problems)
    verdict = "Passed" if verification.ok else "Failed"
    extent = f"{count(verification.records, 'record')} and a log of {verification.entries:,}"
    output.line(f"{label}{verdict}: {count(len(verification.problems), 'problem')} in {extent}.")
