"""Keeps a lesser source's links from changing how a greater source's claims stand.

A link is an alias, or a claim that one value lies within another. It has no rival to lose to, yet
it decides which other claims are rivals. So it is held if it would set two greater claims against
each other, or reconcile two greater rivals. Only a map that was there before them may do that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import SAME_AS
from doxa.ontology.roles import Family
from doxa.reasoning.inference.program import Program
from doxa.reasoning.ledger import Ledger
from doxa.reasoning.rivalry.authority import Authority
from doxa.reasoning.rivalry.identity import Admits, Identity


class _Seen(NamedTuple):
    """A claim, as it looks from one of the names that an alias joins."""

    name: Term
    other_end: Term
    near: Family
    far: Family
    claim: ClaimRow


class Links:
    def __init__(
        self, ledger: Ledger, authority: Authority, program: Program, cleared: Admits
    ) -> None:
        self._ledger, self._authority, self._program = ledger, authority, program
        self._cleared = cleared
        self._overrulers: dict[int, ClaimRow | None] = {}

    def is_in_force(self, link: ClaimRow) -> bool:
        return self._cleared(link) and self.overruler(link) is None

    def overruler(self, link: ClaimRow) -> ClaimRow | None:
        """One of the greater claims for whose sake a link is held."""
        if link.relation not in self._program.links or not self._is_lesser(link):
            return None
        if link.seq not in self._overrulers:
            self._overrulers[link.seq] = next(self._affected(link), None)
        return self._overrulers[link.seq]

    def near(self, claim: ClaimRow) -> Iterator[ClaimRow]:
        """The lesser links that a claim might overrule."""
        identity, traits = self._unjudged, self._program.schema.traits(claim.relation)
        for end, along in (
            (claim.value, traits.family.along),
            (claim.subject, traits.backward_family.along),
        ):
            for place in (end, *identity.coarser(identity.aliases(end)[0], along)):
                for name in () if isinstance(place, Literal) else identity.aliases(place):
                    for relation in self._program.links:
                        links = [*self._ledger.claims(relation, name, None)]
                        links += (
                            self._ledger.claims(relation, None, name) if relation == SAME_AS else ()
                        )
                        yield from filter(self._is_lesser, links)

    @cached_property
    def _unjudged(self) -> Identity:
        return self._following(lambda claim: True)

    def _following(self, admits: Admits) -> Identity:
        tools = self._ledger, self._authority, self._program
        return Identity(*tools, lambda claim: self._cleared(claim) and admits(claim))

    def _is_lesser(self, link: ClaimRow) -> bool:
        trust = self._authority.trust
        lesser = trust.of(link.source) < trust.highest
        return lesser and not link.negated and not self._authority.is_approved(link)

    def _affected(self, link: ClaimRow) -> Iterator[ClaimRow]:
        trust, authority = self._authority.trust, self._authority
        own = trust.of(link.source)

        def greater(claim: ClaimRow) -> bool:
            return trust.of(claim.source) > own and authority.counts(claim) and self._cleared(claim)

        with_it = self._following(lambda c: trust.of(c.source) >= own or authority.is_approved(c))
        without = self._following(lambda c: trust.of(c.source) > own or authority.is_approved(c))
        if link.relation == SAME_AS:
            yield from self._joined(link, greater, with_it, without)
        if not isinstance(link.value, Literal):
            yield from self._nested(link, greater, with_it, without)

    def _joined(
        self, link: ClaimRow, greater: Admits, with_it: Identity, without: Identity
    ) -> Iterator[ClaimRow]:
        """The greater claims that an alias would bring together, from two of its names."""
        alike: dict[tuple[Family, Term | None], dict[object, _Seen]] = {}
        for name in with_it.aliases(link.subject):
            for claim in filter(greater, self._ledger.mentions(name)):
                traits = self._program.schema.traits(claim.relation)
                near, far, other = traits.family, traits.backward_family, claim.value
                if claim.subject != name:
                    near, far, other = far, near, claim.subject
                seen = _Seen(without.aliases(name)[0], with_it.aliases(other)[0], near, far, claim)
                group = alike.setdefault((near, None if near.single or near.along else seen[1]), {})
                gist = seen[:2], claim.negated, claim.until is None
                group.setdefault(gist, seen)
        for group in alike.values():
            for one, two in combinations(group.values(), 2):
                if one.name != two.name and _would_change(one, two):
                    yield max(one.claim, two.claim)

    def _nested(
        self, link: ClaimRow, greater: Admits, with_it: Identity, without: Identity
    ) -> Iterator[ClaimRow]:
        """The greater claims whose values would lie one within the other, through the link."""
        ends = {with_it.aliases(end)[0] for end in (link.subject, link.value)}
        for family in self._program.refined:
            along = family.along
            above = ends.union(*(with_it.coarser(end, along) for end in ends))
            places = [name for place in above for name in with_it.aliases(place)]
            for holder, outer, coarse in self._claims_in(family, [None], places, greater):
                holders = with_it.aliases(holder)
                for _, inner, fine in self._claims_in(family, holders, [None], greater):
                    start, goal = with_it.aliases(inner)[0], with_it.aliases(outer)[0]
                    reached = with_it.coarser(start, along)
                    below = all(goal == end or goal in with_it.coarser(end, along) for end in ends)
                    through = below and goal in reached and ends <= {start, *reached}
                    anyway = without.aliases(outer)[0] in without.coarser(
                        without.aliases(inner)[0], along
                    )
                    revives = family.single and link.seq > max(fine.seq, coarse.seq)
                    if through and not anyway and not fine.negated and (coarse.negated or revives):
                        yield max(fine, coarse)

    def _claims_in(
        self,
        family: Family,
        holders: Sequence[Term | None],
        fillers: Sequence[Term | None],
        admits: Admits,
    ) -> Iterator[tuple[Term, Term, ClaimRow]]:
        """Each with its holder and its filler. None stands for any."""
        for role, holder, filler in product(family.roles, holders, fillers):
            ends = (filler, holder) if role.inverse else (holder, filler)
            for claim in filter(admits, self._ledger.claims(role.relation, *ends)):
                one, other = claim.subject, claim.value
                yield (other, one, claim) if role.inverse else (one, other, claim)


def _would_change(one: _Seen, two: _Seen) -> bool:
    """Whether two claims would stand otherwise if their names were one."""
    a, b = one.claim, two.claim
    if one.other_end != two.other_end:
        if a.negated or b.negated:
            return a.negated != b.negated and bool(one.near.along)
        return one.near.single
    closes = (a.until is None) != (b.until is None)
    return a.negated != b.negated or closes or one.far.single
