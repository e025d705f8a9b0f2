"""`check` vetoes what `remember` would refuse, and shapes hold however they are written."""

import random

import pytest

import doxa
from doxa.tenant.closures import ReaderViews
from owl_shorthand import EX

HIRING = """
rel:hiredOn a owl:DatatypeProperty ; rdfs:range xsd:date .
ex:S sh:targetSubjectsOf rel:birthDate ; sh:property
    [ sh:path rel:birthDate ; sh:lessThan rel:hiredOn ; sh:message "no job before birth" ] .
"""
DOSE = """
ex:S sh:targetClass ex:Rx ; sh:sparql [ sh:message "too much" ; sh:select
    "SELECT $this { $this ex:dose ?dose ; ex:drug/ex:most ?most FILTER(?dose > ?most) }" ] .
"""


def test_a_veto_has_the_shapes_message_and_the_facts_that_it_read(memory, write):
    memory.load(write("s.ttl", HIRING))
    born = memory.remember("Ivo", "birthDate", "1990-06-14")

    check = memory.check("Ivo", "hiredOn", "1985-01-01")

    assert (check.verdict, check.reason) == ("contradiction", "shape")
    assert "no job before birth" in check.explanation
    assert [fact.id for fact in check.facts] == [born.fact.id]
    assert len(memory.facts("Ivo", "hiredOn")) == 0


@pytest.mark.parametrize(
    ("born", "hired", "refused"),
    [
        ("1990", "2010-01-01", False),
        ("1990", "1990-05-01", False),
        ("1990", "1985-01-01", True),
        ("1990-06-14", "1985", True),
    ],
)
def test_dates_of_two_grains_are_compared_by_their_order(memory, write, born, hired, refused):
    memory.load(write("s.ttl", HIRING))
    memory.remember("Ivo", "birthDate", born)

    assert (
        memory.check("Ivo", "hiredOn", hired).veto
        == refused
        == is_refused(memory, "Ivo", "hiredOn", hired)
    )


def test_a_hidden_fact_brings_no_veto(memory, write):
    memory.load(write("s.ttl", HIRING))
    memory.remember("Ivo", "birthDate", "1990", sensitivity="secret")

    assert memory.check("Ivo", "hiredOn", "1985").verdict == "unknown"


def is_refused(memory, *triple):
    try:
        memory.remember(*triple)
    except doxa.ShapeError:
        return True
    return False


@pytest.mark.parametrize("last", range(4))
def test_a_query_constraint_holds_in_any_order_of_writing(memory, write, last):
    memory.load(write("s.ttl", DOSE))
    facts = [
        (EX.r, "rdf:type", EX.Rx),
        (EX.r, EX.dose, 99),
        (EX.r, EX.drug, EX.d),
        (EX.d, EX.most, 50),
    ]
    breaking = facts.pop(last)
    for fact in facts:
        memory.remember(*fact)

    assert "too much" in memory.check(*breaking).explanation
    assert is_refused(memory, *breaking)


