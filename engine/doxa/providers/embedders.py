"""Text to vectors: on this computer by default, or through an OpenAI-compatible endpoint."""

from __future__ import annotations

import math
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from doxa.model.errors import InputError, ProviderError
from doxa.model.terms import require_text
from doxa.providers.endpoint import Endpoint, StatusError, require_name
from doxa.providers.local_model import EMBEDDING_MODEL, MULTILINGUAL_MODEL, Encoder

# The model reads 512 tokens. Cutting well beyond them saves tokenising a whole book.
_LONGEST_TEXT = 16_384
_MOST_WORKERS = 4
_SHORTEST_CUT = 64
_TOO_MUCH = re.compile(
    r"(?i)token|batch|too (?:long|large|many|big)|length|exceed|maximum|at most|limit"
)
_LOADING = threading.Lock()


@runtime_checkable
class Embedder(Protocol):
    """Vectors are compared only with others made under the same `id`."""

    @property
    def id(self) -> str: ...

    def embed_query(self, text: str) -> Sequence[float]: ...

    def embed_documents(self, texts: Sequence[str]) -> Sequence[Sequence[float]]: ...


class _Encodes(Protocol):
    def encode(self, text: str) -> list[float]: ...


class LocalEmbedder:
    """The quantised all-MiniLM-L6-v2 on the CPU: unit vectors of 384 numbers.

    Nothing is imported, read or downloaded before the first text. `folder` is where the model's
    files are or will be put, and `threads` how many cores work on one text.
    """

    id = f"{EMBEDDING_MODEL.repository}:quantized"
    _files = EMBEDDING_MODEL

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        download: bool = True,
        threads: int = 1,
    ) -> None:
        self._folder = None if folder is None else Path(folder).expanduser()
        self._download = download
        self._threads = _require_count(threads, "threads")
        self._model: _Encodes | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({repr(str(self._folder)) if self._folder else ''})"

    def embed_query(self, text: str) -> Sequence[float]:
        text = require_text(text, "the text to embed")
        return self._loaded().encode(text[:_LONGEST_TEXT])

    def embed_documents(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        # One text a run: the model quantises a batch as a whole, so neighbours shift a vector.
        texts = _require_texts(texts)
        workers = min(len(texts), _MOST_WORKERS, (os.cpu_count() or 1) // self._threads)
        if workers <= 1:
            return [self.embed_query(text) for text in texts]
        self._loaded()
        with ThreadPoolExecutor(workers, thread_name_prefix="doxa-embed") as pool:
            return list(pool.map(self.embed_query, texts))

    def _loaded(self) -> _Encodes:
        if self._model is None:
            with _LOADING:
                self._model = self._model or self._load()
        return self._model

    def _load(self) -> _Encodes:
        try:
            folder = self._folder or self._files.default_folder()
            self._files.ensure(folder, download=self._download)
            return self._encoder(folder)
        except ProviderError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise ProviderError(f"the embedding model cannot be loaded: {error}") from error

    def _encoder(self, folder: Path) -> _Encodes:
        return Encoder(folder, self._threads)


class MultilingualEmbedder(LocalEmbedder):
    """paraphrase-multilingual-MiniLM-L12-v2 on the CPU, for some 50 languages and across them."""

    id = f"{MULTILINGUAL_MODEL.repository}:quantized"
    _files = MULTILINGUAL_MODEL

    def _encoder(self, folder: Path) -> _Encodes:
        from doxa.providers.multilingual import MultilingualEncoder

        return MultilingualEncoder(folder, self._threads)


class OpenAIEmbedder:
    """A model behind `POST {base_url}/embeddings`. Every stored text and query is sent there."""

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        api_key: str | None = None,
        dimensions: int | None = None,
        batch_size: int = 64,
        timeout: float = 30.0,
        retries: int = 3,
    ) -> None:
        self._request: dict[str, object] = {"model": require_name(model)}
        self.id = f"endpoint:{model}"
        if dimensions is not None:
            self._request["dimensions"] = _require_count(dimensions, "dimensions")
            self.id += f":{dimensions}"
        self._length = dimensions
        self._batch_size = _require_count(batch_size, "batch_size")
        self._endpoint = Endpoint(base_url, api_key=api_key, timeout=timeout, retries=retries)

    def __repr__(self) -> str:
        return f"OpenAIEmbedder({self._request['model']!r}, base_url={self._endpoint.base_url!r})"

    def embed_query(self, text: str) -> Sequence[float]:
        return self.embed_documents([text])[0]

    def embed_documents(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        # The API refuses an empty string, and with it the whole batch.
        texts = [text or " " for text in _require_texts(texts)]
        vectors: list[list[float]] = []
        while batch := texts[len(vectors) : len(vectors) + self._batch_size]:
            vectors += self._embed(batch)[0]
        return vectors

    def _embed(self, texts: list[str]) -> tuple[list[list[float]], bool]:
        """Also whether they went as they were. A batch that is refused is halved, or a text."""
        try:
            reply = self._endpoint.post("embeddings", self._request | {"input": texts})
        except StatusError as error:
            too_much = error.status == 413 or (
                error.status in (400, 422, 500) and _TOO_MUCH.search(str(error))
            )
            if not too_much or (len(texts) == 1 and len(texts[0]) < _SHORTEST_CUT):
                raise
        else:
            return self._vectors(reply, len(texts)), True
        if len(texts) == 1:
            return self._embed([texts[0][: len(texts[0]) // 2]])[0], False
        half = (len(texts) + 1) // 2
        (first, one_fits), (second, other_fits) = map(self._embed, (texts[:half], texts[half:]))
        if one_fits and other_fits:
            self._batch_size = min(self._batch_size, half)
        return first + second, False

    def _vectors(self, reply: dict[str, Any], count: int) -> list[list[float]]:
        try:
            by_index = {
                item.get("index", place): item["embedding"]
                for place, item in enumerate(reply["data"])
            }
            vectors = [[float(number) for number in by_index[place]] for place in range(count)]
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise self._fault(f"did not give one vector for each of {count} texts") from error
        for vector in vectors:
            if not any(vector) or not all(map(math.isfinite, vector)):
                raise self._fault("gave a vector that is empty, all zeros or not finite")
            self._length = self._length or len(vector)
            if len(vector) != self._length:
                raise self._fault(f"gave a vector of {len(vector)} numbers, not {self._length}")
        return vectors

    def _fault(self, what: str) -> ProviderError:
        return ProviderError(f"{self._endpoint.base_url}/embeddings {what}")


def _require_texts(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("embed_documents takes a list of texts: for one text, use embed_query")
    return [require_text(text, "the text to embed") for text in texts]


def _require_count(given: object, field: str) -> int:
    if isinstance(given, bool) or not isinstance(given, int) or given < 1:
        raise InputError(f"{field} must be a whole number above 0, not {given!r}")
    return given
