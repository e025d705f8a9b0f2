"""What a reader reads: a file, or bytes that stand in for one."""

from __future__ import annotations

import gzip
import hashlib
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, cast
from urllib.parse import quote

from doxa.model.errors import LoadError

_UNNAMED = "urn:doxa:load:"


@dataclass(frozen=True)
class Content:
    name: str
    uri: str
    """Says which loads are of the same file."""
    size: int
    opener: Callable[[], IO[bytes]]
    beside: Path | None = None
    """A file in the folder where its imports are."""


File = Path | Content


def in_memory(content: bytes, name: str | None, otherwise: str) -> Content:
    """With no `name`, it goes by its content, and messages call it `otherwise`."""
    uri = f"urn:doxa:file:{quote(name)}" if name else _UNNAMED + hashlib.sha256(content).hexdigest()
    return Content(name or otherwise, uri, len(content), lambda: io.BytesIO(content))


def is_unnamed(file: File) -> bool:
    return uri_of(file).startswith(_UNNAMED)


def unpacked(file: File) -> File:
    """A `.gz` file as what it holds. It is streamed, and never written out."""
    if suffix_of(file) != ".gz":
        return file

    def opener() -> IO[bytes]:
        packed = file if isinstance(file, Path) else file.opener()
        return cast("IO[bytes]", gzip.open(packed))

    try:
        with opener() as stream:
            size = sum(map(len, iter(partial(stream.read, 1 << 20), b"")))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LoadError(f"{file.name} cannot be unpacked: {cause}") from error
    return Content(file.name, uri_of(file), size, opener, location_of(file))


def open_bytes(file: File) -> IO[bytes]:
    return file.open("rb") if isinstance(file, Path) else file.opener()


def suffix_of(file: File) -> str:
    return PurePath(file.name).suffix.lower()


def size_of(file: File) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.size


def uri_of(file: File) -> str:
    return file.resolve().as_uri() if isinstance(file, Path) else file.uri


def location_of(file: File) -> Path | None:
    return file if isinstance(file, Path) else file.beside


def digest_of(file: File) -> str:
    try:
        with open_bytes(file) as stream:
            return hashlib.file_digest(cast("io.BufferedReader", stream), "sha256").hexdigest()
    except OSError as error:
        raise LoadError(f"{file.name} cannot be read: {error.strerror}") from error
