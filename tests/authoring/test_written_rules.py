"""SHACL and SWRL rules, as their authors meet them."""

from datetime import date

import pytest

import doxa
from doxa.ingest.rdf import parts
from doxa.tenant.closures import ReaderViews

SWRL = """
@prefix swrl: <http://www.w3.org/2003/11/swrl#> .
@prefix swrlb: <http://www.w3.org/2003/11/swrlb#> .
ex:x a swrl:Variable . ex:y a swrl:Variable . ex:z a swrl:Variable . ex:r a swrl:Variable .
ex:m a swrl:Variable . ex:d a swrl:Variable . ex:zone a swrl:Variable .
"""
ADULT = """
rel:age a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer .
ex:Aged sh:targetSubjectsOf rel:age ; sh:rule [
    a sh:SPARQLRule ; rdfs:label "of age" ; rdfs:comment "from 18" ;
    sh:construct "CONSTRUCT { $this a rel:Adult } WHERE { $this rel:age ?n FILTER(?n >= 18) }" ] .
"""


@pytest.fixture(params=["search", "closure"], autouse=True)
def way(request, monkeypatch):
    if request.param == "closure":
        monkeypatch.setattr(ReaderViews, "at_hand", ReaderViews.required)


def construct(head, body, target="sh:targetSubjectsOf rel:p"):
    query = f"CONSTRUCT {{ {head} }} WHERE {{ {body} }}"
    return f"ex:S {target} ; sh:rule [ a sh:SPARQLRule ; sh:construct '''{query}''' ] ."


def swrl(body, head):
    return f"{SWRL} [] a swrl:Imp ; swrl:body ({body}) ; swrl:head ({head}) ."


def has(relation, subject, value):
    ends = f"swrl:argument1 {subject} ; swrl:argument2 {value}"
    return f"[ a swrl:DatavaluedPropertyAtom ; swrl:propertyPredicate {relation} ; {ends} ]"


def built_in(name, arguments):
    return f"[ a swrl:BuiltinAtom ; swrl:builtin swrlb:{name} ; swrl:arguments ({arguments}) ]"


def values(memory, subject, relation, **options):
    return sorted(fact.value for fact in memory.facts(subject, relation, **options))


def load(memory, write, turtle):
    assert not memory.load(write("rules.ttl", turtle)).not_enforced


def test_a_rule_holds_over_time_is_cited_and_goes_with_its_premise(memory, write):
    load(memory, write, ADULT)
    memory.remember("Ivo", "age", 17, since="2020")
    later = memory.remember("Ivo", "age", 18, since="2021")

    check = memory.check("Ivo", "rdf:type", "Adult")
    assert check.verdict == "consistent"
    assert "because the rule 'of age' says so (from 18)" in check.explanation
    assert [fact.id for fact in check.facts] == [later.fact.id]
    assert memory.check("Ivo", "rdf:type", "Adult", at="2020-06").verdict == "unknown"
    assert memory.query("ASK { ?who a rel:Adult }").askAnswer
    assert memory.audit().ok

    memory.retract(later.claim)
    assert memory.check("Ivo", "rdf:type", "Adult").verdict == "unknown"
    assert not memory.query("ASK { ?who a rel:Adult }").askAnswer


def test_a_computed_value_is_checked_against_the_one_asked(memory, write):
    area = construct("$this rel:area ?a", "$this rel:p ?w ; rel:q ?h BIND(?w * ?h AS ?a)")
    load(memory, write, area + "rel:area a owl:FunctionalProperty .")
    memory.remember("Field", "p", 7)
    memory.remember("Field", "q", 8)

    assert values(memory, "Field", "area") == [56]
    assert memory.check("Field", "area", 56).verdict == "consistent"
    assert memory.check("Field", "area", 57).verdict == "contradiction"
    assert [fact.subject for fact in memory.facts(None, "area", 56)] == ["Field"]


