"""The files beside a tenant's database, and the search of the database's own bytes."""

from __future__ import annotations

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from doxa.model.errors import StorageError
from doxa.storage.backend import Inspection

_MARKER = ".erasing"
_SECRET_SIZE = 32
_SEARCHED = "the tenant's database file and its journal, for erased text of {} bytes or more"
# Shorter strings turn up in binary data by chance, and in a large file so do those of four bytes.
_SHORTEST, _SHORTEST_IF_LARGE, _LARGE = 4, 5, 4 << 20


def create_whole(path: Path, fill: Callable[[Path], None]) -> None:
    """Makes a private file that appears complete. Of two processes that try at once, one wins."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.touch(0o600)
        fill(draft)
        os.link(draft, path)
        _sync_folder(path.parent)
    except FileExistsError:
        pass  # the other process's file serves as well
    finally:
        draft.unlink(missing_ok=True)


def read_secret(path: Path) -> bytes:
    """Makes the file if it is missing."""
    try:
        if not path.exists():
            create_whole(
                path, lambda draft: _write_private(draft, secrets.token_hex(_SECRET_SIZE) + "\n")
            )
        secret = bytes.fromhex(path.read_text(encoding="ascii"))
    except OSError as error:
        raise StorageError(f"Cannot use the signing key {path}: {error.strerror}") from error
    except ValueError:
        secret = b""
    if len(secret) != _SECRET_SIZE:
        raise StorageError(f"{path} is not a signing key: it must hold 64 hexadecimal digits")
    return secret


def leave_marker(place: str) -> None:
    marker = Path(place).with_suffix(f".{secrets.token_hex(4)}{_MARKER}")
    try:
        _write_private(marker, "")
        _sync_folder(marker.parent)
    except OSError as error:
        raise StorageError(f"Cannot create {marker}: {error.strerror}") from error


def remove_marker(marker: Path) -> None:
    try:
        marker.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot remove {marker}: {error.strerror}") from error


def markers_of(place: str) -> list[Path]:
    return list(Path(place).parent.glob(f"{Path(place).stem}.*{_MARKER}"))


def unfinished(folder: Path) -> set[str]:
    """The databases whose erasure was begun and not seen through."""
    stems = (marker.name.partition(".")[0] for marker in folder.glob(f"*{_MARKER}"))
    return {str(path) for stem in stems if (path := folder / f"{stem}.sqlite").exists()}


def shortest_needle(size: int) -> int:
    """The fewest bytes that it means anything to find in files of this size."""
    return _SHORTEST_IF_LARGE if size > _LARGE else _SHORTEST


def scan_files(place: str, needles: Sequence[bytes]) -> Inspection:
    """Another process reads the files: closing them in this one would drop its locks on them."""
    files = [place, f"{place}-wal", f"{place}-journal"]
    shortest = shortest_needle(Path(place).stat().st_size)
    wanted = [needle.hex() for needle in needles if len(needle) >= shortest]
    command = [sys.executable, "-P", str(Path(__file__).with_name("scanner.py")), *files]
    try:
        run = subprocess.run(
            command, input=json.dumps(wanted), capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        cause = (getattr(error, "stderr", None) or str(error)).strip().rpartition("\n")[2]
        raise StorageError(f"The files of {place} cannot be searched: {cause}") from error
    found = set(map(bytes.fromhex, json.loads(run.stdout)))
    return Inspection(found, (_SEARCHED.format(shortest),))


def _write_private(path: Path, text: str) -> None:
    with os.fdopen(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "w", encoding="ascii") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
