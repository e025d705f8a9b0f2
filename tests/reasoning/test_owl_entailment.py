"""What follows from facts under an OWL ontology, for how long, and with what proof."""

from datetime import UTC, datetime

import pytest
from rdflib import RDFS

import doxa
from owl_shorthand import EX, believes, claim, tell, triple, triples, values, verdict

CAT_OWNER = """[ a owl:Restriction ; owl:onProperty ex:keeps ; owl:someValuesFrom ex:Cat ]
    rdfs:subClassOf ex:CatOwner ."""
VEGAN = """ex:Vegan rdfs:subClassOf
    [ a owl:Restriction ; owl:onProperty ex:eats ; owl:allValuesFrom ex:Plant ] ."""
LOCAL = """ex:Local owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty ex:home ; owl:hasValue ex:porto ] ."""
MOTHER = "ex:Mother owl:equivalentClass [ owl:intersectionOf (ex:Woman ex:Parent) ] ."
PET = "[ owl:unionOf (ex:Cat ex:Dog) ] rdfs:subClassOf ex:Pet ."
AUNT = "ex:aunt owl:propertyChainAxiom (ex:parent ex:sister) ."
KEY = "ex:Citizen owl:hasKey (ex:passport ex:country) ."
MERGING_MOTHER = "ex:mother a owl:FunctionalProperty ; doxa:merges true ."

# name: (axioms, premises, conclusion). The conclusion needs every one of the premises.
ENTAILMENTS = {
    "sub-property": (
        "ex:mother rdfs:subPropertyOf ex:parent .",
        ["mila mother noor"],
        "mila parent noor",
    ),
    "sub-property of a sub-property": (
        "ex:mother rdfs:subPropertyOf ex:parent . ex:parent rdfs:subPropertyOf ex:kin .",
        ["mila mother noor"],
        "mila kin noor",
    ),
    "equivalent property, left to right": (
        "ex:boss owl:equivalentProperty ex:manager .",
        ["noor boss amara"],
        "noor manager amara",
    ),
    "equivalent property, right to left": (
        "ex:boss owl:equivalentProperty ex:manager .",
        ["noor manager amara"],
        "noor boss amara",
    ),
    "inverse, left to right": (
        "ex:parent owl:inverseOf ex:child .",
        ["mila parent noor"],
        "noor child mila",
    ),
    "inverse, right to left": (
        "ex:parent owl:inverseOf ex:child .",
        ["noor child mila"],
        "mila parent noor",
    ),
    "unnamed inverse": (
        "ex:mother rdfs:subPropertyOf [ owl:inverseOf ex:child ] .",
        ["mila mother noor"],
        "noor child mila",
    ),
    "symmetric": ("ex:knows a owl:SymmetricProperty .", ["noor knows ivo"], "ivo knows noor"),
    "transitive": (
        "ex:within a owl:TransitiveProperty .",
        ["desk within office", "office within porto", "porto within portugal"],
        "desk within portugal",
    ),
    "transitive round a cycle": (
        "ex:reaches a owl:TransitiveProperty .",
        ["porto reaches graz", "graz reaches porto"],
        "porto reaches porto",
    ),
    "chain": (AUNT, ["mila parent ivo", "ivo sister petra"], "mila aunt petra"),
    "chain of three": (
        "ex:cousin owl:propertyChainAxiom (ex:parent ex:sister ex:child) .",
        ["mila parent ivo", "ivo sister petra", "petra child sam"],
        "mila cousin sam",
    ),
    "chain that feeds itself": (
        "ex:member owl:propertyChainAxiom (ex:member ex:unitOf) .",
        ["noor member team", "team unitOf lab", "lab unitOf firm"],
        "noor member firm",
    ),
    "domain": ("ex:teaches rdfs:domain ex:Teacher .", ["noor teaches mila"], "noor a Teacher"),
    "range": ("ex:teaches rdfs:range ex:Pupil .", ["noor teaches mila"], "mila a Pupil"),
    "subclass": (
        "ex:Cat rdfs:subClassOf ex:Mammal . ex:Mammal rdfs:subClassOf ex:Animal .",
        ["tom a Cat"],
        "tom a Animal",
    ),
    "cycle of subclasses": (
        "ex:Cat rdfs:subClassOf ex:Feline . ex:Feline rdfs:subClassOf ex:Cat .",
        ["tom a Feline"],
        "tom a Cat",
    ),
    "equivalent class": ("ex:Cat owl:equivalentClass ex:Feline .", ["tom a Feline"], "tom a Cat"),
    "into an intersection": (MOTHER, ["noor a Woman", "noor a Parent"], "noor a Mother"),
    "out of an intersection": (MOTHER, ["noor a Mother"], "noor a Parent"),
    "union": (PET, ["rex a Dog"], "rex a Pet"),
    "hasValue gives the value": (LOCAL, ["noor a Local"], "noor home porto"),
    "hasValue gives the class": (LOCAL, ["noor home porto"], "noor a Local"),
    "someValuesFrom": (CAT_OWNER, ["noor keeps tom", "tom a Cat"], "noor a CatOwner"),
    "someValuesFrom anything": (
        CAT_OWNER.replace("ex:Cat ]", "owl:Thing ]"),
        ["noor keeps tom"],
        "noor a CatOwner",
    ),
    "allValuesFrom": (VEGAN, ["noor a Vegan", "noor eats kale"], "kale a Plant"),
    "several axioms in a row": (
        CAT_OWNER + "ex:keptBy owl:inverseOf ex:keeps . ex:purrsAt rdfs:domain ex:Cat .",
        ["tom keptBy noor", "tom purrsAt ivo"],
        "noor a CatOwner",
    ),
}

