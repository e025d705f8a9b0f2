"""The adapters' examples, in the real frameworks with a scripted model."""

import asyncio
import runpy
from pathlib import Path

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

import doxa
from doxa.adapters.langchain import MemoryMiddleware
from doxa.adapters.openai_agents import with_memory

pytestmark = pytest.mark.sqlite_only

EXAMPLES = Path(__file__).parents[1] / "examples"
LINES = ["I live in Leeds.", "I moved to Graz.", "Where could I go for a walk near home?"]
DRAFTS = ["Noted.", "Congratulations!", "You live in Leeds."]


@pytest.fixture(autouse=True)
def untraced(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    agents.set_trace_processors([])
    agents.set_tracing_disabled(True)


class Scripted(GenericFakeChatModel):
    prompts: list

    def bind_tools(self, *_, **__):
        return self

    def _generate(self, messages, *more, **options):
        self.prompts.append(messages[0].text)
        return super()._generate(messages, *more, **options)


def by_langchain(memory):
    model = Scripted(messages=iter(DRAFTS), prompts=[])
    runpy.run_path(EXAMPLES / "langchain_agent.py")["chat"](model, memory, LINES)
    return model.prompts


def by_openai_agents(memory):
    model = ScriptedModel([[assistant_message(each)] for each in DRAFTS])
    asyncio.run(runpy.run_path(EXAMPLES / "openai_agent.py")["chat"](model, memory, LINES))
    return [call.system_instructions for call in model.calls]


@pytest.mark.parametrize("run", [by_langchain, by_openai_agents])
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_draft_with_the_old_city_is_held_back(memory, site, capsys, run, is_remote):
    with doxa.connect(site.url, token=site.secret(source="agent", relay=True)) as remote:
        prompts = run(remote if is_remote else memory)

    printed = capsys.readouterr().out
    assert printed.startswith("Noted.\nCongratulations!\nI held back my reply")
    assert "noor lives in Graz" in printed and "livesIn is functional" in printed
    assert "noor lives in Graz" in prompts[-1]
    assert [each.text for each in memory.episodes() if each.source == "user"] == LINES
    assert [each.text for each in memory.episodes() if each.source == "agent"] == DRAFTS[:2]


def weather() -> str:
    """The weather now."""
    return "Sunny"


def test_langchain_records_a_turn_with_a_tool_call_once_and_by_its_thread(memory):
    call = AIMessage("", tool_calls=[{"name": "weather", "args": {}, "id": "1"}])
    model = Scripted(messages=iter([call, "It is sunny."]), prompts=[])
    memory.remember("noor", "livesIn", "Graz")
    agent = create_agent(
        model, [weather], system_prompt="Be brief.", middleware=[MemoryMiddleware(memory)]
    )

    asyncio.run(agent.ainvoke({"messages": ["Weather?"]}, {"configurable": {"thread_id": 7}}))

    assert [(e.thread, e.text) for e in memory.episodes()] == [
        ("7", "Weather?"),
        ("7", "It is sunny."),
    ]
    assert all(each.startswith("Be brief.") and "Graz" in each for each in model.prompts)


def test_openai_agents_records_a_turn_with_a_tool_call_once(memory):
    steps = [[function_call("weather", "{}", call_id="1")], [assistant_message("It is sunny.")]]
    agent = agents.Agent("A", model=ScriptedModel(steps), tools=[agents.function_tool(weather)])

    asyncio.run(agents.Runner.run(with_memory(agent, memory), "Weather?"))

    assert [each.text for each in memory.episodes()] == ["Weather?", "It is sunny."]
