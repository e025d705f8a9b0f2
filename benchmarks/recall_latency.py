"""How long a recall takes, with the query's embedding and the writing of its trace.

The store holds LoCoMo's turns, repeated to the size asked for. Each distinct text is embedded
once. Its repeats get that vector plus seeded noise, which costs a search just as much as a real
vector would. Every query is embedded by the real model, inside the timing.
"""

import statistics
import tempfile
import time
from itertools import cycle, islice

import numpy as np

import doxa

NOISE = 0.02
TURNS_A_THREAD = 20
WARM_UPS = 5


class Perturbing:
    def __init__(self, embedder):
        self.id, self.embed_query = embedder.id, embedder.embed_query
        self._embedder, self._random = embedder, np.random.default_rng(0)

    def embed_documents(self, texts):
        vectors = np.array(self._embedder.embed_documents(texts))
        return vectors + self._random.normal(0, NOISE, vectors.shape)


def latency(embedder, turns: list[doxa.Episode], queries: list[str], size: int) -> list[float]:
    """The median and the 95th percentile, in milliseconds."""
    with tempfile.TemporaryDirectory() as folder:
        filling = embedder if size <= len(turns) else Perturbing(embedder)
        with doxa.open(folder, embedder=filling) as store:
            memory = store.memory("large")
            for number, turn in enumerate(islice(cycle(turns), size)):
                thread = str(number // TURNS_A_THREAD)
                memory.observe(turn.text, speaker=turn.speaker, at=turn.at, thread=thread)
            memory.reindex()
        with doxa.open(folder) as store:
            memory = store.memory("large")
            times = [_timed(memory, query) for query in queries[:WARM_UPS] + queries][WARM_UPS:]
    return [statistics.median(times), statistics.quantiles(times, n=20)[-1]]


def _timed(memory, query: str) -> float:
    start = time.perf_counter()
    memory.recall(query)
    return (time.perf_counter() - start) * 1000
