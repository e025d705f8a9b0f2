import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

import doxa
from doxa.reasoning.inference.program import Program

SHIPPED = sorted((Path(__file__).parents[2] / "ontologies").glob("*.ttl"))


def texts(records):
    return [each.text for each in records]


def relation(memory, name):
    return next(each for each in memory.relations() if each.name == name)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_the_shipped_ontologies_lint_clean(path):
    assert doxa.lint(path) == doxa.Lint([], [])


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("ex:p a owl:FunctionalPropety .", "did you mean owl:FunctionalProperty?"),
        ("ex:C owl:subClassOf ex:D .", "did you mean rdfs:subClassOf?"),
        ("ex:p doxa:timless true .", "did you mean doxa:timeless?"),
        ("ex:a ex:p '1'^^xsd:interger .", "did you mean xsd:integer?"),
        ("ex:C a <https://www.w3.org/2002/07/owl#Class> .", "the namespace is misspelt"),
        ("ex:a ex:p '2024-13-01'^^xsd:date .", "not a valid xsd:date"),
        ("ex:C rdfs:subClassOf rel:Person, rel:Place .", "ex:C: it is unsatisfiable"),
        ("ex:p a owl:SymmetricProperty, owl:AsymmetricProperty .", "ex:p: it is unsatisfiable"),
        ("ex:p rdfs:range rel:Person, rel:Place .", "ex:p: it is unsatisfiable"),
        ("owl:Thing rdfs:subClassOf owl:Nothing .", "contradict each other"),
        ("ex:p a owl:ObjectProperty, owl:DatatypeProperty .", "also declared"),
        ("ex:C rdfs:subClassOf [ owl:hasValue 1 ] .", "exactly one owl:onProperty"),
        ("ex:p rdfs:range 'Person' .", "not text in quotes"),
        ("ex:p doxa:timeless 'true' .", "without quotes"),
        ("ex:p doxa:sensitivity 'private' .", "doxa:sensitivity is one of"),
        ("ex:p doxa:freshFor '90 days' .", "take a duration"),
        ("ex:S sh:targetClass ex:C ; sh:pattern '(' .", "SHACL shape cannot be used"),
    ],
)
def test_lint_finds_errors(write, text, error):
    found = doxa.lint(write("o.ttl", text))
    assert not found.ok
    assert error in "\n".join(map(str, found.errors))


def test_lint_warns_of_missing_definitions_and_of_what_is_not_enforced(write):
    text = """ex:C a owl:Class . owl:Nothing rdfs:subClassOf ex:C .
        ex:p a owl:ObjectProperty, owl:ReflexiveProperty ; rdfs:comment "Knows." ."""
    found = doxa.lint(write("o.ttl", text))
    assert (found.ok, [problem.place for problem in found.warnings]) == (True, ["ex:C", "ex:p"])


def test_lint_refuses_what_is_not_an_ontology(write):
    with pytest.raises(doxa.LoadError, match="not an RDF file"):
        doxa.lint(write("a.csv", "subject,relation,value\n"))
    with pytest.raises(doxa.LoadError, match="not valid Turtle"):
        doxa.lint(write("a.ttl", "ex:a ex:p"))


def test_a_plan_shows_what_a_load_then_does(memory, write):
    memory.remember("Noor", "rides", "Van", since="2020")
    memory.remember("Noor", "rides", "Bus", since="2024")
    path = write("o.ttl", "rel:rides a owl:FunctionalProperty ; rdfs:subPropertyOf rel:steers .")
    before = memory.facts(), memory.ontologies()
    plan = memory.plan(path)
    assert (texts(plan.gained), texts(plan.lost)) == (["Noor steers Bus"], ["Noor rides Van"])
    assert (memory.facts(), memory.ontologies()) == before
    assert memory.load(path) == plan.report
    assert texts(memory.facts()) == ["Noor rides Bus", "Noor steers Bus"]
    assert (memory.plan(path).gained, memory.plan(path).lost) == ([], [])


def test_a_plan_founds_no_tenant(store, memory, write):
    plan = memory.plan(write("a.csv", "subject,relation,value\nNoor,likes,Tea\n"))
    assert (texts(plan.gained), store.tenants()) == (["Noor likes Tea"], [])


