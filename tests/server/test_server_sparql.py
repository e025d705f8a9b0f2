"""The SPARQL 1.1 Protocol, through the clients that people use."""

import csv
import io
import json
import urllib.parse
import urllib.request
import warnings
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from rdflib.query import Result

import doxa
from live_server import claim, ok, refusal, serving

ODD = 'a "b" <c> & \\ \t\r\n é 李 😀'
VALUES = [ODD, "", 0, False, 0.1234567890123]
SPELLINGS = {str(rdflib.Literal(value)) for value in VALUES}
HOMES = "SELECT ?city { ?who rel:livesIn [ rdfs:label ?city ] }"
NOTED = "{ ?who rel:noted ?value }"
NUMBERS = " ".join(map(str, range(100)))
ENDLESS = "SELECT (SUM(?a * ?b * ?c * ?d * ?e * ?f) AS ?sum) {{ {} }}".format(
    " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abcdef")
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with doxa.open(tmp_path_factory.mktemp("store"), embedder=None) as store:
        memory = store.memory("noor")
        memory.remember("Noor", "livesIn", "Porto", since="2021")
        memory.remember("Noor", "livesIn", "Graz", since="2024")
        for number, value in enumerate(VALUES):
            memory.remember(f"Note {number}", "noted", rdflib.Literal(value))
        with serving(store) as running:
            yield running


@pytest.fixture(scope="module")
def ask(site):
    client = site.client(right="read")
    return lambda query, accept="*/*", **more: client.get(
        "/v1/sparql", params={"query": query, **more}, headers={"Accept": accept}
    )


def cities(result):
    return [row["city"]["value"] for row in result["results"]["bindings"]]


@pytest.mark.parametrize(
    ("method", "form"), [("GET", "urlencoded"), ("POST", "urlencoded"), ("POST", "postdirectly")]
)
def test_sparqlwrapper(site, method, form):
    wrapper = SPARQLWrapper.SPARQLWrapper(f"{site.url}/v1/sparql", returnFormat="json")
    wrapper.addCustomHttpHeader("Authorization", f"Bearer {site.secret(right='read')}")
    wrapper.setMethod(method)
    wrapper.setRequestMethod(form)
    wrapper.setQuery(HOMES)
    assert cities(wrapper.queryAndConvert()) == ["Graz"]
    wrapper.addParameter("at", "2022")
    assert cities(wrapper.queryAndConvert()) == ["Porto"]


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflibs_sparql_store(site, method):
    login = ("", site.secret(right="read"))
    graph = rdflib.Graph(SPARQLStore(f"{site.url}/v1/sparql", method=method, auth=login))
    noor = graph.value(predicate=rdflib.RDFS.label, object=rdflib.Literal("Noor"))
    home = graph.value(noor, rdflib.URIRef("urn:doxa:rel#livesIn"))
    assert graph.value(home, rdflib.RDFS.label) == rdflib.Literal("Graz")
    assert len(graph.query(f"CONSTRUCT WHERE {NOTED}")) == len(VALUES)


@pytest.mark.parametrize(
    "media_type",
    [
        "application/sparql-results+json",
        "application/sparql-results+xml",
        "text/tab-separated-values",
    ],
)
def test_solutions_are_exact_in_each_format(ask, media_type):
    response = ask(f"SELECT ?value ?unbound {NOTED}", media_type)
    assert response.headers["Content-Type"].startswith(media_type)
    format = pyoxigraph.QueryResultsFormat.from_media_type(media_type)
    rows = pyoxigraph.parse_query_results(response.content, format)
    found = {row["value"].value for row in rows}
    del rows  # Oxigraph's readers must be let go of by the thread that made them.
    assert found == SPELLINGS


def test_xml_has_every_kind_of_term_and_answer(ask):
    def read(query):
        return Result.parse(io.BytesIO(ask(query, "application/sparql-results+xml").content))

    (row,) = read('SELECT (<urn:a> AS ?a) (BNODE() AS ?b) ("oi"@pt AS ?c) (0 AS ?d) {}')
    assert isinstance(row.b, rdflib.BNode)
    assert (row.a, row.c) == (rdflib.URIRef("urn:a"), rdflib.Literal("oi", lang="pt"))
    assert row.d == rdflib.Literal(0)
    assert [read(f"ASK {{ FILTER ({word}) }}").askAnswer for word in ("1", "0")] == [True, False]


