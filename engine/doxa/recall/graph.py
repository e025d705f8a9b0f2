"""Candidates among facts: a walk from the entities that a query names, then words and vectors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from doxa.model.enums import Intent, MemoryType
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import DOXA, LABEL, SAME_AS, SKOS, TYPE
from doxa.reasoning.listing import entailments
from doxa.reasoning.solver import Step
from doxa.reasoning.world import World
from doxa.recall.catalog import FACT, best
from doxa.recall.search import Candidate, Search
from doxa.recall.wording import Likeness, relation_likeness

_HOPS = 4
_BEAM = 5
_MOST_SEEDS = 6
_SMALL_ENTITY = 40
_PER_SLOT = 12
_BY_KEYWORD = 30
_PER_HOP = 0.8
_BACKWARD = 0.5
# A relation is asked about if its likeness is this much, and a constraint at a lower bar.
_ASKED, _TOUCHED = 0.33, 0.17
_SIMILAR, _COVERED = 0.45, 0.45
_UNLIKE = Likeness({}, 0.0)
_NAMING = (LABEL, SKOS + "prefLabel", SKOS + "altLabel")


@dataclass(frozen=True)
class _Visit:
    """An entity that the walk has reached."""

    entity: Term
    weight: float
    named: bool
    """Whether the walk began at an entity other than the tenant's own."""
    explained: tuple[tuple[str, float], ...] = ()
    """The query's terms that the relations on the way account for."""
    hops: int = 0
    asked: bool = True
    """Whether every relation on the way was asked about."""


def fact_candidates(search: Search, world: World) -> list[Candidate]:
    if MemoryType.FACT not in search.request.types or search.catalog.size == search.catalog.texts:
        return []
    return _Walk(search, world).candidates()


