"""The claims that a closure's clashes keep from being believed, kept up to date with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from doxa.model.rows import ClaimRow
from doxa.model.time import Instant
from doxa.ontology.rules import Limit, Predicate, predicate_of
from doxa.reasoning.closure.clauses import STANDS_FOR, Clause, is_about_identity
from doxa.reasoning.closure.closure import Closure, closure_of
from doxa.reasoning.closure.conflicts import Breach, Breaches, Conflict, Excess
from doxa.reasoning.closure.proofs import Proofs
from doxa.reasoning.closure.tables import Batch, Entry, Pair, batch_of, entries
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Step, support
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.weighing import Objection, Weighing


def entry_of(claim: ClaimRow) -> Entry:
    return predicate_of(claim.relation, claim.value, claim.negated), (claim.subject, claim.value)


def standing_claims(timeline: Timeline, at: Instant, fact: Entry) -> Iterator[ClaimRow]:
    """Those that state a fact."""
    predicate, pair = fact
    for claim in timeline.finder.find(predicate.relation, *pair):
        if claim.negated == predicate.negated and timeline.stands(claim, at):
            yield claim


class Objections:
    """`closure` is that of the claims that stand. Only the conflicts that change are weighed."""

    def __init__(self, closure: Closure) -> None:
        self._closure = closure
        self._conflicts: dict[Entry, Conflict] = {}
        self._by_fact: dict[Entry, dict[int, Objection]] = {}
        self._programs: dict[tuple[frozenset[Clause], frozenset[Limit]], Program] = {}

    def to(self, claim: ClaimRow) -> Objection | None:
        return self._by_fact.get(entry_of(claim), {}).get(claim.seq) if self._by_fact else None

    def conflict_of(self, claim: ClaimRow) -> Conflict | None:
        predicate, pair = entry_of(claim)
        return self._conflicts.get((self._closure.clauses.stated(predicate), pair))

    def weighing(self, conflict: Conflict, timeline: Timeline, at: Instant) -> Weighing:
        same = Breaches(self._closure, timeline.finder.lies_within).sameness.same
        return Weighing(timeline, at, self._program(conflict), among=conflict.stated, same=same)

    def update(
        self, timeline: Timeline, at: Instant, changed: Batch | None, restated: Iterable[Entry] = ()
    ) -> list[Entry]:
        """Gives the facts whose claims may be objected to otherwise than they were.

        `changed` came or went, or is None if anything may have. `restated` have other claims.
        """
        closure, known = self._closure, self._conflicts
        if not (known or closure.program.risky):
            return []
        if changed is None:
            self._programs.clear()
        breaches = Breaches(closure, timeline.finder.lies_within)
        restated = [(closure.clauses.stated(predicate), pair) for predicate, pair in restated]
        among = None if changed is None else batch_of((*restated, *entries(changed)))
        found, affected = dict.fromkeys(breaches.find(among)), list[Entry]()
        for conflict in self._touched(changed, restated) if known else ():
            found |= dict.fromkeys(conflict.breaches if changed is not None else ())
            affected += (fact for fact in conflict.stated if self._by_fact.pop(fact, None))
            for fact in conflict.facts:
                del known[fact]
        grown = [breaches.conflict(breach, known) for breach in found if breaches.holds(breach)]
        for conflict in dict.fromkeys(
            known[next(iter(each.facts))] for each in grown if each.facts
        ):
            affected += (fact for fact in conflict.stated if self._by_fact.pop(fact, None))
            for claim, objection in self._weigh(conflict, timeline, at):
                self._by_fact.setdefault(entry_of(claim), {})[claim.seq] = objection
                affected.append(entry_of(claim))
        return affected

    def _touched(self, changed: Batch | None, restated: Iterable[Entry]) -> list[Conflict]:
        closure, known = self._closure, self._conflicts
        if changed is None or STANDS_FOR in changed:
            return list(dict.fromkeys(known.values()))
        facts = [*restated, *entries(changed)]
        # A new fact can be one more way to an old one.
        facts += (
            (c.head.predicate, p) for c, pairs in closure.consequences(changed) for p in pairs
        )
        return list(dict.fromkeys(known[fact] for fact in facts if fact in known))

    def _program(self, conflict: Conflict) -> Program:
        closure = self._closure
        limits = frozenset(each.limit for each in conflict.breaches if isinstance(each, Excess))
        if (key := (frozenset(conflict.clauses), limits)) not in self._programs:
            used = partial(closure.clauses.stem_from, clauses=conflict.clauses)
            narrowed = closure.program.narrowed(lambda r: used(r) or is_about_identity(r), limits)
            self._programs[key] = narrowed
        return self._programs[key]

    def _weigh(
        self, conflict: Conflict, timeline: Timeline, at: Instant
    ) -> Iterator[tuple[ClaimRow, Objection]]:
        """Takes out a sure loser of each clash in turn. Only what then still clashes is in doubt.

        So one wrong claim against ten thousand right ones costs one search.
        """
        weighing, weight = self.weighing(conflict, timeline, at), timeline.authority.of
        claims = partial(standing_claims, timeline, at)
        rest = closure_of(self._program(conflict), conflict.stated, self._closure.most)
        breaches, suspects = Breaches(rest, timeline.finder.lies_within), list[Entry]()

        def stated(predicate: Predicate, pair: Pair) -> Step:
            return Step.stated(next(claims((predicate, pair))))

        def loser(breach: Breach) -> Entry | None:
            premises = support(breaches.clash(breach, Proofs(rest, stated)).premises)
            premises.sort(key=lambda claim: (weight(claim), -claim.said_at))
            lost = (f for f in map(entry_of, premises) if all(map(is_beaten, claims(f))))
            return next(lost, None)

        def is_beaten(claim: ClaimRow) -> bool:
            return bool(weighing.any_clash(claim) and weighing.loses(claim, with_ties=False))

        for breach in list(breaches.find()):
            while breaches.holds(breach) and (fact := loser(breach)):
                rest.remove(batch_of([fact]))
                suspects.append(fact)
        left: dict[Entry, Conflict] = {}
        for breach in list(breaches.find()):
            breaches.conflict(breach, left)
        suspects += (fact for each in dict.fromkeys(left.values()) for fact in each.stated)
        for claim in (claim for fact in suspects for claim in claims(fact)):
            if objection := weighing.objection(claim):
                yield claim, objection
