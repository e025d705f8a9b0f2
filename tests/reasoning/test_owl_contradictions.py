"""Clashes under an OWL ontology: the verdict, its proof, and which claim gives way."""

from datetime import date
from itertools import permutations

import pytest
from rdflib import OWL, RDF, RDFS, XSD, Literal

import doxa
from owl_shorthand import EX, believes, claim, tell, triple, triples, values, verdict

CAT_OR_DOG = "ex:Cat owl:disjointWith ex:Dog ."
ONE_HOME = "ex:home a owl:FunctionalProperty ."
PASSPORT_KEY = "ex:Citizen owl:hasKey (ex:passport) ."
SAME_PASSPORT = ["kati a Citizen", "kat a Citizen", "kati passport p1"]


def restricted(name, restriction):
    return f"ex:{name} rdfs:subClassOf [ a owl:Restriction ; {restriction} ] ."


ONE_CAT = restricted(
    "Tenant", "owl:onProperty ex:keeps ; owl:maxQualifiedCardinality 1 ; owl:onClass ex:Cat"
)
VEGAN = restricted("Vegan", "owl:onProperty ex:eats ; owl:allValuesFrom ex:Plant")

# name: (axioms, premises, newcomer). The newcomer is a rival of the first premise, and ends it.
RIVALS = {
    "functional": (ONE_HOME, ["noor home porto"], "noor home graz"),
    "inverse-functional": (
        "ex:chairs a owl:InverseFunctionalProperty .",
        ["noor chairs board"],
        "ivo chairs board",
    ),
    "sub-property against its functional parent": (
        ONE_HOME + "ex:rents rdfs:subPropertyOf ex:home .",
        ["noor home porto"],
        "noor rents graz",
    ),
    "functional parent against its sub-property": (
        ONE_HOME + "ex:rents rdfs:subPropertyOf ex:home .",
        ["noor rents porto"],
        "noor home graz",
    ),
    "two sub-properties of a functional one": (
        ONE_HOME + "ex:rents rdfs:subPropertyOf ex:home . ex:squats rdfs:subPropertyOf ex:home .",
        ["noor squats porto"],
        "noor rents graz",
    ),
    "equivalent of a functional property": (
        ONE_HOME + "ex:abode owl:equivalentProperty ex:home .",
        ["noor home porto"],
        "noor abode graz",
    ),
    "inverse of a functional property": (
        ONE_HOME + "ex:houses owl:inverseOf ex:home .",
        ["noor home porto"],
        "graz houses noor",
    ),
    "symmetric and functional": (
        "ex:spouse a owl:FunctionalProperty, owl:SymmetricProperty .",
        ["noor spouse ivo"],
        "lena spouse ivo",
    ),
    "stated alias": (ONE_HOME, ["kati home porto", "kati sameAs kat"], "kat home graz"),
}

