"""Refuses, with a reason, the queries that doxa does not run.

This is a reading of the tokens alone. That no SERVICE is ever called rests on the worker, which
asks Oxigraph's own parser. Oxigraph never fetches a FROM, and never runs an update as a query.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise

from doxa.model.errors import InputError, QueryError
from doxa.model.terms import is_iri, require_text
from doxa.model.vocabulary import GRAPH
from doxa.sparql.lexer import tokens
from doxa.sparql.worker import SERVICE_REFUSAL

MAX_QUERY_BYTES = 2**20

_UPDATE = re.compile(r"INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH", re.IGNORECASE)
# Oxigraph needs no space around a keyword: `ASKFROMNAMEDex:g` is four tokens.
_KEYWORD = re.compile(
    r"(?:ASK|DESCRIBE|true|false|a|\.)*+(PREFIX|BASE|VERSION|FROM(?:NAMED)?|NAMED|GRAPH|SERVICE)"
    r"(?:SILENT)?",
    re.IGNORECASE | re.ASCII,
)
_PROLOGUE = ("PREFIX", "BASE", "VERSION")


@dataclass(frozen=True, slots=True)
class Inspection:
    uses_named_graphs: bool
    may_use_facts: bool
    """Whether it names `graph:facts`, or any graph by a variable."""
    foreign_graphs: tuple[str, ...]
    """Those of its FROM clauses that are not doxa's own."""


def inspect(sparql: str, prefixes: Mapping[str, str]) -> Inspection:
    """What the query needs. Raises QueryError if it is not to be run."""
    _check_size(sparql)
    namespaces = dict(prefixes)
    uses_named_graphs = may_use_facts = False
    foreign = []
    in_prologue = True
    keyword = ""
    for kind, text in _read(sparql, namespaces):
        if in_prologue and kind in ("word", "prefixed") and keyword != "PREFIX":
            in_prologue = False
            if update := _UPDATE.match(text):
                raise QueryError(
                    f"{update[0].upper()} is an update, and queries only read: "
                    "use remember, retract or load to change a memory"
                )
        if kind == "keyword":
            if text == "SERVICE":
                raise QueryError(SERVICE_REFUSAL)
            uses_named_graphs |= text not in _PROLOGUE
        elif keyword and keyword not in _PROLOGUE:
            iri = _expanded(text, namespaces) if kind in ("iri", "prefixed") else ""
            may_use_facts |= not iri or "\\" in iri or iri == GRAPH + "facts"
            if iri and keyword != "GRAPH" and not iri.startswith(GRAPH):
                foreign.append(iri)
        keyword = text if kind == "keyword" else ""
    return Inspection(uses_named_graphs, may_use_facts, tuple(foreign))


def unresolved_name(sparql: str, prefixes: Mapping[str, str]) -> str | None:
    """Names an undeclared prefix or a baseless IRI, which Oxigraph's errors do not."""
    namespaces = dict(prefixes)
    has_base = False
    for kind, text in _read(sparql, namespaces):
        has_base |= (kind, text) == ("keyword", "BASE")
        if kind == "prefixed" and (prefix := text.partition(":")[0]) not in (*namespaces, "_"):
            return f"the prefix {prefix + ':'!r:.80} is not declared"
        if kind == "iri" and not has_base and "\\" not in text and not is_iri(text[1:-1]):
            return f"the IRI {text!r:.80} is relative, and the query has no BASE"
    return None


def _check_size(sparql: str) -> None:
    try:
        require_text(sparql, "the query")
    except InputError as error:
        raise QueryError(str(error)) from error
    if len(sparql) > MAX_QUERY_BYTES or len(sparql.encode()) > MAX_QUERY_BYTES:
        raise QueryError(f"the query is over the limit of {MAX_QUERY_BYTES // 2**20} MB")


def _expanded(name: str, namespaces: Mapping[str, str]) -> str:
    prefix, _, local = name.partition(":")
    return name[1:-1] if name[0] == "<" else namespaces.get(prefix, prefix + ":") + local


def _read(sparql: str, namespaces: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The tokens, with those of `_KEYWORD` split off. Adds declared prefixes to `namespaces`."""
    previous = ""  # the keyword just before this token, if there is one
    for (kind, text), (next_kind, next_text) in pairwise(chain(tokens(sparql), [("end", "")])):
        is_argument = kind == "prefixed" and previous == "PREFIX"
        if kind in ("word", "prefixed") and not is_argument and (match := _KEYWORD.match(text)):
            keyword, rest = match[1].upper(), text[match.end() :]
            if kind == "word":
                is_keyword = not rest
            elif text.partition(":")[0] in namespaces:
                # `graph:g { ... }` may be GRAPH and `:g`, although `graph:` is a prefix.
                is_keyword = (previous, keyword, next_text) == ("", "GRAPH", "{") and (
                    rest.partition(":")[0] in namespaces
                )
            else:
                is_keyword = keyword == "PREFIX" or rest.partition(":")[0] in namespaces
            if is_keyword:
                yield "keyword", keyword
                previous = keyword
                if not rest:
                    continue
                text = rest
        if (previous, kind, next_kind) == ("PREFIX", "prefixed", "iri"):
            namespaces[text.partition(":")[0]] = next_text[1:-1]
        previous = ""
        yield kind, text
