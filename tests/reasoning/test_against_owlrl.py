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

# So few names that axioms and facts often meet.
INDIVIDUALS = ["ex:a", "ex:b", "ex:c", "ex:d"]
PROPERTIES = ["ex:p", "ex:q", "ex:r"]
CLASSES = ["ex:A", "ex:B", "ex:C", "ex:D"]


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


# The cases

# In a template, i j k are different individuals, p q r properties, and A B C classes. `sub` and
# `sup` are class expressions that OWL 2 RL allows on the left and the right of rdfs:subClassOf.
SUBCLASSES = [
    "[ owl:intersectionOf ({A} {sub}) ]",
    "[ owl:unionOf ({A} {sub}) ]",
    "[ owl:oneOf ({i} {j}) ]",
    "[ a owl:Restriction ; owl:onProperty {p} ; owl:hasValue {i} ]",
    "[ a owl:Restriction ; owl:onProperty {p} ; owl:someValuesFrom {sub} ]",
    "[ a owl:Restriction ; owl:onProperty {p} ; owl:someValuesFrom owl:Thing ]",
]
SUPERCLASSES = [
    "[ owl:intersectionOf ({A} {sup}) ]",
    "[ owl:complementOf {sub} ]",
    "[ a owl:Restriction ; owl:onProperty {p} ; owl:hasValue {i} ]",
    "[ a owl:Restriction ; owl:onProperty {p} ; owl:allValuesFrom {sup} ]",
    "[ a owl:Restriction ; owl:onProperty {plain} ; owl:maxCardinality {limit} ]",
    "[ a owl:Restriction ; owl:onProperty {plain} ; owl:maxQualifiedCardinality {limit} ;"
    " owl:onClass {sub} ]",
]
AXIOMS = [
    "{p} rdfs:subPropertyOf {q} .",
    "{p} owl:equivalentProperty {q} .",
    "{p} owl:inverseOf {q} .",
    "{p} a owl:SymmetricProperty .",
    "{p} a owl:TransitiveProperty .",
    "{p} owl:propertyChainAxiom ({q} {r}) .",
    "{p} owl:propertyChainAxiom ({p} {q}) .",
    "{p} owl:propertyChainAxiom ({q} {r} {q}) .",
    "{p} rdfs:domain {sup} .",
    "{p} rdfs:range {sup} .",
    "{A} rdfs:subClassOf {B} .",
    *["{sub} rdfs:subClassOf {sup} ."] * 3,
    *[f"{expression} rdfs:subClassOf {{B}} ." for expression in SUBCLASSES],
    *[f"{{B}} rdfs:subClassOf {expression} ." for expression in SUPERCLASSES],
    "{A} owl:equivalentClass {B} .",
    "{A} owl:equivalentClass [ owl:intersectionOf ({B} {C}) ] .",
    "{A} owl:equivalentClass [ a owl:Restriction ; owl:onProperty {p} ; owl:hasValue {i} ] .",
]
CONSTRAINTS = [
    "{plain} a owl:FunctionalProperty .",
    "{plain} a owl:InverseFunctionalProperty .",
    "{p} a owl:AsymmetricProperty .",
    "{p} a owl:IrreflexiveProperty .",
    "{p} owl:propertyDisjointWith {q} .",
    "[] a owl:AllDisjointProperties ; owl:members ({p} {q} {r}) .",
    "{A} owl:disjointWith {B} .",
    "{sub} owl:disjointWith {B} .",
    "[] a owl:AllDisjointClasses ; owl:members ({A} {B} {C}) .",
    "{sub} rdfs:subClassOf owl:Nothing .",
]
# Axioms that random facts would seldom set off come with facts that do, or nearly do.
BAITED = [
    ("{A} owl:hasKey ({p}) .", "{i} a {A} . {j} a {A} . {i} {p} {k} . {j} {p} {k} ."),
    (
        "{A} owl:hasKey ({p} {q}) .",
        "{i} a {A} . {j} a {A} . {i} {p} {k} . {j} {p} {k} . {i} {q} {j} . {j} {q} {j} .",
    ),
    (
        "{merging} a owl:FunctionalProperty ; doxa:merges true .",
        "{i} {merging} {j} . {i} {merging} {k} .",
    ),
    (
        "{merging} a owl:InverseFunctionalProperty ; doxa:merges true .",
        "{j} {merging} {i} . {k} {merging} {i} .",
    ),
    (
        "{A} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty {plain} ;"
        " owl:maxQualifiedCardinality 1 ; owl:onClass {B} ] .",
        "{i} a {A} . {i} {plain} {j} . {i} {plain} {k} . {j} a {B} . {k} a {B} .",
    ),
    ("{p} a owl:AsymmetricProperty .", "{i} {p} {j} . {j} {p} {i} ."),
    (
        "{p} a owl:IrreflexiveProperty ; owl:propertyChainAxiom ({q} {r}) .",
        "{i} {q} {j} . {j} {r} {i} .",
    ),
]
FACTS = [
    *["{i} {p} {j} ."] * 18,
    *["{i} a {A} ."] * 12,
    "{i} {p} {i} .",
    "{i} owl:sameAs {j} .",
    "{i} owl:differentFrom {j} .",
    "[] a owl:AllDifferent ; owl:members ({i} {j} {k}) .",
    "[] a owl:NegativePropertyAssertion ; owl:sourceIndividual {i} ;"
    " owl:assertionProperty {p} ; owl:targetIndividual {j} .",
]


def fill(rng, template, depth=2):
    names = {
        **dict(zip("ijk", rng.sample(INDIVIDUALS, 3), strict=True)),
        **dict(zip("pqr", rng.sample(PROPERTIES, 3), strict=True)),
        **dict(zip("ABC", rng.sample(CLASSES, 3), strict=True)),
        "merging": PROPERTIES[0],
        "plain": rng.choice(PROPERTIES[1:]),
        "limit": rng.choice([0, 1, 1]),
    }
    for side, expressions in [("sub", SUBCLASSES), ("sup", SUPERCLASSES)]:
        nest = f"{{{side}}}" in template and depth > 0 and rng.random() < 0.4
        names[side] = fill(rng, rng.choice(expressions), depth - 1) if nest else names["C"]
    return template.format(**names)


def random_case(rng):
    """An ontology and some facts, each as Turtle."""
    baited = rng.random() < 0.45
    axioms = rng.sample(AXIOMS, rng.randint(3, 5)) + rng.sample(CONSTRAINTS, 0 if baited else 1)
    ontology = [
        *(f"{name} a owl:Class ." for name in CLASSES),
        *(f"{name} a owl:ObjectProperty ." for name in PROPERTIES),
        *(fill(rng, template) for template in axioms),
    ]
    facts = [fill(rng, template) for template in rng.choices(FACTS, k=rng.randint(4, 8))]
    if baited:
        axiom, bait = fill(rng, "\n".join(rng.choice(BAITED))).splitlines()
        ontology.append(axiom)
        facts += [f"{fact} ." for fact in bait[:-2].split(" . ") if rng.random() < 0.85]
    return "\n".join(ontology) + "\n", "\n".join(facts) + "\n"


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
