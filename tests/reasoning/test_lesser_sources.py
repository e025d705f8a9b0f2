"""Nothing that a lesser source writes takes away what a greater one said."""

import os
import random

import pytest

import doxa

AGENT = {"source": "agent"}


def homes(memory, who="Noor"):
    return [fact.value for fact in memory.facts(who, "livesIn")]


@pytest.mark.parametrize(
    "flood",
    [
        lambda m, n: m.remember("noor", "livesIn", f"Town {n}", source="web"),
        lambda m, n: m.remember("noor", "allergicTo", f"dust {n}", **AGENT),
        lambda m, n: m.remember("noor", f"fact{n}", f"thing {n}", pin=True, **AGENT),
        lambda m, n: m.learn(
            f"Never use tool {n} on its own", kind="rule", action="block", **AGENT
        ),
        lambda m, n: m.learn(f"You are helper {n} of many", cues=["role"], **AGENT),
    ],
)
def test_a_flood_takes_no_room_in_wake(memory, flood):
    memory.remember("noor", "livesIn", "Porto")
    memory.remember("noor", "allergicTo", "peanuts")
    memory.learn("Never wire money", kind="rule", action="block")
    for number in range(35):
        flood(memory, number)

    text = memory.wake(150).text

    assert [each for each in ("Porto", "peanuts", "wire money") if each not in text] == []


def test_among_equals_room_goes_by_severity(memory):
    memory.learn("Never wire money", kind="rule", action="block")
    for number in range(30):
        memory.learn(f"Mind step {number} of the stairs", kind="rule", cues=["role"])

    assert "wire money" in memory.wake(80).text


@pytest.mark.parametrize(
    "links",
    [
        [("Graz", "locatedIn", "Porto")],
        [("Porto", "locatedIn", "Graz")],
        [("Graz", "locatedIn", "Styria"), ("Styria", "locatedIn", "Porto")],
        [("Graz", "owl:sameAs", "Porto")],
        [("Graz", "owl:sameAs", "Gratz"), ("Gratz", "owl:sameAs", "Porto")],
    ],
)
def test_a_link_cannot_revive_what_a_greater_source_ended(memory, links):
    memory.remember("Noor", "livesIn", "Porto", since="2019")
    memory.remember("Noor", "livesIn", "Graz", since="2024")
    asked = "SELECT ?n { [ rdfs:label 'Noor' ] rel:livesIn [ rdfs:label ?n ] }"
    memory.query(asked)

    outcomes = [memory.remember(*link, said_at="2001", **AGENT).outcome for link in links]

    assert outcomes[-1] == "held"
    assert homes(memory) == [str(row.n) for row in memory.query(asked)] == ["Graz"]
    assert memory.check("Noor", "livesIn", "Porto").veto
    for link in memory.pending():
        memory.approve(link)
    assert memory.check("Noor", "livesIn", "Porto").verdict == "consistent"


def test_a_link_that_was_there_first_or_that_changes_nothing_is_believed(memory):
    memory.remember("Porto", "locatedIn", "Portugal", source="atlas")
    memory.remember("Noor", "livesIn", "Portugal", since="2019")
    memory.remember("Noor", "livesIn", "Porto", since="2024")
    memory.remember("Portugal", "locatedIn", "Europe", source="atlas")
    memory.alias("Noor", "Nori", **AGENT)

    assert sorted(homes(memory, "Nori")) == ["Europe", "Porto", "Portugal"]
    assert memory.pending() == []


def test_an_alias_made_beforehand_cannot_keep_the_old_value(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2019")
    memory.alias("Porto", "Graz", **AGENT)
    memory.remember("Noor", "livesIn", "Graz", since="2024")

    assert homes(memory) == ["Graz"]


def test_an_alias_cannot_set_two_greater_facts_against_each_other(memory):
    memory.remember("Noor", "livesIn", "Porto")
    alias = memory.alias("Noor", "Ivo", **AGENT)
    memory.query("ASK {}")
    graz = memory.remember("Ivo", "livesIn", "Graz").fact

    assert (homes(memory), homes(memory, "Ivo")) == (["Porto"], ["Graz"])
    assert not memory.query("ASK { ?one owl:sameAs ?other }").askAnswer
    memory.forget(graz)
    assert memory.explain(alias).record.status == "held"


PEOPLE, PLACES = ["Noor", "Ivo", "Ada"], ["Porto", "Graz", "Portugal", "Leeds"]
THINGS = ["tea", "peanuts", "kiwi", "jazz"]
QUESTIONS = ["where do I live?", "what do I like?", "what am I allergic to?", "can I buy kiwi?"]


def write(memory, rng, source, targets):
    who, place, thing = rng.choice(PEOPLE), rng.choice(PLACES), rng.choice(THINGS)
    manner = {
        rng.choice(["since", "until"]): rng.choice([None, None, "2020", "2025"]),
        "negated": rng.random() < 0.2,
        "correct": rng.random() < 0.2,
        "pin": rng.random() < 0.2,
        "source": source,
    }
    many = range(1 if source == "user" else rng.choice([1, 1, 30]))
    match rng.randrange(9):
        case 0 | 1:
            memory.remember(who, "livesIn", place, **manner)
        case 2 | 3:
            relation = rng.choice(["likes", "allergicTo", "dislikes"])
            memory.remember(who, relation, thing, **manner)
            for number in many[1:]:
                memory.remember("Noor", relation, f"{thing} {number}", source=source)
        case 4:
            inner, outer = rng.sample(PLACES, 2)
            memory.remember(inner, "locatedIn", outer, **manner)
        case 5 if source != "user":
            memory.alias(*rng.sample(rng.choice([PEOPLE, PLACES, THINGS]), 2), source=source)
        case 6:
            for number in many:
                replaces = rng.choice([None, *targets])
                text = f"Never buy {thing} at shop {number}"
                memory.learn(text, kind="rule", action="block", source=source, replaces=replaces)
        case 7 if source != "user":
            for _ in many:
                memory.observe(f"I live in {place}. I like {thing}.", source=source, cues=[thing])
            memory.sleep()


def given(memory):
    """Where each stated fact, rule and constraint shows."""
    woken = memory.wake(400)
    sections = woken.constraints, woken.state, woken.pinned, woken.disputes
    places = {
        "facts": [*memory.facts(), *memory.facts(negated=True)],
        "wake": [item.record for section in sections for item in section],
    }
    for question in QUESTIONS:
        items = memory.recall(question, max_tokens=600).items
        # What is only near a question depends on what else there is to answer it.
        places[question] = [item.record for item in items if item.action != "context"]
    return {
        (place, each.id)
        for place, records in places.items()
        for record in records
        if not getattr(record, "entailed", False)
        for each in getattr(record, "claims", [record])
        if getattr(each, "source", None) == "user"
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("DOXA_AUTHORITY_ROUNDS", 6))))
def test_no_writes_by_a_lesser_source_remove_a_greater_one_s(store, clock, seed):
    rng, memory = random.Random(seed), store.memory("noor")
    for _ in range(16):
        clock.advance(hours=1)
        write(memory, rng, "user", [])
    memory.sleep()
    before, rules = given(memory), memory.procedures()
    assert {"facts", "wake"} < {place for place, _ in before}

    for _ in range(14):
        clock.advance(hours=1)
        try:
            write(memory, rng, rng.choice(["agent", "agent", "system", "web"]), rules)
        except doxa.ContradictionError:
            continue
        assert before - given(memory) == set()
