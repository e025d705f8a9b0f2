"""The property hierarchy, with inverses, as the tables that decide which claims are rivals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from doxa.model.records import Axiom
from doxa.model.terms import Term
from doxa.ontology.graph import reachable
from doxa.ontology.rules import Kind, Limit, Role, Rule, X


@dataclass(frozen=True, eq=False)
class Family:
    """Roles joined by inclusions, or as opposites. Claims can be rivals only within one family."""

    roles: tuple[Role, ...]
    single: bool
    """Whether some role allows only one filler at a time."""
    along: tuple[Term, ...]
    """The relations along which one filler is a finer grain of another."""
    has_opposites: bool


class Roles:
    def __init__(
        self,
        rules: Iterable[Rule],
        limits: Iterable[Limit],
        opposites: Iterable[tuple[Term, Term, Axiom]],
    ) -> None:
        self._parents: dict[Role, list[tuple[Role, Axiom]]] = {}
        self._neighbours: dict[Role, list[Role]] = {}
        self._along: dict[Role, list[Term]] = {}
        for rule in rules:
            if rule.head is None:
                continue
            whole = Role(rule.head.predicate.relation, rule.head.subject != X)
            if rule.kind is Kind.INCLUSION:
                part = Role(rule.body[0].predicate.relation, rule.body[0].subject != X)
                self._include(part, whole, rule.axiom)
                self._include(part.flipped(), whole.flipped(), rule.axiom)
            elif rule.kind is Kind.REFINEMENT:
                self._along.setdefault(whole, []).append(rule.body[1].predicate.relation)
        self._opposites: dict[Role, dict[Role, Axiom]] = {}
        for (*pair, axiom), inverse in product(opposites, (False, True)):
            for one, other in permutations(Role(relation, inverse) for relation in pair):
                self._opposites.setdefault(one, {})[other] = axiom
                self._neighbours.setdefault(one, []).append(other)
        self._functional = {limit.role: limit for limit in limits if is_functional(limit)}
        self._above: dict[Role, dict[Role, tuple[Axiom, ...]]] = {}
        self._families: dict[Role, Family] = {}
        self._shared: dict[tuple[Role, Role], Sequence[Limit]] = {}

    def _include(self, part: Role, whole: Role, axiom: Axiom) -> None:
        self._parents.setdefault(part, []).append((whole, axiom))
        self._neighbours.setdefault(part, []).append(whole)
        self._neighbours.setdefault(whole, []).append(part)

    def above(self, role: Role) -> dict[Role, tuple[Axiom, ...]]:
        """The role and all that it implies, each with the axioms that lead there."""
        if (known := self._above.get(role)) is None:
            known, queue = {role: ()}, [role]
            for part in queue:
                for whole, axiom in self._parents.get(part, ()):
                    if whole not in known:
                        known[whole] = (*known[part], axiom)
                        queue.append(whole)
            self._above[role] = known
        return known

    def below(self, role: Role) -> list[Role]:
        return [part for part in self.family(role).roles if role in self.above(part)]

    def equivalent(self, one: Role, other: Role) -> bool:
        return one == other or (other in self.above(one) and one in self.above(other))

    def family(self, role: Role) -> Family:
        if (family := self._families.get(role)) is None:
            roles = reachable([role], lambda each: self._neighbours.get(each, ()))
            family = Family(
                tuple(sorted(roles)),
                any(each in self._functional for each in roles),
                tuple(sorted({along for each in roles for along in self._along.get(each, ())})),
                any(each in self._opposites for each in roles),
            )
            self._families.update(dict.fromkeys(roles, family))
        return family

    def opposition(self, one: Role, other: Role) -> tuple[Axiom, ...]:
        """The axioms that make two roles opposites, that one first. Empty if they are not."""
        theirs = self.above(other)
        for whole, inclusions in self.above(one).items():
            for opposite, axiom in self._opposites.get(whole, {}).items():
                if opposite in theirs and one != other:
                    return axiom, *inclusions, *theirs[opposite]
        return ()

    def shared_limits(self, one: Role, other: Role) -> Sequence[Limit]:
        """The functional roles that both imply."""
        if (shared := self._shared.get((one, other))) is None:
            common = [role for role in self.above(one) if role in self.above(other)]
            shared = [self._functional[role] for role in common if role in self._functional]
            self._shared[one, other] = shared
        return shared


def is_functional(limit: Limit) -> bool:
    return limit.most == 1 and not (limit.cls or limit.filler_class or limit.filler_test)
