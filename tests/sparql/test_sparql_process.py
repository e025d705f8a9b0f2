"""The query guard, and the subprocess that runs SPARQL."""

import io
import os
import random
import signal
import socket
import subprocess
import sys
import threading

import pytest
from rdflib import XSD, BNode, Graph, Literal, URIRef, Variable
from rdflib.query import Result

from doxa.model import terms
from doxa.model.errors import QueryError, QueryTimeoutError
from doxa.sparql.guard import MAX_QUERY_BYTES, inspect
from doxa.sparql.lexer import MAX_NESTING
from doxa.sparql.process import QueryProcess

pytestmark = pytest.mark.slow

PREFIXES = {"": "urn:x:", "graph": "urn:doxa:graph:", "xsd": str(XSD)}
DATA = [
    "<urn:x:ana> <urn:x:knows> <urn:x:bo> .",
    "<urn:x:bo> <urn:x:knows> <urn:x:cy> .",
    '<urn:x:ana> <urn:x:name> "Ana"@pt .',
    f'<urn:x:bo> <urn:x:age> "41"^^<{XSD.integer}> .',
    "<urn:x:claim> <urn:x:about> <urn:x:ana> <urn:doxa:graph:claims> .",
]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork or signals")


def product(columns):
    """A pattern with 100 ** columns solutions."""
    numbers = " ".join(map(str, range(100)))
    return " ".join(f"VALUES ?v{column} {{ {numbers} }}" for column in range(columns))


RUNAWAY = f"SELECT (COUNT(*) AS ?n) {{ {product(6)} }}"


@pytest.fixture
def process():
    process = QueryProcess()
    process.add(DATA)
    yield process
    process.close()


def run(process, sparql, timeout=60):
    return process.query(sparql, PREFIXES, timeout)


def column(process, sparql):
    return [row[0] for row in run(process, sparql)]


def script(tmp_path, body):
    path = tmp_path / "script.py"
    path.write_text(f"import os\nfrom doxa.sparql.process import QueryProcess\n{body}")
    return [sys.executable, "-W", "error", str(path)]


@pytest.mark.parametrize(
    "sparql",
    [
        "SELECT ?s { GRAPH ?g { ?s ?p ?o } }",
        "select?s{graph?g{?s?p?o}}",
        "SELECT ?s FROM graph:claims { ?s ?p ?o }",
        "SELECT ?s FROM # which\n <urn:doxa:graph:claims> { ?s ?p ?o }",
        "SELECT ?s FROMgraph:claims { ?s ?p ?o }",
        "SELECT ?s FROM NAMEDgraph:claims { GRAPHgraph:claims { ?s ?p ?o } }",
        "PREFIXg:<urn:doxa:> SELECT ?s FROM g:graph:claims { ?s ?p ?o }",
        "PREFIX : <urn:doxa:graph:> SELECT ?s { graph:claims { ?s ?p ?o } }",
        "SELECT ?s { OPTIONAL { ?a ?b true.GRAPH ?h {} } GRAPH ?g { ?s ?p ?o } }",
        "SELECT ?s { FILTER('a'<'b>') GRAPH ?g { ?s ?p ?o } FILTER('a'='a') }",
        "SELECT ?s { FILTER(1<2)GRAPH?g#>\n{ ?s ?p ?o } }",
    ],
)
def test_named_graphs_are_noticed(process, sparql):
    assert inspect(sparql, PREFIXES).uses_named_graphs
    assert column(process, sparql) == [URIRef("urn:x:claim")]


@pytest.mark.parametrize(
    "sparql",
    [
        "ASK { ?service :from $graph ; graph:service :insert } # SERVICE <urn:x:y> {}",
        'ASK { ?s <urn:x:SERVICE#GRAPH> \'FROM <urn:x:y>\', "SERVICE \\" GRAPH" }',
        "ASK { ?s ?p '''it's\nSERVICE ?x {} '' GRAPH''', 'x'@service, _:service }",
        "PREFIX service: <service:x> PREFIX from: <urn:y:> ASK { service:a from:b ?service }",
        "PREFIX delete: <urn:y:> ASK { ?s delete:b :a.service }",
        "ASK { VALUES (?a ?b) { (1 <urn:x:y#graph>) } ?a ?b (1 <urn:x:service>) }",
        "ASK { ?a ?b ?c FILTER(?c<'x>SERVICE' && ?service != ?serzice) }",
        "ASK { ?a ?b '" + "(" * 1000 + "' FILTER(false) }",
    ],
)
def test_lookalikes_are_not_keywords(process, sparql):
    assert not inspect(sparql, PREFIXES).uses_named_graphs
    assert run(process, sparql).askAnswer is False


