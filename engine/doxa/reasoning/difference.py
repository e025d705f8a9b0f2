"""Which claims may stand otherwise than they did at another revision or instant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.time import Instant
from doxa.model.vocabulary import SAME_AS
from doxa.reasoning.ledger import Ledger
from doxa.reasoning.rivalry.finder import RivalFinder
from doxa.reasoning.rivalry.group import RivalGroup

# Past these, starting afresh is the quicker way.
_MOST_CHANGED = 2000
_MOST_FOLLOWED = 20_000


class Cursor:
    """The revision and the instant that a view has reached."""

    def __init__(self, ledger: Ledger, revision: int, at: Instant) -> None:
        self.revision, self.at = revision, at
        self.steady = ledger.steady_span(at)
        """No claim that the view has met starts or ends inside this span."""

    def is_steady(self, at: Instant) -> bool:
        return self.steady[0] <= at < self.steady[1]

    def advance(
        self, ledger: Ledger, revision: int, at: Instant, since: int | None = None
    ) -> list[ClaimRow] | None:
        """Gives the claims made, ruled on, started or ended on the way, either way in time.

        With `since`, all that were made or ruled on after that revision. If they are too many, it
        gives None and stays where it is.
        """
        changed = []
        if since is not None or revision != self.revision:
            since = min(revision, self.revision) if since is None else since
            changed += ledger.changed_since(since, _MOST_CHANGED)
        if not self.is_steady(at):
            changed += ledger.starting_or_ending(min(self.at, at), max(self.at, at), _MOST_CHANGED)
        if len(changed) >= _MOST_CHANGED:
            return None
        first, last = self.steady if self.is_steady(at) else ledger.steady_span(at)
        edges = [edge for c in changed for edge in (c.start, c.until) if edge is not None]
        first = max([first, *(edge for edge in edges if edge <= at)])
        self.steady = first, min([last, *(edge for edge in edges if edge > at)])
        latest = max(revision, self.revision)
        self.revision, self.at = revision, at
        return [claim for claim in changed if claim.revision <= latest]


def neighbourhood(
    before: RivalFinder, after: RivalFinder, changed: Iterable[ClaimRow]
) -> list[ClaimRow] | None:
    """The changed claims and all whose standing may depend on them, or None if they are many."""
    found: dict[str, ClaimRow] = {}
    groups, links = set[RivalGroup](), set[int]()
    queue = list(changed)

    def follow(link: ClaimRow) -> None:
        if link.relation in after.program.links and link.seq not in links:
            links.add(link.seq)
            queue.extend(chain([link], _linked(before, link), _linked(after, link)))

    for claim in queue.copy():
        follow(claim)
    for claim in queue:
        if len(found) > _MOST_FOLLOWED:
            return None
        if claim.id in found:
            continue
        found[claim.id] = claim
        for link in after.links.near(claim) if after.program.links else ():
            if before.links.is_in_force(link) != after.links.is_in_force(link):
                follow(link)
        for group, _ in after.groups(claim.subject, claim.relation, claim.value):
            if group not in groups:
                groups.add(group)
                queue += (entry.claim for entry in group.entries if entry.claim.id not in found)
    return list(found.values())


def _linked(finder: RivalFinder, link: ClaimRow) -> Iterator[ClaimRow]:
    """The claims whose ends may be the same as others, or lie within them, because of a link."""
    program, identity = finder.program, finder.identity
    ends = [end for end in (link.subject, link.value) if not isinstance(end, Literal)]
    if link.relation == SAME_AS:
        for name in dict.fromkeys(name for end in ends for name in identity.aliases(end)):
            yield from finder.ledger.mentions(name)
    for relation in sorted(program.claimed):
        traits = program.schema.traits(relation)
        for family, inverse in ((traits.family, False), (traits.backward_family, True)):
            roles = program.steps(family.along)
            inner: list[Term] = ends if roles and link.relation == SAME_AS else []
            inner = inner or [
                link.value if role.inverse else link.subject
                for role in roles
                if role.relation == link.relation
            ]
            for start in (identity.aliases(each)[0] for each in inner):
                for place in (start, *identity.finer(start, family.along)):
                    for name in identity.aliases(place):
                        yield from finder.find(relation, *(name, None) if inverse else (None, name))
