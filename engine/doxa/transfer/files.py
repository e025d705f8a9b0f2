"""Writing a file of the caller's."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from doxa.model.errors import InputError, StorageError
from doxa.storage.backend import Backend


@contextmanager
def replacing(path: Path | BinaryIO, backend: Backend | None) -> Iterator[BinaryIO]:
    """The file appears whole or not at all, and only its owner can read it."""
    if not isinstance(path, Path):
        yield path
        return
    if backend is not None and backend.owns(path):
        raise InputError(f"{path} is part of the live store, and cannot be written over")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".doxa-") as folder:
            draft = Path(folder) / "export"
            draft.touch(0o600)
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror or error}") from error
