"""Runs recalls for one store, on views of the tenants that were last used."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from doxa.model.enums import Sensitivity
from doxa.model.errors import BusyError, StorageError
from doxa.model.recalled import Item, Recall
from doxa.model.terms import Term, new_id
from doxa.model.time import Instant
from doxa.providers.embedders import Embedder
from doxa.recall.candidates.rules import under_rules
from doxa.recall.effects import TRACES_KEPT, Effects, effects_of, strengthen
from doxa.recall.index.catalog import Catalog
from doxa.recall.index.embedding import Semantics
from doxa.recall.index.vectors import VectorIndex
from doxa.recall.prompt import fit
from doxa.recall.query.question import Request
from doxa.recall.ranker import shares
from doxa.recall.search import Search
from doxa.recall.selection import Selection, cut, select
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_MOST_VIEWS = 256
_MOST_RECORDS = 1_200_000
# A recall does not wait for a long write. What it has to record waits for the next one.
_WAIT = 0.05
_MOST_UNSAVED = 1000


@dataclass
class _View:
    epoch: str | None
    levels: dict[Term, str]
    """The usual level of each relation in use, which decides what the catalog leaves out."""
    vectors: VectorIndex
    catalog: Catalog = field(default_factory=Catalog)
    lock: threading.Lock = field(default_factory=threading.Lock)
    unsaved: list[Effects] = field(default_factory=list)


class Recaller:
    def __init__(self, embedder: Embedder | None) -> None:
        self.semantics = Semantics(embedder)
        self._views: OrderedDict[tuple[str, Sensitivity], _View] = OrderedDict()
        self._lock = threading.Lock()

    def recall(
        self,
        access: Access,
        request: Request,
        max_tokens: int | None,
        layers: Sequence[Access] = (),
        working: Sequence[Item] = (),
    ) -> Recall:
        own, view, now = self._select(access, request)
        items, withheld = [*working, *own.items], list(own.withheld.values())
        for layer in layers:
            shared = self._select(layer, request)[0]
            items += (replace(item, layer=layer.tenant) for item in shared.items)
            withheld += shared.withheld.values()
        items, text = _within_budget(cut(under_rules(items), request.k), max_tokens)
        recall = Recall(new_id("r"), items, withheld, text, own.intent)
        if not access.read_only and view.epoch is not None:
            self._record(access, view, effects_of(recall, own, request, now))
        return recall

    def drop(self, tenant: str) -> None:
        with self._lock:
            for clearance in Sensitivity:
                self._views.pop((tenant, clearance), None)

    def _select(self, access: Access, request: Request) -> tuple[Selection, _View, Instant]:
        with Snapshot(access) as snapshot:
            view = self._view(snapshot)
            draw = snapshot.db.traces.last_number() if access.context.policy.exploration else 0
            with view.lock:
                view.catalog.extend(snapshot)
                search = Search(snapshot, request, view.catalog, view.vectors, self.semantics)
                return select(search, draw), view, snapshot.now

    def _view(self, snapshot: Snapshot) -> _View:
        key, setup = (snapshot.access.tenant, snapshot.access.clearance), snapshot.setup
        levels: dict[Term, str] = {
            r: setup.schema.traits(r).sensitivity for r in setup.program.claimed
        }
        with self._lock:
            view = self._views.pop(key, None)
            if (
                view is None
                or view.epoch != setup.epoch
                or view.levels | levels != levels | view.levels
            ):
                view = _View(setup.epoch, {}, VectorIndex(self.semantics))
            view.levels |= levels
            held = sum(each.catalog.size for each in self._views.values())
            while self._views and (
                len(self._views) >= _MOST_VIEWS or held + view.catalog.size > _MOST_RECORDS
            ):
                held -= self._views.popitem(last=False)[1].catalog.size
            self._views[key] = view
            return view

    def _record(self, access: Access, view: _View, effects: Effects) -> None:
        with view.lock:
            pending, view.unsaved = [*view.unsaved, effects], []
            vectors, view.vectors.unsaved = view.vectors.unsaved, []
        try:
            with Writer(access, "recall", _WAIT) as writer:
                # After an erasure, these may be about records that must leave nothing behind.
                if writer.setup.epoch != view.epoch:
                    writer.abandon()
                    return
                writer.db.vectors.save(str(self.semantics.model), vectors)
                writer.db.traces.append([each.trace for each in pending], TRACES_KEPT)
                for each in pending:
                    strengthen(writer.db, each)
        except StorageError as error:
            if not isinstance(error, BusyError):
                self.semantics.warn_once(f"Recall cannot record its traces and its uses: {error}")
            with view.lock:
                view.unsaved = (pending + view.unsaved)[-_MOST_UNSAVED:]
                view.vectors.unsaved += vectors


def _within_budget(items: list[Item], max_tokens: int | None) -> tuple[list[Item], str]:
    """A rule or a constraint stays among the items even if the text has no room for it."""
    fitted, text = fit(items, max_tokens)
    shown = {item.id for item in fitted}
    kept = (item for item in items if item.id in shown or item.constraint)
    return [replace(item, shares=shares(item.features)) for item in kept], text
