"""The bearer of a token, and the one memory that it reaches."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from http import HTTPStatus

from fastapi import Request, Response

import doxa
from doxa.server.errors import Refusal
from doxa.server.lanes import Lanes, Work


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
        return self._store.memory(token.tenant, clearance=token.clearance, read_only=read_only)
