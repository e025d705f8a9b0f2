"""Turns a plain function into a command.

    verbs = Verbs("Review")

    @verbs.reads
    def pending(call: Call, scope: Scope = None) -> None:
        '''List the held and disputed facts.'''
        call.show(call.memory.pending(scope=scope), views.facts)

The first parameter is the `Call`, and the rest are read by typer. The common options, such as
`--store`, are added, and `**write_options` stands for those that every write takes. A verb returns
an `Exit`, or nothing for success. One whose parameters are the API's passes on `call.arguments`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_type_hints

import typer

from doxa.cli import Exit, options
from doxa.cli.call import Call, Common, Use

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
            branch = typer.Typer(callback=group_callback(), help=self._summary)
            for name, verb in self._verbs.items():
                branch.command(name)(_command(*verb))
            app.add_typer(branch, name=self._under, rich_help_panel=self._title)


def _write_options(
    scope: options.Scope = None,
    sensitivity: options.Sensitivity = None,
    salience: options.Salience = None,
    pin: options.Pin = False,
    metadata: options.Metadata = None,
) -> None:
    """Declares the options that a verb gets as `**write_options`."""


def group_callback(declared: Callable[..., None] = lambda: None) -> Verb:
    """For `doxa` or `doxa token`, which take options and leave the work to a verb."""
    return _as_command(lambda **_: None, declared.__doc__, _parameters(declared))


def _command(verb: Verb, use: Use) -> Verb:
    own = list(_parameters(verb))[1:]

    def run(context: typer.Context, **given: Any) -> Exit | None:
        arguments = {each.name: given[each.name] for each in own}
        with Call(use, _common(context), arguments) as call:
            return verb(call, **arguments)

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    return _as_command(run, verb.__doc__, [context, *own])


def _as_command(run: Verb, help: str | None, own: Iterable[inspect.Parameter]) -> Verb:
    """Gives `run` the help and the signature that typer is to read, with the common options."""
    parameters = [*own, *_parameters(Common)]
    run.__doc__, run.__annotations__ = help, {each.name: each.annotation for each in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def _parameters(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    hints = get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from _parameters(_write_options)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=hints[name])


def _common(context: Any) -> Common:
    """The common options. One that comes after the verb wins over one before it."""
    given: dict[str, Any] = {}
    while context is not None:
        for name, value in context.params.items():
            if name in Common._fields and value not in (None, False, (), []):
                given.setdefault(name, value)
        context = context.parent
    return Common(**given)
