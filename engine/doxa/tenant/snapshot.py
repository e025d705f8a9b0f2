"""A caller's access to one tenant, and one consistent read of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from types import TracebackType
from typing import Self

from doxa.integrity.seals import Sealer
from doxa.model.enums import Sensitivity
from doxa.model.errors import InputError
from doxa.model.policy import Policy
from doxa.model.rows import ChangeRow, ClaimRow, RecordRow, WorkingRow
from doxa.model.signing import Signer
from doxa.model.terms import Term
from doxa.model.time import DAWN, DAY, Instant, instant_of
from doxa.model.vocabulary import NAMING
from doxa.reasoning.closure.view import Draft
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.rivalry.authority import Authority
from doxa.reasoning.rivalry.finder import RivalFinder
from doxa.reasoning.rivalry.timeline import Timeline
from doxa.reasoning.world import World
from doxa.storage.backend import Backend, Transaction
from doxa.storage.claims import Claims
from doxa.storage.tables import Tables
from doxa.tenant.closures import Closures, ReaderViews
from doxa.tenant.setup import Recent, Setup, read_setup
from doxa.tenant.visibility import Visibility

TOLERATED_SKEW = DAY
"""Clocks differ, and are set back a little. Within this much, time simply stands still."""

Clock = Callable[[], datetime]
Slots = dict[tuple[Term, Term], list[ClaimRow]]


@dataclass(frozen=True, eq=False)
class StoreContext:
    """What the tenants of one open store share."""

    backend: Backend
    policy: Policy
    clock: Clock
    redate: Callable[[Access], None]
    """Called when a tenant's last write is well ahead of the clock."""
    secret: bytes | None = field(default=None, repr=False)
    """In place of the one that the back end keeps beside the data."""
    warned: set[str] = field(default_factory=set)
    """The tenants for which the clock has been reported to be behind."""
    setups: Recent[Setup] = field(default_factory=lambda: Recent(1024))
    closures: Closures = field(default_factory=Closures)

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
        self.named_owner = owner
        self.stored_owner: str | None = None
        """As of the last read."""
        self.reader: Access | None = None
        """For a shared layer, the access that has mounted it."""
        self.context = context
        self.tenant = tenant
        self.clearance = clearance
        self.read_only = read_only
        self.actor: str | None = None
        self.minds_clock = True

    @property
    def owner(self) -> str:
        """The name of the entity that "I" and "my" mean."""
        own = self.reader or self
        return own.named_owner or own.stored_owner or own.tenant

    def ignoring_clock(self) -> Access:
        """For the reads that a write makes beside itself, and for the mending of a clock's leap."""
        access = copy(self)
        access.minds_clock = False
        return access