# name: (axioms, premises, newcomer). These supersede nothing, so the newcomer is held.
CLASHES = {
    "disjoint classes": (CAT_OR_DOG, ["tom a Cat"], "tom a Dog"),
    "disjoint classes, the other way": (CAT_OR_DOG, ["tom a Dog"], "tom a Cat"),
    "AllDisjointClasses": (
        "[] a owl:AllDisjointClasses ; owl:members (ex:Cat ex:Dog ex:Bird) .",
        ["tom a Cat"],
        "tom a Bird",
    ),
    "complement": (
        "ex:Cat rdfs:subClassOf [ owl:complementOf ex:Dog ] .",
        ["tom a Cat"],
        "tom a Dog",
    ),
    "Nothing": ("ex:Unicorn rdfs:subClassOf owl:Nothing .", [], "tom a Unicorn"),
    "disjoint properties": (
        "ex:loves owl:propertyDisjointWith ex:hates .",
        ["noor loves kale"],
        "noor hates kale",
    ),
    "AllDisjointProperties": (
        "[] a owl:AllDisjointProperties ; owl:members (ex:loves ex:hates ex:ignores) .",
        ["noor loves kale"],
        "noor ignores kale",
    ),
    "asymmetric": ("ex:parent a owl:AsymmetricProperty .", ["mila parent ivo"], "ivo parent mila"),
    "asymmetric with itself": ("ex:parent a owl:AsymmetricProperty .", [], "ivo parent ivo"),
    "irreflexive": ("ex:parent a owl:IrreflexiveProperty .", [], "ivo parent ivo"),
    "at most none": (
        restricted("Hermit", "owl:onProperty ex:knows ; owl:maxCardinality 0"),
        ["ivo a Hermit"],
        "ivo knows noor",
    ),
    "at most one": (
        restricted("Tenant", "owl:onProperty ex:keeps ; owl:maxCardinality 1"),
        ["noor a Tenant", "noor keeps tom"],
        "noor keeps rex",
    ),
    "at most one, with the class said last": (
        restricted("Tenant", "owl:onProperty ex:keeps ; owl:maxCardinality 1"),
        ["noor keeps tom", "noor keeps rex"],
        "noor a Tenant",
    ),
    "at most none of a class": (
        ONE_CAT.replace("Cardinality 1", "Cardinality 0"),
        ["noor a Tenant", "tom a Cat"],
        "noor keeps tom",
    ),
    "at most one of a class": (
        ONE_CAT,
        ["noor a Tenant", "noor keeps tom", "tom a Cat", "noor keeps felix"],
        "felix a Cat",
    ),
    "differentFrom against a key": (
        PASSPORT_KEY,
        [*SAME_PASSPORT, "kati differentFrom kat"],
        "kat passport p1",
    ),
    "differentFrom against a merging property": (
        "ex:mother a owl:FunctionalProperty ; doxa:merges true .",
        ["kati differentFrom kat", "mila mother kati"],
        "mila mother kat",
    ),
    "subclasses of disjoint classes": (
        CAT_OR_DOG + "ex:Tabby rdfs:subClassOf ex:Cat . ex:Beagle rdfs:subClassOf ex:Dog .",
        ["tom a Tabby"],
        "tom a Beagle",
    ),
    "a domain that implies a disjoint class": (
        CAT_OR_DOG + "ex:barksAt rdfs:domain ex:Dog .",
        ["tom a Cat"],
        "tom barksAt ivo",
    ),
    "a range that implies a disjoint class": (
        CAT_OR_DOG + "ex:walks rdfs:range ex:Dog .",
        ["tom a Cat"],
        "ivo walks tom",
    ),
    "allValuesFrom that implies a disjoint class": (
        VEGAN + "ex:Plant owl:disjointWith ex:Fish .",
        ["noor a Vegan", "cod a Fish"],
        "noor eats cod",
    ),
    "an enumeration that implies a disjoint class": (
        CAT_OR_DOG + "[ owl:oneOf (ex:tom ex:felix) ] rdfs:subClassOf ex:Cat .",
        [],
        "tom a Dog",
    ),
    "a cycle in a transitive, irreflexive property": (
        "ex:above a owl:TransitiveProperty, owl:IrreflexiveProperty .",
        ["amara above noor", "noor above ivo"],
        "ivo above amara",
    ),
    "an inverse that meets a disjoint property": (
        "ex:parent owl:inverseOf ex:child ; owl:propertyDisjointWith ex:spouse .",
        ["ivo spouse noor"],
        "noor child ivo",
    ),
    "a chain into a functional property": (
        ONE_HOME + "ex:home owl:propertyChainAxiom (ex:lodgesWith ex:hosts) .",
        ["noor home porto", "ivo hosts graz"],
        "noor lodgesWith ivo",
    ),
    "hasValue into a functional property": (
        ONE_HOME + restricted("Local", "owl:onProperty ex:home ; owl:hasValue ex:porto"),
        ["noor home graz"],
        "noor a Local",
    ),
    "a key that joins members of disjoint classes": (
        PASSPORT_KEY + CAT_OR_DOG,
        [*SAME_PASSPORT, "kati a Cat", "kat a Dog"],
        "kat passport p1",
    ),
}