@pytest.mark.parametrize(
    ("sparql", "reason"),
    [
        ("INSERT DATA { :a :b :c }", "INSERT is an update"),
        ("# hi\nBASE <urn:y:> PREFIX a: <urn:a:> deletewhere { ?s ?p ?o }", "DELETE is an update"),
        ("DROP GRAPH graph:claims", "DROP is an update"),
        ("LOAD <urn:x:y>", "LOAD is an update"),
        ("ASK { SERVICE SILENT ?x {} }", "SERVICE is refused"),
        ("ASK { ?s ?p trueSERVICE:x {} }", "SERVICE is refused"),
        pytest.param("ASK {} #" + "é" * (MAX_QUERY_BYTES // 2), "limit of 1 MB", id="long"),
        pytest.param("ASK " + "{" * 5000, f"more than {MAX_NESTING} deep", id="groups"),
        pytest.param("ASK { FILTER(1<" + "(" * 5000 + "1>", "deep", id="in a comparison"),
        pytest.param("ASK { " + "<< " * 5000, "deep", id="triple terms"),
        (b"ASK {}", "must be text"),
        (None, "must be text"),
        pytest.param("ASK { '\ud800' }", "not valid Unicode", id="surrogate"),
    ],
)
def test_refusals(sparql, reason):
    with pytest.raises(QueryError, match=reason):
        inspect(sparql, PREFIXES)


def test_the_deepest_nesting_allowed_runs(process):
    sparql = "ASK " + "{" * MAX_NESTING + "}" * MAX_NESTING
    inspect(sparql, PREFIXES)
    assert run(process, sparql).askAnswer


@pytest.mark.parametrize(
    "template",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCe SILENT<URL>{ ?s ?p ?o } }",
        "ASK { FILTER('a'<'b>') SERVICE <URL> { ?s ?p ?o } FILTER('a'='a') }",
        "PREFIX : <URL> ASK { FILTER(1<2)SERVICE:#>\n{ ?s ?p ?o } }",
        "PREFIX : <URL> PREFIX service: <urn:y:> ASK { service:a { ?s ?p ?o } }",
        "PREFIX : <URL> PREFIX trueSERZICE: <urn:y:> ASK { ?s ?p trueSERVICE:a {} }",
        "CONSTRUCT { ?s ?p ?o } { ?s ?p ?o FILTER EXISTS { SERVICE <URL> {} } }",
        "ASK { SER\\u0056ICE <URL> { ?s ?p ?o } }",
        "ASK { OPTIONAL { ?s ?p :a.b.SERVICE <URL> {} } }",
        "LOAD <URL>",
    ],
)
def test_the_worker_calls_no_server_even_without_the_guard(process, template):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(QueryError, match=r"SERVICE is refused|not valid SPARQL"):
            run(process, template.replace("URL", url), timeout=10)
        assert not run(process, f"ASK FROM <{url}> {{ ?s ?p ?o }}", timeout=10)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "sparql",
    [
        "SELECT ?s ?age { ?s :knows ?o OPTIONAL { ?s :age ?age } } ORDER BY ?s",
        "SELECT ?name { ?s :knows ?o OPTIONAL { ?s :name ?name } } ORDER BY ?s",
        "SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?s ORDER BY ?s",
        "SELECT ?o { :ana :knows+ ?o } ORDER BY ?o",
        "SELECT ?x { VALUES ?x { 1.5 -2 true 'e' '' } }",
        "SELECT ?s { ?s :none ?o }",
        "SELECT * {}",
    ],
)
def test_select_matches_rdflib(process, sparql):
    expected = Graph().parse(data="\n".join(DATA[:-1]), format="nt").query(sparql, initNs=PREFIXES)
    result = run(process, sparql)
    assert result.vars == expected.vars
    assert result.bindings == [dict(binding) for binding in expected.bindings]
    assert list(result) == list(expected)
    assert [row.asdict() for row in result] == [row.asdict() for row in expected]
    for syntax in ("json", "xml"):
        read = Result.parse(io.BytesIO(result.serialize(format=syntax)), format=syntax)
        assert list(read) == list(result)


def test_the_other_forms(process):
    (row,) = run(process, "SELECT ?age ?none { :bo :age ?age }")
    assert (row.age.toPython(), row.none, row[Variable("age")]) == (41, None, Literal(41))
    assert list(run(process, "ASK { :ana :knows :bo }")) == [True]
    built = run(process, "CONSTRUCT { ?o :knownBy ?s } { ?s :knows ?o }")
    assert (built.type, len(built.graph)) == ("CONSTRUCT", 2)
    assert b":bo :knownBy :ana" in built.serialize(format="turtle")
    described = run(process, "PREFIX construct: <urn:x:> DESCRIBE construct:ana")
    assert described.type == "DESCRIBE"
    assert set(described.graph.objects()) == {URIRef("urn:x:bo"), Literal("Ana", lang="pt")}


def test_relative_iris_resolve_against_base(process):
    sparql = "BASE <http://example.org/a/> SELECT (<../b> AS ?x) (IRI('c') AS ?y) {}"
    (row,) = run(process, sparql)
    assert row == (URIRef("http://example.org/b"), URIRef("http://example.org/a/c"))


def test_a_prefixed_name_may_have_many_dots(process):
    (row,) = run(process, r"SELECT (:a.b.c AS ?x) (:a\.b..c.d AS ?y) (':a.b.c' AS ?z) {}")
    assert row == (URIRef("urn:x:a.b.c"), URIRef("urn:x:a.b..c.d"), Literal(":a.b.c"))


