"""A caller's access to one tenant, and one consistent read of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from types import TracebackType
from typing import Self

from doxa.model.enums import Sensitivity, levels_up_to
from doxa.model.errors import InputError
from doxa.model.policy import Policy
from doxa.model.rows import ChangeRow, ClaimRow
from doxa.model.signing import Signer
from doxa.model.time import DAWN, Instant, instant_of
from doxa.reasoning.rivalry.authority import Authority
from doxa.reasoning.rivalry.finder import RivalFinder
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.world import Visible, World
from doxa.storage.backend import Backend, Transaction
from doxa.storage.claims import Claims
from doxa.storage.tables import CHANGES
from doxa.tenant.setup import Recent, Setup, read_setup

Clock = Callable[[], datetime]

UNWRITTEN = ChangeRow(-1, DAWN, DAWN, "", 0)


@dataclass(frozen=True, eq=False)
class StoreContext:
    """What the tenants of one open store share."""

    backend: Backend
    policy: Policy
    clock: Clock
    secret: bytes | None = field(default=None, repr=False)
    """In place of the one that the back end keeps beside the data."""
    setups: Recent[Setup] = field(default_factory=lambda: Recent(1024))

    @cached_property
    def signer(self) -> Signer:
        return Signer(self.secret or self.backend.secret())

    def now(self) -> Instant:
        now = self.clock()
        if not isinstance(now, datetime) or now.tzinfo is None:
            raise InputError(f"clock must return an aware datetime, not {now!r}")
        return instant_of(now)


class Access:
    def __init__(
        self,
        context: StoreContext,
        tenant: str,
        clearance: Sensitivity,
        read_only: bool,
        owner: str | None = None,
    ) -> None:
        self.owner = owner or tenant
        """The name of the entity that "I" and "my" mean."""
        self.context = context
        self.tenant = tenant
        self.clearance = clearance
        self.levels = levels_up_to(clearance)
        self.read_only = read_only

    def clears(self, sensitivity: str | None) -> bool:
        """For records other than claims, which are personal unless they say otherwise."""
        return (sensitivity or Sensitivity.PERSONAL) in self.levels


class Snapshot:
    """A context manager. With `known_at`, it shows what was on record at that time."""

    head: ChangeRow
    setup: Setup
    now: Instant

    def __init__(self, access: Access, known_at: Instant | None = None) -> None:
        self.access = access
        self._known_at = known_at

    def __enter__(self) -> Self:
        self.db = self._begin()
        try:
            self._open()
        except BaseException as error:
            self.db.end(type(error), error, None)
            raise
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.db.end(kind, error, traceback)

    def _begin(self) -> Transaction:
        return self.access.context.backend.read(self.access.tenant)

    def _open(self) -> None:
        context, db = self.access.context, self.db
        head = latest = CHANGES.one(db, "ORDER BY revision DESC LIMIT 1") or UNWRITTEN
        key: object = head.setup
        if self._known_at is not None:
            head = _head_at(db, latest, self._known_at)
            key = latest.setup, head.setup
        self.head = head
        self.setup = context.setups.get(key, lambda: read_setup(db, context.policy, head.revision))
        self.ledger = Claims(db)
        self.now = max(context.now() if self._known_at is None else self._known_at, head.tick)

    def world(
        self,
        at: Instant | None = None,
        visible: Visible | None = None,
        focus: Instant = DAWN,
        revision: int | None = None,
    ) -> World:
        """The beliefs at an instant. `focus` promises that no earlier one will be asked about."""
        ledger, setup = self.ledger, self.setup
        authority = Authority(
            ledger, setup.trust, self.head.revision if revision is None else revision
        )
        timeline = Timeline(RivalFinder(ledger, authority, setup.program, focus))
        return World(timeline, self.now if at is None else at, visible)

    def visible(self, scope: str | None = None) -> Visible:
        """Whether the caller may see a claim."""
        levels, traits = self.access.levels, self.setup.schema.traits

        def visible(claim: ClaimRow) -> bool:
            in_scope = scope is None or claim.scope is None or claim.scope == scope
            return in_scope and (claim.sensitivity or traits(claim.relation).sensitivity) in levels

        return visible

    def forget_lookups(self) -> None:
        """Lets go of the claims read so far. Worlds made before this are no longer to be used."""
        self.ledger = Claims(self.db)


def _head_at(db: Transaction, latest: ChangeRow, known_at: Instant) -> ChangeRow:
    """The last change recorded by a time. Recorded time never runs backward, so this bisects."""
    found, low, high = UNWRITTEN, 0, latest.revision
    while low <= high:
        middle = (low + high) // 2
        change = CHANGES.one(db, "WHERE revision <= ? ORDER BY revision DESC LIMIT 1", middle)
        if change is not None and change.recorded_at <= known_at:
            found, low = change, middle + 1
        else:
            high = middle - 1
    return found
