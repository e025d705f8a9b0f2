"""The threads that requests' work runs in."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from http import HTTPStatus
from typing import TypeVar
from weakref import WeakValueDictionary

from doxa.server.errors import Refusal

_Answer = TypeVar("_Answer")

_THREADS_A_LANE = 4
_LONGEST_QUEUE = 256
_MOST_THREADS = 1024
_HEAD_START = 0.015


class Work(Enum):
    READ = auto()
    WRITE = auto()
    RECALL = auto()
    QUERY = auto()
    UPKEEP = auto()


class _Lane:
    def __init__(self) -> None:
        self.threads = asyncio.Semaphore(_THREADS_A_LANE)
        self.requests = 0


class Lanes:
    """A few threads for each tenant and kind of work, so slow work holds up only its own kind."""

    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[tuple[str, Work], _Lane] = WeakValueDictionary()
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "doxa-request")
        self._starting = asyncio.Lock()

    async def run(self, tenant: str, work: Work, job: Callable[[], _Answer]) -> _Answer:
        lane = self._lanes.setdefault((tenant, work), _Lane())
        if lane.requests >= _THREADS_A_LANE + _LONGEST_QUEUE:
            message = "Too many of this tenant's requests are waiting. Try again shortly."
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": "1"})
        lane.requests += 1
        try:
            async with lane.threads:
                return await self.in_turn(job)
        finally:
            lane.requests -= 1

    async def in_turn(self, job: Callable[[], _Answer]) -> _Answer:
        """Each job has a head start, in which most finish, before the next begins.

        Threads that run together hand the interpreter's lock to and fro at each SQL statement,
        which costs more than their work.
        """
        async with self._starting:
            done = asyncio.get_running_loop().run_in_executor(self._threads, job)
            await asyncio.wait([done], timeout=_HEAD_START)
        return await done
