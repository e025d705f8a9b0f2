"""The members of a class that a query asks to have listed: "which services do we run?"."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from doxa.model.terms import Term
from doxa.model.vocabulary import TYPE
from doxa.ontology.rules import predicate_of
from doxa.ontology.schema import Schema
from doxa.reasoning.listing import entailments
from doxa.recall.candidates.edges import Edges
from doxa.recall.candidates.walk import Edge
from doxa.recall.search import Search
from doxa.text.english import pattern
from doxa.text.words import terms


def members(search: Search, edges: Edges) -> Iterator[Edge]:
    """Stated ones first. A query that names an entity is about that, and not about them all."""
    asked = pattern("ASKS_FOR_MEMBERS").search(search.request.query)
    if asked is None or any(each.proper for each in search.mentions):
        return
    said, classes = tuple(terms(asked[1])), _by_label(search.world.schema)
    named = (classes[said[:count]] for count in (3, 2, 1) if said[:count] in classes)
    for cls in next(named, ()):
        yield from edges.arriving(cls, [TYPE])
        steps = entailments(search.world, predicate_of(TYPE, cls))
        yield from islice((step for step in steps if step.claim is None), search.request.k)


@lru_cache(maxsize=64)
def _by_label(schema: Schema) -> dict[tuple[str, ...], list[Term]]:
    found: dict[tuple[str, ...], list[Term]] = {}
    for cls in schema.classes:
        if label := tuple(terms(schema.naming.label(cls))):
            found.setdefault(label, []).append(cls)
    return found
