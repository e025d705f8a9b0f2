"""The verdicts on the claims that clash in a closure, kept up to date with it."""

from __future__ import annotations

from doxa.model.rows import ClaimRow
from doxa.model.time import Instant
from doxa.ontology.rules import Limit
from doxa.reasoning.closure.clauses import STANDS_FOR, Clause, is_about_identity
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.conflicts import Breaches, Conflict, Excess
from doxa.reasoning.closure.cores import Cores, Verdict, entry_of
from doxa.reasoning.closure.tables import Batch, Entry, batch_of, entries
from doxa.reasoning.inference.program import Program
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.weighing import Objection


class Objections:
    """`closure` is that of the claims that stand. Only the conflicts that change are weighed."""

    def __init__(self, closure: Closure) -> None:
        self._closure = closure
        self._conflicts: dict[Entry, Conflict] = {}
        self._verdicts: dict[Entry, dict[int, Verdict]] = {}
        self._whole = closure.program
        self._programs: dict[tuple[frozenset[Clause], frozenset[Limit]], Program] = {}

    def verdict(self, claim: ClaimRow) -> Verdict | None:
        return self._verdicts.get(entry_of(claim), {}).get(claim.seq) if self._verdicts else None

    def to(self, claim: ClaimRow) -> Objection | None:
        return verdict.objection if (verdict := self.verdict(claim)) else None

    def update(
        self, timeline: Timeline, at: Instant, changed: Batch | None, restated: list[Entry]
    ) -> list[Entry]:
        """Gives the facts whose claims may have other verdicts than they had.

        `changed` came or went, or is None if anything may have. `restated` have other claims.
        """
        closure, known = self._closure, self._conflicts
        if not (known or closure.program.risky):
            return []
        among = None
        if changed is not None:
            stated = ((closure.clauses.stated(predicate), pair) for predicate, pair in restated)
            among = batch_of((*stated, *entries(changed)))
        breaches = Breaches(closure, timeline.finder.lies_within)
        found, affected = dict.fromkeys(breaches.find(among)), list[Entry]()
        for conflict in self._touched(among) if known else ():
            found |= dict.fromkeys(conflict.breaches if among else ())
            affected += (fact for fact in conflict.stated if self._verdicts.pop(fact, None))
            for fact in conflict.facts:
                del known[fact]
        grown = [breaches.conflict(breach, known) for breach in found if breaches.holds(breach)]
        for conflict in dict.fromkeys(
            known[next(iter(each.facts))] for each in grown if each.facts
        ):
            affected += (fact for fact in conflict.stated if self._verdicts.pop(fact, None))
            cores = Cores(closure, self._program(conflict), conflict.stated, timeline, at)
            self._verdicts |= (verdicts := cores.verdicts())
            affected += verdicts
        return affected

    def _touched(self, changed: Batch | None) -> list[Conflict]:
        known = self._conflicts
        if changed is None or STANDS_FOR in changed:
            return list(dict.fromkeys(known.values()))
        # A new fact can be one more way to an old one.
        firings = self._closure.consequences(changed)
        following = ((clause.head.predicate, pair) for clause, pairs in firings for pair in pairs)
        return list(dict.fromkeys(known[f] for f in (*entries(changed), *following) if f in known))

    def _program(self, conflict: Conflict) -> Program:
        """With only the rules and limits that take part in a conflict."""
        whole, clauses = self._closure.program, self._closure.clauses
        if whole is not self._whole:
            self._whole, self._programs = whole, {}
        limits = frozenset(each.limit for each in conflict.breaches if isinstance(each, Excess))
        if (key := (frozenset(conflict.clauses), limits)) not in self._programs:
            self._programs[key] = whole.narrowed(
                lambda rule: clauses.stem_from(rule, key[0]) or is_about_identity(rule), limits
            )
        return self._programs[key]
