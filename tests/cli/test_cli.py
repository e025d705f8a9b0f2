import csv
import inspect
import io
import json
import re
import sys
from pathlib import Path

import pytest
import rdflib

import command_line
import doxa
from command_line import ODD
from doxa.cli import Exit
from doxa.cli.app import command
from doxa.cli.call import Common

run, porto = command_line.run, command_line.porto

DOCS = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
HOMES = "SELECT ?city { ?who rel:livesIn [ rdfs:label ?city ] }"
READS = [
    ["check", "a", "likes", "b"],
    ["facts"],
    ["history", "a"],
    ["pending"],
    ["episodes"],
    ["relations"],
    ["audit"],
    ["query", "ASK {}"],
    ["ontology", "list"],
    ["ontology", "plan", str(Path(__file__).parents[2] / "examples" / "story.ttl")],
    ["explain", "c1"],
]


def leaves(group, path=()):
    for name, each in group.commands.items():
        if hasattr(each, "commands"):
            yield from leaves(each, (*path, name))
        else:
            yield " ".join((*path, name)), each


COMMANDS = dict(leaves(command()))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented_and_takes_the_common_options(run, name):
    assert re.search(rf"^\| `doxa {name}[ `]", DOCS, re.MULTILINE)
    assert {"store", "tenant", "clearance", "json"} <= {each.name for each in COMMANDS[name].params}
    assert run(*name.split(), "--help").code == 0


@pytest.mark.parametrize("name", [name for name in COMMANDS if hasattr(doxa.Memory, name)])
def test_a_command_takes_every_argument_of_its_method(name):
    arguments = set(inspect.signature(getattr(doxa.Memory, name)).parameters) - {"self"}
    assert arguments <= {each.name for each in COMMANDS[name].params}


def test_every_exit_code_is_documented():
    assert [int(code) for code in re.findall(r"^\| (\d+) \|", DOCS, re.MULTILINE)] == list(Exit)


def test_version(run):
    assert run("--version") == (0, f"doxa {doxa.__version__}\n", "")


def test_exit_codes_tell_verdicts_and_errors_apart(run, porto):
    assert run("check", "Noor", "livesIn", "Porto").code == 0
    assert run("check", "Noor", "livesIn", "Porto", "--at", "soon").code == 1
    assert run("check", "Noor", "livesIn").code == 2
    assert run("check", "Noor", "livesIn", "Graz").code == 3
    assert run("check", "Noor", "likes", "tea").code == 4


def test_a_check_prints_its_verdict_and_proof(run, porto):
    words = "check", "Noor", "livesIn", "Graz"
    assert run(*words).out == f"contradiction\n{run(*words, '--json').json['explanation']}\n"


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["chek"], 2, "check"),
        (["facts", "--sinse", "2020"], 2, "--sinse"),
        (["facts", "--clearance", "top"], 2, "secret"),
        (["remember", "Oslo", "temperature", "-5"], 2, "-- before"),
        (["remember", "a", "b", "c", "--type", "integer"], 1, "not a valid integer"),
        (["remember", "a", "b", "\udcff"], 1, "Unicode"),
        (["remember", "Noor", "livesIn", "Graz", "--on-conflict", "reject"], 3, "Porto"),
        (["define", "mood", "--fresh-for", "1m"], 1, "fresh_for"),
        (["facts", "--tenant", ""], 1, "tenant"),
        (["load", "missing.csv"], 1, "missing.csv"),
        (["query", "missing.rq"], 1, "missing.rq"),
        (["query", "SELECT {"], 1, "SPARQL"),
        (["query", "ASK {}", "--format", "turtle"], 2, "turtle"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(run, porto, words, code, cause):
    ran = run(*words)
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, "", 1)
    assert cause in ran.err
    ran = run(*words, "--json")
    assert (ran.code, ran.out) == (code, "")
    assert cause in json.loads(ran.err)["error"]["message"]


def test_options_win_over_the_environment_and_the_later_over_the_earlier(run, monkeypatch):
    monkeypatch.setenv("DOXA_STORE", "elsewhere")
    monkeypatch.setenv("DOXA_TENANT", "a")
    run("observe", "hello")
    run("--tenant", "b", "observe", "hello")
    run("--tenant", "c", "observe", "hello", "--tenant", "d")
    assert run("--json", "tenants").json == ["a", "b", "d"]
    assert [path.name for path in Path().iterdir()] == ["elsewhere"]


@pytest.mark.parametrize("words", READS, ids=lambda words: words[0])
def test_reads_create_nothing(run, words):
    ran = run(*words)
    assert (ran.code, list(Path().iterdir())) == (1, [])
    assert "no store" in ran.err
    run("observe", "hello", "--tenant", "noor")
    files = sorted(Path("memory").iterdir())
    assert "no tenant 'nor'. It has 'noor'" in run(*words, "--tenant", "nor").err
    assert "no tenant" not in run(*words, "--tenant", "noor").err
    assert sorted(Path("memory").iterdir()) == files


