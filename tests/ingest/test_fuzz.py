"""Damaged files of every format load, or raise a DoxaError and change nothing."""

import json
import os
import random

import pytest

import doxa

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("DOXA_FUZZ_ROUNDS", "25"))
TURN = {"role": "user", "content": "I live in Graz.", "timestamp": "2024-01-05T10:00:00Z"}
SAMPLES = {
    "facts.csv": 'subject,relation,value,since\nAda,livesIn,"Graz",2021-03\nBo,likes,Go,\n',
    "facts.jsonl": '{"subject": "Ada", "relation": "likes", "value": 7, "since": "2021"}\n' * 2,
    "chat.json": json.dumps({"title": "Home", "messages": [TURN, TURN]}),
    "mem0.json": json.dumps({"results": [{"id": "1", "memory": "Likes Go", "user_id": "ada"}]}),
    "note.md": "---\ntags: [a, b]\ndate: 2024-01-05\n---\n# Day\n\n1. See [[Home|it]].\n2. Rest\n",
    "terms.ttl": "@prefix e: <urn:e:> . e:a e:p (1 2.5), [ e:q 'x'@en ] ; a e:Thing .",
    "terms.jsonld": '{"@context": {"p": "urn:e:p"}, "@id": "urn:e:a", "p": [{"@value": 1}, "x"]}',
    "terms.rdf": '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:">'
    '<e:Thing r:about="urn:e:a"><e:p xml:lang="en">x</e:p></e:Thing></r:RDF>',
}
SPLINTERS = [b"", *rb'" [ { } < , : null 1e999 \ud800 -0000 &x;'.split(), b"\n", b"\0", b"\xff"]


def mutated(sample, chance):
    data = bytearray(sample.encode())
    for _ in range(chance.randint(1, 3)):
        place, other = chance.randrange(len(data)), chance.randrange(len(data))
        splinter = chance.choice([*SPLINTERS, data[other : other + 12]])
        data[place : place + chance.randint(0, 6)] = splinter
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_reader_survives_damage(tmp_path, name):
    chance, path = random.Random(name), tmp_path / name
    with doxa.open(tmp_path / "store", embedder=None) as store:
        memory = store.memory("noor")
        path.write_text(SAMPLES[name])
        assert memory.load(path).stored
        for _ in range(ROUNDS):
            path.write_bytes(mutated(SAMPLES[name], chance))
            before = memory.log(limit=1)
            try:
                memory.load(path)
            except doxa.DoxaError:
                assert memory.log(limit=1) == before
        assert memory.verify().problems == []