def test_a_load_rejects_the_offending_value_and_keeps_the_rest(memory, write):
    memory.load(write("s.ttl", DOSE))

    report = memory.load(
        write("d.ttl", "ex:r a ex:Rx ; ex:dose 99 ; ex:drug ex:d . ex:d ex:most 50 .")
    )

    assert (report.stored, len(report.rejected)) == (3, 1)
    assert not memory.facts(EX.r, EX.dose)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_check_vetoes_whatever_remember_refuses(memory, write, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(ReaderViews, "at_hand", ReaderViews.required)
    memory.load(
        write(
            "s.ttl",
            """ex:p rdfs:range ex:A ; rdfs:subPropertyOf ex:q . ex:B rdfs:subClassOf ex:A .
            ex:S sh:targetClass ex:A ; sh:property [ sh:path ex:n ; sh:maxInclusive 2 ],
                [ sh:path ex:q ; sh:maxCount 1 ], [ sh:path (ex:q ex:n) ; sh:minInclusive 1 ],
                [ sh:path ex:r ; sh:class ex:B ] .""",
        )
    )
    rng, names, refusals = random.Random(seed), [EX.a, EX.b, EX.c, EX.d], 0
    for _ in range(40):
        relation, values = rng.choice(
            [
                (EX.n, range(4)),
                (EX.p, names),
                (EX.q, names),
                (EX.r, names),
                ("rdf:type", [EX.A, EX.B]),
            ]
        )
        triple = rng.choice(names), relation, rng.choice(values)
        veto = memory.check(*triple).veto
        assert veto == is_refused(memory, *triple), triple
        refusals += veto
    assert 0 < refusals < 40


def test_a_list_whose_head_has_an_iri(memory, write):
    memory.load(
        write(
            "s.ttl",
            """ex:S sh:targetSubjectsOf ex:p ; sh:property [ sh:path ex:p ; sh:in ex:list ] .
            ex:list rdf:first 1 ; rdf:rest ex:more . ex:more rdf:first 2 ; rdf:rest rdf:nil .""",
        )
    )

    assert [is_refused(memory, EX.a, EX.p, value) for value in (2, 3)] == [False, True]


def test_shapes_see_the_ontology(memory, write):
    memory.load(
        write(
            "s.ttl",
            """ex:Opiate rdfs:subClassOf ex:Controlled . ex:Bare a owl:Class .
            ex:S sh:targetSubjectsOf ex:kind ; sh:sparql [ sh:select
                "SELECT $this { $this ex:kind/rdfs:subClassOf* ex:Controlled }" ] .
            ex:T sh:targetClass owl:Class ; sh:property [ sh:path rdfs:label ; sh:minCount 1 ] .
            ex:U sh:targetNode 7 ; sh:maxInclusive 5 .""",
        )
    )

    assert is_refused(memory, EX.a, EX.kind, EX.Opiate)
    audit = memory.audit()
    assert [problem.place for problem in audit.incomplete] == ["ex:Bare"]
    assert [problem.place for problem in audit.problems] == ["7"]


@pytest.mark.parametrize(
    ("pattern", "cause"), [("$this no:p ?o", "prefix : no"), ("GRAPH ?g { $this ?p ?o }", "GRAPH")]
)
def test_a_query_that_cannot_run_is_a_load_error(memory, write, pattern, cause):
    shape = f'ex:S sh:targetClass ex:C ; sh:sparql [ sh:select "SELECT $this {{ {pattern} }}" ] .'

    with pytest.raises(doxa.LoadError, match=cause):
        memory.load(write("s.ttl", shape))


def test_a_closed_shape_limits_only_what_is_stated(memory, write):
    memory.load(
        write(
            "s.ttl",
            """rel:mother rdfs:subPropertyOf rel:kin .
            ex:S sh:targetClass rel:Kid ; sh:closed true ;
            sh:ignoredProperties (rdf:type) ; sh:property [ sh:path rel:mother ] .""",
        )
    )
    memory.remember("Ivo", "rdf:type", "Kid")

    assert not is_refused(memory, "Ivo", "mother", "Noor")
    assert is_refused(memory, "Ivo", "kin", "Ana")
    assert memory.audit().ok


def test_a_component_typed_by_a_subclass_is_enforced(memory, write):
    report = memory.load(
        write(
            "s.ttl",
            """ex:Own rdfs:subClassOf sh:ConstraintComponent .
            ex:Most a ex:Own ; sh:parameter [ sh:path ex:most ] ; sh:validator
                [ a sh:SPARQLAskValidator ; sh:message "over" ;
                  sh:ask "ASK { FILTER($value <= $most) }" ] .
            ex:S sh:targetSubjectsOf ex:p ; sh:property [ sh:path ex:p ; ex:most 5 ] .""",
        )
    )

    assert report.stored == 0
    assert [is_refused(memory, EX.a, EX.p, value) for value in (5, 6)] == [False, True]


def test_a_value_that_only_a_range_makes_fit_is_warned_of(memory, write):
    memory.load(
        write(
            "s.ttl",
            """rel:crew rdfs:range rel:Sailor .
            ex:S sh:targetSubjectsOf rel:crew ;
                sh:property [ sh:path rel:crew ; sh:class rel:Sailor ] .""",
        )
    )
    memory.remember("Crate", "rdf:type", "Cargo")

    assert (
        "known as Cargo and not as Sailor" in memory.remember("Ship", "crew", "Crate").warnings[0]
    )
    assert not memory.remember("Ship", "crew", "Ivo").warnings


def test_a_name_where_a_shape_wants_text_is_told_how_to_mend(memory, write):
    shape = 'ex:S sh:targetSubjectsOf ex:tier ; sh:property [ sh:path ex:tier ; sh:in ("gold") ] .'
    memory.load(write("tiers.ttl", shape))
    with pytest.raises(doxa.ShapeError, match="declare ex:tier an owl:DatatypeProperty"):
        memory.remember("Billing", "ex:tier", "gold")

    memory.load(write("more.ttl", "ex:tier a owl:DatatypeProperty ."))

    assert memory.remember("Billing", "ex:tier", "gold").outcome == "accepted"
