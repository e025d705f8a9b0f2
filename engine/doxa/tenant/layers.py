"""Shared layers: tenants that were designated as readable by others."""

from __future__ import annotations

from doxa.model.errors import InputError
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer


def designate(access: Access, shared: bool) -> None:
    with Writer(access, "share" if shared else "unshare") as writer, writer.changing_setup() as db:
        db.settings.put("shared", "yes" if shared else None)


def require_shared(layer: Access) -> None:
    with Snapshot(layer) as snapshot:
        if snapshot.db.settings.get("shared") is None:
            raise InputError(
                f"{layer.tenant!r} is not a shared layer, and an ordinary tenant cannot be "
                f"mounted. Designate it first, with store.share({layer.tenant!r})."
            )
