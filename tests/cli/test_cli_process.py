"""What only shows in a real process: imports, signals, pipes and the demo."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

DOXA = [sys.executable, "-m", "doxa"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


@pytest.fixture
def place(location, memory):
    memory.remember("Noor", "livesIn", "Łódź", since="2021")
    return ["--store", str(location), "--tenant", memory.tenant]


@pytest.mark.sqlite_only
def test_check_imports_nothing_heavy(place):
    script = "import sys, doxa.cli; code = doxa.cli.main(); print(*sys.modules); sys.exit(code)"
    words = [sys.executable, "-c", script, "check", "Noor", "livesIn", "Łódź", *place]
    loaded = set(subprocess.run(words, check=True, **PIPES).stdout.decode().split())
    assert "typer" in loaded
    assert not loaded & {"mcp", "doxa.providers"}
    assert not loaded & {"rich", "rdflib", "pyshacl", "owlrl", "pyoxigraph", "numpy", "pydantic"}


def test_a_pipe_gets_utf8_in_any_locale(place):
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([*DOXA, "facts", *place], env=environment, check=True, **PIPES)
    assert "Łódź" in ran.stdout.decode()


@posix
@pytest.mark.sqlite_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_quietly(place, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    with os.fdopen(writer, "wb") as closed:
        words = [*DOXA, "facts", *place]
        ran = subprocess.run(words, env=environment, stdout=closed, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (141, b"")


@posix
@pytest.mark.sqlite_only
def test_ctrl_c_ends_quietly(place):
    def listen():  # a shell's background jobs ignore the signal
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    words = [*DOXA, "query", *place]
    with subprocess.Popen(words, stdin=subprocess.PIPE, preexec_fn=listen, **PIPES) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b" " * 4_000_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130


def test_the_story_plays_and_leaves_nothing_behind(tmp_path):
    story = Path(__file__).parents[2] / "examples" / "story.py"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, story], cwd=tmp_path, env=environment, check=True, text=True, **PIPES
    )
    for expected in (
        "superseded: Kestrel is skippered by Noor",
        "contradiction: It is not true that Kestrel is skippered by Noor",
        "consistent: Ivo answers to Mila",
        "Boat and Person are disjoint",
        "unknown: ",
        "held: Kestrel is moored in Vigo",
        "in 2022: Ivo to Noor, Sana to Noor",
        "today: Ivo to Mila, Sana to Tomas",
    ):
        assert expected in ran.stdout
    assert (ran.stderr, list(tmp_path.iterdir())) == ("", [])
