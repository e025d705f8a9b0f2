"""A store's embedder, made safe to rely on: checked, normalised, and allowed to fail."""

from __future__ import annotations

import re
import threading
import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doxa.model.errors import DoxaWarning, ProviderError
from doxa.providers.embedders import Embedder, LocalEmbedder, MultilingualEmbedder
from doxa.tenant.setup import Recent

Vectors = NDArray[np.float32]

_RETRY_AFTER = 60.0
_MOST_WORDINGS = 20_000
_MOST_ONTOLOGIES = 32
_LETTER = re.compile(r"[^\W\d_]")
_LATIN = re.compile("[a-zA-Z\u00c0-\u024f]")
# Warnings that begin alike have one cause.
_WARNING_KEY = 40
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
        self._matrices: Recent[Vectors] = Recent(_MOST_ONTOLOGIES)
        self._width = 0
        self._baseline = 0.0
        self._calibrated = self._is_default
        self._lock = threading.Lock()

    @property
    def model(self) -> str | None:
        return None if self._embedder is None else self._embedder.id

    @property
    def is_local(self) -> bool:
        return isinstance(self._embedder, LocalEmbedder)

    @property
    def _is_default(self) -> bool:
        return self.is_local and not isinstance(self._embedder, MultilingualEmbedder)

    @property
    def usable(self) -> bool:
        resting = self._failed_at is not None and time.monotonic() < self._failed_at + _RETRY_AFTER
        return self._embedder is not None and not resting

    def can_read(self, text: str) -> bool:
        """The default model is English. To it, any two texts in another script look alike."""
        if not self._is_default:
            return bool(text.strip())
        return 2 * len(_LATIN.findall(text)) > len(_LETTER.findall(text))

    def query(self, text: str) -> Vectors:
        return self._embed([text], as_query=True)[0]  # type: ignore[no-any-return]

    def documents(self, texts: Sequence[str]) -> Vectors:
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        return self._embed(list(distinct), as_query=False)[[distinct[text] for text in texts]]

    def wordings(self, texts: tuple[str, ...]) -> Vectors:
        """As `documents`, for the words of an ontology, which are asked for again and again."""
        return self._matrices.get(texts, lambda: self._stack(texts))

    def _stack(self, texts: Sequence[str]) -> Vectors:
        earlier = self._wordings
        known = {text: earlier[text] for text in texts if text in earlier}
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, self.documents(missing), strict=True))
            self._wordings = known | earlier if len(earlier) < _MOST_WORDINGS else known
        return np.stack([known[text] for text in texts])

    def likeness(self, cosines: NDArray[Any]) -> NDArray[np.float64]:
        """Cosines on a scale from 0, for texts that have nothing to do with each other, to 1."""
        scaled = (cosines.astype(np.float64) - self._baseline) / (1 - self._baseline)
        return np.clip(scaled, 0, 1)

    def calibrate(self) -> None:
        """Finds the zero of that scale, once."""
        if not self._calibrated:
            vectors = self.documents(_UNRELATED)
            pairs = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
            self._baseline, self._calibrated = float(np.clip(np.median(pairs), 0, 0.99)), True

    def give_up(self, error: ProviderError) -> None:
        self._failed_at = time.monotonic()
        self.warn_once(f"Recall goes on without the embedder, on keywords and the graph: {error}")

    def warn_once(self, message: str) -> None:
        with self._lock:
            fresh = message[:_WARNING_KEY] not in self._warned
            self._warned.add(message[:_WARNING_KEY])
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
        one_each = vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size
        if not (one_each and np.isfinite(vectors).all()):
            raise ProviderError(
                f"the embedder {embedder.id!r} must give one vector of finite numbers for each text"
            )
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise ProviderError(
                f"the embedder {embedder.id!r} gave vectors of both {self._width} and "
                f"{vectors.shape[1]} numbers"
            )
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
