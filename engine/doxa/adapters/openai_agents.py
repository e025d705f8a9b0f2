"""Memory for an agent of the OpenAI Agents SDK."""

from __future__ import annotations

import asyncio
from typing import Any, TypeVar

from agents import Agent, GuardrailFunctionOutput, OutputGuardrail, RunContextWrapper

import doxa
from doxa.adapters.loop import Loop

__all__ = ["with_memory"]

_Context = TypeVar("_Context")


def with_memory(
    agent: Agent[_Context],
    memory: doxa.Memory,
    *,
    max_tokens: int = 1200,
    hold_back: bool = True,
    sleep: bool = True,
    thread: str | None = None,
) -> Agent[_Context]:
    """A copy of the agent that gets `wake` and `recall` before the model, and records each turn.

    With `hold_back`, a reply that `check_text` vetoes trips an output guardrail, whose
    `output_info` is the `TextCheck`.
    """
    loop = Loop(memory, max_tokens, hold_back, sleep)

    async def instructions(run: RunContextWrapper[_Context], _: Agent[_Context]) -> str:
        context = await asyncio.to_thread(loop.context, _said(run))
        return "\n\n".join(filter(None, (await agent.get_system_prompt(run), context)))

    async def finish(
        run: RunContextWrapper[_Context], _: Any, output: Any
    ) -> GuardrailFunctionOutput:
        draft = output.model_dump_json() if hasattr(output, "model_dump_json") else str(output)
        veto = await asyncio.to_thread(loop.finish, _said(run), draft, thread)
        return GuardrailFunctionOutput(veto, tripwire_triggered=veto is not None)

    guardrails = [*agent.output_guardrails, OutputGuardrail(finish, name="doxa")]
    return agent.clone(instructions=instructions, output_guardrails=guardrails)


def _said(run: RunContextWrapper[Any]) -> str:
    """The user's messages at the end of the run's input."""
    said: list[str] = []
    items: list[Any] = run.turn_input
    for item in reversed(items):
        if item.get("role") == "assistant":
            break
        if item.get("role") == "user":
            parts = (
                [{"text": item["content"]}] if isinstance(item["content"], str) else item["content"]
            )
            said[:0] = (part["text"] for part in parts if "text" in part)
    return "\n".join(said)