@pytest.mark.parametrize(
    ("hired", "verdict"),
    [
        ("1989-12-31", "contradiction"),
        ("1985", "contradiction"),
        ("1990-05", "unknown"),
        ("2010-01-01", "unknown"),
    ],
)
def test_a_rule_that_concludes_nothing_is_a_constraint_on_dates_of_any_grain(
    memory, write, hired, verdict
):
    early = "$this rel:hiredOn ?hired ; rel:birthDate ?born FILTER(?hired < ?born)"
    rule = construct("$this a owl:Nothing", early, "sh:targetSubjectsOf rel:hiredOn")
    load(memory, write, rule + "rel:hiredOn a owl:DatatypeProperty ; rdfs:range xsd:date .")
    memory.remember("Ivo", "birthDate", "1990")

    assert memory.check("Ivo", "hiredOn", hired).verdict == verdict
    assert (memory.remember("Ivo", "hiredOn", hired).outcome == "held") == (verdict != "unknown")


def test_two_names_of_one_entity_are_not_unequal(memory, write):
    rule = construct("$this rel:sib ?other", "$this rel:p/^rel:p ?other FILTER($this != ?other)")
    load(memory, write, rule + "rel:sib a owl:IrreflexiveProperty .")
    for child in ("Ana", "Annie", "Ivo"):
        memory.remember(child, "p", "Noor")
    assert values(memory, "Ana", "sib") == ["Annie", "Ivo"]

    alias = memory.alias("Ana", "Annie")
    assert alias.outcome == "accepted"
    assert values(memory, "Ana", "sib") == ["Ivo"]
    assert memory.audit().ok

    memory.retract(alias.claim)
    assert values(memory, "Ana", "sib") == ["Annie", "Ivo"]


def test_an_entity_named_only_in_a_rule_is_found_under_its_other_names(memory, write):
    load(memory, write, construct("$this a rel:Local", "$this rel:p ex:vie"))
    memory.remember("Ivo", "p", "Wien")
    for name in ("Vienna", "Vienne", "<http://example.org/vie>"):
        memory.alias("Wien", name)

    assert values(memory, "Ivo", "rdf:type") == ["Local"]


def test_a_triple_rule_with_paths_and_a_condition(memory, write):
    load(
        memory,
        write,
        """rel:Staff a owl:Class, sh:NodeShape ; sh:rule [
            a sh:TripleRule ; sh:subject sh:this ; sh:predicate rel:answersTo ;
            sh:object [ sh:path [ sh:oneOrMorePath rel:boss ] ] ;
            sh:condition [ sh:property [ sh:path rel:badge ; sh:minCount 1 ] ] ] .""",
    )
    for junior, senior in (("Ana", "Ivo"), ("Ivo", "Noor")):
        memory.remember(junior, "rdf:type", "Staff")
        memory.remember(junior, "boss", senior)
    memory.remember("Ana", "badge", 7)

    assert values(memory, "Ana", "answersTo") == ["Ivo", "Noor"]
    assert values(memory, "Ivo", "answersTo") == []
    assert {fact.relation for fact in memory.facts("Ana")} == {
        "rdf:type",
        "boss",
        "badge",
        "answersTo",
    }
    assert memory.audit().ok


def test_a_rules_own_prefixes_and_target_node(memory, write):
    load(
        memory,
        write,
        """ex:o sh:declare [ sh:prefix "my" ; sh:namespace "urn:doxa:rel#"^^xsd:anyURI ] .
        ex:S sh:targetNode ex:a ; sh:rule [ a sh:SPARQLRule ; sh:prefixes ex:o ;
            sh:construct "CONSTRUCT { $this my:size ?n } WHERE { BIND(2 + 3 AS ?n) }" ] .""",
    )

    assert values(memory, "ex:a", "size") == [5]


