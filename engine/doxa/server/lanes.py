"""Threads for blocking work, shared out so that slow work holds up only its own kind."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from http import HTTPStatus
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from doxa.server.errors import Refusal

_Answer = TypeVar("_Answer")

_THREADS_A_LANE = 4
_LONGEST_QUEUE = 256


class Work(Enum):
    READ = auto()
    WRITE = auto()
    RECALL = auto()
    QUERY = auto()
    UPKEEP = auto()


class _Lane:
    def __init__(self) -> None:
        self.threads = CapacityLimiter(_THREADS_A_LANE)
        self.requests = 0


class Lanes:
    """Each tenant has a lane for each kind of work. A request in a queue holds no thread."""

    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[tuple[str, Work], _Lane] = WeakValueDictionary()

    async def run(self, tenant: str, work: Work, job: Callable[[], _Answer]) -> _Answer:
        lane = self._lanes.get((tenant, work)) or self._lanes.setdefault((tenant, work), _Lane())
        if lane.requests >= _THREADS_A_LANE + _LONGEST_QUEUE:
            message = "Too many of this tenant's requests are waiting. Try again shortly."
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": "1"})
        lane.requests += 1
        try:
            return await to_thread.run_sync(job, limiter=lane.threads)
        finally:
            lane.requests -= 1