class _Walk:
    def __init__(self, search: Search, world: World) -> None:
        self._search, self._world = search, world
        self._ledger = search.snapshot.ledger
        self._schema = search.snapshot.setup.schema
        self._likeness = relation_likeness(search)
        self._values = {relation: each.value for relation, each in self._likeness.items()}
        self._found: dict[object, Candidate] = {}
        self._relevant: set[object] = set()
        self._visited: set[Term] = set()

    def candidates(self) -> list[Candidate]:
        hits = self._direct_hits()
        frontier = self._seeds(hits)
        for _ in range(_HOPS):
            self._visited.update(visit.entity for visit in frontier)
            reached = [each for visit in frontier for each in self._expand(visit)]
            frontier = self._beam(reached)
        for claim in hits:
            self._add(claim, {"relation": self._values.get(claim.relation, 0)}, relevant=False)
        self._add_own_match()
        return [candidate for key, candidate in self._found.items() if key in self._relevant]

    def _direct_hits(self) -> list[ClaimRow]:
        search = self._search
        facts = search.catalog["kind"] == FACT
        self._bm25 = search.keywords.bm25(search.question.terms)
        found = [
            best(self._bm25, search.allowed & facts, _BY_KEYWORD),
            search.nearest(search.allowed & facts)[:_BY_KEYWORD],
        ]
        if search.allowed is not search.wanted:
            found.append(best(self._bm25, facts & ~search.allowed, 5))
        return self._ledger.among("seq", search.catalog["seq"][np.concatenate(found)].tolist())

    def _seeds(self, hits: list[ClaimRow]) -> list[_Visit]:
        search, question = self._search, self._search.question
        weights: dict[Term, float] = {}
        for entity, span in search.mentions:
            text = question.text[span.start : span.end]
            inside = any(
                other.start <= span.start and span.end <= other.end and other != span
                for _, other in search.mentions
            )
            common = text.islower() and not question.text.islower()
            weight = 0.2 if inside else 0.5 if common and " " not in text else 1.0
            weights[entity] = max(weights.get(entity, 0), weight)
        if weights:
            strongest = max(weights.values())
            weights = {entity: weight / strongest for entity, weight in weights.items()}
        keys = {span.key for span in question.spans}
        for claim in hits:
            if claim.relation in _NAMING and getattr(claim.value, "lexical", "").casefold() in keys:
                weights[claim.subject] = 1.0
        for owner in search.owners:
            weights.setdefault(owner, 1.0 if question.first_person else 0.3 if weights else 0.7)
        ranked = sorted(weights.items(), key=lambda item: -item[1])[:_MOST_SEEDS]
        aliases = self._world.docket.identity.aliases
        own = {alias for owner in search.owners for alias in aliases(owner)}
        return [
            _Visit(alias, weight, named=entity not in own)
            for entity, weight in ranked
            for alias in self._names_of(entity)
        ]

    def _names_of(self, entity: Term) -> list[Term]:
        """Aliases that the caller may see."""
        identity, shows = self._world.docket.identity, self._world.shows
        return [
            a for a in identity.aliases(entity) if all(map(shows, identity.alias_claims(entity, a)))
        ]

    def _expand(self, visit: _Visit) -> Iterator[tuple[_Visit, ClaimRow]]:
        for claim, backward in self._edges(visit):
            onward = self._consider(visit, claim, claim.relation, backward)
            target = claim.subject if backward else claim.value
            leads_on = not (claim.negated or isinstance(target, Literal) or claim.relation == TYPE)
            if leads_on and target not in self._visited and (onward.asked or not backward):
                yield replace(onward, entity=target), claim
        if visit.hops == 0:
            for predicate in self._world.program.deriving:
                if (
                    self._values.get(predicate.relation, 0) >= _ASKED
                    and predicate in self._world.program.named
                ):
                    steps = entailments(self._world, predicate, visit.entity)
                    for step in [each for each in steps if each.claim is None][:_PER_SLOT]:
                        self._consider(visit, step, predicate.relation, False)

    def _edges(self, visit: _Visit) -> Iterator[tuple[ClaimRow, bool]]:
        """All of a small entity's claims, and the latest of a large one's on each likely relation."""
        select, entity = self._ledger.select, visit.entity
        claims = select(f"WHERE subject = ? LIMIT {_SMALL_ENTITY}", entity)
        likely = sorted(self._values, key=lambda relation: -self._values[relation])
        likely = [r for r in likely[:4] if self._values[r] >= _TOUCHED]
        if len(claims) == _SMALL_ENTITY:
            slots = dict.fromkeys(likely, _PER_SLOT + self._search.request.k)
            slots |= {r: 200 for r in self._values if visit.hops == 0 and self._is_constraint(r)}
            claims = claims[:_PER_SLOT] if visit.named or not self._search.unnamed_topic else []
            for relation, limit in slots.items():
                latest = f"WHERE subject = ? AND relation = ? ORDER BY start DESC LIMIT {limit}"
                claims += select(latest, entity, relation)
                claims += self._standing(entity, relation)
        yield from ((claim, False) for claim in claims if claim.relation != SAME_AS)
        if visit.hops == 0 and visit.named and not self._search.unnamed_topic:
            likely = list(self._values)[:20]
        for relation in likely if visit.hops == 0 else ():
            found = self._ledger.claims(relation, None, entity, _PER_SLOT)
            yield from ((claim, True) for claim in found if relation != SAME_AS)

    def _standing(self, entity: Term, relation: Term) -> list[ClaimRow]:
        """The value that holds, however many later ones are held or still to come."""
        if not self._schema.traits(relation).functional:
            return []
        world = self._search.snapshot.world(self._world.at, focus=self._world.at + 1)
        contest = world.docket.contests(entity, relation, entity)[0][0]
        return [entry.claim for entry in world.timeline.live(contest, world.at)[:2]]

    def _consider(
        self, visit: _Visit, fact: ClaimRow | Step, relation: Term, backward: bool
    ) -> _Visit:
        search, likeness = self._search, self._likeness.get(relation, _UNLIKE)
        explained = dict(visit.explained)
        fresh = {term: weight for term, weight in likeness.shared.items() if term not in explained}
        value = Likeness(fresh, likeness.similarity).value
        explained |= fresh
        asked = value >= _ASKED or 1.0 in fresh.values()
        near = visit.weight * (_BACKWARD if backward else 1)
        topic = search.unnamed_topic
        features = {
            "graph": near,
            "relation": value * min(1.0, 2 * near),
            "path": sum(explained.values()) / len(topic) * min(1.0, 2 * near) if topic else 0.0,
        }
        # Asked about in general, an entity gives all its facts. A long question may need any hop.
        browsing = visit.hops == 0 and visit.weight == 1 and not topic
        on_the_way = (
            visit.named and near > 0.2 and not backward and visit.hops < max(1, len(topic) - 1)
        )
        touched = visit.hops == 0 and not backward and (value >= _TOUCHED or browsing)
        constraint = touched and self._is_constraint(relation, getattr(fact, "negated", False))
        relevant = (asked and (visit.asked or visit.named) and near > 0.2) or browsing or on_the_way
        self._add(fact, features, relevant or constraint, constraint)
        weight = near * _PER_HOP * (1 if asked else 0.85)
        return _Visit(
            visit.entity,
            weight,
            visit.named,
            tuple(explained.items()),
            visit.hops + 1,
            visit.asked and asked,
        )

    def _beam(self, reached: list[tuple[_Visit, ClaimRow]]) -> list[_Visit]:
        """Only what is believed leads anywhere."""

        def promise(visit: _Visit) -> float:
            return visit.weight * (1 + sum(weight for _, weight in visit.explained))

        chosen: dict[Term, _Visit] = {}
        for visit, claim in sorted(reached, key=lambda each: -promise(each[0]))[: 4 * _BEAM]:
            worthwhile = visit.weight > 0.15 and (visit.asked or visit.named)
            if (
                len(chosen) < _BEAM
                and worthwhile
                and visit.entity not in chosen
                and self._world.shows(claim)
            ):
                for alias in self._names_of(visit.entity):
                    chosen[alias] = replace(visit, entity=alias)
        return list(chosen.values())

    def _is_constraint(self, relation: Term, negated: bool = False) -> bool:
        graph = self._schema.graph
        denial = negated and graph.flag(relation, DOXA + "constraintIfDenied")
        return denial or graph.flag(relation, DOXA + "constraint")

    def _add(
        self,
        fact: ClaimRow | Step,
        features: dict[str, float],
        relevant: bool,
        constraint: bool = False,
    ) -> None:
        key, seq = (fact.key, 0) if isinstance(fact, Step) else (fact.seq, fact.seq)
        known = self._found.setdefault(key, Candidate(seq, features, fact))
        if sum(features.values()) > sum(known.features.values()):
            known.features = features
        known.constraint |= constraint
        if relevant:
            self._relevant.add(key)

    def _add_own_match(self) -> None:
        """Adds how well each fact's own words match, which may make it relevant after all."""
        search, catalog = self._search, self._search.catalog
        stated = sorted(key for key in self._found if isinstance(key, int))
        positions = catalog.positions(np.array(stated, np.int64))
        similarity, _ = search.similarity(positions)
        owner = search.snapshot.access.owner.casefold()
        topic = [term for term in search.question.terms if not owner.startswith(term)]
        coverage = search.keywords.coverage(topic, positions)
        anonymous = not search.mentions
        intent = 1.0 if search.question.intent is Intent.WHAT_IS else 0.0
        columns = (catalog["seq"][positions], self._bm25[positions], similarity, coverage)
        for seq, text, alike, covered in zip(*(column.tolist() for column in columns), strict=True):
            candidate = self._found[seq]
            walked = candidate.features.get("graph", 0) > 0
            candidate.features |= {
                "text": min(text, 1.0) / 2,
                "similarity": alike / 2,
                "intent": intent,
            }
            asked = candidate.features["relation"] >= _ASKED
            by_meaning = anonymous and alike >= (_SIMILAR - 0.15 if walked else _SIMILAR)
            if (
                covered >= _COVERED
                or by_meaning
                or (asked and (covered > 0 or (anonymous and not search.owners)))
            ):
                self._relevant.add(seq)
