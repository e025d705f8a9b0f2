"""Everything that is printed passes through here, so that stored text can only ever be text."""

from __future__ import annotations

import csv as csv_module
import io
import json as json_module
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import doxa
from doxa.tenant.progress import bar, on_terminal

# Controls that a terminal obeys, marks that reorder text, line separators and lone surrogates.
_BEYOND_C0 = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE = re.compile(f"[\x00-\x1f{_BEYOND_C0}]")
_UNSAFE_IN_A_DOCUMENT = re.compile(f"[\x00-\x08\x0b-\x1f{_BEYOND_C0}]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_PASSWORD_IN_A_URL = re.compile(r"(postgres(?:ql)?://?[^:/\s]*:)\S*@", re.IGNORECASE)
_PASSWORD_SETTING = re.compile(r"([?&](?:ssl)?password=)[^&\s]*", re.IGNORECASE)

_WIDEST_PADDING = 60
_NARROWEST_COLUMN = 14
_LONGEST_WORD = 40
_WIDE_TERMINAL = 120
_GAP = 2
# rich is slow to lay out a long table.
_MOST_ROWS_DRAWN = 500


def prepare_streams() -> None:
    """Files and pipes get UTF-8, as JSON and Turtle require. A terminal keeps its encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def harmless(text: str) -> str:
    """The text on one line, with what a terminal would obey spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def escaped(text: str) -> str:
    """As `harmless`, but keeps lines and tabs, and in the escapes that JSON and Turtle read."""
    return _UNSAFE_IN_A_DOCUMENT.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def line(text: str = "") -> None:
    print(harmless(text))


def document(text: str) -> None:
    print(escaped(text).rstrip("\n"))


def json(value: object) -> None:
    indent = 2 if sys.stdout.isatty() else None
    document(json_module.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent))


def note(message: str, in_json: bool) -> None:
    message = _without_passwords(message)
    _aside(json_module.dumps({"note": message}) if in_json else f"note: {message}")


def warning(message: str, in_json: bool) -> None:
    message = _one_line(_without_passwords(message))
    _aside(json_module.dumps({"warning": message}) if in_json else f"warning: {message}")


def error(details: Mapping[str, Any], in_json: bool) -> None:
    message = _without_passwords(details["message"])
    if in_json:
        _aside(json_module.dumps({"error": {**details, "message": message}}))
    else:
        _aside(f"error: {_one_line(message)}")


def _one_line(message: str) -> str:
    return re.sub(r"\n\s*", " ", message)


def _without_passwords(message: str) -> str:
    """A misplaced URL comes back in the parser's complaint about it."""
    return _PASSWORD_SETTING.sub(r"\1***", _PASSWORD_IN_A_URL.sub(r"\1***@", message))


def ask(question: str) -> str:
    """The question goes to stderr, so that stdout holds only the answer to the command."""
    print(harmless(question), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().rstrip("\r\n")


@contextmanager
def progress(label: str, wanted: bool | None) -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function to tell how much is done of how much, unless no bar is to be shown."""
    with bar(label) if (on_terminal() if wanted is None else wanted) else nullcontext() as report:
        yield report


def _aside(text: str) -> None:
    print(harmless(text.replace("\x7f", "\\u007f")), file=sys.stderr)


def csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    writer = csv_module.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_inert(escaped(each)) for each in row] for row in rows)


def _inert(text: str) -> str:
    """A leading apostrophe makes a spreadsheet take a cell as text."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, doxa.Moment):
        return value.brief
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return "" if value is None else str(doxa.as_json(value))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, keep_empty: bool = False
) -> None:
    """Wraps cells to fit a terminal. In a pipe, each row is one line, however long."""
    grid = [list(header), *([harmless(cell(each)) for each in row] for row in rows)]
    if not keep_empty:
        used = [index for index in range(len(header)) if any(row[index] for row in grid[1:])]
        grid = [[row[index] for index in used] for row in grid]
    if sys.stdout.isatty() and len(grid) <= _MOST_ROWS_DRAWN:
        widths = [_unbroken_width(column) for column in zip(*grid, strict=True)]
        if 0 < sum((width or _NARROWEST_COLUMN) + _GAP for width in widths) <= _room() + _GAP:
            _draw(grid, widths)
            return
    _align(grid)


def is_narrow() -> bool:
    """Whether this is a terminal with too little room for many columns."""
    return sys.stdout.isatty() and _room() < _WIDE_TERMINAL


def _room() -> int:
    return shutil.get_terminal_size().columns


def _unbroken_width(column: Sequence[str]) -> int | None:
    """Ids, times and other single words stay on one line, so that they can be copied."""
    widest = max(map(_width, column))
    single_words = not any(" " in text for text in column)
    return widest if widest <= (_LONGEST_WORD if single_words else _NARROWEST_COLUMN) else None


def _align(grid: list[list[str]]) -> None:
    sizes = [[_width(text) for text in row] for row in grid]
    widths = [min(max(column), _WIDEST_PADDING) for column in zip(*sizes, strict=True)]
    for row, taken in zip(grid, sizes, strict=True):
        cells = zip(row, taken, widths, strict=True)
        padded = (text + " " * (width - size) for text, size, width in cells)
        print((" " * _GAP).join(padded).rstrip(" "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _draw(grid: list[list[str]], widths: list[int | None]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, width in zip(grid[0], widths, strict=True):
        drawn.add_column(Text(name), overflow="fold", no_wrap=width is not None)
    for row in grid[1:]:
        drawn.add_row(*map(Text, row))
    width, height = shutil.get_terminal_size()
    console = Console(width=width, height=height, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        console.print(drawn)
    sys.stdout.write(captured.get())
