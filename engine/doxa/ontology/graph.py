"""A small index over triples, so that opening a tenant need not import an RDF library."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from doxa.model.literals import TRUTH
from doxa.model.terms import Literal, Term, Triple
from doxa.model.vocabulary import FIRST, NIL, REST, TYPE

_Node = TypeVar("_Node")


class Graph:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.triples = list(dict.fromkeys(triples))
        self._about: dict[Term, dict[Term, list[Term]]] = {}
        self._pairs: dict[Term, list[tuple[Term, Term]]] = {}
        self._instances: dict[Term, list[Term]] = {}
        for subject, relation, value in self.triples:
            self._about.setdefault(subject, {}).setdefault(relation, []).append(value)
            self._pairs.setdefault(relation, []).append((subject, value))
            if relation == TYPE:
                self._instances.setdefault(value, []).append(subject)

    @cached_property
    def terms(self) -> frozenset[Term]:
        return frozenset(term for triple in self.triples for term in triple)

    def subjects(self) -> Iterable[Term]:
        return self._about.keys()

    def about(self, subject: Term) -> dict[Term, list[Term]]:
        return self._about.get(subject, {})

    def values(self, subject: Term, relation: Term) -> Sequence[Term]:
        return self.about(subject).get(relation, ())

    def value(self, subject: Term, relation: Term) -> Term | None:
        return next(iter(self.values(subject, relation)), None)

    def pairs(self, relation: Term) -> Sequence[tuple[Term, Term]]:
        return self._pairs.get(relation, ())

    def matching(
        self, subject: Term | None, relation: Term | None, value: Term | None
    ) -> Iterable[Triple]:
        if subject is not None:
            found = [(subject, p, o) for p, values in self.about(subject).items() for o in values]
        elif relation is not None:
            found = [(s, relation, o) for s, o in self.pairs(relation)]
        else:
            found = self.triples
        return (each for each in found if relation in (None, each[1]) and value in (None, each[2]))

    def instances(self, cls: Term) -> Sequence[Term]:
        return self._instances.get(cls, ())

    def is_a(self, subject: Term, cls: Term) -> bool:
        return cls in self.values(subject, TYPE)

    def flag(self, subject: Term, relation: Term) -> bool:
        return TRUTH + "true" in self.values(subject, relation)

    def text(self, subject: Term, relation: Term) -> str | None:
        """One text value, preferring an untagged one and then English."""
        texts = [each for each in self.values(subject, relation) if isinstance(each, Literal)]
        if len(texts) > 1:
            texts.sort(
                key=lambda text: (text.datatype[0] == "@", not text.datatype.startswith("@en"))
            )
        return texts[0].lexical if texts else None

    def members(self, head: Term | None) -> list[Term]:
        """The items of an RDF list, or none if it is broken or circular."""
        items: dict[Term, Term] = {}
        while head != NIL:
            item = None if head is None or head in items else self.value(head, FIRST)
            if head is None or item is None:
                return []
            items[head] = item
            head = self.value(head, REST)
        return list(items.values())


def reachable(
    starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]
) -> list[_Node]:
    """The starts and all that they lead to, breadth first. networkx is too slow to import here."""
    queue = list(dict.fromkeys(starts))
    seen = set(queue)
    for node in queue:
        for each in following(node):
            if each not in seen:
                seen.add(each)
                queue.append(each)
    return queue
