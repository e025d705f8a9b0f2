"""Finds the broken constraints in a closure, and gathers the facts that lead to each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from doxa.model.terms import Term, is_blank
from doxa.model.vocabulary import TYPE
from doxa.ontology.rules import IDENTITY, Limit, Predicate, Role
from doxa.reasoning.closure.clauses import STANDS_FOR, Clause, as_declared
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.proofs import Proofs
from doxa.reasoning.closure.tables import STATED, SUBJECT, VALUE, Batch, Entry, Pair
from doxa.reasoning.inference.clashes import Sameness, are_apart
from doxa.reasoning.inference.solver import Clash

Within = Callable[[Term, Term, Role], bool]


class Excess(NamedTuple):
    """An entity that may have more fillers than a limit allows."""

    limit: Limit
    holder: Term


Breach = Entry | Excess


@dataclass(eq=False)
class Conflict:
    """Breaches that share a fact, with every fact and clause that leads to any of them."""

    breaches: list[Breach] = field(default_factory=list)
    facts: dict[Entry, None] = field(default_factory=dict)
    stated: dict[Entry, None] = field(default_factory=dict)
    clauses: set[Clause] = field(default_factory=set)


class Breaches:
    def __init__(self, closure: Closure, within: Within, whole: Closure | None = None) -> None:
        """Names count as one if they are so in the `whole` that the closure is a part of."""
        self._closure, self._whole = closure, whole or closure
        self._sameness = Sameness(self._same, within)

    def find(self, among: Batch | None = None) -> Iterator[Breach]:
        """All, or else those that these facts take part in."""
        limits = self._closure.program.limits
        if among is None:
            every = dict.fromkeys(limit for each in limits.values() for limit in each)
            suspects = [Excess(limit, holder) for limit in every for holder in self._holders(limit)]
        else:
            suspects = [
                Excess(limit, holder)
                for table, pairs in among.items()
                for limit in limits.get(as_declared(table), ())
                for holder in self._touched(limit, table, pairs)
            ]
        yield from filter(self.holds, self._closure.clashes(among))
        yield from filter(self.holds, dict.fromkeys(suspects))

    def holds(self, breach: Breach) -> bool:
        if isinstance(breach, Excess):
            return bool(self._too_many(breach))
        return self._closure.origin(breach) is not None

    def nearest(self, among: Batch | None = None) -> Breach | None:
        return min(self.find(among), key=self.rank, default=None)

    def rank(self, breach: Breach) -> int:
        """That of its last premise: the lower, the shorter its proof."""
        if isinstance(breach, Excess):
            origins = filter(None, map(self._closure.origin, self._too_many(breach)))
            return max(origin.rank for origin in origins)
        return self._closure.tables[breach[0]].origins[breach[1]].rank - 1

    def clash(self, breach: Breach, proofs: Proofs, first: Batch | None = None) -> Clash:
        """The proof of a breach. Of more fillers than it takes, it cites those in `first`."""
        if isinstance(breach, Excess):
            premises = self._too_many(breach, first)
            return Clash(breach.limit.axiom, tuple(map(proofs.of, premises)))
        step = proofs.of(breach)
        assert step.rule is not None
        return Clash(step.rule.axiom, step.premises)

    def conflict(self, breach: Breach, known: dict[Entry, Conflict]) -> Conflict:
        """Follows a breach back to what is stated. `known` gets its facts, merged if shared."""
        conflict, closure = Conflict([breach]), self._closure
        queue = self._bearing_on(breach) if isinstance(breach, Excess) else [breach]
        for fact in queue:
            if (other := known.setdefault(fact, conflict)) is not conflict:
                conflict = _merged(conflict, other, known)
            elif fact not in conflict.facts:
                conflict.facts[fact] = None
                if closure.origin(fact) is STATED:
                    conflict.stated[as_declared(fact[0]), fact[1]] = None
                queue += self._premises(fact, conflict.clauses)
        return conflict

    def _premises(self, fact: Entry, used: set[Clause]) -> Iterator[Entry]:
        closure, (predicate, pair) = self._closure, fact
        if predicate in (STANDS_FOR, IDENTITY):
            for name in closure.names.of(pair[0]):
                yield from ((IDENTITY, p) for p in closure.tables[IDENTITY].matching(name, None))
        for clause in closure.clauses.deriving(predicate, pair[1]):
            for premises in clause.premises(closure.tables, pair, inf):
                used.add(clause)
                yield from premises

    def _same(self, one: Term, other: Term) -> bool:
        return self._whole.names.first(one) == self._whole.names.first(other)

    def _holders(self, limit: Limit) -> Iterable[Term]:
        tables = self._closure.tables
        if limit.cls:
            return [member for member, _ in tables[Predicate(TYPE, limit.cls)].origins]
        index = tables[Predicate(limit.role.relation)].index(_holding_end(limit))
        return [holder for holder, fillers in index.items() if len(fillers) > limit.most]

    def _touched(self, limit: Limit, predicate: Predicate, pairs: list[Pair]) -> Iterator[Term]:
        end = _holding_end(limit)
        if predicate.cls is None:
            yield from (pair[end] for pair in pairs)
            return
        if predicate.cls == limit.cls:
            yield from (member for member, _ in pairs)
        if predicate.cls == limit.filler_class:
            index = self._closure.tables[Predicate(limit.role.relation)].index(1 - end)
            yield from (holder for member, _ in pairs for holder in index.get(member, ()))

    def _edges(self, excess: Excess) -> dict[Term, Pair]:
        (limit, holder), tables = excess, self._closure.tables
        if not self._are_known(_typing(holder, limit.cls)):
            return {}
        return tables[Predicate(limit.role.relation)].index(_holding_end(limit)).get(holder, {})

    def _are_known(self, facts: list[Entry]) -> bool:
        return all(map(self._closure.origin, facts))

    def _bearing_on(self, excess: Excess) -> list[Entry]:
        limit, facts = excess.limit, _typing(excess.holder, excess.limit.cls)
        for filler, edge in self._edges(excess).items():
            if self._are_known(typing := _typing(filler, limit.filler_class)):
                facts += [(Predicate(limit.role.relation), edge), *typing]
        return facts

    def _too_many(self, excess: Excess, first: Batch | None = None) -> list[Entry]:
        """The facts that give the holder one filler too many, or none."""
        limit, edges = excess.limit, self._edges(excess)
        if len(edges) <= limit.most:
            return []
        relation, within = Predicate(limit.role.relation), self._sameness.within
        fillers = list(
            dict.fromkeys(name for each in edges for name in self._closure.names.of(each))
        )

        def facts(filler: Term) -> list[Entry]:
            return [(relation, edges[filler]), *_typing(filler, limit.filler_class)]

        def order(filler: Term) -> tuple[bool, bool, bool]:
            """A blank or coarse filler counts as one with several others, so it comes last."""
            coarse = any(within(other, filler, limit.role) for other in fillers)
            favoured = first and any(pair in first.get(key, ()) for key, pair in facts(filler))
            return is_blank(filler), coarse, not favoured

        test, chosen = limit.filler_test, list[Term]()
        counted = [f for f in edges if self._are_known(facts(f)) and (test is None or test(f))]
        for filler in sorted(counted, key=order) if len(counted) > limit.most else ():
            if all(are_apart(filler, other, fillers, limit, self._sameness) for other in chosen):
                chosen.append(filler)
                if len(chosen) > limit.most:
                    typing = _typing(excess.holder, limit.cls)
                    return [*typing, *(fact for each in chosen for fact in facts(each))]
        return []


def _holding_end(limit: Limit) -> int:
    return VALUE if limit.role.inverse else SUBJECT


def _typing(term: Term, cls: Term | None) -> list[Entry]:
    return [(Predicate(TYPE, cls), (term, cls))] if cls else []


def _merged(one: Conflict, other: Conflict, known: dict[Entry, Conflict]) -> Conflict:
    smaller, larger = sorted((one, other), key=lambda each: len(each.facts))
    larger.breaches += smaller.breaches
    larger.facts |= smaller.facts
    larger.stated |= smaller.stated
    larger.clauses |= smaller.clauses
    known.update(dict.fromkeys(smaller.facts, larger))
    return larger
