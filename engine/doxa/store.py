"""Opening a store, and reaching its tenants."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from doxa.memory import Memory
from doxa.memory.base import Default, Services
from doxa.memory.sleeper import Sleeper
from doxa.model.consolidation import SleepReport
from doxa.model.enums import ProcedureKind, Right, Sensitivity, choose
from doxa.model.errors import DoxaWarning, InputError, StorageError
from doxa.model.extraction import Extractor
from doxa.model.literals import PythonValue
from doxa.model.policy import Policy, read_policy, require_seconds
from doxa.model.receipts import Receipt
from doxa.model.records import Token
from doxa.model.terms import require_text
from doxa.storage.backend import Backend
from doxa.storage.files import read_secret
from doxa.storage.locations import connect, is_url
from doxa.storage.sqlite.folder import Folder, scratch_copy
from doxa.storage.state import UNWRITTEN
from doxa.storage.turns import releasing_turns
from doxa.tenant import layers, tokens
from doxa.tenant.arguments import as_path, id_of, optional_text, require_count, require_flag, texts
from doxa.tenant.clock import redate
from doxa.tenant.snapshot import Access, Clock, Snapshot, StoreContext

if TYPE_CHECKING:
    from doxa.providers.embedders import Embedder
    from doxa.providers.entailment import Entailment

_LONGEST_TENANT, _LONGEST_ACTOR = 10_000, 600
_BUILT_IN = Default()


@releasing_turns
class Store:
    """Many tenants in one place, from `doxa.open`. It is a context manager."""

    def __init__(self, context: StoreContext, services: Services) -> None:
        self._context = context
        self._services = services
        self._sleepers: list[Sleeper] = []

    def memory(
        self,
        tenant: str,
        *,
        clearance: Sensitivity | str = "sensitive",
        shared: Iterable[str] = (),
        read_only: bool = False,
        owner: str | None = None,
        actor: str | None = None,
    ) -> Memory:
        """One tenant, which is created by its first write. No other is reachable from it.

        `shared` names layers to read as well. `owner` is the entity that "I" and "my" mean, in
        place of the stored one or else the tenant's name. `actor` is who the log says acted.
        """
        level, name = choose(Sensitivity, clearance, "clearance"), _tenant_name(tenant)
        who = optional_text(owner, "owner")
        access = Access(self._context, name, level, require_flag(read_only, "read_only"), who)
        access.actor = None if actor is None else _actor_name(actor)
        names = [_tenant_name(each) for each in texts(shared, "shared") if each != name]
        mounted = [Access(self._context, layer, level, True) for layer in names]
        for layer in mounted:
            layer.reader = access
            layers.require_shared(layer)
        return Memory(access, self._services, mounted)

    def share(self, tenant: str) -> Memory:
        """Designates a tenant as a layer that others may mount, and gives its memory to fill."""
        layers.designate(self._whole(tenant), shared=True)
        return self.memory(tenant)

    def unshare(self, tenant: str) -> None:
        layers.require_shared(access := self._whole(tenant))
        layers.designate(access, shared=False)

    def aggregate(
        self,
        relation: str | None = None,
        *,
        tenants: Iterable[str],
        at_least: int = 10,
        into: str | None = None,
        kind: ProcedureKind | str | None = None,
        actor: str | None = None,
    ) -> dict[PythonValue, int]:
        """The values of a relation that `at_least` so many tenants believe, with how many do.

        With `kind` in place of a relation, it counts the lessons or the obstacles. It reads nothing
        sensitive, and is logged in each tenant, as done by `actor`. `into` publishes the result to
        a shared layer, and erases there what an earlier run published and this one does not find.
        """
        from doxa import aggregation

        if isinstance(tenants, str):
            raise InputError("tenants must be a list of names, and not one text")
        names = list(texts(tenants, "tenants"))
        if require_count(at_least, "at_least") < 2:
            raise InputError("at_least must be 2 or more, or it would show what one tenant holds")
        if (relation is None) == (kind is None) or kind not in (None, "lesson", "obstacle"):
            raise InputError("Give either a relation, or kind='lesson' or kind='obstacle'")
        if into is not None and into in names:
            raise InputError("into must not be one of the tenants, or it would vote for itself")
        if into is not None and into in self:
            layers.require_shared(self._whole(into))
        voters = [self.memory(name, clearance="personal", actor=actor)._access for name in names]
        topic: Any = ProcedureKind(kind) if kind else require_text(relation, "relation")
        votes = aggregation.texts_of if kind else aggregation.values_of
        found = aggregation.counted(voters, partial(votes, topic), at_least)
        if into is not None:
            publish = aggregation.publish_texts if kind else aggregation.publish_values
            if into not in self:
                self.share(into)
            publish(self.memory(into, actor=actor), topic, found)
        counts: dict[PythonValue, int] = {}
        for each in found:  # of lessons with the same words, the commonest
            counts.setdefault(each.value, each.tenants)
        return counts

    def erase(self, tenant: str) -> Receipt:
        """Erases all of a tenant, its log and its name included."""
        from doxa.erasure.forget import erase_tenant

        access = self._whole(tenant)
        try:
            return erase_tenant(access, self._services.unverified(tenant))
        finally:
            self._services.drop(tenant)

    def copy(
        self, tenant: str, to: Store, *, name: str | None = None, overwrite: bool = False
    ) -> None:
        """Copies a whole tenant to another store, or under another `name`. Both may be in use."""
        from doxa.transfer.copy import copy_tenant

        if not isinstance(to, Store):
            raise InputError(f"to must be a store from doxa.open(), not {type(to).__name__}")
        target = to._whole(tenant if name is None else name)
        copy_tenant(self._whole(tenant), target, require_flag(overwrite, "overwrite"))

    def backup(self, folder: str | os.PathLike[str], *, tenant: str | None = None) -> list[str]:
        """Copies one tenant, or each, into a new folder, which is a store. Gives their names.

        If some cannot be copied, the rest still are, and then it raises `StorageError`.
        """
        path = as_path(folder, "folder")
        if path.is_dir() and any(path.iterdir()):
            raise InputError(f"{path} is not empty. A backup needs a new or empty folder.")
        names, faults = self._context.backend.tenants() if tenant is None else ([tenant], [])
        with open(path, policy=self._context.policy, clock=self._context.clock) as backup:
            for each in names:
                try:
                    self.copy(each, backup)
                except StorageError as error:
                    faults.append(error)
        if faults:
            causes = ". ".join(map(str, faults[:5]))
            lacking = f"The backup in {path} is incomplete: it lacks {len(faults):,} of the tenants"
            raise StorageError(f"{lacking}. {causes}") from faults[0]
        return names

    def restore(
        self, folder: str | os.PathLike[str], *, tenant: str | None = None, overwrite: bool = False
    ) -> list[str]:
        """Copies one tenant, or each, from a backup, which is only read. Gives their names."""
        if not (path := as_path(folder, "folder")).is_dir():
            raise InputError(f"There is no backup at {path}")
        only = None if tenant is None else _tenant_name(tenant)
        with (
            scratch_copy(path, only) as scratch,
            open(scratch) as backup,
        ):
            names, faults = backup._context.backend.tenants() if tenant is None else ([tenant], [])
            if faults:
                raise faults[0]
            if not names:
                raise InputError(f"{path} holds no tenant, so it is not a backup")
            if not overwrite and (taken := [each for each in names if each in self]):
                raise InputError(
                    f"Restoring would replace {', '.join(map(repr, taken[:5]))}. Pass "
                    "overwrite=True (on the command line, --overwrite) to allow that."
                )
            for each in names:
                backup.copy(each, self, overwrite=overwrite)
        return names

    def create_token(
        self,
        tenant: str,
        *,
        right: Right | str = "read",
        source: str = "agent",
        clearance: Sensitivity | str = "sensitive",
        relay: bool = False,
    ) -> tuple[Token, str]:
        """A token for `doxa serve`, and its secret, which cannot be shown again.

        With `relay`, it may pass on a conversation, and so speak for the user.
        """
        if not require_text(source, "source").strip():
            raise InputError("source must not be blank")
        level = choose(Sensitivity, clearance, "clearance")
        permits = choose(Right, right, "right")
        if require_flag(relay, "relay") and permits is Right.READ:
            raise InputError("A token that relays needs the right to write")
        return tokens.create(self._whole(tenant), source, level, permits, relay)

    def tokens(self, tenant: str) -> list[Token]:
        """A tenant's tokens, oldest first. Erasing or overwriting the tenant revokes them."""
        return tokens.listing(self._whole(tenant))

    def revoke_token(self, tenant: str, id: Token | str) -> None:
        """Every server refuses the token from its next request on."""
        tokens.revoke(self._whole(tenant), id_of(id))

    def authenticate(self, secret: str) -> Token | None:
        """The token that a secret belongs to, or None if it is unknown or was revoked."""
        try:
            access = self._whole(tokens.tenant_of(require_text(secret, "secret")) or "")
        except InputError:
            return None
        return tokens.find(access, secret)

    def sleep_in_background(
        self,
        *,
        quiet: float = 30.0,
        tenants: Iterable[str] | None = None,
        clearance: Sensitivity | str = "sensitive",
        owner: str | None = None,
        on_sleep: Callable[[str, SleepReport | Exception], None] | None = None,
    ) -> Sleeper:
        """Runs `sleep` in a thread, on each tenant whose last new episode is `quiet` seconds old.

        One process at a time sleeps a tenant. `on_sleep` is given the tenant, and the report or
        the error. Without it, failures are logged. It ends with `stop()` or with the store.
        """
        names = None if tenants is None else list(map(_tenant_name, texts(tenants, "tenants")))
        level, who = choose(Sensitivity, clearance, "clearance"), optional_text(owner, "owner")
        if on_sleep is not None and not callable(on_sleep):
            raise InputError(f"on_sleep must be a function, not {on_sleep!r:.60}")
        sleeper = Sleeper(
            lambda: self._context.backend.tenants()[0] if names is None else names,
            lambda tenant: self.memory(tenant, clearance=level, owner=who),
            require_seconds(quiet, "quiet"),
            on_sleep,
        )
        self._sleepers.append(sleeper)
        return sleeper

    def _whole(self, tenant: str) -> Access:
        return Access(self._context, _tenant_name(tenant), Sensitivity.SECRET, read_only=False)

    def tenants(self) -> list[str]:
        """Those that have been written to. Each that cannot be read is a `DoxaWarning` instead."""
        names, faults = self._context.backend.tenants()
        for fault in faults:
            warnings.warn(f"A tenant is not listed. {fault}", DoxaWarning, stacklevel=3)
        return names

    def __contains__(self, tenant: object) -> bool:
        """Whether anything has been written to a tenant."""
        with Snapshot(self._whole(require_text(tenant, "tenant"))) as snapshot:
            return snapshot.head is not UNWRITTEN

    def close(self) -> None:
        for sleeper in self._sleepers:
            sleeper.stop()
        self._services.close()
        self._context.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def open(
    location: str | os.PathLike[str],
    *,
    embedder: Embedder | Default | None = _BUILT_IN,
    extractor: Extractor | Default | None = _BUILT_IN,
    entailment: Entailment | Default | None = _BUILT_IN,
    policy: Policy | str | os.PathLike[str] | None = None,
    clock: Clock | None = None,
    signing_key: str | os.PathLike[str] | None = None,
) -> Store:
    """Opens the store in a folder, which is created if it is missing, or at a postgresql:// URL.

    None turns the embedder, the extractor or the entailment model off. With no embedder there is
    by default no entailment model either, so that nothing is downloaded.
    `policy` may be a TOML file's path.
    `clock` gives the present as an aware datetime. `signing_key` is a file, made if it is
    missing, to use in place of the key that is kept beside the data.
    """
    if isinstance(policy, str | os.PathLike):
        policy = read_policy(as_path(policy, "policy"))
    if not isinstance(policy, Policy | None):
        raise InputError(f"policy must be a doxa.Policy or a TOML file's path, not {policy!r:.60}")
    if clock is not None and not callable(clock):
        raise InputError(f"clock must be a function that gives an aware datetime, not {clock!r}")
    parts = ("id", "embed_query", "embed_documents")
    if not isinstance(embedder, Default | None) and not all(hasattr(embedder, p) for p in parts):
        raise InputError(f"embedder must have {', '.join(parts)}, and {embedder!r:.60} does not")
    if not isinstance(extractor, Default | None) and not callable(extractor):
        raise InputError(f"extractor must be a function, not {extractor!r:.60}")
    if not isinstance(entailment, Default | None) and not all(
        hasattr(entailment, p) for p in ("id", "entails")
    ):
        raise InputError(f"entailment must have id and entails, and {entailment!r:.60} does not")
    if embedder is None and isinstance(entailment, Default):
        entailment = None
    secret = None if signing_key is None else read_secret(as_path(signing_key, "signing_key"))
    backend = _backend_at(location)
    clock = clock or partial(datetime.now, UTC)
    context = StoreContext(backend, policy or Policy(), clock, redate, secret)
    return Store(context, Services(embedder, extractor, entailment, context.closures))


def _backend_at(location: object) -> Backend:
    if isinstance(location, str) and is_url(location):
        return connect(location)
    return Folder(as_path(location, "location"))


def _tenant_name(given: object) -> str:
    if not 0 < len(name := require_text(given, "tenant")) <= _LONGEST_TENANT:
        raise InputError(f"A tenant's name has 1 to {_LONGEST_TENANT:,} characters")
    return name


def _actor_name(given: object) -> str:
    if not 0 < len(name := require_text(given, "actor").strip()) <= _LONGEST_ACTOR:
        raise InputError(f"An actor's name has 1 to {_LONGEST_ACTOR} characters")
    return name
