"""Reads the proof of a fact out of a closure, by following each fact back to its origin."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from math import inf
from typing import TypeVar

from doxa.model.terms import Term
from doxa.ontology.rules import IDENTITY, Kind, Predicate, Rule
from doxa.reasoning.closure.clauses import as_declared, is_about_identity
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.tables import SUBJECT, VALUE, Entry, Origin, Pair
from doxa.reasoning.inference.solver import Step

Result = TypeVar("Result")
Task = Generator[Entry, Step, Result]
"""Yields each fact whose proof it needs, since a proof can be deeper than Python's stack."""


def _bare(predicate: Predicate, pair: Pair) -> Step:
    return Step(predicate, *pair)


class Proofs:
    """For one state of a closure. `stated` gives the step for a fact that is stated there."""

    def __init__(self, closure: Closure, stated: Callable[[Predicate, Pair], Step] = _bare) -> None:
        self._closure, self._stated = closure, stated
        self._steps: dict[Entry, Step] = {}
        self._paths: dict[tuple[Term, float], dict[Term, Pair | None]] = {}

    def prove(self, predicate: Predicate, subject: Term, value: Term) -> Step | None:
        closure, pair = self._closure, (subject, value)
        if not (stored := closure.stored(predicate, subject, value)):
            return None
        if (origin := closure.origin((predicate, pair))) and not _is_copy(origin):
            return self.of((predicate, pair))
        return self._run(self._renamed((predicate, stored[0]), pair, inf))

    def distinct(
        self, predicate: Predicate, subject: Term | None, value: Term | None
    ) -> list[Step]:
        """The facts that match, each under the names that it first came by."""
        closure = self._closure
        names, table = closure.names, closure.tables[predicate]
        if predicate == IDENTITY:
            pairs = closure.pairs(predicate, subject, value)
            return [step for pair in pairs if (step := self.prove(predicate, *pair))]
        if (subject is None) != (value is None) and closure.clauses.stated(predicate) != predicate:
            self._walk(
                predicate, names.first(subject or value or ""), SUBJECT if subject else VALUE
            )
        if not names:
            return [self.of((predicate, p)) for p in closure.stored(predicate, subject, value)]
        subjects: Iterable[Term | None] = names.of(subject) if subject else [None]
        values: Iterable[Term | None] = names.of(value) if value and not subject else [None]
        wanted = value and not predicate.cls and names.first(value)
        found = [pair for one in subjects for each in values for pair in table.matching(one, each)]
        found.sort(
            key=lambda pair: (not closure.is_stated(predicate, pair), table.origins[pair][0])
        )
        firsts: dict[Pair, Pair] = {}
        for pair in found:
            if not wanted or names.first(pair[1]) == wanted:
                firsts.setdefault((names.first(pair[0]), names.first(pair[1])), pair)
        return [self.of((predicate, pair)) for pair in firsts.values()]

    def of(self, fact: Entry) -> Step:
        """The proof of a fact exactly as it is stored."""
        return self._steps.get(fact) or self._run(self._derive(fact), fact)

    def _walk(self, predicate: Predicate, start: Term, end: int) -> None:
        """Proves the facts of a transitive relation with one end fixed, each from the last."""
        closure = self._closure
        links = closure.clauses.stated(predicate)
        rule = next(c.rule for c in closure.clauses.deriving(predicate, start) if c.rule)
        queue: list[tuple[Term, Step | None]] = [(start, None)]
        reached = set[Term]()
        for term, so_far in queue:
            for other, link in closure.tables[links].index(end).get(term, {}).items():
                if other not in reached:
                    reached.add(other)
                    step = self.of((links, link))
                    pair = (start, other) if end == SUBJECT else (other, start)
                    if so_far is not None:
                        premises = (so_far, step) if end == SUBJECT else (step, so_far)
                        step = Step(predicate, *pair, None, rule, premises)
                    queue.append((other, self._steps.setdefault((predicate, pair), step)))

    def _run(self, task: Task[Step], fact: Entry | None = None) -> Step:
        stack: list[tuple[Entry | None, Task[Step]]] = [(fact, task)]
        step: Step | None = None
        while True:
            fact, task = stack[-1]
            try:
                needed = next(task) if step is None else task.send(step)
            except StopIteration as done:
                proved: Step = done.value
                if fact is not None:
                    self._steps[fact] = proved
                stack.pop()
                if not stack:
                    return proved
                step = proved
            else:
                if (step := self._steps.get(needed)) is None:
                    stack.append((needed, self._derive(needed)))

    def _derive(self, fact: Entry) -> Task[Step]:
        closure, (table, pair) = self._closure, fact
        predicate = as_declared(table)
        if closure.is_stated(predicate, pair):
            return self._stated(predicate, pair)
        rank, clause = closure.tables[table].origins[pair]
        assert clause is not None
        if clause.copies:
            return (yield from self._renamed(fact, pair, rank))
        premises = []
        for premise in next(clause.premises(closure.tables, pair, rank)):
            premises.append((yield premise))
        if clause.rule is None:
            return premises[0]
        return Step(predicate, *pair, None, clause.rule, tuple(premises))

    def _renamed(self, fact: Entry, pair: Pair, below: float) -> Task[Step]:
        """Proves a stored fact under other names, going straight from those that it came by."""
        closure, (table, _) = self._closure, fact
        predicate = as_declared(table)
        if predicate == IDENTITY and pair[1] in self._tree(pair[0], below):
            return (yield from self._same(*pair, below))
        while (origin := closure.origin(fact)) and origin.clause and _is_copy(origin):
            fact = next(origin.clause.premises(closure.tables, fact[1], origin.rank))[-1]
        step = yield fact
        rules = closure.program.equality(predicate) or [self._rule(Kind.TRANSITIVITY)] * 2
        if step.subject != pair[0]:
            same = yield from self._same(pair[0], step.subject, below)
            step = Step(predicate, pair[0], step.value, None, rules[0], (same, step))
        if step.value != pair[1]:
            same = yield from self._same(step.value, pair[1], below)
            step = Step(predicate, *pair, None, rules[1], (same, step))
        return step

    def _same(self, one: Term, other: Term, below: float) -> Task[Step]:
        """Proves two names of a group the same, by the shortest path of facts under a rank."""
        tree, end, path = self._tree(one, below), other, list[tuple[Pair, bool]]()
        while edge := tree[end]:
            path.append((edge, edge[0] == end))
            end = edge[edge[0] == end]
        if not path:
            edge = next(iter(self._edges(one, below)))
            path = [(edge, edge[0] == one), (edge, edge[0] != one)]
        whole: Step | None = None
        for edge, backward in reversed(path):
            step = yield IDENTITY, edge
            if backward:
                step = Step(IDENTITY, edge[1], edge[0], None, self._rule(Kind.INCLUSION), (step,))
            if whole is not None:
                step = Step(
                    IDENTITY, one, step.value, None, self._rule(Kind.TRANSITIVITY), (whole, step)
                )
            whole = step
        assert whole is not None
        return whole

    def _tree(self, root: Term, below: float) -> dict[Term, Pair | None]:
        """For each name of an entity, the fact that leads to it from the side of `root`."""
        if (tree := self._paths.get((root, below))) is None:
            tree = self._paths[root, below] = {root: None}
            queue = [root]
            for name in queue:
                for edge in self._edges(name, below):
                    if (other := edge[edge[0] == name]) not in tree:
                        tree[other] = edge
                        queue.append(other)
        return tree

    def _edges(self, name: Term, below: float) -> list[Pair]:
        table = self._closure.tables[IDENTITY]
        return [
            pair
            for pair in (*table.matching(name, None), *table.matching(None, name))
            if table.origins[pair].rank < below and not _is_copy(table.origins[pair])
        ]

    def _rule(self, kind: Kind) -> Rule:
        rules = self._closure.program.deriving[IDENTITY]
        return next(rule for rule in rules if rule.kind is kind and is_about_identity(rule))


def _is_copy(origin: Origin) -> bool:
    return origin.clause is not None and origin.clause.copies
