"""Response models, derived from doxa's records as `as_json` writes them, so they cannot drift."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache, cached_property, reduce
from types import GenericAlias, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, Field, create_model

import doxa
from doxa.server.paging import Page

_WRITTEN_AS_TEXT = (Decimal, date, time, timedelta, doxa.IRI)
_NOT_DATA = ("triple",)


@cache
def schema_of(kind: Any) -> Any:
    """The type of `as_json(value)`, given the type of the value."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(schema_of, arguments))
    if origin is Page:
        return _page_of(arguments[0])
    if origin in (dict, Mapping):
        return GenericAlias(dict, (str, schema_of(arguments[1])))
    if origin is not None:
        return _list_of(arguments[0])
    if kind is doxa.Proof:
        return GenericAlias(list, _model(kind, "ProofStep", premises=tuple[int, ...]))
    if is_dataclass(kind):
        return _model(kind, kind.__name__)  # type: ignore[union-attr]
    if kind is object:
        return Any
    return str if issubclass(kind, _WRITTEN_AS_TEXT) else kind


def _list_of(kind: Any) -> Any:
    return GenericAlias(list, schema_of(kind))


def _page_of(kind: Any) -> type[BaseModel]:
    cursor = Field(description="The `cursor` of the next page, or null on the last.")
    return create_model(f"{kind.__name__}Page", items=_list_of(kind), next=(str | None, cursor))


def _model(kind: Any, name: str, **replaced: Any) -> type[BaseModel]:
    members: dict[str, Any] = {
        member: (schema_of(hint), ...)
        for member, hint in (dict(_public_members(kind)) | replaced).items()
    }
    return create_model(name, __doc__=inspect.getdoc(kind), **members)


def _public_members(kind: Any) -> Iterator[tuple[str, Any]]:
    hints = get_type_hints(kind)
    yield from ((each.name, hints[each.name]) for each in fields(kind) if _is_data(each.name))
    for name, member in inspect.getmembers(kind):
        if _is_data(name) and isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            yield name, get_type_hints(getter)["return"]


def _is_data(name: str) -> bool:
    return not name.startswith("_") and name not in _NOT_DATA


Error = create_model(
    "Error",
    __doc__="A ContradictionError adds its `check`, and a ShapeError its `violations`.",
    type=str,
    message=str,
    check=(schema_of(doxa.Check), None),
    violations=(_list_of(doxa.Violation), None),
)
Failure = create_model("Failure", error=Error)
