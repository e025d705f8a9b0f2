"""One model's vectors for one tenant, in a FAISS index that can always be rebuilt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from doxa.model.enums import Sensitivity
from doxa.model.errors import ProviderError
from doxa.model.rows import ClaimRow, EpisodeRow, RecordRow
from doxa.reasoning.presenter import Presenter
from doxa.recall.index.catalog import NONE, Catalog, Mask, Positions, Scores
from doxa.recall.index.embedding import Semantics, Vectors
from doxa.storage.search import Stored
from doxa.storage.table import batched
from doxa.tenant.indexing import text_of
from doxa.tenant.snapshot import Snapshot
from doxa.text.passages import passages

MOST_INLINE = 5000
"""A recall embeds the records that lack a vector, unless there are more than this."""
_FEW_NEW = 32
_BATCH = 256
_LONGEST_TEXT = 4000
_SLOTS_A_RECORD = 3
_HALF = np.dtype("<f2")


class VectorIndex:
    """A record has a run of slots: one for the whole of it, and then one for each passage."""

    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self._index: Any = None
        self._positions = np.empty(0, np.int64)
        self._slots = np.empty(0, np.int64)
        self._counts = np.empty(0, np.int64)
        self._last_seq = 0
        self._missing: set[int] = set()
        self._reindexed: str | None = None
        self.unsaved: list[Stored] = []

    @property
    def size(self) -> int:
        return len(self._positions)

    def follow(self, snapshot: Snapshot, catalog: Catalog) -> None:
        if catalog.last_seq == self._last_seq and not self._missing:
            return
        last, db = self._last_seq, snapshot.db
        fresh = catalog["seq"][np.searchsorted(catalog["seq"], last, "right") :].tolist()
        added = np.full(catalog.size - len(self._slots), NONE)
        self._slots, self._counts = (
            np.concatenate([a, added]) for a in (self._slots, self._counts)
        )
        self._missing.update(fresh)
        self._last_seq = catalog.last_seq
        if (reindexed := db.settings.get("reindexed")) != self._reindexed:
            self._reindexed, last = reindexed, 0
        for page in db.vectors.of_model(str(self._semantics.model), last):
            self._add(catalog, [each for each in page if each[0] in self._missing])
        # Another thread may have taken the catalog past this snapshot.
        wanted = sorted(seq for seq in self._missing if seq <= snapshot.head.last_seq)
        if len(wanted) > MOST_INLINE:
            self._semantics.warn_once(
                f"Too many records lack a vector for a recall to embed them ({len(wanted):,}). "
                "They are found by keywords and the graph until reindex() has run."
            )
            wanted = sorted(set(fresh[-_FEW_NEW:]).intersection(wanted))
        for some in batched(wanted, _BATCH):
            made = embed_records(snapshot, self._semantics, some)
            self._add(catalog, made)
            self.unsaved += made
            self._missing.difference_update(some)

    def nearest(self, query: Vectors, count: int, allowed: Mask | None = None) -> Positions:
        import faiss

        if self._index is None:
            return self._positions
        self._require_width(len(query))
        options = None
        if allowed is not None:
            bits = np.packbits(allowed[self._positions], bitorder="little")
            selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
            options = faiss.SearchParameters()
            options.sel = selector
        with _one_thread():
            wanted = min(count * _SLOTS_A_RECORD, self.size)
            slots = self._index.search(query[None], wanted, params=options)[1][0]
        found = dict.fromkeys(self._positions[slots[slots >= 0]].tolist())
        return np.array(list(found)[:count], np.int64)

    def cosines(self, query: Vectors, positions: Positions) -> Scores:
        """Each record's cosine with the query, or its best passage's. It is 0 with no vector."""
        cosines, known = np.zeros(len(positions)), self.holds(positions)
        if known.any():
            counts = self._counts[positions[known]]
            firsts = np.cumsum(counts) - counts
            slots = np.repeat(self._slots[positions[known]] - firsts, counts) + np.arange(
                counts.sum()
            )
            each = np.einsum("ij,j", self._rows(slots), query)
            cosines[known] = np.maximum.reduceat(each, firsts)
        return cosines

    def passage_cosines(self, query: Vectors, position: int) -> Scores:
        first, count = self._slots[position], self._counts[position]
        if count <= 1:
            return np.zeros(0)
        return np.asarray(self._rows(np.arange(first + 1, first + count)) @ query, np.float64)

    def _rows(self, slots: Positions) -> Vectors:
        """Decodes the index's own memory, which is several times quicker than `reconstruct`."""
        import faiss

        codes = faiss.rev_swig_ptr(self._index.codes.data(), self._index.codes.size())
        with _one_thread():
            rows: Vectors = self._index.sa_decode(codes.reshape(self.size, -1)[slots])
        return rows

    def holds(self, positions: Positions) -> Mask:
        return np.not_equal(self._slots[positions], NONE)

    def _add(self, catalog: Catalog, stored: Sequence[Stored]) -> None:
        import faiss

        if not stored:
            return
        if self._index is None:
            half, product = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
            self._index = faiss.IndexScalarQuantizer(len(stored[0][1]) // 2, half, product)
        for size in {len(each[1]) for each in stored}:
            self._require_width(size / 2)
        seqs, width = [each[0] for each in stored], len(stored[0][1])
        runs = [
            vector + (b"" if not parts or len(parts) % width else parts)
            for _, vector, parts in stored
        ]
        counts = np.array([len(run) // width for run in runs])
        positions = catalog.positions(np.array(seqs))
        self._index.add(decode([b"".join(runs)]).reshape(counts.sum(), -1))
        self._slots[positions] = self.size + np.cumsum(counts) - counts
        self._counts[positions] = counts
        self._positions = np.concatenate([self._positions, np.repeat(positions, counts)])
        self._missing.difference_update(seqs)

    def _require_width(self, width: float) -> None:
        if width != self._index.d:
            raise ProviderError(
                f"the embedder {self._semantics.model!r} has vectors of both {self._index.d} and "
                f"{width:g} numbers. Give each model its own id, then run reindex(rebuild=True)."
            )


@contextmanager
def _one_thread() -> Iterator[None]:
    """One query has no work to share, and on a busy machine waiting for idle threads is slow."""
    import faiss

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


def decode(vectors: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(vectors), _HALF).reshape(len(vectors), -1).astype(np.float32)


def embed_records(snapshot: Snapshot, semantics: Semantics, seqs: Sequence[int]) -> list[Stored]:
    """Secrets are embedded only on this computer."""
    presenter, level = Presenter(snapshot.world()), snapshot.visibility().level

    def texts_of(row: RecordRow) -> list[str]:
        if isinstance(row, ClaimRow):
            return [presenter.sentence(row[2:5], row.negated)[:_LONGEST_TEXT]]
        spans = passages(row.text) if isinstance(row, EpisodeRow) else []
        parts = [row.text[start:end][:_LONGEST_TEXT] for start, end in spans if len(spans) > 1]
        return [text_of(row)[:_LONGEST_TEXT], *parts]

    texts = {
        row.seq: texts_of(row)
        for row in snapshot.db.records_among("seq", seqs)
        if semantics.is_local or level(row) != Sensitivity.SECRET
    }
    if not texts:
        return []
    vectors = semantics.documents([each for some in texts.values() for each in some]).astype(_HALF)
    runs = np.split(vectors, np.cumsum([len(some) for some in texts.values()])[:-1])
    return [
        (seq, run[0].tobytes(), run[1:].tobytes() or None)
        for seq, run in zip(texts, runs, strict=True)
    ]