def test_unloading_takes_entailments_away_and_leaves_claims(memory, write):
    path = write("pets.ttl", "ex:keeps rdfs:range ex:Pet . ex:noor ex:keeps ex:tom .")
    for name in (lambda report: report.ontology, lambda report: "pets.ttl", lambda report: path):
        report = memory.load(path)
        assert len(memory.facts()) == 2
        memory.unload(name(report))
        assert [fact.entailed for fact in memory.facts()] == [False]
    with pytest.raises(doxa.NotFoundError, match="In force: urn:doxa:rel"):
        memory.unload("pets.ttl")


def test_unloading_a_definition_brings_the_starter_back(memory):
    memory.remember("Noor", "livesIn", "Porto")
    memory.define("livesIn")
    memory.remember("Noor", "livesIn", "Graz")
    assert len(memory.facts("Noor")) == 2
    memory.unload("lives in")
    assert [fact.value for fact in memory.facts("Noor")] == ["Graz"]


def test_define_changes_how_earlier_claims_read(memory):
    memory.remember("Noor", "joined_on", "2024-06-01")
    defined = memory.define("joinedOn", range=date, functional=True, label="joined on")
    assert (defined.declared, defined.functional, defined.claims) == (True, True, 1)
    assert [fact.value for fact in memory.facts("Noor")] == [date(2024, 6, 1)]
    assert memory.check("Noor", "joinedOn", date(2020, 1, 1)).verdict == "contradiction"
    assert memory.query("ASK { rel:joinedOn a owl:FunctionalProperty ; rdfs:range xsd:date }")


def test_define_takes_relations_classes_and_protections(store, memory):
    memory.define("coaches", inverse_of="coachedBy", domain="Person", sensitivity="sensitive")
    memory.remember("Ivo", "coachedBy", "Noor")
    assert texts(memory.facts("Noor")) == ["Noor is a Person", "Noor coaches Ivo"]
    assert store.memory("noor", clearance="personal").facts() == []


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("rdf:type", {}, "built in"),
        ("p", {"functional": "yes"}, "True or False"),
        ("p", {"symmetric": True, "asymmetric": True}, "No fact could use p"),
        ("p", {"transitive": True, "range": int}, "needs entities"),
        ("p", {"range": list}, "must be text"),
        ("p", {"sensitivity": "private"}, "one of"),
        ("p", {"fresh_for": timedelta()}, "above zero"),
    ],
)
def test_a_bad_definition_changes_nothing(memory, name, options, cause):
    with pytest.raises(doxa.InputError, match=cause):
        memory.define(name, **options)
    assert len(memory.ontologies()) == 1


def test_relations_lists_the_undeclared_first_with_hints(memory):
    memory.remember("Noor", "worksAtt", "Quillfern")
    memory.remember("Noor", "hides", "Keys", sensitivity="secret")
    for name, value, since, until in (
        ("rides", "Van", "2020", None),
        ("rides", "Bus", "2024", None),
        ("rents", "Flat", "2010", "2020"),
        ("rents", "Flat", "2011", "2012"),
        ("rents", "Shed", "2015", None),
    ):
        memory.remember("Noor", name, value, since=since, until=until)
    undeclared = [each for each in memory.relations()[:4] if not each.declared]
    assert [(r.name, r.claims, r.looks_functional, r.did_you_mean) for r in undeclared] == [
        ("rents", 3, False, None),
        ("rides", 2, True, "drives"),
        ("worksAtt", 1, False, "worksAt"),
    ]


@pytest.mark.sqlite_only
def test_the_audit_fails_on_a_damaged_store(memory, tmp_path):
    episode = memory.observe("I like tea.")
    memory.remember("Noor", "likes", "Tea", evidence=[episode])
    assert memory.audit().ok
    with closing(sqlite3.connect(next((tmp_path / "store").rglob("*.sqlite")))) as db, db:
        db.execute("DELETE FROM episodes")
        db.execute("UPDATE claims SET salience = 7")
    reasons = "\n".join(map(str, memory.audit().problems))
    assert f"{episode.id}: it is cited" in reasons
    assert "salience" in reasons


def test_the_audit_fails_on_inconsistent_axioms(memory, write):
    memory.load(write("o.ttl", "[ owl:oneOf (ex:a) ] rdfs:subClassOf rel:Person, rel:Place ."))
    assert "owlrl" in {problem.place for problem in memory.audit().problems}