IDENTITIES = {
    "sameAs is symmetric": ("", ["kati sameAs katharina"], "katharina sameAs kati"),
    "sameAs is transitive": ("", ["kati sameAs kat", "kat sameAs kit"], "kati sameAs kit"),
    "sameAs replaces a subject": ("", ["kati knows ivo", "kati sameAs kat"], "kat knows ivo"),
    "sameAs replaces a value": ("", ["ivo knows kati", "kati sameAs kat"], "ivo knows kat"),
    "sameAs joins a chain": (
        AUNT,
        ["mila parent ivo", "ivan sister petra", "ivo sameAs ivan"],
        "mila aunt petra",
    ),
    "key": (
        KEY,
        [
            *("kati a Citizen", "kati passport p1", "kati country austria"),
            *("kat a Citizen", "kat passport p1", "kat country austria"),
        ],
        "kati sameAs kat",
    ),
    "merging functional property": (
        MERGING_MOTHER,
        ["mila mother kati", "mila mother kat"],
        "kati sameAs kat",
    ),
    "merging inverse-functional property": (
        "ex:inbox a owl:InverseFunctionalProperty ; doxa:merges true .",
        ["kati inbox box1", "kat inbox box1", "kati knows ivo"],
        "kat knows ivo",
    ),
}

# Conclusions that look as if they might follow, and do not.
NON_ENTAILMENTS = {
    "a super-property does not give its sub-property": (
        "ex:mother rdfs:subPropertyOf ex:parent .",
        ["mila parent noor"],
        "mila mother noor",
    ),
    "a superclass does not give its subclass": (
        "ex:Cat rdfs:subClassOf ex:Animal .",
        ["tom a Animal"],
        "tom a Cat",
    ),
    "a sub-property does not inherit symmetry": (
        "ex:knows a owl:SymmetricProperty . ex:admires rdfs:subPropertyOf ex:knows .",
        ["noor admires ivo"],
        "ivo admires noor",
    ),
    "a sub-property does not inherit transitivity": (
        "ex:ancestor a owl:TransitiveProperty . ex:parent rdfs:subPropertyOf ex:ancestor .",
        ["mila parent noor", "noor parent amara"],
        "mila parent amara",
    ),
    "a chain has a direction": (AUNT, ["mila sister ivo", "ivo parent petra"], "mila aunt petra"),
    "a union does not pick a member": (PET, ["rex a Pet"], "rex a Dog"),
    "allValuesFrom does not give the class": (
        VEGAN,
        ["noor eats kale", "kale a Plant"],
        "noor a Vegan",
    ),
    "half a key joins nothing": (
        KEY,
        [
            *("kati a Citizen", "kati passport p1", "kati country austria", "kati knows ivo"),
            *("kat a Citizen", "kat passport p1", "kat country croatia"),
        ],
        "kat knows ivo",
    ),
}