def test_any_text_comes_back_unchanged(process):
    rng = random.Random(1)
    alphabet = [*map(chr, range(0xA1)), *"\\\"'\\u \u2028\ufeff\ufffe\uffff😀\U0010ffff"]
    texts = {"".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(2000)}
    spelled = (terms.ntriples(terms.Literal(text, text, str(XSD.string))) for text in texts)
    process.add(f"<urn:x:a> <urn:x:says> {literal} ." for literal in spelled)
    expected = set(map(Literal, texts))
    assert set(column(process, "SELECT ?o { :a :says ?o }")) == expected
    assert set(run(process, "CONSTRUCT WHERE { :a :says ?o }").graph.objects()) == expected


def test_blank_nodes_keep_their_identity(process):
    process.add(["_:b <urn:x:p> <urn:x:o> ."])
    process.add(["_:b <urn:x:q> <urn:x:o> .", "_:0a <urn:x:q> <urn:x:o> ."])
    assert column(process, "SELECT ?s { ?s :p :o ; :q :o }") == [BNode("b")]
    process.remove(["_:b <urn:x:q> <urn:x:o> ."])
    assert column(process, "SELECT ?s { ?s :q :o }") == [BNode("0a")]


def test_changes_span_batches(process):
    lines = [f"<urn:x:s{n}> <urn:x:p> <urn:x:o> <urn:doxa:graph:big> ." for n in range(20_000)]
    count = "SELECT (COUNT(*) AS ?n) { GRAPH graph:big { ?s ?p ?o } }"
    process.add(iter(lines))
    process.remove(lines[5:])
    process.add([])
    assert column(process, count) == [Literal(5)]
    process.remove(lines)
    assert column(process, "SELECT ?g { GRAPH ?g {} }") == [URIRef("urn:doxa:graph:claims")]


def test_half_a_change_is_never_queried(process):
    with pytest.raises(QueryError, match="cannot take the data"):
        process.add([DATA[0], "nonsense"])
    with pytest.raises(QueryError, match="has stopped"):
        run(process, "ASK {}")


@pytest.mark.parametrize(
    ("sparql", "reason"),
    [
        ("SELECT *\n{ ?s ?p }", r"line 2, column \d+"),
        ("SELECT * { ?service ?p }", "line 1"),
        ("SELECT * {\r\n?s ?p\r\n}\r\nLIMIT 1", "line 3"),
        ("", "line 1, column 1"),
        ("ASK { ?s ex:p ?o }", "prefix 'ex:' is not declared"),
        ("ASK { ?s <p> ?o }", "has no BASE"),
        ("SELECT ?s { ?s ?p ?o } GROUP BY ?o", "variable that is unbound"),
        ("SELECT (:f(1) AS ?x) {}", "urn:x:f"),
        ("SELECT (<<( :a :b :c )>> AS ?x) {}", "triple term"),
        pytest.param(f"SELECT ?none {{ {product(4)} }}", "2,000,000 rows", id="too large"),
    ],
)
def test_the_process_outlives_a_bad_query(process, sparql, reason):
    with pytest.raises(QueryError, match=reason):
        run(process, sparql)
    assert run(process, "ASK { :ana :knows :bo }")


def test_a_runaway_query_is_killed(process):
    with pytest.raises(QueryTimeoutError, match=r"0\.1 s"):
        run(process, RUNAWAY, timeout=0.1)
    assert not process.alive


def test_a_crash_is_reported(process):
    with pytest.raises(QueryError, match="crashed"):
        run(process, "ASK " + "{" * 500_000)
    assert not process.alive


@posix_only
def test_an_interruption_kills_the_query(process):
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    run(process, "ASK {}")
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            run(process, RUNAWAY)
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)
    assert not process.alive


@posix_only
def test_a_plain_script_can_fork_and_take_ctrl_c(tmp_path):
    body = """
import signal
process = QueryProcess()
if os.fork() == 0:
    print("child", process.alive, bool(QueryProcess().query("ASK {}", {}, 60)))
    process.close()
    raise SystemExit
os.wait()
signal.signal(signal.SIGINT, signal.SIG_IGN)
os.killpg(0, signal.SIGINT)
print("parent", bool(process.query("ASK {}", {}, 60)))
"""
    done = subprocess.run(
        script(tmp_path, body), capture_output=True, text=True, timeout=60, start_new_session=True
    )
    assert (done.stdout, done.stderr) == ("child False True\nparent True\n", "")


@posix_only
@pytest.mark.parametrize("busy", [False, True])
def test_the_worker_dies_with_its_owner(tmp_path, busy):
    # The worker inherits the owner's output as a spare descriptor, which stays open until it ends.
    body = f"""
import functools, subprocess, threading
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)])
process = QueryProcess()
process.query("ASK {{}}", {{}}, 60)
threading.Timer(0.3, os._exit, [9]).start()
if {busy}:
    process.query({RUNAWAY!r}, {{}}, 60)
"""
    assert subprocess.run(script(tmp_path, body), capture_output=True, timeout=30).returncode == 9
