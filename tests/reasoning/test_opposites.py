import pytest

DECLARED = """
@prefix doxa: <urn:doxa:core#> . @prefix rel: <urn:doxa:rel#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
rel:trusts a owl:ObjectProperty ; doxa:opposite rel:distrusts .
rel:distrusts a owl:ObjectProperty .
"""


@pytest.mark.parametrize(
    ("first", "second"), [("likes", "dislikes"), ("dislikes", "likes"), ("distrusts", "trusts")]
)
def test_the_later_of_two_opposites_takes_the_place_of_the_earlier(memory, write, first, second):
    memory.load(write("own.ttl", DECLARED))
    memory.remember("Noor", first, "Kim", since="2020")
    memory.remember("Noor", first, "Ivo", since="2020")
    assert memory.check("Noor", second, "Kim").verdict == "contradiction"
    assert memory.check("Noor", second, "Ada").verdict == "unknown"

    assert memory.remember("Noor", second, "Kim", since="2024").outcome == "superseded"

    now = {(fact.relation, fact.value) for fact in memory.facts("Noor")}
    assert now == {(first, "Ivo"), (second, "Kim")}
    assert {fact.relation for fact in memory.facts("Noor", at="2022")} == {first}
