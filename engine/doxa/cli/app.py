"""The command tree. To add a group of verbs, write its module and list it in `GROUPS`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

import doxa
from doxa.cli.commands import (
    beliefs,
    consolidation,
    episodes,
    erasure,
    files,
    ontology,
    procedures,
    query,
    recalling,
    serving,
    tenants,
)
from doxa.cli.verbs import group_callback
from doxa.display import output

GROUPS = (
    beliefs.verbs,
    query.verbs,
    beliefs.review_verbs,
    episodes.verbs,
    procedures.verbs,
    recalling.verbs,
    consolidation.verbs,
    erasure.verbs,
    ontology.verbs,
    ontology.subverbs,
    files.verbs,
    tenants.verbs,
    serving.agent_verbs,
    serving.verbs,
    serving.token_verbs,
)


def command(words: Collection[str] = ()) -> TyperGroup:
    """The tree. If the words begin with a verb, the others are left out to start sooner."""
    app = typer.Typer(add_completion=False)
    app.callback()(group_callback(_root))
    first = next(iter(words), None)
    only = first if any(first in group.names for group in GROUPS) else None
    for group in GROUPS:
        group.add_to(app, only)
    root = cast(TyperGroup, typer.main.get_command(app))
    for each in (root, *root.commands.values()):
        each.add_help_option = "--help" in words  # it would import pydantic, too
        for parameter in each.params:
            _pass_text_through(parameter)
    return root


def _pass_text_through(parameter: Any) -> None:
    """Typer imports pydantic even to confirm that text is text, which doubles the start-up."""
    convert = parameter.process_value
    is_text = parameter.type_descriptor.annotation is str

    def process_value(context: typer.Context, value: object) -> object:
        left_out = value in (None, ()) and not parameter.required
        return (
            value if left_out or (is_text and isinstance(value, str)) else convert(context, value)
        )

    if parameter.callback is None:
        parameter.process_value = process_value


def _print_version(asked: bool) -> None:
    if asked:
        output.line(f"doxa {doxa.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version and exit.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Long-term memory for AI agents that governs what it holds.

    Exit codes: 0 done or consistent, 1 error, 2 usage, 3 contradiction, 4 unknown, 5 faults found.
    """
