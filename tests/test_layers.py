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
