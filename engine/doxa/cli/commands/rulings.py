"""Settling what is believed: review, aliases and trust."""

from __future__ import annotations

from typing import Annotated, Any

from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.options import argument
from doxa.cli.verbs import Verbs
from doxa.display import terminal

verbs = Verbs("Review")


@verbs.reads
def pending(call: Call, scope: options.ReadScope = None) -> None:
    """List the held and disputed facts."""
    call.show(call.memory.pending(scope=scope), terminal.facts)


@verbs.changes
def approve(call: Call, id: options.Id) -> None:
    """Make a fact beat the rivals that are now on record."""
    call.show(call.memory.approve(id), terminal.standing)


@verbs.changes
def retract(call: Call, id: options.Id) -> None:
    """Withdraw a fact as never true. What it ended comes back."""
    call.show(call.memory.retract(id), terminal.standing)


@verbs.creates
def alias(
    call: Call,
    name: options.Subject,
    other: Annotated[str, argument("Another name for the same entity.")],
    source: options.Source = "user",
    key: options.Key = None,
    **write_options: Any,
) -> None:
    """Say that two names are one entity."""
    call.show(
        call.memory.alias(name, other, source=source, key=key, **write_options), terminal.admission
    )


@verbs.creates
def trust(
    call: Call,
    source: Annotated[str, argument("A source's name, such as web.")],
    authority: Annotated[float, argument("From 0 to 1.")],
) -> None:
    """Set a source's authority, for its past claims as well."""
    call.memory.trust(source, authority)
    call.done(f"{source} now has authority {authority:g}.", source=source, authority=authority)
