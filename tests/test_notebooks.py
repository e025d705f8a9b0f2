"""Each notebook is run afresh, and what is saved in it is fit to publish."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import doxa

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parents[1] / "notebooks"
LARGEST = 200_000
# What each notebook's prose relies on its code to show.
EXPECTED = {
    "1-quick-start": ["contradiction", "unknown", "superseded", "held", "peanuts", "verified"],
    "2-retrieval-is-not-memory": [
        "FAISS: Ingrid (2021-03-01): I work at Fjordlab.",
        "doxa:  Ingrid works at Veldwerk",
        "doxa:  Ingrid lives in Ghent",
        "doxa:  Ingrid drives Volvo",
    ],
    "3-extending-the-ontology": [
        "consistent",
        "contradiction",
        "at most 30 frames",
        "strong hives",
        "before she hatches",
        "passed=1",
        "True",
    ],
}


def read(name):
    return nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def shown(notebook):
    texts = (
        each.get("text") or each.data.get("text/html") or each.data["text/plain"]
        for each in outputs(notebook)
    )
    return "\n".join(texts)


def require_the_model():
    try:
        doxa.LocalEmbedder().embed_query("ready?")
    except doxa.ProviderError as error:
        give_up = pytest.fail if os.environ.get("DOXA_REQUIRE_ALL") == "1" else pytest.skip
        give_up(f"the embedding model cannot be had: {error}")


def test_every_notebook_is_listed():
    assert {path.stem for path in FOLDER.glob("*.ipynb")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_notebook_runs(name, tmp_path, monkeypatch):
    notebook = read(name)
    if any("LocalEmbedder" in cell.source for cell in notebook.cells):
        require_the_model()
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert [words for words in EXPECTED[name] if words not in shown(notebook)] == []


@pytest.mark.parametrize("name", EXPECTED)
def test_saved_outputs_are_small_and_hold_no_path_or_warning(name):
    notebook = read(name)
    assert (FOLDER / f"{name}.ipynb").stat().st_size < LARGEST
    assert [words for words in EXPECTED[name] if words not in shown(notebook)] == []
    assert not re.search(r"""(?:^|[\s'"(])/\w+/|[A-Z]:\\""", shown(notebook))
    assert all(output.get("name") != "stderr" for output in outputs(notebook))