def each(table):
    return pytest.mark.parametrize(
        ("axioms", "premises", "conclusion"), table.values(), ids=list(table)
    )


@pytest.fixture
def given(memory, write):
    """Loads Turtle that must be free of conflicts and wholly enforced."""

    def load(turtle, name="ontology.ttl"):
        report = memory.load(write(name, "ex:knows a owl:ObjectProperty .\n" + turtle))
        assert not report.conflicts
        assert not report.rejected
        assert not report.not_enforced

    return load


@each(ENTAILMENTS | IDENTITIES)
def test_a_conclusion_follows_from_its_premises(memory, given, axioms, premises, conclusion):
    given(axioms)
    tell(memory, premises)

    assert believes(memory, conclusion)
    assert triples(memory.check(*claim(conclusion)).facts) == set(map(triple, premises))
    assert memory.audit().ok


@each(ENTAILMENTS)
def test_axioms_apply_to_facts_that_came_first(memory, given, axioms, premises, conclusion):
    given("", name="prefixes.ttl")
    tell(memory, premises)
    assert not believes(memory, conclusion)

    given(axioms)

    assert believes(memory, conclusion)


@each(ENTAILMENTS | IDENTITIES)
def test_a_conclusion_goes_with_any_premise(memory, given, axioms, premises, conclusion):
    given(axioms)
    admissions = tell(memory, premises)

    for premise, admission in zip(premises, admissions, strict=True):
        memory.retract(admission.claim.id)
        assert not believes(memory, conclusion), f"still believed without {premise}"
        memory.remember(*claim(premise))
        assert believes(memory, conclusion), f"not believed again with {premise}"


@each(ENTAILMENTS)
def test_a_conclusion_holds_while_all_premises_do(memory, given, axioms, premises, conclusion):
    given(axioms)
    tell(memory, premises[:1], since="2022", until="2024")
    tell(memory, premises[1:], since="2020")

    assert not believes(memory, conclusion, at="2021-12-31")
    assert believes(memory, conclusion, at="2022-01-01")
    assert believes(memory, conclusion, at="2023-12-31")
    assert not believes(memory, conclusion, at="2024-01-01")


@each(NON_ENTAILMENTS)
def test_what_does_not_follow_is_unknown(memory, given, axioms, premises, conclusion):
    given(axioms)
    tell(memory, premises)

    assert verdict(memory, conclusion) == "unknown"
    assert not believes(memory, conclusion)


def test_an_enumeration_types_its_members_without_any_fact(memory, given):
    given("[ owl:oneOf (ex:saturday ex:sunday) ] rdfs:subClassOf ex:DayOff .")

    assert believes(memory, "sunday a DayOff")
    assert verdict(memory, "monday a DayOff") == "unknown"


def test_an_entailed_fact_spans_the_overlap_of_its_premises(memory, given):
    given(AUNT)
    tell(memory, ["mila parent ivo"], since="2018", until="2023")
    tell(memory, ["ivo sister petra"], since="2020", until="2025")

    [fact] = memory.facts(*claim("mila aunt petra"), at="2021")

    assert fact.since == datetime(2020, 1, 1, tzinfo=UTC)
    assert fact.until == datetime(2023, 1, 1, tzinfo=UTC)


def test_premises_that_never_overlap_entail_nothing(memory, given):
    given(AUNT)
    tell(memory, ["mila parent ivo"], since="2018", until="2020")
    tell(memory, ["ivo sister petra"], since="2020")

    assert not any(believes(memory, "mila aunt petra", at=at) for at in ["2019", "2020", "2021"])


def test_a_conclusion_starts_when_the_clock_reaches_its_premise(memory, given, clock):
    given(PET)
    tell(memory, ["rex a Dog"], since="2026-01-02")
    assert not believes(memory, "rex a Pet")

    clock.advance(days=1)

    assert believes(memory, "rex a Pet")


