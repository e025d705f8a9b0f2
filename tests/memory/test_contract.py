"""Calls that a caller would try first, and mistakes that deserve a plain answer."""

import pytest

import doxa


@pytest.mark.parametrize("tenant", [["noor"], {"name": "noor"}, None])
def test_erase_refuses_a_tenant_that_is_not_text(store, memory, tenant):
    memory.recall("anything")

    with pytest.raises(doxa.InputError, match="tenant"):
        store.erase(tenant)


def test_the_verbs_take_an_admission_or_its_id(memory):
    home = memory.remember("Noor", "livesIn", "Porto")
    rumour = memory.remember("Noor", "livesIn", "Graz", source="agent")
    memory.approve(rumour)
    memory.retract(memory.alias("Noor", "N. Haddad").id)

    assert [fact.value for fact in memory.facts("Noor")] == ["Graz"]
    assert memory.facts("N. Haddad") == []
    assert "Porto" in str(memory.explain(home))
    assert home.claim.id in memory.forget(home).erased


def test_retracting_a_repeat_leaves_the_first_telling(memory):
    first = memory.remember("Noor", "livesIn", "Porto")
    memory.retract(memory.remember("Noor", "livesIn", "Porto"))

    assert [fact.id for fact in memory.facts("Noor")] == [first.id]


def test_retracting_an_episode_points_to_forget(memory):
    episode = memory.observe("I live in Porto.")

    with pytest.raises(doxa.NotFoundError, match=r"is an episode.*forget\(\)"):
        memory.retract(episode.id)


def test_retract_does_not_reveal_an_episode_above_the_clearance(memory):
    episode = memory.observe("The code is 4711.", sensitivity="secret")

    with pytest.raises(doxa.NotFoundError) as refusal:
        memory.retract(episode.id)
    assert "episode" not in str(refusal.value)


def test_a_question_may_name_a_loaded_entity_by_its_one_believed_label(memory, write):
    people = """ex:p1 rdfs:label "Bob Stone" ; rel:livesIn ex:c1 . ex:c1 rdfs:label "Graz"@en .
        ex:p2 rdfs:label "Kim" ; rel:livesIn ex:c1 . ex:p3 rdfs:label "Kim" ."""
    memory.load(write("people.ttl", people))
    memory.load(write("rumour.ttl", 'ex:c1 rdfs:label "Linz" .'), source="web")

    assert memory.check("Bob Stone", "livesIn", "Graz").verdict == "consistent"
    assert memory.check("Bob Stone", "livesIn", "Linz").verdict == "contradiction"
    assert [fact.value for fact in memory.facts("Bob Stone", "livesIn")] == [
        "http://example.org/c1"
    ]
    with pytest.raises(doxa.InputError, match="ex:p2 and of ex:p3"):
        memory.facts("Kim", "livesIn")
