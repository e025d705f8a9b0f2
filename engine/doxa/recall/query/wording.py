"""How like a query each relation in use is, by the words that the ontology gives it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import LABEL, RDFS, SKOS
from doxa.ontology.naming import words_of
from doxa.ontology.schema import Schema
from doxa.reasoning.inference.program import Program
from doxa.recall.query.probe import Probe
from doxa.text import english
from doxa.text.words import stem, terms, words

# How surely a query's term points to a relation, by where in its wording the term is found.
_WHOLE_PHRASE, _WHOLE_WORD, _IN_ITS_NAME, _IN_A_SYNONYM, _IN_ITS_DEFINITION = 1, 0.9, 0.7, 0.5, 0.3
TELLING = _IN_ITS_NAME
"""A term of this weight speaks of a relation by itself."""
_BY_WORDS, _BY_MEANING = 0.5, 0.9
# A word that many relations share says less about each.
_SHARING = 0.3


class Likeness(NamedTuple):
    shared: Mapping[str, float]
    """The query's terms that the relation accounts for, each with how surely."""
    similarity: float
    """To all of its labels as one text."""
    closest: float
    """To the nearest of its labels."""


UNLIKE = Likeness({}, 0.0, 0.0)


class _Wording(NamedTuple):
    relation: Term
    weights: dict[str, float]
    phrases: list[tuple[frozenset[str], list[str]]]
    """For each label, all its stems, and its terms. "Works with" is not "works on"."""
    texts: slice
    """Where its texts are among those to embed. The first has all its labels."""


class Lexicon:
    """The wording of the relations that one tenant uses."""

    def __init__(self, program: Program) -> None:
        self._texts: list[str] = []
        relations = dict.fromkeys(predicate.relation for predicate in program.named)
        self._wordings = [self._read(program.schema, relation) for relation in relations]
        self.telling = {
            each.relation: {term for term, weight in each.weights.items() if weight >= TELLING}
            for each in self._wordings
        }
        """For each relation, the terms that speak of it by themselves."""
        self.telling_terms = Counter(term for found in self.telling.values() for term in found)

    def likeness(self, query: str, topic: Collection[str], probe: Probe) -> dict[Term, Likeness]:
        said = set(map(stem, words(query)))
        similarities = probe.similarity_of(self._texts).tolist()
        return {
            each.relation: Likeness(
                _shared(each, said, topic),
                similarities[each.texts.start],
                max(similarities[each.texts]),
            )
            for each in self._wordings
        }

    def strength(self, shared: Mapping[str, float], similarity: float) -> float:
        """Words and meaning as one number, which is about 1 for a sure match."""
        doubt = math.prod(
            1 - weight / max(1, self.telling_terms[term]) ** _SHARING
            for term, weight in shared.items()
        )
        return float(_BY_WORDS * (1 - doubt) + _BY_MEANING * similarity)

    def _read(self, schema: Schema, relation: Term) -> _Wording:
        def texts(*kinds: Term) -> list[str]:
            values = (value for kind in kinds for value in schema.graph.values(relation, kind))
            return [value.lexical for value in values if isinstance(value, Literal)]

        label, synonyms = schema.traits(relation).label, texts(SKOS + "altLabel")
        names = [label, words_of(relation), *texts(LABEL, SKOS + "prefLabel")]
        definition = texts(SKOS + "definition", RDFS + "comment")[:1]
        weights = dict.fromkeys(terms(" ".join(definition)), _IN_ITS_DEFINITION)
        weights |= dict.fromkeys(terms(" ".join(synonyms)), _IN_A_SYNONYM)
        weights |= dict.fromkeys(terms(" ".join(names)), _IN_ITS_NAME)
        phrases = [(_stems(text), terms(text)) for text in (*names, *synonyms)]
        weights |= {found[0]: _IN_ITS_NAME for _, found in phrases if len(found) == 1}
        labels = list(dict.fromkeys([label, *synonyms]))
        first = len(self._texts)
        self._texts += dict.fromkeys([", ".join(labels), *labels, *definition])
        return _Wording(relation, weights, phrases, slice(first, len(self._texts)))


@lru_cache(maxsize=64)
def lexicon_of(program: Program) -> Lexicon:
    return Lexicon(program)


def _stems(label: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(label) if word not in english.LABEL_FILLERS)


def _shared(wording: _Wording, said: set[str], topic: Collection[str]) -> dict[str, float]:
    shared = {term: wording.weights[term] for term in topic if term in wording.weights}
    for stems, found in wording.phrases if shared else ():
        if stems <= said:
            weight = _WHOLE_PHRASE if len(stems) > 1 else _WHOLE_WORD
            shared |= {term: max(weight, shared[term]) for term in found if term in shared}
    return shared
