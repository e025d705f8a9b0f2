"""Weighs a conflict by its cores: the sets of stated facts that clash, and have none to spare.

Only as many are found as the verdicts need. One wrong claim against ten thousand right ones takes
one core. A tie takes all, from a hitting-set tree (Reiter, 1987) that is cut short if it is vast.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.time import Instant
from doxa.ontology.rules import predicate_of
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.conflicts import Breach, Breaches
from doxa.reasoning.closure.proofs import Proofs
from doxa.reasoning.closure.tables import Entry, batch_of
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Clash, Step, in_order
from doxa.reasoning.rivalry.identity import Admits
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.weighing import Objection, Weighing

Facts = frozenset[Entry]

# With no more facts than this, every core is found.
_FEW = 12
# Otherwise the search for more ends when this many tries in a row have involved no further fact.
_MOST_IDLE = 48


class Core(NamedTuple):
    facts: Facts
    clash: Clash
    """Its leaves have no claims yet."""


class Verdict(NamedTuple):
    """On a claim that states a fact of some core."""

    clash: Clash
    objection: Objection | None


def entry_of(claim: ClaimRow) -> Entry:
    return predicate_of(claim.relation, claim.value, claim.negated), (claim.subject, claim.value)


def standing_claims(timeline: Timeline, at: Instant, fact: Entry) -> Iterator[ClaimRow]:
    """Those that state a fact."""
    predicate, pair = fact
    for claim in timeline.finder.find(predicate.relation, *pair):
        if claim.negated == predicate.negated and timeline.stands(claim, at):
            yield claim


class _WeighingByCores(Weighing):
    def __init__(self, timeline: Timeline, at: Instant, cores: dict[Entry, list[Core]]) -> None:
        super().__init__(timeline, at)
        self._cores = cores
        self._clashes: dict[int, Clash | None] = {}

    def any_clash(self, claim: ClaimRow) -> Clash | None:
        if claim.seq not in self._clashes:
            self._clashes[claim.seq] = self._search(claim, lambda other: True)
        return self._clashes[claim.seq]

    def _search(self, claim: ClaimRow, admits: Admits) -> Clash | None:
        own = entry_of(claim)
        for core in self._cores.get(own, ()):
            cited = {own: claim}
            for fact in sorted(core.facts - {own}, key=str):
                claims = filter(admits, standing_claims(self._timeline, self._at, fact))
                if (other := next(claims, None)) is None:
                    break
                cited[fact] = other
            else:
                return _citing(core.clash, cited)
        return None


class Cores:
    """`stated` are a conflict's facts, `program` its rules, and `whole` the closure it is in."""

    def __init__(
        self,
        whole: Closure,
        program: Program,
        stated: Iterable[Entry],
        timeline: Timeline,
        at: Instant,
    ) -> None:
        self._timeline, self._at = timeline, at
        self._empty = Closure(program, whole.most)
        self._rest = self._empty.copy()
        """Of the stated facts, less those that are `_out`."""
        self._out: Facts = frozenset()
        # Sorted, so that the verdicts do not depend on how the whole came about.
        self._stated = sorted(stated, key=str)
        self._rest.add(batch_of(self._stated))
        within = timeline.finder.lies_within
        self._breaches = Breaches(self._rest, within, whole)
        self._trial = Breaches(self._empty, within, whole)
        self._cores: dict[Facts, Core] = {}
        self._within: dict[Facts, Core | None] = {}
        self._by_fact: dict[Entry, list[Core]] = {}

    def verdicts(self) -> dict[Entry, dict[int, Verdict]]:
        """By fact, and then by the `seq` of each of its claims."""
        explored = None
        while True:
            known, verdicts = len(self._cores), self._weigh()
            self._leave_out(_lost(verdicts, lambda objection: True))
            self._gather()
            beaten = _lost(verdicts, lambda objection: not objection.tied)
            if len(self._cores) == known and explored != beaten:
                self._explore(explored := beaten)
            if len(self._cores) == known:
                return verdicts

    def _weigh(self) -> dict[Entry, dict[int, Verdict]]:
        weighing = _WeighingByCores(self._timeline, self._at, self._by_fact)
        return {
            fact: {
                claim.seq: Verdict(clash, weighing.objection(claim))
                for claim in standing_claims(self._timeline, self._at, fact)
                if (clash := weighing.any_clash(claim))
            }
            for fact in self._by_fact
        }

    def _gather(self) -> None:
        """Finds cores among the facts now in, taking out the weakest of each until none is left."""
        for breach in sorted(self._breaches.find(), key=self._breaches.rank):
            while self._breaches.holds(breach) and (core := self._core(breach)):
                self._leave_out(self._out | {min(sorted(core.facts, key=str), key=self._strength)})

    def _strength(self, fact: Entry) -> tuple[bool, float, int]:
        authority = self._timeline.authority
        claims = standing_claims(self._timeline, self._at, fact)
        return max((authority.is_approved(c), authority.of(c), -c.said_at) for c in claims)

    def _explore(self, beaten: Facts) -> None:
        self._leave_out(beaten)
        targets: list[Breach | None] = [*sorted(self._breaches.find(), key=self._breaches.rank)]
        is_small = len(self._stated) <= _FEW
        # A breach is known by its names, which change as aliases are left out.
        if targets and (is_small or self._rest.names):
            targets = [None]
        idle = 0
        for target in targets:
            queue, seen, sound = deque([beaten]), set[Facts](), list[Facts]()
            while queue and (is_small or idle < _MOST_IDLE):
                if any(map((out := queue.popleft()).issuperset, sound)):
                    continue
                involved = len(self._by_fact)
                if core := self._core_without(out, target):
                    wider = [out | {fact} for fact in sorted(core.facts, key=str)]
                    queue += (each for each in wider if each not in seen)
                    seen.update(wider)
                else:
                    sound.append(out)
                idle = idle + 1 if len(self._by_fact) == involved else 0

    def _core_without(self, out: Facts, target: Breach | None) -> Core | None:
        """One that causes a breach, or any breach."""
        known = (core for core in self._cores.values() if out.isdisjoint(core.facts))
        if target is None and (core := next(known, None)):
            return core
        self._leave_out(out)
        breaches = (
            self._breaches.find() if target is None else filter(self._breaches.holds, [target])
        )
        return next(filter(None, map(self._core, breaches)), None)

    def _core(self, breach: Breach) -> Core | None:
        """One among the premises of a breach, unless the axioms alone cause that."""
        premises = _leaves(self._breaches.clash(breach, Proofs(self._rest)))
        if premises not in self._within:
            core = self._tried(premises)
            for fact in sorted(premises, key=str) if len(premises) > 1 else ():
                if core and fact in core.facts:
                    core = self._tried(core.facts - {fact}) or core
            if core and self._cores.setdefault(core.facts, core) is core:
                for fact in sorted(core.facts, key=str):
                    self._by_fact.setdefault(fact, []).append(core)
            self._within[premises] = core
        return self._within[premises]

    def _tried(self, facts: Facts) -> Core | None:
        """A clash of these facts by themselves, with those of them that it uses."""
        empty = self._empty
        with empty.supposing(empty.program, batch_of(sorted(facts, key=str))) as added:
            breach = self._trial.nearest(added)
            clash = self._trial.clash(breach, Proofs(empty), added) if breach else None
        return Core(used, clash) if clash and (used := _leaves(clash)) else None

    def _leave_out(self, out: Facts) -> None:
        self._rest.remove(batch_of(sorted(out - self._out, key=str)))
        self._rest.add(batch_of(sorted(self._out - out, key=str)))
        self._out = out


def _lost(verdicts: dict[Entry, dict[int, Verdict]], counts: Callable[[Objection], bool]) -> Facts:
    """The facts of which every claim meets such an objection."""
    return frozenset(
        fact
        for fact, claims in verdicts.items()
        if all(each.objection and counts(each.objection) for each in claims.values())
    )


def _leaves(clash: Clash) -> Facts:
    steps = in_order(clash.premises)
    return frozenset((s.predicate, (s.subject, s.value)) for s in steps if s.rule is None)


def _citing(clash: Clash, claims: dict[Entry, ClaimRow]) -> Clash:
    """The same proof, with a claim at each leaf."""
    cited: dict[Step, Step] = {}
    for step in in_order(clash.premises):
        if step.rule is None:
            cited[step] = Step.stated(claims[step.predicate, (step.subject, step.value)])
        else:
            cited[step] = replace(step, premises=tuple(cited[each] for each in step.premises))
    return Clash(clash.axiom, tuple(cited[each] for each in clash.premises))
