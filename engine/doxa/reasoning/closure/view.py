"""The closure of one reader's beliefs, moved from claim to claim and from instant to instant.

It can move back as well as on, so a write may use it before it commits, and then roll back.
"""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakSet

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.time import Instant
from doxa.model.vocabulary import TYPE
from doxa.ontology.rules import Predicate
from doxa.reasoning.closure.clauses import STANDS_FOR, as_declared
from doxa.reasoning.closure.closure import Closure
from doxa.reasoning.closure.cores import entry_of, standing_claims
from doxa.reasoning.closure.objections import Objections
from doxa.reasoning.closure.tables import Batch, Entry, Pair, batch_of, entries
from doxa.reasoning.difference import Cursor, neighbourhood
from doxa.reasoning.inference.program import Program
from doxa.reasoning.rivalry.identity import Admits
from doxa.reasoning.rivalry.timeline import Timeline

_MOVES_KEPT = 32
_MOST_WATCHED = 50_000


@dataclass(eq=False)
class Draft:
    """One state of a write. If the write ends in that state, it becomes the tenant's."""

    committed: bool = False


class Place(NamedTuple):
    """Where a view is to be, and how to read the claims there."""

    revision: int
    at: Instant
    draft: Draft | None
    committed: int
    """The last committed revision that can be read."""
    timeline: Callable[[int], Timeline]
    visible: Admits | None


class _Move(NamedTuple):
    """The claims that a view has weighed again since it left a committed revision."""

    left: int
    claims: list[ClaimRow]


@dataclass(eq=False)
class Watch:
    """The facts that may have come or gone since it was last emptied, or None if it lost track."""

    facts: dict[Entry, None] | None


