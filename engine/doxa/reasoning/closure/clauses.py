"""A program's rules, recast for bottom-up evaluation.

A transitive relation gets a second table, of its single links, and is closed by adding one link at
a time. Names of one entity are not copied to each other: their facts are copied to the one that
stands for them all. A constraint derives a fact in a table of its own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count
from weakref import WeakKeyDictionary

from doxa.model.terms import Term
from doxa.ontology.rules import IDENTITY, Atom, Binding, Kind, Predicate, Rule, X, Y, Z
from doxa.ontology.schema import Schema
from doxa.reasoning.closure.joins import Column, Join, filled, matches
from doxa.reasoning.closure.tables import Entry, Pair, Tables
from doxa.reasoning.inference.program import Program

# No term starts with a space.
_LINK, _CLASH = " link ", " clash "
STANDS_FOR = Predicate(" stands for ")
"""From a name to one that its facts are copied to."""


class Clause:
    """With no `rule`, it only gives a fact another table or another name."""

    __slots__ = ("_joins", "body", "copies", "head", "rule")

    def __init__(self, head: Atom, body: tuple[Atom, ...], rule: Rule | None) -> None:
        self.head, self.body, self.rule = head, body, rule
        self.copies = rule is None and len(body) == 2
        self._joins: dict[int, Join] = {}

    def join(self, first: int) -> Join:
        if first not in self._joins:
            self._joins[first] = Join(self.head, self.body, first, self.rule)
        return self._joins[first]

    def premises(self, tables: Tables, pair: Pair, below: float) -> Iterator[list[Entry]]:
        """Each set of facts under a rank from which this clause gives a pair."""
        if (start := self.head.unify(*pair, {})) is not None:
            for bound in matches(tables, self.body, start, below):
                if self._admits(bound, tables):
                    yield [filled(atom, bound) for atom in self.body]

    def _admits(self, bound: Binding, tables: Tables) -> bool:
        guard, compute = (self.rule.guard, self.rule.compute) if self.rule else (None, None)
        return (not guard or guard(bound)) and (
            not compute or compute(bound, tables.first_name) is not None
        )


Trigger = tuple[Clause, int]


class Clauses:
    """Those of one program. Where an atom has a fixed value, they are indexed by that too."""

    def __init__(self, program: Program) -> None:
        self._recast = recast = _recaster(program.schema)
        self.all = dict.fromkeys(each for rule in program.rules for each in recast.clauses(rule))
        for predicate in sorted(program.live, key=str) if program.has_identity else ():
            self.all |= dict.fromkeys(recast.copying(predicate))
        self.clashes = [each.head.predicate for each in self.all if is_clash(each.head.predicate)]
        self.computing = [each for each in self.all if each.rule and each.rule.compute]
        self.triggers: dict[Predicate, list[Trigger]] = {}
        self.triggers_by_value: dict[Predicate, dict[Term, list[Trigger]]] = {}
        self._deriving: dict[tuple[Predicate, Term | None], list[Clause]] = {}
        for clause in self.all:
            self._deriving.setdefault((clause.head[0], _fixed(clause.head)), []).append(clause)
            for index, atom in enumerate(clause.body):
                if (value := _fixed(atom)) is None:
                    self.triggers.setdefault(atom.predicate, []).append((clause, index))
                else:
                    by_value = self.triggers_by_value.setdefault(atom.predicate, {})
                    by_value.setdefault(value, []).append((clause, index))

    def deriving(self, predicate: Predicate, value: Term) -> list[Clause]:
        found = self._deriving
        return [*found.get((predicate, None), ()), *found.get((predicate, value), ())]

    def stated(self, predicate: Predicate) -> Predicate:
        """The table that a predicate's stated facts go in."""
        return self._recast.links.get(predicate, predicate)

    def stem_from(self, rule: Rule, clauses: Collection[Clause]) -> bool:
        return any(each in clauses for each in self._recast.clauses(rule))


def clauses_of(program: Program) -> Clauses:
    if (clauses := _by_program.get(program)) is None:
        clauses = _by_program[program] = Clauses(program)
    return clauses


