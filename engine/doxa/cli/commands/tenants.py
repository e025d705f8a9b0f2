"""Verbs that reach across a store's tenants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Annotated

import typer

import doxa
from doxa.cli import options
from doxa.cli.call import Call, checked_location
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import output
from doxa.display.terminal import count

verbs = Verbs("Store")

Overwrite = Annotated[bool, flag("--overwrite", "Replace a tenant that is already there.")]


@verbs.reads
def tenants(call: Call) -> None:
    """List the store's tenants, one a line."""
    call.show(call.store.tenants(), _show_names)


def _show_names(names: list[str]) -> None:
    for name in names:
        output.line(name)


@verbs.reads
def backup(call: Call, folder: Annotated[str, argument("A new or empty folder.")]) -> None:
    """Copy every tenant, or the one given with --tenant, into a folder that is itself a store."""
    names = call.store.backup(folder, tenant=call.common.tenant)
    call.done(f"Backed up {count(len(names), 'tenant')} to {folder}.", tenants=names)


@verbs.creates
def restore(
    call: Call,
    folder: Annotated[str, argument("A folder that backup made.")],
    overwrite: Overwrite = False,
) -> None:
    """Copy every tenant, or the one given with --tenant, back from a backup."""
    names = call.store.restore(folder, tenant=call.common.tenant, overwrite=overwrite)
    call.done(f"Restored {count(len(names), 'tenant')} from {folder}.", tenants=names)


@verbs.changes
def copy(
    call: Call,
    which: options.NamedTenant,
    to: Annotated[str | None, text("A folder or a URL. Default: this store.", "STORE")] = None,
    name: Annotated[str | None, text("The copy's name. Default: the same.", "NAME")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Copy a whole tenant to another store, or under another name."""
    if to is None and name is None:
        raise typer.BadParameter("give --to, --name or both")
    if which not in call.store:
        raise doxa.NotFoundError(f"There is no tenant {which!r:.80}")
    with nullcontext(call.store) if to is None else doxa.open(checked_location(to)) as target:
        call.store.copy(which, target, name=name, overwrite=overwrite)
    call.done(f"Copied {which} as {name or which}.", tenant=which, name=name or which)


@verbs.creates
def share(call: Call, which: options.NamedTenant) -> None:
    """Make a tenant a layer that others may read with --shared."""
    call.store.share(which)
    call.done(f"{which} is now shared.", tenant=which, shared=True)


@verbs.changes
def unshare(call: Call, which: options.NamedTenant) -> None:
    """Stop a tenant from being read as a layer."""
    call.store.unshare(which)
    call.done(f"{which} is no longer shared.", tenant=which, shared=False)


@verbs.changes
def aggregate(
    call: Call,
    tenants: Annotated[list[str], argument("The tenants to count among.")],
    relation: Annotated[str | None, text("The relation whose values are counted.", "NAME")] = None,
    kind: Annotated[str | None, text("In its place: lesson or obstacle.", "KIND")] = None,
    at_least: Annotated[int, typer.Option(help="Leave out what fewer tenants hold.")] = 10,
    into: Annotated[str | None, text("A shared layer to publish to.", "TENANT")] = None,
) -> None:
    """Count what many tenants hold, and show nothing rarer."""
    counts = call.store.aggregate(
        relation, tenants=tenants, at_least=at_least, into=into, kind=kind, actor=call.actor
    )
    for name in (each for each in tenants if each not in call.store):
        call.note(f"There is no tenant {name!r}, so it has no vote.")
    if not counts:
        call.note(f"Nothing is held by {at_least} of these tenants.")
    call.show([{"value": value, "tenants": n} for value, n in counts.items()], _show_counts)


def _show_counts(counts: Sequence[Mapping[str, object]]) -> None:
    for each in counts:
        output.line(f"{each['tenants']}  {each['value']}")
