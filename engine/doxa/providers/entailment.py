"""Whether one text implies another, judged on this computer by default."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from doxa.model.errors import ProviderError
from doxa.model.terms import require_text
from doxa.providers.model_files import ModelFiles

Pair = tuple[str, str]
"""A premise, and a hypothesis."""

_TOKENIZER, _WEIGHTS = "tokenizer.json", "model.safetensors"
ENTAILMENT_MODEL = ModelFiles(
    "entailment",
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        _TOKENIZER: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        _WEIGHTS: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    megabytes=292,
    variable="DOXA_ENTAILMENT_DIR",
)
_ENTAILED = 1
_MOST_TOKENS, _LONGEST_TEXT = 512, 16_384
_MOST_WORKERS = 4


@runtime_checkable
class Entailment(Protocol):
    @property
    def id(self) -> str: ...

    def entails(self, pairs: Sequence[Pair]) -> Sequence[float]:
        """For each pair, the probability that its premise implies its hypothesis."""


class LocalEntailment:
    """nli-deberta-v3-xsmall on the CPU.

    Nothing is imported, read or downloaded before the first pair. `folder` is where the model's
    files are or will be put.
    """

    id = f"{ENTAILMENT_MODEL.repository}:quantized"

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, download: bool = True
    ) -> None:
        self._folder = None if folder is None else Path(folder).expanduser()
        self._download = download

    def __repr__(self) -> str:
        return f"LocalEntailment({str(self._folder)!r})" if self._folder else "LocalEntailment()"

    def entails(self, pairs: Sequence[Pair]) -> Sequence[float]:
        if not (
            texts := [
                (require_text(p, "a premise"), require_text(h, "a hypothesis")) for p, h in pairs
            ]
        ):
            return []
        with _loading:
            judge = _loaded(self._folder or ENTAILMENT_MODEL.default_folder(), self._download)
        if (workers := min(len(texts), _MOST_WORKERS, os.cpu_count() or 1)) == 1:
            return list(map(judge, texts))
        with ThreadPoolExecutor(workers, thread_name_prefix="doxa-entail") as pool:
            return list(pool.map(judge, texts))


_loading = threading.Lock()


@lru_cache(maxsize=1)
def _loaded(folder: Path, download: bool) -> Callable[[Pair], float]:
    """The stores of one process share it."""
    try:
        ENTAILMENT_MODEL.ensure(folder, download=download)
        from tokenizers import Tokenizer

        from doxa.providers.deberta import Classifier

        tokenizer, classifier = (
            Tokenizer.from_file(str(folder / _TOKENIZER)),
            Classifier(folder / _WEIGHTS),
        )
    except ProviderError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise ProviderError(f"the entailment model cannot be loaded: {error}") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)

    def judge(pair: Pair) -> float:
        ids = tokenizer.encode(pair[0][:_LONGEST_TEXT], pair[1][:_LONGEST_TEXT]).ids
        return float(classifier.probabilities(ids)[_ENTAILED])

    return judge


def probabilities(model: Entailment, pairs: Sequence[Pair]) -> list[float]:
    """A model's answer, checked."""
    try:
        found = list(map(float, model.entails(pairs)))
    except ProviderError:
        raise
    except Exception as error:  # The caller's code may raise anything.
        raise ProviderError(
            f"the entailment model failed: {type(error).__name__}: {error}"
        ) from error
    if len(found) != len(pairs) or not all(0 <= each <= 1 for each in found):
        raise ProviderError("the entailment model did not give one probability for each pair")
    return found
