"""mem0, driven through a worker in its own environment. Times are taken inside the worker."""

import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import doxa
from peers.environment import cache_folder, python_with

# Before moving mem0's pin, read its source again for anything that reaches the network.
REQUIREMENTS = ("mem0ai==2.2.1", "qdrant-client==1.21.0", "fastembed==0.10.0", "bm25s==0.3.17")

_WORKER = Path(__file__).with_name("mem0_worker.py")


class Added(NamedTuple):
    id: str
    seconds: float


class Found(NamedTuple):
    hits: list[dict[str, Any]]
    """As mem0 gives them: `id`, `memory`, `score`, `metadata` and more."""
    seconds: float


class Mem0:
    """One user's memory, in `folder` or else in RAM.

    `cache_vectors` embeds a repeated text only once, so leave it off when timing.
    """

    def __init__(self, folder: Path | None = None, *, cache_vectors: bool = False) -> None:
        python, model = python_with("mem0", REQUIREMENTS), _model_folder()
        self._home = TemporaryDirectory()
        self._process = subprocess.Popen(
            [python, "-I", _WORKER, self._home.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.pid = self._process.pid
        place = folder and str(folder)
        self.version = self._call("open", model=str(model), folder=place, cached=cache_vectors)[0]

    def add(self, text: str, metadata: Mapping[str, object] | None = None) -> Added:
        return Added(*self._call("add", text=text, metadata=metadata))

    def search(self, query: str, k: int = 10, filters: Mapping[str, object] | None = None) -> Found:
        return Found(*self._call("search", query=query, k=k, filters=filters or {}))

    def fill(self, texts: Iterable[str]) -> int:
        """Stores many records as `add` would, in batches and with no history. Gives the total."""
        return self._call("fill", texts=list(texts))[0]

    def delete(self, id: str) -> None:
        self._call("delete", id=id)

    def clear(self) -> None:
        self._call("clear")

    def close(self) -> None:
        self._process.communicate()
        self._home.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _call(self, verb: str, **arguments: object) -> tuple[Any, float]:
        print(json.dumps({"verb": verb, **arguments}), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"The mem0 worker stopped during {verb}. Its error is above.")
        reply = json.loads(line)
        return reply["result"], reply["seconds"]


def _model_folder() -> Path:
    """The worker may not download anything, so doxa's embedder fetches the model for it."""
    folder = cache_folder() / "all-MiniLM-L6-v2"
    doxa.LocalEmbedder(folder).embed_query("")
    return folder
