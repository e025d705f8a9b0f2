"""Finds a local model's files on disk, or downloads them."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from doxa.model.errors import ProviderError


class ModelFiles(NamedTuple):
    purpose: str
    """Such as "embedding"."""
    repository: str
    revision: str
    sha256: Mapping[str, str]
    """By file name."""
    megabytes: int
    variable: str
    """The environment variable that names its folder."""

    def default_folder(self) -> Path:
        """The one that the environment names, or else one in the user's cache."""
        from platformdirs import user_cache_path

        if chosen := os.environ.get(self.variable):
            return Path(chosen).expanduser()
        cache = user_cache_path("doxa", appauthor=False, opinion=False)
        return cache / self.repository.rpartition("/")[2]

    def ensure(self, folder: Path, *, download: bool) -> None:
        """Leaves the files in `folder`. If they are there, the network is not touched."""
        if not (wanted := [name for name in self.sha256 if not self._is_intact(folder, name)]):
            return
        if not (wanted := [name for name in wanted if not self._copy_cached(folder, name)]):
            return
        if not download:
            raise ProviderError(
                f"{folder} has no intact copy of {', '.join(wanted)} from {self.repository}, "
                "and downloading is turned off"
            )
        # A folder that the user chose may hold another model under the same file names.
        for name in (each for each in wanted if (folder / each).exists()):
            raise ProviderError(
                f"{folder / name} is damaged, or belongs to another model than {self.repository}. "
                "Delete it to download it again, or choose another folder"
            )
        print(
            f"doxa: downloading the {self.purpose} model {self.repository} ({self.megabytes} MB) "
            f"from Hugging Face to {folder}",
            file=sys.stderr,
        )
        for name in wanted:
            self._download(folder, name)
            if not self._is_intact(folder, name):
                raise ProviderError(
                    f"the download of {self.repository}/{name} has the wrong checksum"
                )

    def _is_intact(self, folder: Path, name: str) -> bool:
        try:
            with (folder / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256[name]
        except FileNotFoundError:
            return False

    def _copy_cached(self, folder: Path, name: str) -> bool:
        """From Hugging Face's own cache, which is all that there is offline."""
        from huggingface_hub import try_to_load_from_cache

        for revision in () if (folder / name).exists() else (self.revision, "main"):
            cached = try_to_load_from_cache(self.repository, name, revision=revision)
            if isinstance(cached, str) and self._is_intact(Path(cached.removesuffix(name)), name):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                # Another process must never find half of it.
                draft = shutil.copyfile(cached, folder / f"{name}.{os.getpid()}")
                draft.replace(folder / name)
                return True
        return False

    def _download(self, folder: Path, name: str) -> None:
        from huggingface_hub import constants, hf_hub_download
        from huggingface_hub.utils.tqdm import tqdm

        class OnTerminals(tqdm):
            def __init__(self, *args: object, **options: object) -> None:
                super().__init__(*args, **options | {"disable": None})  # type: ignore[no-untyped-call]

        # The client reads its opt-out variable only on import, which may have been long ago.
        opted_out, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
        try:
            hf_hub_download(
                self.repository,
                name,
                revision=self.revision,
                local_dir=folder,
                token=False,
                tqdm_class=OnTerminals,
            )
        except Exception as error:  # Its errors and its HTTP library's share no other base.
            raise ProviderError(
                f"the {self.purpose} model cannot be downloaded ({error}). To work offline, copy "
                f"{', '.join(self.sha256)} from https://huggingface.co/{self.repository} "
                f"into {folder}"
            ) from error
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY = opted_out


def session_for(model: Path | bytes, threads: int) -> Any:
    """An ONNX graph, ready to run on the CPU."""
    # ONNX Runtime reports to its maker unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
