"""Recall's speed: over the generated facts at each size, and against mem0 over sentences."""

from pathlib import Path

import faiss
import numpy as np

import doxa
from peers.mem0_peer import Mem0
from speed import facts
from speed.timing import ROUNDS, after_a_write, once, side_by_side

_DIMENSIONS = 384
_NOISE = 0.02
_QUERIES = 100
_WORDING = {"worksAt": "works at", "livesIn": "lives in", "likes": "likes"}


class Scattering:
    """Embeds only its first batch. Later vectors are those again, with noise added."""

    def __init__(self, embedder: doxa.Embedder) -> None:
        self.id, self.embed_query = embedder.id, embedder.embed_query
        self._embedder, self._random, self._real = embedder, np.random.default_rng(0), None

    def embed_documents(self, texts: list[str]) -> np.ndarray:
        if self._real is None:
            self._real = np.array(self._embedder.embed_documents(texts), np.float32)
        vectors = self._random.choice(self._real, len(texts))
        return vectors + _NOISE * self._random.standard_normal(vectors.shape, np.float32)


def recall(folder: Path, size: int) -> dict[str, float]:
    """Queries are really embedded. The facts' vectors are a few real ones, perturbed."""
    embedder = doxa.LocalEmbedder()
    with doxa.open(folder / "store", embedder=Scattering(embedder)) as store:
        store.memory(facts.TENANT).reindex()
    memory = doxa.open(folder / "store", embedder=embedder).memory(facts.TENANT)
    first = once(lambda: memory.recall("Who lives in a port?"))
    index = faiss.IndexFlatIP(_DIMENSIONS)
    index.add(np.random.default_rng(0).random((size, _DIMENSIONS), np.float32))

    def answer(rows: list[facts.Row]) -> None:
        items = memory.recall(_question(rows)).items
        assert any(item.record.relation == "worksAt" for item in items)

    def floor(rows: list[facts.Row]) -> None:
        index.search(np.array([embedder.embed_query(_question(rows))], np.float32), 10)

    timed = side_by_side(facts.sample(size, _QUERIES, 7), recall=answer, **{"recall floor": floor})
    again = after_a_write(memory, facts.sample(size, 21, 8), lambda: memory.recall("Who moved?"))
    return timed | {"first recall": first, "recall after write": again}


def against_mem0(folder: Path, size: int) -> dict[str, float]:
    """Both hold the same sentences, and embed them with the same model. mem0 times itself."""
    sentences = [f"{r.subject} {_WORDING[r.relation]} {r.value}." for r in facts.rows(size)]
    people = facts.sample(size, _QUERIES, 7)
    times: dict[str, list[float]] = {"recall": [], "search": [], "remember": [], "add": []}
    with doxa.open(folder / "store") as store, Mem0(folder / "mem0") as mem0:
        memory = store.memory(facts.TENANT)
        for sentence in sentences:
            memory.observe(sentence)
        memory.reindex()
        mem0.fill(sentences)
        for turn in range(ROUNDS):
            questions = list(map(_question, people[turn::ROUNDS]))
            times["recall"] += (once(lambda q=each: memory.recall(q)) for each in questions)
            times["search"] += (mem0.search(each).seconds for each in questions)
        for number, rows in enumerate(people):
            name, place = rows[0].subject, f"Fort {facts.word(number)}"
            times["remember"].append(once(lambda: memory.remember(name, "livesIn", place)))  # noqa: B023
            times["add"].append(mem0.add(f"{name} lives in {place}.").seconds)
    return {f"peer {name}": float(np.median(taken)) for name, taken in times.items()}


def _question(rows: list[facts.Row]) -> str:
    return f"Where does {rows[0].subject} work?"
