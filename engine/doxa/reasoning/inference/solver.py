"""Goal-directed inference: only the rules and claims that bear on a question are looked at.

Each goal gets a table of answers, and rules wait on tables rather than call them, so recursion in
the ontology needs no recursion here. Work is breadth-first, which keeps proofs short.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

from doxa.model.records import Axiom
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.ontology.rules import (
    IDENTITY,
    Atom,
    Binding,
    Kind,
    Predicate,
    Rule,
    Variable,
    predicate_of,
)
from doxa.reasoning.inference.program import Program

ANY: Final = "*"
"""In a goal: some term must be there, but which does not matter, so one answer is enough."""

Base = Callable[[Predicate, Term | None, Term | None], Iterable[ClaimRow]]
Meter = Callable[[int], None]
"""Is told now and then how many more steps a search has taken. It may raise, to stop that."""

_STEPS_PER_READING = 32


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A fact, with the claim that states it or the rule and premises that give it."""

    predicate: Predicate
    subject: Term
    value: Term
    claim: ClaimRow | None = None
    rule: Rule | None = None
    premises: tuple[Step, ...] = ()

    @classmethod
    def stated(cls, claim: ClaimRow) -> Step:
        predicate = predicate_of(claim.relation, claim.value, claim.negated)
        return cls(predicate, claim.subject, claim.value, claim)

    @property
    def triple(self) -> Triple:
        return self.subject, self.predicate.relation, self.value

    @property
    def key(self) -> tuple[Predicate, Term, Term]:
        return self.predicate, self.subject, self.value

    def matches(self, predicate: Predicate, subject: Term | None, value: Term | None) -> bool:
        ends_match = subject in (None, self.subject) and value in (None, self.value)
        return ends_match and self.predicate == predicate


class Clash(NamedTuple):
    """Facts that an axiom says cannot hold together."""

    axiom: Axiom
    premises: tuple[Step, ...]


def in_order(steps: Iterable[Step], done: Container[Step] = ()) -> Iterator[Step]:
    """The steps of these proofs, each once and after its premises, less those already `done`.

    It is a loop, since a proof can be deeper than Python's stack.
    """
    stack, seen = [(step, False) for step in steps], set()
    while stack:
        step, is_ready = stack.pop()
        if is_ready:
            yield step
        elif step not in seen and step not in done:
            seen.add(step)
            stack.append((step, True))
            stack += ((premise, False) for premise in step.premises)


def support(steps: Iterable[Step]) -> list[ClaimRow]:
    """The claims at the leaves of these proofs, in order of arrival."""
    claims = {step.claim.seq: step.claim for step in in_order(steps) if step.claim}
    return [claims[seq] for seq in sorted(claims)]


class _Goal(NamedTuple):
    predicate: Predicate
    subject: Term | None
    value: Term | None
    one_hop: bool = False
    """Leaves out transitivity. Closing over single hops is linear, and over closures cubic."""


class _Table:
    __slots__ = ("answers", "goal", "one_is_enough", "waiting")

    def __init__(self, goal: _Goal | None, one_is_enough: bool) -> None:
        self.goal = goal
        self.one_is_enough = one_is_enough
        self.answers: dict[tuple[Term, Term], Step] = {}
        self.waiting: list[tuple[_Task, int]] = []


class _Task(NamedTuple):
    """A rule part of the way through its body. Unmatched atoms have no premise yet."""

    table: _Table
    rule: Rule
    bound: Binding
    premises: tuple[Step | None, ...]


_CLASHED = Predicate("")


