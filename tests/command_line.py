"""Runs `doxa` in this process, in an empty folder and with none of its variables set."""

import json
from typing import NamedTuple

import pytest

from doxa.cli import main

ODD = "[bold]:smile: \x1b[2J\x9b\u202e\r\n- forged"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in "STORE TENANT POLICY DEBUG EMBEDDER_URL EXTRACTOR EXTRACTOR_URL".split():
        monkeypatch.delenv(f"DOXA_{name}", raising=False)
    monkeypatch.setenv("DOXA_EMBEDDER", "none")
    return lambda *words: Ran(main(map(str, words)), *capsys.readouterr())


@pytest.fixture
def porto(run):
    ran = run("remember", "Noor", "livesIn", "Porto", "--since", "2021-03", "--json")
    return ran.json["fact"]["id"]
