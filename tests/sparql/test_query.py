import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import rdflib
from rdflib.compare import isomorphic

import doxa
from owl_shorthand import EX

EVERYTHING = "CONSTRUCT WHERE { ?s ?p ?o }"
HOMES = "SELECT ?name { ?who rel:livesIn/rdfs:label ?name } ORDER BY ?name"
ENDLESS = "SELECT (COUNT(*) AS ?n) { " + "".join(f"?s{n} ?p{n} ?o{n} . " for n in range(12)) + "}"

PLAIN_DATA = r"""
@prefix : <http://example.org/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:a :p 1, 1.5, true, "1", "", " ", "a\u0000\r\n\t\"\\", "Bar", "bar", "bar"@en, "bar"@en-us ;
   :p "日本語" ;
   :p "1"^^xsd:double, "x"^^:own, "2010-06-21"^^xsd:date, "2010-06-21T11:28:01Z"^^xsd:dateTime ;
   :list (1 (:b) []), () ; :self :a ; rdfs:label "A", "B"@de ; a :C, [ :q 2 ], "a literal class" .
_:x foaf:knows _:y, _:x ; foaf:name "Ada", "Adah" ; foaf:mbox <mailto:ada@example.org> .
_:y a foaf:Person, owl:Thing ; rdf:_1 :b ; rdf:value 3 .
:p a rdf:Property ; rdfs:label "p" ; :note 1, "1"^^xsd:double ; rdfs:seeAlso [ :q :a ] .
:C a rdfs:Class . :said a rdf:Statement ; rdf:subject :a ; rdf:predicate :p ; rdf:object 7 .
"""


def column(result):
    return [row[0].toPython() for row in result]


def test_an_empty_memory_has_an_empty_default_graph(store, memory):
    assert len(memory.query(EVERYTHING)) == 0
    assert store.tenants() == []


def test_plain_data_comes_back_as_it_was_loaded(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    (path := tmp_path / "data.ttl").write_text(PLAIN_DATA, encoding="utf-8")
    report = memory.load(path)
    assert (report.rejected, report.conflicts) == ([], [])
    assert isomorphic(memory.query(EVERYTHING).graph, rdflib.Graph().parse(path))


def test_the_default_graph_holds_beliefs_labels_axioms_and_entailments_only(memory, write):
    memory.load(write("o.ttl", "ex:bakes rdfs:subPropertyOf ex:makes ."))
    memory.remember("Noor", "ex:bakes", "Bread")
    memory.remember("Noor", "livesIn", "Porto", since="2020", until="2021")
    memory.remember("Noor", "worksAt", "Quillfern", since="2030")
    memory.remember("Noor", "likes", "Rumours", source="web")
    memory.remember("Noor", "eats", "Gluten", negated=True)
    memory.retract(memory.remember("Noor", "likes", "Slips").fact)
    memory.observe("I bake bread.")
    graph = memory.query(EVERYTHING).graph
    labels = dict(graph.subject_objects(rdflib.RDFS.label))
    found = {tuple(str(labels.get(term, term)) for term in triple) for triple in graph}
    assert found == {
        (str(EX.bakes), str(rdflib.RDFS.subPropertyOf), str(EX.makes)),
        ("Noor", str(EX.bakes), "Bread"),
        ("Noor", str(EX.makes), "Bread"),
        *((name, str(rdflib.RDFS.label), name) for name in ("Noor", "Bread", "Gluten")),
    }


def test_a_literal_said_to_be_an_alias_breaks_no_query(memory, write):
    memory.load(write("a.ttl", "ex:a owl:sameAs 'http://example.org/b' ; ex:p 1 ."))
    assert column(memory.query("SELECT ?s { ?s ex:p 1 }")) == [str(EX.a)]


def test_named_graphs_hold_claims_episodes_and_vocabulary(memory):
    assert not memory.query("ASK { GRAPH graph:claims { ?s ?p ?o } }").askAnswer
    episode = memory.observe("I have moved to Graz.")
    memory.retract(memory.remember("Noor", "livesIn", "Graz", evidence=[episode]).fact)
    (row,) = memory.query(
        """SELECT ?value ?source ?text ?kind {
          GRAPH graph:claims {
            ?claim rdf:object/rdfs:label ?value ; doxa:source ?source ; prov:wasDerivedFrom ?e .
            [] doxa:claim ?claim ; doxa:kind ?kind }
          GRAPH graph:episodes { ?e prov:value ?text } }"""
    )
    assert list(map(str, row)) == ["Graz", "user", "I have moved to Graz.", "retraction"]
    assert memory.query("ASK FROM graph:vocabulary { rel:livesIn a owl:FunctionalProperty }")
    assert len(memory.query(EVERYTHING)) == 0


def test_valid_time_and_recorded_time(memory, clock):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    then = clock.now
    clock.advance(days=1)
    memory.remember("Noor", "livesIn", "Graz", since="2024")
    for _ in range(2):
        assert column(memory.query(HOMES)) == ["Graz"]
        assert column(memory.query(HOMES, at=date(2022, 1, 1))) == ["Porto"]
        assert column(memory.query(HOMES, at="2019")) == []
        assert column(memory.query(HOMES, known_at=then)) == ["Porto"]
    claims = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?c a doxa:Claim } }"
    assert column(memory.query(claims)) == [2]
    assert column(memory.query(claims, known_at=then)) == [1]
    assert len(memory.query(EVERYTHING, known_at="2025")) == 0