def test_a_rumour_is_held_approved_and_retracted(run, porto):
    said = run("remember", "Noor", "livesIn", "Graz", "--since", "2024", "--source", "web")
    assert said.out.startswith("held: Noor lives in Graz since 2024")
    rumour = run("pending").out.splitlines()[1].split()[0]
    assert "under the floor" in run("explain", rumour).out
    assert run("approve", rumour).out.startswith("current")
    assert [each["value"] for each in run("facts", "_", "livesIn", "--json").json] == ["Graz"]
    assert porto in run("facts", "Noor", "--at", "2022").out
    assert run("retract", rumour).out.startswith("retracted")
    assert re.findall("current|retracted", run("history", "Noor").out) == ["current", "retracted"]


def test_aliases_trust_and_clearance(run, porto):
    run("alias", "Noor", "N.")
    assert run("check", "N.", "livesIn", "Porto").code == 0
    assert run("facts", "--clearance", "public").out == "No facts.\n"
    assert run("trust", "user", "0.1", "--json").json == {"source": "user", "authority": 0.1}
    assert run("check", "Noor", "livesIn", "Porto").code == 4


def test_episodes_are_filtered_and_cited(run):
    first = run("observe", "Deployed", "--cues", "a", "--cues", "b", "--json").json["id"]
    second = run("observe", "It broke", "--result", "failure", "--caused-by", first, "--json").json
    assert [each["id"] for each in run("episodes", "--cues", "b", "--json").json] == [first]
    assert "Deployed" not in run("episodes", "--result", "failure").out
    said = run("remember", "site", "status", "down", "--evidence", second["id"], "--json").json
    assert re.search("Deployed\n.*It broke", run("explain", said["fact"]["id"]).out)


@pytest.mark.parametrize(
    ("word", "kind", "expected"),
    [
        ("007", None, "007"),
        ("007", "string", "007"),
        ("-7", "integer", -7),
        ("19.90", "decimal", "19.90"),
        ("1e3", "float", 1000.0),
        ("False", "boolean", False),
        ("2021-03", "date", "2021-03"),
        ("2021-03-14T09:30Z", "datetime", "2021-03-14T09:30:00+00:00"),
        ("09:30", "time", "09:30:00"),
        ("1h30min", "duration", "PT5400S"),
        ("P1DT1S", "duration", "PT86401S"),
        ("https://example.org/a", "iri", "https://example.org/a"),
    ],
)
def test_values_are_text_unless_typed(run, word, kind, expected):
    words = [*(["--type", kind] if kind else []), "--json", "--", "it", "reads", word]
    value = run("remember", *words).json["fact"]["value"]
    assert (value, type(value)) == (expected, type(expected))
    assert run("check", *words).code == 0


def test_a_range_types_a_value_until_it_is_removed(run):
    run("define", "age", "--functional", "--range", "xsd:integer", "--fresh-for", "52w")
    assert run("remember", "Noor", "age", "041", "--json").json["fact"]["value"] == 41
    assert re.search(r"^age +1 +functional", run("relations").out, re.MULTILINE)
    name = run("ontology", "list").out.splitlines()[-1].split()[0]
    assert run("ontology", "remove", name).code == 0
    assert re.search(r"^age +1 +undeclared", run("relations").out, re.MULTILINE)


def test_define_keeps_a_relations_logic_unless_it_gives_some(run):
    assert run("define", "livesIn", "--alt-labels", "digs", "--json").json["functional"]
    assert not run("define", "livesIn", "--no-functional", "--json").json["functional"]


def test_rejected_rows_fail_a_load_that_keeps_the_rest(run, write):
    rows = write("rows.csv", "subject,relation,value,since\na,likes,b,2020\na,likes,c,soon\n")
    ran = run("load", rows)
    assert ran.code == 5
    assert re.search(r"rejected: .*3.*soon.*\nStored 1 claim, 1 rejected", ran.out)


def test_a_load_counts_each_kind_of_record(run, write):
    write("notes/fire.md", "The disk filled up. Workers starved.")
    write("notes/fix.md", "---\ntype: lesson\n---\nRotate the logs.")
    assert run("load", "notes").out == "Stored 2 episodes, 1 procedure.\n"
    assert run("load", "notes").out == "Stored 0 records, 3 already loaded.\n"


@pytest.mark.parametrize(
    "words",
    [["remember", "a", "likes", "b"], ["alias", "a", "b"], ["observe", "a"], ["learn", "a"]],
)
def test_a_write_is_filed_as_its_options_say(run, words):
    write_options = "--scope", "heron", "--sensitivity", "public", "--salience", 0.25, "--pin"
    answer = run(*words, *write_options, "--json").json
    filed = map(answer.get("claim", answer).get, ("scope", "sensitivity", "salience", "pinned"))
    assert list(filed) == ["heron", "public", 0.25, True]


def test_lint_and_plan(run, write, porto):
    assert run("ontology", "lint", write("bad.ttl", "rel:a a owl:FunctinalProperty .")).code == 5
    good = write("good.ttl", "rel:homeOf a owl:ObjectProperty ; owl:inverseOf rel:livesIn .")
    assert run("ontology", "lint", good).code == 0
    assert run("ontology", "plan", good).out.startswith("+ Porto")
    assert run("facts", "Porto").out == "No facts.\n"


