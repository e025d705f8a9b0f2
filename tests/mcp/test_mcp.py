"""The official client against `doxa mcp` in a process of its own."""

import inspect
import json
import os
import re
import socket
import subprocess
import sys

import anyio
import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

import doxa
from doxa.cli import main
from doxa.mcp.server import MemoryServer
from doxa.server.running import listen
from mcp import Client, StdioServerParameters

pytestmark = [pytest.mark.slow, pytest.mark.anyio]

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
HOME = {"subject": "Noor", "relation": "livesIn", "value": "Łódź"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def arguments(folder):
    return ["-m", "doxa", "mcp", "--store", str(folder), "--tenant", "noor", "--embedder", "none"]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    words = [sys.executable, *arguments(tmp_path_factory.mktemp("store")), "--http", "--port", "0"]
    environment = {**os.environ, "DOXA_MCP_TOKEN": TOKEN}
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/mcp", process.stderr.readline())[0]
        finally:
            process.terminate()


async def ask(client, tool, **given):
    result = await client.call_tool(tool, given)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def converse(client):
    offered = {tool.name for tool in (await client.list_tools()).tools}
    assert offered == {
        *"recall check check_text relations query remember observe wake pending learn".split()
    }
    assert (await ask(client, "remember", **HOME, since="2021"))["outcome"] == "accepted"
    assert (await ask(client, "check", **HOME | {"value": "Graz"}))["verdict"] == "contradiction"
    assert "Łódź" in (await ask(client, "recall", query="where does Noor live?"))["text"]
    assert await ask(client, "query", sparql="ASK { ?s rel:livesIn ?o }") == {"answer": True}
    refused = await client.call_tool("remember", HOME | {"since": "last spring"})
    assert refused.is_error and "since" in refused.content[0].text


@pytest.mark.sqlite_only
async def test_over_stdio(location, store, memory):
    command = StdioServerParameters(command=sys.executable, args=arguments(location))
    async with Client(command) as client:
        await converse(client)
    assert store.tenants() == ["noor"]
    assert memory.history("Noor")[0].claims[0].source == "agent"


def test_stdout_holds_only_protocol_and_an_older_client_is_served(tmp_path):
    greeting = {
        "protocolVersion": "2025-03-26",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}
    words = [sys.executable, *arguments(tmp_path / "store")]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "doxa"
        assert server.communicate()[0] == ""
    assert server.returncode == 0


async def test_over_http(url):
    async with (
        httpx2.AsyncClient(headers=BEARER, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        await converse(client)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer another-token-altogether"}, 401),
        (BEARER | {"Host": "elsewhere.example"}, 421),
        (BEARER | {"Origin": "https://elsewhere.example"}, 403),
    ],
)
def test_http_checks_the_token_the_host_and_the_origin(url, headers, status):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = httpx2.post(url, json=request, headers=headers, trust_env=False, timeout=60)
    assert answer.status_code == status


def test_a_reply_over_http_is_not_held_back_to_fill_a_packet():
    with listen("127.0.0.1", 0) as bound:
        assert bound.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_arguments_are_taken_as_given_or_refused(memory):
    async with Client(MemoryServer(memory, source="agent", allow_forget=True)) as client:
        for extra in ({"source": "user"}, {"tenant": "ivo"}, {"correct": True}):
            refused = await client.call_tool("remember", HOME | extra)
            assert refused.is_error and "It takes subject" in refused.content[0].text
        values = ["007", "true", "null", "[1]", 7, 1.5]
        for value in values:
            await ask(client, "remember", subject="Noor", relation="noted", value=value)
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert [fact.value for fact in memory.history("Noor")] == values
    assert [name for name, hint in hints.items() if hint.destructive_hint] == ["forget"]


@pytest.mark.parametrize(
    ("words", "token", "cause"),
    [
        (["--http", "--host", "0.0.0.0"], "", "DOXA_MCP_TOKEN"),
        (["--http", "--allow-host", "memory.example"], "", "DOXA_MCP_TOKEN"),
        (["--http"], "short", "16"),
        (["--http"], "", "Cannot listen"),
        ([], "", "--http"),
    ],
)
def test_an_unsafe_or_impossible_start_is_refused(
    tmp_path, monkeypatch, capsys, words, token, cause
):
    monkeypatch.setenv("DOXA_MCP_TOKEN", token)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["mcp", "--store", str(tmp_path), "--port", port, *words]) != 0
    assert cause in capsys.readouterr().err


async def test_the_user_moves_and_a_draft_with_the_old_city_is_vetoed(tmp_path):
    words = [*arguments(tmp_path), "--sleep-after", "0.05", "--owner", "Maya"]
    async with Client(
        StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
    ) as client:
        await ask(client, "remember", subject="I", relation="livesIn", value="Leeds", since="2021")
        await ask(client, "remember", subject="me", relation="livesIn", value="Graz")
        with doxa.open(tmp_path, embedder=None) as store:
            store.memory("noor").observe("I am allergic to sesame.")
        with anyio.fail_after(60):
            while "Maya is allergic to sesame" not in (await ask(client, "wake"))["text"]:
                await anyio.sleep(0.05)

        checked = await ask(client, "check_text", text="You live in Leeds.")
        assert checked["verdict"] == "contradiction"
        assert "Maya lives in Graz" in checked["findings"][0]["explanation"]
        resource = (await client.read_resource("doxa://wake")).contents[0].text
        prompt = (await client.get_prompt("wake")).messages[0].content.text
        assert (
            "Maya lives in Graz" in resource
            and resource == prompt == (await ask(client, "wake"))["text"]
        )


def test_each_description_fits_with_its_signature(memory):
    for tool in memory.tools(allow_forget=True):
        assert len(f"{tool.__name__}{inspect.signature(tool)}\n{tool.__doc__}") <= 1024, tool
