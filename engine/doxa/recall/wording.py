"""How like a query each relation in use is, by the words that the ontology gives it."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from doxa.model.errors import ProviderError
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import DOXA, LABEL, RDFS, SKOS
from doxa.model.words import terms
from doxa.reasoning.program import Program
from doxa.recall.search import Search
from doxa.schema.naming import words_of

_IN_A_DEFINITION = 0.4
_IN_A_LONGER_LABEL = 0.6


class _Wording(NamedTuple):
    relation: Term
    text: str
    """For the embedder."""
    weights: dict[str, float]


class Likeness(NamedTuple):
    shared: dict[str, float]
    """The query's terms that the relation accounts for, each with how surely."""
    similarity: float

    @property
    def value(self) -> float:
        lexical = 1 - math.prod(1 - 0.7 * weight for weight in self.shared.values())
        return 0.55 * lexical + 0.9 * self.similarity


def relation_likeness(search: Search) -> dict[Term, Likeness]:
    wordings = _wordings(search.snapshot.setup.program)
    similarities = [0.0] * len(wordings)
    if search.vector is not None and wordings:
        try:
            vectors = search.semantics.wordings([each.text for each in wordings])
            similarities = search.semantics.likeness((vectors * search.vector).sum(axis=1)).tolist()
        except ProviderError as error:
            search.semantics.give_up(error)
    asked = search.unnamed_topic
    return {
        each.relation: Likeness(
            {t: each.weights[t] for t in asked if t in each.weights}, similarity
        )
        for each, similarity in zip(wordings, similarities, strict=True)
    }


@lru_cache(maxsize=64)
def wording_terms(program: Program) -> dict[Term, set[str]]:
    """For each relation in use, the terms that speak of it by themselves."""
    return {
        each.relation: {
            term for term, weight in each.weights.items() if weight > _IN_A_LONGER_LABEL
        }
        for each in _wordings(program)
    }


@lru_cache(maxsize=64)
def _wordings(program: Program) -> list[_Wording]:
    schema, wordings = program.schema, []

    def texts(relation: Term, *kinds: Term) -> list[str]:
        values = (value for kind in kinds for value in schema.graph.values(relation, kind))
        return [value.lexical for value in values if isinstance(value, Literal)]

    for relation in dict.fromkeys(predicate.relation for predicate in program.named):
        label = schema.traits(relation).label
        labels = [
            label,
            words_of(relation),
            *texts(relation, LABEL, SKOS + "altLabel", DOXA + "noun"),
        ]
        definitions = texts(relation, SKOS + "definition", RDFS + "comment")[:1]
        weights = dict.fromkeys(terms(" ".join(definitions)), _IN_A_DEFINITION)
        for index, stems in enumerate(map(terms, labels)):
            weight = 1.0 if len(stems) == 1 or index < 2 else _IN_A_LONGER_LABEL
            weights.update((stem, max(weight, weights.get(stem, 0))) for stem in stems)
        text = ", ".join(dict.fromkeys([label, *texts(relation, SKOS + "altLabel")]))
        wordings.append(_Wording(relation, text, weights))
    # A word that many relations share says less about each.
    sharing = Counter(
        term for each in wordings for term, weight in each.weights.items() if weight == 1
    )
    for each in wordings:
        each.weights.update((t, w / max(1, sharing[t]) ** 0.3) for t, w in each.weights.items())
    return wordings
