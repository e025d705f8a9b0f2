"""The `doxa` command. It calls only the public API.

`app` lists the modules that hold the verbs, and `verbs` shows how one is written.
"""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from itertools import takewhile

import doxa
from doxa.display import output


class Exit(IntEnum):
    """Exit codes. No verdict is 1 or 2, so no crash or mistyped option can pass for one."""

    OK = 0
    ERROR = 1
    USAGE = 2
    CONTRADICTION = 3
    UNKNOWN = 4
    FAULTS_FOUND = 5
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and gives its exit code."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Known before parsing, so that a command line which cannot be parsed is answered in JSON too.
    in_json = "--json" in takewhile(lambda word: word != "--", words)
    try:
        output.prepare_streams()
        with _plain_warnings(in_json):
            code = _run(words or ["--help"], in_json)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return Exit.PIPE_CLOSED
    except doxa.DoxaError as error:
        output.error(doxa.as_json(error), in_json)
        return Exit.CONTRADICTION if isinstance(error, doxa.ContradictionError) else Exit.ERROR
    except Exception as error:
        if os.environ.get("DOXA_DEBUG"):
            raise
        kind = type(error).__name__
        message = f"{kind}: {error} (set DOXA_DEBUG=1 for a traceback)"
        output.error({"type": kind, "message": message}, in_json)
        if isinstance(error, OSError):
            _discard_output()
        return Exit.ERROR
    return code


@contextmanager
def _plain_warnings(in_json: bool) -> Iterator[None]:
    """Python would add a path, a line number and a line of source to each."""

    def show(message: Warning | str, *where: object, **more: object) -> None:
        output.warning(str(message), in_json)

    with warnings.catch_warnings():
        warnings.simplefilter("default", doxa.DoxaWarning)
        warnings.showwarning = show
        yield


def _run(words: list[str], in_json: bool) -> int:
    import typer

    from doxa.cli.app import command

    # Typer's own runner would draw errors in boxes, and give a closed pipe the code of an error.
    root = command(words)
    try:
        with root.make_context("doxa", words) as context:
            return int(root.invoke(context) or Exit.OK)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        output.error({"type": "UsageError", "message": _with_advice(error)}, in_json)
        return Exit.USAGE


def _with_advice(error: Exception) -> str:
    message = getattr(error, "format_message", error.__str__)().rstrip(".")
    message += "" if message.endswith("?") else "."
    if re.match(r"-[\d.]", getattr(error, "option_name", "")):
        return f"{message} Put the options first, and -- before a value that starts with a dash."
    return f"{message} See '{getattr(getattr(error, 'ctx', None), 'command_path', 'doxa')} --help'."


def _discard_output() -> None:
    """Python flushes stdout once more as it exits, and would report the same failure again."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
