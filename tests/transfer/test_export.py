import stat
from datetime import date

import pytest
import rdflib

import doxa
from owl_shorthand import EX

ONTOLOGY = """
ex:o a owl:Ontology . ex:keeps rdfs:range [ owl:intersectionOf (ex:Pet ex:Tame) ] .
ex:S sh:targetSubjectsOf ex:keeps ; sh:property [ sh:path ex:keeps ; sh:maxCount 1 ] .
ex:noor ex:keeps [ ex:weighs "04.50"^^xsd:decimal, "1E1"^^xsd:double, "+7"^^xsd:byte ;
    ex:called "Möß\\u0000\\r\\n\\"le"@de-AT, "1"^^xsd:boolean, "{ }"^^rdf:JSON, ""^^ex:own ] .
"""
SYNTAXES = ["a.trig", "a.nq", "a.jsonld"]


@pytest.fixture
def past(memory, write, clock):
    """Fills the memory over several days, and gives the time after each."""
    times = []

    def next_day():
        times.append(clock.now)
        clock.advance(days=1)

    memory.load(write("o.ttl", ONTOLOGY))
    memory.define("mentors", symmetric=True)
    said = memory.observe("I live in Porto.", speaker="Noor", cues=["home", "city"], at="2025-03")
    memory.observe("It failed.", result="failure", caused_by=[said], thread="t", key="k1")
    memory.remember("Noor", "livesIn", "Porto", since="2021-03", evidence=[said], key="k2")
    memory.remember("Noor", "mentors", "Ivo", scope="work", salience=0.7, pin=True)
    next_day()
    memory.approve(memory.remember("Noor", "livesIn", "Graz", since="2024", source="web").fact)
    memory.retract(memory.remember("Noor", "likes", "Slips").fact)
    memory.remember("Noor", "birthDate", date(1991, 4, 2))
    memory.remember("Noor", "eats", "Gluten", negated=True, until="2030", source="vendor")
    next_day()
    memory.remember("Noor", "birthDate", "1990-04-02", correct=True)
    memory.alias("Noor", "N. Haddad")
    memory.trust("vendor", 0.1)
    memory.unload("mentors")
    next_day()
    return times


def all_of(memory, times):
    facts = [memory.facts(known_at=then, negated=no) for then in times for no in (False, True)]
    spellings = [[term.n3() for term in fact.triple] for fact in memory.facts()]
    records = memory.history("Noor"), memory.episodes(), memory.pending(), memory.ontologies()
    return facts, spellings, records, memory.facts(at="2022"), memory.relations()


@pytest.mark.parametrize("name", SYNTAXES)
def test_an_export_restores_everything(store, memory, past, tmp_path, name):
    path, copy = tmp_path / name, store.memory("copy")
    assert memory.export(path).withheld == 0
    assert copy.load(path).restored
    assert all_of(copy, past) == all_of(memory, past)
    assert set(copy.query("CONSTRUCT WHERE { ?s ?p ?o }")) == set(
        memory.query("CONSTRUCT WHERE { ?s ?p ?o }")
    )
    retry = copy.remember(
        "Noor", "livesIn", "Porto", since="2021-03", evidence=copy.episodes()[:1], key="k2"
    )
    assert retry.claim.id == memory.history("Noor", "livesIn")[0].id
    assert copy.remember("Ivo", "likes", "Tea", source="vendor").outcome == "held"
    with pytest.raises(doxa.ShapeError):
        copy.remember("ex:noor", "ex:keeps", "Rex")


def test_other_tools_find_the_beliefs_in_the_default_graph(memory, tmp_path):
    memory.remember(EX.noor, "livesIn", EX.porto, since="2021")
    memory.remember(EX.noor, "livesIn", EX.graz, since="2024")
    memory.export(path := tmp_path / "a.nq")
    default = [line for line in path.read_text().splitlines() if "urn:doxa:record" not in line]
    plain = "\n".join(line for line in default if "urn:doxa:graph" not in line)
    assert [value for _, _, value in rdflib.Graph().parse(data=plain, format="nt")] == [EX.graz]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_as_ordinary_data_an_export_brings_no_authority(store, memory, past, tmp_path):
    memory.trust("helper", 1.0)
    memory.export(path := tmp_path / "a.trig")
    other = store.memory("other")
    report = other.load(path, source="helper")
    assert not report.restored
    assert "ordinary data" in report.warnings[0].reason
    assert [each.kind for each in other.ontologies()] == ["starter"]
    assert {claim.authority for fact in other.facts() for claim in fact.claims} == {0.5}
    (home,) = other.facts("n. haddad", "livesIn")
    assert (home.value, home.evidence) == ("Porto", (other.episodes()[0].id,))
    assert other.facts("Noor", "likes") == []
    assert other.load(path, source="helper").stored == 0
    assert len(other.episodes()) == 2


def test_a_tenant_with_records_is_never_overwritten(store, memory, tmp_path):
    memory.remember("Noor", "likes", "Tea")
    memory.export(path := tmp_path / "a.jsonld")
    other = store.memory("other")
    other.remember("noor", "likes", "Figs")
    assert not other.load(path).restored
    assert [fact.value for fact in other.facts("Noor")] == ["Figs", "Tea"]


def test_what_is_above_the_clearance_is_left_out(store, memory, tmp_path):
    secret = memory.observe("Hidden words", sensitivity="secret")
    memory.remember("Noor", "likes", "Hidden things", sensitivity="secret")
    store.memory("noor", clearance="secret").remember("Noor", "likes", "Tea", evidence=[secret])
    report = memory.export(path := tmp_path / "a.trig")
    assert (report.records, report.withheld) == (1, 2)
    assert "Hidden" not in path.read_text()
    assert store.memory("copy").load(path).stored == 1
    assert store.memory("copy").audit().ok


@pytest.mark.parametrize("lost", ["#saidAt", "#seq", "#revision", "#format", "#prefixes"])
def test_a_damaged_export_restores_nothing(store, memory, tmp_path, lost):
    memory.remember("Noor", "likes", "Tea")
    memory.export(path := tmp_path / "a.nq")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if lost not in line))
    with pytest.raises(doxa.LoadError, match="damaged"):
        store.memory("copy").load(path)
    assert store.memory("copy").facts() == []


def test_an_export_that_was_cut_short_restores_nothing(store, memory, tmp_path):
    memory.remember("Noor", "likes", "Tea")
    memory.export(path := tmp_path / "a.nq")
    text = path.read_text()
    path.write_text(text[: text.rindex("\n", 0, text.index("#Entity>")) + 1])
    with pytest.raises(doxa.LoadError, match="damaged"):
        store.memory("copy").load(path)


def test_an_export_needs_named_graphs_and_a_folder(memory, tmp_path):
    with pytest.raises(doxa.InputError, match="TriG"):
        memory.export(tmp_path / "a.rdf")
    with pytest.raises(doxa.StorageError, match="cannot be written"):
        memory.export(tmp_path / "none" / "a.trig")
