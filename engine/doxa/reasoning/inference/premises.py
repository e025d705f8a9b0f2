"""Believed claims held in memory, for inferring everything at once without judging them again."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.ontology.rules import Predicate, predicate_of
from doxa.reasoning.inference.program import Program


class Premises:
    def __init__(self, program: Program) -> None:
        rules = (rule for rules in program.deriving.values() for rule in rules)
        self._needed = {*program.deriving, *(atom.predicate for r in rules for atom in r.body)}
        self._claims: dict[tuple[Predicate, Term | None, Term | None], list[ClaimRow]] = {}

    def add(self, claim: ClaimRow) -> None:
        """Keeps only a claim that some rule reads or could repeat."""
        if not self._needed:
            return
        predicate = predicate_of(claim.relation, claim.value, claim.negated)
        if predicate in self._needed:
            for subject, value in ((None, None), (claim.subject, None), (None, claim.value)):
                self._claims.setdefault((predicate, subject, value), []).append(claim)

    def matching(
        self, predicate: Predicate, subject: Term | None, value: Term | None
    ) -> Iterable[ClaimRow]:
        if subject is None or value is None:
            return self._claims.get((predicate, subject, value), ())
        by_subject = self._claims.get((predicate, subject, None), [])
        fewer = min(by_subject, self._claims.get((predicate, None, value), []), key=len)
        return (claim for claim in fewer if claim.subject == subject and claim.value == value)