@pytest.mark.parametrize(
    ("name", "arguments", "given", "expected"),
    [
        ("add", "ex:r ex:y 2 3", 5, [10]),
        ("multiply", "ex:r ex:y ex:y", 5, [25]),
        ("subtract", "ex:r ex:y 7", 5, [-2]),
        ("divide", "ex:r ex:y 0", 5, []),
        ("integerDivide", "ex:r ex:y 2", -5, [-2]),
        ("mod", "ex:r ex:y 3", 5, [2]),
        ("abs", "ex:r ex:y", -5, [5]),
        ("add", "ex:r ex:y 1", "five", []),
        ("stringConcat", 'ex:r "no. " ex:y', 5, ["no. 5"]),
        ("upperCase", "ex:r ex:y", "Lathe", ["LATHE"]),
        ("substring", "ex:r ex:y 2 3", "Lathe", ["ath"]),
        ("normalizeSpace", "ex:r ex:y", "a   b", ["a b"]),
        ("subtractDates", 'ex:r ex:y "1990-06-01"^^xsd:date', date(1990, 6, 14), ["P13D"]),
        ("date", "ex:y ex:r ex:m ex:d ex:zone", date(1990, 6, 14), [1990]),
        (
            "addYearMonthDurationToDate",
            'ex:r ex:y "P18Y"^^xsd:duration',
            date(1990, 6, 14),
            [date(2008, 6, 14)],
        ),
    ],
)
def test_swrl_built_ins_work_out_values(memory, write, name, arguments, given, expected):
    body = built_in(name, arguments) + has("rel:p", "ex:x", "ex:y")
    load(memory, write, swrl(body, has("rel:q", "ex:x", "ex:r")) + "rel:p a owl:DatatypeProperty .")
    memory.remember("Thing", "p", given)

    assert values(memory, "Thing", "q") == expected