def test_facts_start_and_end_with_the_clock(memory, clock):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    memory.remember("Noor", "livesIn", "Graz", since="2026-02", until="2026-04")
    for home in (["Porto"], ["Graz"], []):
        assert column(memory.query(HOMES)) == home
        clock.advance(days=50)


def test_scope_and_clearance_narrow_every_graph(store, memory):
    every_text = "SELECT DISTINCT ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    marks = {"Open", "Billing", "Hidden", "said in billing", "said in secret"}
    memory.remember("Noor", "likes", "Open")
    memory.remember("Noor", "likes", "Billing", scope="billing")
    memory.remember("Noor", "likes", "Hidden", sensitivity="secret")
    memory.observe("said in billing", scope="billing")
    memory.observe("said in secret", sensitivity="secret")

    def seen(reader, **options):
        return marks & {str(row.o) for row in reader.query(every_text, **options)}

    assert seen(store.memory("noor", clearance="secret")) == marks
    assert seen(memory) == {"Open", "Billing", "said in billing"}
    assert seen(memory, scope="search") == {"Open"}
    assert seen(store.memory("noor", clearance="public")) == set()
    assert seen(store.memory("ivo", clearance="secret")) == set()


def test_changes_of_ontology_and_trust_reach_an_open_view(memory):
    memory.remember("Noor", "mentors", "Ivo", source="agent")
    both = "SELECT (COUNT(*) AS ?n) { ?a rel:mentors ?b }"
    assert column(memory.query(both)) == [1]
    memory.define("mentors", symmetric=True)
    assert column(memory.query(both)) == [2]
    memory.trust("agent", 0.1)
    assert column(memory.query(both)) == [0]


def test_a_script_without_a_main_guard_queries_and_its_writes_are_seen(memory, location, tmp_path):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    assert column(memory.query(HOMES)) == ["Porto"]
    (script := tmp_path / "script.py").write_text(
        "import sys, doxa\n"
        "memory = doxa.open(sys.argv[1]).memory('noor')\n"
        "memory.remember('Noor', 'livesIn', 'Graz', since='2024')\n"
        f"print(*(row.name for row in memory.query({HOMES!r})))\n"
    )
    command = [sys.executable, script, location]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout, done.stderr) == ("Graz\n", "")
    assert column(memory.query(HOMES)) == ["Graz"]


def test_a_runaway_query_is_stopped_and_the_next_one_works(memory):
    for number in range(4):
        memory.remember(f"Person {number}", "livesIn", "Porto")
    with pytest.raises(doxa.QueryTimeoutError):
        memory.query(ENDLESS, timeout=0.1)
    assert column(memory.query(HOMES)) == ["Porto"] * 4


@pytest.mark.parametrize(
    ("sparql", "reason"),
    [
        ("DELETE WHERE { ?s ?p ?o }", "is an update"),
        ("SELECT * FROM <urn:example:other> { ?s ?p ?o }", "is refused"),
        ("SELECT * { SERVICE <urn:example:other> { ?s ?p ?o } }", "SERVICE is refused"),
        ("SELECT * { ?s nope:p ?o }", "'nope:' is not declared"),
        (None, "must be text"),
    ],
)
def test_a_refused_query_changes_nothing(memory, sparql, reason):
    memory.remember("Noor", "livesIn", "Porto")
    with pytest.raises(doxa.QueryError, match=reason):
        memory.query(sparql)
    assert column(memory.query(HOMES)) == ["Porto"]


def test_threads_see_their_own_writes_and_never_two_homes(memory):
    start = threading.Barrier(3)

    def work(name):
        start.wait()
        for move in range(5):
            memory.remember(name, "livesIn", f"{name} {move}")
            homes = [home for home in column(memory.query(HOMES)) if home.startswith(name)]
            assert homes == [f"{name} {move}"]

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, ["Ada", "Ivo", "Noor"]))


@pytest.mark.parametrize(
    "query",
    [
        "ASK FROM <urn:x:y> {}",
        "PREFIX :<urn:x:> ASKFROMNAMED:y {}",
        "PREFIX graph: <urn:x:> ASK FROM graph:y {}",
    ],
)
def test_only_the_memorys_own_graphs_can_be_named(memory, query):
    with pytest.raises(doxa.QueryError, match="FROM 'urn:x:y' is refused"):
        memory.query(query)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s a doxa:Claim }",
        "SELECT (EXISTS { ?a ?b ?c } AS ?any) FROM graph:episodes WHERE { ?s a doxa:Claim }",
        "CONSTRUCT { ?s a ?s } { ?s a doxa:Claim }",
        "CONSTRUCT WHERE { ?s a doxa:Claim }",
    ],
)
def test_graphs_take_the_place_of_from(store, query):
    (memory := store.memory("fresh")).remember("Noor", "likes", "tea")
    assert len(memory.query(query, graphs=["urn:doxa:graph:claims"])) == 1


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf"), "5", True])
def test_a_bad_timeout(memory, timeout):
    with pytest.raises(doxa.InputError, match="timeout"):
        memory.query("ASK {}", timeout=timeout)


@pytest.mark.parametrize("ending", ["", " LIMIT 1", " # a comment"])
def test_a_dataset_applies_to_a_describe_with_no_pattern(memory, ending):
    claim = memory.remember("Noor", "livesIn", "Porto").claim
    claims = ["urn:doxa:graph:claims"]
    (row,) = memory.query("SELECT ?c { ?c a doxa:Claim }", graphs=claims)
    query = f"DESCRIBE <{row['c']}>{ending}"

    assert claim.id in row["c"]
    assert len(memory.query(query, graphs=claims)) > len(memory.query(query)) == 0
