"""Random small OWL 2 RL ontologies and facts, as Turtle."""

# So few names that axioms and facts often meet.
INDIVIDUALS = ["ex:a", "ex:b", "ex:c", "ex:d"]
PROPERTIES = ["ex:p", "ex:q", "ex:r"]
CLASSES = ["ex:A", "ex:B", "ex:C", "ex:D"]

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
