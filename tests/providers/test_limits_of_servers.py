"""An embedding server with limits, and a model that is only in Hugging Face's own cache."""

import hashlib

import pytest
from huggingface_hub import constants

import doxa
from doxa.providers.model_files import ModelFiles
from loopback import reply, serving


def vectors(count):
    return reply({"data": [{"embedding": [1.0, 0.0]}] * count})


def too_much(words):
    return reply({"error": {"message": words}}, 400)


def test_a_refused_batch_is_halved_for_good():
    with serving(too_much("batch size 4 > maximum 2"), *[vectors(2)] * 4) as server:
        assert (
            len(
                doxa.OpenAIEmbedder("m", base_url=server.url, batch_size=4).embed_documents(
                    [*"abcdefgh"]
                )
            )
            == 8
        )
    assert [len(each.body["input"]) for each in server.requests] == [4, 2, 2, 2, 2]


def test_a_refused_text_is_shortened_and_the_others_are_not():
    long = too_much("must have less than 512 tokens")
    with serving(long, vectors(1), long, vectors(1)) as server:
        doxa.OpenAIEmbedder("m", base_url=server.url).embed_documents(["a" * 100, "b" * 4000])
    assert [list(map(len, each.body["input"])) for each in server.requests[1:]] == [
        [100],
        [4000],
        [2000],
    ]


def test_another_refusal_is_not_taken_for_a_limit():
    with (
        serving(too_much("no such model")) as server,
        pytest.raises(doxa.ProviderError, match="no such"),
    ):
        doxa.OpenAIEmbedder("m", base_url=server.url).embed_documents(["a", "b"])


def test_a_model_in_the_standard_cache_needs_no_download(tmp_path, monkeypatch):
    revision = "a" * 40
    (cached := tmp_path / f"hub/models--own--model/snapshots/{revision}/onnx").mkdir(parents=True)
    (cached / "model.onnx").write_bytes(b"weights")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    sums = {"onnx/model.onnx": hashlib.sha256(b"weights").hexdigest()}

    ModelFiles("test", "own/model", revision, sums, 1, "").ensure(tmp_path / "own", download=False)

    assert (tmp_path / "own/onnx/model.onnx").read_bytes() == b"weights"
