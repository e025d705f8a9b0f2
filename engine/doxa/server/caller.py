"""The bearer of a token: the one memory that it reaches, and the threads that its work runs in."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from http import HTTPStatus
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from fastapi import Request, Response

import doxa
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
    """A few threads for each tenant and kind of work, so slow work holds up only its own kind."""

    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[tuple[str, Work], _Lane] = WeakValueDictionary()

    async def run(self, tenant: str, work: Work, job: Callable[[], _Answer]) -> _Answer:
        lane = self._lanes.setdefault((tenant, work), _Lane())
        if lane.requests >= _THREADS_A_LANE + _LONGEST_QUEUE:
            message = "Too many of this tenant's requests are waiting. Try again shortly."
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": "1"})
        lane.requests += 1
        try:
            return await to_thread.run_sync(job, limiter=lane.threads)
        finally:
            lane.requests -= 1


class Caller:
    """Routes get this and never the store, so that none of them can reach another tenant."""

    def __init__(self, request: Request) -> None:
        self.token: doxa.Token = request.state.token
        self._store: doxa.Store = request.app.state.store
        self._lanes: Lanes = request.app.state.lanes

    @cached_property
    def memory(self) -> doxa.Memory:
        return self._open(read_only=self.token.right is doxa.Right.READ)

    @cached_property
    def reader(self) -> doxa.Memory:
        """Records nothing, whatever the token's right."""
        return self._open(read_only=True)

    def require(self, right: doxa.Right, what: str = "This") -> None:
        if self.token.right < right:
            message = (
                f"{what} needs a token with the right to {right}, not only to {self.token.right}."
            )
            raise Refusal(HTTPStatus.FORBIDDEN, message)

    async def run(self, work: Work, job: Callable[[], Response]) -> Response:
        return await self._lanes.run(self.token.tenant, work, job)

    def _open(self, read_only: bool) -> doxa.Memory:
        token = self.token
        actor = f"{token.source:.500} ({token.id})"
        return self._store.memory(
            token.tenant, clearance=token.clearance, read_only=read_only, actor=actor
        )
