"""One run of one verb: the store and tenant that it works on, and how it answers."""

from __future__ import annotations

import inspect
import json
import os
import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import doxa
from doxa.cli import options
from doxa.display import output

_Record = TypeVar("_Record")
_MOST_TENANTS_NAMED = 10
_UNSAID: tuple[object, ...] = (None, (), [])
_URL = re.compile(r"([A-Za-z][\w+.-]+)://")
_DATABASES = ("postgresql", "postgres")


class Use(Enum):
    READ = auto()
    CHANGE = auto()
    CREATE = auto()


class Common(NamedTuple):
    """The options that every command takes, as the command line gave them."""

    store: options.Store = None
    tenant: options.Tenant = None
    clearance: options.Clearance = None
    shared: options.Shared = None
    owner: options.Owner = None
    actor: options.Actor = None
    policy: options.Policy = None
    embedder: options.Embedder = None
    embedder_url: options.EmbedderUrl = None
    json: options.Json = False


class Call:
    """The store is opened when a verb first asks for it, so bad arguments create nothing."""

    def __init__(self, use: Use, common: Common, arguments: dict[str, Any]) -> None:
        self._use, self.common, self.json = use, common, common.json
        self.tenant = _chosen(common.tenant, "DOXA_TENANT", "default")
        self.arguments = {name: value for name, value in arguments.items() if value not in _UNSAID}
        """The verb's own arguments, for a method of the API that takes the same ones."""
        self.extractor: tuple[str | None, str | None] | None = None
        """A verb that extracts sets a model and a URL here before it asks for the store."""

    @cached_property
    def store(self) -> doxa.Store:
        common = self.common
        location = checked_location(_chosen(common.store, "DOXA_STORE", "memory"))
        if self._use is not Use.CREATE and not _URL.match(location):
            _require_folder(Path(location).expanduser())
        parts = _provider("embedder", "OpenAIEmbedder", common.embedder, common.embedder_url)
        if self.extractor:
            parts |= _provider("extractor", "ModelExtractor", *self.extractor)
        return doxa.open(
            location, policy=_chosen(common.policy, "DOXA_POLICY", "") or None, **parts
        )

    @cached_property
    def memory(self) -> doxa.Memory:
        return self.memory_of(self.tenant, read_only=self._use is Use.READ)

    @property
    def actor(self) -> str | None:
        return _chosen(self.common.actor, "DOXA_ACTOR", "") or None

    def memory_of(self, tenant: str, *, read_only: bool) -> doxa.Memory:
        return self.store.memory(
            tenant,
            clearance=self.common.clearance or doxa.Sensitivity.SENSITIVE,
            shared=self.common.shared or (),
            owner=self.common.owner,
            actor=self.actor,
            read_only=read_only,
        )

    def afresh(self, store: str | None = None) -> Call:
        """The same, with a store of its own: a process must not inherit an open one."""
        call = Call(
            self._use, self.common._replace(store=store or self.common.store), self.arguments
        )
        call.extractor = self.extractor
        return call

    def require_tenant(self, consequence: str) -> None:
        """For a verb whose answer on an empty tenant would mislead, or do harm."""
        if self.memory.tenant not in self.store:
            raise doxa.NotFoundError(f"There is no such tenant, so {consequence}")

    def show(self, record: _Record, view: Callable[[_Record], None]) -> None:
        """Prints the answer: as JSON if that was asked for, or else through its view."""
        if self.json:
            output.json(doxa.as_json(record))
        else:
            view(record)

    def done(self, message: str, **details: object) -> None:
        """The answer of a verb whose API call returns nothing."""
        self.show(details, lambda _: output.line(message))

    def note(self, message: str) -> None:
        output.note(message, self.json)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if "store" not in vars(self):
            return
        with self.store:
            answered = "memory" in vars(self) and kind in (None, doxa.NotFoundError)
            if answered and self._use is not Use.CREATE and self.tenant not in self.store:
                self._note_missing_tenant()

    def _note_missing_tenant(self) -> None:
        names = self.store.tenants()
        named = ", ".join(map(repr, names[:_MOST_TENANTS_NAMED])) or "none"
        if (more := len(names) - _MOST_TENANTS_NAMED) > 0:
            named += f" and {more:,} more (see `doxa tenants`)"
        self.note(f"This store has no tenant {self.tenant!r}. It has {named}.")


def checked_location(location: str) -> str:
    """An unknown kind of URL would become a folder with a password in its name."""
    url = _URL.match(location)
    if url and url[1].lower() not in _DATABASES:
        raise doxa.InputError(f"A store is a folder or a postgresql:// URL, not a {url[0]} URL")
    return location


def _provider(part: str, class_name: str, model: str | None, url: str | None) -> dict[str, Any]:
    """The arguments of `doxa.open` that choose a model. A key comes only from the environment."""
    variable = f"DOXA_{part.upper()}"
    model, url = model or os.environ.get(variable), url or os.environ.get(f"{variable}_URL")
    if model == "none":
        return {part: None}
    if (part, model) == ("embedder", "multilingual") and not url:
        return {part: doxa.MultilingualEmbedder()}
    if model == "builtin" or not (model or url):
        return {}
    if not model:
        raise doxa.InputError(f"An endpoint needs its model's name: give --{part} or {variable}")
    if not url:
        raise doxa.InputError(
            f"The {part} {model!r:.80} needs an endpoint: give --{part}-url or {variable}_URL, "
            "or choose builtin or none"
        )
    remote = getattr(doxa, class_name)
    key = os.environ.get(f"{variable}_KEY") or None
    return {part: remote(model, base_url=url, api_key=key, **_settings(remote, variable))}


def _settings(remote: type, variable: str) -> dict[str, Any]:
    """Each other argument of a model's class is JSON in a variable, as DOXA_EMBEDDER_BATCH_SIZE."""
    settings = {}
    for name in inspect.signature(remote).parameters.keys() - {"model", "base_url", "api_key"}:
        if given := os.environ.get(full := f"{variable}_{name.upper()}"):
            try:
                settings[name] = json.loads(given)
            except ValueError as error:
                raise doxa.InputError(f"{full} must be a number or JSON: {error}") from None
    return settings


def _chosen(given: str | None, variable: str, default: str) -> str:
    return (os.environ.get(variable) or default) if given is None else given


def _require_folder(folder: Path) -> None:
    if not folder.exists():
        raise doxa.NotFoundError(
            f"There is no store at {folder.absolute()}. Name one with --store or DOXA_STORE, "
            "or start one with `doxa remember` or `doxa load`."
        )
