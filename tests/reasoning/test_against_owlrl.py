"""Random small OWL 2 RL ontologies and facts, judged by both doxa and owlrl.

DOXA_SEEDS sets the number of cases. A failure prints its case as Turtle.
"""

import os
import random
from itertools import combinations, product
from typing import NamedTuple

import pytest
from owlrl import OWLRL_Semantics
from rdflib import OWL, RDF, BNode, Graph, Literal, Namespace
from rdflib.collection import Collection

from random_ontologies import CLASSES, INDIVIDUALS, PROPERTIES, random_case

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("DOXA_SEEDS", "80"))

EX = Namespace("http://example.org/")
DOXA = Namespace("urn:doxa:core#")
PREFIXES = f"""
@prefix doxa: <{DOXA}> .
@prefix ex: <{EX}> .
@prefix owl: <{OWL}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def iri(name):
    return RDF.type if name == "a" else EX[name.removeprefix("ex:")]


# Every ordinary statement that can be made with those names, by its triple.
STATEMENTS = {
    tuple(map(iri, words)): words
    for words in [
        *product(INDIVIDUALS, PROPERTIES, INDIVIDUALS),
        *product(INDIVIDUALS, ["a"], CLASSES),
    ]
}
PAIRS = list(product(map(iri, INDIVIDUALS), repeat=2))
IDENTITIES = {(one, OWL.sameAs, other) for one, other in PAIRS if one != other}
COMPARED = STATEMENTS.keys() | IDENTITIES


# The oracle


class Judgement(NamedTuple):
    consistent: bool
    entailed: set


def judge(turtle, extra=()):
    """What owlrl makes of a graph when names differ unless something may join them.

    The first closure leaves out the axioms that doxa reads as constraints, so it finds only the
    identities that are meant. Any identity that appears once they are back is a clash.
    """
    graph = Graph().parse(data=PREFIXES + turtle, format="turtle")
    graph += extra
    mend(graph)
    constraints = counting_axioms(graph)
    graph -= constraints

    consistent = close(graph)
    entailed = COMPARED & set(graph)
    if consistent and constraints:
        graph += constraints
        consistent = close(graph) and IDENTITIES & set(graph) <= entailed
    return Judgement(consistent, entailed)


def close(graph):
    """Closes the graph in place. owlrl does not raise on a clash: it collects messages."""
    reasoner = OWLRL_Semantics(graph, axioms=False, daxioms=False)
    reasoner.closure()
    return not reasoner.error_messages


def counting_axioms(graph):
    """The triples from which owlrl would infer that two names are one, where doxa sees a clash."""
    return [
        (subject, predicate, value)
        for subject, predicate, value in graph
        if (predicate in (OWL.maxCardinality, OWL.maxQualifiedCardinality) and value.value == 1)
        or (
            value in (OWL.FunctionalProperty, OWL.InverseFunctionalProperty)
            and (subject, DOXA.merges, Literal(True)) not in graph
        )
    ]


def mend(graph):
    """Restates the three constructs in whose lists owlrl overlooks the last member."""
    for kind, pairwise in [
        (OWL.AllDifferent, OWL.differentFrom),
        (OWL.AllDisjointProperties, OWL.propertyDisjointWith),
    ]:
        for node in list(graph.subjects(RDF.type, kind)):
            for one, other in combinations(list(graph.items(graph.value(node, OWL.members))), 2):
                graph.add((one, pairwise, other))
    for key in list(graph.objects(None, OWL.hasKey)):
        properties = Collection(graph, key)
        properties.append(properties[0])


def denial(subject, relation, value):
    node = BNode()
    return [
        (node, OWL.sourceIndividual, subject),
        (node, OWL.assertionProperty, relation),
        (node, OWL.targetIndividual, value),
    ]


def expected_verdict(turtle, judgement, triple):
    if triple in judgement.entailed:
        return "consistent"
    return "unknown" if judge(turtle, [triple]).consistent else "contradiction"


def probes(rng, judgement):
    """One statement that is entailed, if any is, and three that are not."""
    entailed = sorted(STATEMENTS.keys() & judgement.entailed)
    others = sorted(STATEMENTS.keys() - judgement.entailed)
    return rng.sample(entailed, min(1, len(entailed))) + rng.sample(others, min(3, len(others)))


# The comparison


@pytest.mark.parametrize("seed", range(SEEDS))
def test_doxa_agrees_with_owlrl(memory, write, seed):
    rng = random.Random(seed)
    ontology, facts = random_case(rng)
    turtle = ontology + facts
    print(PREFIXES + turtle)
    judgement = judge(turtle)

    report = memory.load(write("case.ttl", turtle))
    everything = {tuple(row) for row in memory.query("SELECT ?s ?p ?o { ?s ?p ?o }")}
    believed = everything & COMPARED

    assert not report.rejected
    assert not report.not_enforced
    assert bool(report.conflicts) != judgement.consistent, report.conflicts
    if judgement.consistent:
        assert believed == judgement.entailed
        for triple in probes(rng, judgement):
            subject, relation, value = triple
            name = "rdf:type" if relation == RDF.type else STATEMENTS[triple][1]
            check = memory.check(subject, name, value)
            assert check.verdict == expected_verdict(turtle, judgement, triple), STATEMENTS[triple]
    # Where the axioms clash on their own, no choice of facts can restore consistency.
    elif judge(ontology).consistent:
        different = [triple for triple in everything if triple[1] == OWL.differentFrom]
        denied = [part for fact in memory.facts(negated=True) for part in denial(*fact.triple)]
        assert judge(ontology, [*believed, *different, *denied]).consistent, believed
    audit = memory.audit()
    assert audit.ok == (judgement.consistent or judge(ontology).consistent), audit.problems


@pytest.mark.parametrize(
    ("turtle", "consistent"),
    [
        ("ex:p a owl:FunctionalProperty . ex:a ex:p ex:b, ex:c .", False),
        ("ex:p a owl:FunctionalProperty ; doxa:merges true . ex:a ex:p ex:b, ex:c .", True),
        ("ex:p a owl:FunctionalProperty . ex:a ex:p ex:b, ex:c . ex:b owl:sameAs ex:c .", True),
        ("ex:a a [ owl:onProperty ex:p ; owl:maxCardinality 1 ] ; ex:p ex:b, ex:c .", False),
        ("ex:A rdfs:subClassOf owl:Nothing . ex:a a ex:A .", False),
        ("[] a owl:AllDifferent ; owl:members (ex:a ex:b) . ex:a owl:sameAs ex:b .", False),
        (
            "[] a owl:AllDisjointProperties ; owl:members (ex:p ex:q) ."
            " ex:a ex:p ex:b ; ex:q ex:b .",
            False,
        ),
    ],
)
def test_the_oracle_tells_clashes_from_intended_merges(turtle, consistent):
    assert judge(turtle).consistent == consistent


@pytest.mark.parametrize(("value", "joined"), [("ex:c", True), ("ex:d", False)])
def test_the_oracle_joins_names_only_when_their_keys_match(value, joined):
    turtle = f"ex:A owl:hasKey (ex:p) . ex:a a ex:A ; ex:p ex:c . ex:b a ex:A ; ex:p {value} ."

    assert ((EX.a, OWL.sameAs, EX.b) in judge(turtle).entailed) == joined
