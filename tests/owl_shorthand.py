"""Three-word statements for the tables in the OWL tests: "tom a Cat", "noor knows ivo"."""

from rdflib import OWL, RDF, Namespace

EX = Namespace("http://example.org/")

BUILT_IN = {
    "a": ("rdf:type", RDF.type),
    "sameAs": ("owl:sameAs", OWL.sameAs),
    "differentFrom": ("owl:differentFrom", OWL.differentFrom),
}


def _relation(word):
    return BUILT_IN.get(word, (f"ex:{word}", EX[word]))


def claim(statement):
    """The arguments that `remember`, `check` and `facts` take for a statement."""
    subject, relation, value = statement.split()
    return EX[subject], _relation(relation)[0], EX[value]


def triple(statement):
    subject, relation, value = statement.split()
    return EX[subject], _relation(relation)[1], EX[value]


def tell(memory, statements, **options):
    return [memory.remember(*claim(statement), **options) for statement in statements]


def verdict(memory, statement, **options):
    return memory.check(*claim(statement), **options).verdict


def believes(memory, statement, **options):
    """Whether the statement is believed. `check`, `facts` and SPARQL must say the same."""
    wanted = triple(statement)
    pattern = " ".join(term.n3() for term in wanted)
    answers = {
        "check": verdict(memory, statement, **options) == "consistent",
        "facts": bool(memory.facts(*claim(statement), **options)),
        "query": memory.query(f"ASK {{ {pattern} }}", **options).askAnswer,
    }
    assert len(set(answers.values())) == 1, f"{statement}: {answers}"
    return answers["check"]


def triples(facts):
    return {fact.triple for fact in facts}


def values(facts):
    return {fact.value for fact in facts}
