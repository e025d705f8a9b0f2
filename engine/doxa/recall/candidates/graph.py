"""Candidates among facts: those that the walk meets, and those whose own words match."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator

import numpy as np

from doxa.model.enums import Intent, MemoryType
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.vocabulary import NAMING
from doxa.recall import ranker
from doxa.recall.candidates.directness import Directness
from doxa.recall.candidates.drawn import weigh_against_the_rest
from doxa.recall.candidates.edges import Edges
from doxa.recall.candidates.members import members
from doxa.recall.candidates.walk import Edge, Hop, Walk, is_denial, key_of, triple_of
from doxa.recall.index.catalog import Positions, best
from doxa.recall.query.interest import Interest
from doxa.recall.search import Candidate, Search
from doxa.storage.search import FACT

_MOST_HITS = 30
_MOST_BARRED = 5
# Nearer than this to a start, a fact that is asked about is an answer.
_NEAR = 0.3
# A question of up to this many terms is settled by the facts that best account for them all.
_SHORT = 3
_SURE, _AS_GOOD = 0.7, 0.95
# What makes a fact relevant by itself: this similarity, or this share of the query's terms.
_SIMILAR, _SIMILAR_IF_OWN, _COVERED = 0.45, 0.3, 0.45
_AKIN = 0.25
# A fact is short, so its own words match more easily than an episode's do.
_OWN_MATCH = 0.7


def fact_candidates(search: Search) -> list[Candidate]:
    """In order of rank."""
    if MemoryType.FACT not in search.request.types or not search.catalog.facts:
        return []
    return sorted(_Facts(search).candidates(), key=Candidate.rank)


class _Facts:
    def __init__(self, search: Search) -> None:
        self._search, self._topic = search, search.unnamed_topic
        self._interest, self._edges = Interest(search), Edges(search)
        self._bm25 = search.keywords.bm25(search.question.terms)
        self._names_another = any(each.entity not in search.owners for each in search.mentions)
        self._found: dict[Hashable, Candidate] = {}

    def candidates(self) -> list[Candidate]:
        hits = self._hits()
        hops = list(Walk(self._search, self._interest, self._edges, hits).hops())
        settling = self._settling(hops)
        settled_by = max((self._search.authority(hop.fact) for hop in settling), default=None)

        def is_open(fact: Edge) -> bool:
            """What settles a question does so only against facts of no more authority."""
            return settled_by is None or self._search.authority(fact) > settled_by

        # Once a question is settled, mere likeness of meaning is no reason to add a constraint.
        for hop in hops:
            touched = self._interest.touched if is_open(hop.fact) else self._interest.worded
            self._add(hop.fact, self._features(hop)).constraint |= self._constrains(hop, touched)
        for claim in hits:
            self._add(claim, {"relation": self._interest.match.get(claim.relation, 0.0) / 2})
        unsettled = (hop for hop in hops if is_open(hop.fact))
        answers = [
            *settling,
            *filter(self._may_answer, unsettled),
            *filter(self._is_spelt_out, hops),
        ]
        relevant = {key for hop in answers for key in (*hop.start.route, key_of(hop.fact))}
        relevant |= {c.seq for c in self._match_own_words() if is_open(c)}
        listed = {key_of(fact): fact for fact in members(self._search, self._edges)}
        for fact in listed.values():
            self._add(fact, {"graph": 1.0, "relation": 1.0})
        relevant.update(listed)
        intent = float(self._search.question.intent is Intent.WHAT_IS)
        found = {key: e for key, e in self._found.items() if key in relevant or e.constraint}
        weigh_against_the_rest(self._search, found, hops)
        directness = Directness(self._search, self._interest, answers)
        for key, candidate in found.items():
            candidate.features["intent"] = intent
            if candidate.fact is not None and not (candidate.constraint or key in listed):
                candidate.owed = directness.owed(key, triple_of(candidate.fact)[1])
        return list(found.values())

    def _hits(self) -> list[ClaimRow]:
        search = self._search
        facts = search.catalog["kind"] == FACT
        found: list[Positions] = []
        for tier in search.tiers:
            among = (
                search.allowed & facts & (search.catalog.among("source", tier) if tier else True)
            )
            found += best(self._bm25, among, _MOST_HITS), search.probe.nearest(among)[:_MOST_HITS]
        if search.bars_any:
            found.append(best(self._bm25, facts & search.wanted & ~search.allowed, _MOST_BARRED))
        seqs = search.catalog["seq"][np.unique(np.concatenate(found))]
        return sorted(search.snapshot.db.claims.among("seq", seqs.tolist()))

    def _features(self, hop: Hop) -> dict[str, float]:
        # How well a relation fits counts for little far from any start.
        trust = min(1.0, 2 * hop.nearness)
        path = hop.sureness / max(len(self._topic), 1)
        return {"graph": hop.nearness, "relation": hop.match * trust, "path": path * trust}

    def _add(self, fact: Edge, features: dict[str, float]) -> Candidate:
        """A fact that is met twice keeps its better way."""
        seq = fact.seq if isinstance(fact, ClaimRow) else 0
        known = self._found.setdefault(key_of(fact), Candidate(seq, features, fact))
        if ranker.score(features) > ranker.score(known.features):
            known.features = features
        return known

    def _is_browsing(self, hop: Hop) -> bool:
        """Asked about in general, an entity gives all its facts."""
        start = hop.start
        # "Tell me about Ivo" is not about me.
        meant = start.weight == 1 and (start.named or not self._names_another)
        return meant and not start.route and self._interest.is_general(start.explained)

    def _constrains(self, hop: Hop, touched: Container[Term]) -> bool:
        relation = triple_of(hop.fact)[1]
        if hop.backward or not self._edges.is_constraint(relation, is_denial(hop.fact)):
            return False
        return self._is_browsing(hop) or (hop.start.asked and relation in touched)

    def _settling(self, hops: list[Hop]) -> list[Hop]:
        """The hops that leave nothing of a short question open, if any do."""
        if not 0 < len(self._topic) <= _SHORT or self._search.question.repeats_itself:
            return []
        whole = [
            hop
            for hop in hops
            if hop.asked and hop.nearness > _NEAR and self._interest.is_general(hop.explained)
        ]
        whole.sort(key=lambda hop: -hop.sureness)
        # One that is withheld settles nothing, and a weak match may be chance.
        surest = next((h.sureness for h in whole if self._search.gate.may_lead_on(h.fact)), 0)
        if surest < _SURE * len(self._topic):
            return []
        return [hop for hop in whole if hop.sureness >= _AS_GOOD * surest]

    def _is_spelt_out(self, hop: Hop) -> bool:
        """Whether the query names both ends: "do I like tea?" is answered by "dislikes tea" too."""
        search, (_, relation, value) = self._search, triple_of(hop.fact)
        own = not hop.start.named and not hop.start.route and search.question.first_person
        named = any(each.entity == value for each in search.mentions)
        return own and named and not hop.backward and relation not in NAMING

    def _may_answer(self, hop: Hop) -> bool:
        start = hop.start
        if self._is_browsing(hop):
            return triple_of(hop.fact)[1] not in NAMING
        if hop.asked and hop.nearness > _NEAR and (start.asked or start.named):
            return True
        # Part of the question is in words that no relation has, so any hop may be the one meant.
        within_reach = len(start.route) <= len(self._topic) - len(start.explained)
        return start.named and not hop.backward and hop.nearness > _NEAR and within_reach

    def _match_own_words(self) -> Iterator[ClaimRow]:
        """Adds how well each stated fact's own words match, and gives those that match well."""
        search, catalog = self._search, self._search.catalog
        claims = sorted(e.fact for e in self._found.values() if isinstance(e.fact, ClaimRow))
        positions = catalog.positions(np.array([claim.seq for claim in claims], np.int64))
        columns = (
            np.minimum(self._bm25[positions], 1),
            search.probe.similarity(positions),
            search.keywords.coverage(self._topic or search.topic, positions),
        )
        rows = zip(claims, np.stack(columns, axis=1).tolist(), strict=True)
        for claim, (text, similarity, covered) in rows:
            candidate = self._found[claim.seq]
            candidate.features |= {"text": text * _OWN_MATCH, "similarity": similarity * _OWN_MATCH}
            met = "graph" in candidate.features
            # The query names the very thing ("peanut sauce"), or one like it ("prawns").
            if met and self._topic and (covered or self._is_akin(similarity)):
                candidate.constraint |= self._edges.is_constraint(claim.relation, claim.negated)
            if self._matches(claim, met, similarity, covered):
                yield claim

    def _is_akin(self, similarity: float) -> bool:
        return similarity >= _AKIN and not any(each.proper for each in self._search.mentions)

    def _matches(self, fact: ClaimRow, met: bool, similarity: float, covered: float) -> bool:
        search = self._search
        if fact.relation in NAMING and met:
            return False
        own = met and search.question.first_person
        # A name in the query makes all that entity's facts similar to it, whatever they say.
        anonymous = not any(mention.proper for mention in search.mentions)
        may_be_meant = covered > 0 or (anonymous and not search.owners)
        return (
            covered >= _COVERED
            or (may_be_meant and self._interest.weigh(fact.relation, {}, covered > 0).asked)
            or (anonymous and similarity >= (_SIMILAR_IF_OWN if own else _SIMILAR))
        )
