"""The forms that axioms are compiled to: Datalog rules, and limits on the number of values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from doxa.model.records import Axiom
from doxa.model.terms import Term
from doxa.model.vocabulary import SAME_AS, TYPE

if TYPE_CHECKING:
    from doxa.ontology.written_rules.bodies import Computation

Variable = int
Binding = Mapping[Variable, Term]
Namer = Callable[[Term], Term]
"""Gives the same one of an entity's names, whichever it is given."""

X, Y, Z = 0, 1, 2


class Predicate(NamedTuple):
    """A property, or membership of one class, either affirmed or denied."""

    relation: Term
    cls: Term | None = None
    negated: bool = False


IDENTITY = Predicate(SAME_AS)


def predicate_of(relation: Term, value: Term | None, negated: bool = False) -> Predicate:
    return Predicate(relation, value if relation == TYPE else None, bool(negated))


class Atom(NamedTuple):
    predicate: Predicate
    subject: Variable | Term
    value: Variable | Term

    def unify(self, subject: Term | None, value: Term | None, bound: Binding) -> Binding | None:
        """The binding, extended so that the atom has these ends. None stands for any term."""
        extended = dict(bound)
        for end, term in ((self.subject, subject), (self.value, value)):
            if term is None:
                continue
            if (end if isinstance(end, str) else extended.setdefault(end, term)) != term:
                return None
        return extended


def link(relation: Term, subject: Variable | Term, value: Variable | Term) -> Atom:
    return Atom(Predicate(relation), subject, value)


def member(subject: Variable | Term, cls: Term) -> Atom:
    return Atom(Predicate(TYPE, cls), subject, cls)


class Role(NamedTuple):
    """A property, read from subject to value or the other way."""

    relation: Term
    inverse: bool = False

    def flipped(self) -> Role:
        return Role(self.relation, not self.inverse)

    def atom(self, holder: Variable | Term, filler: Variable | Term) -> Atom:
        return link(self.relation, *((filler, holder) if self.inverse else (holder, filler)))


class Kind(Enum):
    """The kinds of rule that the reasoner treats specially."""

    PLAIN = auto()
    INCLUSION = auto()
    """One role is part of another. Rivalry sees through these."""
    REFINEMENT = auto()
    TRANSITIVITY = auto()
    EQUALITY = auto()
    BLANK_MERGE = auto()
    """Identifies a blank node with another value. Idle while a tenant has no blank nodes."""


@dataclass(frozen=True, eq=False)
class Rule:
    """The body gives the head. A rule without a head says that its body cannot hold."""

    head: Atom | None
    body: tuple[Atom, ...]
    axiom: Axiom
    kind: Kind = Kind.PLAIN
    guard: Callable[[Binding], bool] | None = None
    compute: Computation | None = None
    """The filters and bindings of a written rule."""


@dataclass(frozen=True, eq=False)
class Limit:
    """Each member of `cls`, or anything if there is none, has at most so many fillers."""

    role: Role
    most: int
    axiom: Axiom
    cls: Term | None = None
    filler_class: Term | None = None
    filler_test: Callable[[Term], bool] | None = None
    merges: bool = False
