"""Shared layers are read, marked and never written."""

import pytest

import doxa


@pytest.fixture
def handbook(store):
    layer = store.share("handbook")
    layer.remember("Acme", "locatedIn", "Graz")
    layer.learn("File expenses within a week")
    return layer


def test_a_layer_is_read_marked_and_left_as_it_was(store, handbook):
    memory, log = store.memory("noor", shared=["handbook"]), handbook.log()
    memory.observe("I file expenses late.")
    (fact,) = memory.facts("Acme")
    assert fact.layer == "handbook"
    assert {item.layer for item in memory.recall("file expenses").items} == {None, "handbook"}
    for verb in (memory.retract, memory.forget):
        with pytest.raises(doxa.NotFoundError):
            verb(fact)
    memory.sleep()
    memory.forget(entity="Acme")
    assert (handbook.log(), handbook.traces(), memory.facts("Acme")) == (log, [], [fact])
    assert store.memory("noor").facts("Acme") == []


def test_a_write_is_checked_against_a_layer(store, handbook):
    handbook.remember("Acme", "ledBy", "Ada")
    memory, rival = store.memory("noor", shared=["handbook"]), ("Acme", "ledBy", "Ivo")
    with pytest.raises(doxa.ContradictionError):
        memory.remember(*rival, on_conflict="reject")
    assert memory.history("Acme") == []

    admission = memory.remember(*rival, source="agent")

    assert admission.check.facts[0].layer == "handbook" and "Ada" in admission.warnings[0]
    assert memory.check(*rival).veto and not memory.check("Acme", "ledBy", "Ada").veto
    memory.remember(*rival)
    assert memory.check(*rival).verdict == "consistent"


@pytest.mark.parametrize("when", [{"until": "2019"}, {"since": "2015", "until": "2019"}])
def test_a_layers_present_does_not_veto_a_claim_about_the_past(store, handbook, when):
    handbook.remember("Acme", "ledBy", "Ada", since="2020")
    memory = store.memory("noor", shared=["handbook"])

    assert not memory.remember("Acme", "ledBy", "Ivo", on_conflict="reject", **when).warnings
    with pytest.raises(doxa.ContradictionError):
        memory.remember("Acme", "ledBy", "Bo", on_conflict="reject", until="2030")


def test_feedback_on_a_layers_item_says_why_it_cannot_be_kept(store, handbook):
    memory = store.memory("noor", shared=["handbook"])
    with pytest.raises(doxa.ReadOnlyError, match="handbook"):
        memory.feedback(memory.recall("file expenses").items[0], helped=True)


def test_clearance_holds_inside_a_layer(store, handbook):
    handbook.remember("Acme", "owns", "Vault", sensitivity="secret")
    assert store.memory("noor", shared=["handbook"]).facts("Acme", "owns") == []


@pytest.mark.parametrize("name", ["ivo", "missing"])
def test_an_ordinary_tenant_cannot_be_mounted(store, name):
    store.memory("ivo").observe("Private.")
    with pytest.raises(doxa.InputError, match="not a shared layer"):
        store.memory("noor", shared=[name])


@pytest.mark.parametrize("verb", ["unshare", "erase"])
def test_a_mounted_layer_can_be_withdrawn(store, handbook, verb):
    memory = store.memory("noor", shared=["handbook"])
    getattr(store, verb)("handbook")
    store.memory("handbook").remember("Acme", "owns", "Something private")
    with pytest.raises(doxa.InputError, match="not a shared layer"):
        memory.facts("Acme")
