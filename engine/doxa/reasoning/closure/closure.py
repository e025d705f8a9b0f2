"""All that follows from some stated facts.

Adding is semi-naive evaluation. Removing is delete and rederive (Gupta, Mumick and Subrahmanian,
1993), except that a fact stays if it still follows from facts older than itself.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from math import inf

from doxa.model.terms import Term
from doxa.ontology.rules import IDENTITY, Predicate
from doxa.reasoning.closure.clauses import STANDS_FOR, Clause, clauses_of, is_clash
from doxa.reasoning.closure.joins import OverflowedError, filled
from doxa.reasoning.closure.names import Names
from doxa.reasoning.closure.tables import (
    STATED,
    Batch,
    Entry,
    Origin,
    Pair,
    Table,
    Tables,
    batch_of,
    entries,
)
from doxa.reasoning.inference.program import Program

Fresh = dict[Predicate, dict[Pair, Origin]]
Firing = tuple[Clause, Iterable[Pair]]


class Closure:
    """After an error, such as `OverflowedError` or an interruption, it is not to be used."""

    def __init__(self, program: Program, most: int) -> None:
        """It may derive at `most` so many facts."""
        self.program, self.clauses = program, clauses_of(program)
        self.names = Names(program.schema.terms)
        self.tables = Tables({}, self.names.first)
        self.most = most
        self.size = 0
        self.report: Callable[[int], None] | None = None
        """Is told the size after each round."""
        self._stated = 0
        self._rank = 0
        self._derive(self._whole(clause) for clause in self.clauses.all if not clause.body)

    def copy(self) -> Closure:
        twin = copy(self)
        twin.names = self.names.copy()
        tables = {key: Table(each.origins.copy()) for key, each in self.tables.items()}
        twin.tables = Tables(tables, twin.names.first)
        return twin

    def origin(self, fact: Entry) -> Origin | None:
        return self.tables[fact[0]].origins.get(fact[1])

    def is_stated(self, predicate: Predicate, pair: Pair) -> bool:
        return self.tables[self.clauses.stated(predicate)].origins.get(pair) is STATED

    def stored(self, predicate: Predicate, subject: Term | None, value: Term | None) -> list[Pair]:
        """The facts that match, under their representatives' names and perhaps others."""
        first = self.names.first
        if predicate.cls:
            value = subject and predicate.cls
        elif value is not None:
            value = first(value)
        return list(self.tables[predicate].matching(subject and first(subject), value))

    def pairs(self, predicate: Predicate, subject: Term | None, value: Term | None) -> list[Pair]:
        """The facts that match, under every name."""
        found, names = self.stored(predicate, subject, value), self.names
        if not names:
            return found
        pairs: list[Pair] = []
        for one, other in found:
            subjects = (subject,) if subject else names.of(one)
            values = (other,) if predicate.cls else (value,) if value else names.of(other)
            if one == names.first(one) and (predicate.cls or other == names.first(other)):
                if len(pairs) + len(subjects) * len(values) > self.most + self._stated:
                    raise OverflowedError
                pairs += ((each, name) for each in subjects for name in values)
        return pairs

    def add(self, facts: Batch) -> Batch:
        """States facts. Gives those that are new, and any that go because two names are one."""
        return self._with_names_heeded(self._spread(self._stating(facts)))

    def _stating(self, facts: Batch) -> Fresh:
        fresh: Fresh = {}
        for predicate, pairs in facts.items():
            origins = self.tables[table := self.clauses.stated(predicate)].origins
            stated = {pair: STATED for pair in pairs if origins.get(pair) is not STATED}
            self._stated += len(stated)
            fresh[table] = {pair: STATED for pair in stated if pair not in origins}
            origins.update({pair: STATED for pair in stated if pair in origins})
        return fresh

    def remove(self, facts: Batch) -> Batch:
        """Withdraws stated facts. Gives the facts that went or came, and some do both."""
        stated = {
            (self.clauses.stated(predicate), pair): None
            for predicate, pair in entries(facts)
            if self.is_stated(predicate, pair)
        }
        self._stated -= len(stated)
        return self._with_names_heeded(self._delete(stated))

    def follow(self, program: Program) -> Batch:
        """Changes to another program of the same schema. Gives the facts that came or went."""
        old, self.program, self.clauses = self.clauses.all, program, clauses_of(program)
        orphans = {
            (clause.head.predicate, pair): None
            for clause in old
            if clause not in self.clauses.all
            for pair, origin in self.tables[clause.head.predicate].origins.items()
            if origin.clause is clause
        }
        gone = self._delete(orphans)
        added = self._derive(self._whole(each) for each in self.clauses.all if each not in old)
        return self._with_names_heeded(batch_of((*entries(gone), *entries(added))))

    @contextmanager
    def supposing(self, program: Program, facts: Batch) -> Iterator[Batch]:
        """States facts for a while, under the program that they call for. Gives the new ones."""
        own = self.program, self.clauses, self._stated, self.names, self.tables, self.size
        self.program, self.clauses = program, clauses_of(program)
        unknown = batch_of(fact for fact in entries(facts) if not self.origin(fact))
        # An alias can take facts away from a rule that compares names, which is hard to undo.
        on_a_copy = self.clauses.computing and (IDENTITY in unknown or program.infers_identity)
        if on_a_copy:
            twin = self.copy()
            self.names, self.tables = twin.names, twin.tables
            added = batch_of(filter(self.origin, entries(self.add(unknown))))
        else:
            self.names = self.names.copy() if program.has_identity else self.names
            added = self._spread(self._stating(unknown))
        yield added
        for predicate, pairs in () if on_a_copy else added.items():
            self.tables[predicate].remove(pairs)
        self.program, self.clauses, self._stated, self.names, self.tables, self.size = own

    def consequences(self, facts: Batch) -> Iterator[Firing]:
        """What each clause gives in one step from a fact among these, whether or not it is new."""
        tables, clauses = self.tables, self.clauses
        for predicate, pairs in facts.items():
            for clause, index in clauses.triggers.get(predicate, ()):
                if all(tables[atom.predicate].origins for atom in clause.body):
                    yield clause, clause.join(index).run(tables, pairs, self.most)
            if by_value := clauses.triggers_by_value.get(predicate):
                grouped: dict[Term, list[Pair]] = {}
                for pair in pairs:
                    grouped.setdefault(pair[1], []).append(pair)
                for value, alike in grouped.items():
                    for clause, index in by_value.get(value, ()):
                        yield clause, clause.join(index).run(tables, alike, self.most)

    def clashes(self, among: Batch | None = None) -> list[Entry]:
        """The facts that say that a constraint is broken."""
        if among is not None:
            return list(entries({key: pairs for key, pairs in among.items() if is_clash(key)}))
        return [(key, pair) for key in self.clauses.clashes for pair in self.tables[key].origins]

    def _whole(self, clause: Clause) -> Firing:
        if not clause.body:
            return clause, [filled(clause.head, {})[1]]
        tables = [self.tables[atom.predicate] for atom in clause.body]
        first = tables.index(min(tables, key=len))
        if not tables[first]:
            return clause, ()
        return clause, clause.join(first).run(self.tables, tables[first].origins, self.most)

    def _derive(self, firings: Iterable[Firing]) -> Batch:
        return self._spread(self._fresh(firings))

    def _fresh(self, firings: Iterable[Firing]) -> Fresh:
        self._rank += 1
        fresh: Fresh = {}
        room = self.most + self._stated - self.size
        for clause, pairs in firings:
            known = self.tables[predicate := clause.head.predicate].origins
            if new := [pair for pair in pairs if pair not in known]:
                found, origin = fresh.setdefault(predicate, {}), Origin(self._rank, clause)
                room += len(found)
                found |= {pair: origin for pair in new if pair not in found}
                if (room := room - len(found)) < 0:
                    raise OverflowedError
        return fresh

    def _spread(self, fresh: Fresh, same: Iterable[Pair] = ()) -> Batch:
        """Adds facts, and then all that follows. `same` are old facts of identity to heed anew."""
        added: Batch = {}
        while fresh or same:
            self._rank += 1
            ways = (way for pair in (*same, *fresh.get(IDENTITY, ())) for way in self._join(pair))
            if joined := dict.fromkeys(ways, Origin(self._rank, None)):
                fresh[STANDS_FOR] = joined
            delta = {predicate: list(origins) for predicate, origins in fresh.items() if origins}
            for predicate, pairs in delta.items():
                self.tables[predicate].add(fresh[predicate])
                added.setdefault(predicate, []).extend(pairs)
                self.size += len(pairs)
            if self.report:
                self.report(self.size)
            fresh, same = self._fresh(self.consequences(delta)), ()
        return added

    def _join(self, pair: Pair) -> list[Pair]:
        known = self.tables[STANDS_FOR].origins
        return [way for way in self.names.join(*pair) if way not in known]

    def _delete(self, doomed: dict[Entry, None]) -> Batch:
        gone: list[Entry] = []
        parted: list[Term] = []
        while doomed:
            parted += self._part_names(doomed)
            batch = batch_of(doomed)
            shaken = {
                (clause.head.predicate, pair): None
                for clause, pairs in self.consequences(batch)
                for pair in pairs
                if self.tables[clause.head.predicate].origins.get(pair, STATED).clause is clause
            }
            for predicate, pairs in batch.items():
                self.tables[predicate].remove(pairs)
            gone += doomed
            doomed = {f: None for f in shaken if f not in doomed and not self._still_follows(f)}
        self.size -= len(gone)
        back = [(clause, [fact[1]]) for fact in gone if (clause := self._support(fact, inf))]
        identity = self.tables[IDENTITY]
        same = [pair for name in parted for pair in identity.matching(name, None)]
        return batch_of((*gone, *entries(self._spread(self._fresh(back), same))))

    def _with_names_heeded(self, changed: Batch) -> Batch:
        """A filter such as `?a != ?b` gives another answer once names are joined or parted."""
        if STANDS_FOR not in changed or not (clauses := self.clauses.computing):
            return changed
        doomed = {
            (clause.head.predicate, pair): None
            for clause in clauses
            for pair, origin in list(self.tables[clause.head.predicate].origins.items())
            if origin.clause is clause and not self._still_follows((clause.head.predicate, pair))
        }
        changes = changed, self._delete(doomed), self._derive(map(self._whole, clauses))
        return batch_of(fact for each in changes for fact in entries(each))

    def _part_names(self, doomed: dict[Entry, None]) -> list[Term]:
        """Dooms what joins the names in each group that is to lose a fact of identity."""
        ends = [pair[0] for predicate, pair in doomed if predicate == IDENTITY]
        parted = [name for end in ends for name in self.names.dissolve(end)]
        ways = self.tables[STANDS_FOR]
        doomed |= {(STANDS_FOR, way): None for name in parted for way in ways.matching(name, None)}
        return parted

    def _still_follows(self, fact: Entry) -> bool:
        origins = self.tables[fact[0]].origins
        origin = origins[fact[1]]
        if clause := self._support(fact, origin.rank):
            origins[fact[1]] = origin._replace(clause=clause)
        return clause is not None

    def _support(self, fact: Entry, below: float) -> Clause | None:
        predicate, pair = fact
        for clause in self.clauses.deriving(predicate, pair[1]):
            if next(clause.premises(self.tables, pair, below), None) is not None:
                return clause
        return None


def closure_of(program: Program, facts: Collection[Entry], most: int) -> Closure:
    closure = Closure(program, most)
    closure.add(batch_of(facts))
    return closure
