"""The job that agent.py learns: real folders, and real archivers that each have a real limit."""

import io
import os
import tarfile
import zipfile
from functools import partial
from pathlib import Path

FOLDERS = ("letters", "scans", "reports")


class BackupError(Exception):
    """An archiver cannot hold a folder."""


def make_folders(root: Path) -> None:
    """ZIP has no dates before 1980, and the old tar format no names over 100 characters."""
    undated, long_named = 0, "quarterly-" * 11
    for folder, name, time in (
        ("letters", "dear-ivo", None),
        ("scans", "page", undated),
        ("reports", long_named, undated),
    ):
        (root / folder).mkdir()
        file = root / folder / f"{name}.txt"
        file.write_text("Some words.", encoding="utf-8")
        if time is not None:
            os.utime(file, (time, time))


def _zip(file: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.write(file, file.name)


def _tar(format: int, file: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(), mode="w", format=format) as archive:
        archive.add(file, file.name)


ARCHIVERS = {
    "zip": _zip,
    "ustar": partial(_tar, tarfile.USTAR_FORMAT),
    "pax": partial(_tar, tarfile.PAX_FORMAT),
}


def back_up(folder: Path, archiver: str) -> None:
    """The archives are made in memory, and thrown away."""
    try:
        for file in folder.iterdir():
            ARCHIVERS[archiver](file)
    except ValueError as error:
        raise BackupError(error) from error
