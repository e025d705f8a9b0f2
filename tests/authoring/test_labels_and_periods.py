"""Labels name entities and relations, and shapes and SPARQL see when facts hold."""

import random

import pytest

import doxa
from owl_shorthand import EX

CITIES = """
ex:vie rdfs:label "Vienna"@en, "Wien"@de . ex:grz skos:prefLabel "Graz"@de-AT .
ex:noor rel:livesIn ex:vie .
"""
PERIODS = """
SELECT ?place ?status ?since ?until ?next FROM graph:facts {
  ?fact rdf:object/rdfs:label ?place ; doxa:status ?status
  OPTIONAL { ?fact doxa:since ?since } OPTIONAL { ?fact doxa:until ?until }
  OPTIONAL { ?fact doxa:supersededBy/rdf:object/rdfs:label ?next }
}"""
AFTER_BIRTH = """
ex:S sh:targetSubjectsOf rel:worksAt ; sh:sparql [ sh:message "no job before birth" ; sh:select '''
  SELECT $this { $this rel:birthDate ?born .
    ?job rdf:subject $this ; rdf:predicate rel:worksAt ; doxa:since ?start FILTER (?start < ?born) }
''' ] .
"""


def test_any_label_finds_an_entity_in_reads_and_writes(memory, write):
    memory.load(write("c.ttl", CITIES))

    assert memory.check("ex:noor", "livesIn", "wien").verdict == "consistent"
    assert memory.remember("ex:noor", "livesIn", "Vienna").outcome == "reinforced"
    assert memory.remember("ex:noor", "livesIn", "Graz").fact.value == EX + "grz"


def test_a_label_of_two_entities_names_both_until_they_are_one(memory, write):
    memory.load(write("c.ttl", CITIES + 'ex:other skos:altLabel "Vienna" .'))

    for verb in (memory.check, memory.remember):
        with pytest.raises(doxa.InputError, match=r"ex:other and of ex:vie"):
            verb("ex:noor", "livesIn", "Vienna")
    memory.alias("ex:other", "ex:vie")
    assert memory.check("ex:noor", "livesIn", "Vienna").verdict == "consistent"


def test_a_label_that_is_hidden_retracted_or_rolled_back_names_nothing(store, memory):
    store.memory("noor", clearance="secret").remember(
        doxa.IRI(EX + "a"), "rdfs:label", "Kestrel", sensitivity="secret"
    )
    memory.retract(memory.remember(doxa.IRI(EX + "b"), "rdfs:label", "Heron").fact)
    with pytest.raises(doxa.InputError):
        memory.remember_all(
            [(doxa.IRI(EX + "c"), "rdfs:label", "Tern"), ("Tern", "likes", "fish"), ("", "a", "b")]
        )
    memory.remember(doxa.IRI(EX + "d"), "rdfs:label", "Gull")

    names = ["Kestrel", "Heron", "Tern", "Gull"]
    assert [memory.remember("Noor", "likes", each).fact.value for each in names] == [
        *names[:3],
        EX + "d",
    ]


def test_a_relation_goes_by_its_label_but_define_takes_a_name(memory, write):
    memory.load(write("o.ttl", 'ex:p7 a owl:ObjectProperty ; rdfs:label "mentors"@en .'))

    assert memory.remember("Noor", "is allergic to", "kiwi").fact.relation == "allergicTo"
    assert memory.remember("Noor", "mentors", "Ivo").fact.relation == "ex:p7"
    assert memory.define("mentors", functional=True).name == "mentors"
    assert memory.remember("Noor", "mentors", "Ana").fact.relation == "mentors"


def test_a_rename_keeps_the_history_and_the_old_name_warns(memory, write):
    memory.remember("Noor", "office", "B2", since="2020", until="2022")
    memory.load(
        write("o.ttl", "rel:office owl:equivalentProperty rel:room ; owl:deprecated true .")
    )
    memory.remember("Noor", "room", "C4", since="2022")

    assert [fact.value for fact in memory.history("Noor", "room")] == ["B2", "C4"]
    assert "office is deprecated" in memory.remember("Ivo", "office", "B2").warnings


