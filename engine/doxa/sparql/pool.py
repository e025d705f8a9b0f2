"""Runs queries on views, keeping the views that were last used."""

from __future__ import annotations

import threading
import time
from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

from doxa.model.errors import QueryError
from doxa.model.time import Instant
from doxa.model.vocabulary import GRAPH
from doxa.ontology.schema import Schema
from doxa.sparql.guard import Inspection, inspect
from doxa.sparql.view import View
from doxa.tenant.snapshot import Access, Snapshot

if TYPE_CHECKING:
    from rdflib.query import Result

Key = tuple[str, str, str | None]

_MOST_IDLE = 8
_MOST_QUADS = 3_000_000
_MOST_BUSY = 4
_LONGEST_REMEMBERED = 10_000
# A query waits this long for a view that is in use, and then builds its own.
_PATIENCE = 0.3


class Views:
    def __init__(self) -> None:
        self._idle: list[tuple[Key, View]] = []
        self._busy: Counter[Key] = Counter()
        self._changed = threading.Condition()
        self._closed = False

    def query(
        self,
        access: Access,
        sparql: str,
        at: Instant | None,
        known_at: Instant | None,
        scope: str | None,
        timeout: float,
    ) -> Result:
        key = access.tenant, access.clearance, scope
        view = self._take(key)
        try:
            with Snapshot(access, known_at) as snapshot:
                prefixes = snapshot.setup.schema.naming.prefixes
                short = isinstance(sparql, str) and len(sparql) < _LONGEST_REMEMBERED
                inspection = (_remembered if short else _inspected)(sparql, snapshot.setup.schema)
                instant = snapshot.now if at is None else at
                # A view that fails halfway through an update must not be used again.
                old, view = view, None
                view = _current(old, snapshot, instant, scope)
                for name in inspection.foreign_graphs:
                    _require_loaded(snapshot, name, scope)
                if inspection.uses_named_graphs:
                    _add_named_graphs(view, snapshot, instant, inspection.may_use_facts)
            return view.process.query(sparql, prefixes, timeout)
        finally:
            self._put_back(key, view)

    def drop(self, tenant: str | None = None) -> None:
        """Ends the idle views of one tenant, or of all."""
        with self._changed:
            dropped = [each for each in self._idle if tenant in (None, each[0][0])]
            self._idle = [each for each in self._idle if each not in dropped]
        for _, view in dropped:
            view.process.close()

    def close(self) -> None:
        self._closed = True
        self.drop()

    def _take(self, key: Key) -> View | None:
        deadline = time.monotonic() + _PATIENCE
        with self._changed:
            while True:
                found = next((each for each in reversed(self._idle) if each[0] == key), None)
                left = deadline - time.monotonic()
                if found or not self._busy[key] or (left <= 0 and self._busy[key] < _MOST_BUSY):
                    break
                self._changed.wait(left if left > 0 else None)
            self._busy[key] += 1
            if found is None:
                return None
            self._idle.remove(found)
            return found[1]

    def _put_back(self, key: Key, view: View | None) -> None:
        spare = []
        with self._changed:
            self._busy -= Counter([key])
            if view is not None and view.process.alive and not self._closed:
                self._idle.append((key, view))
            elif view is not None:
                spare.append(view)
            while len(self._idle) > _MOST_IDLE or (
                len(self._idle) > 1 and sum(each.size for _, each in self._idle) > _MOST_QUADS
            ):
                spare.append(self._idle.pop(0)[1])
            self._changed.notify_all()
        for each in spare:
            each.process.close()


def _inspected(sparql: str, schema: Schema) -> Inspection:
    return inspect(sparql, schema.naming.prefixes)


_remembered = lru_cache(maxsize=256)(_inspected)


def _require_loaded(snapshot: Snapshot, name: str, scope: str | None) -> None:
    if not any(map(snapshot.visibility(scope), snapshot.db.claims.all(graph=name))):
        raise QueryError(
            f"FROM {name!r:.200} is refused: a query reads only this memory's graphs, which are "
            f"those of its loaded files and those whose names start with {GRAPH}"
        )


def _add_named_graphs(view: View, snapshot: Snapshot, at: Instant, with_facts: bool) -> None:
    try:
        view.add_named_graphs(snapshot, at, with_facts)
    except BaseException:
        view.process.close()  # it is halfway through an update
        raise


def _current(view: View | None, snapshot: Snapshot, at: Instant, scope: str | None) -> View:
    if view is not None:
        followed = False
        try:
            followed = view.follow(snapshot, at)
        finally:
            if not followed:
                view.process.close()
        if followed:
            return view
    return View(snapshot, at, scope)
