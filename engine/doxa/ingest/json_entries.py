"""The values of a JSON or JSON Lines file, and their fields under any usual name."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import TextIO

from doxa.ingest.columns import bare
from doxa.ingest.drafts import BadRow
from doxa.ingest.json_stream import Value, scanned_values
from doxa.model.errors import InputError
from doxa.model.terms import require_text
from doxa.text.written_dates import iso_time

_DEEPEST = 100
_LONGEST_LABEL = 1000
# Nine digits or more, from 1973 on: a shorter number is a year, a date or an offset.
_UNIX_TIME = re.compile(r"[1-9][0-9]{8,18}(?:\.[0-9]+)?")
_MOST_SECONDS = 10**11
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_bare = lru_cache(maxsize=1024)(bare)


def json_values(stream: TextIO) -> Iterator[Value | BadRow]:
    """Each object in them is a dict."""
    for value in scanned_values(stream):
        if isinstance(value, BadRow):
            yield value
            continue
        try:
            yield value._replace(content=_with_dicts(value.content, _DEEPEST))
        except InputError as error:
            yield BadRow(value.line, str(error))


def _with_dicts(decoded: object, depth: int) -> object:
    if depth < 0:
        raise InputError(f"JSON nested more than {_DEEPEST} deep")
    if isinstance(decoded, tuple):
        return {key: _with_dicts(item, depth - 1) for key, item in decoded}
    if isinstance(decoded, list):
        return [_with_dicts(item, depth - 1) for item in decoded]
    # A data frame writes a missing value as NaN.
    return None if isinstance(decoded, float) and math.isnan(decoded) else decoded


class Fields:
    """An object's members, whatever the case and punctuation of their names.

    A look-up takes names in order of preference, written in bare form (`createdat`).
    """

    def __init__(self, *objects: Mapping[str, object]) -> None:
        """Of objects that share a name, the first with a value for it counts."""
        self._members: dict[str, object] = {}
        for members in objects:
            for name, value in members.items():
                if self._members.get(_bare(name)) in (None, ""):
                    self._members[_bare(name)] = value

    def without(self, *names: str) -> Fields:
        return Fields({k: v for k, v in self._members.items() if k not in names})

    def has(self, *names: str) -> bool:
        return any(name in self._members for name in names)

    def get(self, *names: str) -> object:
        name = self._first(names)
        return self._members[name] if name else None

    def label(self, *names: str) -> str | None:
        """A name or an id, which may be given as a number, or as an object that has one."""
        name = self._first(names)
        if name is None:
            return None
        value = self._members[name]
        if isinstance(value, dict):
            return Fields(value).label("name", "username", "displayname", "id")
        return _label(value, name)

    def labels(self, *names: str) -> tuple[str, ...]:
        value = self.get(*names) or []
        items = value.split(",") if isinstance(value, str) else value
        found = [_label(item, names[0]) for item in (items if isinstance(items, list) else [items])]
        return tuple(dict.fromkeys(filter(None, found)))

    def _first(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in names if self._members.get(name) not in (None, "")), None)


def clean(text: str, field: str) -> str:
    return unicodedata.normalize("NFC", require_text(text, field)).strip()


def time_text(given: object, day_first: bool | None) -> str | None:
    """ISO 8601 for a written time, or a Unix time in seconds, or milli-, micro- or nanoseconds."""
    if given is None:
        return None
    if isinstance(given, dict | list):
        raise InputError("the time must be text or a number")
    text = f"{Decimal(str(given)):f}" if isinstance(given, float) else str(given).strip()
    if len(text) > _LONGEST_LABEL:
        raise InputError("the time is too long to be one")
    if not _UNIX_TIME.fullmatch(text):
        return iso_time(text, day_first=day_first) if text else None
    seconds = Decimal(text)
    while seconds >= _MOST_SECONDS:
        seconds /= 1000
    when = _EPOCH + timedelta(microseconds=int(seconds * 1_000_000))
    return when.isoformat().replace("+00:00", "Z")


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _label(value: object, field: str) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # A data frame writes a column of ids with gaps as floats.
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{field} must be text or a number")
    if len(text := clean(str(value), field)) > _LONGEST_LABEL:
        raise InputError(f"{field} is over {_LONGEST_LABEL} characters long")
    return text or None
