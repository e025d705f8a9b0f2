"""Builds a transformer's ONNX graph straight from its weights, so that nothing needs torch."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from safetensors import safe_open

RUNTIME = "com.microsoft"
declared = helper.make_tensor_value_info

# Without the VNNI instructions, x86 adds pairs of products in 16 bits, which full weights overflow.
_LARGEST_WEIGHT = 63
_ONNX_RELEASE, _ONNX_OPERATORS = 9, 17


def open_weights(path: Path) -> Any:
    opener: Any = safe_open  # Its stubs have no types.
    return opener(path, "numpy")


class Graph:
    """Each method adds some nodes, and gives the name of their result."""

    def __init__(self, weights: Path, epsilon: float) -> None:
        self._read, self._epsilon = open_weights(weights).get_tensor, epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def _finished(self, inputs: list[ValueInfoProto], result: str) -> bytes:
        outputs = [declared(result, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "model", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", _ONNX_OPERATORS), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=_ONNX_RELEASE)
        return bytes(model.SerializeToString())

    def _by_head(self, hidden: str, name: str, heads: int) -> str:
        split = self._node("Reshape", self._dense(hidden, name), np.array([0, heads, -1]))
        return self._node("Transpose", split, perm=[1, 0, 2])

    def _rest_of_layer(self, hidden: str, attended: str, name: str) -> str:
        mixed = self._node("Add", hidden, self._dense(attended, f"{name}.attention.output.dense"))
        hidden = self._normalised(mixed, f"{name}.attention.output")
        wide = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=RUNTIME)
        mixed = self._node("Add", hidden, self._dense(wide, f"{name}.output.dense"))
        return self._normalised(mixed, f"{name}.output")

    def _dense(self, given: str, name: str) -> str:
        weight, bias = self._read(f"{name}.weight").T, self._read(f"{name}.bias")
        scale = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        small = np.rint(weight / scale).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", given, small, scale, "", bias, domain=RUNTIME)

    def _normalised(self, given: str, name: str) -> str:
        weight, bias = (self._read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", given, weight, bias, epsilon=self._epsilon)

    def _node(self, operator: str, *given: str | NDArray[Any], **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in given]
        result = f"node {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
