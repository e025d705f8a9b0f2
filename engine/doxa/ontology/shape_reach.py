"""Which relations an ontology's shapes read, so that a write is judged wherever it matters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import DOXA, FIRST, NIL, REST, SH, TYPE
from doxa.ontology.graph import reachable
from doxa.ontology.rules import Role
from doxa.ontology.schema import Schema

_NESTING = tuple(SH + name for name in ("node", "property", "and", "or", "xone", "not"))
_PATH_PARTS = (
    *(FIRST, REST),
    *(f"{SH}{kind}Path" for kind in ("alternative", "zeroOrMore", "oneOrMore", "zeroOrOne")),
)
_COMPARED = tuple(SH + name for name in ("lessThan", "lessThanOrEquals", "equals", "disjoint"))
QUERIES = (SH + "select", SH + "ask")
_NAME = re.compile(r"<([^<>\s]+)>|(?<![\w?$])([\w-]*):([\w-]+(?:\.[\w-]+)*)")


@lru_cache(maxsize=32)
def steps_inward(schema: Schema) -> frozenset[Role]:
    """The roles that shapes follow in order to judge the facts of what they reach."""
    graph, steps = schema.graph, set()
    queue = [
        Role(path)
        for shape, path in graph.pairs(SH + "path")
        if is_blank(path)
        or any(
            graph.values(shape, relation) for relation in (*_NESTING, SH + "sparql", SH + "class")
        )
        or graph.values(shape, SH + "qualifiedValueShape")
    ]
    for role in queue:
        if role not in steps and role.relation != NIL:
            steps.add(role)
            node, inverse = role
            queue += (Role(p, inverse) for part in _PATH_PARTS for p in graph.values(node, part))
            queue += (Role(p, not inverse) for p in graph.values(node, SH + "inversePath"))
    # A query may follow any relation that it names, either way.
    queries = (query for kind in QUERIES for _, query in graph.pairs(kind))
    named = {term for query in queries for term in _named_in(schema, query)} - {TYPE}
    steps.update(Role(term, inverse) for term in named for inverse in (False, True))
    return frozenset(role for role in steps if not is_blank(role.relation))


@lru_cache(maxsize=32)
def reads_periods(schema: Schema) -> bool:
    """Whether any shape speaks of when facts start and end."""
    graph = schema.own_graph
    queries = (query for kind in QUERIES for _, query in graph.pairs(kind))
    named = graph.terms.union(term for query in queries for term in _named_in(schema, query))
    return not named.isdisjoint(
        DOXA + name for name in ("since", "until", "status", "supersededBy")
    )


def may_bear_on_shapes(schema: Schema, relation: Term) -> bool:
    relations = _bearing_on_shapes(schema)
    return relations is None or relation in relations


@lru_cache(maxsize=32)
def _bearing_on_shapes(schema: Schema) -> frozenset[Term] | None:
    """None stands for any relation."""
    graph = schema.graph
    if reads_periods(schema) or any(
        graph.pairs(relation) for relation in (*QUERIES, SH + "closed")
    ):
        return None
    named = (value for _, p, value in graph.triples if p.startswith(SH) or p == FIRST)
    inferring = (
        atom.predicate.relation for rule in schema.rules if rule.head for atom in rule.body
    )
    return frozenset((TYPE, *named, *inferring))


def relations_read(schema: Schema, shape: Term) -> list[Term]:
    """Those that one shape's own constraints name."""
    graph = schema.graph
    parts = (*_PATH_PARTS, SH + "inversePath")
    paths = reachable(
        graph.values(shape, SH + "path"),
        lambda node: (each for part in parts for each in graph.values(node, part)),
    )
    compared = (each for relation in _COMPARED for each in graph.values(shape, relation))
    constraints = graph.values(shape, SH + "sparql")
    queries = (query for each in constraints for query in graph.values(each, SH + "select"))
    named = (term for query in queries for term in _named_in(schema, query))
    return [each for each in dict.fromkeys((*paths, *compared, *named)) if not is_blank(each)]


@lru_cache(maxsize=32)
def query_prefixes(schema: Schema) -> dict[str, str]:
    """Those of the loaded files, under any that shapes declare."""
    graph, prefixes = schema.graph, dict(schema.naming.prefixes)
    for declaration, prefix in graph.pairs(SH + "prefix"):
        if isinstance(prefix, Literal) and (iri := graph.value(declaration, SH + "namespace")):
            prefixes[prefix.lexical] = getattr(iri, "lexical", iri)
    return prefixes


def _named_in(schema: Schema, query: Term) -> Iterator[Term]:
    """Every IRI in a query, and perhaps some that only look like one."""
    text = getattr(query, "lexical", "")
    prefixes = query_prefixes(schema) | dict(
        re.findall(r"(?i)PREFIX\s+([\w-]*):\s*<([^>]*)>", text)
    )
    for iri, prefix, name in _NAME.findall(text):
        if iri or prefix in prefixes:
            yield iri or prefixes[prefix] + name
