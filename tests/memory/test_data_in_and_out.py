"""Many claims at once, edited files, bound variables, entities, and the beliefs as graphs."""

from datetime import date

import pytest
import rdflib

import doxa
from owl_shorthand import EX

REL = rdflib.Namespace("urn:doxa:rel#")


def test_remember_all_judges_each_claim_after_those_before_it(memory):
    later = {"subject": "Noor", "relation": "livesIn", "value": "Graz", "source": "agent"}

    admissions = memory.remember_all(
        [("Noor", "livesIn", "Porto"), ["Noor", "livesIn", "Leeds"], later]
    )

    assert [each.outcome for each in admissions] == ["accepted", "superseded", "held"]
    assert len(memory.log()) == 1
    assert memory.verify().ok


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        (("Noor", "likes"), doxa.InputError, r"claims\[1\]: missing"),
        ("Noor likes jazz", doxa.InputError, r"claims\[1\]: a claim is"),
        (("Noor", "", "jazz"), doxa.InputError, r"claims\[1\]: relation"),
        (
            {"subject": "Noor", "relation": "likes", "value": "jazz", "sinse": "2020"},
            doxa.InputError,
            "sinse",
        ),
        (
            {"subject": "Noor", "relation": "livesIn", "value": "Graz", "on_conflict": "reject"},
            doxa.ContradictionError,
            r"claims\[1\]",
        ),
    ],
)
def test_remember_all_stores_nothing_if_one_claim_is_refused(memory, bad, error, cause):
    with pytest.raises(error, match=cause):
        memory.remember_all([("Noor", "livesIn", "Porto"), bad])

    assert not memory.facts()


def likes(memory):
    return sorted(fact.value for fact in memory.facts("Noor", "likes"))


def table(write, *values, name="likes.csv"):
    return write(name, "subject,relation,value\n" + "".join(f"Noor,likes,{v}\n" for v in values))


def test_replace_follows_an_edited_file_and_leaves_the_rest(memory, write):
    memory.load(table(write, "jazz", "tea"))
    memory.load(table(write, "chess", name="other.csv"))
    memory.remember("Noor", "likes", "rain")

    report = memory.load(table(write, "jazz", "rock"), replace=True)
    assert (report.stored, report.repeated, report.retracted) == (1, 1, 1)
    assert likes(memory) == ["chess", "jazz", "rain", "rock"]

    assert memory.load(table(write, "jazz"), replace=True).retracted == 1
    memory.load(table(write, "jazz", "tea", "rock"), replace=True)
    assert likes(memory) == ["chess", "jazz", "rain", "rock", "tea"]
    assert memory.verify().ok


def test_replace_follows_turtle(memory, write):
    memory.load(write("a.ttl", "ex:a ex:p 1, [ ex:q 2 ] ."))

    memory.load(write("a.ttl", "ex:a ex:p 3, [ ex:q 2 ] ."), replace=True)

    assert sorted(fact.value for fact in memory.facts() if isinstance(fact.value, int)) == [2, 3]


def test_replace_takes_nothing_for_a_faulty_file_or_a_lesser_source(memory, write):
    memory.load(table(write, "jazz", "tea"))

    with pytest.raises(doxa.LoadError, match=r"likes\.csv, line 3.*Nothing is replaced"):
        memory.load(table(write, "jazz", "NULL"), replace=True)
    assert memory.load(table(write, "rock"), replace=True, source="web").retracted == 0

    assert likes(memory) == ["jazz", "tea"]


@pytest.mark.parametrize(
    "name", ["Noor", 'x" } UNION { ?who ?p ?o } #', "a\\u0022\nb", "SERVICE <urn:x> {}"]
)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?who { ?who rdfs:label ?name ; rel:likes [] }",
        "SELECT (EXISTS { ?who ?p ?o } AS ?e) WHERE { ?who rdfs:label ?l FILTER(?l = ?name) }",
        "CONSTRUCT { ?who a rel:Found } WHERE { ?who rdfs:label ?l FILTER(?l = $name) }",
        "CONSTRUCT WHERE { ?who rdfs:label ?name }",
        "SELECT ?who { SELECT ?who ?name { ?who rdfs:label ?name } } # the end",
    ],
)
@pytest.mark.sqlite_only
def test_a_binding_is_only_ever_data(memory, query, name):
    memory.remember_all([(name, "likes", "jazz"), ("Ivo", "likes", "tea")])

    assert len(memory.query(query, bindings={"name": name})) == 1


def test_bindings_take_numbers_dates_and_iris(memory):
    memory.remember_all([(EX.a, "size", 5), (EX.b, "size", 9), (EX.a, "birthDate", "1990-06-14")])
    query = "ASK { ?who rel:size ?n ; rel:birthDate ?born FILTER(?n < ?most) }"

    given = {"who": EX.a, "?most": 6, rdflib.Variable("born"): date(1990, 6, 14)}
    assert memory.query(query, bindings=given).askAnswer
    assert not memory.query(query, bindings=given | {"who": doxa.IRI(EX.b)}).askAnswer
    with pytest.raises(doxa.InputError, match=r"\?mots, which is not in the query"):
        memory.query(query, bindings={"mots": 6})


def test_entities_are_found_by_part_of_a_name_or_a_label_or_by_class(memory, write):
    memory.load(
        write(
            "a.ttl",
            'ex:vie a ex:City ; skos:prefLabel "Wien"@de . ex:City rdfs:subClassOf ex:Place .',
        )
    )
    memory.remember_all([("Lionel Messi", "worksAt", "Messina Calcio"), ("José", "likes", "Messi")])
    memory.remember("Secret Messi", "likes", "jazz", sensitivity="secret")

    assert memory.entities("messi") == ["Messi", "Messina Calcio", "Lionel Messi"]
    assert memory.entities("messi", limit=1) == ["Messi"]
    assert memory.entities("jose") == ["José"]
    assert memory.entities("wien") == memory.entities(type="ex:Place") == [str(EX.vie)]
    assert memory.entities("messi", type="ex:Place") == memory.entities("%") == []


def test_the_beliefs_as_an_rdflib_graph_as_turtle_and_in_networkx(memory, tmp_path):
    memory.remember("Noor", "livesIn", "Porto", since="2020")
    memory.remember("Noor", "livesIn", "Graz", since="2024")
    memory.remember_all([("Graz", "locatedIn", "Austria"), ("Noor", "age", 40)])
    memory.remember("Noor", "likes", "Ivo", sensitivity="secret")

    graph = memory.graph()
    assert set(graph) == set(memory.query("CONSTRUCT WHERE { ?s ?p ?o }").graph)
    assert memory.export(tmp_path / "now.ttl") == doxa.ExportReport(records=3, withheld=1)
    assert set(rdflib.Graph().parse(tmp_path / "now.ttl")) == set(graph)
    assert len(list(memory.graph(at="2021")[: REL.livesIn :])) == 1

    assert set(memory.to_networkx().edges) == {
        ("Noor", "Graz", "livesIn"),
        ("Noor", "Austria", "livesIn"),
        ("Graz", "Austria", "locatedIn"),
    }
    assert memory.to_networkx(at="2021")["Noor"]["Porto"]["livesIn"]["fact"].since.year == 2020