def test_csv(ask):
    text = ask(f"SELECT ?value ?who {NOTED}", "text/csv").text
    assert {row["value"] for row in csv.DictReader(io.StringIO(text, newline=""))} == SPELLINGS


@pytest.mark.parametrize(
    "media_type",
    ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"],
)
def test_graphs_are_exact_in_each_format(ask, media_type):
    response = ask(f"CONSTRUCT WHERE {NOTED}", media_type)
    format = pyoxigraph.RdfFormat.from_media_type(media_type)
    triples = pyoxigraph.parse(response.content, format)
    assert {each.object.value for each in triples} == SPELLINGS


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/sparql-results+json"),
        ("text/html, */*;q=0.1", "application/sparql-results+json"),
        ("application/json;q=0.5, TEXT/CSV; charset=utf-8", "text/csv"),
        ("text/*, text/csv;q=0", "text/tab-separated-values"),
    ],
)
def test_negotiation(ask, accept, chosen):
    assert ask(HOMES, accept).headers["Content-Type"].startswith(chosen)


def test_a_format_that_cannot_carry_the_result_is_passed_over(ask):
    bell, xml = r'SELECT ("\u0007" AS ?x) {}', "application/sparql-results+xml"
    assert refusal(ask(bell, xml)) == refusal(ask(HOMES, "text/turtle")) == (406, "NotAcceptable")
    assert ok(ask(bell, f"{xml}, */*;q=0.1"))["results"]["bindings"][0]["x"]["value"] == "\a"
    nameless = "CONSTRUCT { <urn:a> <http://example.org/1> 2 } {}"
    assert ask(nameless, "application/rdf+xml").status_code == 406


def test_what_the_protocol_does_not_offer_is_refused(site, ask):
    client, update = site.client(), "DELETE WHERE { ?s ?p ?o }"

    def post(body, media_type):
        return client.post("/v1/sparql", content=body, headers={"Content-Type": media_type})

    refused = [
        ask(update),
        ask("SELECT"),
        ask(HOMES, **{"default-graph-uri": "urn:a"}),
        ask(HOMES, **{"named-graph-uri": "urn:a"}),
        ask(HOMES, timeout="soon"),
        ask([HOMES, HOMES]),
        client.get("/v1/sparql"),
        client.get("/v1/sparql?query=ASK%7B%7D%23%FF"),
        client.post("/v1/sparql", data={"update": update}),
        post(update, "application/sparql-update"),
        post(b"\xff", "application/sparql-query"),
    ]
    assert [each.status_code for each in refused] == [400] * len(refused)
    assert refusal(post(HOMES, "text/plain")) == (415, "UnsupportedMediaType")
    assert cities(ok(ask(HOMES))) == ["Graz"]


def test_a_slow_query_stalls_nothing_and_is_stopped_at_the_servers_limit(tmp_path):
    store = doxa.open(tmp_path, embedder=None)
    with store, serving(store, query_timeout=4) as site, ThreadPoolExecutor() as threads:
        client = site.client()
        ok(client.post("/v1/facts", json=claim()))
        slow = threads.submit(client.post, "/v1/sparql", data={"query": ENDLESS, "timeout": 1000})
        for number in range(5):
            ok(client.post("/v1/facts", json=claim(relation="likes", value=f"tea {number}")))
            assert cities(ok(client.get("/v1/sparql", params={"query": HOMES}))) == ["Porto"]
        assert not slow.done()
        assert refusal(slow.result()) == (504, "QueryTimeoutError")


def test_clients_that_wait_for_a_challenge_or_name_the_default_graph(site, memory):
    memory.remember("Noor", "livesIn", "Graz")
    url, secret = f"{site.url}/v1/sparql", site.secret()
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, url, "any", secret)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPBasicAuthHandler(passwords)
    )
    asked = {"query": "ASK { ?s a doxa:Claim }", "default-graph-uri": "urn:doxa:graph:claims"}

    with opener.open(f"{url}?{urllib.parse.urlencode(asked)}") as reply:
        assert json.load(reply)["boolean"]
    dataset = rdflib.Dataset(SPARQLStore(url, auth=("", secret)))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        assert len(dataset.query("SELECT * { ?s <urn:doxa:rel#livesIn> ?o }")) == 1
