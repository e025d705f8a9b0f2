"""The rule tables of OWL 2 RL, and cases like its conformance tests, through load and query."""

import pytest

SOME = "owl:onProperty ex:{} ; owl:someValuesFrom ex:{}".format
ONLY = "owl:onProperty ex:{} ; owl:allValuesFrom ex:{}".format
AT_MOST = "ex:C owl:onProperty ex:p ; owl:max{}Cardinality {}".format
SMALL = (
    "[ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ([xsd:maxInclusive 9]) ]"
)
KEY = "ex:C owl:hasKey (ex:k ex:l) . ex:a a ex:C ; ex:k 1 ; ex:l ex:z ."
DENIAL = "[] owl:sourceIndividual ex:a ; owl:assertionProperty {} ; owl:target{} .".format

# The premise, what follows from it, and what does not.
ENTAILMENTS = {
    "eq-sym": ("ex:a owl:sameAs ex:b .", "ex:b owl:sameAs ex:a", "ex:a owl:differentFrom ex:b"),
    "eq-trans": (
        "ex:a owl:sameAs ex:b . ex:b owl:sameAs ex:c . ex:d owl:sameAs ex:e .",
        "ex:a owl:sameAs ex:c",
        "ex:a owl:sameAs ex:e",
    ),
    "eq-rep": (
        "ex:s ex:p ex:o . ex:s2 owl:sameAs ex:s . ex:p2 owl:sameAs ex:p . ex:o2 owl:sameAs ex:o .",
        "ex:s2 ex:p ex:o . ex:s ex:p2 ex:o . ex:s ex:p ex:o2 . ex:s2 ex:p2 ex:o2",
        "ex:o ex:p ex:s",
    ),
    "eq-rep of an undeclared class": (
        "ex:a a ex:C . ex:D owl:sameAs ex:E . ex:C owl:sameAs ex:D .",
        "ex:a a ex:E . ex:E owl:sameAs ex:C",
        "ex:C a ex:D",
    ),
    "eq-rep in axioms": (
        "ex:C a owl:Class ; owl:sameAs ex:D ; ex:note 'n' ; rdfs:subClassOf ex:E .",
        "ex:D a owl:Class ; ex:note 'n' ; rdfs:subClassOf ex:E ; owl:equivalentClass ex:C",
        "ex:D owl:equivalentProperty ex:C",
    ),
    "same properties": (
        "ex:p a owl:ObjectProperty, owl:TransitiveProperty . ex:q owl:sameAs ex:p ."
        "ex:a ex:q ex:b . ex:b ex:p ex:c .",
        "ex:p owl:equivalentProperty ex:q . ex:a ex:q ex:c",
        "ex:p owl:equivalentClass ex:q",
    ),
    "a class as an individual": (
        "ex:C a owl:Class, ex:Kind ; owl:sameAs ex:D . ex:a ex:likes ex:C ; a ex:C .",
        "ex:D a ex:Kind . ex:a ex:likes ex:D ; a ex:D",
        "ex:a a ex:Kind",
    ),
    "equivalent is not the same": (
        "ex:C a owl:Class ; owl:equivalentClass ex:D ; ex:note 'n' .",
        "ex:D owl:equivalentClass ex:C",
        "{ ex:C owl:sameAs ex:D } UNION { ex:D ex:note 'n' }",
    ),
    "different": ("ex:a owl:differentFrom ex:b .", "ex:b owl:differentFrom ex:a", "ex:a a ?c"),
    "prp-dom, prp-rng": (
        "ex:p rdfs:domain ex:C ; rdfs:range ex:D . ex:a ex:p ex:b .",
        "ex:a a ex:C . ex:b a ex:D",
        "ex:a a ex:D",
    ),
    "prp-fp": (
        "ex:p a owl:FunctionalProperty ; doxa:merges true . ex:a ex:p ex:b, ex:c .",
        "ex:b owl:sameAs ex:c",
        "ex:a owl:sameAs ex:b",
    ),
    "prp-fp of a blank node": (
        "ex:p a owl:FunctionalProperty . ex:a ex:p ex:b, [ ex:q 1 ] .",
        "ex:b ex:q 1",
        "ex:a ex:q 1",
    ),
    "prp-fp of aliases": (
        "ex:p a owl:FunctionalProperty . ex:a ex:p ex:b, ex:c . ex:b owl:sameAs ex:c .",
        "ex:a ex:p ex:b, ex:c",
        "ex:b ex:p ex:c",
    ),
    "prp-ifp": (
        "ex:p a owl:InverseFunctionalProperty ; doxa:merges true . ex:a ex:p 1 . ex:b ex:p 1 .",
        "ex:a owl:sameAs ex:b",
        "ex:a owl:differentFrom ex:b",
    ),
    "prp-symp": ("ex:p a owl:SymmetricProperty . ex:a ex:p ex:b .", "ex:b ex:p ex:a", "?x ex:p ?x"),
    "prp-trp": (
        "ex:p a owl:TransitiveProperty . ex:a ex:p ex:b . ex:b ex:p ex:c .",
        "ex:a ex:p ex:c",
        "ex:c ex:p ex:a",
    ),
    "prp-spo1, scm-spo": (
        "ex:p rdfs:subPropertyOf ex:q . ex:q rdfs:subPropertyOf ex:r . ex:a ex:p 'x' .",
        "ex:a ex:r 'x' . ex:p rdfs:subPropertyOf ex:r",
        "ex:r rdfs:subPropertyOf ex:p",
    ),
    "prp-spo2": (
        "ex:r owl:propertyChainAxiom (ex:p [owl:inverseOf ex:q]) . ex:a ex:p ex:b ."
        " ex:c ex:q ex:b .",
        "ex:a ex:r ex:c",
        "ex:c ex:r ex:a",
    ),
    "a chain of one property": (
        "ex:p owl:propertyChainAxiom (ex:p ex:p) . ex:q owl:propertyChainAxiom (ex:q ex:p) .",
        "ex:p a owl:TransitiveProperty",
        "ex:q a owl:TransitiveProperty",
    ),
    "prp-eqp, scm-eqp1": (
        "ex:p owl:equivalentProperty ex:q . ex:a ex:p ex:b . ex:c ex:q ex:d .",
        "ex:a ex:q ex:b . ex:c ex:p ex:d . ex:p rdfs:subPropertyOf ex:q ."
        " ex:q rdfs:subPropertyOf ex:p",
        "ex:p owl:sameAs ex:q",
    ),
    "scm-eqp2": (
        "ex:p rdfs:subPropertyOf ex:q, ex:r . ex:q rdfs:subPropertyOf ex:p .",
        "ex:p owl:equivalentProperty ex:q",
        "ex:p owl:equivalentProperty ex:r",
    ),
    "prp-inv": (
        "ex:p owl:inverseOf ex:q . ex:a ex:p ex:b . ex:c ex:q ex:d .",
        "ex:b ex:q ex:a . ex:d ex:p ex:c . ex:q owl:inverseOf ex:p",
        "ex:a ex:q ex:b",
    ),
    "prp-key": (
        KEY
        + "ex:b a ex:C ; ex:k 1.0 ; ex:l ex:z . ex:c ex:k 1 ; ex:l ex:z . ex:d a ex:C ; ex:k 1 .",
        "ex:a owl:sameAs ex:b",
        "ex:a owl:sameAs ?x FILTER (?x != ex:b)",
    ),
    "a key of everything": (
        "owl:Thing owl:hasKey (ex:k) . ex:a ex:k 'x' . ex:b ex:k 'x' . ex:c ex:k 'y' .",
        "ex:a owl:sameAs ex:b",
        "ex:a owl:sameAs ex:c",
    ),
    "a kind of sameness": (
        "ex:p rdfs:subPropertyOf owl:sameAs . ex:a ex:p ex:b ; ex:q 1 .",
        "ex:b ex:q 1",
        "ex:b ex:q 2",
    ),
    "cls-int, scm-int": (
        "ex:C owl:intersectionOf (ex:D ex:E) . ex:a a ex:D, ex:E . ex:b a ex:C . ex:c a ex:D .",
        "ex:a a ex:C . ex:b a ex:D, ex:E . ex:C rdfs:subClassOf ex:D, ex:E",
        "ex:c a ex:C",
    ),
    "cls-uni, scm-uni": (
        "ex:C owl:unionOf (ex:D ex:E) . ex:a a ex:E . ex:b a ex:C .",
        "ex:a a ex:C . ex:D rdfs:subClassOf ex:C",
        "ex:b a ex:D",
    ),
    "a list with named cells": (
        "ex:C owl:unionOf ex:l1 . ex:l1 rdf:first ex:D ; rdf:rest ex:l2 ."
        "ex:l2 rdf:first ex:E ; rdf:rest rdf:nil . ex:a a ex:E .",
        "ex:a a ex:C",
        "ex:a a ex:D",
    ),
    "cls-svf1": (
        f"ex:C {SOME('p', 'D')} . ex:a ex:p [ a ex:D ] . ex:b ex:p ex:c .",
        "ex:a a ex:C",
        "ex:b a ex:C",
    ),
    "cls-svf2": (
        "ex:C owl:onProperty ex:p ; owl:someValuesFrom owl:Thing . ex:a ex:p ex:b .",
        "ex:a a ex:C",
        "ex:b a ex:C",
    ),
    "cls-svf1 of a datatype": (
        f"ex:C owl:onProperty ex:p ; owl:someValuesFrom {SMALL} . ex:a ex:p 9 . ex:b ex:p 10 .",
        "ex:a a ex:C",
        "ex:b a ex:C",
    ),
    "cls-avf": (
        f"ex:a a [ {ONLY('p', 'D')} ] ; ex:p ex:b . ex:c ex:p ex:d .",
        "ex:b a ex:D",
        "ex:d a ex:D",
    ),
    "cls-hv": (
        "ex:C owl:onProperty ex:p ; owl:hasValue ex:v . ex:a a ex:C ."
        " ex:b ex:p ex:v . ex:c ex:p 1 .",
        "ex:a ex:p ex:v . ex:b a ex:C",
        "ex:c a ex:C",
    ),
    "cls-maxc2": (
        AT_MOST("", 1) + " . ex:p doxa:merges true . ex:a a ex:C ; ex:p ex:b, ex:c ."
        "ex:d ex:p ex:e, ex:f .",
        "ex:b owl:sameAs ex:c",
        "ex:e owl:sameAs ex:f",
    ),
    "cls-maxqc3": (
        AT_MOST("Qualified", "1 ; owl:onClass ex:D") + " . ex:p doxa:merges true ."
        "ex:a a ex:C ; ex:p ex:b, ex:c, ex:d . ex:b a ex:D . ex:c a ex:D .",
        "ex:b owl:sameAs ex:c",
        "ex:b owl:sameAs ex:d",
    ),
    "cls-oo": ("ex:C owl:oneOf (ex:a ex:b) . ex:c a ex:C .", "ex:b a ex:C", "ex:c owl:sameAs ?x"),
    "a superclass of everything": (
        "owl:Thing rdfs:subClassOf ex:C . ex:a ex:p ex:b . ex:c a owl:NamedIndividual .",
        "ex:a a ex:C . ex:b a ex:C . ex:c a ex:C",
        "ex:p a ex:C",
    ),
    "cax-sco, scm-sco": (
        "ex:C rdfs:subClassOf ex:D . ex:D rdfs:subClassOf ex:E . ex:a a ex:C . ex:b a ex:E .",
        "ex:a a ex:E . ex:C rdfs:subClassOf ex:E",
        "ex:b a ex:C",
    ),
    "cax-eqc, scm-eqc1": (
        "ex:C owl:equivalentClass ex:D . ex:D owl:equivalentClass ex:E . ex:a a ex:E .",
        "ex:a a ex:C . ex:C rdfs:subClassOf ex:D . ex:E owl:equivalentClass ex:C",
        "ex:C owl:sameAs ex:D",
    ),
    "scm-eqc2": (
        "ex:C rdfs:subClassOf ex:D, ex:E . ex:D rdfs:subClassOf ex:C .",
        "ex:D owl:equivalentClass ex:C",
        "ex:C owl:equivalentClass ex:E",
    ),
    "scm-dom, scm-rng": (
        "ex:p rdfs:subPropertyOf ex:q . ex:q rdfs:domain ex:C ; rdfs:range ex:D ."
        "ex:C rdfs:subClassOf ex:E . ex:D rdfs:subClassOf ex:F .",
        "ex:p rdfs:domain ex:C, ex:E ; rdfs:range ex:D, ex:F . ex:q rdfs:range ex:F",
        "ex:p rdfs:range ex:E",
    ),
    "scm-hv": (
        "ex:C owl:onProperty ex:p ; owl:hasValue 1 . ex:D owl:onProperty ex:q ; owl:hasValue 1 ."
        "ex:p rdfs:subPropertyOf ex:q .",
        "ex:C rdfs:subClassOf ex:D",
        "ex:D rdfs:subClassOf ex:C",
    ),
    "scm-svf": (
        f"ex:C {SOME('p', 'X')} . ex:D {SOME('p', 'Y')} . ex:E {SOME('q', 'Y')} ."
        "ex:X rdfs:subClassOf ex:Y . ex:p rdfs:subPropertyOf ex:q .",
        "ex:C rdfs:subClassOf ex:D . ex:D rdfs:subClassOf ex:E",
        "ex:E rdfs:subClassOf ex:D",
    ),
    "scm-avf": (
        f"ex:C {ONLY('p', 'X')} . ex:D {ONLY('p', 'Y')} . ex:E {ONLY('q', 'Y')} ."
        "ex:X rdfs:subClassOf ex:Y . ex:p rdfs:subPropertyOf ex:q .",
        "ex:C rdfs:subClassOf ex:D . ex:E rdfs:subClassOf ex:D",
        "ex:D rdfs:subClassOf ex:E",
    ),
    "dt-eq": (
        "ex:p a owl:FunctionalProperty . ex:a ex:p 1, '01'^^xsd:byte, 1.0 ."
        "ex:b ex:p '0a'^^xsd:hexBinary, '0A'^^xsd:hexBinary . ex:c ex:p 'x', 'x'^^xsd:token ."
        "ex:d ex:p 'x'@en, 'x@EN'^^rdf:PlainLiteral . ex:e ex:p 'x', 'x@'^^rdf:PlainLiteral .",
        "ex:a ex:p 1 . ex:c ex:p 'x' . ex:d ex:p 'x'@en",
        "ex:a ex:p 2",
    ),
    "dt-type2": (
        "ex:p rdfs:range xsd:decimal, xsd:short, rdfs:Literal, owl:real . ex:a ex:p '7'^^xsd:byte ."
        f"ex:Small owl:equivalentClass {SMALL} . ex:q rdfs:range ex:Small ."
        "ex:a ex:q 3, '4'^^ex:Small .",
        "ex:a ex:p 7 ; ex:q 3",
        "?x a ex:Small",
    ),
    "annotation axioms": (
        "ex:note a owl:AnnotationProperty ; rdfs:subPropertyOf rdfs:comment ;"
        " rdfs:domain ex:Noted ."
        "ex:C a owl:Class ; ex:note 'n' . ex:a ex:note 'm' .",
        "ex:C rdfs:comment 'n' ; a ex:Noted . ex:a rdfs:comment 'm' ; a ex:Noted",
        "ex:a rdfs:comment 'n'",
    ),
    "annotated axioms": (
        "ex:C rdfs:subClassOf ex:D . ex:a a ex:C ; rdfs:label 'A' ."
        "_:x a owl:Axiom ; owl:annotatedSource ex:a ; owl:annotatedProperty rdf:type ;"
        " owl:annotatedTarget ex:C ; rdfs:comment 'why' . [] a owl:Annotation ;"
        " owl:annotatedSource _:x ; owl:annotatedProperty rdfs:comment ; ex:by 'me' .",
        "ex:a a ex:D . ?x owl:annotatedSource ex:a ; rdfs:comment 'why' . [] ex:by 'me'",
        "ex:a rdfs:comment 'why'",
    ),
    "headers": (
        "ex:o a owl:Ontology ; owl:versionIRI ex:o2 ; owl:priorVersion ex:o1 ;"
        " owl:versionInfo '2' ."
        "[] a owl:Ontology .",
        "ex:o a owl:Ontology ; owl:priorVersion ex:o1 ; owl:versionInfo '2'",
        "ex:o2 owl:versionInfo '2'",
    ),
    "a denial": (
        DENIAL("ex:p", "Individual ex:b") + "ex:a ex:p ex:c .",
        "?a ex:p ?c",
        "?a ?p ex:b",
    ),
}