def test_the_audit_fails_when_the_reasoner_misses_a_rule(memory, write, monkeypatch):
    monkeypatch.setattr(Program, "_reachable", lambda program: ([], program.stated))
    text = """ex:audited rdfs:subPropertyOf ex:q . ex:C owl:disjointWith ex:D .
        ex:a ex:audited ex:b ; a ex:C, ex:D ."""
    memory.load(write("o.ttl", text))
    reasons = "\n".join(map(str, memory.audit().problems))
    assert "ex:a q ex:b: owlrl derives it, and doxa does not" in reasons
    assert "Disjoint classes" in reasons


def test_defining_only_a_wording_keeps_a_starter_relations_logic_and_words(memory):
    memory.remember("Noor", "livesIn", "Porto")
    memory.remember("Noor", "allergicTo", "peanuts")

    memory.define("livesIn", alt_labels=["digs"], sensitivity="public")
    memory.define("allergicTo", alt_labels=["picnic"])

    assert memory.remember("Noor", "livesIn", "Graz").outcome == "superseded"
    assert memory.facts("Noor", "livesIn")[0].claims[0].sensitivity == "public"
    for request in ("plan a picnic", "suggest a restaurant"):
        assert "peanuts" in memory.recall(request).text


def test_amendments_add_up_until_logic_is_given_again(memory):
    memory.define("berth", functional=True, range=int, label="berths at", alt_labels=["slip"])
    memory.define("berth", alt_labels=["mooring"])

    amended = memory.define("berth", label="is moored at")
    words = {str(row.word) for row in memory.query("SELECT ?word {rel:berth skos:altLabel ?word}")}

    assert (amended.functional, amended.label, words) == (True, "is moored at", {"slip", "mooring"})
    assert not memory.define("berth", functional=False, label="berths at").functional


def test_a_denial_can_be_defined_as_a_constraint(memory):
    memory.define("wears", constraint_if_denied=True, alt_labels=["outfit"])
    memory.remember("Noor", "wears", "wool", negated=True)
    memory.remember("Noor", "wears", "linen")

    items = memory.recall("pick my outfit").items

    assert {item.record.value: item.constraint for item in items} == {"wool": True, "linen": False}


def test_shacl_terms_that_are_python_keywords_are_known(memory, write):
    shapes = write(
        "tiers.ttl",
        """ex:Tiers sh:targetSubjectsOf rel:tier ; sh:not [ sh:class rel:Person ] ;
            sh:or ([ sh:and ([ sh:nodeKind sh:IRI ]) ]) ;
            sh:property [ sh:path rel:tier ; sh:in (1 2) ] .""",
    )

    assert doxa.lint(shapes).errors == memory.load(shapes).warnings == []
    with pytest.raises(doxa.ShapeError, match=r'Value "9" not in list \["[12]", "[12]"\]'):
        memory.remember("redis", "tier", 9)


@pytest.mark.parametrize("namespace", ["urn:doxa:", "urn:doxa#", "https://doxa.example/ns#"])
def test_a_guess_at_doxas_namespace_is_reported(memory, write, namespace):
    path = write("o.ttl", f'rel:pin a owl:DatatypeProperty ; <{namespace}sensitivity> "secret" .')

    for problems in (doxa.lint(path).errors, memory.load(path).warnings):
        assert "it is <urn:doxa:core#>" in str(problems)


def test_an_amendment_brings_back_nothing_that_a_file_has_replaced(memory, write):
    memory.define("pin", sensitivity="public")
    memory.load(
        write(
            "o.ttl",
            'rel:pin a owl:ObjectProperty, owl:FunctionalProperty ; doxa:sensitivity "secret" .',
        )
    )

    amended = memory.define("pin", label="has the PIN")

    assert (amended.sensitivity, amended.functional) == ("secret", True)


def test_new_logic_leaves_a_defined_relation_as_closely_kept(memory):
    memory.define("pin", sensitivity="secret")

    assert memory.define("pin", functional=True).sensitivity == "secret"


def test_a_defined_phrase_adds_to_the_starters(memory):
    memory.define("livesIn", phrases=["{subject} hangs my hat in {value}"])
    memory.observe("I live in Porto.")

    assert [each.fact.value for each in memory.sleep().accepted] == ["Porto"]
