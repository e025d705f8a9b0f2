"""The HTTP client, against a real server on loopback."""

import re
import traceback

import pytest

from doxa.model.errors import InputError, ProviderError
from doxa.providers.endpoint import Endpoint
from loopback import HANG_UP, STALL, reply, serving

KEY = "sk-test-0123456789"
OK = reply({"ok": True})


def post(server, **options):
    pauses = []
    assert Endpoint(server.url, sleep=pauses.append, **options).post("x", {}) == {"ok": True}
    return pauses


def test_it_sends_json_and_the_key():
    with serving(OK) as server:
        Endpoint(server.url + "/", api_key=KEY + "\n").post("embeddings", {"input": "żółw"})
    (request,) = server.requests
    assert (request.path, request.body) == ("/v1/embeddings", {"input": "żółw"})
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_it_takes_no_key_from_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(OK) as server:
        post(server)
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    "fault",
    [
        *(reply({}, status) for status in (408, 409, 429, 500, 503)),
        reply({}, 429, {"Retry-After": "soon"}),
        reply(b"{", headers={"Content-Length": 99}),
        HANG_UP,
    ],
)
def test_passing_faults_are_retried_with_growing_pauses(fault):
    with serving(fault, fault, OK) as server:
        first, second = post(server)
    assert 0.375 <= first <= 0.5 < second <= 1


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "250", "Retry-After": "1"}, 0.25),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
    ],
)
def test_it_waits_as_long_as_asked(headers, pause):
    with serving(reply({}, 429, headers), OK) as server:
        assert post(server) == [pause]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (reply({"error": {"message": "too long"}}, 400), "HTTP 400: 'too long'"),
        (reply({"error": "no such model"}, 404), "no such model.*base_url"),
        (reply({"error": {"code": "insufficient_quota"}}, 429), "quota is used up"),
        (reply({}, 429, {"Retry-After": "3600"}), "again in 3600 s"),
        (reply(b"<html>\x1b[2J"), r"JSON object: '<html>\\x1b"),
        (reply(b"[" * 100_000), "JSON object"),
        (reply({"error": {"message": "overloaded"}}), "overloaded"),
    ],
)
def test_lasting_faults_are_not_retried(fault, message):
    with serving(fault) as server, pytest.raises(ProviderError, match=message):
        post(server)
    assert len(server.requests) == 1


def test_it_gives_up():
    with (
        serving(*[reply({}, 500)] * 3) as server,
        pytest.raises(ProviderError, match="after 3 attempts HTTP 500"),
    ):
        post(server, retries=2)


def test_a_silent_server_times_out():
    with serving(STALL) as server, pytest.raises(ProviderError, match="timed out"):
        post(server, timeout=0.05, retries=0)


@pytest.mark.parametrize("status", [301, 302, 307])
def test_nothing_goes_to_another_host(status, monkeypatch):
    with serving(OK) as other, serving(reply(b"", status, {"Location": other.url})) as server:
        monkeypatch.setenv("http_proxy", other.url)
        with pytest.raises(ProviderError, match="not followed"):
            post(server, api_key=KEY)
    assert other.requests == []


def test_a_remote_endpoint_is_reached_through_the_environments_proxy(monkeypatch):
    monkeypatch.setattr("doxa.providers.endpoint._LOOPBACK", re.compile("nothing"))
    with serving(OK) as proxy, serving() as server:
        for name in ("no_proxy", "all_proxy"):
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        post(server)
        monkeypatch.setenv("http_proxy", f"gopher://me:{KEY}@127.0.0.1:{proxy.server_port}")
        with pytest.raises(ProviderError, match="HTTP_PROXY") as caught:
            post(server)
    assert [each.path for each in proxy.requests] == [f"{server.url}/x"]
    assert "me:" not in "".join(traceback.format_exception(caught.value))


def test_a_reply_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("doxa.providers.endpoint._LARGEST_REPLY", 1 << 20)
    with serving(reply(b" " * (2 << 20))) as server:
        server.handle_error = lambda *_: None  # the client hangs up on it
        with pytest.raises(ProviderError, match="more than 1 MB"):
            post(server)


def test_an_echoed_key_is_not_shown():
    with serving(reply({"error": {"message": f"bad key {KEY}"}}, 401)) as server:
        endpoint = Endpoint(server.url, api_key=KEY)
        with pytest.raises(ProviderError, match="Check api_key") as caught:
            endpoint.post("x", {})
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(endpoint)


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": None},
        {"base_url": "localhost:11434"},
        {"base_url": "ftp://localhost/v1"},
        {"base_url": "http://localhost:port"},
        {"base_url": f"http://me:{KEY}@localhost"},
        {"base_url": f"http://localhost/v1?key={KEY}"},
        {"api_key": f"{KEY}\nX: y"},
        {"timeout": 0},
        {"retries": -1},
    ],
)
def test_bad_settings_are_refused_without_showing_secrets(options):
    with pytest.raises(InputError, match=next(iter(options))) as caught:
        Endpoint(**{"base_url": "http://localhost/v1"} | options)
    assert KEY not in str(caught.value)
