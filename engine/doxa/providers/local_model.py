"""The local embedding models' files, and the running of the default one."""

from __future__ import annotations

from pathlib import Path

from doxa.providers.model_files import ModelFiles, session_for

_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"

_MOST_TOKENS = 512

# Pinned, since every stored vector carries an id that stands for exactly these files.
EMBEDDING_MODEL = ModelFiles(
    "embedding",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    megabytes=24,
    variable="DOXA_MODEL_DIR",
)

MULTILINGUAL_MODEL = ModelFiles(
    "embedding",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        _TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    megabytes=480,
    variable="DOXA_MULTILINGUAL_DIR",
)


class Encoder:
    """A tokenizer, an ONNX graph, and a mean over the tokens."""

    def __init__(self, folder: Path, threads: int) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._session = session_for(folder / _WEIGHTS, threads)

    def encode(self, text: str) -> list[float]:
        """A unit vector."""
        import numpy as np

        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        total = self._session.run(None, inputs)[0][0].sum(axis=0)
        vector: list[float] = (total / np.linalg.norm(total)).tolist()
        return vector
