"""Opening a store, and reaching its tenants."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from functools import partial
from typing import Self

from doxa.memory import Memory
from doxa.model.enums import Sensitivity, choose
from doxa.model.errors import InputError
from doxa.model.policy import Policy
from doxa.model.terms import require_text
from doxa.sparql.pool import Views
from doxa.storage.sqlite import Folder
from doxa.tenant.filing import as_path, require_flag
from doxa.tenant.snapshot import Access, Clock, Site

_LONGEST_TENANT = 10_000


class Store:
    """Many tenants in one place, from `doxa.open`. It is a context manager."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._views = Views()

    def memory(
        self, tenant: str, *, clearance: Sensitivity | str = "sensitive", read_only: bool = False
    ) -> Memory:
        """One tenant, which is created by its first write. No other is reachable from it."""
        level = choose(Sensitivity, clearance, "clearance")
        access = Access(
            self._site, _tenant_name(tenant), level, require_flag(read_only, "read_only")
        )
        return Memory(access, self._views)

    def tenants(self) -> list[str]:
        return self._site.backend.tenants()

    def close(self) -> None:
        self._views.close()
        self._site.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def open(
    location: str | os.PathLike[str],
    *,
    policy: Policy | None = None,
    clock: Clock | None = None,
) -> Store:
    """Opens the store in a folder, which is created if it is missing.

    `clock` gives the present as an aware datetime.
    """
    if not isinstance(policy, Policy | None):
        raise InputError(f"policy must be a doxa.Policy, not {policy!r:.60}")
    if clock is not None and not callable(clock):
        raise InputError(f"clock must be a function that gives an aware datetime, not {clock!r}")
    backend = Folder(as_path(location, "location"))
    return Store(Site(backend, policy or Policy(), clock or partial(datetime.now, UTC)))


def _tenant_name(given: object) -> str:
    if not 0 < len(name := require_text(given, "tenant")) <= _LONGEST_TENANT:
        raise InputError(f"A tenant's name has 1 to {_LONGEST_TENANT:,} characters")
    return name
