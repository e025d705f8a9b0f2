"""Turns a plain function into a command.

    verbs = Verbs("Review")

    @verbs.reads
    def pending(call: Call, scope: Scope = None) -> None:
        '''List the held and disputed facts.'''
        call.show(call.memory.pending(scope=scope), views.facts)

The first parameter is the `Call`, and the rest are read by typer. The common options, such as
`--store`, are added, and `**write_options` stands for those that every write takes. A verb returns
an `Exit`, or nothing for success.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_type_hints

import typer

from doxa.cli import options
from doxa.cli.call import Call, Common, Use
from doxa.cli.exits import Exit

Verb = Callable[..., Exit | None]


class Verbs:
    """A group of verbs, shown under one title in the help. With `under`, they are subcommands."""

    def __init__(self, title: str, *, under: str | None = None, summary: str = "") -> None:
        self._title, self._under, self._summary = title, under, summary
        self._verbs: dict[str, tuple[Verb, Use]] = {}

    @property
    def names(self) -> list[str]:
        """The words that may follow `doxa`."""
        return [self._under] if self._under else list(self._verbs)

    def reads(self, verb: Verb) -> Verb:
        """Needs an existing store, and opens the tenant read-only."""
        return self._add(verb, Use.READ)

    def changes(self, verb: Verb) -> Verb:
        """Writes, but only makes sense on an existing store."""
        return self._add(verb, Use.CHANGE)

    def creates(self, verb: Verb) -> Verb:
        """Writes, and creates the store and the tenant if they are missing."""
        return self._add(verb, Use.CREATE)

    def _add(self, verb: Verb, use: Use) -> Verb:
        self._verbs[verb.__name__.rstrip("_").replace("_", "-")] = verb, use
        return verb

    def add_to(self, app: typer.Typer, only: str | None = None) -> None:
        if self._under is None:
            for name, verb in self._verbs.items():
                if only in (None, name):
                    app.command(name, rich_help_panel=self._title)(_command(*verb))
        elif only in (None, self._under):
            branch = typer.Typer(callback=_common, help=self._summary)
            for name, verb in self._verbs.items():
                branch.command(name)(_command(*verb))
            app.add_typer(branch, name=self._under, rich_help_panel=self._title)


def root_callback(declared: Callable[..., None]) -> Callable[..., Exit | None]:
    """For `doxa` itself, which has a help text and options, and leaves the work to a verb."""

    def run(**_: Any) -> None:
        """Its options are read from the context."""

    run.__doc__ = declared.__doc__
    return _with_common_options(run, _parameters(declared))


def _common(
    store: options.Store = None,
    tenant: options.Tenant = None,
    clearance: options.Clearance = None,
    shared: options.Shared = None,
    owner: options.Owner = None,
    policy: options.Policy = None,
    embedder: options.Embedder = None,
    embedder_url: options.EmbedderUrl = None,
    json: options.Json = False,
) -> None:
    """Declares the options that every command takes. `_call` reads them from the context."""


def _write_options(
    scope: options.Scope = None,
    sensitivity: options.Sensitivity = None,
    salience: options.Salience = None,
    pin: options.Pin = False,
) -> None:
    """Declares the options that a verb gets as `**write_options`."""


def _with_common_options(
    run: Callable[..., Exit | None], own: Iterable[inspect.Parameter]
) -> Callable[..., Exit | None]:
    """Gives `run` the signature that typer is to read."""
    parameters = [*own, *_parameters(_common)]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def _command(verb: Verb, use: Use) -> Callable[..., Exit | None]:
    own = list(_parameters(verb))[1:]

    def run(context: typer.Context, **given: Any) -> Exit | None:
        with _call(context, use) as call:
            return verb(call, **{each.name: given[each.name] for each in own})

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    run.__doc__ = verb.__doc__
    return _with_common_options(run, [context, *own])


def _parameters(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    hints = get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from _parameters(_write_options)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=hints[name])


def _call(context: Any, use: Use) -> Call:
    """An option after the verb wins over one before it, and that over the environment."""
    given: dict[str, Any] = {}
    while context is not None:
        for name, value in context.params.items():
            if name in Common._fields and value not in (None, False, (), []):
                given.setdefault(name, value)
        context = context.parent
    return Call(use, Common(**given))
