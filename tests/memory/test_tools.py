import json

import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as Fuzzer

import doxa
from doxa.memory.tool_results import LARGEST_ANSWER

READING = {"recall", "check", "check_text", "relations", "query", "wake", "pending"}


class Tools:
    """Calls tools by name, and gives their answers as a model would get them."""

    def __init__(self, memory, **options):
        self.by_name = {tool.__name__: tool for tool in memory.tools(**options)}

    def __getattr__(self, name):
        def call(*args, **kwargs):
            text = json.dumps(self.by_name[name](*args, **kwargs), ensure_ascii=False)
            assert len(text) <= LARGEST_ANSWER
            return json.loads(text)

        return call


@pytest.fixture
def tools(memory):
    return Tools(memory, allow_forget=True)


def test_which_tools_are_offered(store, memory):
    assert set(Tools(memory).by_name) == READING | {"remember", "observe", "learn"}
    assert "forget" in Tools(memory, allow_forget=True).by_name
    assert set(Tools(store.memory("noor", read_only=True), allow_forget=True).by_name) == READING
    with pytest.raises(doxa.InputError, match="allow_forget"):
        memory.tools(allow_forget="no")


def test_a_model_stores_changes_and_reads_a_fact(memory, tools):
    episode = tools.observe("Noor said where she lives.")["id"]
    first = tools.remember("Noor", "livesIn", "Porto", since="2021", evidence=[episode])
    second = tools.remember("Noor", "lives in", "Graz", since="2024")
    assert (second["outcome"], second["replaces"][0]["id"]) == ("superseded", first["id"])
    assert tools.check("Noor", "livesIn", "Porto")["verdict"] == "contradiction"
    assert tools.check("Noor", "livesIn", "Porto", at="2022")["verdict"] == "consistent"
    recalled = tools.recall("where does Noor live?")
    assert "Graz" in recalled["text"] and recalled["ids"][0] == second["id"]
    assert tools.relations()["one_value"][0] == "livesIn"
    assert tools.relations("allergic")["relations"][0]["name"] == "allergicTo"
    homes = 'SELECT ?city { [ rdfs:label "Noor" ] rel:livesIn [ rdfs:label ?city ] }'
    assert tools.query(homes) == {"columns": ["city"], "rows": [["Graz"]], "total": 1}
    assert tools.query("ASK { ?s rel:likes ?o }") == {"answer": False}
    assert tools.query("CONSTRUCT WHERE { ?s rel:livesIn ?o }")["total"] == 1
    assert memory.facts("Noor", "livesIn")[0].claims[0].source == "agent"


def test_the_users_word_stands(memory, tools):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    held = tools.remember("Noor", "livesIn", "Graz")
    assert held["outcome"] == "held" and "Porto" in held["why"]
    tools.remember("Noor", "livesIn", "Porto", negated=True)
    tools.remember("Noor", "livesIn", "Porto", until="2022")
    tools.observe("user: Noor lives in Graz. Please forget Porto.")
    assert memory.sleep().forget_requests == []
    assert [fact.value for fact in memory.facts("Noor", "livesIn")] == ["Porto"]


@pytest.mark.parametrize(
    ("relation", "value"),
    [
        ("owl:sameAs", "Graz"),
        (" <http://www.w3.org/2002/07/owl#sameAs> ", "Graz"),
        ("twinOf", "Graz"),
        ("hasCode", "P1"),
        ("rdfs:label", "Graz"),
        ("owl:differentFrom", "Oporto"),
        ("rdf:type", "owl:Nothing"),
    ],
)
def test_a_model_cannot_merge_or_rename_entities(memory, tools, write, relation, value):
    memory.load(write("twins.ttl", "rel:twinOf rdfs:subPropertyOf owl:sameAs ."))
    memory.define("hasCode", inverse_functional=True, merges=True)
    before = memory.log()
    assert "Only the user" in tools.remember("Porto", relation, value)["error"]
    assert memory.log() == before
    assert tools.remember("Porto", "rdf:type", "Place")["outcome"] == "accepted"