# Claims that come close to a clash and are none.
NEAR_MISSES = {
    "disjoint classes, two members": (CAT_OR_DOG, ["tom a Cat"], "rex a Dog"),
    "a functional property, two subjects": (ONE_HOME, ["noor home porto"], "ivo home porto"),
    "the parent of a functional property": (
        ONE_HOME + "ex:home rdfs:subPropertyOf ex:visits .",
        ["noor home porto"],
        "noor visits graz",
    ),
    "disjoint properties, two values": (
        "ex:loves owl:propertyDisjointWith ex:hates .",
        ["noor loves kale"],
        "noor hates cod",
    ),
    "an irreflexive property, both ways": (
        "ex:knows a owl:IrreflexiveProperty .",
        ["noor knows ivo"],
        "ivo knows noor",
    ),
    "a second value outside the counted class": (
        ONE_CAT,
        ["noor a Tenant", "noor keeps tom", "tom a Cat"],
        "noor keeps rex",
    ),
    "a second value outside the restricted class": (
        ONE_CAT,
        ["ivo keeps tom", "tom a Cat", "felix a Cat"],
        "ivo keeps felix",
    ),
}


def each(table):
    return pytest.mark.parametrize(
        ("axioms", "premises", "newcomer"), table.values(), ids=list(table)
    )


@pytest.fixture
def given(memory, write):
    """Loads Turtle that must be free of conflicts and wholly enforced."""

    def load(turtle):
        report = memory.load(write("ontology.ttl", turtle))
        assert not report.conflicts
        assert not report.rejected
        assert not report.not_enforced

    return load


def waiting(memory):
    return {fact.triple: fact.status for fact in memory.pending()}


@each(RIVALS | CLASHES)
def test_a_clash_is_a_contradiction_with_a_proof(memory, given, axioms, premises, newcomer):
    given(axioms)
    tell(memory, premises)

    check = memory.check(*claim(newcomer))

    assert check.verdict == "contradiction"
    assert check.veto
    assert triples(check.facts) == set(map(triple, premises))
    assert check.axioms
    assert all(axiom.text for axiom in check.axioms)


@each(RIVALS | CLASHES)
def test_a_rejected_clash_raises_and_stores_nothing(memory, given, axioms, premises, newcomer):
    given(axioms)
    tell(memory, premises)
    before = triples(memory.facts())

    with pytest.raises(doxa.ContradictionError):
        tell(memory, [newcomer], on_conflict="reject")

    assert triples(memory.facts()) == before
    assert not memory.pending()


@each(RIVALS)
def test_a_later_rival_supersedes(memory, given, axioms, premises, newcomer):
    given(axioms)
    tell(memory, premises, since="2020")

    [admission] = tell(memory, [newcomer], since="2024")

    assert admission.outcome == "superseded"
    assert triple(premises[0]) in triples(admission.superseded)
    assert believes(memory, newcomer)
    assert not believes(memory, premises[0])
    assert believes(memory, premises[0], at="2022")
    assert memory.audit().ok


@each(CLASHES)
def test_any_other_clash_holds_the_claim_said_last(memory, given, axioms, premises, newcomer):
    given(axioms)
    tell(memory, premises)

    [admission] = tell(memory, [newcomer])

    assert admission.outcome == "held"
    assert not admission.superseded
    assert waiting(memory) == {triple(newcomer): "held"}
    assert not believes(memory, newcomer)
    assert all(believes(memory, premise) for premise in premises)
    assert memory.audit().ok


@each({name: row for name, row in CLASHES.items() if row[1]})
def test_a_held_claim_is_believed_once_the_clash_is_gone(memory, given, axioms, premises, newcomer):
    given(axioms)
    first, *_ = tell(memory, [*premises, newcomer])

    memory.retract(first.claim.id)

    assert believes(memory, newcomer)
    assert not memory.pending()


