"""The rules that can fire in one tenant, given the relations and classes that it uses.

An ontology may have thousands of axioms. Keeping only those that the data can reach is what lets
a check on a plain relation skip inference altogether.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

from doxa.model.records import Axiom
from doxa.model.rows import APPROVED, DENIED, WITH_BLANK, ClaimRow, Usage
from doxa.model.terms import Term
from doxa.model.vocabulary import OWL, RDFS, SAME_AS, THING, TYPE
from doxa.ontology.graph import reachable
from doxa.ontology.roles import Family, is_functional
from doxa.ontology.rules import (
    IDENTITY,
    Atom,
    Kind,
    Limit,
    Predicate,
    Role,
    Rule,
    X,
    Y,
    Z,
    member,
    predicate_of,
)
from doxa.ontology.schema import Schema

_THING = Predicate(TYPE, THING)
_ONE_ENTITY = Axiom("they are one entity", (SAME_AS, TYPE, OWL + "ObjectProperty"))
_ANYTHING = Axiom("everything is an owl:Thing", (THING, TYPE, RDFS + "Class"))
_DENIAL = Axiom("a claim and its denial cannot both hold", (THING, TYPE, OWL + "Class"))
_MOST_VARIANTS = 256


class Program:
    def __init__(self, schema: Schema, signature: frozenset[Usage], thorough: bool = False) -> None:
        """A `thorough` program also keeps the constraints that rivalry has already enforced."""
        self.schema = schema
        self.signature = signature
        self.claimed = frozenset(usage.relation for usage in signature)
        self.stated = frozenset(
            Predicate(usage.relation, usage.cls or None, usage.manner == DENIED)
            for usage in signature
        )
        self.with_blanks = {usage.relation for usage in signature if usage.manner == WITH_BLANK}
        self.with_approvals = {usage.relation for usage in signature if usage.manner == APPROVED}
        self._denied = {usage.relation for usage in signature if usage.manner == DENIED}
        rules, self.live = self._reachable()
        self.has_identity = IDENTITY in self.live
        self.infers_identity = any(
            atom.predicate != IDENTITY
            for rule in rules
            if rule.head and rule.head.predicate == IDENTITY
            for atom in rule.body
        )
        unsettled = self.live if thorough or self.infers_identity else self._unsettled(rules)
        self.limits = self._limits(unsettled)
        self._use(rules + self._denials(unsettled))
        self._counts_things = any(a.predicate == _THING for rule in rules for a in rule.body)
        self._equality: dict[Predicate, tuple[Rule, ...]] = {}
        self._steps: dict[Sequence[Term], list[Role]] = {}
        self._in_use: dict[Family, Family] = {}
        self._variants: dict[Predicate, Program] = {}

    def _use(self, rules: list[Rule]) -> None:
        self.rules = rules
        self.deriving: dict[Predicate, list[Rule]] = {}
        for rule in rules:
            if rule.head is not None:
                self.deriving.setdefault(rule.head.predicate, []).append(rule)
        self.axiomatic = [rule for rule in rules if not rule.body]
        self.risky = self._risky(rules)
        """The predicates from which a clash can be reached."""
        self._triggers: dict[Predicate, list[tuple[Rule, int]]] = {}
        for rule in rules:
            if rule.head is None or rule.head.predicate in self.risky:
                for index, atom in enumerate(rule.body):
                    self._triggers.setdefault(atom.predicate, []).append((rule, index))

    @property
    def is_plain(self) -> bool:
        """Whether the beliefs are just the claims that stand: nothing follows, and none clash."""
        return not (self.deriving or self.risky)

    def infers(self, predicate: Predicate) -> bool:
        """Whether a predicate can have facts that no claim states."""
        return predicate in self.deriving or (self.has_identity and predicate in self.live)

    def narrowed(self, keeps: Callable[[Rule], bool], limits: Collection[Limit]) -> Program:
        """With only some of the rules and limits."""
        part = copy(self)
        kept = ((key, [x for x in each if x in limits]) for key, each in self.limits.items())
        part.limits = {predicate: some for predicate, some in kept if some}
        part._use(list(filter(keeps, self.rules)))
        part.live = part.risky
        return part

    def toward_clashes(self) -> Program:
        """With only the rules from which a clash can be reached."""
        limits = {limit for each in self.limits.values() for limit in each}
        return self.narrowed(lambda rule: not rule.head or rule.head[0] in self.risky, limits)

    def supposing(self, predicate: Predicate) -> Program:
        """The program that would apply if a claim of this predicate were made."""
        known = self.stated if self._counts_things else self.live
        if predicate in known and predicate != IDENTITY:
            return self
        if (variant := self._variants.get(predicate)) is None:
            if len(self._variants) >= _MOST_VARIANTS:
                self._variants.clear()
            usage = Usage(predicate.relation, predicate.cls or "", "")
            variant = Program(self.schema, self.signature | {usage}, predicate == IDENTITY)
            self._variants[predicate] = variant
        return variant

    def is_named(self, predicate: Predicate) -> bool:
        """Whether its facts are ones that a user can see, and not just steps on the way."""
        name = predicate.cls or predicate.relation
        return predicate in self.stated or not (name.startswith(("_:", " ")) or name == THING)

    @cached_property
    def named(self) -> list[Predicate]:
        """The live predicates that make facts which a user can see, in a fixed order."""
        return sorted(
            filter(self.is_named, self.live),
            key=lambda predicate: (predicate.relation, predicate.cls or "", predicate.negated),
        )

    @cached_property
    def named_by_relation(self) -> dict[Term | None, list[Predicate]]:
        """None stands for any."""
        found: dict[Term | None, list[Predicate]] = {None: self.named}
        for predicate in self.named:
            found.setdefault(predicate.relation, []).append(predicate)
        return found

    def may_conflict(self, claim: ClaimRow) -> bool:
        """False if nothing in this tenant could be a claim's rival, end it, or clash with it."""
        traits = self.schema.traits(claim.relation)
        return (
            traits.family.single
            or traits.backward_family.single
            or traits.family.has_opposites
            or claim.until is not None
            or claim.ruled
            or claim.relation in self.links
            or predicate_of(claim.relation, claim.value, claim.negated) in self.risky
            or any(role.relation in self._denied for role in traits.family.roles)
        )

    def in_use(self, family: Family) -> Family:
        """A family as far as it has claims. A large ontology joins hundreds of roles in one."""
        if (used := self._in_use.get(family)) is None:
            roles = tuple(role for role in family.roles if role.relation in self.claimed)
            single = any(self.schema.roles.shared_limits(role, role) for role in roles)
            used = self._in_use.setdefault(family, replace(family, roles=roles, single=single))
        return used

    @cached_property
    def refined(self) -> list[Family]:
        """The families in use in which one value can be a finer grain of another."""
        every = (self.schema.traits(relation) for relation in sorted(self.claimed))
        families = (family for each in every for family in (each.family, each.backward_family))
        return [family for family in dict.fromkeys(families) if family.along]

    @cached_property
    def links(self) -> frozenset[Term]:
        """The relations in use that make two values one answer: as aliases, or by grain."""
        steps = {role.relation for family in self.refined for role in self.steps(family.along)}
        return frozenset(steps | ({SAME_AS} & self.claimed))

    def steps(self, along: Sequence[Term]) -> list[Role]:
        """The roles in use whose claims lead from a finer value to a coarser."""
        if (steps := self._steps.get(along)) is None:
            roles = (role for each in along for role in self.schema.roles.below(Role(each)))
            steps = self._steps[along] = [role for role in roles if role.relation in self.claimed]
        return steps

    def equality(self, predicate: Predicate) -> tuple[Rule, ...]:
        """The rules that carry a fact to another name for its subject, and for its value."""
        if not self.has_identity or predicate == IDENTITY:
            return ()
        if (rules := self._equality.get(predicate)) is None:
            value = predicate.cls or Y
            head = Atom(predicate, X, value)
            bodies = [(Atom(IDENTITY, X, Z), Atom(predicate, Z, value))]
            if predicate.cls is None:
                bodies.append((Atom(IDENTITY, Z, Y), Atom(predicate, X, Z)))
            rules = tuple(Rule(head, body, _ONE_ENTITY, Kind.EQUALITY) for body in bodies)
            self._equality[predicate] = rules
        return rules

    def triggers(self, predicate: Predicate) -> list[tuple[Rule, int]]:
        """The rules on the way to a clash that a fact can fire, each with the atom it matches."""
        triggers = self._triggers.get(predicate, [])
        if predicate == IDENTITY:
            return triggers + [(rule, 0) for each in self.risky for rule in self.equality(each)]
        return triggers + [(rule, 1) for rule in self.equality(predicate)]

    def _reachable(self) -> tuple[list[Rule], frozenset[Predicate]]:
        rules = [rule for rule in self.schema.rules if rule.kind is not Kind.BLANK_MERGE]
        if self.with_blanks:
            blank = {each for each in self.stated if each.relation in self.with_blanks}
            touched = _downstream(blank, self.schema.rules)
            rules += [
                rule
                for rule in self.schema.rules
                if rule.kind is Kind.BLANK_MERGE and rule.body[0].predicate in touched
            ]
        if any(atom.predicate == _THING for rule in rules for atom in rule.body):
            rules += self._everything_is_a_thing()
        waiting: dict[Predicate, list[Rule]] = {}
        for rule in rules:
            for predicate in {atom.predicate for atom in rule.body}:
                waiting.setdefault(predicate, []).append(rule)
        live = {*self.stated, *(r.head.predicate for r in rules if r.head and not r.body)}
        queue = list(live)
        for predicate in queue:
            for rule in waiting.get(predicate, ()):
                if rule.head and rule.head.predicate not in live and _fires(rule, live):
                    live.add(rule.head.predicate)
                    queue.append(rule.head.predicate)
        return [rule for rule in rules if _fires(rule, live)], frozenset(live)

    def _everything_is_a_thing(self) -> list[Rule]:
        rules = []
        for predicate in sorted(self.stated - {_THING}, key=str):
            atom = Atom(predicate, X, predicate.cls or Y)
            literal_values = self.schema.traits(predicate.relation).takes_literals
            for end in (X,) if predicate.cls or literal_values else (X, Y):
                rules.append(Rule(member(end, THING), (atom,), _ANYTHING))
        return rules

    @staticmethod
    def _unsettled(rules: list[Rule]) -> frozenset[Predicate]:
        """Predicates with facts that rivalry cannot see: more than a hierarchy gives them."""
        seen_through = (Kind.INCLUSION, Kind.REFINEMENT)
        inferred = {r.head.predicate for r in rules if r.head and r.kind not in seen_through}
        return frozenset(_downstream(inferred, [r for r in rules if r.kind is Kind.INCLUSION]))

    def _limits(self, unsettled: frozenset[Predicate]) -> dict[Predicate, list[Limit]]:
        limits: dict[Predicate, list[Limit]] = {}
        for limit in self.schema.limits:
            parts = {Predicate(limit.role.relation)}
            parts |= {Predicate(TYPE, cls) for cls in (limit.cls, limit.filler_class) if cls}
            if parts <= (unsettled if is_functional(limit) else self.live):
                for predicate in parts:
                    limits.setdefault(predicate, []).append(limit)
        return limits

    def _denials(self, unsettled: frozenset[Predicate]) -> list[Rule]:
        rules = []
        for denied in sorted(each for each in self.stated if each.negated):
            affirmed, value = denied._replace(negated=False), denied.cls or Y
            if affirmed in unsettled:
                rules.append(
                    Rule(None, (Atom(affirmed, X, value), Atom(denied, X, value)), _DENIAL)
                )
        return rules

    def _risky(self, rules: Iterable[Rule]) -> frozenset[Predicate]:
        risky = {*self.limits, *(a.predicate for r in rules if r.head is None for a in r.body)}
        if risky and self.has_identity:
            risky.add(IDENTITY)

        def premises(predicate: Predicate) -> Iterable[Predicate]:
            return (atom.predicate for r in self.deriving.get(predicate, ()) for atom in r.body)

        return frozenset(reachable(risky, premises))


def _fires(rule: Rule, live: set[Predicate]) -> bool:
    return all(atom.predicate in live for atom in rule.body)


def _downstream(start: set[Predicate], rules: Iterable[Rule]) -> set[Predicate]:
    """These predicates, and all that the rules derive with their help."""
    heads: dict[Predicate, set[Predicate]] = {}
    for rule in rules:
        for atom in rule.body:
            if rule.head is not None:
                heads.setdefault(atom.predicate, set()).add(rule.head.predicate)
    return set(reachable(start, lambda predicate: heads.get(predicate, ())))
