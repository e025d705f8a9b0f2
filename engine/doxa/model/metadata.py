"""The caller's own fields on a record. They are stored as one JSON object, in one spelling."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from doxa.model.errors import InputError, shown
from doxa.model.terms import require_text

LONGEST = 16_384


def as_stored(given: object, field: str = "metadata") -> str | None:
    if given is None:
        return None
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise InputError(f"{field} must map text to JSON values, not {shown(given)}")
    try:
        text = _spelt(json.loads(json.dumps(dict(given))))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{field} must hold JSON values: {error}") from error
    if len(text) > LONGEST:
        raise InputError(f"{field} is over {LONGEST:,} characters of JSON")
    return require_text(text, field) if given else None


def fields_of(stored: str | None) -> dict[str, Any]:
    return json.loads(stored) if stored else {}


def entries(stored: str | None) -> set[str]:
    """Each field, as it is spelt in the stored text. So true is not 1, and "1" is neither."""
    return {_spelt({key: value})[1:-1] for key, value in fields_of(stored).items()}


def matches(fields: Mapping[str, Any], where: str | None) -> bool:
    return where is None or entries(where) <= entries(_spelt(fields))


def words_in(value: object) -> Iterator[str]:
    """Every key and plain value in some JSON."""
    queue = [value]
    for each in queue:
        if isinstance(each, dict):
            queue += (*each, *each.values())
        elif isinstance(each, list):
            queue += each
        else:
            yield each if isinstance(each, str) else json.dumps(each)


def without(stored: str | None, is_erased: Callable[[str], object]) -> str | None:
    """Less each field with such words."""
    fields = fields_of(stored).items()
    return as_stored({k: v for k, v in fields if not any(map(is_erased, words_in([k, v])))})


def _spelt(fields: Mapping[str, Any]) -> str:
    return json.dumps(
        fields, ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
    )
