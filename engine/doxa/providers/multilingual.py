"""Runs a multilingual MiniLM (Reimers and Gurevych, 2020) straight from its weights."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from onnx import TensorProto
from tokenizers import Tokenizer

from doxa.providers.graphs import RUNTIME, Graph, declared, open_weights
from doxa.providers.model_files import session_for

_LAYERS, _HEADS, _WIDTH = 12, 12, 384
_EPSILON = 1e-12
# It was trained on texts of up to this length.
_MOST_TOKENS = 128


class MultilingualEncoder:
    """The table of words, which is most of the model, stays on disk."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._file = open_weights(weights := folder / "model.safetensors")
        self._words = self._file.get_slice("embeddings.word_embeddings.weight")
        places, kinds = (
            self._file.get_tensor(f"embeddings.{name}_embeddings.weight")
            for name in ("position", "token_type")
        )
        self._places = places + kinds[0]
        self._session = session_for(_Bert(weights, _EPSILON).serialised(), threads)

    def encode(self, text: str) -> list[float]:
        """A unit vector: the mean over the tokens."""
        ids = self._tokenizer.encode(text).ids
        words = np.concatenate([self._words[id : id + 1] for id in ids]) + self._places[: len(ids)]
        total = self._session.run(None, {"words": words})[0].sum(axis=0)
        vector: list[float] = (total / np.linalg.norm(total)).tolist()
        return vector


class _Bert(Graph):
    def serialised(self) -> bytes:
        hidden = self._normalised("words", "embeddings")
        for name in (f"encoder.layer.{layer}" for layer in range(_LAYERS)):
            hidden = self._rest_of_layer(hidden, self._attention(hidden, name), name)
        return self._finished([declared("words", TensorProto.FLOAT, ["tokens", _WIDTH])], hidden)

    def _attention(self, hidden: str, name: str) -> str:
        query, key, value = (
            self._by_head(hidden, f"{name}.attention.self.{part}", _HEADS)
            for part in ("query", "key", "value")
        )
        scale = (_WIDTH / _HEADS) ** -0.5
        scores = self._node("FusedMatMul", query, key, transB=1, alpha=scale, domain=RUNTIME)
        mixed = self._node("MatMul", self._node("Softmax", scores), value)
        return self._node(
            "Reshape", self._node("Transpose", mixed, perm=[1, 0, 2]), np.array([0, -1])
        )
