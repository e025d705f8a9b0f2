"""When two terms give one answer: they are aliases, or one is a finer grain of the other.

Rivalry depends on these, so they are read from claims directly and hold for all time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from doxa.model.literals import coarser_dates
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.time import NEVER
from doxa.model.vocabulary import SAME_AS
from doxa.ontology.rules import Role
from doxa.reasoning.inference.program import Program
from doxa.reasoning.ledger import Ledger
from doxa.reasoning.rivalry.authority import Authority

Admits = Callable[[ClaimRow], bool]


class Identity:
    def __init__(
        self, ledger: Ledger, authority: Authority, program: Program, admits: Admits
    ) -> None:
        """`admits` picks the claims to follow, among those that count."""
        self._admits = admits
        self._ledger = ledger
        self._authority = authority
        self._program = program
        self._any_aliases = SAME_AS in program.claimed
        self._groups: dict[Term, tuple[Term, ...]] = {}
        self._reached: dict[tuple[Term, Sequence[Term], bool], dict[Term, list[ClaimRow]]] = {}

    def aliases(self, term: Term) -> tuple[Term, ...]:
        """The term and its aliases. The first stands for them all."""
        if not self._any_aliases or isinstance(term, Literal):
            return (term,)
        if (group := self._groups.get(term)) is None:
            group = tuple(sorted(self._alias_paths(term)))
            self._groups.update(dict.fromkeys(group, group))
        return group

    def alias_claims(self, one: Term, other: Term) -> list[ClaimRow]:
        """The aliases that lead from one term to the other."""
        return [] if one == other else self._alias_paths(one).get(other, [])

    def _alias_paths(self, term: Term) -> dict[Term, list[ClaimRow]]:
        paths: dict[Term, list[ClaimRow]] = {term: []}
        queue = [term]
        for reached in queue:
            both_ways = [
                *self._edges(reached, Role(SAME_AS)),
                *self._edges(reached, Role(SAME_AS, True)),
            ]
            for alias, claim in self._undenied(both_ways, timeless=True):
                if alias not in paths and not isinstance(alias, Literal):
                    paths[alias] = [*paths[reached], claim]
                    queue.append(alias)
        return paths

    def coarser(self, term: Term, along: Sequence[Term]) -> dict[Term, list[ClaimRow]]:
        """All that a value lies within, each with the claims that lead there."""
        if isinstance(term, Literal):
            return {date: [] for date in coarser_dates(term)}
        return self._walk(term, along, inward=False)

    def finer(self, term: Term, along: Sequence[Term]) -> dict[Term, list[ClaimRow]]:
        return self._walk(term, along, inward=True)

    def nested(self, one: Term, other: Term, along: Sequence[Term]) -> bool:
        return other in self.coarser(one, along) or one in self.coarser(other, along)

    def _walk(self, term: Term, along: Sequence[Term], inward: bool) -> dict[Term, list[ClaimRow]]:
        steps = self._program.steps(along)
        if not steps:
            return {}
        if (paths := self._reached.get((term, along, inward))) is None:
            paths, queue = {term: []}, [term]
            for reached in queue:
                edges = [
                    edge
                    for alias in self.aliases(reached)
                    for role in steps
                    for edge in self._edges(alias, role.flipped() if inward else role)
                ]
                for target, claim in self._undenied(edges, timeless=False):
                    if (target := self.aliases(target)[0]) not in paths:
                        paths[target] = [*paths[reached], claim]
                        queue.append(target)
            del paths[term]
            self._reached[term, along, inward] = paths
        return paths

    def _edges(self, term: Term, role: Role) -> Iterator[tuple[Term, ClaimRow]]:
        ends = (None, term) if role.inverse else (term, None)
        for claim in self._ledger.claims(role.relation, *ends):
            if (
                self._authority.counts(claim)
                and not self._held_for_good(claim)
                and self._admits(claim)
            ):
                yield claim.subject if role.inverse else claim.value, claim

    def _held_for_good(self, claim: ClaimRow) -> bool:
        """Whether an erased claim, such as a denial, held this one down for good."""
        return claim.ruled and any(
            hold.until in (None, NEVER) for hold in self._authority.erasure_holds(claim)
        )

    def _undenied(
        self, edges: list[tuple[Term, ClaimRow]], timeless: bool
    ) -> Iterator[tuple[Term, ClaimRow]]:
        denials = [(target, claim) for target, claim in edges if claim.negated]
        for target, claim in edges:
            if not claim.negated and not any(
                denied == target
                and (
                    self._authority.compare(denial, claim),
                    timeless or denial.start >= claim.start,
                )
                >= (0, True)
                for denied, denial in denials
            ):
                yield target, claim
