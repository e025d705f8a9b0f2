"""The arguments that every write shares, checked for type. Shapes check their values."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from doxa.model.errors import InputError, shown
from doxa.model.metadata import as_stored
from doxa.model.terms import require_text

_DATABASE_URL = re.compile(r"\s*postgres(ql)?(\+\w+)?:/", re.IGNORECASE)


class WriteOptions(NamedTuple):
    source: str = "user"
    scope: str | None = None
    sensitivity: str | None = None
    salience: float | None = None
    pinned: bool = False
    key: str | None = None
    metadata: str | None = None


def write_options(
    source: object,
    scope: object,
    sensitivity: object,
    salience: object,
    pin: object,
    key: object,
    metadata: object = None,
) -> WriteOptions:
    if salience is not None and (
        isinstance(salience, bool)
        or not isinstance(salience, int | float)
        or not abs(salience) <= sys.float_info.max
    ):
        raise InputError(f"salience must be a number from 0 to 1, not {shown(salience)}")
    return WriteOptions(
        require_text(source, "source"),
        optional_text(scope, "scope"),
        optional_text(sensitivity, "sensitivity"),
        None if salience is None else float(salience),
        require_flag(pin, "pin"),
        optional_text(key, "key"),
        as_stored(metadata),
    )


def optional_text(given: object, field: str) -> str | None:
    return None if given is None else require_text(given, field)


def require_flag(given: object, field: str) -> bool:
    if not isinstance(given, bool):
        raise InputError(f"{field} must be True or False, not {shown(given)}")
    return given


def require_count(given: object, field: str) -> int:
    if isinstance(given, bool) or not isinstance(given, int) or given < 0:
        raise InputError(f"{field} must be a whole number that is not negative, not {shown(given)}")
    return min(given, 2**31)


def several(given: object, field: str) -> list[object]:
    """The items of a collection. One text or one record counts as a collection of one."""
    if isinstance(given, str) or hasattr(given, "id"):
        return [given]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise InputError(f"{field} must be a list, not {type(given).__name__} {shown(given)}")
    return list(given)


def texts(given: object, field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(require_text(each, field) for each in several(given, field)))


def id_of(given: object, field: str = "id") -> str:
    """The id of a record, given as the record or as text."""
    if isinstance(given, list | tuple | set) and not hasattr(given, "id"):
        raise InputError(f"{field} is for one record at a time, and not a list of {len(given)}")
    return require_text(getattr(given, "id", given), field).strip()


def ids(given: object, field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id_of(each, field) for each in several(given, field)))


def as_target(given: object) -> Path | BinaryIO:
    """Where an export goes."""
    if isinstance(given, io.TextIOBase):
        raise InputError("An export needs a path or a binary stream, and not a text stream")
    return cast("BinaryIO", given) if hasattr(given, "write") else as_path(given)


def as_path(given: object, field: str = "path") -> Path:
    # Taken for a path, a URL would put its password in messages and in the name of a folder.
    if isinstance(given, str | bytes | os.PathLike) and _DATABASE_URL.match(os.fsdecode(given)):
        raise InputError(f"{field} must be a path. Only doxa.open takes a database's URL, as text.")
    if not isinstance(given, str | os.PathLike) or "\0" in os.fsdecode(given) or given == "":
        raise InputError(f"{field} must be a path, not {shown(given)}")
    try:
        path = Path(os.fsdecode(given)).expanduser()
        os.fsencode(path)
        with suppress(PermissionError):  # what uses the path says more
            path.exists()
    except (OSError, RuntimeError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{field} {shown(given)} cannot be used: {cause}") from error
    return path