class Solver:
    def __init__(
        self, program: Program, base: Base, supposed: Step | None = None, meter: Meter | None = None
    ) -> None:
        self._meter, self._steps = meter, 0
        self.program = program
        self._base = base
        self._supposed = supposed
        self._namer: Solver | None = None
        self._minds_names = True
        self._tables: dict[_Goal, _Table] = {}
        self._agenda: deque[_Task] = deque()

    def solve(self, predicate: Predicate, subject: Term | None, value: Term | None) -> list[Step]:
        """Every fact that matches, stated ones first."""
        if predicate not in self.program.live:
            return []
        table = self._table(_Goal(predicate, subject, predicate.cls or value))
        self._run()
        return list(table.answers.values())

    def prove(self, predicate: Predicate, subject: Term, value: Term) -> Step | None:
        return next(iter(self.solve(predicate, subject, value)), None)

    def fire(self, rule: Rule, index: int, step: Step) -> list[Step]:
        """What a rule gives when `step` matches one of its atoms. For a constraint, one match."""
        table = _Table(None, one_is_enough=rule.head is None)
        self._match(_Task(table, rule, {}, (None,) * len(rule.body)), index, step)
        self._run()
        return list(table.answers.values())

    def _run(self) -> None:
        while self._agenda:
            self._steps += 1
            if self._meter and not self._steps % _STEPS_PER_READING:
                self._meter(_STEPS_PER_READING)
            task = self._agenda.popleft()
            if not (task.table.one_is_enough and task.table.answers):
                self._advance(task)

    def _table(self, goal: _Goal) -> _Table:
        if (table := self._tables.get(goal)) is not None:
            return table
        table = self._tables[goal] = _Table(goal, None not in (goal.subject, goal.value))
        subject, value = (None if end == ANY else end for end in (goal.subject, goal.value))
        for step in self._given(goal.predicate, subject, value):
            table.answers.setdefault((step.subject, step.value), step)
            if table.one_is_enough:
                return table
        rules = [*self.program.deriving.get(goal.predicate, ())]
        # Where any term will do, its other names add nothing.
        for rule, end in zip(self.program.equality(goal.predicate), goal[1:3], strict=False):
            if end != ANY:
                rules.append(rule)
        for rule in rules:
            if rule.head is not None and not (goal.one_hop and rule.kind is Kind.TRANSITIVITY):
                bound = rule.head.unify(subject, value, {})
                if bound is not None:
                    self._agenda.append(_Task(table, rule, bound, (None,) * len(rule.body)))
        return table

    def _given(
        self, predicate: Predicate, subject: Term | None, value: Term | None
    ) -> Iterator[Step]:
        if predicate in self.program.stated:
            for claim in self._base(predicate, subject, value):
                yield Step(predicate, claim.subject, claim.value, claim)
        step = self._supposed
        if step and step.matches(predicate, subject, value):
            yield step

    def _advance(self, task: _Task) -> None:
        open_atoms = [index for index, premise in enumerate(task.premises) if premise is None]
        if not open_atoms:
            self._conclude(task)
            return
        body = task.rule.body
        index = max(open_atoms, key=lambda each: _selectivity(body[each], task.bound))
        others = [body[each] for each in open_atoms if each != index]
        table = self._table(_subgoal(task, body[index], others))
        table.waiting.append((task, index))
        for step in table.answers.values():
            self._match(task, index, step)

    def _match(self, task: _Task, index: int, step: Step) -> None:
        bound = task.rule.body[index].unify(step.subject, step.value, task.bound)
        if bound is not None:
            premises = (*task.premises[:index], step, *task.premises[index + 1 :])
            self._agenda.append(_Task(task.table, task.rule, bound, premises))

    def _first_name(self, term: Term) -> Term:
        """Another solver finds the names, since this one is in the middle of its work."""
        if not (self.program.has_identity and self._minds_names) or isinstance(term, Literal):
            return term
        if self._namer is None:
            self._namer = Solver(self.program, self._base, self._supposed, self._meter)
            self._namer._minds_names = False
        names = (step.value for step in self._namer.solve(IDENTITY, term, None))
        return min([term, *(name for name in names if not isinstance(name, Literal))])

    def _conclude(self, task: _Task) -> None:
        table, rule, bound, _ = task
        if rule.guard is not None and not rule.guard(bound):
            return
        if rule.compute is not None:
            if (computed := rule.compute(bound, self._first_name)) is None:
                return
            bound = computed
        predicate, *ends = rule.head or Atom(_CLASHED, "", "")
        subject, value = (end if isinstance(end, str) else bound[end] for end in ends)
        if (subject, value) not in table.answers:
            premises = tuple(premise for premise in task.premises if premise is not None)
            step = table.answers[subject, value] = Step(
                predicate, subject, value, None, rule, premises
            )
            for waiting, index in table.waiting:
                self._match(waiting, index, step)


def _selectivity(atom: Atom, bound: Binding) -> tuple[bool, bool, bool]:
    variables = [end for end in (atom.subject, atom.value) if not isinstance(end, str)]
    known = [variable in bound for variable in variables]
    return all(known), any(known), atom.predicate.cls is None and len(variables) < 2


def _subgoal(task: _Task, atom: Atom, others: list[Atom]) -> _Goal:
    rule, goal = task.rule, task.table.goal
    needed: set[Variable | Term] = {end for other in others for end in other[1:]}
    if rule.head is not None:
        asked = goal[1:3] if goal else (None, None)
        needed |= {end for end, given in zip(rule.head[1:], asked, strict=True) if given != ANY}

    def end_of(pattern: Variable | Term) -> Term | None:
        if isinstance(pattern, str):
            return pattern
        if pattern in task.bound:
            return task.bound[pattern]
        return (
            None
            if pattern in needed or rule.guard or rule.compute or atom.subject == atom.value
            else ANY
        )

    subject, value = end_of(atom.subject), end_of(atom.value)
    if None in (subject, value):
        subject, value = (None if end == ANY else end for end in (subject, value))
    if rule.kind is Kind.TRANSITIVITY and goal is not None:
        # The first atom solved is the closure so far, and the second extends it by a hop.
        one_hop = not others
    elif rule.kind is Kind.REFINEMENT:
        one_hop = atom is rule.body[1]  # the rule repeats itself, which covers the longer hops
    else:
        one_hop = goal is not None and goal.one_hop and rule.kind is Kind.INCLUSION
    return _Goal(atom.predicate, subject, value, one_hop)
