"""A store's embedder, made safe to rely on: checked, normalised, and allowed to fail."""

from __future__ import annotations

import threading
import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doxa.model.errors import DoxaWarning, ProviderError
from doxa.providers.embedders import Embedder, LocalEmbedder

Vectors = NDArray[np.float32]

_RETRY_AFTER = 60.0
_MOST_WORDINGS = 20_000
# Models differ in how alike they find unrelated texts. These measure it.
_UNRELATED = (
    "The glacier retreated four metres.",
    "Whisk two yolks until pale.",
    "Invoices are payable within thirty days.",
    "Her violin needs a new bridge.",
    "Jupiter has many small moons.",
    "The referee stopped the match.",
)


class Semantics:
    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._failed_at: float | None = None
        self._warned: set[str] = set()
        self._wordings: dict[str, Vectors] = {}
        self._baseline: float | None = None
        self._lock = threading.Lock()

    @property
    def model(self) -> str | None:
        return None if self._embedder is None else self._embedder.id

    @property
    def is_local(self) -> bool:
        return isinstance(self._embedder, LocalEmbedder)

    @property
    def usable(self) -> bool:
        resting = self._failed_at is not None and time.monotonic() < self._failed_at + _RETRY_AFTER
        return self._embedder is not None and not resting

    def query(self, text: str) -> Vectors:
        return self._embed([text], as_query=True)[0]  # type: ignore[no-any-return]

    def documents(self, texts: Sequence[str]) -> Vectors:
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        return self._embed(list(distinct), as_query=False)[[distinct[text] for text in texts]]

    def wordings(self, texts: Sequence[str]) -> Vectors:
        """As `documents`, for the words of an ontology, which are asked for again and again."""
        known = {text: self._wordings[text] for text in texts if text in self._wordings}
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, self.documents(missing), strict=True))
            self._wordings = known | (
                self._wordings if len(self._wordings) < _MOST_WORDINGS else {}
            )
        return np.stack([known[text] for text in texts])

    def likeness(self, cosines: NDArray[Any]) -> NDArray[np.float64]:
        """Cosines on a scale from 0, for texts that have nothing to do with each other, to 1."""
        if self._baseline is None:
            self._baseline = 0.0 if self.is_local else self._measure_baseline()
        scaled = (cosines.astype(np.float64) - self._baseline) / (1 - self._baseline)
        return np.clip(scaled, 0, 1)

    def _measure_baseline(self) -> float:
        vectors = self.documents(_UNRELATED)
        pairs = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return float(np.clip(np.median(pairs), 0, 0.99))

    def give_up(self, error: ProviderError) -> None:
        self._failed_at = time.monotonic()
        self.warn_once(f"Recall goes on without the embedder, on keywords and the graph: {error}")

    def warn_once(self, message: str) -> None:
        with self._lock:
            fresh = message[:40] not in self._warned
            self._warned.add(message[:40])
        if fresh:
            warnings.warn(message, DoxaWarning, stacklevel=2)

    def _embed(self, texts: list[str], as_query: bool) -> Vectors:
        if (embedder := self._embedder) is None:
            raise ProviderError("This store was opened with embedder=None")
        try:
            given = (
                [embedder.embed_query(texts[0])] if as_query else embedder.embed_documents(texts)
            )
            vectors = np.array(list(given), np.float32)
        except ProviderError:
            raise
        except Exception as error:  # an embedder is the user's code, and may raise anything
            raise ProviderError(f"the embedder {embedder.id!r} failed: {error!r}") from error
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not vectors.size
            or not np.isfinite(vectors).all()
        ):
            raise ProviderError(
                f"the embedder {embedder.id!r} must give one vector of finite numbers for each text"
            )
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)
