import pytest


@pytest.mark.parametrize(
    ("relation", "stored", "asked"),
    [
        ("livesIn", "Porto", "Portugal"),
        ("livesIn", "Portugal", "Porto"),
        ("livesIn", "Porto", "Porto, Portugal"),
        ("livesIn", "London", "England"),
        ("livesIn", "Brooklyn", "New York City"),
        ("livesIn", "NYC", "Queens"),
        ("livesIn", "Kreuzberg", "Berlin"),
        ("livesIn", "Munich", "Bavaria"),
        ("livesIn", "Ontario", "Toronto"),
        ("livesIn", "Canterbury", "Kent"),
        ("livesIn", "Leeds", "Yorkshire"),
        ("livesIn", "Oakland", "the Bay Area"),
        ("livesIn", "U.K.", "UK"),
        ("livesIn", "Manchester", "Manchestr"),
        ("worksAt", "Wise", "Wise Ltd"),
    ],
)
def test_a_name_that_may_be_the_one_on_record_is_not_vetoed(memory, relation, stored, asked):
    memory.remember("Noor", relation, stored)
    check = memory.check("Noor", relation, asked)
    assert (check.verdict, check.reason) == ("unknown", "similar_name")
    assert [fact.value for fact in check.facts] == [stored]


@pytest.mark.parametrize(
    ("relation", "stored", "asked"),
    [
        ("livesIn", "Porto", "Austria"),
        ("livesIn", "Porto", "Graz"),
        ("livesIn", "Porto", "Lisbon"),
        ("livesIn", "Brooklyn", "Queens"),
        ("livesIn", "Kreuzberg", "Munich"),
        ("livesIn", "Hamburg", "Bavaria"),
        ("livesIn", "Devon", "Kent"),
        ("livesIn", "Austria", "Australia"),
        ("worksAt", "Porto", "Portugal"),
        ("worksAt", "Studio 54", "Studio 55"),
    ],
)
def test_another_name_still_is(memory, relation, stored, asked):
    memory.remember("Noor", relation, stored)
    assert memory.check("Noor", relation, asked).veto


def test_names_can_be_told_apart(memory):
    memory.remember("Noor", "worksAt", "Wise")
    memory.remember("Wise", "owl:differentFrom", "Wise Ltd")
    assert memory.check("Noor", "worksAt", "Wise Ltd").veto