def test_a_failed_audit_is_not_success(run, write, porto):
    assert run("audit", "--json").json["ok"] is True
    shape = "ex:S a sh:NodeShape ; sh:targetSubjectsOf rel:livesIn ; sh:property "
    run("load", write("shape.ttl", shape + "[ sh:path rel:livesIn ; sh:nodeKind sh:Literal ] ."))
    assert run("audit").code == 5


def test_an_export_restores_and_survives_a_mistyped_tenant(run, porto):
    run("remember", "Noor", "owns", "a key", "--sensitivity", "secret")
    assert "--clearance secret" in run("export", "all.trig").err
    assert run("export", "all.trig", "--tenant", "defualt").code == 1
    assert run("load", "all.trig", "--tenant", "copy").out.startswith("Restored")
    assert porto in run("facts", "--tenant", "copy").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_query_is_text_a_file_or_stdin(run, porto, monkeypatch, encoding):
    Path("select homes.rq").write_text(HOMES, encoding=encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(HOMES.encode(encoding))))
    for words in ([HOMES + " " * 5000], ["select homes.rq"], []):
        assert run("query", *words) == (0, "city\nPorto\n", "")


def test_query_formats(run, porto):
    (row,) = run("query", HOMES, "--json").json["results"]["bindings"]
    assert row == {"city": {"type": "literal", "value": "Porto"}}
    assert run("query", HOMES, "--at", "2000").out == "city\n"
    assert run("query", "ASK { ?s rel:livesIn ?o }", "--json").json["boolean"] is True
    assert run("query", "ASK { ?s rel:likes ?o }").out == "false\n"
    construct = f"CONSTRUCT {{ rel:a rel:b 1.23456789012e0, {json.dumps(ODD)} }} {{}}"
    turtle = run("query", construct).out
    graph = rdflib.Graph().parse(data=turtle, format="turtle")
    assert {each.toPython() for each in graph.objects()} == {1.23456789012, ODD}
    assert "\x1b" not in turtle
    assert run("query", construct, "--json").json[0]["@id"] == "urn:doxa:rel#a"


def test_csv_holds_no_formula(run, porto):
    query = 'SELECT ?v { VALUES ?v { "=1+1" " @x" "-2+3" "+a" -5 "a,\\nb" } }'
    rows = csv.reader(io.StringIO(run("query", query, "--format", "csv").out))
    assert {cell for (cell,) in rows} == {"v", "'=1+1", "' @x", "'-2+3", "'+a", "-5", "a,\nb"}


@pytest.mark.parametrize("terminal", [False, True])
def test_stored_text_stays_text(run, monkeypatch, terminal):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    episode = run("observe", ODD, "--json").json
    run("observe", "hello", "--tenant", ODD)
    said = "Noor", "livesIn", ODD
    fact = run("remember", *said, "--evidence", episode["id"], "--json").json["fact"]
    assert episode["text"] == fact["value"] == ODD
    listings = ["facts"], ["episodes"], ["tenants"], ["explain", fact["id"]], ["query", HOMES]
    for words in (*listings, ["check", *said], ["remember", *said]):
        out = run(*words).out
        assert r"[bold]:smile: \x1b[2J\x9b\u202e\r\n- forged" in out
        assert not re.search("[\x1b\x9b\u202e\r]", out + run(*words, "--json").out)


@pytest.mark.parametrize("columns", [20, 60, 80, 130])
def test_tables_lose_nothing(run, monkeypatch, columns):
    value = "ж" * 300
    fact = run("remember", "Noor", "likes", value, "--json").json["fact"]
    monkeypatch.setenv("COLUMNS", str(columns))
    row = run("facts").out.splitlines()[1].split()
    assert row[:4] == [fact["id"], "Noor", "likes", value]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    drawn = run("facts").out
    assert (drawn.count("ж"), drawn.count(fact["id"])) == (300, 1)


@pytest.mark.parametrize(
    "verb", "alias check define episodes forget history learn observe recall remember".split()
)
def test_a_verb_that_passes_on_its_arguments_names_them_as_the_api_does(verb):
    taken = inspect.signature(getattr(doxa.Memory, verb)).parameters
    for each in command([verb]).commands[verb].params:
        if each.name not in (*Common._fields, "type", "prompt"):
            assert each.name in taken
            if each.default is None and not each.required:
                assert taken[each.name].default in (None, ())


@pytest.mark.filterwarnings("always::doxa.DoxaWarning")
def test_check_text_gives_the_exit_codes_of_check(run, porto):
    texts = ["I live in Porto.", "I live in Graz.", "Hello."]
    ran = [run("check-text", text, "--speaker", "Noor") for text in texts]
    assert [each.code for each in ran] == [Exit.OK, Exit.CONTRADICTION, Exit.UNKNOWN]
    assert ran[1].out.startswith('contradiction\ncontradiction: "I live in Graz."\n')
    as_json = run("check-text", texts[1], "--speaker", "Noor", "--json").json
    assert as_json["findings"][0]["value"] == "Graz"
