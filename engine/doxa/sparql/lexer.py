"""Splits SPARQL into tokens, far enough to tell keywords from text that looks like them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from doxa.model.errors import QueryError

MAX_NESTING = 200

_LETTER = r"A-Za-z\u00c0-\U000effff"
_NAME = rf"{_LETTER}0-9_\u00b7"
_LOCAL = rf"(?:[{_NAME}:%-]|\\.)"
# A string's closing quotes are optional so that an unclosed one is scanned only once.
_TOKEN = re.compile(
    rf"""(?:[ \t\r\n]++|\#[^\r\n]*+)*+(?:
        (?P<variable>[?$][{_NAME}]++)
      | (?P<iri><(?:[^<>"{{}}|^`\x00-\x20])*+>)
      | (?P<open><<\(?|[(\[{{])
      | (?P<close>\)>>|>>|[)\]}}])
      | (?P<prefixed>(?:_|[{_LETTER}][{_NAME}.-]*+)?:(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?)
      | (?P<word>[{_LETTER}][{_NAME}.-]*+)
      | (?P<literal>
            "{{3}}(?:[^"\\]++|\\.|"(?!""))*+(?:"{{3}})?
          | '{{3}}(?:[^'\\]++|\\.|'(?!''))*+(?:'{{3}})?
          | "(?:[^"\\\r\n]++|\\.)*+"?
          | '(?:[^'\\\r\n]++|\\.)*+'?
          | @[A-Za-z]++(?:--?[A-Za-z0-9]++)*+
          | [0-9]++(?:\.?[0-9]*+[eE][+-]?[0-9]++)?
        )
      | (?P<mark>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_OPERANDS = frozenset({"variable", "iri", "prefixed", "literal", "close"})
_BOOLEAN = re.compile(r"(?:true|false)$", re.IGNORECASE)
_BEFORE_EXPRESSION = re.compile(r"(?:a|true|false|\.)*+(?:filter|bind|(select))", re.IGNORECASE)


@dataclass(slots=True)
class _Scope:
    """The inside of a pair of brackets."""

    is_expression: bool = False
    is_query: bool = False  # as opposed to a graph pattern: here every "(" starts an expression
    expects_expression: bool = False


def tokens(sparql: str) -> Iterator[tuple[str, str]]:
    """Each token's kind (a group of `_TOKEN`) and text, without comments and white space."""
    return ((kind, text) for kind, text, _ in _scan(sparql))


def escape_dots(sparql: str) -> str:
    """The same query in a form that Oxigraph reads: it takes `ex:a.b.c` to end after the b."""
    pieces = []
    copied = 0
    for kind, text, end in _scan(sparql):
        prefix, _, local = text.partition(":")
        if kind == "prefixed" and prefix != "_" and local.count(".") > 1:
            pieces += [sparql[copied : end - len(local)], re.sub(r"\\?\.", r"\\.", local)]
            copied = end
    return "".join(pieces) + sparql[copied:]


def start_of_pattern(sparql: str) -> int | None:
    """Just inside the outermost WHERE clause, unless there is none that may hold any pattern."""
    depth, words, has_template = 0, list[str](), False
    scanned = _scan(sparql)
    for kind, text, end in scanned:
        if kind == "word" and depth == 0:
            words.append(text.upper())
        elif text == "{" and depth == 0:
            if words[-2:] == ["CONSTRUCT", "WHERE"] and not has_template:
                return None
            if words[-1:] != ["CONSTRUCT"] or has_template:
                is_subquery = next(scanned, ("", "", 0))[1].upper() == "SELECT"
                return None if is_subquery else end
            has_template = True
        depth += (kind == "open") - (kind == "close")
    return None


_AFTER_DATASET = ("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES")


def span_of_dataset(sparql: str) -> tuple[int, int]:
    """Where the FROM clauses are. If there are none, it is empty, and where they would be."""
    depth, start, previous, end = 0, None, "", 0
    for kind, text, end in _scan(sparql):
        word = text.upper() if depth == 0 else ""
        if word == "FROM" and start is None:
            start = end - len(text)
        if word in _AFTER_DATASET or (word == "{" and previous != "CONSTRUCT"):
            return end - len(text) if start is None else start, end - len(text)
        depth, previous = depth + (kind == "open") - (kind == "close"), word
    return end if start is None else start, end


def _scan(sparql: str) -> Iterator[tuple[str, str, int]]:
    scopes = [_Scope(is_query=True)]
    position = 0
    after_operand = False
    while match := _TOKEN.match(sparql, position):
        kind = str(match.lastgroup)
        text, position = match[kind], match.end()
        scope = scopes[-1]
        if text[0] == "<" and after_operand and scope.is_expression:
            # In `?a<?b&&?c>?d` there is no IRI.
            kind, text, position = "mark", "<", match.start(kind) + 1
        elif kind == "open":
            if len(scopes) > MAX_NESTING:
                raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep")
            expected = scope.is_expression or scope.is_query or scope.expects_expression
            scope.expects_expression = False
            scopes.append(_Scope(is_expression=expected and text == "("))
        elif kind == "close" and len(scopes) > 1:
            scopes.pop()
        elif kind == "word" and (keyword := _BEFORE_EXPRESSION.match(text)):
            scope.expects_expression = True
            scope.is_query |= bool(keyword[1])
        after_operand = kind in _OPERANDS or (kind == "word" and bool(_BOOLEAN.search(text)))
        yield kind, text, position
