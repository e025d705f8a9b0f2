"""Runs the examples of README.md and of every page in docs/.

Each page runs in a fresh folder, its blocks in order and in one namespace. A block's first line
says what is done with it:

    python          is run
    pycon           is a doctest; `...` matches anything, and so does one run of spaces another
    sh              is run by bash, which stops at the first command that fails
    console         each `$` line is run, and must print what follows it, as in a doctest
    sparql          is given to the page's `memory.query`, and must find something
    LANG file=NAME  is saved as NAME, and not run
    LANG skip       is left alone, as is a block in any other language
"""

import doctest
import os
import re
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import doxa

pytestmark = pytest.mark.slow

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_page(page):
    namespace = {"__name__": "__main__"}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if block.type != "fence":
            continue
        language, *marks = block.info.split() or [""]
        line = block.map[0] + 1
        if len(marks) == 1 and marks[0].startswith("file="):
            path = Path(marks[0].removeprefix("file="))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.content, encoding="utf-8")
        elif marks:
            assert marks == ["skip"], f"{page.name}, line {line}: unknown mark in {block.info!r}"
        elif language == "python":
            exec(compile("\n" * line + block.content, str(page), "exec"), namespace)
        elif language == "pycon":
            run_session(block.content, namespace, page, line)
        elif language == "sh":
            done = run_shell(block.content)
            assert not done.returncode, f"{page.name}, line {line}: {done.stdout}"
        elif language == "console":
            for step in re.split(r"^\$ ", block.content, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                printed = run_shell(command).stdout
                assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
        elif language == "sparql":
            assert namespace["memory"].query(block.content), f"{page.name}, line {line}: no result"


def run_shell(script):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-ec", script],
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def run_session(text, namespace, page, line):
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), line)
    session.globs, report = namespace, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=FLAGS)
    assert not runner.run(session, out=report.append, clear_globs=False).failed, "".join(report)


@pytest.fixture
def fresh_folder(tmp_path, monkeypatch):
    """The working folder. Stores that a page leaves open are closed afterwards."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stores:
        plain = doxa.open
        monkeypatch.setattr(doxa, "open", lambda *a, **k: stores.enter_context(plain(*a, **k)))
        yield tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, fresh_folder):
    run_page(page)


def test_a_wrong_example_fails_its_page(fresh_folder):
    (page := fresh_folder / "page.md").write_text(
        "```text file=in/a.txt\n2\n```\n"
        "```python skip\nraise SystemExit\n```\n"
        "```python\nimport pathlib\nnumber = int(pathlib.Path('in/a.txt').read_text())\n```\n"
        "```pycon\n>>> number + 1\n4\n```\n"
    )
    with pytest.raises(AssertionError, match=r"(?s)line 12.*Got:\s+3"):
        run_page(page)


@pytest.mark.parametrize("block", ["sh\ndoxa nonsense\ntrue", "console\n$ echo one\ntwo"])
def test_a_wrong_shell_example_fails_its_page(fresh_folder, block):
    (page := fresh_folder / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError, match=r"nonsense|one"):
        run_page(page)
