"""A memory's verbs, awaitable."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any


def verbs_of(kind: type) -> dict[str, Callable[..., Any]]:
    """A class's public methods. The awaitable and the remote ones are both made from these."""
    return {
        name: each for name, each in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_"
    }


class AsyncMemory:
    """From `memory.aio`. Each verb runs in a thread, so one that is cancelled still finishes."""

    def __init__(self, memory: object) -> None:
        self._memory = memory

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._memory, name)
        return _awaitable(found) if inspect.ismethod(found) else found

    def __dir__(self) -> list[str]:
        return [name for name in dir(self._memory) if name[0] != "_"]

    def __repr__(self) -> str:
        return f"{self._memory!r}.aio"


def _awaitable(verb: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    @functools.wraps(verb)
    async def call(*arguments: Any, **options: Any) -> Any:
        import asyncio

        return await asyncio.to_thread(verb, *arguments, **options)

    return call
