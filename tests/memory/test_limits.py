"""Each stated limit has a clear refusal, and stored text stays text."""

import json
from decimal import Decimal

import pytest

import doxa

OVER_THE_LIMIT = {
    "episode": lambda memory: memory.observe("x" * 1_000_001),
    "name": lambda memory: memory.remember("x" * 10_001, "likes", "Go"),
    "source": lambda memory: memory.observe("Hello", source="x" * 501),
    "steps": lambda memory: memory.learn("Count", steps=["One"] * 1001),
    "question": lambda memory: memory.recall("x" * 100_001),
    "phrase": lambda memory: memory.forget(text="x" * 10_001),
    "query": lambda memory: memory.query("ASK {}" + " " * 2**20),
    "nesting": lambda memory: memory.query("ASK " + "{" * 5000 + "}" * 5000),
}
HOSTILE = ['"} DROP ALL; #', "'); DELETE FROM claims; --", 'NEAR(a b) OR "x* -y:^', "\x1b[2Jword"]


@pytest.mark.parametrize("limit", OVER_THE_LIMIT)
def test_what_is_over_a_limit_is_refused_briefly(store, memory, limit):
    with pytest.raises(doxa.DoxaError) as refusal:
        OVER_THE_LIMIT[limit](memory)
    assert len(str(refusal.value)) < 500 and store.tenants() == []


@pytest.mark.parametrize("name", ["deep.json", "deep.jsonld", "deep.jsonl"])
def test_a_file_that_nests_too_deeply_is_refused(memory, write, name):
    with pytest.raises(doxa.LoadError):
        memory.load(write(name, '{"a":' * 50_000 + "1" + "}" * 50_000))


def test_neither_xml_nor_json_ld_reads_a_file_from_elsewhere(memory, write):
    private = write("private.json", '{"@context": {"p": "http://example.org/Zorblat"}}').as_uri()
    xml = (
        f'<!DOCTYPE r [<!ENTITY e SYSTEM "{private}">]>'
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<r:Description r:about="urn:x:a"><r:value>&e;</r:value></r:Description></r:RDF>'
    )
    linked = json.dumps({"@context": private, "@id": "urn:x:a", "p": "value"})
    for path in (write("in/entity.rdf", xml), write("in/context.jsonld", linked)):
        with pytest.raises(doxa.LoadError) as refusal:
            memory.load(path)
        assert "Zorblat" not in str(refusal.value)


def test_stored_text_stays_text(memory):
    for text in HOSTILE:
        memory.remember("Noor", "likes", text)
    labels = memory.query("SELECT ?name { ?s rel:likes/rdfs:label ?name }")
    assert {str(row.name) for row in labels} == set(HOSTILE)
    for text in HOSTILE:
        assert "\x1b" not in memory.recall(text).text
        assert len(memory.forget(text=text, dry_run=True).erased) == 1


ABSURD = {
    "salience": lambda memory: memory.observe("Hello", salience=10**400),
    "authority": lambda memory: memory.trust("forum", 10**5000),
    "count": lambda memory: memory.recall("tea", k=-(10**5000)),
    "before year 1": lambda memory: memory.recall("last year", at="0001"),
    "after year 9999": lambda memory: memory.recall("in December", at="9999-12-31"),
    "surrogate": lambda memory: memory.load("a\ud800.csv"),
    "long path": lambda memory: memory.export("a" * 5000 + ".trig"),
    "home": lambda memory: memory.load("~nobody-by-this-name/facts.csv"),
    "exponent": lambda memory: memory.remember("Noor", "score", Decimal("1E+999999999")),
    "fraction": lambda memory: memory.check("Noor", "score", Decimal("1E-999999999")),
    "digits": lambda memory: memory.remember("Noor", "score", 1 << 10_000_000),
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("call", ABSURD.values(), ids=ABSURD)
def test_an_absurd_argument_is_refused_at_once(memory, call):
    with pytest.raises(doxa.InputError):
        call(memory)
