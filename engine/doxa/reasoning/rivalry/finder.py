"""Fetches claims, and gathers each with those that might be its rivals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, is_blank
from doxa.model.time import DAWN, NEVER, Instant
from doxa.model.vocabulary import DIFFERENT_FROM, SAME_AS
from doxa.ontology.roles import Family
from doxa.ontology.rules import Role
from doxa.reasoning.inference.program import Program
from doxa.reasoning.ledger import Ledger
from doxa.reasoning.rivalry.authority import Authority
from doxa.reasoning.rivalry.group import Entry, RivalGroup, Side
from doxa.reasoning.rivalry.identity import Admits, Identity
from doxa.reasoning.rivalry.links import Links
from doxa.reasoning.rivalry.window import LONG_SLOT, recent_claims

Membership = tuple[RivalGroup, Entry]

_FIRST_PAGE = 32
# No term starts with a space.
_HIDDEN = " hidden "


class RivalFinder:
    def __init__(
        self,
        ledger: Ledger,
        authority: Authority,
        program: Program,
        focus: Instant = DAWN,
        cleared: Admits | None = None,
    ) -> None:
        """`focus` promises that no earlier instant will be asked about.

        `cleared` tells the claims that the reader may know of. None stands for all.
        """
        self.cleared = cleared or _always
        self._hides = cleared is not None
        self.ledger = ledger
        self.authority = authority
        self.program = program
        self.schema = program.schema
        self.links = Links(ledger, authority, program, self.cleared)
        self.identity = Identity(ledger, authority, program, self.links.is_in_force)
        self.focus = focus
        self._groups: dict[tuple[Term, Family, Term | None], RivalGroup] = {}
        self._entries: dict[tuple[RivalGroup, int], Entry] = {}
        self._memberships: dict[int, list[Membership]] = {}
        self._read: list[Sequence[ClaimRow]] = []

    def find(self, relation: Term, subject: Term | None, value: Term | None) -> Iterator[ClaimRow]:
        """The claims on record that match. Few are read unless the caller keeps asking."""
        claims = self.ledger.claims(relation, subject, value, _FIRST_PAGE)
        self._read.append(claims)
        yield from (claim for claim in claims if claim.revision <= self.authority.revision)
        if len(claims) == _FIRST_PAGE:
            given = {claim.seq for claim in claims}
            self._read.append(claims := self.ledger.claims(relation, subject, value))
            revision = self.authority.revision
            yield from (c for c in claims if c.revision <= revision and c.seq not in given)

    def in_focus(
        self, relation: Term, subject: Term | None, value: Term | None
    ) -> Iterable[ClaimRow]:
        """As `find`, though it may leave out the claims that ended before the focus."""
        if (
            subject is None
            or value is not None
            or self.focus == DAWN
            or not self._windowed(relation)
        ):
            return self.find(relation, subject, value)
        group, _ = self.groups(subject, relation, subject)[0]
        return sorted(entry.claim for entry in group.entries if entry.claim.subject == subject)

    def next_change(self, after: Instant) -> Instant:
        """The first later instant at which anything read so far starts or ends."""
        edges = (edge for rows in self._read for row in rows for edge in (row.start, row.until))
        return min((edge for edge in edges if edge is not None and edge > after), default=NEVER)

    def lies_within(self, fine: Term, coarse: Term, role: Role) -> bool:
        """Whether one filler of a role is a finer grain of another."""
        fine, coarse = self.identity.aliases(fine)[0], self.identity.aliases(coarse)[0]
        return coarse in self.identity.coarser(fine, self.schema.roles.family(role).along)

    def memberships(self, claim: ClaimRow) -> list[Membership]:
        """A claim's place in each rival group. It has none if it ended before the focus."""
        if (memberships := self._memberships.get(claim.seq)) is None:
            memberships = []
            for group, _ in self.groups(claim.subject, claim.relation, claim.value):
                if (entry := self._entries.get((group, claim.seq))) is not None:
                    memberships.append((group, entry))
            self._memberships[claim.seq] = memberships
        return memberships

    def groups(self, subject: Term, relation: Term, value: Term) -> list[tuple[RivalGroup, Side]]:
        """The rival groups that hold every rival of a triple, each with the triple's side in it."""
        traits = self.schema.traits(relation)
        # An alias is about its two names, so aliases must not be applied to it.
        aliases = _alone if relation in (SAME_AS, DIFFERENT_FROM) else self.identity.aliases
        subjects, values = aliases(subject), aliases(value)
        in_use = self.program.in_use
        family, backward = in_use(traits.family), in_use(traits.backward_family)
        groups = []
        if family.single or family.along or not (backward.single or backward.along):
            whole = family.single or family.along
            group = self._group(subjects, family, None if whole else values)
            groups.append((group, Side(traits.forward, values[0], False)))
        if backward.single or backward.along:
            group = self._group(values, backward, None)
            groups.append((group, Side(traits.backward, subjects[0], False)))
        return groups

    def _group(
        self, holders: tuple[Term, ...], family: Family, fillers: tuple[Term, ...] | None
    ) -> RivalGroup:
        key = (holders[0], family, fillers[0] if fillers else None)
        if (group := self._groups.get(key)) is not None:
            return group
        entries, revision, sole = [], self.authority.revision, []
        for role in family.roles:
            traits = self.schema.traits(role.relation)
            # Most claims have rivals only by their subject, so this is their one rival group.
            backward = self.program.in_use(traits.backward_family)
            if not (role.inverse or backward.single or backward.along):
                sole.append(role)
            for claim in self._candidates(role.relation, role.inverse, holders, fillers):
                if claim.revision <= revision:
                    filler = claim.subject if role.inverse else claim.value
                    filler = fillers[0] if fillers else self.identity.aliases(filler)[0]
                    side = Side(role, filler, claim.negated, traits.admits(claim.value))
                    start = DAWN if traits.timeless else claim.start
                    entries.append(Entry(start, claim.seq, side, claim))
        if self._hides and len(entries) > 1:
            entries = self._with_values_hidden(entries, family)
        group = RivalGroup(entries, self.authority.counts, family, self.schema.roles, self.identity)
        for entry in entries:
            self._entries[group, entry.seq] = entry
            if entry.side.role in sole:
                self._memberships[entry.seq] = [(group, entry)]
        self._groups[key] = group
        return group

    def _with_values_hidden(self, entries: list[Entry], family: Family) -> list[Entry]:
        """Keeps a claim above the clearance from confirming a guess at its value.

        It is compared with the cleared claims that were recorded before it. To any later one it
        is just some other value.
        """
        hidden = {each.seq for each in entries if not self.cleared(each.claim)}
        if not hidden:
            return entries
        known: dict[Term, None] = {}
        shown = []
        for entry in sorted(entries, key=lambda each: each.seq):
            side = entry.side
            if entry.seq not in hidden:
                known[side.filler] = None
            elif side.filler not in known and not is_blank(side.filler):
                side = side._replace(filler=self._stand_in(side, known, family))
            shown.append(entry._replace(side=side))
        return shown

    def _stand_in(self, hidden: Side, known: Iterable[Term], family: Family) -> Term:
        """A known value at another grain, such as the country of a secret town, or a mask."""
        for value in known:
            if not hidden.negated and self.identity.nested(value, hidden.filler, family.along):
                return value
            if hidden.filler in self.identity.coarser(value, family.along):
                return hidden.filler
        return _HIDDEN + hidden.filler

    def _candidates(
        self,
        relation: Term,
        inverse: bool,
        holders: tuple[Term, ...],
        fillers: Iterable[Term | None] | None,
    ) -> Sequence[ClaimRow]:
        claims: Sequence[ClaimRow] | None = None
        if len(holders) == 1 and self.focus > DAWN and not inverse and self._windowed(relation):
            claims = self.ledger.claims(relation, holders[0], None, LONG_SLOT)
            if len(claims) == LONG_SLOT:
                tools = self.ledger, self.authority, self.identity
                claims = recent_claims(*tools, self.schema.traits(relation), holders[0], self.focus)
        if claims is None:
            claims = [
                claim
                for holder in holders
                for filler in fillers or (None,)
                for claim in self.ledger.claims(
                    relation, *((filler, holder) if inverse else (holder, filler))
                )
            ]
        self._read.append(claims)
        return claims

    def _windowed(self, relation: Term) -> bool:
        """Whether a slot of this relation is a plain succession, of which a part can be read."""
        traits, program = self.schema.traits(relation), self.program
        return (
            traits.successive
            and relation not in program.with_blanks
            and relation not in program.with_approvals
        )


def _always(claim: ClaimRow) -> bool:
    return True


def _alone(term: Term) -> tuple[Term, ...]:
    return (term,)
