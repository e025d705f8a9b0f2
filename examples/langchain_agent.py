"""A LangChain agent with a memory: python examples/langchain_agent.py openai:gpt-5"""

import sys

from langchain.agents import create_agent

import doxa
from doxa.adapters.langchain import MemoryMiddleware


def chat(model, memory, lines):
    agent = create_agent(model, middleware=[MemoryMiddleware(memory)])
    for line in lines:
        print(agent.invoke({"messages": [line]})["messages"][-1].text)


if __name__ == "__main__":
    chat(sys.argv[1], doxa.open("memory").memory("Maya"), sys.stdin)
