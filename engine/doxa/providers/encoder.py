"""Runs the default embedding model: a tokenizer, an ONNX graph, and a mean over the tokens."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from doxa.providers.model_files import TOKENIZER, WEIGHTS

_MOST_TOKENS = 512


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        # ONNX Runtime reports to its maker unless this is set before it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            folder / WEIGHTS, options, providers=["CPUExecutionProvider"]
        )

    def encode(self, text: str) -> list[float]:
        """A unit vector."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        total = self._session.run(None, inputs)[0][0].sum(axis=0)
        vector: list[float] = (total / np.linalg.norm(total)).tolist()
        return vector
