"""Verbs that reach across a store's tenants."""

from __future__ import annotations

from doxa.cli import output
from doxa.cli.call import Call
from doxa.cli.verbs import Verbs

verbs = Verbs("Store")


@verbs.reads
def tenants(call: Call) -> None:
    """List the store's tenants, one a line."""
    call.show(call.store.tenants(), _show_names)


def _show_names(names: list[str]) -> None:
    for name in names:
        output.line(name)
