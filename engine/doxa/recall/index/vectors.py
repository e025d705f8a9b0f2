"""One model's vectors for one tenant, in a FAISS index that can always be rebuilt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from doxa.model.enums import Sensitivity
from doxa.model.errors import ProviderError
from doxa.model.rows import ClaimRow, RecordRow
from doxa.reasoning.presenter import Presenter
from doxa.recall.index.catalog import NONE, Catalog, Mask, Positions, Scores
from doxa.recall.index.embedding import Semantics, Vectors
from doxa.storage.table import batched
from doxa.tenant.indexing import text_of
from doxa.tenant.snapshot import Snapshot

Stored = tuple[int, bytes]
"""A record's `seq`, and its vector as little-endian 16-bit floats."""

MOST_INLINE = 5000
"""A recall embeds the records that lack a vector, unless there are more than this."""
_FEW_NEW = 32
_BATCH = 256
_LONGEST_TEXT = 4000
_HALF = np.dtype("<f2")


class VectorIndex:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self._index: Any = None
        self._positions = np.empty(0, np.int64)
        self._slots = np.empty(0, np.int64)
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
        self._slots = np.concatenate([self._slots, np.full(catalog.size - len(self._slots), NONE)])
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
            slots = self._index.search(query[None], min(count, self.size), params=options)[1][0]
        return self._positions[slots[slots >= 0]]  # type: ignore[no-any-return]

    def cosines(self, query: Vectors, positions: Positions) -> Scores:
        """Each record's cosine with the query, which is 0 for one that has no vector."""
        slots = self._slots[positions]
        cosines, known = np.zeros(len(positions)), slots != NONE
        if known.any():
            cosines[known] = np.einsum("ij,j", self._rows(slots[known]), query)
        return cosines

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
        for size in {len(vector) for _, vector in stored}:
            self._require_width(size / 2)
        positions = catalog.positions(np.array([seq for seq, _ in stored]))
        self._index.add(decode([vector for _, vector in stored]))
        self._slots[positions] = np.arange(self.size, self.size + len(stored))
        self._positions = np.concatenate([self._positions, positions])
        self._missing.difference_update(seq for seq, _ in stored)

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

    def text(row: RecordRow) -> str:
        return (
            presenter.sentence(row[2:5], row.negated) if isinstance(row, ClaimRow) else text_of(row)
        )

    texts = {
        row.seq: text(row)[:_LONGEST_TEXT]
        for row in snapshot.db.records_among("seq", seqs)
        if semantics.is_local or level(row) != Sensitivity.SECRET
    }
    vectors = semantics.documents(list(texts.values())).astype(_HALF) if texts else ()
    return [(seq, vector.tobytes()) for seq, vector in zip(texts, vectors, strict=True)]