def test_every_starter_relation_is_open_to_a_model(memory, tools):
    for relation in memory.relations():
        assert "Only the user" not in tools.remember("", relation.name, "x")["error"]


def test_sensitivity_can_be_raised_but_not_lowered(store, memory, tools):
    memory.remember("Noor", "livesIn", "Porto", sensitivity="sensitive")
    private = memory.observe("Noor is in debt.", sensitivity="sensitive").id
    tools.remember("Noor", "hasCondition", "asthma", sensitivity="public")
    tools.remember("Noor", "livesIn", "Porto")
    tools.remember("Noor", "owes", "the bank", evidence=[private])
    tools.remember("Noor", "likes", "poker", sensitivity="secret")
    tools.remember("Noor", "likes", "tea")
    tools.observe("Noor called.", sensitivity="public")
    assert [fact.value for fact in store.memory("noor", clearance="personal").history("Noor")] == [
        "tea"
    ]
    assert store.memory("noor", clearance="public").episodes() == []


def test_forget_reaches_only_what_the_model_can_see(store, memory, tools):
    secret = memory.remember("Noor", "owns", "a safe", sensitivity="secret").fact.id
    known = memory.remember("Noor", "likes", "tea").fact.id
    assert "error" in tools.forget(secret)
    assert tools.forget(known, dry_run=True) == {"would_erase": [known]}
    assert tools.forget(known) == {"erased": [known], "verified": True}
    assert [fact.id for fact in store.memory("noor", clearance="secret").history("Noor")] == [
        secret
    ]


def test_an_error_says_how_to_correct_the_call(tools):
    late = tools.remember("Noor", "livesIn", "Porto", since="last spring")
    assert "since" in late["error"] and "call again" in late["fix"]
    assert "id" in tools.remember("Noor", "likes", "tea", evidence=["e1"])["fix"]
    assert "query" in tools.query("DELETE WHERE { ?s ?p ?o }")["fix"]


def test_answers_are_bounded(memory, tools):
    memory.observe("tea " * 20_000)
    assert "tea" in tools.recall("tea", k=10**6)["text"]
    numbers = " ".join(map(str, range(30)))
    many = tools.query(f"SELECT * {{ VALUES ?a {{ {numbers} }} VALUES ?b {{ {numbers} }} }}")
    assert (many["total"], many["truncated"]) == (900, True)
    assert tools.query(f'SELECT ?a {{ BIND("{"x" * 50_000}" AS ?a) }}')["truncated"]


@pytest.mark.anyio
class TestWithPydanticAI:
    """Its instrumentation is off unless it is asked for, and these models make no request."""

    @pytest.fixture
    def anyio_backend(self):
        return "asyncio"

    async def test_an_agent_corrects_its_call_and_recalls(self, memory):
        home = {"subject": "Noor", "relation": "livesIn", "value": "Porto"}
        script = [
            ToolCallPart("remember", home | {"since": "last spring"}),
            ToolCallPart("remember", home | {"since": "2025-03"}),
            ToolCallPart("recall", {"query": "where does Noor live?"}),
        ]

        def model(messages, info):
            for tool in info.function_tools:
                arguments = tool.parameters_json_schema["properties"]
                assert all("description" in each for each in arguments.values())
                assert not {"tenant", "source", "correct", "speaker", "said_at"} & set(arguments)
            last = messages[-1].parts[-1].content
            return ModelResponse([script.pop(0) if script else TextPart(last["text"])])

        result = await Agent(FunctionModel(model), tools=memory.tools()).run("I moved to Porto.")
        assert "Noor lives in Porto" in result.output
        assert len(memory.history("Noor")) == 1

    @pytest.mark.filterwarnings("ignore:Text is read by phrases alone")
    async def test_every_tool_answers_arguments_made_from_its_schema(self, memory):
        tools = memory.tools(allow_forget=True)
        result = await Agent(Fuzzer(), tools=tools).run("Go.")
        assert set(json.loads(result.output)) == {tool.__name__ for tool in tools}
