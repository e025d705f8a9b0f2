"""A SPARQL view that follows write after write must equal one that is built afresh."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest
import rdflib

import doxa
from doxa.recall.index.catalog import Catalog
from doxa.recall.index.vectors import VectorIndex
from doxa.sparql.view import View
from embedders import ThemeEmbedder
from owl_shorthand import EX

pytestmark = pytest.mark.slow

ONTOLOGY = """
ex:within a owl:TransitiveProperty . ex:holds owl:inverseOf ex:within .
ex:home a owl:FunctionalProperty ; doxa:refinesAlong ex:within .
ex:base rdfs:subPropertyOf ex:home .
ex:badge a owl:InverseFunctionalProperty .
ex:boss a owl:AsymmetricProperty ; rdfs:range ex:Staff .
ex:peer a owl:SymmetricProperty . ex:ally owl:propertyChainAxiom (ex:peer ex:boss) .
ex:Staff owl:disjointWith ex:Robot ; ex:size 1 .
ex:size a owl:AnnotationProperty . ex:rank a owl:FunctionalProperty ; rdfs:subPropertyOf ex:size .
[ owl:onProperty ex:rank ; owl:hasValue 2 ] rdfs:subClassOf ex:Staff .
"""
PEOPLE, PLACES = ["Ada", "Ivo", "Noor", EX.Staff], ["Alfama", "Lisbon", "Portugal", "Graz"]
STATEMENTS = [
    (PEOPLE, ["ex:home", "ex:base", "livesIn"], PLACES),
    (PLACES, ["ex:within", "ex:holds", "locatedIn"], PLACES),
    (PEOPLE, ["ex:boss", "ex:peer", "ex:badge"], PEOPLE),
    (PEOPLE, ["rdf:type"], ["ex:Staff", "ex:Robot"]),
    (PEOPLE, ["ex:size", "ex:rank"], [1, 1.0, 2]),
    (PEOPLE, ["rdfs:label"], ["Ada", "Ivo"]),
]


def triples(memory, **options):
    return set(memory.query("CONSTRUCT WHERE { ?s ?p ?o }", **options).graph)


def by_value(found):
    """An entailed number may be spelt as any of its premises spells it."""
    return {(s, p, o.toPython() if isinstance(o, rdflib.Literal) else o) for s, p, o in found}


def change(memory, clock, rng, claims, kinds):
    def day():
        return clock.now + timedelta(days=rng.randint(-4, 4))

    roll = rng.random()
    if roll < 0.12:
        clock.advance(days=rng.randint(1, 3))
    elif roll < 0.32 and claims:
        with suppress(doxa.InputError):  # a retracted claim cannot be approved
            rng.choice([memory.retract, memory.approve])(rng.choice(claims))
    elif roll < 0.35:
        with suppress(doxa.ContradictionError):
            claims.append(memory.alias(*rng.sample(rng.choice([PEOPLE[:3], PLACES]), 2)).claim)
    else:
        since, until = (day() if rng.random() < chance else None for chance in (0.5, 0.25))
        admission = memory.remember(
            *map(rng.choice, rng.choice(kinds)),
            since=since,
            until=None if since and until and until <= since else until,
            negated=rng.random() < 0.15,
            correct=rng.random() < 0.15,
            source=rng.choice(["user", "user", "agent", "web"]),
            sensitivity="secret" if rng.random() < 0.1 else None,
        )
        if admission.claim.sensitivity != "secret":
            claims.append(admission.claim)


@pytest.mark.parametrize("seed", range(4))
def test_a_view_kept_up_to_date_equals_a_fresh_one(location, memory, clock, write, seed):
    rng, claims = random.Random(seed), []
    memory.load(write("o.ttl", ONTOLOGY))
    axioms = triples(memory)
    kinds = [STATEMENTS[:2], STATEMENTS[2:], STATEMENTS[4:], STATEMENTS][seed % 4]
    with doxa.open(location, clock=clock) as other:
        for step in range(20):
            change(memory, clock, rng, claims, kinds)
            at = clock.now + timedelta(days=rng.randint(-4, 4)) if rng.random() < 0.2 else None
            kept = triples(memory, at=at)
            stated = {fact.triple for fact in memory.facts(at=at)}
            assert by_value(stated) <= by_value(kept), step
            # Each scope has a view of its own, and no claim here has a scope.
            if step % 4 == 3:
                fresh = triples(other.memory("noor"), at=at, scope=f"fresh {step}")
                assert by_value(kept) == by_value(fresh), step
    facts = by_value(fact.triple for fact in memory.facts())
    for triple in triples(memory) - axioms:
        if triple[1] != rdflib.RDFS.label and not by_value([triple]) <= facts:
            assert memory.facts(*triple), "only an alias may account for it"


def test_a_fact_goes_in_every_spelling_and_an_axiom_that_says_it_stays(memory, write):
    memory.load(write("o.ttl", ONTOLOGY))
    axioms, claims = triples(memory), []
    for subject, value in ((EX.a, 1), (EX.a, 1.0), (EX.Staff, 1)):
        claims.append(memory.remember(subject, "ex:size", value).claim)
        assert len(triples(memory) - axioms) == min(len(claims), 2)
    for claim, left in zip(claims, (1, 0, 0), strict=True):
        memory.retract(claim)
        assert len(triples(memory) ^ axioms) == left


def test_ordinary_writes_rebuild_no_view(tmp_path, monkeypatch):
    built = []
    for view in (View, Catalog, VectorIndex):
        monkeypatch.setattr(view, "__init__", counted(view.__init__, built))
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        memory = store.memory("noor")
        writes = [
            lambda: memory.remember("Noor", "livesIn", "Porto", since="2021"),
            lambda: memory.remember("Noor", "livesIn", "Graz"),
            lambda: memory.remember("Noor", "livesIn", "Linz", source="web"),
            lambda: memory.retract(memory.remember("Noor", "rows", "a skiff")),
            lambda: memory.observe("I work at Quillfern Labs."),
            lambda: memory.learn("Water the ferns"),
            memory.sleep,
        ]
        for write in writes:
            write()
            memory.query("ASK { GRAPH ?graph { ?s ?p ?o } }")
            memory.recall("where do I work?")

        assert memory.query("ASK { ?who rel:worksAt ?firm }").askAnswer
        assert "Quillfern" in memory.recall("where do I work?").text
    assert sorted(built) == ["Catalog", "VectorIndex", "View"]


def counted(initialise, built):
    def counting(view, *arguments):
        built.append(type(view).__name__)
        initialise(view, *arguments)

    return counting