class ClosureView:
    """To be used under its `lock`. After an error it is `broken`, and no longer moves."""

    def __init__(
        self,
        place: Place,
        claims: Iterable[ClaimRow],
        most: int,
        report: Callable[[int], None] | None = None,
    ) -> None:
        """`claims` are those that stand at the place."""
        self.lock = threading.RLock()
        self.broken = False
        self.version = 0
        self.respelt: set[Entry] = set()
        """The facts whose literal may be spelt otherwise by their claims than it is here."""
        self._draft, self._moves = place.draft, deque[_Move](maxlen=_MOVES_KEPT)
        self._watches: WeakSet[Watch] = WeakSet()
        timeline = place.timeline(place.revision)
        self.cursor = Cursor(timeline.finder.ledger, place.revision, place.at)
        stated, hidden = self._gather(claims, place.visible)
        self._standing = self.shown = Closure(timeline.finder.program, most)
        """`shown` is from the claims that are believed and visible. Mostly that is all of them."""
        self._standing.report = report
        self._standing.add(stated)
        self._standing.report = None
        self.objections = Objections(self._standing)
        objected = self.objections.update(timeline, place.at, None, [])
        hidden += (fact for fact in objected if not self._shows(fact, timeline, place))
        if hidden:
            self.shown = self._standing.copy()
            self.shown.remove(batch_of(hidden))

    @property
    def size(self) -> int:
        return self._standing.size + (self.shown.size if self.shown is not self._standing else 0)

    def allow(self, most: int) -> None:
        """Lets it grow to so many derived facts."""
        self._standing.most = self.shown.most = most

    def watch(self) -> Watch:
        self._watches.add(watch := Watch({}))
        return watch

    def is_at(self, place: Place) -> bool:
        if self._draft and self._draft.committed:
            self._draft = None
        same = self._draft is place.draft and self.cursor.revision == place.revision
        return same and self.cursor.is_steady(place.at) and not self.broken

    def move(self, place: Place) -> bool:
        """False if it cannot get there, or a new view would be quicker."""
        if self.is_at(place):
            return True
        if self.broken or (back := self._way_back(place)) is None:
            return False
        left = min(self.cursor.revision, place.revision, place.committed, *(m.left for m in back))
        timeline = place.timeline(place.revision)
        before = place.timeline(min(self.cursor.revision, place.committed)).finder
        since = left if back or place.draft else None
        changed = self.cursor.advance(timeline.finder.ledger, place.revision, place.at, since)
        if changed is None:
            return False
        self.broken = True
        undone = [claim for _ in back for claim in self._moves.pop().claims]
        claims = neighbourhood(before, timeline.finder, [*changed, *undone])
        if claims is None:
            return False
        self._apply(list(dict.fromkeys(map(entry_of, claims))), timeline, place)
        self._moves.append(_Move(left, claims))
        self._draft, self.broken = place.draft, False
        return True

    def _way_back(self, place: Place) -> list[_Move] | None:
        """The latest moves, as far as they went to states that cannot be read from the place."""
        back: list[_Move] = []
        if self._draft is None and self.cursor.revision <= place.committed:
            return back
        for move in reversed(self._moves):
            back.append(move)
            if move.left <= place.committed:
                return back
        return None

    def _gather(
        self, claims: Iterable[ClaimRow], visible: Admits | None
    ) -> tuple[Batch, list[Entry]]:
        """The facts that the claims state, and those that only hidden ones do."""
        seen: defaultdict[tuple[Term, Term | None, bool], dict[Pair, bool]] = defaultdict(dict)
        shared = dict[Term, Term]().setdefault  # each row comes with its own copy of a term
        for claim in claims:
            subject, relation, value, negated = claim[2:6]
            pairs = seen[relation, value if relation == TYPE else None, negated]
            is_literal = isinstance(value, Literal)
            pair = shared(subject, subject), value if is_literal else shared(value, value)
            if is_literal and pair in pairs:
                self.respelt.add(entry_of(claim))
            pairs[pair] = visible is None or visible(claim) or pairs.get(pair, False)
        hidden = [
            (Predicate(*key), p) for key, pairs in seen.items() for p in pairs if not pairs[p]
        ]
        return {Predicate(*key): list(pairs) for key, pairs in seen.items()}, hidden

    def _apply(self, facts: list[Entry], timeline: Timeline, place: Place) -> None:
        standing, program = self._standing, timeline.finder.program
        self.version += 1
        self.respelt.update(fact for fact in facts if isinstance(fact[1][1], Literal))
        stand = {fact: any(standing_claims(timeline, place.at, fact)) for fact in facts}
        old = standing.program
        changed = _restate(standing, program, stand)
        has_new_limits = program is not old and program.limits != old.limits
        objected = self.objections.update(
            timeline, place.at, None if has_new_limits else changed, facts
        )
        show = {fact: self._shows(fact, timeline, place) for fact in (*facts, *objected)}
        if self.shown is standing and any(show[f] != standing.is_stated(*f) for f in show):
            self.shown = standing.copy()
            self._tell(changed)
        if self.shown is not standing:
            changed = _restate(self.shown, program, show)
        self._tell(changed)
        self._tell(batch_of(show))

    def _shows(self, fact: Entry, timeline: Timeline, place: Place) -> bool:
        return any(
            (place.visible is None or place.visible(claim)) and not self.objections.to(claim)
            for claim in standing_claims(timeline, place.at, fact)
        )

    def _tell(self, changed: Batch) -> None:
        for watch in self._watches:
            if watch.facts is not None:
                watch.facts |= {(as_declared(key), pair): None for key, pair in entries(changed)}
                if STANDS_FOR in changed or len(watch.facts) > _MOST_WATCHED:
                    watch.facts = None


def _restate(closure: Closure, program: Program, stated: dict[Entry, bool]) -> Batch:
    """Makes each fact stated or not. Gives the facts that came or went."""
    changes = [closure.follow(program)] if program is not closure.program else []
    changes.append(closure.remove(batch_of(fact for fact in stated if not stated[fact])))
    changes.append(closure.add(batch_of(fact for fact in stated if stated[fact])))
    return batch_of(fact for each in changes for fact in entries(each))
