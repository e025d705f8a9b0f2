"""Groups of names for one entity, each with a representative: union by size."""

from __future__ import annotations

from collections.abc import Container, Sequence

from doxa.model.terms import Literal, Term, is_blank
from doxa.reasoning.closure.tables import Pair


class Names:
    def __init__(self, in_axioms: Container[Term]) -> None:
        self._in_axioms = in_axioms
        self._groups: dict[Term, list[Term]] = {}

    def __bool__(self) -> bool:
        return bool(self._groups)

    def copy(self) -> Names:
        names = Names(self._in_axioms)
        for term, group in self._groups.items():
            if term == group[0]:
                names._groups.update(dict.fromkeys(group, group.copy()))
        return names

    def of(self, term: Term) -> Sequence[Term]:
        """Every name of an entity, the representative first."""
        return self._groups.get(term) or (term,)

    def first(self, term: Term) -> Term:
        return group[0] if (group := self._groups.get(term)) else term

    def join(self, one: Term, other: Term) -> list[Pair]:
        """Makes two names one. Gives each name whose facts must now be copied, and where to."""
        same = self.first(one) == self.first(other)
        if same or isinstance(one, Literal) or isinstance(other, Literal):
            return []
        groups = (self._groups.setdefault(term, [term]) for term in (one, other))
        # Some rules ask whether an entity is blank, and others look for it by one name.
        joining, group = sorted(groups, key=lambda each: (is_blank(each[0]), len(each)))
        wanted = [(group[0], name) for name in joining if name in self._in_axioms]
        group += joining
        self._groups.update(dict.fromkeys(joining, group))
        return [(joining[0], group[0]), *wanted]

    def dissolve(self, term: Term) -> list[Term]:
        """Parts the names of a group, and gives them."""
        group = self._groups.get(term, [])
        for name in group:
            del self._groups[name]
        return group
