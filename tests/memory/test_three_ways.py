"""One contract for a memory, its `aio` and `doxa.connect`."""

import asyncio
import io
import json
from datetime import date, timedelta
from decimal import Decimal

import pandas
import pytest
import rdflib

import doxa
from doxa.memory.aio import verbs_of
from doxa.server.routes.calls import VERBS
from live_server import ok, serving
from loopback import HANG_UP, reply
from loopback import serving as scripted

pytestmark = pytest.mark.sqlite_only


class Awaited:
    def __init__(self, aio):
        self._aio = aio

    def __getattr__(self, name):
        found = getattr(self._aio, name)
        return (lambda *a, **k: asyncio.run(found(*a, **k))) if callable(found) else found


@pytest.fixture(params=["local", "aio", "remote"])
def way(request, store, memory):
    if request.param != "remote":
        yield memory if request.param == "local" else Awaited(memory.aio)
        return
    with serving(store) as site, doxa.connect(site.url, token=site.secret(relay=True)) as remote:
        yield remote


def test_the_server_has_a_rule_for_every_verb():
    assert set(verbs_of(doxa.Memory)) == VERBS.keys() - {"owner", "token"}


def test_reads_give_the_records_that_a_local_memory_gives(way, memory):
    said = way.observe("I have moved to Graz.", at="2024-06-02T09:00+02:00", metadata={"n": [1]})
    way.remember("Noor", "livesIn", "Porto", since="2021-03")
    way.remember_all([("Noor", "livesIn", "Graz"), ("Graz", "locatedIn", "Austria")])
    way.learn("Never deploy on Fridays", kind="rule", evidence=[said])
    way.define("born", range=date, fresh_for=timedelta(days=1))
    for value in (Decimal("19.99"), 2**80, float("inf"), date(2020, 1, 2), doxa.IRI("urn:x:y")):
        assert way.remember("Noor", "has", value).fact.value == value

    for verb, *arguments in [
        *(("facts",), ("episodes",), ("procedures",), ("relations",), ("wake",), ("log",)),
        *(("history", "Noor"), ("check", "Noor", "livesIn", "Austria"), ("explain", said)),
        *(("entities", "gr"), ("pending",), ("ontologies",), ("audit",)),
    ]:
        found, expected = (getattr(each, verb)(*arguments) for each in (way, memory))
        assert (type(found), found, str(found)) == (type(expected), expected, str(expected))
    assert way.facts("Noor", "has")[0].triple == memory.facts("Noor", "has")[0].triple
    assert (way.tenant, way.owner, way.read_only) == ("noor", "noor", False)
    assert way.verify(way.checkpoint()).ok


def test_errors_keep_their_types_and_their_records(way):
    way.remember("Noor", "birthDate", "1990-06-14")

    with pytest.raises(doxa.ContradictionError) as vetoed:
        way.remember("Noor", "birthDate", "1985-01-01", on_conflict="reject")
    assert vetoed.value.check.facts[0].value == date(1990, 6, 14)
    with pytest.raises(doxa.ShapeError) as broken:
        way.remember("Noor", "likes", "tea", salience=7)
    assert broken.value.violations[0].field == "salience"
    for kind, call in [
        (doxa.NotFoundError, lambda: way.explain("c0")),
        (doxa.QueryError, lambda: way.query("SELECT")),
        (doxa.InputError, lambda: way.remember("Noor", "likes", object())),
        (doxa.LoadError, lambda: way.load("absent.csv")),
        (TypeError, lambda: way.facts(colour="red")),
    ]:
        with pytest.raises(kind):
            call()


def test_queries_graphs_and_files(way, tmp_path):
    (file := tmp_path / "t.csv").write_text("name,livesIn\nNoor,Porto\nIvo,Graz\n")
    assert way.plan(file).report.stored == way.load(file).stored == 2
    file.write_text("name,livesIn\nNoor,Porto\n")
    assert way.load(file, replace=True).retracted == 1
    assert way.load(pandas.DataFrame({"name": ["Noor"], "age": [34]})).stored == 1

    rows = way.query("SELECT ?age ?no { [] rdfs:label ?n ; rel:age ?age }", bindings={"n": "Noor"})
    assert [(row.age.toPython(), row.no) for row in rows] == [(34, None)]
    assert way.query("ASK { ?s rel:age 34 }").askAnswer
    assert len(way.query("CONSTRUCT WHERE { ?s rel:age ?o }").graph) == 1
    assert list(way.to_networkx().edges) == [("Noor", "Porto", "livesIn")]
    way.export(tmp_path / "out.ttl")
    assert set(rdflib.Graph().parse(tmp_path / "out.ttl")) == set(way.graph())
    assert way.export_procedures(io.BytesIO()) == 0


