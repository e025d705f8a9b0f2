"""The real default model, and the endpoint embedder against a server on loopback."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from doxa.model.errors import InputError, ProviderError
from doxa.providers.embedders import Embedder, LocalEmbedder, OpenAIEmbedder
from doxa.providers.local_model import EMBEDDING_MODEL
from loopback import reply, serving

TEXTS = ["Noor lives in Porto.", "The build failed on a missing header.", "", "猫 " * 2000]


@pytest.fixture(scope="module")
def local():
    embedder = LocalEmbedder()
    embedder.embed_query("ready")
    return embedder


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def python(code, **environment):
    command = [sys.executable, "-c", f"from doxa.providers.embedders import *\n{code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_related_texts_are_near(local):
    query = local.embed_query("which city is her home?")
    home, build = local.embed_documents(TEXTS[:2])
    assert isinstance(local, Embedder)
    assert len(query) == 384
    assert math.isclose(dot(query, query), 1, abs_tol=1e-5)
    assert dot(query, home) > dot(query, build)


def test_a_vector_depends_on_neither_batch_nor_thread(local):
    fresh = LocalEmbedder()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fresh.embed_query, TEXTS)) == local.embed_documents(TEXTS)


def test_nothing_is_loaded_before_the_first_text():
    run = python(
        "import sys; LocalEmbedder().embed_documents([])\n"
        "print({'onnxruntime', 'numpy', 'huggingface_hub', 'urllib.request'} & set(sys.modules))"
    )
    assert run.stdout == "set()\n"


def test_a_cached_model_needs_no_network_and_says_nothing(local):
    run = python(
        "import sys\n"
        "def watch(event, _):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'): raise SystemExit(event)\n"
        "sys.addaudithook(watch)\n"
        "print(len(LocalEmbedder().embed_query('hello')))"
    )
    assert (run.stdout, run.stderr) == ("384\n", "")


def test_a_download_is_announced_and_its_failure_explained(tmp_path):
    run = python(
        "LocalEmbedder().embed_documents(['a', 'b'])",
        HF_HUB_OFFLINE="1",
        HF_HOME=str(tmp_path / "hub"),
        DOXA_MODEL_DIR=str(tmp_path / "model"),
    )
    assert run.stderr.count("(24 MB)") == 1
    assert "ProviderError: the embedding model cannot be downloaded" in run.stderr


def test_downloading_can_be_turned_off(tmp_path):
    with pytest.raises(ProviderError, match="turned off"):
        LocalEmbedder(tmp_path, download=False).embed_query("hello")


def test_another_models_files_are_neither_used_nor_overwritten(tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(ProviderError, match="another model"):
        LocalEmbedder(tmp_path).embed_query("hello")
    assert (tmp_path / "tokenizer.json").read_text() == "{}"


def test_the_model_is_kept_in_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("DOXA_MODEL_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert EMBEDDING_MODEL.default_folder().parent == tmp_path / "doxa"


@pytest.mark.parametrize("texts", ["one text", [None], ["\ud800"]])
def test_only_texts_are_embedded(texts):
    with pytest.raises(InputError):
        LocalEmbedder().embed_documents(texts)


def vectors(*indexed):
    return reply({"data": [{"index": index, "embedding": vector} for index, vector in indexed]})


def test_an_endpoint_is_asked_in_batches_and_its_order_restored():
    with serving(vectors((1, [0, 1]), (0, [1, 0])), vectors((0, [1, 1]))) as server:
        embedder = OpenAIEmbedder("m", base_url=server.url, api_key="k3y", batch_size=2)
        assert embedder.embed_documents(["a", "b", ""]) == [[1, 0], [0, 1], [1, 1]]
    assert [request.body["input"] for request in server.requests] == [["a", "b"], [" "]]
    assert "k3y" not in repr(embedder)


def test_shortened_vectors_have_their_own_id():
    with serving(vectors((0, [1, 0]))) as server:
        short = OpenAIEmbedder("m", base_url=server.url, dimensions=2)
        short.embed_query("a")
    assert server.requests[0].body["dimensions"] == 2
    assert short.id != OpenAIEmbedder("m", base_url=server.url).id


@pytest.mark.parametrize(
    "answer",
    [
        reply({}),
        reply({"data": [1, 2]}),
        vectors((0, [1])),
        vectors((0, [1]), (0, [1])),
        vectors((0, [1]), (1, [1, 2])),
        vectors((0, [1]), (1, [math.nan])),
        vectors((0, [0]), (1, [0])),
        vectors((0, "AAAA"), (1, "AAAA")),
    ],
)
def test_unusable_vectors_are_refused(answer):
    with serving(answer) as server, pytest.raises(ProviderError, match="vector"):
        OpenAIEmbedder("m", base_url=server.url).embed_documents(["a", "b"])
