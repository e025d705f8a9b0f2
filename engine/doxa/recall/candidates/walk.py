"""A walk of up to four hops from the entities that a query names, led by its words."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.vocabulary import SAME_AS, TYPE
from doxa.ontology.rules import Kind
from doxa.reasoning.inference.solver import Step, support
from doxa.recall.candidates.edges import Edges
from doxa.recall.query.interest import Interest
from doxa.recall.query.mentions import Mention
from doxa.recall.search import Search
from doxa.text.words import terms

Edge = ClaimRow | Step

_HOPS = 4
_BEAM = 8
_MOST_SEEDS = 6
# What a start weighs: a proper name, an ordinary word, and a part of a longer name.
_NAME, _WORD, _PART = 1.0, 0.5, 0.2
# The tenant's own entity, when the query does not say "I": if it names nobody, and if it does.
_IMPLIED, _BYSTANDER = 0.7, 0.3
# What is left of that weight after a hop that was asked about, any other, and one taken backward.
_ASKED_HOP, _OTHER_HOP, _BACKWARD = 0.85, 0.7, 0.5
_FAINTEST = 0.15


@dataclass(frozen=True)
class Visit:
    """An entity that the walk has reached."""

    entity: Term
    weight: float
    named: bool
    """Whether the walk began at an entity other than the tenant's own."""
    explained: Mapping[str, float]
    """The query's terms that the way here accounts for, each with how surely."""
    route: tuple[Hashable, ...] = ()
    """The keys of the facts on the way."""
    asked: bool = True
    """Whether every one of those was asked about."""


@dataclass(frozen=True)
class Hop:
    """A fact, as met from one of its ends."""

    start: Visit
    fact: Edge
    backward: bool
    match: float
    """How like its relation is to what the way here left of the query."""
    asked: bool
    explained: Mapping[str, float]

    @property
    def nearness(self) -> float:
        return self.start.weight * (_BACKWARD if self.backward else 1)

    @property
    def sureness(self) -> float:
        """How many of the query's terms are accounted for by now, each counted by how surely."""
        return sum(self.explained.values())

    @property
    def onward(self) -> Visit:
        start, (subject, _, value) = self.start, triple_of(self.fact)
        return Visit(
            subject if self.backward else value,
            self.nearness * (_ASKED_HOP if self.asked else _OTHER_HOP),
            start.named,
            self.explained,
            (*start.route, key_of(self.fact)),
            start.asked and self.asked,
        )


def key_of(fact: Edge) -> Hashable:
    return fact.key if isinstance(fact, Step) else fact.seq


def triple_of(fact: Edge) -> Triple:
    return fact.triple if isinstance(fact, Step) else (fact.subject, fact.relation, fact.value)


def is_denial(fact: Edge) -> bool:
    return fact.predicate.negated if isinstance(fact, Step) else fact.negated