def is_clash(predicate: Predicate) -> bool:
    return predicate.relation.startswith(_CLASH)


def as_declared(predicate: Predicate) -> Predicate:
    """The predicate that a table holds facts of."""
    is_links = predicate.relation.startswith(_LINK)
    return Predicate(predicate.relation.removeprefix(_LINK)) if is_links else predicate


def is_about_identity(rule: Rule) -> bool:
    """Whether it only says that sameness is symmetric or transitive, which `Names` sees to."""
    return rule.kind in (Kind.INCLUSION, Kind.TRANSITIVITY) and all(
        atom and atom.predicate == IDENTITY for atom in (rule.head, *rule.body)
    )


class _Recaster:
    """One for each schema, so that a clause stays the same object as a tenant's program grows."""

    def __init__(self, rules: list[Rule]) -> None:
        transitive = {rule.body[0].predicate for rule in rules if _is_transitive(rule)} - {IDENTITY}
        self.links = {each: Predicate(_LINK + each.relation) for each in transitive}
        self._made: dict[object, list[Clause]] = {}
        self._numbers = count()

    def clauses(self, rule: Rule) -> list[Clause]:
        if (
            made := self._made.get(key := (rule.head, rule.body, rule.guard, rule.compute))
        ) is None:
            made = self._made.setdefault(key, list(self._recast(rule)))
        return made

    def copying(self, predicate: Predicate) -> list[Clause]:
        if (made := self._made.get(predicate)) is None:
            table, value = self.links.get(predicate, predicate), predicate.cls or Y
            fact = Atom(table, X, value)
            made = [Clause(Atom(table, Z, value), (Atom(STANDS_FOR, X, Z), fact), None)]
            if predicate.cls is None:
                made.append(Clause(Atom(table, X, Z), (Atom(STANDS_FOR, Y, Z), fact), None))
            made = self._made.setdefault(predicate, made)
        return made

    def _recast(self, rule: Rule) -> Iterator[Clause]:
        head, body = rule.head, rule.body
        if head is None:
            ends: list[Column] = [end for atom in body for end in atom[1:] if isinstance(end, int)]
            first, *others = dict.fromkeys(ends or [_CLASH])
            table = Predicate(f"{_CLASH}{next(self._numbers)}")
            yield Clause(Atom(table, first, others[0] if others else first), body, rule)
        elif is_about_identity(rule):
            return
        elif _is_transitive(rule):
            yield Clause(head, (self._as_link(head),), None)
            yield Clause(head, (body[0], self._as_link(body[1])), rule)
        elif rule.kind is Kind.INCLUSION and head.predicate in self.links:
            yield Clause(self._as_link(head), (self._as_link(body[0]),), rule)
        elif _is_chain(rule) and head.predicate in (body[0].predicate, body[1].predicate):
            # The rule feeds itself, so it covers the other relation a link at a time.
            steps = (a if a.predicate == head.predicate else self._as_link(a) for a in body)
            yield Clause(self._as_link(head), tuple(steps), rule)
        else:
            yield Clause(self._as_link(head), body, rule)

    def _as_link(self, atom: Atom) -> Atom:
        links = self.links.get(atom.predicate)
        return atom._replace(predicate=links) if links else atom


def _recaster(schema: Schema) -> _Recaster:
    return _by_schema.get(schema) or _by_schema.setdefault(schema, _Recaster(schema.rules))


def _is_chain(rule: Rule) -> bool:
    if rule.head is None or len(rule.body) != 2 or rule.guard or rule.compute:
        return False
    return [atom[1:] for atom in (*rule.body, rule.head)] == [(X, Y), (Y, Z), (X, Z)]


def _is_transitive(rule: Rule) -> bool:
    return _is_chain(rule) and len({atom[0] for atom in (*rule.body, rule.head) if atom}) == 1


def _fixed(atom: Atom) -> Term | None:
    return atom.value if isinstance(atom.value, str) and not atom.predicate.cls else None


_by_schema: WeakKeyDictionary[Schema, _Recaster] = WeakKeyDictionary()
_by_program: WeakKeyDictionary[Program, Clauses] = WeakKeyDictionary()
