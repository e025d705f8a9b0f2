"""`doxa serve` and `doxa token` as real commands, and what the server writes to its log."""

import json
import logging
import subprocess
import sys
import threading
import time
import warnings

import anyio
import httpx2
import pytest

import doxa
from doxa.cli import main
from doxa.server.caller import Lanes, Work
from doxa.server.errors import Refusal
from doxa.server.running import discreet_logging, listen
from live_server import claim, ok, refusal, serving

pytestmark = pytest.mark.slow

MARK = "Quillfeather"


@pytest.fixture
def run(tmp_path, capsys):
    def run(*words):
        code = main([*words, "--store", str(tmp_path / "store")])
        return code, *capsys.readouterr()

    return run


def test_a_first_session(tmp_path, run):
    command = [sys.executable, "-m", "doxa", "serve", "--port", "0", "--json"]
    command += ["--store", tmp_path / "store", "--embedder", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            url = json.loads(it.stdout.readline())["url"]
            secret = run("token", "create", "--right", "write", "--tenant", MARK)[1].strip()
            (token,) = json.loads(run("token", "list", "--tenant", MARK, "--json")[1])
            headers = {"Authorization": f"Bearer {secret}"}
            with httpx2.Client(
                base_url=url, headers=headers, trust_env=False, timeout=60
            ) as client:
                ok(client.post("/v1/facts", json=claim(MARK)))
                ok(client.get("/v1/facts", params={"subject": MARK}))
                client.get(f"/v1/records/{MARK}")
                client.request(MARK.upper(), f"/{MARK}")
                client.get("/v1/sparql", params={"query": MARK})
                # rdflib logs the first of these and warns of the second, quoting each.
                for datatype in ("xsd:date", "xsd:boolean"):
                    client.post("/v1/facts", json=claim(value=MARK, datatype=datatype))
                assert run("token", "revoke", token["id"], "--tenant", MARK)[0] == 0
                assert client.get("/v1/facts").status_code == 401
        finally:
            it.terminate()
        log = it.communicate()[1]
    assert url.startswith("http://127.0.0.1:")
    assert "doxa token create" in log
    assert "GET /v1/records/{id} 404" in log
    assert token["id"] in log
    assert MARK.lower() not in log.lower()
    assert secret not in log


def test_a_crash_is_logged_by_place_and_never_by_message(tmp_path, capsys):
    def broken_clock():
        raise ZeroDivisionError(MARK)

    with doxa.open(tmp_path) as store:
        _, secret = store.create_token("noor")
    with doxa.open(tmp_path, clock=broken_clock) as store, serving(store) as site:
        client = site.bearing(secret)
        with discreet_logging():
            response = client.get("/v1/facts")
    log = capsys.readouterr().err
    assert refusal(response) == (500, "InternalServerError")
    assert "ZeroDivisionError" in log
    assert "test_server_process.py" in log
    assert MARK not in log + response.text


def test_a_warning_keeps_only_what_doxa_itself_wrote(capsys):
    with warnings.catch_warnings(action="always"), discreet_logging():
        warnings.warn(f"Recall goes on without the embedder: {MARK}", doxa.DoxaWarning, 1)
        logging.getLogger("library").error("cannot read %s", MARK)
    log = capsys.readouterr().err
    assert "without the embedder" in log
    assert "ERROR library" in log
    assert MARK not in log


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--allow-host", "*"], "allowed host"),
        (["--allow-origin", "https://example.org/"], "allowed origin"),
        (["--max-body", "0"], "max_body"),
        (["--query-timeout", "0"], "query_timeout"),
        (["--port", "70000"], "Cannot listen"),
        (["--tenant", "noor"], "--tenant does not apply"),
        (["--clearance", "sensitive"], "--clearance does not apply"),
    ],
)
def test_serve_explains_a_bad_option(run, tmp_path, words, cause):
    code, _, error = run("serve", "--port", "0", *words)
    assert code != 0
    assert cause in error
    assert not (tmp_path / "store").exists()


def test_serve_explains_a_port_in_use(run):
    with listen("127.0.0.1", 0) as taken:
        assert "Cannot listen" in run("serve", "--port", str(taken.getsockname()[1]))[2]


def test_a_full_lane_turns_work_away_and_leaves_the_others_free():
    lanes, release, refused = Lanes(), threading.Event(), []

    async def block():
        try:
            await lanes.run("noor", Work.WRITE, release.wait)
        except Refusal as error:
            refused.append(error.status_code)

    async def crowd():
        async with anyio.create_task_group() as tasks:
            for _ in range(300):
                tasks.start_soon(block)
            await anyio.wait_all_tasks_blocked()
            try:
                assert await lanes.run("noor", Work.READ, lambda: "read") == "read"
                assert await lanes.run("idris", Work.WRITE, lambda: "written") == "written"
            finally:
                release.set()

    anyio.run(crowd)
    assert refused == [429] * 40


def test_workers_share_the_port_sleep_once_and_end_with_their_parent(tmp_path):
    with doxa.open(tmp_path, embedder=None) as store:
        secret = store.create_token("noor", right="write", relay=True)[1]
    words = [sys.executable, "-m", "doxa", "serve", "--store", tmp_path, "--port", "0", "--json"]
    words += ["--workers", "2", "--sleep-after", "0.1", "--embedder", "none"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            with doxa.connect(json.loads(server.stdout.readline())["url"], token=secret) as memory:
                memory.observe_all([{"role": "user", "content": "I live in Graz."}])
                deadline = time.monotonic() + 60
                while (
                    not (facts := memory.facts("noor", "livesIn")) and time.monotonic() < deadline
                ):
                    time.sleep(0.05)
        finally:
            server.kill()
        assert server.stdout.read() == b""  # which ends once no worker has the pipe
    assert [len(fact.claims) for fact in facts] == [1]