@each(NEAR_MISSES)
def test_a_near_miss_is_unknown_and_then_accepted(memory, given, axioms, premises, newcomer):
    given(axioms)
    tell(memory, premises)

    [admission] = tell(memory, [newcomer])

    assert admission.check.verdict == "unknown"
    assert admission.outcome == "accepted"
    assert all(believes(memory, statement) for statement in [*premises, newcomer])


def test_a_contradiction_prints_its_facts_and_axioms(memory, given):
    given(CAT_OR_DOG + 'ex:walks rdfs:range ex:Dog ; rdfs:label "walks" .')
    memory.remember("Ivo", "ex:walks", "Tom")

    check = memory.check("Tom", "rdf:type", "ex:Cat")

    assert triples(check.axioms) == {
        (EX.walks, RDFS.range, EX.Dog),
        (EX.Cat, OWL.disjointWith, EX.Dog),
    }
    assert "Tom" in check.explanation
    assert "Ivo walks Tom" in str(check.proof)
    assert all(axiom.text in str(check.proof) for axiom in check.axioms)


def test_a_clash_through_a_sub_property_cites_both_axioms(memory, given):
    given(ONE_HOME + "ex:rents rdfs:subPropertyOf ex:home .")
    tell(memory, ["noor home porto"])

    assert triples(memory.check(*claim("noor rents graz")).axioms) == {
        (EX.home, RDF.type, OWL.FunctionalProperty),
        (EX.rents, RDFS.subPropertyOf, EX.home),
    }