def test_a_conclusion_ends_when_its_premise_is_superseded(memory, given):
    given(LOCAL + "ex:home a owl:FunctionalProperty .")
    tell(memory, ["noor home porto"], since="2020")
    tell(memory, ["noor home graz"], since="2024")

    assert believes(memory, "noor a Local", at="2022")
    assert not believes(memory, "noor a Local")


def test_a_conclusion_follows_the_trust_in_its_premise(memory, given):
    given(PET)
    tell(memory, ["rex a Dog"], source="crm")
    assert believes(memory, "rex a Pet")

    memory.trust("crm", 0.1)
    assert not believes(memory, "rex a Pet")

    memory.trust("crm", 0.8)
    assert believes(memory, "rex a Pet")


def test_a_conclusion_with_two_proofs_outlives_one(memory, given):
    given("ex:within a owl:TransitiveProperty .")
    by_office, _ = tell(memory, ["desk within office", "office within porto"])
    by_campus, _ = tell(memory, ["desk within campus", "campus within porto"])

    memory.retract(by_office.claim.id)
    assert believes(memory, "desk within porto")

    memory.retract(by_campus.claim.id)
    assert not believes(memory, "desk within porto")


def test_conclusions_in_a_cycle_do_not_keep_each_other_alive(memory, given):
    given("ex:near a owl:SymmetricProperty, owl:TransitiveProperty .")
    [admission] = tell(memory, ["porto near braga"])
    assert believes(memory, "braga near braga")

    memory.retract(admission.claim.id)

    assert not memory.facts(relation="ex:near")


def test_retracting_an_entailed_fact_raises_and_names_its_premises(memory, given):
    given(AUNT)
    premises = tell(memory, ["mila parent ivo", "ivo sister petra"])
    [entailed] = memory.facts(*claim("mila aunt petra"))

    with pytest.raises(doxa.InputError) as raised:
        memory.retract(entailed.id)

    assert all(str(premise.fact.id) in str(raised.value) for premise in premises)
    assert believes(memory, "mila aunt petra")


def test_a_proof_cites_only_the_axioms_that_it_uses(memory, given):
    given("ex:Cat rdfs:subClassOf ex:Mammal, ex:Hunter . ex:Mammal rdfs:subClassOf ex:Animal .")
    memory.remember("Tom", "rdf:type", "ex:Cat")

    check = memory.check("Tom", "rdf:type", "ex:Animal")

    assert triples(check.axioms) == {
        (EX.Cat, RDFS.subClassOf, EX.Mammal),
        (EX.Mammal, RDFS.subClassOf, EX.Animal),
    }
    assert all("Mammal" in axiom.text for axiom in check.axioms)


def test_a_proof_prints_as_sentences_with_names_and_labels(memory, given):
    given(AUNT + 'ex:parent rdfs:label "has the parent" . ex:sister rdfs:label "has the sister" .')
    memory.remember("Mila", "ex:parent", "Ivo")
    memory.remember("Ivo", "ex:sister", "Petra")

    check = memory.check("Mila", "ex:aunt", "Petra")
    [entailed] = memory.facts("Mila", "ex:aunt")

    assert "Mila" in check.explanation
    for text in [str(check.proof), str(memory.explain(entailed.id))]:
        assert "Mila has the parent Ivo" in text
        assert "Ivo has the sister Petra" in text


def test_a_merging_property_keeps_both_names_instead_of_superseding(memory, given):
    given(MERGING_MOTHER)
    memory.remember("Mila", "ex:mother", "Kati")
    memory.remember("Kati", "livesIn", "Graz")
    assert not memory.check("Mila", "ex:mother", "Katharina").veto

    admission = memory.remember("Mila", "ex:mother", "Katharina")

    assert not admission.superseded
    assert memory.check("Katharina", "livesIn", "Graz").verdict == "consistent"


def test_a_key_compares_literals_by_value(memory, given):
    given("ex:Member owl:hasKey (ex:number) . ex:number a owl:DatatypeProperty .")
    tell(memory, ["kati a Member", "kat a Member", "ivo a Member"])
    for member, number in [(EX.kati, 7), (EX.kat, 7.0), (EX.ivo, 8)]:
        memory.remember(member, "ex:number", number)

    assert believes(memory, "kati sameAs kat")
    assert not believes(memory, "kati sameAs ivo")


