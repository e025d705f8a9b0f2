"""A policy's settings, from TOML."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from doxa.model.errors import InputError
from doxa.model.literals import duration_of, literal
from doxa.model.policy import Policy, Retention


def read_policy(path: Path) -> Policy:
    try:
        settings = _arguments(Policy, tomllib.loads(path.read_text(encoding="utf-8-sig")))
        limits = settings.get("retention", [])
        if not (isinstance(limits, list) and all("keep_for" in _table(each) for each in limits)):
            raise InputError("each [[retention]] table needs a keep_for")
        settings["retention"] = [Retention(**_arguments(Retention, each)) for each in limits]
        return Policy(**settings)
    except OSError as error:
        raise InputError(f"The policy {path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The policy {path} is not UTF-8, which TOML must be") from error
    except ValueError as error:
        raise InputError(f"The policy {path} cannot be used: {error}") from error


def _table(given: object) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else {}


def _arguments(kind: type[Policy | Retention], table: Mapping[str, Any]) -> dict[str, Any]:
    types = {each.name: each.type for each in fields(kind)}
    if unknown := sorted(table.keys() - types.keys()):
        raise InputError(f"there is no setting {unknown[0]!r}. There are {', '.join(types)}")
    return {
        name: _span(name, value) if types[name] == "timedelta" else value
        for name, value in table.items()
    }


def _span(name: str, given: object) -> object:
    span = duration_of(literal(given)) if isinstance(given, str) else None
    if span is None:
        raise InputError(f'{name} must be an ISO 8601 duration such as "P30D", not {given!r}')
    return span