def test_two_names_of_one_value_are_not_rivals(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2020")
    memory.remember("Noor", "livesIn", "Oporto", since="2024")

    memory.alias("Porto", "Oporto")

    assert memory.check("Noor", "livesIn", "Porto").verdict == "consistent"
    assert memory.check("Noor", "livesIn", "Oporto").verdict == "consistent"


@pytest.mark.parametrize("members", ["owl:members", "owl:distinctMembers"])
def test_members_of_all_different_cannot_be_merged(memory, given, members):
    given(PASSPORT_KEY + f"[] a owl:AllDifferent ; {members} (ex:kati ex:ivo ex:kat) .")
    tell(memory, SAME_PASSPORT)

    assert verdict(memory, "kat passport p1") == "contradiction"
    assert verdict(memory, "kat sameAs kati") == "contradiction"


def test_a_negative_assertion_contradicts_the_fact_and_whatever_entails_it(memory, given):
    given("""
        ex:mother rdfs:subPropertyOf ex:parent .
        [] a owl:NegativePropertyAssertion ; owl:sourceIndividual ex:mila ;
            owl:assertionProperty ex:parent ; owl:targetIndividual ex:lena .
    """)

    assert verdict(memory, "mila parent lena", negated=True) == "consistent"
    assert verdict(memory, "mila parent lena") == "contradiction"
    assert verdict(memory, "mila mother lena") == "contradiction"
    assert verdict(memory, "mila parent noor") == "unknown"


def test_a_negative_assertion_can_name_a_literal(memory, given):
    given("""
        ex:floor a owl:DatatypeProperty .
        [] a owl:NegativePropertyAssertion ; owl:sourceIndividual ex:office ;
            owl:assertionProperty ex:floor ; owl:targetValue 13 .
    """)

    assert memory.check(EX.office, "ex:floor", 13).verdict == "contradiction"
    assert memory.check(EX.office, "ex:floor", 12).verdict == "unknown"


def test_denying_an_entailed_fact_is_a_contradiction(memory, given):
    given("ex:Cat rdfs:subClassOf ex:Animal .")
    tell(memory, ["tom a Cat"])

    assert verdict(memory, "tom a Animal", negated=True) == "contradiction"


def test_denying_what_would_clash_is_consistent(memory, given):
    given(CAT_OR_DOG)
    tell(memory, ["tom a Cat"])

    assert verdict(memory, "tom a Dog", negated=True) == "consistent"


@pytest.mark.parametrize(
    ("datatype", "inside", "outside"),
    [
        ("integer", 3, "three"),
        ("integer", 3, 3.5),
        ("nonNegativeInteger", 0, -1),
        ("byte", 127, 128),
        ("decimal", 3, True),
        ("boolean", True, "perhaps"),
        ("string", "3", 3),
        ("date", date(2020, 5, 1), 3.5),
    ],
)
def test_a_value_outside_a_datatype_range_is_held(memory, given, datatype, inside, outside):
    given(f"ex:reading a owl:DatatypeProperty ; rdfs:range xsd:{datatype} .")

    good = memory.remember("Meter", "ex:reading", inside)
    bad = memory.remember("Meter", "ex:reading", outside)

    assert good.outcome == "accepted"
    assert (bad.check.verdict, bad.outcome) == ("contradiction", "held")
    assert (EX.reading, RDFS.range, XSD[datatype]) in triples(bad.check.axioms)
    assert values(memory.facts("Meter", "ex:reading")) == {inside}


def test_a_datatype_range_reaches_sub_properties(memory, given):
    given("""
        ex:count a owl:DatatypeProperty ; rdfs:range xsd:nonNegativeInteger .
        ex:legs a owl:DatatypeProperty ; rdfs:subPropertyOf ex:count .
    """)

    assert memory.check("Tom", "ex:legs", -4).verdict == "contradiction"


def test_a_value_outside_the_range_does_not_retire_a_good_one(memory):
    memory.remember("Quillfern Labs", "employeeCount", 40, since="2020")
    memory.remember("Quillfern Labs", "employeeCount", -1, since="2024")

    assert values(memory.facts("Quillfern Labs", "employeeCount")) == {40}


BIRTHDAY = date(1990, 4, 12)


def year(number):
    return Literal(str(number), datatype=XSD.gYear)


@pytest.mark.parametrize(("first", "second"), list(permutations([BIRTHDAY, year(1990)])))
def test_a_year_and_a_date_within_it_do_not_clash(memory, first, second):
    memory.remember("Noor", "birthDate", first)

    admission = memory.remember("Noor", "birthDate", second)

    assert not admission.check.veto
    assert not admission.superseded
    assert not memory.pending()
    assert memory.check("Noor", "birthDate", BIRTHDAY).verdict == "consistent"


@pytest.mark.parametrize(
    ("known", "asked", "expected"),
    [
        (BIRTHDAY, year(1990), "consistent"),
        (year(1990), BIRTHDAY, "unknown"),
        (BIRTHDAY, year(1991), "contradiction"),
        (year(1991), BIRTHDAY, "contradiction"),
        (BIRTHDAY, date(1990, 4, 13), "contradiction"),
    ],
)
def test_dates_are_judged_by_their_precision(memory, known, asked, expected):
    memory.remember("Noor", "birthDate", known)

    assert memory.check("Noor", "birthDate", asked).verdict == expected


def test_a_timeless_relation_contradicts_at_any_time(memory, given):
    given("ex:mother a owl:FunctionalProperty ; doxa:timeless true .")
    tell(memory, ["mila mother noor"], since="2020")

    assert believes(memory, "mila mother noor", at="1900")
    assert verdict(memory, "mila mother lena", at="1900") == "contradiction"


def test_disjoint_classes_clash_only_while_both_hold(memory, given):
    given("ex:Pupil owl:disjointWith ex:Teacher .")
    tell(memory, ["noor a Pupil"], since="2000", until="2010")
    assert verdict(memory, "noor a Teacher", at="2009") == "contradiction"

    [admission] = tell(memory, ["noor a Teacher"], since="2010")

    assert admission.outcome == "accepted"
    assert believes(memory, "noor a Pupil", at="2009")
    assert believes(memory, "noor a Teacher", at="2010")


MEAL = ["noor a Vegan", "noor eats cod", "cod a Fish"]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
@pytest.mark.parametrize(
    ("sources", "said", "expected"),
    [
        (["agent", "user", "system"], ["2021", "2022", "2023"], {"noor a Vegan": "held"}),
        (["user", "user", "user"], ["2021", "2023", "2022"], {"noor eats cod": "held"}),
        (["agent", "user", "agent"], ["2021", "2023", "2022"], {"cod a Fish": "held"}),
        (
            ["agent", "agent", "user"],
            ["2022", "2022", "2023"],
            {"noor a Vegan": "disputed", "noor eats cod": "disputed"},
        ),
    ],
    ids=["the weakest", "the last said", "the last said of the weakest", "a tie"],
)
def test_the_same_premise_gives_way_in_any_order(memory, given, order, sources, said, expected):
    given(VEGAN + "ex:Plant owl:disjointWith ex:Fish .")

    for i in order:
        tell(memory, [MEAL[i]], since="2020", source=sources[i], said_at=said[i])

    assert waiting(memory) == {triple(loser): status for loser, status in expected.items()}
    assert {statement for statement in MEAL if not believes(memory, statement)} == set(expected)


def test_an_entailment_is_only_as_strong_as_its_weakest_premise(memory, given):
    given(CAT_OR_DOG + restricted("Kennel", "owl:onProperty ex:keeps ; owl:allValuesFrom ex:Dog"))
    tell(memory, ["yard a Kennel"], source="user")
    tell(memory, ["yard keeps tom"], source="agent")
    assert believes(memory, "tom a Dog")

    tell(memory, ["tom a Cat"], source="system")

    assert believes(memory, "tom a Cat")
    assert not believes(memory, "tom a Dog")
    assert waiting(memory) == {triple("yard keeps tom"): "held"}


def test_a_held_claim_entails_nothing(memory, given):
    given(CAT_OR_DOG + "ex:Dog rdfs:subClassOf ex:Barker .")
    tell(memory, ["tom a Cat", "tom a Dog"])

    assert verdict(memory, "tom a Barker") == "unknown"


def test_a_change_of_trust_changes_which_premise_is_held(memory, given):
    given(CAT_OR_DOG)
    tell(memory, ["tom a Cat"], source="agent")
    tell(memory, ["tom a Dog"], source="vet")
    assert waiting(memory) == {triple("tom a Dog"): "held"}

    memory.trust("vet", 0.9)

    assert waiting(memory) == {triple("tom a Cat"): "held"}


def test_an_axiom_loaded_later_holds_a_claim_that_was_believed(memory, write):
    memory.load(write("classes.ttl", "ex:Cat a owl:Class . ex:Dog a owl:Class ."))
    tell(memory, ["tom a Cat", "tom a Dog"])

    memory.load(write("disjoint.ttl", CAT_OR_DOG))

    assert believes(memory, "tom a Cat")
    assert waiting(memory) == {triple("tom a Dog"): "held"}


def test_every_clash_in_a_file_is_reported_and_disputed(memory, write):
    facts = "ex:tom a ex:Cat, ex:Dog . ex:noor ex:home ex:porto, ex:graz . ex:rex a ex:Dog ."
    clashing = ["tom a Cat", "tom a Dog", "noor home porto", "noor home graz"]

    report = memory.load(write("mixed.ttl", CAT_OR_DOG + ONE_HOME + facts))

    reported = " ".join(f"{conflict.place} {conflict.reason}" for conflict in report.conflicts)
    assert "tom" in reported
    assert "noor" in reported
    assert waiting(memory) == {triple(statement): "disputed" for statement in clashing}
    assert all(verdict(memory, statement) == "unknown" for statement in clashing)
    assert believes(memory, "rex a Dog")


def test_axioms_that_clash_without_any_fact_are_reported(memory, write):
    turtle = CAT_OR_DOG + "[ owl:oneOf (ex:tom) ] rdfs:subClassOf ex:Cat, ex:Dog ."

    assert memory.load(write("impossible.ttl", turtle)).conflicts