def test_swrl_as_protege_saves_it(memory, write):
    report = memory.load(
        write(
            "rules.ttl",
            SWRL
            + """[ <http://swrl.stanford.edu/ontologies/3.3/swrla.owl#isRuleEnabled> true ;
            rdfs:comment ""^^xsd:string ; rdfs:label "S1"^^xsd:string ; rdf:type swrl:Imp ;
            swrl:body [ rdf:type swrl:AtomList ;
                rdf:first [ rdf:type swrl:DatavaluedPropertyAtom ; swrl:propertyPredicate rel:p ;
                    swrl:argument1 ex:x ; swrl:argument2 ex:y ] ;
                rdf:rest [ rdf:type swrl:AtomList ; rdf:rest rdf:nil ;
                    rdf:first [ rdf:type swrl:BuiltinAtom ; swrl:builtin swrlb:greaterThan ;
                        swrl:arguments [ rdf:type rdf:List ; rdf:first ex:y ;
                            rdf:rest [ rdf:type rdf:List ; rdf:first 17 ;
                                rdf:rest rdf:nil ] ] ] ] ] ;
            swrl:head [ rdf:type swrl:AtomList ; rdf:rest rdf:nil ;
                rdf:first [ rdf:type swrl:ClassAtom ; swrl:classPredicate rel:Adult ;
                    swrl:argument1 ex:x ] ] ] .""",
        )
    )
    memory.remember("Ana", "p", 30)
    memory.remember("Ivo", "p", 17)

    assert (report.stored, report.not_enforced, report.warnings) == (0, [], [])
    assert [fact.subject for fact in memory.facts(None, "rdf:type", "Adult")] == ["Ana"]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (construct("$this rel:p ?m", "$this rel:p ?n BIND(?n + 1 AS ?m)"), "might not end"),
        (
            construct("$this rel:q ?m", "$this rel:p ?n BIND(?n + 1 AS ?m)")
            + "rel:q rdfs:subPropertyOf rel:p .",
            "might not end",
        ),
        (construct("$this rel:q []", "$this rel:p ?n"), "blank node"),
        (construct("$this rel:q 1", "FILTER NOT EXISTS { $this rel:r ?n }"), "NOT EXISTS"),
        (construct("$this rel:q ?n", "$this rel:p ?m OPTIONAL { $this rel:r ?n }"), "OPTIONAL"),
        (construct("$this rel:q ?n", "BIND(NOW() AS ?n)"), "NOW()"),
        (construct("$this rel:q ?n", "BIND(ex:f(1) AS ?n)"), "example.org/f"),
        (construct("$this rel:q ?n", "$this rel:p ?m"), "nothing gives ?n"),
        (construct("$this rel:q 1", "$this rel:p ?m FILTER(?n > 1)"), "?n has no value"),
        (construct("$this rel:q ?n", "$this ?p ?n"), "cannot be a variable"),
        (construct("$this rel:q ?n", "$this rel:p* ?n"), "a path with *"),
        (construct("$this rel:q ?n", "$this no:p ?n"), "prefix"),
        (construct("$this rel:q ?n", "$this rel:p"), "line 1"),
        (construct("$this rel:q ?n", "SERVICE <urn:x:y> { $this rel:p ?n }"), "SERVICE"),
        (construct("$this rel:q 1", "", "a sh:NodeShape"), "no target"),
        (
            "ex:S sh:targetClass ex:C ; sh:rule [ sh:subject sh:this ; sh:predicate rel:q ;"
            " sh:object 1 ; sh:condition [ sh:property [ sh:path rel:p ; sh:maxCount 1 ] ] ] .",
            "sh:maxCount",
        ),
        ("ex:S sh:targetClass ex:C ; sh:rule 'text' .", "needs sh:construct"),
        (
            swrl(has("rel:p", "ex:x", "ex:y") + built_in("sin", "ex:r ex:y"), ""),
            "sin is not supported",
        ),
        (swrl(has("rel:p", "ex:x", "ex:y") + built_in("equal", "ex:y"), ""), "arguments"),
        (swrl(built_in("add", "ex:r ex:z 1"), has("rel:q", "ex:a", "ex:r")), "nothing gives ?z"),
    ],
)
@pytest.mark.sqlite_only
def test_a_rule_that_cannot_be_enforced_says_why(memory, write, rule, reason):
    (problem,) = memory.load(write("rules.ttl", rule)).not_enforced
    memory.remember("Thing", "p", 1)

    assert reason in problem.reason
    assert len(memory.facts("Thing")) == 1


def test_a_rule_can_be_deactivated(memory, write):
    load(memory, write, ADULT + "ex:Aged sh:deactivated true .")
    memory.remember("Ivo", "age", 30)

    assert memory.check("Ivo", "rdf:type", "Adult").verdict == "unknown"


def test_a_lesser_source_cannot_add_rules(memory, write):
    rule = construct("$this rel:livesIn ex:nowhere", "", "sh:targetClass ex:Mine")

    assert (
        "cannot add rules"
        in memory.load(write("rules.ttl", rule), source="agent").rejected[0].reason
    )


@pytest.mark.parametrize("by", ["upgrade", "load"])
def test_rules_stored_by_format_1_stay_off_until_switched_on(
    memory, write, monkeypatch, tmp_path, by
):
    with monkeypatch.context() as earlier:
        earlier.setattr(parts, "switched_on", lambda triples: triples)
        assert "upgrade()" in memory.load(write("rules.ttl", ADULT)).not_enforced[0].reason
    memory.remember("Ivo", "age", 30)
    assert [fact.text for fact in memory.upgrade(dry_run=True).gained] == ["Ivo is a Adult"]
    assert memory.check("Ivo", "rdf:type", "Adult").verdict == "unknown"

    memory.upgrade() if by == "upgrade" else memory.load(write("rules.ttl", ADULT))

    memory.export(tmp_path / "all.trig")
    with doxa.open(tmp_path / "copy", embedder=None) as store:
        store.memory("copy").load(tmp_path / "all.trig")
        for each in (memory, store.memory("copy")):
            assert each.check("Ivo", "rdf:type", "Adult").verdict == "consistent"
