"""Runs in mem0's environment: one JSON request a line in, one timed JSON reply a line out.

mem0's language model and telemetry are off, and the worker stops if it tries to reach a host.
"""

import hashlib
import json
import os
import sqlite3
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

USER = "user"
DIMENSIONS = 384
BATCH = 256
IN_RAM = ":memory:"

_OPT_OUTS = {
    "MEM0_TELEMETRY": "False",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
_NETWORK_EVENTS = {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}


class Worker:
    """Each public method is a verb."""

    def open(self, model: str, folder: str | None, cached: bool) -> str:
        import mem0

        # The local Qdrant store is mem0's default. The OpenAI clients are made, and never used.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        vectors = str(Path(folder, "qdrant")) if folder else IN_RAM
        store = {"path": vectors, "embedding_model_dims": DIMENSIONS, "on_disk": bool(folder)}
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
        self._memory = mem0.Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(Path(folder, "history.db")) if folder else IN_RAM,
            }
        )
        self._memory.llm = None
        self._memory.embedding_model = MiniLM(model, cached)
        self._memory.vector_store._bm25_encoder = _keyword_encoder(model)
        return mem0.__version__

    def add(self, text: str, metadata: dict[str, Any] | None) -> str:
        added = self._memory.add(text, user_id=USER, metadata=metadata, infer=False)
        return added["results"][0]["id"]

    def search(self, query: str, k: int, filters: dict[str, Any]) -> list[dict[str, Any]]:
        return self._memory.search(query, top_k=k, filters={"user_id": USER, **filters})["results"]

    def fill(self, texts: list[str]) -> int:
        store = self._memory.vector_store
        with _without_syncing(store):
            for start in range(0, len(texts), BATCH):
                batch = texts[start : start + BATCH]
                store.insert(
                    vectors=self._memory.embedding_model.embed_batch(batch),
                    payloads=[_payload(text) for text in batch],
                    ids=[str(uuid.uuid4()) for _ in batch],
                )
        return store.client.count(store.collection_name).count

    def delete(self, id: str) -> None:
        self._memory.delete(id)

    def clear(self) -> None:
        store = self._memory.vector_store
        store.delete_col()
        store.create_col(DIMENSIONS, store.on_disk)

    def close(self) -> None:
        self._memory.vector_store.client.close()
        self._memory.close()


class MiniLM:
    """The files and settings of doxa's default embedder, behind mem0's interface."""

    def __init__(self, folder: str, cached: bool) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        name = "peers/all-MiniLM-L6-v2"
        TextEmbedding.add_custom_model(
            name,
            pooling=PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf="Xenova/all-MiniLM-L6-v2"),
            dim=DIMENSIONS,
            model_file="onnx/model_quantized.onnx",
        )
        # fastembed wants this beside the model, and doxa has no use for it.
        settings = {"model_max_length": 512, "pad_token": "[PAD]"}
        (Path(folder) / "tokenizer_config.json").write_text(json.dumps(settings))
        self._model = TextEmbedding(name, specific_model_path=folder, cache_dir=folder, threads=1)
        if cached:
            self.embed = cache(self.embed)

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return [vector.tolist() for vector in self._model.embed(texts)]


def _keyword_encoder(folder: str) -> object:
    """mem0's own BM25 encoder. It would download a list of stop words, so it is handed one."""
    from bm25s.stopwords import STOPWORDS_EN_PLUS
    from fastembed.sparse.bm25 import Bm25

    words = set(STOPWORDS_EN_PLUS)
    return Bm25("Qdrant/bm25", cache_dir=folder, specific_model_path=folder, stopwords=words)


@contextmanager
def _without_syncing(store: Any) -> Iterator[None]:
    """Local Qdrant waits for the disk at every point. Its settings are put back for `add`."""
    if (files := store.client._client.collections[store.collection_name].storage) is None:
        yield
        return
    quick = {"synchronous": "OFF", "journal_mode": "MEMORY"}
    usual = {name: files.storage.execute(f"PRAGMA {name}").fetchone()[0] for name in quick}
    _set_pragmas(files.storage, quick)
    try:
        yield
    finally:
        _set_pragmas(files.storage, usual)


def _set_pragmas(database: sqlite3.Connection, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        database.execute(f"PRAGMA {name} = {value}")


def _payload(text: str) -> dict[str, str]:
    """What `add` stores beside a vector."""
    from mem0.utils.lemmatization import lemmatize_for_bm25

    now = datetime.now(UTC).isoformat()
    return {
        "user_id": USER,
        "role": "user",
        "data": text,
        "hash": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
        "created_at": now,
        "updated_at": now,
        "text_lemmatized": lemmatize_for_bm25(text),
    }


def _stop_at_the_network(event: str, details: tuple[object, ...]) -> None:
    if event in _NETWORK_EVENTS:
        # mem0 catches most exceptions, so raising one would hide the attempt.
        print(f"The mem0 worker tried {event}{details}", file=sys.stderr, flush=True)
        os._exit(1)


def main(home: str) -> None:
    # mem0 reads these as it is imported, which is why every import of it is in a function.
    os.environ.update(_OPT_OUTS, MEM0_DIR=home)
    sys.addaudithook(_stop_at_the_network)
    replies, sys.stdout = sys.stdout, sys.stderr
    worker = Worker()
    for line in sys.stdin:
        request = json.loads(line)
        verb = getattr(worker, request.pop("verb"))
        began = time.perf_counter()
        result = verb(**request)
        seconds = time.perf_counter() - began
        print(json.dumps({"result": result, "seconds": seconds}), file=replies, flush=True)
    worker.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
