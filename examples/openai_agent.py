"""An agent of the OpenAI Agents SDK with a memory: python examples/openai_agent.py gpt-5"""

import asyncio
import sys

from agents import Agent, OutputGuardrailTripwireTriggered, Runner

import doxa
from doxa.adapters.openai_agents import with_memory


async def chat(model, memory, lines):
    agent = with_memory(Agent("Assistant", model=model), memory)
    for line in lines:
        try:
            print((await Runner.run(agent, line)).final_output)
        except OutputGuardrailTripwireTriggered as held:
            print("I held back my reply.", held.guardrail_result.output.output_info.explanation)


if __name__ == "__main__":
    asyncio.run(chat(sys.argv[1], doxa.open("memory").memory("Maya"), sys.stdin))
