from pathlib import Path

import pytest

import doxa

STARTER = Path(__file__).parents[2] / "ontologies" / "starter.examples.toml"
CHECK = 'check = ["Ivo", "likes", "jazz"]\nverdict = "unknown"\n'


def test_the_starters_own_examples_pass():
    assert doxa.run_examples(STARTER) == doxa.Examples(6, [])


def test_each_example_has_a_tenant_of_its_own_and_a_failure_says_what_came(write):
    write("sizes.ttl", "rel:size a owl:FunctionalProperty ; rdfs:range xsd:decimal .")
    examples = """ontologies = ["sizes.ttl"]
    [[example]]
    given = [["Box", "size", 2.5]]
    query = "SELECT ?size { ?box rel:size ?size }"
    rows = [[2.5]]
    [[example]]
    name = "nothing is left over"
    check = ["Box", "size", 3]
    verdict = "contradiction"
    [[example]]
    given = [["Box", "size", 2]]
    query = "SELECT ?size { ?box rel:size ?size }"
    rows = [[3]]
    [[example]]
    given = [["Box", "size"]]
    query = "ASK {}"
    rows = [[true]]
    """

    report = doxa.run_examples(write("e.toml", examples))

    verdict, rows, given = map(str, report.failures)
    assert (report.passed, bool(report)) == (1, False)
    assert verdict.startswith(
        "e.toml, example 2 (nothing is left over): expected contradiction, and"
    )
    assert rows.endswith("missing row [3]; unexpected row [2]")
    assert "claims[0]: missing a required argument: 'value'" in given


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "e.toml: it has no"),
        ("[[example]\n", "line 1"),
        ("[[examples]]\n", "no key 'examples'"),
        ("example = [1]", "example 1: it must be a table"),
        (f"[[example]]\n{CHECK}[[example]]\ngiven = []", "example 2: it needs a check"),
        (f"[[example]]\n{CHECK.replace('unknown', 'true')}", "verdict must be one of"),
        (f"[[example]]\n{CHECK}given = 'Ivo'", "given must be a list"),
        (f"ontologies = ['gone.ttl']\n[[example]]\n{CHECK}", "gone.ttl does not exist"),
    ],
)
def test_a_faulty_file_is_an_error_that_names_the_place(write, content, cause):
    with pytest.raises(doxa.LoadError, match=cause):
        doxa.run_examples(write("e.toml", content))
