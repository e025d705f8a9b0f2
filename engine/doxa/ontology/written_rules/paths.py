"""Property paths, as the patterns that they stand for."""

from __future__ import annotations

import hashlib
from itertools import pairwise
from typing import NamedTuple

from doxa.model.records import Axiom
from doxa.model.terms import Term
from doxa.model.vocabulary import RDFS, TYPE
from doxa.ontology.naming import PATH
from doxa.ontology.rules import Kind, Rule, X, Y, Z, link
from doxa.ontology.written_rules.bodies import (
    Body,
    End,
    UnusableError,
    Variables,
    all_of,
    pattern,
    rule_of,
)

SEQUENCE, ALTERNATIVE, INVERSE = "/", "|", "^"


class Compound(NamedTuple):
    """`operator` is as SPARQL writes it."""

    operator: str
    parts: tuple[Compound | Term, ...]


Path = Compound | Term

# Membership is already closed under subclasses.
_ANY_TYPE = Compound(SEQUENCE, (TYPE, Compound("*", (RDFS + "subClassOf",))))


class Paths:
    """For one written rule. A repeated path gets a relation of its own, which `rules` define."""

    def __init__(self, node: Term, axiom: Axiom) -> None:
        self._node, self._axiom = node, axiom
        self._repeated: dict[Path, Term] = {}
        self.rules: list[Rule] = []

    def between(self, start: End, path: Path, end: End, variables: Variables) -> list[Body]:
        if isinstance(path, str) or path == _ANY_TYPE:
            return [Body((pattern(start, path if isinstance(path, str) else TYPE, end),))]
        operator, parts = path
        if operator == INVERSE:
            return self.between(end, parts[0], start, variables)
        if operator == ALTERNATIVE:
            return [body for part in parts for body in self.between(start, part, end, variables)]
        if operator == SEQUENCE:
            stops = pairwise([start, *(variables.fresh() for _ in parts[1:]), end])
            steps = zip(stops, parts, strict=True)
            return all_of(self.between(a, part, b, variables) for (a, b), part in steps)
        if operator == "+":
            return [Body((link(self._repeating(parts[0]), start, end),))]
        raise UnusableError(f"a path with {operator} is not supported; one with + is")

    def _repeating(self, path: Path) -> Term:
        if (relation := self._repeated.get(path)) is None:
            digest = hashlib.sha256(f"{self._node} {path}".encode()).hexdigest()
            relation = self._repeated[path] = PATH + digest[:16]
            variables = Variables()
            start, end = variables.fresh(), variables.fresh()
            for body in self.between(start, path, end, variables):
                self.rules += rule_of(link(relation, start, end), body, self._axiom, variables)
            chain = link(relation, X, Y), link(relation, Y, Z)
            self.rules.append(Rule(link(relation, X, Z), chain, self._axiom, Kind.TRANSITIVITY))
        return relation