def test_an_axiom_can_be_checked(memory, write):
    memory.load(write("o.ttl", "rel:Pug rdfs:subClassOf ex:Dog . ex:Dog rdfs:subClassOf ex:Pet ."))

    assert memory.check("Pug", "rdfs:subClassOf", "ex:Dog").reason == "stated"
    assert memory.check("Pug", "rdfs:subClassOf", "ex:Pet").reason == "entailed"
    assert memory.check("ex:Pet", "rdfs:subClassOf", "Pug").verdict == "unknown"


def test_a_constraint_on_when_a_fact_starts_holds_in_any_order(memory, write):
    memory.load(write("s.ttl", AFTER_BIRTH))
    memory.remember("Ivo", "birthDate", "1990-06-14")
    memory.remember("Ana", "worksAt", "Acme", since="1985")

    assert "no job before birth" in memory.check("Ivo", "worksAt", "Acme", at="1985").explanation
    with pytest.raises(doxa.ShapeError, match="no job before birth"):
        memory.remember("Ivo", "worksAt", "Acme", since="1985")
    with pytest.raises(doxa.ShapeError, match="no job before birth"):
        memory.remember("Ana", "birthDate", "1990")
    assert memory.remember("Ivo", "worksAt", "Acme", since="1990").outcome == "accepted"
    assert memory.audit().ok


def test_audit_finds_a_period_that_broke_a_later_shape(memory, write):
    memory.remember("Ivo", "birthDate", "1990-06-14")
    memory.remember("Ivo", "worksAt", "Acme", since="1985")
    memory.load(write("s.ttl", AFTER_BIRTH))

    assert "no job before birth" in str(memory.audit().problems)


@pytest.mark.parametrize("seed", range(3))
def test_sparql_shows_each_period_as_history_does(memory, seed):
    rng, ids = random.Random(seed), []
    for _ in range(12):
        if ids and rng.random() < 0.2:
            memory.retract(ids.pop())
        else:
            place, year = rng.choice(["Porto", "Graz", "Linz"]), str(rng.randrange(2000, 2020))
            said = memory.remember(
                "Noor", "livesIn", place, since=year, source=rng.choice(["user", "agent"])
            )
            ids = [said.fact.id] if said.fact.status == "current" else []
        history = memory.history("Noor")
        value_of = {fact.id: fact.value for fact in history}
        assert {
            tuple(cell and cell.toPython() for cell in row) for row in memory.query(PERIODS)
        } == {(f.value, f.status, f.since, f.until, value_of.get(f.superseded_by)) for f in history}


def test_a_files_graphs_keep_their_names_and_lose_what_is_retracted(store, memory, write, tmp_path):
    quads = "ex:hr { ex:a ex:p 1, 2 } ex:it { ex:a ex:p 1 } <urn:doxa:graph:claims> { ex:a ex:p 3 }"
    memory.load(write("g.ttl", quads), format="trig")
    asked = "SELECT ?g ?n { GRAPH ?g { ex:a ex:p ?n } }"

    def found(tenant):
        return {(str(g).removeprefix(EX), n.toPython()) for g, n in tenant.query(asked)}

    assert found(memory) == {("hr", 1), ("hr", 2), ("it", 1)}
    memory.retract(memory.facts("ex:a", "ex:p", 2)[0])
    assert found(memory) == {("hr", 1), ("it", 1)}
    assert len(memory.query("SELECT * FROM ex:it { ?s ?p ?o }")) == 1
    memory.export(tmp_path / "all.trig")
    (copy := store.memory("copy")).load(tmp_path / "all.trig")
    assert found(copy) == found(memory)
    assert copy.verify().ok


def test_a_time_keeps_its_offset_in_sparql(memory, write):
    memory.load(write("t.ttl", 'ex:a ex:at "2010-12-21T15:38:02-08:00"^^xsd:dateTime .'))

    assert [str(z) for (z,) in memory.query("SELECT (TZ(?t) AS ?z) { [] ex:at ?t }")] == ["-08:00"]
