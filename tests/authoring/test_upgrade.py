"""Moving a tenant to the starter of a later release."""

from dataclasses import replace

import pytest

import doxa
from doxa.model.vocabulary import OWL, REL, TYPE
from doxa.ontology.documents import starter


@pytest.fixture
def old(memory, monkeypatch):
    """A tenant whose starter allowed two homes, and whose author allows two jobs."""
    lacking = (REL + "livesIn", TYPE, OWL + "FunctionalProperty")
    earlier = replace(starter(), triples=[each for each in starter().triples if each != lacking])
    with monkeypatch.context() as release:
        release.setattr("doxa.tenant.writer.starter", lambda: earlier)
        memory.define("worksAt", functional=False)
    for year, home, job in (("2019", "Porto", "Monzo"), ("2024", "Graz", "Wise")):
        memory.remember("Noor", "livesIn", home, since=year)
        memory.remember("Noor", "worksAt", job, since=year)
    return memory


def test_a_dry_run_shows_what_an_upgrade_then_does(old, clock):
    before = old.facts()

    shown = old.upgrade(dry_run=True)

    assert ([fact.value for fact in shown.lost], shown.gained) == (["Porto"], [])
    assert old.facts() == before
    clock.advance(days=1)
    assert old.upgrade() == shown
    assert [fact.value for fact in old.facts()] == ["Monzo", "Graz", "Wise"]
    assert len(old.facts(known_at="2026-01-01T12:00")) == 4
    assert old.verify().ok


def test_an_upgrade_with_nothing_to_do_writes_nothing(store, old):
    old.upgrade()
    entries = old.log()

    assert old.upgrade().report.ontology is None
    assert store.memory("unwritten").upgrade().lost == []
    assert (old.log(), store.tenants()) == (entries, ["noor"])


def test_a_reader_cannot_upgrade(store, old):
    with pytest.raises(doxa.ReadOnlyError):
        store.memory("noor", read_only=True).upgrade()
