"""Evaluates a rule's body over tables: forward for many facts at once, or backward for one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import cast

from doxa.model.terms import Term
from doxa.ontology.rules import Atom, Binding, Rule, Variable
from doxa.reasoning.closure.tables import SUBJECT, VALUE, Entry, Pair, Table, Tables

Row = tuple[Term, ...]
Column = Variable | Term
Pick = Callable[[Row], Row]
Stage = Callable[[Table, Collection[Row], int], Collection[Row]]


class OverflowedError(Exception):
    """A closure, or one join on the way to it, has more rows than it may."""


class Join:
    """The plan for a body, starting from one atom. A row has a column for each term still needed.

    Each stage drops the columns that are done with and merges the rows that then agree, so many
    paths between two terms cost one union of dictionaries and not a row each.
    """

    def __init__(self, head: Atom, body: Sequence[Atom], first: int, rule: Rule | None) -> None:
        guard, self._compute = (rule.guard, rule.compute) if rule else (None, None)
        start, rest = body[first], [*body[:first], *body[first + 1 :]]
        is_fixed = isinstance(start.value, str) and not start.predicate.cls
        self._value = start.value if is_fixed else None
        self._subject = start.subject if isinstance(start.subject, str) else None
        self._loops = start.subject == start.value
        ends = dict.fromkeys(end for atom in (head, *rest) for end in atom[1:])
        self._constants = tuple(end for end in ends if isinstance(end, str))
        columns: list[Column] = [start.subject, start.value, *self._constants]
        self._stages: list[tuple[Atom, Stage]] = []
        while rest:
            atom = max(rest, key=partial(_readiness, columns))
            rest.remove(atom)
            needed = {end for each in (head, *rest) for end in each[1:]}
            stage, columns = _stage(
                atom, columns, set(columns) if guard or self._compute else needed
            )
            self._stages.append((atom, stage))
        self._guard, self._columns = guard, columns
        columns = [*columns, *(self._compute.outputs if self._compute else ())]
        # From the right, so that a literal is spelt as the axiom has it.
        places = {column: place for place, column in enumerate(columns)}
        self._head = cast("Callable[[Row], Pair]", itemgetter(*(places[end] for end in head[1:])))

    def run(self, tables: Tables, pairs: Collection[Pair], most: int) -> Iterable[Pair]:
        """The head's pairs that follow if the first atom is one of these. Some repeat."""
        if self._loops or self._subject or self._value:
            pairs = [
                (subject, value)
                for subject, value in pairs
                if self._subject in (None, subject)
                and self._value in (None, value)
                and (subject == value or not self._loops)
            ]
        constants = self._constants
        rows: Collection[Row] = [pair + constants for pair in pairs] if constants else pairs
        for atom, stage in self._stages:
            if not rows:
                break
            rows = stage(tables[atom.predicate], rows, most)
        columns = cast("list[Variable]", self._columns)
        if guard := self._guard:
            rows = [row for row in rows if guard(dict(zip(columns, row, strict=True)))]
        if compute := self._compute:
            done = (
                (r, compute(dict(zip(columns, r, strict=True)), tables.first_name)) for r in rows
            )
            rows = [
                (*r, *map(bound.__getitem__, compute.outputs))
                for r, bound in done
                if bound is not None
            ]
        return map(self._head, rows)


def _readiness(columns: list[Column], atom: Atom) -> tuple[bool, bool]:
    """Tests come first, then steps from a variable, and last what is not linked to the rest."""
    known = [end for end in atom[1:] if end in columns]
    return len(known) == 2, any(not isinstance(end, str) for end in known)


def _stage(atom: Atom, columns: list[Column], needed: set[Column]) -> tuple[Stage, list[Column]]:
    ends = atom[1:]
    if all(end in columns for end in ends):
        return partial(_test, _picker(columns, ends)), columns
    kept = [column for column in dict.fromkeys(columns) if column in needed]
    for end in (SUBJECT, VALUE):
        if ends[end] in columns:
            stage = partial(_step, end, columns.index(ends[end]), _picker(columns, kept))
            return stage, [*kept, ends[1 - end]]
    return partial(_cross, ends[0] == ends[1], _picker(columns, kept)), [*kept, *ends]


def _picker(columns: list[Column], wanted: Sequence[Column]) -> Pick:
    places = [columns.index(column) for column in wanted]
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def _test(pick: Pick, table: Table, rows: Collection[Row], most: int) -> list[Row]:
    origins = table.origins
    return [row for row in rows if pick(row) in origins]


def _step(
    end: int, source: int, keep: Pick, table: Table, rows: Collection[Row], most: int
) -> list[Row]:
    index, reached = table.index(end), dict[Row, dict[Term, Pair]]()
    for row in rows:
        if others := index.get(row[source]):
            found = reached.setdefault(keep(row), {})
            most += len(found)
            found.update(others)
            if (most := most - len(found)) < 0:
                raise OverflowedError
    return [(*kept, other) for kept, found in reached.items() for other in found]


def _cross(loops: bool, keep: Pick, table: Table, rows: Collection[Row], most: int) -> list[Row]:
    kept = dict.fromkeys(map(keep, rows))
    pairs = [pair for pair in table.origins if pair[0] == pair[1] or not loops]
    if len(kept) * len(pairs) > most:
        raise OverflowedError
    return [row + pair for row in kept for pair in pairs]


def matches(
    tables: Tables, atoms: Sequence[Atom], bound: Binding, below: float
) -> Iterator[Binding]:
    """The ways in which facts under a rank satisfy the atoms, found one at a time."""
    fewest: tuple[Atom, Collection[Pair]] | None = None
    for atom in atoms:
        subject, value = (end if isinstance(end, str) else bound.get(end) for end in atom[1:])
        # A class's table has one value, which is not worth an index.
        whole = subject is None and atom.predicate.cls
        pairs = tables[atom.predicate].matching(subject, None if whole else value)
        if not pairs:
            return
        if fewest is None or len(pairs) < len(fewest[1]):
            fewest = atom, pairs
    if fewest is None:
        yield bound
        return
    atom, pairs = fewest
    origins, rest = tables[atom.predicate].origins, [each for each in atoms if each is not atom]
    for pair in pairs:
        if origins[pair].rank < below and (extended := atom.unify(*pair, bound)) is not None:
            yield from matches(tables, rest, extended, below)


def filled(atom: Atom, bound: Binding) -> Entry:
    predicate, subject, value = atom
    return predicate, (
        subject if isinstance(subject, str) else bound[subject],
        value if isinstance(value, str) else bound[value],
    )
