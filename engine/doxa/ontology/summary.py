"""What an ontology says of each relation, in words."""

from __future__ import annotations

from functools import lru_cache

from doxa.model.terms import Literal, Term, local_name
from doxa.model.vocabulary import OWL, SH, TYPE
from doxa.ontology.schema import Schema
from doxa.ontology.shape_reach import relations_read

_NOT_CONSTRAINTS = {SH + name for name in "path name description order group message".split()}


@lru_cache(maxsize=8)
def axioms_about(schema: Schema) -> dict[Term, list[str]]:
    found: dict[Term, dict[str, None]] = {}
    for limit in schema.limits:
        found.setdefault(limit.role.relation, {})[limit.axiom.text] = None
    for rule in schema.rules:
        for atom in filter(None, (rule.head, *rule.body)):
            if (relation := atom.predicate.relation) != TYPE and not relation.startswith(OWL):
                found.setdefault(relation, {})[rule.axiom.text] = None
    return {relation: list(texts) for relation, texts in found.items()}


@lru_cache(maxsize=8)
def shapes_about(schema: Schema) -> dict[Term, list[str]]:
    graph, found = schema.graph, dict[Term, list[str]]()
    for shape in dict.fromkeys(s for kind in ("path", "sparql") for s, _ in graph.pairs(SH + kind)):
        holders = (shape, *graph.values(shape, SH + "sparql"))
        message = next(filter(None, (graph.text(each, SH + "message") for each in holders)), None)
        constraints = (
            f"sh:{local_name(kind)} {_shown(schema, value)}"
            for kind, values in graph.about(shape).items()
            for value in values
            if kind.startswith(SH) and kind not in _NOT_CONSTRAINTS
        )
        text = message or ", ".join(constraints)
        for relation in relations_read(schema, shape) if text else ():
            found.setdefault(relation, []).append(text)
    return found


def _shown(schema: Schema, value: Term) -> str:
    if members := schema.graph.members(value):
        return f"({', '.join(_shown(schema, each) for each in members)})"
    return value.lexical if isinstance(value, Literal) else schema.naming.describe(value)