class Walk:
    def __init__(
        self, search: Search, interest: Interest, edges: Edges, hits: Sequence[ClaimRow]
    ) -> None:
        """`hits` match the query's words. They are followed however large their entity is."""
        self._search, self._interest, self._edges, self._hits = search, interest, edges, hits
        self._reached: dict[Term, float] = {}
        topic = set(search.unnamed_topic)
        self._words = {
            mention.entity: dict.fromkeys(topic.intersection(terms(mention.span.key)), 1.0)
            for mention in search.mentions
        }
        """The terms of the topic that are the names of entities, as in "do I like jazz?"."""

    def hops(self) -> Iterator[Hop]:
        frontier = self._seeds()
        for left in reversed(range(_HOPS)):
            self._reached.update((visit.entity, visit.weight) for visit in frontier)
            hops = [hop for visit in frontier for hop in self._from(visit)]
            yield from hops
            frontier = self._beam(hops) if left else []

    def _seeds(self) -> list[Visit]:
        search = self._search
        weights: dict[Term, float] = {}
        for mention in search.mentions:
            weights[mention.entity] = max(weights.get(mention.entity, 0), self._weight(mention))
        strongest = max(weights.values(), default=_NAME)
        ranked = sorted(weights, key=lambda entity: -weights[entity])[:_MOST_SEEDS]
        seeds = {entity: weights[entity] / strongest for entity in ranked}
        implied = _BYSTANDER if seeds and strongest == _NAME else _IMPLIED
        for owner in search.owners:
            seeds.setdefault(owner, _NAME if search.question.first_person else implied)
        own = {alias for owner in search.owners for alias in self._aliases(owner)}
        return [
            Visit(alias, weight, entity not in own, self._words.get(entity, {}))
            for entity, weight in seeds.items()
            for alias in self._aliases(entity)
        ]

    def _weight(self, mention: Mention) -> float:
        if any(mention.span.is_within(other.span) for other in self._search.mentions):
            return _PART
        return _NAME if mention.proper else _WORD

    def _aliases(self, entity: Term) -> list[Term]:
        """Those that the caller may see."""
        world = self._search.world
        identity = world.identity
        return [
            alias
            for alias in identity.aliases(entity)
            if all(map(world.shows, identity.alias_claims(entity, alias)))
        ]

    def _from(self, visit: Visit) -> Iterator[Hop]:
        entity, edges, interest = visit.entity, self._edges, self._interest
        browsing = not visit.route and interest.is_general(visit.explained)
        likely = interest.relations if browsing else interest.likely
        forward = edges.leaving(entity, likely if visit.route or not visit.named else interest.top)
        forward += (hit for hit in self._hits if hit.subject == entity)
        if visit.asked:
            forward += edges.constraints(entity, likely if browsing else interest.touched)
        entailed = list(edges.entailed(entity, [*interest.likely, *interest.touched]))
        backward = [hit for hit in self._hits if hit.value == entity and not visit.route]
        # A second hop backward is for "who else works where I work?".
        if not visit.route or (len(visit.route) == 1 and not visit.named):
            backward += edges.arriving(entity, likely)
        # "Ada is married to Noor" adds nothing to the entailed "Noor is married to Ada".
        mirrored = {claims[0] for step in entailed if len(claims := support([step])) == 1}
        facts: list[Edge] = [*dict.fromkeys(forward), *entailed]
        for fact in facts:
            yield from self._hop(visit, fact, backward=False)
        for claim in dict.fromkeys(backward):
            if claim not in mirrored:
                yield from self._hop(visit, claim, backward=True)
        if visit.named and not visit.route:
            # "What depends on redis?" includes what does so through something else.
            for step in edges.entailed(None, list(interest.likely), entity):
                if step.rule is not None and step.rule.kind is Kind.TRANSITIVITY:
                    yield from self._hop(visit, step, backward=True)

    def _hop(self, visit: Visit, fact: Edge, backward: bool) -> Iterator[Hop]:
        subject, relation, value = triple_of(fact)
        if relation != SAME_AS and key_of(fact) not in visit.route:
            match, asked, fresh = self._interest.weigh(relation, visit.explained, visit.named)
            far_end = self._words.get(subject if backward else value, {})
            yield Hop(visit, fact, backward, match, asked, {**fresh, **far_end, **visit.explained})

    def _beam(self, hops: list[Hop]) -> list[Visit]:
        """The most promising entities to go on from. What is withheld leads nowhere."""
        chosen: dict[Term, Visit] = {}
        for hop in sorted(filter(_may_lead_on, hops), key=_promise, reverse=True)[: 4 * _BEAM]:
            visit = hop.onward
            new = visit.entity not in chosen and visit.weight > self._reached.get(visit.entity, 0)
            if new and visit.weight > _FAINTEST and self._search.gate.may_lead_on(hop.fact):
                chosen |= {a: replace(visit, entity=a) for a in self._aliases(visit.entity)}
            if len(chosen) >= _BEAM:
                break
        return list(chosen.values())


def _may_lead_on(hop: Hop) -> bool:
    """From a named entity, any fact may be the link. From the owner, who has many, not so."""
    _, relation, value = triple_of(hop.fact)
    if is_denial(hop.fact) or relation == TYPE or isinstance(value, Literal):
        return False
    return (hop.asked and hop.start.asked) or (hop.start.named and not hop.backward)


def _promise(hop: Hop) -> float:
    return hop.nearness * (1 + hop.match + hop.sureness)
