"""Random SHACL rules, run by doxa and by pyshacl. DOXA_SEEDS sets the number of cases."""

import os
import random

import pyshacl
import pytest
import rdflib

from owl_shorthand import EX

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only]

SEEDS = int(os.environ.get("DOXA_SEEDS", "20"))
NAMES = ["ex:a", "ex:b", "ex:c", "ex:d"]
RELATIONS = ["ex:p", "ex:q", "ex:r"]
CLASSES = ["ex:A", "ex:B", "ex:C"]
TARGETS = [
    "sh:targetClass {A}",
    "sh:targetSubjectsOf {p}",
    "sh:targetObjectsOf {q}",
    "sh:targetNode {i}",
]
TRIPLE_RULES = [
    "sh:subject sh:this ; sh:predicate rdf:type ; sh:object {B}",
    "sh:subject sh:this ; sh:predicate {q} ; sh:object [ sh:path {r} ]",
    "sh:subject [ sh:path {p} ] ; sh:predicate {r} ; sh:object sh:this",
    "sh:subject sh:this ; sh:predicate {r} ; sh:object [ sh:path ({p} [ sh:inversePath {q} ]) ]",
    "sh:subject sh:this ; sh:predicate {r} ; sh:object [ sh:path [ sh:oneOrMorePath {p} ] ]",
    "sh:subject sh:this ; sh:predicate {p} ; sh:object [ sh:union ([ sh:path {q} ] {j}) ]",
    "sh:subject sh:this ; sh:predicate {q} ; sh:object {j} ; sh:condition"
    " [ a sh:NodeShape ; sh:class {B} ]",
    "sh:subject sh:this ; sh:predicate rdf:type ; sh:object {B} ; sh:condition"
    " [ a sh:NodeShape ; sh:property [ sh:path {r} ; sh:minCount 1 ] ]",
]
QUERIES = [
    ("$this {r} ?z", "$this {p} ?y . ?y {q} ?z"),
    ("$this {r} ?y . ?y a {B}", "$this {p}/^{p} ?y FILTER($this != ?y)"),
    ("$this {p} ?y", "{{ $this {q} ?y }} UNION {{ ?y {r} $this . ?y a {B} }}"),
    ("?y {q} ?z", "$this ({p}|{r})+ ?y . ?z a {B} FILTER(?z NOT IN ({i}, {j}))"),
    ("$this a {B}", "$this ex:size ?n FILTER(?n > {n} || ?n = 0)"),
    ("$this {q} ?y", "$this ex:size ?n . ?y ex:size ?m FILTER(?n + {n} <= ?m)"),
    ("$this ex:total ?t", "$this ex:size ?n ; {p} ?y . ?y ex:size ?m BIND(?n * {n} - ?m AS ?t)"),
    (
        "$this ex:note ?t",
        "$this ex:total ?n BIND(CONCAT('no', STR(ABS(?n))) AS ?t) FILTER(STRLEN(?t) < 4)",
    ),
    ("$this {r} ?y", "$this ex:size ?n BIND(?n + 1 AS ?m) ?y ex:size ?m"),
]
FACTS = [*["{i} {p} {j} ."] * 3, "{i} a {A} .", "{i} ex:size {n} ."]
DECLARATION = f'ex:o sh:declare [ sh:prefix "ex" ; sh:namespace "{EX}"^^xsd:anyURI ] .'


def fill(rng, template):
    pools = (("ij", NAMES), ("pqr", RELATIONS), ("AB", CLASSES))
    names = {
        k: v for keys, pool in pools for k, v in zip(keys, rng.sample(pool, len(keys)), strict=True)
    }
    return template.format(n=rng.randrange(5), **names)


def random_rule(rng, number):
    if rng.random() < 0.4:
        rule = "a sh:TripleRule ; " + rng.choice(TRIPLE_RULES)
    else:
        head, body = rng.choice(QUERIES)
        query = "CONSTRUCT {{ " + head + " }} WHERE {{ " + body + " }}"
        rule = f'a sh:SPARQLRule ; sh:prefixes ex:o ; sh:construct "{query}"'
    return fill(rng, f"ex:S{number} a sh:NodeShape ; {rng.choice(TARGETS)} ; sh:rule [ {rule} ] .")


def by_pyshacl(rules, facts):
    """It runs each shape's rules once, so it is run until nothing is new."""
    shapes, graph, size = rdflib.Graph().parse(rules), rdflib.Graph().parse(facts), 0
    while size < (size := len(graph)):
        pyshacl.shacl_rules(graph, shacl_graph=shapes, inplace=True)
    return comparable(graph)


def comparable(triples):
    names = {EX[name[3:]] for name in NAMES}
    return {(s, p, o.toPython()) for s, p, o in triples if s in names}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pyshacl's own use of rdflib
@pytest.mark.parametrize("seed", range(SEEDS))
def test_doxa_derives_what_pyshacl_does(memory, write, seed):
    rng = random.Random(seed)
    rules = write("rules.ttl", "\n".join([DECLARATION, *(random_rule(rng, n) for n in range(4))]))
    facts = write("facts.ttl", "\n".join(fill(rng, each) for each in rng.choices(FACTS, k=12)))
    print(rules.read_text(), facts.read_text())
    expected = by_pyshacl(rules, facts)

    memory.load(facts)
    assert not memory.load(rules).not_enforced

    assert comparable(fact.triple for fact in memory.facts()) == expected
    assert comparable(memory.query("SELECT ?s ?p ?o { ?s ?p ?o }")) == expected
    assert comparable(fact.triple for fact in memory.facts()) == expected