def test_a_conversation_a_task_tools_and_erasure(way):
    way.set_owner("Maya")
    way.observe_all([{"role": "user", "content": "I live in Leeds."}])
    assert [str(each.fact.value) for each in way.sleep().accepted] == ["Leeds"]

    with way.task("trip") as task:
        task["city"] = {"name": "York"}
        assert dict(task) == {"city": {"name": "York"}}
        assert "York" in task.recall("which city?").text
    assert len(way.task("trip")) == 0
    tools = {tool.__name__: tool for tool in way.tools()}
    assert tools["check"]("I", "livesIn", "Graz")["verdict"] == "contradiction"
    assert "Maya lives in Leeds" in tools["wake"]()["text"]
    assert way.forget(entity="Maya", only=way.forget(entity="Maya", dry_run=True)).verified
    assert way.owner == "noor"


def test_a_deep_proof_crosses_the_wire(site, memory):
    memory.load(
        io.StringIO(
            "@prefix r: <urn:doxa:rel#> . "
            "r:a <http://www.w3.org/2002/07/owl#propertyChainAxiom> (r:a r:b) ."
        ),
        format="turtle",
    )
    memory.remember_all([("n", "a", "n0"), *((f"n{n}", "b", f"n{n + 1}") for n in range(400))])

    with doxa.connect(site.url, token=site.secret()) as remote:
        assert (
            remote.check("n", "a", "n400").explanation == memory.check("n", "a", "n400").explanation
        )


def test_a_token_sets_the_source_and_the_rights(site, tmp_path):
    chat = [{"role": "user", "content": "Hello there", "source": "user"}]
    with doxa.connect(site.url, token=site.secret(right="write", source="agent")) as remote:
        assert remote.remember("Noor", "likes", "tea").claim.source == "agent"
        assert remote.remember_all([("Noor", "likes", "jam")])[0].claim.source == "agent"
        assert remote.observe_all(chat)[0].source == "agent"
        for forbidden in [
            lambda: remote.remember("Noor", "likes", "tea", source="user"),
            lambda: remote.remember_all(
                [{"subject": "a", "relation": "b", "value": "c", "source": "user"}]
            ),
            lambda: remote.remember_all([("Noor", "owl:sameAs", "Ivo")]),
            lambda: remote.observe("Hello", source="user"),
            lambda: remote.observe_all(chat, roles={"assistant": "user"}),
            lambda: remote.tools(source="user"),
            lambda: remote.tools(allow_forget=True),
            lambda: remote.forget(entity="Noor"),
            lambda: remote.export(tmp_path / "all.trig"),
        ]:
            with pytest.raises(doxa.ServerError) as refused:
                forbidden()
            assert refused.value.status == 403


def test_a_relaying_token_keeps_each_roles_source(site):
    chat = [{"role": role, "content": "Hello there"} for role in ("user", "assistant", "tool")]
    client = site.client(right="write", source="agent", relay=True)

    stored = ok(client.post("/v1/messages", json={"messages": chat}))

    assert [each["source"] for each in stored] == ["user", "agent", "agent"]


def test_no_call_reads_a_path_on_the_server(site, tmp_path):
    (file := tmp_path / "t.csv").write_text("name,livesIn\nNoor,Porto\n")
    with doxa.connect(site.url, token=site.secret()) as remote:
        with pytest.raises(doxa.InputError, match="sent with its content"):
            remote._call("load", {"path": str(file)})
        assert remote.facts() == []


DONE = reply({"outcome": [None]})
BUSY = reply({"error": {"type": "BusyError", "message": "busy"}}, 503)


@pytest.mark.parametrize(
    ("first", "call", "is_retried"),
    [
        (HANG_UP, lambda m: m.facts(), True),
        (HANG_UP, lambda m: m.observe("Hi", key="k"), True),
        (BUSY, lambda m: m.observe("Hi"), True),
        (HANG_UP, lambda m: m.observe("Hi"), False),
        (HANG_UP, lambda m: m.forget(entity="Ivo"), False),
        (reply(json.dumps("gateway").encode(), 502), lambda m: m.observe("Hi"), False),
    ],
)
def test_only_what_is_safe_is_tried_again(first, call, is_retried):
    with scripted(first, DONE) as server, doxa.connect(server.url, token="t") as remote:
        if is_retried:
            call(remote)
        else:
            with pytest.raises(doxa.ServerError):
                call(remote)
        assert len(server.requests) == 1 + is_retried