@pytest.mark.parametrize(
    "turtle",
    [
        "ex:mother a owl:FunctionalProperty . ex:mila ex:mother ex:noor, [ ex:knows ex:ivo ] .",
        """ex:inbox a owl:InverseFunctionalProperty .
        ex:noor ex:inbox ex:box1 . [ ex:inbox ex:box1 ; ex:knows ex:ivo ] .""",
    ],
    ids=["functional", "inverse-functional"],
)
def test_a_blank_node_merges_with_the_name_that_it_must_be(memory, given, turtle):
    given(turtle)

    assert believes(memory, "noor knows ivo")


def test_a_blank_node_serves_as_a_premise(memory, given):
    given(CAT_OWNER + "ex:noor ex:keeps [ a ex:Cat ] .")

    assert believes(memory, "noor a CatOwner")


def test_blank_nodes_of_two_files_stay_apart_despite_one_label(memory, given):
    given(CAT_OWNER + "ex:noor ex:keeps _:pet .")
    given("_:pet a ex:Cat .", name="other.ttl")

    assert not believes(memory, "noor a CatOwner")


@pytest.fixture
def places(memory):
    memory.remember("Boston", "locatedIn", "Massachusetts", since="2000")
    memory.remember("Salem", "locatedIn", "Massachusetts", since="2000")
    memory.remember("Massachusetts", "locatedIn", "New England", since="2000")


@pytest.mark.usefixtures("places")
@pytest.mark.parametrize(
    ("known", "asked", "expected"),
    [
        ("Boston", "Massachusetts", "consistent"),
        ("Boston", "New England", "consistent"),
        ("Massachusetts", "Boston", "unknown"),
        ("New England", "Boston", "unknown"),
        ("Boston", "Salem", "contradiction"),
        ("Boston", "Graz", "contradiction"),
    ],
)
def test_a_refining_relation_is_judged_by_grain(memory, known, asked, expected):
    memory.remember("Noor", "livesIn", known)

    assert memory.check("Noor", "livesIn", asked).verdict == expected


@pytest.mark.usefixtures("places")
@pytest.mark.parametrize("order", [("Boston", "Massachusetts"), ("Massachusetts", "Boston")])
def test_two_grains_of_one_answer_do_not_supersede_each_other(memory, order):
    memory.remember("Noor", "livesIn", order[0], since="2020")

    admission = memory.remember("Noor", "livesIn", order[1], since="2022")

    assert not admission.superseded
    assert values(memory.facts("Noor", "livesIn")) >= {"Boston", "Massachusetts"}


@pytest.mark.usefixtures("places")
def test_a_move_to_a_sibling_place_supersedes_and_keeps_the_region(memory):
    memory.remember("Noor", "livesIn", "Boston", since="2020")

    admission = memory.remember("Noor", "livesIn", "Salem", since="2022")

    assert values(admission.superseded) == {"Boston"}
    assert memory.check("Noor", "livesIn", "Massachusetts").verdict == "consistent"


def test_learning_that_one_place_is_in_another_revives_the_finer_answer(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2020")
    memory.remember("Noor", "livesIn", "Portugal", since="2022")
    assert memory.check("Noor", "livesIn", "Porto").reason == "similar_name"

    memory.remember("Porto", "locatedIn", "Portugal", since="2000")

    assert memory.check("Noor", "livesIn", "Porto").verdict == "consistent"


@pytest.mark.parametrize(
    "superclass",
    [
        "[ a owl:Restriction ; owl:onProperty ex:parent ; owl:someValuesFrom ex:Person ]",
        "[ a owl:Restriction ; owl:onProperty ex:parent ; owl:minCardinality 1 ]",
        "[ owl:unionOf (ex:Adult ex:Child) ]",
    ],
    ids=["someValuesFrom", "minCardinality", "union"],
)
def test_an_axiom_outside_the_profile_is_listed_and_the_rest_applies(memory, write, superclass):
    turtle = f"ex:Person rdfs:subClassOf ex:Animal, {superclass} . ex:noor a ex:Person ."

    report = memory.load(write("people.ttl", turtle))

    [skipped] = report.not_enforced
    assert skipped.place
    assert skipped.reason
    assert believes(memory, "noor a Animal")
