"""Runs a DeBERTa-v3 classifier (He et al., 2021) on ONNX Runtime, straight from its weights.

The graph is built here, so nothing needs torch. The projections of the relative positions are
worked out once, the dense layers use 8-bit weights, and the table of words stays on disk.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from doxa.providers.model_files import session_for

_open: Any = safe_open  # Its stubs have no types.

Floats = NDArray[np.float32]

_LAYERS, _HEADS, _WIDTH = 12, 6, 384
_HEAD_WIDTH = _WIDTH // _HEADS
_BUCKETS, _LONGEST_DISTANCE = 256, 511
_EPSILON = 1e-7
# Without the VNNI instructions, x86 adds pairs of products in 16 bits, which full weights overflow.
_LARGEST_WEIGHT = 63
_ONNX_RELEASE, _ONNX_OPERATORS, _RUNTIME = 9, 17, "com.microsoft"


class Classifier:
    def __init__(self, weights: Path) -> None:
        self._file = _open(weights, "numpy")
        self._words = self._file.get_slice("deberta.embeddings.word_embeddings.weight")
        self._session = session_for(_Graph(weights).serialised(), threads=1)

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


class _Graph:
    """Each method adds some nodes, and gives the name of their result."""

    def __init__(self, weights: Path) -> None:
        self._read = _open(weights, "numpy").get_tensor
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        positions = self._read("deberta.encoder.rel_embeddings.weight")
        positions = positions - positions.mean(-1, keepdims=True)
        positions /= np.sqrt(positions.var(-1, keepdims=True) + _EPSILON)
        positions = positions * self._read("deberta.encoder.LayerNorm.weight") + self._read(
            "deberta.encoder.LayerNorm.bias"
        )
        hidden = self._normalised("words", "deberta.embeddings")
        for layer in range(_LAYERS):
            hidden = self._layer(hidden, f"deberta.encoder.layer.{layer}", positions)
        first = self._node("Gather", hidden, np.array([0]))
        pooled = self._node("Gelu", self._dense(first, "pooler.dense"), domain=_RUNTIME)
        result = self._node("Softmax", self._dense(pooled, "classifier"))
        declared = helper.make_tensor_value_info
        inputs = [
            declared("words", TensorProto.FLOAT, ["tokens", _WIDTH]),
            declared("buckets_in_use", TensorProto.INT64, ["buckets"]),
            declared("bucket", TensorProto.INT64, [_HEADS, "tokens", "tokens"]),
        ]
        outputs = [declared(result, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "deberta", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", _ONNX_OPERATORS), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=_ONNX_RELEASE)
        return bytes(model.SerializeToString())

    def _layer(self, hidden: str, name: str, positions: Floats) -> str:
        attended = self._attention(hidden, f"{name}.attention.self", positions)
        mixed = self._node("Add", hidden, self._dense(attended, f"{name}.attention.output.dense"))
        hidden = self._normalised(mixed, f"{name}.attention.output")
        wide = self._node(
            "Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME
        )
        mixed = self._node("Add", hidden, self._dense(wide, f"{name}.output.dense"))
        return self._normalised(mixed, f"{name}.output")

    def _attention(self, hidden: str, name: str, positions: Floats) -> str:
        """Disentangled attention: word to word, word to position, and position to word."""
        node = self._node

        def by_head(part: str) -> str:
            split = node(
                "Reshape",
                self._dense(hidden, f"{name}.{part}"),
                np.array([-1, _HEADS, _HEAD_WIDTH]),
            )
            return node("Transpose", split, perm=[1, 0, 2])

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
                domain=_RUNTIME,
            )

        query, key, value = map(by_head, ("query_proj", "key_proj", "value_proj"))
        to_words = node("FusedMatMul", query, key, transB=1, domain=_RUNTIME)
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

    def _dense(self, given: str, name: str) -> str:
        weight, bias = self._read(f"{name}.weight").T, self._read(f"{name}.bias")
        scale = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        small = np.rint(weight / scale).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", given, small, scale, "", bias, domain=_RUNTIME)

    def _normalised(self, given: str, name: str) -> str:
        weight, bias = (self._read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", given, weight, bias, epsilon=_EPSILON)

    def _node(self, operator: str, *given: str | NDArray[Any], **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in given]
        result = f"node {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
