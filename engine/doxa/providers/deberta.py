"""Runs a DeBERTa-v3 classifier (He et al., 2021) on ONNX Runtime, straight from its weights.

The graph is built here, so nothing needs torch. The projections of the relative positions are
worked out once, the dense layers use 8-bit weights, and the table of words stays on disk.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from doxa.providers.graphs import RUNTIME, Graph, declared, open_weights
from doxa.providers.model_files import session_for

Floats = NDArray[np.float32]

_LAYERS, _HEADS, _WIDTH = 12, 6, 384
_HEAD_WIDTH = _WIDTH // _HEADS
_BUCKETS, _LONGEST_DISTANCE = 256, 511
_EPSILON = 1e-7


class Classifier:
    def __init__(self, weights: Path) -> None:
        self._file = open_weights(weights)
        self._words = self._file.get_slice("deberta.embeddings.word_embeddings.weight")
        self._session = session_for(_Graph(weights, _EPSILON).serialised(), threads=1)

    def probabilities(self, ids: list[int]) -> Floats:
        """One text at a time: a batch is quantised as a whole, so neighbours would shift it."""
        buckets = _buckets(len(ids))
        first, last = buckets.min(), buckets.max()
        inputs = {
            "words": np.concatenate([self._words[id : id + 1] for id in ids]),
            "buckets_in_use": np.arange(first, last + 1),
            "bucket": np.tile(buckets - first, (_HEADS, 1, 1)),
        }
        found: Floats = self._session.run(None, inputs)[0][0]
        return found


def _buckets(length: int) -> NDArray[np.int64]:
    """For each two tokens, the row of their distance: exact when near, and logarithmic beyond."""
    distance = np.subtract.outer(np.arange(length), np.arange(length))
    near = _BUCKETS // 2
    size = np.maximum(np.abs(distance), 1)
    far = np.ceil(np.log(size / near) / np.log(_LONGEST_DISTANCE / near) * (near - 1)) + near
    rows: NDArray[np.int64] = np.where(size <= near, distance, far * np.sign(distance)).astype(
        np.int64
    )
    return rows + _BUCKETS


class _Graph(Graph):
    def serialised(self) -> bytes:
        positions = self._read("deberta.encoder.rel_embeddings.weight")
        positions = positions - positions.mean(-1, keepdims=True)
        positions /= np.sqrt(positions.var(-1, keepdims=True) + _EPSILON)
        positions = positions * self._read("deberta.encoder.LayerNorm.weight") + self._read(
            "deberta.encoder.LayerNorm.bias"
        )
        hidden = self._normalised("words", "deberta.embeddings")
        for layer in range(_LAYERS):
            name = f"deberta.encoder.layer.{layer}"
            attended = self._attention(hidden, f"{name}.attention.self", positions)
            hidden = self._rest_of_layer(hidden, attended, name)
        first = self._node("Gather", hidden, np.array([0]))
        pooled = self._node("Gelu", self._dense(first, "pooler.dense"), domain=RUNTIME)
        result = self._node("Softmax", self._dense(pooled, "classifier"))
        inputs = [
            declared("words", TensorProto.FLOAT, ["tokens", _WIDTH]),
            declared("buckets_in_use", TensorProto.INT64, ["buckets"]),
            declared("bucket", TensorProto.INT64, [_HEADS, "tokens", "tokens"]),
        ]
        return self._finished(inputs, result)

    def _attention(self, hidden: str, name: str, positions: Floats) -> str:
        """Disentangled attention: word to word, word to position, and position to word."""
        node = self._node

        def against_positions(words: str, part: str) -> str:
            projected = positions @ self._read(f"{name}.{part}.weight").T + self._read(
                f"{name}.{part}.bias"
            )
            rows = projected.reshape(-1, _HEADS, _HEAD_WIDTH).transpose(1, 0, 2)
            return node(
                "FusedMatMul",
                words,
                node("Gather", rows, "buckets_in_use", axis=1),
                transB=1,
                domain=RUNTIME,
            )

        query, key, value = (
            self._by_head(hidden, f"{name}.{part}_proj", _HEADS)
            for part in ("query", "key", "value")
        )
        to_words = node("FusedMatMul", query, key, transB=1, domain=RUNTIME)
        to_positions = node(
            "GatherElements", against_positions(query, "key_proj"), "bucket", axis=2
        )
        turned = node("Transpose", against_positions(key, "query_proj"), perm=[0, 2, 1])
        scores = node(
            "Sum", to_words, to_positions, node("GatherElements", turned, "bucket", axis=1)
        )
        shares = node(
            "Softmax", node("Div", scores, np.array((3 * _HEAD_WIDTH) ** 0.5, np.float32))
        )
        joined = node("Transpose", node("MatMul", shares, value), perm=[1, 0, 2])
        return node("Reshape", joined, np.array([-1, _WIDTH]))
