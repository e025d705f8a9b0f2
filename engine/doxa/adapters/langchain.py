"""Memory as middleware, for LangChain's `create_agent` and so for LangGraph."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langgraph.config import get_config

import doxa
from doxa.adapters.loop import Loop

__all__ = ["MemoryMiddleware"]

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]


class MemoryMiddleware(AgentMiddleware[Any, Any]):
    """Puts `wake` and `recall` before the model, and records the turn after it.

    With `hold_back`, a reply that `check_text` vetoes is replaced by the proof, and the check is in
    its `response_metadata["doxa_veto"]`. The thread is by default the run's `thread_id`.
    """

    def __init__(
        self,
        memory: doxa.Memory,
        *,
        max_tokens: int = 1200,
        hold_back: bool = True,
        sleep: bool = True,
        thread: str | None = None,
    ) -> None:
        self._loop, self._thread = Loop(memory, max_tokens, hold_back, sleep), thread

    def wrap_model_call(
        self, request: _Request, handler: Callable[[_Request], _Response]
    ) -> _Response:
        return self._after(request, handler(self._before(request)))

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> _Response:
        response = await handler(await asyncio.to_thread(self._before, request))
        return await asyncio.to_thread(self._after, request, response)

    def _before(self, request: _Request) -> _Request:
        if not (context := self._loop.context(_said(request))):
            return request
        own = request.system_message.content if request.system_message else ""
        if isinstance(own, str):
            return request.override(system_message=SystemMessage(f"{own}\n\n{context}".lstrip()))
        return request.override(
            system_message=SystemMessage([*own, {"type": "text", "text": context}])
        )

    def _after(self, request: _Request, response: _Response) -> _Response:
        draft = next(each for each in response.result if isinstance(each, AIMessage))
        if draft.tool_calls and response.structured_response is None:
            return response  # the turn is not over
        thread = self._thread or get_config().get("configurable", {}).get("thread_id")
        veto = self._loop.finish(_said(request), str(draft.text), thread and str(thread))
        if veto is None:
            return response
        text = f"I held back my reply, since it contradicts what I know.\n{veto.explanation}"
        notice = AIMessage(text, id=draft.id, response_metadata={"doxa_veto": doxa.as_json(veto)})
        return ModelResponse([notice])


def _said(request: _Request) -> str:
    """The user's messages since the model last finished a reply."""
    said: list[str] = []
    for message in reversed(request.messages):
        if isinstance(message, AIMessage) and not message.tool_calls:
            break
        said[:0] = [str(message.text)] * isinstance(message, HumanMessage)
    return "\n".join(said)
