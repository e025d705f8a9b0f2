"""Episodes, and the procedures and digests that come of them."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

import doxa
from doxa import Digest, Episode, Procedure, Related, Right
from doxa.server import fields
from doxa.server.caller import Caller
from doxa.server.paging import Page, Paged, ScopedQuery, page_of, page_of_latest
from doxa.server.routing import Routes

routes = Routes("Episodes and procedures")


class Text(fields.Fields):
    text: str = Field(examples=["I have moved to Graz."])
    cues: fields.Cues = Field([])


class ObserveRequest(fields.Filed, Text):
    speaker: str | None = None
    at: fields.Time = None
    thread: str | None = Field(None, description="The conversation that it belongs to.")
    result: doxa.Result | None = None
    caused_by: fields.EpisodeIds = Field([])


class LearnRequest(fields.Filed, Text):
    kind: doxa.ProcedureKind = doxa.ProcedureKind.PROCEDURE
    steps: list[str] = Field([])
    action: doxa.Action | None = Field(None, description="For a rule: warn, verify_first or block.")
    when: fields.Cues = Field([], description="The cues that must all recur for a rule to apply.")
    replaces: str | None = Field(None, description="The id of an older version.")
    evidence: fields.EpisodeIds = Field([])


class MessagesRequest(fields.Filed):
    messages: list[dict[str, Any]] = Field(
        description="As the OpenAI and Anthropic APIs take them.",
        examples=[[{"role": "user", "content": "I have moved to Graz."}]],
    )
    thread: str | None = None
    at: fields.Time = None
    cues: fields.Cues = Field([])


class EpisodesQuery(ScopedQuery):
    where: fields.WhereText = None
    since: fields.Time = None
    until: fields.Time = None
    cues: fields.Cues = Field([])
    result: doxa.Result | None = None
    thread: str | None = None


class ProceduresQuery(ScopedQuery):
    where: fields.WhereText = None
    kind: doxa.ProcedureKind | None = None
    status: doxa.Status = doxa.Status.CURRENT


class RelatedQuery(Paged):
    name: str = Field(description="A note's name, or an episode's id.")
    depth: fields.Count = 3


@routes.post("/episodes", Right.WRITE)
def observe(caller: Caller, body: ObserveRequest) -> Episode:
    """Appends something that was said or that happened."""
    return caller.memory.observe(**body.model_dump(), source=caller.token.source)


@routes.post("/messages", Right.WRITE)
def observe_all(caller: Caller, body: MessagesRequest) -> list[Episode]:
    """Appends a conversation. If the token relays, each role keeps its own source."""
    return caller.observe_all(**body.model_dump())


@routes.get("/episodes")
def episodes(caller: Caller, query: Annotated[EpisodesQuery, Query()]) -> Page[Episode]:
    """The episodes that meet every condition, newest first."""
    return page_of_latest(caller.memory.episodes, query)


@routes.post("/procedures", Right.WRITE)
def learn(caller: Caller, body: LearnRequest) -> Procedure:
    """Stores know-how: a procedure, preference, lesson, obstacle or rule."""
    return caller.memory.learn(**body.model_dump(), source=caller.token.source)


@routes.get("/procedures")
def procedures(caller: Caller, query: Annotated[ProceduresQuery, Query()]) -> Page[Procedure]:
    """The procedures of one status, oldest first."""
    return page_of(caller.memory.procedures(**query.filters()), query)


@routes.get("/digests")
def digests(caller: Caller, query: Annotated[ScopedQuery, Query()]) -> Page[Digest]:
    """The summaries that sleep has made, newest first."""
    return page_of_latest(caller.memory.digests, query)


@routes.get("/related")
def related(caller: Caller, query: Annotated[RelatedQuery, Query()]) -> Page[Related]:
    """The notes or episodes linked to one, in causal order."""
    return page_of(caller.memory.related(**query.filters()), query, lambda each: each.record.id)
