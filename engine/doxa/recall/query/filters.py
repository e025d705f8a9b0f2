"""Which records a recall is about, worked out for all of them before any is ranked or cut."""

from __future__ import annotations

import numpy as np

from doxa.model.enums import MemoryType
from doxa.recall.index.catalog import Catalog, Mask
from doxa.recall.query.question import Request
from doxa.storage.search import DIGEST, EPISODE, FACT, PROCEDURE, RULE
from doxa.tenant.snapshot import Snapshot

_KINDS = {
    MemoryType.FACT: [FACT],
    MemoryType.EPISODE: [EPISODE, DIGEST],
    MemoryType.PROCEDURE: [PROCEDURE],
    MemoryType.WORKING: [],
}


def wanted_by(request: Request, snapshot: Snapshot, catalog: Catalog) -> Mask:
    """The records of the types and fields asked for, and every rule."""
    kinds = np.zeros(RULE + 1, np.bool_)
    kinds[[RULE, *(kind for each in request.types for kind in _KINDS[each])]] = True
    # Another thread may have taken the catalog past this snapshot.
    wanted = kinds[catalog["kind"]] & (catalog["seq"] <= snapshot.head.last_seq)
    wanted &= catalog["gone"] == 0
    if request.where is not None:
        tables = snapshot.db.claims, snapshot.db.episodes, snapshot.db.procedures
        seqs = [seq for table in tables for seq in table.seqs_where(request.where)]
        wanted &= np.isin(catalog["seq"], seqs) | (catalog["kind"] == RULE)
    if request.at is not None:
        wanted &= (catalog["at"] <= request.at) | ~np.isin(catalog["kind"], (EPISODE, DIGEST))
    return wanted


def allowed_among(wanted: Mask, request: Request, snapshot: Snapshot, catalog: Catalog) -> Mask:
    """Those that the gate may let through. It is `wanted` itself if nothing is barred."""
    barred = snapshot.visibility(request.scope).barred(catalog.codes, request.frozen)
    allowed = wanted
    for column, values in barred.items():
        if values:
            allowed = allowed & ~catalog.among(column, values)
    return allowed
