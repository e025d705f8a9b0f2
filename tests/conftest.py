from datetime import UTC, datetime, timedelta

import pytest

import doxa

pytest_plugins = ["backends"]

TURTLE_PREFIXES = """\
@prefix rdf:  <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl:  <http://www.w3.org/2002/07/owl#> .
@prefix xsd:  <http://www.w3.org/2001/XMLSchema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix sh:   <http://www.w3.org/ns/shacl#> .
@prefix doxa: <urn:doxa:core#> .
@prefix rel:  <urn:doxa:rel#> .
@prefix ex:   <http://example.org/> .
"""


class Clock:
    """Stands still until a test moves it."""

    def __init__(self):
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(location, clock):
    with doxa.open(location, clock=clock, embedder=None) as opened:
        yield opened


@pytest.fixture
def memory(store):
    return store.memory("noor")


@pytest.fixture
def write(tmp_path):
    """Saves a file and gives its path. Turtle gets the usual prefixes."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(TURTLE_PREFIXES * name.endswith(".ttl") + text, encoding="utf-8")
        return path

    return save


@pytest.fixture
def site(store):
    """The store, served over HTTP on loopback."""
    from live_server import serving

    with serving(store) as running:
        yield running
