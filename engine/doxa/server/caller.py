"""The bearer of a token: the one memory that it reaches, and the threads that its work runs in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response

import doxa
from doxa.server.errors import Refusal
from doxa.server.lanes import Lanes, Work

__all__ = ["Caller", "Work"]

_RELAYED = ("user", "agent", "web")
_TRIPLE = ("subject", "relation", "value")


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

    def source_for(self, asked: object, may_relay: bool = False) -> Any:
        """The token's own, unless it relays what another said."""
        if asked is None or asked == self.token.source:
            return self.token.source
        if may_relay and self.token.relay and asked in _RELAYED:
            return asked
        message = f"source is set by the token, and this one's is {self.token.source!r}."
        raise Refusal(HTTPStatus.FORBIDDEN, message)

    def require_relation(self, relation: Any) -> None:
        if self.token.right < doxa.Right.MANAGE and self.memory.makes_alias(relation):
            self.require(doxa.Right.MANAGE, "This relation makes an alias, which")

    def own_claims(self, claims: object) -> Any:
        """Each in the token's name. What is no list of claims is left for the verb to refuse."""
        if isinstance(claims, str | Mapping) or not isinstance(claims, Iterable):
            return claims
        return [self._own_claim(each) for each in claims]

    def observe_all(self, messages: Any, roles: Any = None, **options: Any) -> list[doxa.Episode]:
        """Only a token that relays has each role keep its source."""
        if "source" in options:
            self.source_for(options.pop("source"))
        for source in roles.values() if isinstance(roles, Mapping) else ():
            self.source_for(source, may_relay=True)
        most = None if self.token.relay else self.token.source
        return self.memory.observe_all(messages, roles=roles, source=most, **options)

    def _own_claim(self, claim: object) -> object:
        if (
            isinstance(claim, Sequence)
            and not isinstance(claim, str)
            and len(claim) == len(_TRIPLE)
        ):
            claim = dict(zip(_TRIPLE, claim, strict=True))
        if not isinstance(claim, Mapping):
            return claim
        if "relation" in claim:
            self.require_relation(claim["relation"])
        return {**claim, "source": self.source_for(claim.get("source"))}

    async def run(self, work: Work, job: Callable[[], Response]) -> Response:
        return await self._lanes.run(self.token.tenant, work, job)

    def _open(self, read_only: bool) -> doxa.Memory:
        token = self.token
        actor = f"{token.source:.500} ({token.id})"
        return self._store.memory(
            token.tenant, clearance=token.clearance, read_only=read_only, actor=actor
        )
