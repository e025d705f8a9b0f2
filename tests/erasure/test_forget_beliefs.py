"""Forgetting never makes anything believed."""

import os
import random

import pytest

import doxa

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("DOXA_FORGET_ROUNDS", "21"))
PEOPLE, PLACES = ("Ana", "Ann", "Bo"), ("Graz", "Styria", "Porto")
SOURCES = ("user", "user", "agent", "blog", "web")
YEARS = (None, "2019", "2021", "2023", "2028")
INSTANTS = ("2018", "2020", "2022", "2024", None, "2029")
TRIPLES = [
    [("Ana", "livesIn", place) for place in PLACES] + [("Ann", "livesIn", "Porto")],
    [("Ana", "livesIn", place) for place in PLACES] + [("Graz", "locatedIn", "Styria")] * 2,
    [(who, "jobTitle", job) for who in PEOPLE[:2] for job in "AB"]
    + [("Ana", "owl:sameAs", "Ann")] * 2,
    [("Ana", "birthDate", day) for day in ("1990-01-01", "1991-01-01")] + [("Ana", "likes", "Go")],
    [(who, "holds", seat) for who in PEOPLE for seat in ("Seat 1", "Seat 2")],
    [(who, "rdf:type", cls) for who in PEOPLE[:2] for cls in ("Person", "Place", "Organization")],
    [(one, "outranks", other) for one in PEOPLE for other in PEOPLE if one != other],
]


def beliefs(memory, triples):
    """Asked for one by one, since a listing gives a fact under only one of its aliases."""
    return {
        (at, negated, triple)
        for at in INSTANTS
        for negated in (False, True)
        for triple in set(triples)
        if memory.facts(*triple, at=at, negated=negated)
    }


def tell(memory, chance, triples):
    subject, relation, value = chance.choice(triples)
    since, until = chance.choice(YEARS), chance.choice([None, None, *YEARS])
    claim = memory.remember(
        subject,
        relation,
        value,
        since=since,
        until=until if until and until > (since or "") else None,
        negated=chance.random() < 0.2,
        source=chance.choice(SOURCES),
        correct=chance.random() < 0.1,
    ).claim
    if (roll := chance.random()) < 0.2:
        (memory.approve if roll < 0.12 else memory.retract)(claim)
    return claim


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_erasure_adds_a_belief_at_any_instant(memory, monkeypatch, seed):
    # What is left on disk is tested elsewhere, and the search for it would take most of the time.
    monkeypatch.setattr("doxa.erasure.forget._purge_and_search", lambda _, receipt, __: receipt)
    chance, triples = random.Random(seed), TRIPLES[seed % len(TRIPLES)]
    memory.define("holds", functional=True, inverse_functional=True)
    memory.define("outranks", transitive=True, asymmetric=True)
    claims = []
    for _ in range(9):
        try:
            claims.append(tell(memory, chance, triples))
        except (doxa.InputError, doxa.ContradictionError):
            continue  # such as an end date on a timeless relation
    before = beliefs(memory, triples)
    for claim in chance.sample(claims, min(4, len(claims))):
        memory.forget(claim)
        after = beliefs(memory, triples)
        assert after - before == set()
        before = after
    assert memory.verify().problems == []
    if seed % 10 == 0:
        assert memory.audit().problems == []
    admission = memory.remember(*triples[0], since="2030")
    assert memory.check(*triples[0], at="2031").verdict == "consistent" or admission.check.veto


def homes(memory, at=None):
    return [fact.value for fact in memory.facts("Noor", "livesIn", at=at)]


def test_forgetting_a_new_address_revives_no_old_one_and_promotes_no_rumour(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2019")
    graz = memory.remember("Noor", "livesIn", "Graz", since="2022").fact
    rumour = memory.remember("Noor", "livesIn", "Oslo", since="2023", source="agent").fact
    memory.forget(graz)
    assert (homes(memory), homes(memory, "2020")) == ([], ["Porto"])
    memory.approve(rumour)
    assert homes(memory) == ["Oslo"]
    memory.remember("Noor", "livesIn", "Porto")
    assert homes(memory) == ["Porto"]


def test_a_claim_held_by_an_erased_axiom_stays_held(memory, write):
    axioms = "ex:Cat rdfs:subClassOf ex:Zorblat . ex:Zorblat owl:disjointWith ex:Dog ."
    memory.load(write("pets.ttl", axioms))
    memory.remember("Rex", "rdf:type", "ex:Cat")
    memory.remember("Rex", "rdf:type", "ex:Dog", source="agent")
    memory.forget(text="Zorblat")
    assert not memory.facts("Rex", "rdf:type", "ex:Dog")
    assert memory.facts("Rex", "rdf:type", "ex:Cat")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", range(6))
def test_no_erasure_makes_another_version_of_a_procedure_current(memory, seed):
    chance, versions = random.Random(seed), [memory.learn("Deploy by hand")]
    for number in range(4):
        source, older = chance.choice(["user", "agent"]), chance.choice(versions)
        versions.append(memory.learn(f"Deploy, take {number}", source=source, replaces=older))
        if chance.random() < 0.3:
            memory.retract(versions[-1])
    for version in chance.sample(versions, 3):
        before = {each.id for each in memory.procedures()}
        memory.forget(version)
        assert {each.id for each in memory.procedures()} <= before
    assert memory.verify().problems == []
