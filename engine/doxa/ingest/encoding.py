"""Opens text files in the encoding that they were saved in."""

from __future__ import annotations

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from io import TextIOWrapper
from itertools import filterfalse
from typing import TextIO

from doxa.ingest.content import (
    File,
    open_bytes,
)
from doxa.ingest.notices import Warn
from doxa.model.errors import LoadError

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive, not text: name it .xlsx, or export it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls), not text: export it as CSV",
    b"\x1f\x8b": "compressed with gzip: end its name with .gz",
    b"%PDF": "a PDF document, not text",
}
_PIECE = 1 << 16
# A byte order mark, or else a line from its first byte beyond ASCII, cut between characters.
_SAMPLE = re.compile(
    rb"\A(?:\xff\xfe(?:\0\0)?|(?:\0\0)?\xfe\xff|\xef\xbb\xbf)"
    rb"|[\x80-\xff][^\r\n]{0,500}[\x80-\xbf]{0,3}|\Z"
)
# Western text has an accent here and there; Cyrillic or Chinese misread as it has nothing else.
_OTHER_SCRIPT = re.compile("[\xa1-\xff]{4}")
_ADVICE = "Save the file as UTF-8, or pass encoding= (on the command line, --encoding)"

# No decoder gives a lone surrogate, so one can mark where decoding failed.
_BROKEN = "\udcff"
codecs.register_error("doxa.mark", lambda error: (_BROKEN, getattr(error, "end", -1)))

# Set for a whole load, whose readers open the file many times, and the files that it names.
GIVEN_ENCODING: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def reading_as(encoding: str | None) -> Iterator[None]:
    """Has files read in this encoding within the block. With None, each file's is detected."""
    if encoding is not None:
        try:
            "".encode(encoding)
        except (LookupError, TypeError, ValueError) as error:
            raise LoadError(f"{encoding!r} is not an encoding, as cp1251 or utf-16 is") from error
    token = GIVEN_ENCODING.set(encoding)
    try:
        yield
    finally:
        GIVEN_ENCODING.reset(token)


def open_text(path: File, *, warn: Warn | None = None) -> TextIO:
    """Opens a file that decodes to its end, without a byte order mark and with `\\n` line ends."""
    encoding = GIVEN_ENCODING.get()
    try:
        codec = codecs.lookup(encoding or _detect(path)).name
        name, codec = codec.upper(), "utf-8-sig" if codec == "utf-8" else codec
        with TextIOWrapper(open_bytes(path), codec, "doxa.mark") as stream:
            _check(stream, path, name, encoding is None and codec == "cp1252", warn)
        return TextIOWrapper(open_bytes(path), codec)
    except OSError as error:
        raise LoadError(f"{path} cannot be opened: {error.strerror}") from error
    except UnicodeError as error:
        raise LoadError(f"{path.name} cannot be read as {encoding}: {error}") from error


def _detect(path: File) -> str:
    from charset_normalizer import from_bytes

    with open_bytes(path) as file:
        start = file.read(8)
        file.seek(0)
        for signature, kind in _NOT_TEXT.items():
            if start.startswith(signature):
                raise LoadError(f"{path.name} is {kind}")
        pieces = iter(partial(file.read, _PIECE), b"")
        sample = _SAMPLE.findall(next(filterfalse(bytes.isascii, pieces), b"") + file.read(1024))[0]
    # Text may look messy, or speak of a charset, and still be in the first of these that fits.
    matches = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


def _check(stream: TextIO, path: File, name: str, is_guess: bool, warn: Warn | None) -> None:
    """Raises for the first line that is not text. Long lines are read in pieces."""
    line = 1
    while text := stream.readline(_PIECE):
        fault = None
        if "\0" in text:
            fault = "a NUL byte, as in a binary file or in UTF-16 without a byte order mark"
        elif is_guess and (_BROKEN in text or _OTHER_SCRIPT.search(text) or _is_utf8(text)):
            fault = "the encoding is neither UTF-8 nor Windows-1252"
        elif _BROKEN in text:
            fault = f"some bytes are not {name}"
        if fault:
            raise LoadError(f"{path.name}: line {line}: {fault}. {_ADVICE}")
        if is_guess and warn and not text.isascii():
            warn(f"{path.name} is not UTF-8 (line {line}), so it was read as Windows-1252")
            warn = None
        line += text.endswith("\n")


def _is_utf8(text: str) -> bool:
    """Whether a line that was read as Windows-1252 has accents, and all of them are UTF-8."""
    return not text.isascii() and _BROKEN not in text.encode("cp1252").decode(errors="doxa.mark")
