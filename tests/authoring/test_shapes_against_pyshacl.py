"""On random shapes and facts, `check` and `load` refuse what pyshacl finds wrong."""

import random

import pyshacl
import pytest
import rdflib

from owl_shorthand import EX

PREFIXES = f"@prefix ex: <{EX}> . @prefix sh: <{rdflib.SH}> . @prefix xsd: <{rdflib.XSD}> ."
# None of these asks for more facts, which a write would only be warned of.
CONSTRAINTS = [
    "sh:path ex:size ; sh:maxInclusive {n}",
    "sh:path ex:size ; sh:minExclusive {n}",
    "sh:path ex:size ; sh:maxCount 1",
    "sh:path ex:size ; sh:in (1 2 {n})",
    "sh:path ex:size ; sh:lessThan ex:most",
    "sh:path ex:size ; sh:disjoint ex:most",
    "sh:path ex:part ; sh:not [ sh:class ex:Box ]",
    "sh:path (ex:part ex:size) ; sh:maxExclusive {n}",
    "sh:path [ sh:inversePath ex:part ] ; sh:maxCount 1",
    "sh:path ex:part ; sh:node [ sh:property [ sh:path ex:most ; sh:minInclusive {n} ] ]",
    'sh:path ex:part ; sh:sparql [ sh:select """PREFIX ex: <{ex}> SELECT $this '
    '{{ $this ex:part/ex:size ?size ; ex:most ?most FILTER (?size > ?most) }}""" ]',
]
TARGETS = ["sh:targetClass ex:Box", "sh:targetSubjectsOf ex:size", "sh:targetObjectsOf ex:part"]


def random_shapes(rng):
    text = "".join(
        f"ex:S{number} {rng.choice(TARGETS)} ; sh:property "
        f"[ {each.format(n=rng.randint(2, 5), ex=EX)} ] ."
        for number, each in enumerate(rng.sample(CONSTRAINTS, 3))
    )
    return rdflib.Graph().parse(data=PREFIXES + text)


def random_fact(rng):
    ex = rdflib.Namespace(EX)
    one, other = (ex[rng.choice("abcd")] for _ in range(2))
    number = rdflib.Literal(rng.randint(1, 6))
    return rng.choice(
        [(one, rdflib.RDF.type, ex.Box), (one, ex.part, other)]
        + [(one, ex[relation], number) for relation in ("size", "most")]
    )


def conforms(shapes, facts):
    data = rdflib.Graph()
    data += facts
    return pyshacl.validate(data, shacl_graph=shapes)[0]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", range(12))
def test_check_vetoes_exactly_what_would_stop_the_facts_conforming(memory, seed):
    rng, facts = random.Random(seed), []
    memory.load(shapes := random_shapes(rng))
    for fact in (random_fact(rng) for _ in range(16)):
        is_sound = conforms(shapes, [*facts, fact])
        assert memory.check(*fact).veto != is_sound, (facts, fact)
        if is_sound:
            memory.remember(*fact)
            facts.append(fact)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", range(25))
def test_load_rejects_only_from_facts_that_do_not_conform_and_keeps_some_that_do(memory, seed):
    rng, data = random.Random(seed), rdflib.Graph()
    memory.load(shapes := random_shapes(rng))
    data += (random_fact(rng) for _ in range(rng.randint(3, 12)))

    report = memory.load(data)

    assert bool(report.rejected) != conforms(shapes, data)
    assert conforms(shapes, [fact.triple for fact in memory.facts()])
