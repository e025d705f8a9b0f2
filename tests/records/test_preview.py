"""A preview says what a ruling then does."""

import random

import pytest
from rdflib import Literal

ONTOLOGY = """
rel:hosts rdfs:domain rel:Server . rel:Server owl:disjointWith rel:Person .
rel:badge a owl:InverseFunctionalProperty .
rel:partOf a owl:TransitiveProperty, owl:IrreflexiveProperty .
"""
NAMES = ["Ana", "Ivo", "Noor"]


def standings(memory):
    stated = (fact for name in NAMES for fact in memory.history(name))
    entailed = {fact.text for fact in memory.facts() if fact.entailed}
    return {(f.id, f.status, f.since, f.until) for f in stated}, entailed


def test_it_gives_the_time_from_which_a_change_holds(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    held = memory.remember("Noor", "livesIn", "Graz", since="2024-06", source="web")

    changes = memory.preview(held.fact).changes

    assert {
        (c.before.value, c.after.status, str(c.since)) for c in changes if c.before and c.after
    } == {
        ("Graz", "current", "2024-06"),
        ("Porto", "superseded", "2024-06"),
    }
    assert memory.pending() == [held.fact]


def test_a_ruling_that_cannot_be_made_says_why(memory):
    gone = memory.retract(memory.remember("Noor", "likes", "tea").fact)

    assert "was retracted" in memory.preview(gone).refusal


@pytest.mark.parametrize("seed", range(12))
def test_it_lists_exactly_what_the_ruling_changes(memory, write, seed):
    rng, said = random.Random(seed), []
    memory.load(write("o.ttl", ONTOLOGY))
    for _ in range(14):
        relation = rng.choice(["hosts", "badge", "partOf", "livesIn", "rdf:type"])
        value = "Person" if relation == "rdf:type" else rng.choice(NAMES)
        how = {"source": rng.choice(["user", "agent", "web"]), "negated": rng.random() < 0.15}
        said.append(
            memory.remember(
                rng.choice(NAMES), relation, value, since=str(rng.randrange(2015, 2025)), **how
            )
        )
    for admission in rng.sample(said, 4):
        ruling = rng.choice(["approve", "retract"])
        (was, followed), preview = standings(memory), memory.preview(admission, ruling)
        getattr(memory, ruling)(admission)
        now, follows = standings(memory)

        facts = [each.before or each.after for each in preview.changes]
        believed = {each for each in was ^ now if each[1] not in ("held", "disputed")}
        assert {each[0] for each in believed} <= {fact.id for fact in facts}
        assert {fact.id for fact in facts if not fact.entailed} <= {each[0] for each in was ^ now}
        assert {fact.text for fact in facts if fact.entailed} <= followed ^ follows
        assert followed ^ follows <= {fact.text for fact in facts}


def test_exact_text_is_not_vetoed_by_the_name_that_it_spells(memory):
    memory.remember("Noor", "livesIn", "Graz")

    assert "exact text" in memory.check("Noor", "livesIn", Literal("Graz")).explanation


def test_a_load_reports_an_overlap_with_the_dates_as_stated(memory, write):
    rows = "subject,relation,value,since,until\nA,worksAt,B,2010,2015\nA,worksAt,C,2013,2020\n"

    (conflict,) = memory.load(write("t.csv", rows)).conflicts

    assert "since 2010 until 2015" in str(conflict)
