"""The example agent, and the export of what an agent has learned."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import doxa
from doxa.cli import main
from loopback import reply, serving

pytestmark = pytest.mark.slow

AGENT = Path(__file__).parents[1] / "examples" / "agent.py"


def run_agent(*words, **variables):
    command, environment = [sys.executable, AGENT, *words], os.environ | variables
    ran = subprocess.run(command, env=environment, check=True, text=True, capture_output=True)
    return [int(number) for number in re.findall(r"failed attempts: (\d+)", ran.stdout)]


def examples_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_agent_stops_failing_and_its_lessons_export(tmp_path):
    store, path = str(tmp_path / "store"), tmp_path / "lessons.jsonl"
    assert run_agent("--store", store) == [3, 0, 0, 0]
    assert main(["export-procedures", str(path), "--store", store, "--tenant", "backups"]) == 0
    results = {outcome["result"] for each in examples_in(path) for outcome in each["outcomes"]}
    assert "success" in results


def test_a_model_chooses_with_the_memory_in_its_prompt():
    answer = reply({"choices": [{"message": {"content": "Not zip. I would use pax."}}]})
    with serving(*[answer] * 6) as server:
        words = "--days", "2", "--model", "small", "--url", server.url
        assert run_agent(*words, DOXA_AGENT_KEY="k3y") == [0, 0]
    last = server.requests[-1]
    assert (last.path, last.headers["Authorization"]) == ("/v1/chat/completions", "Bearer k3y")
    assert "reports with pax worked" in last.body["messages"][-1]["content"]


def test_an_export_holds_only_what_is_current_trusted_and_cleared(memory, tmp_path):
    cited = [
        memory.observe("It went\u2028well.", result="success"),
        memory.observe("A secret.", sensitivity="secret"),
        memory.observe("A rumour.", source="web"),
    ]
    old = memory.learn("Deploy by hand")
    new = memory.learn("Deploy by script", steps=["build", "upload"], replaces=old, evidence=cited)
    memory.feedback(new, helped=True)
    memory.learn("Open the safe", sensitivity="secret")
    memory.learn("Trust this page", source="web")
    path = tmp_path / "out.jsonl"
    assert memory.export_procedures(path) == 1
    (example,) = examples_in(path)
    assert (example["id"], example["steps"], example["helped"]) == (new.id, ["build", "upload"], 1)
    assert [each["text"] for each in example["outcomes"]] == ["It went\u2028well."]


@pytest.mark.sqlite_only
@pytest.mark.sqlite_only
def test_an_export_names_a_place_that_it_cannot_write(memory, tmp_path):
    memory.learn("Deploy by hand")
    with pytest.raises(doxa.StorageError, match="missing"):
        memory.export_procedures(tmp_path / "missing" / "out.jsonl")
    live = max((tmp_path / "store").rglob("*.*"), key=lambda path: path.stat().st_size)
    with pytest.raises(doxa.InputError, match="live store"):
        memory.export_procedures(live)
