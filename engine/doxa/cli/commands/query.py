"""SPARQL: reading the query, and writing its result."""

from __future__ import annotations

import codecs
import json
import re
import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.options import argument, text
from doxa.cli.verbs import Verbs
from doxa.display import output
from doxa.display.rdf import serialized

if TYPE_CHECKING:
    from rdflib import Graph
    from rdflib.query import Result
    from rdflib.term import Node

verbs = Verbs("Facts")

# Every query has a pattern in braces, or is a DESCRIBE.
_IS_QUERY = re.compile(r"\{|\b(?:SELECT|ASK|CONSTRUCT|DESCRIBE)[\s<*]", re.IGNORECASE)


class Format(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()
    TURTLE = auto()


@verbs.reads
def query(
    call: Call,
    sparql: Annotated[str, argument("The query, a file that holds it, or - for stdin.")] = "-",
    format: Annotated[
        Format | None,
        text("table, json, csv or turtle. Default: table, turtle for graphs.", "NAME"),
    ] = None,
    at: options.At = None,
    known_at: options.KnownAt = None,
    timeout: Annotated[float | None, text("Stop it after this long.", "SECONDS")] = None,
    scope: options.ReadScope = None,
    bindings: Annotated[
        list[str] | None,
        typer.Option(
            "--bind", help="A variable's value, as text. Repeatable.", metavar="NAME=TEXT"
        ),
    ] = None,
    graphs: Annotated[list[str] | None, text("In place of FROM. Repeatable.", "IRI")] = None,
    named_graphs: Annotated[
        list[str] | None, text("In place of FROM NAMED. Repeatable.", "IRI")
    ] = None,
) -> None:
    """Run a SPARQL 1.1 SELECT, ASK, CONSTRUCT or DESCRIBE over the beliefs."""
    if call.json and format not in (None, Format.JSON):
        raise typer.BadParameter(f"--json cannot go with --format {format}")
    if unnamed := [each for each in bindings or () if "=" not in each]:
        raise typer.BadParameter(f"--bind takes NAME=TEXT, not {unnamed[0]!r}")
    bound = dict(each.partition("=")[::2] for each in bindings) if bindings else None
    result = call.memory.query(
        _read(sparql),
        at=at,
        known_at=known_at,
        timeout=timeout,
        scope=scope,
        bindings=bound,
        graphs=graphs or (),
        named_graphs=named_graphs or (),
    )
    chosen = Format.JSON if call.json else format
    if result.graph is not None:
        _show_graph(result.graph, chosen or Format.TURTLE)
    elif chosen is Format.TURTLE:
        raise typer.BadParameter(f"--format turtle is for graphs, not for {result.type} results")
    else:
        _show_solutions(result, chosen or Format.TABLE)


def _read(given: str) -> str:
    if given == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise typer.BadParameter("give a query, name a file that holds one, or pipe one in")
        return _decoded(sys.stdin.buffer.read(), "The query on stdin")
    try:
        return _decoded(Path(given).expanduser().read_bytes(), given)
    except (OSError, RuntimeError) as error:
        if _IS_QUERY.search(given):
            return given
        why = getattr(error, "strerror", error)
        raise doxa.InputError(
            f"{given!r:.200} is neither a SPARQL query nor a readable file: {why}"
        ) from error


def _decoded(content: bytes, place: str) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise doxa.InputError(f"{place} is not UTF-8 text: see byte {error.start}") from error


def _show_solutions(result: Result, format: Format) -> None:
    if format is Format.JSON:
        output.json(json.loads(result.serialize(format="json") or b""))
    elif result.type == "ASK":
        output.line(output.cell(result.askAnswer))
    else:
        variables = result.vars or []
        rows = [[_text(row.get(variable)) for variable in variables] for row in result.bindings]
        _show_rows([str(variable) for variable in variables], rows, format)


def _show_rows(header: list[str], rows: list[list[str]], format: Format) -> None:
    if format is Format.CSV:
        output.csv(header, rows)
    else:
        output.table(header, rows, keep_empty=True)


def _text(term: Node | None) -> str:
    from rdflib import BNode

    return "" if term is None else "_:" * isinstance(term, BNode) + str(term)


def _show_graph(graph: Graph, format: Format) -> None:
    if format in (Format.TABLE, Format.CSV):
        rows = sorted([_text(term) for term in triple] for triple in graph)
        _show_rows(["subject", "predicate", "object"], rows, format)
    elif format is Format.JSON:
        output.json(json.loads(serialized(graph, "jsonld")))
    else:
        output.document(serialized(graph, "ttl").decode())