class Snapshot:
    """A context manager. With `known_at`, it shows what was on record at that time."""

    head: ChangeRow
    setup: Setup
    now: Instant
    committed: int
    """The last revision that was committed when this began."""
    rewritten: object = None
    """Changes whenever a write alters older claims, and does not just add to them."""
    shows_progress = True
    _labels_read: tuple[object, int] = None, 0
    actual: Snapshot | None = None
    """For a supposition, the read that it departs from."""

    def __init__(self, access: Access, known_at: Instant | None = None) -> None:
        self.access = access
        self.known_at = known_at

    def __enter__(self) -> Self:
        self._enter()
        if self._is_ahead and self.access.minds_clock:
            self.db.transaction.end(None, UserWarning("abandoned"), None)
            self.access.context.redate(self.access)
            self._enter()
        return self

    def _enter(self) -> None:
        self.db = Tables(self._begin())
        try:
            self._open()
        except BaseException as error:
            self.db.transaction.end(type(error), error, None)
            raise

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.db.transaction.end(kind, error, traceback)

    def _begin(self) -> Transaction:
        return self.access.context.backend.read(self.access.tenant)

    def _open(self) -> None:
        context, db = self.access.context, self.db
        head = latest = db.changes.head()
        key: object = head.setup
        if self.known_at is not None:
            head = db.changes.head_at(self.known_at, latest)
            key = latest.setup, head.setup
        self.head, self.committed, self._committed_seq = head, latest.revision, latest.last_seq
        self.setup = context.setups.get(key, lambda: read_setup(db, context.policy, head.revision))
        self.access.stored_owner = self.setup.owner
        clock = context.now()
        self._is_ahead = latest.tick > clock + TOLERATED_SKEW and _is_in_the_future(latest.tick)
        self.now = max(clock if self.known_at is None else self.known_at, head.tick)

    def world(
        self,
        at: Instant | None = None,
        visible: Visibility | None = None,
        focus: Instant = DAWN,
        revision: int | None = None,
        setup: Setup | None = None,
    ) -> World:
        """The beliefs at an instant. `focus` promises that no earlier one will be asked about."""
        setup, revision = setup or self.setup, self.head.revision if revision is None else revision
        timeline = self.timeline(revision, visible, setup, focus)
        views = partial(ReaderViews, self, setup, revision, visible)
        return World(timeline, self.now if at is None else at, visible, views)

    def timeline(
        self, revision: int, visible: Visibility | None, setup: Setup, focus: Instant = DAWN
    ) -> Timeline:
        ledger = self.db.claims
        cleared = visible.cleared if visible and visible.hides_any else None
        authority = Authority(ledger, setup.trust, revision)
        return Timeline(RivalFinder(ledger, authority, setup.program, focus, cleared))

    def views(self, visible: Visibility | None) -> ReaderViews:
        return ReaderViews(self, self.setup, self.head.revision, visible)

    def draft(self, with_own: bool) -> Draft | None:
        """Stands for what a write has stored so far. Its author may see more of it than others."""
        return None

    def visibility(self, scope: str | None = None) -> Visibility:
        return Visibility(self.setup, self.access.clearance, scope)

    def sees(self, row: RecordRow | WorkingRow) -> bool:
        return self.visibility()(row)

    def knows(self, entity: Term, seen: Visibility | None = None) -> bool:
        """Whether the caller may know of an entity: a claim that mentions it is visible."""
        return any(map(seen or self.visibility(), self.db.claims.mentions(entity)))

    def labelled(self, key: str, world: World | None = None) -> Iterator[Term]:
        """The entities that the caller knows by a label with this `name_key`."""
        if self.setup.program.claimed.isdisjoint(NAMING):
            return iter(())
        index, last = self.setup.labels, self.head.last_seq
        read = max(index.through, self._labels_read[1] * (self._labels_read[0] is index))
        if read < last:
            index.extend(self.db.claims, read)
            self._labels_read = index, last
            # A write's own labels may be rolled back, and their numbers given out again.
            index.through = max(index.through, min(last, self._committed_seq))
        if not index.has(key):
            return iter(())
        return index.entities(world or self.world(visible=self.visibility()), key)

    def presenter(self, scope: str | None = None, at: Instant | None = None) -> Presenter:
        """Presents the beliefs that the caller may see."""
        return Presenter(self.world(at, self.visibility(scope)))

    @property
    def sealer(self) -> Sealer:
        return Sealer(self.db, self.access.context.signer, self.access.tenant)

    def claim_pages(
        self, after: int = 0, relations: Collection[Term] | None = None
    ) -> Iterator[list[ClaimRow]]:
        """The claims past a `seq`. Memory stays flat if each page gets a world of its own."""
        for page in self.db.claims.pages_of(relations, after):
            self._forget_lookups()
            yield page

    def slot_pages(self, relations: Collection[Term]) -> Iterator[Slots]:
        """As `claim_pages`, by relation and subject."""
        for page in self.db.claims.pages_by_subject(relations):
            slots: Slots = {}
            for claim in page:
                slots.setdefault((claim.relation, claim.subject), []).append(claim)
            self._forget_lookups()
            self.db.claims.prime(slots)
            yield slots
        self._forget_lookups()

    def _forget_lookups(self) -> None:
        """Lets go of the claims read so far. Worlds made before this are no longer to be used."""
        self.db.claims = Claims(self.db.transaction)


def _is_in_the_future(instant: Instant) -> bool:
    """By the system's clock. A caller's own clock may be set to the past on purpose."""
    return instant > instant_of(datetime.now(UTC)) + TOLERATED_SKEW
