"""The facts of a closure: a table for each predicate, with how each fact came to be there."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from doxa.model.terms import Term
from doxa.ontology.rules import Namer, Predicate

if TYPE_CHECKING:
    from doxa.reasoning.closure.clauses import Clause

Pair = tuple[Term, Term]
Entry = tuple[Predicate, Pair]
Batch = dict[Predicate, list[Pair]]
Index = dict[Term, dict[Term, Pair]]

SUBJECT, VALUE = 0, 1


class Origin(NamedTuple):
    """A fact follows by its clause from facts of lower rank, so no proof goes in a circle."""

    rank: int
    clause: Clause | None


STATED = Origin(0, None)


class Table:
    """Dictionaries stand in for sets, so that a proof does not depend on the hash seed."""

    __slots__ = ("_indexes", "origins")

    def __init__(self, origins: dict[Pair, Origin]) -> None:
        self.origins = origins
        self._indexes: dict[int, Index] = {}

    def __len__(self) -> int:
        return len(self.origins)

    def index(self, end: int) -> Index:
        """The pairs by one end, and then by the other. It is made when first asked for."""
        if end not in self._indexes:
            self._indexes[end] = _extended({}, end, self.origins)
        return self._indexes[end]

    def matching(self, subject: Term | None, value: Term | None) -> Collection[Pair]:
        if subject is None:
            return self.origins if value is None else self.index(VALUE).get(value, {}).values()
        if value is None:
            return self.index(SUBJECT).get(subject, {}).values()
        return [(subject, value)] if (subject, value) in self.origins else ()

    def add(self, fresh: Mapping[Pair, Origin]) -> None:
        self.origins.update(fresh)
        for end, index in self._indexes.items():
            _extended(index, end, fresh)

    def remove(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            del self.origins[pair]
            for end, index in self._indexes.items():
                del (others := index[pair[end]])[pair[1 - end]]
                if not others:
                    del index[pair[end]]


class Tables(dict[Predicate, Table]):
    def __init__(self, tables: Mapping[Predicate, Table], first_name: Namer) -> None:
        super().__init__(tables)
        self.first_name = first_name

    def __missing__(self, predicate: Predicate) -> Table:
        return self.setdefault(predicate, Table({}))


def entries(batch: Batch) -> Iterator[Entry]:
    return ((predicate, pair) for predicate, pairs in batch.items() for pair in pairs)


def batch_of(facts: Iterable[Entry]) -> Batch:
    batch: Batch = {}
    for predicate, pair in facts:
        batch.setdefault(predicate, []).append(pair)
    return batch


def _extended(index: Index, end: int, pairs: Iterable[Pair]) -> Index:
    other = 1 - end
    for pair in pairs:
        if (others := index.get(pair[end])) is None:
            others = index[pair[end]] = {}
        others[pair[other]] = pair
    return index
