"""Records as plain JSON values, for every interface that speaks JSON."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache, cached_property
from numbers import Integral, Real
from os import PathLike, fsdecode
from typing import Any

from doxa.model.errors import DoxaError, UsageError
from doxa.model.literals import from_python
from doxa.model.records import Proof

# rdflib terms, which repeat what the record's fields already say.
_NOT_DATA = frozenset({"triple"})
# Many JSON readers hold numbers as doubles, and fail on what a double cannot reach.
_WIDEST_INTEGER = 1023


def as_json(record: object) -> Any:
    """A record, report, error, enumeration or collection of them, ready for `json.dumps`.

    A record becomes its public fields and properties. What JSON has no exact form for (times,
    durations, decimals, NaN and infinities) becomes text, as XML Schema spells it. A proof
    becomes a flat list of steps, conclusion first, whose `premises` are positions in that list.
    """
    match record:
        case None | bool():
            return record
        case Enum():
            return as_json(record.value)
        case str():
            return str.__str__(record)
        case Decimal() | date() | time() | timedelta():
            return from_python(record).lexical
        case Integral() | Real():
            return _number(record)
        case PathLike():
            return fsdecode(record)
        case Proof():
            return _steps(record)
        case DoxaError():
            details = {name: each for name, each in vars(record).items() if name[0] != "_"}
            return {"type": type(record).__name__, "message": str(record), **as_json(details)}
        case Mapping():
            return {str(as_json(key)): as_json(each) for key, each in record.items()}
        case set() | frozenset():
            return sorted(map(as_json, record), key=str)
        case list() | tuple():
            return [as_json(each) for each in record]
    if is_dataclass(record) and not isinstance(record, type):
        return _members(record, _public_names(record.__class__))
    raise UsageError(f"as_json takes doxa's records and plain values, not {type(record).__name__}")


def _number(number: Any) -> int | float | str:
    if isinstance(number, Integral):
        whole = int(number)
        return whole if whole.bit_length() <= _WIDEST_INTEGER else from_python(whole).lexical
    real = float(number)
    return real if math.isfinite(real) else from_python(real).lexical


def _members(record: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: as_json(getattr(record, name)) for name in names}


@cache
def _public_names(kind: Any) -> tuple[str, ...]:
    properties = inspect.getmembers(kind, lambda each: isinstance(each, property | cached_property))
    names = [*(field.name for field in fields(kind)), *(name for name, _ in properties)]
    return tuple(name for name in names if name[0] != "_" and name not in _NOT_DATA)


def _steps(proof: Proof) -> list[dict[str, Any]]:
    """Nested, a long chain would overflow any JSON library's stack, and shared steps multiply."""
    steps = {id(step): step for _, step in proof.walk()}
    positions = {identity: position for position, identity in enumerate(steps)}
    names = [name for name in _public_names(Proof) if name != "premises"]
    return [
        {**_members(step, names), "premises": [positions[id(each)] for each in step.premises]}
        for step in steps.values()
    ]
