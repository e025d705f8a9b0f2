"""What a plain vector store and a plain keyword index find among the same texts."""

import re
import sqlite3
from contextlib import closing

import faiss
import numpy as np

import doxa


class Remembering(doxa.LocalEmbedder):
    """The default embedder, which embeds each text once however many passes ask for it."""

    def __init__(self):
        super().__init__()
        self._vectors = {}

    def embed_query(self, text):
        if text not in self._vectors:
            self._vectors[text] = np.array(super().embed_query(text), np.float32)
        return self._vectors[text]


def by_faiss(embedder, texts: list[str], queries: list[str], k: int) -> list[list[int]]:
    """For each query, the places of its nearest texts by cosine."""
    vectors = np.array(embedder.embed_documents(texts), np.float32)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    return index.search(np.array(embedder.embed_documents(queries), np.float32), k)[1].tolist()


def by_bm25(texts: list[str], queries: list[str], k: int) -> list[list[int]]:
    """The same by SQLite's BM25, with Porter stemming."""
    best = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
        db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
        any_word = (" OR ".join(f'"{w}"' for w in re.findall(r"\w+", query)) for query in queries)
        return [[place for (place,) in db.execute(best, (each, k))] for each in any_word]
