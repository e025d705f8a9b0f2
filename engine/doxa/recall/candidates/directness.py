"""Whether a relevant fact answers the question, or is only near it.

Likeness brings up Ada's dentist when the question is about Ivo's. Such a fact is `context`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property

from doxa.model.terms import Term
from doxa.recall.candidates.walk import Hop, key_of
from doxa.recall.query.interest import Interest
from doxa.recall.query.mentions import CAPITALISED
from doxa.recall.search import Search
from doxa.text.words import terms


class Directness:
    """For each fact, the query's terms that it must have in its own words to be an answer."""

    def __init__(self, search: Search, interest: Interest, answers: Iterable[Hop]) -> None:
        self._search, self._interest = search, interest
        self._walked: dict[Hashable, frozenset[str]] = {}
        for hop in answers:
            owed = self._owed_after(hop)
            for key in (*hop.start.route, key_of(hop.fact)):
                self._walked[key] = min(self._walked.get(key, owed), owed, key=len)

    def owed(self, key: Hashable, relation: Term) -> frozenset[str]:
        if key in self._walked:
            return self._walked[key]
        # No walk led here, so the fact's words and its relation's must cover the whole question.
        search, worded = self._search, self._interest.weigh(relation, {}, named=True).fresh
        owed = frozenset(search.topic).difference(worded) | self._names
        if search.question.own_terms.intersection(worded):
            return owed.union(terms(search.snapshot.access.owner))
        return owed

    def _owed_after(self, hop: Hop) -> frozenset[str]:
        search, start = self._search, hop.start
        if not start.named:
            # The owner is only the default subject, and "where does Ivo live?" has another.
            return frozenset() if search.question.first_person else self._names
        if not hop.asked:
            # The question may speak of some other relation.
            unexplained = set(search.unnamed_topic).difference(hop.explained)
            return frozenset(unexplained & search.lexicon.telling_terms.keys())
        if not start.asked and self._interest.is_general(hop.explained):
            # Nothing in the question calls for the links that led away from whom it names.
            return frozenset(search.topic)
        return frozenset()

    @cached_property
    def _names(self) -> frozenset[str]:
        """The terms of the names in the query, whether or not they are on record."""
        search = self._search
        capitalised = terms(" ".join(CAPITALISED.findall(search.request.query)))
        known = set(search.topic).difference(search.unnamed_topic)
        return frozenset(search.topic).intersection(capitalised) | known
