"""Deciding what is believed. These override authority, so a right to write is not enough."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from doxa import Admission, Fact, Preview, Procedure, Right
from doxa.server import fields
from doxa.server.caller import Caller
from doxa.server.paging import Page, ScopedQuery, page_of
from doxa.server.routing import Routes

routes = Routes("Review")


class Names(fields.Fields):
    name: fields.Name
    other: fields.Name


class AliasRequest(fields.Filed, Names):
    pass


class PreviewRequest(fields.Fields):
    ruling: Literal["approve", "retract"] = "approve"


class TrustRequest(fields.Fields):
    source: str = Field(description="The source to rate.", examples=["web"])
    authority: fields.Share


@routes.get("/pending")
def pending(caller: Caller, query: Annotated[ScopedQuery, Query()]) -> Page[Fact]:
    """The held and disputed facts."""
    return page_of(caller.memory.pending(**query.filters()), query)


@routes.post("/records/{id}/preview", Right.MANAGE)
def preview(caller: Caller, id: str, body: PreviewRequest) -> Preview:
    """Which beliefs a ruling would change, and from when. Nothing is changed."""
    return caller.memory.preview(id, body.ruling)


@routes.post("/records/{id}/approve", Right.MANAGE)
def approve(caller: Caller, id: str) -> Fact | Procedure:
    """Makes a fact or procedure beat the rivals that are now on record."""
    return caller.memory.approve(id)


@routes.post("/records/{id}/retract", Right.MANAGE)
def retract(caller: Caller, id: str) -> Fact | Procedure:
    """Withdraws a fact or procedure as never true. What it ended comes back."""
    return caller.memory.retract(id)


@routes.post("/aliases", Right.MANAGE)
def alias(caller: Caller, body: AliasRequest) -> Admission:
    """Says that two names are one entity. Retract the resulting fact to part them again."""
    return caller.memory.alias(**body.model_dump(), source=caller.token.source)


@routes.post("/trust", Right.MANAGE)
def trust(caller: Caller, body: TrustRequest) -> None:
    """Sets a source's authority, for its past claims as well."""
    caller.memory.trust(body.source, body.authority)