INCONSISTENT = {
    "eq-diff1": "ex:a owl:sameAs ex:b ; owl:differentFrom ex:b .",
    "eq-diff1 of one name": "ex:a owl:differentFrom ex:a .",
    "eq-diff1 of classes": "ex:C a owl:Class ; owl:sameAs ex:D ; owl:differentFrom ex:D .",
    "eq-diff1 by a key": KEY + "ex:b a ex:C ; ex:k 1 ; ex:l ex:z ; owl:differentFrom ex:a .",
    "eq-diff2": "[] a owl:AllDifferent ; owl:members (ex:a ex:b ex:c) . ex:a owl:sameAs ex:c .",
    "eq-diff3": "[] a owl:AllDifferent ; owl:distinctMembers (ex:a ex:b) . ex:b owl:sameAs ex:a .",
    "eq-diff2 of one name": "[] a owl:AllDifferent ; owl:members (ex:a ex:b ex:a) .",
    "eq-diff2 of classes": (
        "[] a owl:AllDifferent ; owl:members (ex:C ex:D) . ex:C a owl:Class ; owl:sameAs ex:D ."
    ),
    "prp-fp of names": "ex:p a owl:FunctionalProperty . ex:a ex:p ex:b, ex:c .",
    "prp-fp of literals": "ex:p a owl:FunctionalProperty . ex:a ex:p 'x', 'x'@en .",
    "prp-fp with hasValue": (
        "ex:p a owl:FunctionalProperty . ex:a a [ owl:onProperty ex:p ; owl:hasValue 18 ],"
        " [ owl:onProperty ex:p ; owl:hasValue 19 ] ."
    ),
    "prp-fp of different blank nodes": (
        "ex:p a owl:FunctionalProperty . ex:a ex:p _:x, _:y . _:x owl:differentFrom _:y ."
    ),
    "prp-fp on a class": "ex:p a owl:FunctionalProperty . ex:C a owl:Class ; ex:p 1, 2 .",
    "prp-ifp": "ex:p a owl:InverseFunctionalProperty . ex:a ex:p ex:c . ex:b ex:p ex:c .",
    "prp-irp": "ex:p a owl:IrreflexiveProperty . ex:a ex:p ex:a .",
    "prp-irp by an alias": "ex:p a owl:IrreflexiveProperty . ex:a ex:p ex:b ; owl:sameAs ex:b .",
    "prp-asyp": "ex:p a owl:AsymmetricProperty . ex:a ex:p ex:b . ex:b ex:p ex:a .",
    "prp-asyp of one name": "ex:p a owl:AsymmetricProperty . ex:a ex:p ex:a .",
    "prp-pdw": "ex:p owl:propertyDisjointWith ex:q . ex:a ex:p 1 ; ex:q 1.0 .",
    "prp-pdw of one property": "ex:p owl:propertyDisjointWith ex:p . ex:a ex:p ex:b .",
    "prp-adp": (
        "[] a owl:AllDisjointProperties ; owl:members (ex:p ex:q ex:r) . ex:a ex:p 1 ; ex:r 1 ."
    ),
    "prp-npa1": DENIAL("ex:p", "Individual ex:b") + "ex:a ex:p ex:b .",
    "prp-npa2": DENIAL("ex:p", "Value 5") + "ex:a ex:q 5 . ex:q rdfs:subPropertyOf ex:p .",
    "prp-npa1 of an inverse": DENIAL("[owl:inverseOf ex:p]", "Individual ex:b")
    + "ex:b ex:p ex:a .",
    "prp-npa1 by a chain": DENIAL("ex:p", "Individual ex:c")
    + "ex:p a owl:TransitiveProperty . ex:a ex:p ex:b . ex:b ex:p ex:c .",
    "the bottom object property": "ex:a owl:bottomObjectProperty ex:b .",
    "the bottom data property": "ex:p rdfs:subPropertyOf owl:bottomDataProperty . ex:a ex:p 1 .",
    "cls-nothing2": "[] a owl:Nothing .",
    "an empty class": "ex:C rdfs:subClassOf owl:Nothing . ex:p rdfs:range ex:C . ex:a ex:p ex:b .",
    "an empty world": "owl:Thing owl:equivalentClass owl:Nothing .",
    "an empty list of members": "ex:C owl:oneOf () . ex:a a ex:C .",
    "cls-oo of nothing": "[ owl:oneOf (ex:a) ] rdfs:subClassOf owl:Nothing .",
    "cls-oo against a fact": "ex:C owl:oneOf (ex:a) ; owl:disjointWith ex:D . ex:a a ex:D .",
    "cls-com": "ex:C owl:complementOf ex:D . ex:a a ex:C, ex:D .",
    "cls-com of superclasses": (
        "ex:U rdfs:subClassOf ex:C, [ owl:complementOf ex:D ] ."
        " ex:C rdfs:subClassOf ex:D . [] a ex:U ."
    ),
    "cls-maxc1": AT_MOST("", "'0'^^xsd:nonNegativeInteger") + " . ex:a a ex:C ; ex:p [] .",
    "cls-maxc2": AT_MOST("", 1) + " . ex:a a ex:C ; ex:p 1, 2 .",
    "cls-maxqc1": AT_MOST("Qualified", "0 ; owl:onClass ex:D") + " . ex:a a ex:C ; ex:p [a ex:D] .",
    "cls-maxqc2": AT_MOST("Qualified", "0 ; owl:onClass owl:Thing")
    + " . ex:a a ex:C ; ex:p ex:b .",
    "cls-maxqc of a datatype": AT_MOST("Qualified", "1 ; owl:onDataRange xsd:integer")
    + " . ex:a a ex:C ; ex:p 1, 2 .",
    "cax-dw": "ex:C owl:disjointWith ex:D . ex:a a ex:C, ex:D .",
    "cax-dw of one class": "ex:C owl:disjointWith ex:C . ex:a a ex:C .",
    "cax-dw by an alias": "ex:C owl:disjointWith ex:D . ex:a a ex:C ; owl:sameAs [ a ex:D ] .",
    "cax-adc": "[] a owl:AllDisjointClasses ; owl:members (ex:C ex:D ex:E) . ex:a a ex:C, ex:E .",
    "dt-not-type": "ex:p rdfs:range xsd:integer . ex:a ex:p '1' .",
    "dt-not-type with hasValue": (
        "ex:p rdfs:range xsd:integer . ex:a a [ owl:onProperty ex:p ; owl:hasValue 'text' ] ."
    ),
    "dt-not-type of a bound": "ex:p rdfs:range xsd:unsignedByte . ex:a ex:p 256 .",
    "dt-not-type of a facet": f"ex:a a [ owl:onProperty ex:p ;"
    f" owl:allValuesFrom {SMALL} ] ; ex:p 10 .",
    "dt-not-type of an intersection": (
        "ex:p rdfs:range [ owl:intersectionOf (xsd:byte xsd:positiveInteger) ] . ex:a ex:p 0 ."
    ),
    "dt-not-type of a spelling": "ex:a ex:p 'ten'^^xsd:integer .",
    "dt-not-type of binary data": "ex:a ex:p 'xyz'^^xsd:hexBinary .",
    "dt-not-type in an axiom": "ex:C owl:onProperty ex:p ; owl:hasValue 'ten'^^xsd:integer .",
}


@pytest.mark.parametrize("rule", ENTAILMENTS)
def test_what_follows_and_what_does_not(memory, write, rule):
    premise, follows, does_not = ENTAILMENTS[rule]
    report = memory.load(write("case.ttl", premise))
    assert (report.conflicts, report.rejected) == ([], [])
    assert memory.query(f"ASK {{ {follows} }}").askAnswer
    assert not memory.query(f"ASK {{ {does_not} }}").askAnswer


@pytest.mark.parametrize("rule", ["a key of everything", "a superclass of everything", "eq-rep"])
def test_the_audit_agrees(memory, write, rule):
    memory.load(write("case.ttl", ENTAILMENTS[rule][0]))
    assert memory.audit().problems == []


@pytest.mark.parametrize("rule", INCONSISTENT)
def test_an_inconsistent_file_has_conflicts(memory, write, rule):
    assert memory.load(write("case.ttl", INCONSISTENT[rule])).conflicts
