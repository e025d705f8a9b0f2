"""Keeps the closures that were last used, and decides when one is worth building."""

from __future__ import annotations

import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from doxa.model.errors import TooLargeError
from doxa.model.time import Instant
from doxa.reasoning.closure.joins import OverflowedError
from doxa.reasoning.closure.view import ClosureView, Place
from doxa.tenant.collector import in_bulk
from doxa.tenant.progress import counting
from doxa.tenant.scan import standing_claims
from doxa.tenant.setup import Setup
from doxa.tenant.visibility import Visibility

if TYPE_CHECKING:
    from doxa.tenant.snapshot import Snapshot

FREE_STEPS = 256
"""A search this short is not counted: it costs about what a look in the closure does."""
LEAST_STEPS = 1024
"""Building costs about this many steps of a search, and one more for each record."""
_FACTS_PER_STEP = 64
_MOST_KEPT = 64

_Key = tuple[str, object, bool]
"""A tenant, what the reader may see, and whether it is for the present."""


@dataclass(eq=False)
class _Slot:
    basis: tuple[object, ...]
    view: ClosureView | None = None
    steps: int = 0
    """Taken by searches since a view was last built."""
    least: int = 0
    """After a closure proved too large for the work that it would save: when to try again."""


class Closures:
    """Those of one store."""

    def __init__(self) -> None:
        self._slots: OrderedDict[_Key, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def slot(self, key: _Key, basis: tuple[object, ...]) -> _Slot:
        with self._lock:
            slot = self._slots.pop(key, None)
            if slot is None or slot.basis != basis:
                # The tenant's other closures may hold what has been erased.
                for other in [k for k, each in self._slots.items() if k[0] == key[0]]:
                    if self._slots[other].basis[0] != basis[0]:
                        del self._slots[other]
                slot = _Slot(basis)
            self._slots[key] = slot
            if len(self._slots) > _MOST_KEPT:
                self._slots.popitem(last=False)
            return slot

    def trim(self, most: int) -> None:
        """Lets go of the closures that were used longest ago, down to so many facts or one."""
        with self._lock:
            built = [slot for slot in self._slots.values() if slot.view]
            size = sum(slot.view.size for slot in built if slot.view)
            for slot in built[:-1]:
                if size > most and slot.view:
                    size, slot.view = size - slot.view.size, None

    def drop(self, tenant: str | None = None) -> None:
        with self._lock:
            for key in [key for key in self._slots if tenant in (None, key[0])]:
                del self._slots[key]


class ReaderViews:
    """The closures for one reader of one revision: of the present, and of one other time."""

    def __init__(
        self, snapshot: Snapshot, setup: Setup, revision: int, visible: Visibility | None
    ) -> None:
        self._snapshot, self._revision, self._visible = snapshot, revision, visible
        self._timeline = partial(snapshot.timeline, visible=visible, setup=setup)
        self._context = snapshot.access.context
        self._basis = setup.epoch, setup.schema, setup.trust.ratings, snapshot.rewritten
        own = visible.own if visible and visible.hides_any else None
        self._sees_own = own is not None and own <= revision
        self._is_latest = setup is snapshot.setup and revision >= snapshot.committed
        self._sight = visible.key if visible else None
        if self._sees_own and own is not None and own <= snapshot.committed:
            self._sight, self._sees_own = (self._sight, own), False

    def place(self, at: Instant) -> Place:
        snapshot = self._snapshot
        draft = snapshot.draft(self._sees_own) if self._revision > snapshot.committed else None
        return Place(self._revision, at, draft, snapshot.committed, self._timeline, self._visible)

    def at_hand(self, at: Instant) -> ClosureView | None:
        if self._is_present(at):
            return self._slot(True).view
        # Moving a view across time can cost more than a search.
        place = self.place(at)
        views = (self._slot(present).view for present in (False, True)[: 1 + self._is_latest])
        return next((view for view in views if view and view.is_at(place)), None)

    def earned(self, at: Instant, steps: int, so_far: int) -> ClosureView | None:
        if so_far < FREE_STEPS:
            return None
        slot = self._slot(self._is_present(at))
        slot.steps += steps
        if slot.steps < max(LEAST_STEPS + self._snapshot.head.last_seq, slot.least):
            return None
        most = self._context.policy.largest_closure
        try:
            return self._view(at, slot, min(most, _FACTS_PER_STEP * (slot.steps + LEAST_STEPS)))
        except OverflowedError:
            slot.least = 4 * slot.steps
            return None

    def required(self, at: Instant) -> ClosureView:
        """For a question about everything that is believed."""
        most = self._context.policy.largest_closure
        try:
            return self._view(at, self._slot(self._is_present(at)), most)
        except OverflowedError:
            raise too_large(most) from None

    def _view(self, at: Instant, slot: _Slot, most: int) -> ClosureView:
        if actual := self._snapshot.actual:
            return actual.views(self._visible)._view(at, slot, most)
        place, view, policy = self.place(at), slot.view, self._context.policy
        if view is not None:
            with view.lock:
                if view.move(place):
                    slot.steps = 0
                    return view
        slot.view = view = None
        claims = standing_claims(self._snapshot, at, partial(self._timeline, self._revision))
        with in_bulk(), counting("Inferring", "facts", self._snapshot.shows_progress) as report:
            slot.view = view = ClosureView(place, claims, most, report)
        view.allow(policy.largest_closure)
        slot.steps = slot.least = 0
        self._context.closures.trim(policy.largest_closure)
        return view

    def _is_present(self, at: Instant) -> bool:
        return self._is_latest and at == self._snapshot.now and self._snapshot.known_at is None

    def _slot(self, present: bool) -> _Slot:
        key = self._snapshot.access.tenant, self._sight, present
        return self._context.closures.slot(key, self._basis)


def too_large(most: int) -> TooLargeError:
    return TooLargeError(
        f"More than {most:,} facts follow from this tenant's claims, which is the policy's "
        "largest_closure. Raise it if there is the memory, or look for a transitive relation, a "
        "chain or an alias that joins more than was meant. check and facts still work."
    )
