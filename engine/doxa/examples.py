"""Runs an ontology author's examples, each in a scratch tenant."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from numbers import Number
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from doxa.memory import Memory
from doxa.memory.files import PathLike
from doxa.model.enums import Verdict
from doxa.model.errors import DoxaError, LoadError
from doxa.model.reports import Examples, Problem
from doxa.store import open as open_store
from doxa.tenant.arguments import as_path

_FILE_KEYS = {"ontologies": list, "example": list}
_EXAMPLE_KEYS: dict[str, type] = {
    **dict.fromkeys(("name", "verdict", "query"), str),
    **{"given": list, "check": list, "rows": list, "negated": bool, "at": object},
}


def run_examples(path: PathLike) -> Examples:
    """Runs a TOML file of examples: given some facts, a claim's verdict or a query's rows."""
    file = as_path(path)
    ontologies, examples = _read(file)
    failures = []
    with TemporaryDirectory() as folder, open_store(folder, embedder=None) as scratch:
        for number, example in enumerate(examples, start=1):
            memory = scratch.memory(f"example {number}", clearance="secret")
            for ontology in ontologies:
                memory.load(file.parent / ontology, progress=False)
            try:
                faults = list(_faults(memory, example))
            except DoxaError as error:
                faults = [" ".join((str(error), *getattr(error, "__notes__", ())))]
            if faults:
                failures.append(Problem(_place(file, number, example), "; ".join(faults)))
    return Examples(len(examples) - len(failures), failures)


def _faults(memory: Memory, example: Mapping[str, Any]) -> Iterator[str]:
    memory.remember_all(example.get("given", ()))
    at = example.get("at")
    if "check" in example:
        check = memory.check(*example["check"], at=at, negated=example.get("negated", False))
        if check.verdict != example["verdict"]:
            yield f"expected {example['verdict']}, and got {check}"
    if "query" in example:
        result = memory.query(example["query"], at=at)
        rows: Any = [[result.askAnswer]] if result.type == "ASK" else result
        found = Counter(tuple(map(_plain, row)) for row in rows)
        expected = Counter(tuple(map(_plain, row)) for row in example["rows"])
        for wording, differing in (("missing", expected - found), ("unexpected", found - expected)):
            yield from (f"{wording} row {list(row)}" for row in differing.elements())


def _plain(cell: Any) -> object:
    """Numbers and truths by value, an unbound variable as empty text, and the rest as text."""
    value = cell.toPython() if hasattr(cell, "toPython") else cell
    if isinstance(value, Number):
        return value if isinstance(value, int) else float(str(value))
    return "" if value is None else value.isoformat() if hasattr(value, "isoformat") else str(value)


def _read(file: Path) -> tuple[list[str], list[dict[str, Any]]]:
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LoadError(f"{file} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LoadError(f"{file.name} is not UTF-8, which TOML must be") from error
    except tomllib.TOMLDecodeError as error:
        raise LoadError(f"{file.name} is not valid TOML: {error}") from error
    ontologies, examples = content.get("ontologies", []), content.get("example", [])
    fault = _misfit(content, _FILE_KEYS)
    if not fault and not all(isinstance(each, str) for each in ontologies):
        fault = "ontologies must be a list of paths"
    if fault or not examples:
        raise LoadError(f"{file.name}: {fault or 'it has no [[example]]'}")
    for number, example in enumerate(examples, start=1):
        if fault := _misfit(example, _EXAMPLE_KEYS) or _incomplete(example):
            raise LoadError(f"{_place(file, number, example)}: {fault}")
    return ontologies, examples


def _misfit(table: object, kinds: Mapping[str, type]) -> str | None:
    if not isinstance(table, dict):
        return "it must be a table"
    for key, value in table.items():
        if key not in kinds:
            return f"there is no key {key!r}. There are {', '.join(kinds)}"
        if not isinstance(value, kinds[key]):
            return f"{key} must be a {kinds[key].__name__}, not {value!r:.60}"
    return None


def _incomplete(example: Mapping[str, Any]) -> str | None:
    pairs = [(a in example, b in example) for a, b in (("check", "verdict"), ("query", "rows"))]
    if any(a != b for a, b in pairs) or not any(a for a, _ in pairs):
        return "it needs a check with its verdict, or a query with its rows"
    if "check" in example and len(example["check"]) != 3:
        return "check must be a subject, a relation and a value"
    if example.get("verdict", Verdict.UNKNOWN) not in list(Verdict):
        return f"verdict must be one of {', '.join(Verdict)}"
    if not all(isinstance(row, list) for row in example.get("rows", ())):
        return "each of rows must be a list"
    return None


def _place(file: Path, number: int, example: object) -> str:
    name = example.get("name") if isinstance(example, dict) else None
    return f"{file.name}, example {number}" + f" ({name})" * bool(name)
