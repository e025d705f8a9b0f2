"""Opens text files in the encoding that they were saved in."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from doxa.ingest.notices import Warn
from doxa.model.errors import LoadError

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_SIGNATURES = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive, not text: export it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls), not text: export it as CSV",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"%PDF": "a PDF document, not text",
}
_LONGEST_PIECE = 1 << 16

# No decoder gives a lone surrogate, so one can mark where decoding failed.
_BROKEN = "\udcff"
_MARK_BROKEN = "doxa.mark_broken"
codecs.register_error(
    _MARK_BROKEN,
    lambda error: (_BROKEN, error.end if isinstance(error, UnicodeDecodeError) else -1),
)

# Western text has an accent here and there; Cyrillic or Chinese misread as it has nothing else.
_OTHER_SCRIPT = re.compile("[\xa1-\xff]{4}")


def open_text(path: Path, *, warn: Warn | None = None) -> TextIO:
    """The file as text, without its byte order mark and with every line end read as `\\n`."""
    return path.open(encoding=_detect_encoding(path, warn))


def _detect_encoding(path: Path, warn: Warn | None) -> str:
    """The codec that decodes the whole file: its mark's, else UTF-8, else Windows-1252."""
    marked = _marked_encoding(path)
    broken_line = _first_broken_line(path, marked or "utf-8")
    if broken_line is None:
        return marked or "utf-8"
    if marked or _has_utf8_text(path):
        name = (marked or "utf-8").removesuffix("-sig").upper()
        raise LoadError(
            f"{path.name}: line {broken_line}: some bytes are not {name}, though other text in "
            "the file is. Mend that line, or save the file again as UTF-8"
        )
    for line, text in _pieces(path, "cp1252"):
        if _BROKEN in text or _OTHER_SCRIPT.search(text):
            raise LoadError(
                f"{path.name}: line {line}: the encoding is neither UTF-8 nor Windows-1252. "
                "Save the file again as UTF-8"
            )
    if warn:
        warn(f"{path.name} is not UTF-8 (line {broken_line}), so it was read as Windows-1252")
    return "cp1252"


def _marked_encoding(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise LoadError(f"{path} cannot be opened: {error.strerror}") from error
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise LoadError(f"{path.name} is {kind}")
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark)), None)


def _first_broken_line(path: Path, encoding: str) -> int | None:
    first = None
    for line, text in _pieces(path, encoding):
        if "\0" in text:
            raise LoadError(
                f"{path.name}: line {line}: a NUL byte. The file is binary, padded with NULs, or "
                "UTF-16 without a byte order mark: save it as UTF-8 text"
            )
        if first is None and _BROKEN in text:
            first = line
    return first


def _has_utf8_text(path: Path) -> bool:
    """Whether some line has too much valid UTF-8 for it to be an accident."""
    for _, text in _pieces(path, "utf-8"):
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        if beyond_ascii > 0 and beyond_ascii >= 2 * text.count(_BROKEN):
            return True
    return False


def _pieces(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, the long ones in parts: a JSON array can be one line of any length."""
    line = 1
    with path.open(encoding=encoding, errors=_MARK_BROKEN) as stream:
        while text := stream.readline(_LONGEST_PIECE):
            yield line, text
            line += text.endswith("\n")
