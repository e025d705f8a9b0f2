"""Which relations a query asks about, and which it only touches on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from doxa.model.terms import Term
from doxa.recall.query.wording import TELLING, UNLIKE, Likeness
from doxa.recall.search import Search

# A relation is asked about at this similarity to all its labels, or to one of them.
_ASKED, _ASKED_BY_ONE = 0.4, 0.5
# A constraint applies at a lower bar, as leaving one out costs more than adding one.
_TOUCHED, _TOUCHED_BY_ONE, _TOUCHED_BY_A_REQUEST = 0.3, 0.4, 0.27
# The share of a clause that must point to a relation, where the query names nobody.
_FOCUS = 0.5
_MOST_LIKELY = 8
_MOST_BROWSED = 40


class Weighed(NamedTuple):
    match: float
    asked: bool
    fresh: Mapping[str, float]
    """The terms that the relation accounts for, and that nothing had yet."""


class Interest:
    def __init__(self, search: Search) -> None:
        self._question, self._lexicon = search.question, search.lexicon
        self._topic = search.unnamed_topic
        self._likeness = search.lexicon.likeness(search.request.query, self._topic, search.probe)
        self.match = {
            relation: self._lexicon.strength(each.shared, each.similarity)
            for relation, each in self._likeness.items()
        }
        self._surest = {
            term: max((each.shared.get(term, 0) for each in self._likeness.values()), default=0)
            for term in self._topic
        }
        ranked = sorted(self.match, key=lambda relation: -self.match[relation])
        self.relations = ranked[:_MOST_BROWSED]
        self.top = ranked[:_MOST_LIKELY]
        bar = _TOUCHED_BY_A_REQUEST if search.question.asks_for_help else _TOUCHED_BY_ONE
        self.touched = [relation for relation in ranked if _touches(self._likeness[relation], bar)]
        self.worded = {relation for relation, each in self._likeness.items() if _is_worded(each)}
        self.likely = self.touched[:_MOST_LIKELY]

    def is_general(self, explained: Mapping[str, float]) -> bool:
        """Whether nothing is left of the query, as in "what do you know about Ivo?"."""
        return all(term in explained for term in self._topic)

    def weigh(self, relation: Term, explained: Mapping[str, float], named: bool) -> Weighed:
        """Weighs a relation against what is left of the query once `explained` is out."""
        likeness = self._likeness.get(relation, UNLIKE)
        used = {} if self._question.repeats_itself else explained
        fresh = {term: weight for term, weight in likeness.shared.items() if term not in used}
        telling = {term for term, weight in fresh.items() if weight >= TELLING}
        if not named:  # the owner has many facts, so a word goes only to the relations it fits best
            telling = {term for term in telling if fresh[term] >= self._surest[term]}
        by_words = bool(telling) and (named or self._is_focus(telling, {*fresh, *explained}))
        by_meaning = likeness.similarity >= _ASKED or likeness.closest >= _ASKED_BY_ONE
        asked = by_words or (by_meaning and not self.is_general(used))
        return Weighed(self._lexicon.strength(fresh, likeness.similarity), asked, fresh)

    def _is_focus(self, telling: set[str], known: set[str]) -> bool:
        """It is in "where do I work?", and not in "how does a jet engine work?"."""
        if telling & self._question.own_terms:
            return True
        clauses = (clause.intersection(self._topic) for clause in self._question.clauses)
        known |= self._lexicon.telling_terms.keys() & self._question.own_terms
        return any(each & telling and len(each & known) >= _FOCUS * len(each) for each in clauses)


def _is_worded(likeness: Likeness) -> bool:
    return any(weight >= TELLING for weight in likeness.shared.values())


def _touches(likeness: Likeness, by_one: float) -> bool:
    by_meaning = likeness.similarity >= _TOUCHED or likeness.closest >= by_one
    return by_meaning or _is_worded(likeness)
