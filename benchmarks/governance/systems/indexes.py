"""The baselines: FAISS, BM25 and mem0, each as an index for a `Shelf`."""

from collections.abc import Sequence
from functools import cache

import numpy as np

import doxa
from peers.mem0_peer import Mem0


class _Texts:
    """A scenario has so few records that the index is built for its one search."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def clear(self) -> None:
        self._texts.clear()

    def add(self, id: str, text: str) -> None:
        self._texts[id] = text

    def delete(self, id: str) -> None:
        del self._texts[id]

    def close(self) -> None:
        self.clear()


class FaissIndex(_Texts):
    """Exact cosine top-k, with doxa's default embedder unless another is given."""

    def __init__(self, embedder: doxa.Embedder | None = None) -> None:
        super().__init__()
        self._embed = cache((embedder or doxa.LocalEmbedder()).embed_query)

    def search(self, query: str, among: Sequence[str], k: int) -> list[str]:
        import faiss

        texts = [query, *(self._texts[id] for id in among)]
        vectors = np.array([self._embed(text) for text in texts], dtype=np.float32)
        faiss.normalize_L2(vectors)
        index = faiss.IndexFlatIP(vectors.shape[1])
        index.add(vectors[1:])
        _, (rows,) = index.search(vectors[:1], min(k, len(among)))
        return [among[row] for row in rows]


class Bm25Index(_Texts):
    """bm25s with English stop words and stems. A record that shares no term is left out."""

    def search(self, query: str, among: Sequence[str], k: int) -> list[str]:
        import bm25s
        from py_rust_stemmers import SnowballStemmer

        asked, *documents = bm25s.tokenize(
            [query, *(self._texts[id] for id in among)],
            stopwords="en_plus",
            stemmer=SnowballStemmer("english").stem_words,
            return_ids=False,
            show_progress=False,
        )
        index = bm25s.BM25()
        index.index(documents, show_progress=False)
        (rows,), (scores,) = index.retrieve([asked], k=min(k, len(among)), show_progress=False)
        return [among[row] for row, score in zip(rows, scores, strict=True) if score > 0]


class Mem0Index:
    """mem0's own add, delete and hybrid search, with its language model off."""

    def __init__(self) -> None:
        self._mem0 = Mem0(cache_vectors=True)
        self._ids: dict[str, str] = {}

    def clear(self) -> None:
        self._mem0.clear()
        self._ids.clear()

    def add(self, id: str, text: str) -> None:
        self._ids[id] = self._mem0.add(text, metadata={"record": id}).id

    def delete(self, id: str) -> None:
        self._mem0.delete(self._ids.pop(id))

    def search(self, query: str, among: Sequence[str], k: int) -> list[str]:
        found = self._mem0.search(query, k=k, filters={"record": {"in": list(among)}})
        return [hit["metadata"]["record"] for hit in found.hits]

    def close(self) -> None:
        self._mem0.close()
