"""The default embedding model: finds it on disk or downloads it, and runs it."""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path

from doxa.model.errors import ProviderError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"

# Pinned, since every stored vector carries an id that stands for exactly these files.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_MEGABYTES = 24
_MOST_TOKENS = 512


class Encoder:
    """A tokenizer, an ONNX graph, and a mean over the tokens."""

    def __init__(self, folder: Path, threads: int) -> None:
        # ONNX Runtime reports to its maker unless this is set before it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            folder / _WEIGHTS, options, providers=["CPUExecutionProvider"]
        )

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


def default_folder() -> Path:
    """`DOXA_MODEL_DIR`, or else a folder in the user's cache."""
    from platformdirs import user_cache_path

    if chosen := os.environ.get("DOXA_MODEL_DIR"):
        return Path(chosen).expanduser()
    return user_cache_path("doxa", appauthor=False, opinion=False) / "all-MiniLM-L6-v2"


def ensure_model(folder: Path, *, download: bool) -> None:
    """Leaves the model's files in `folder`. If they are there, the network is not touched."""
    wanted = [name for name in _SHA256 if not _is_intact(folder, name)]
    if not wanted:
        return
    if not download:
        raise ProviderError(
            f"{folder} has no intact copy of {', '.join(wanted)} from {REPOSITORY}, "
            "and downloading is turned off"
        )
    _refuse_to_overwrite(folder, wanted)
    print(
        f"doxa: downloading the embedding model {REPOSITORY} ({_MEGABYTES} MB) "
        f"from Hugging Face to {folder}",
        file=sys.stderr,
    )
    for name in wanted:
        _download(folder, name)
        if not _is_intact(folder, name):
            raise ProviderError(f"the download of {REPOSITORY}/{name} has the wrong checksum")


def _is_intact(folder: Path, name: str) -> bool:
    try:
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]
    except FileNotFoundError:
        return False


def _refuse_to_overwrite(folder: Path, names: list[str]) -> None:
    """A folder that the user chose may hold another model under the same file names."""
    for name in names:
        if (folder / name).exists() and not _is_intact(folder, name):
            raise ProviderError(
                f"{folder / name} is damaged, or belongs to another model than {REPOSITORY}. "
                "Delete it to download it again, or choose another folder"
            )


def _download(folder: Path, name: str) -> None:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Silent(tqdm):
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

    # The client reads its opt-out variable only on import, which may have been long ago.
    opted_out, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        hf_hub_download(
            REPOSITORY, name, revision=_REVISION, local_dir=folder, token=False, tqdm_class=Silent
        )
    except Exception as error:  # Its errors, and those of its HTTP library, share no other base.
        raise ProviderError(
            f"the embedding model cannot be downloaded ({error}). To work offline, copy "
            f"{', '.join(_SHA256)} from https://huggingface.co/{REPOSITORY} into {folder}"
        ) from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = opted_out
