"""Stating, checking and listing facts."""

from typing import Annotated

from fastapi import Query
from pydantic import Field, StrictBool

from doxa import Admission, Check, Explanation, Fact, OnConflict, Right, TextCheck
from doxa.server import fields
from doxa.server.caller import Caller, Work
from doxa.server.paging import Page, Paged, page_of
from doxa.server.routing import Routes

routes = Routes("Facts")


class Statement(fields.Fields):
    subject: fields.Name
    relation: fields.RelationName
    value: fields.Value
    datatype: fields.Datatype = None
    negated: StrictBool = Field(False, description="The statement is that this is not so.")


class RememberRequest(fields.Filed, Statement):
    since: fields.Time = None
    until: fields.Time = None
    said_at: fields.Time = None
    evidence: fields.EpisodeIds = Field([])
    correct: StrictBool = Field(
        False, description="Its rivals of no more authority were never true."
    )
    on_conflict: OnConflict = OnConflict.RESOLVE


class ClaimsRequest(fields.Fields):
    claims: list[RememberRequest]


class CheckRequest(Statement):
    at: fields.At = None
    known_at: fields.KnownAt = None
    scope: fields.ReadScope = None


class TextRequest(fields.Fields):
    text: str = Field(examples=["Since you live in Graz, take the tram."])
    speaker: str | None = Field(None, description='Who "I" is. Default: the owner.')
    at: fields.At = None
    scope: fields.ReadScope = None


class FactsQuery(Paged):
    where: fields.WhereText = None
    subject: fields.Name | None = None
    relation: fields.RelationName | None = None
    value: str | None = None
    datatype: fields.Datatype = None
    negated: bool = False
    at: fields.At = None
    known_at: fields.KnownAt = None
    scope: fields.ReadScope = None


class HistoryQuery(Paged):
    where: fields.WhereText = None
    subject: fields.Name
    relation: fields.RelationName | None = None
    known_at: fields.KnownAt = None
    scope: fields.ReadScope = None


class EntitiesQuery(fields.Fields):
    search: str | None = None
    type: fields.RelationName | None = Field(None, description="A class.")
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)
    scope: fields.ReadScope = None


@routes.post("/facts", Right.WRITE)
def remember(caller: Caller, body: RememberRequest) -> Admission:
    """Stores a claim in the name of the token's source, and reports what it did to the beliefs."""
    caller.require_relation(body.relation)
    arguments = fields.with_typed_value(body.model_dump())
    return caller.memory.remember(**arguments, source=caller.token.source)


@routes.post("/facts/all", Right.WRITE)
def remember_all(caller: Caller, body: ClaimsRequest) -> list[Admission]:
    """Stores claims in one transaction, or else none of them."""
    claims = [fields.with_typed_value(each.model_dump()) for each in body.claims]
    return caller.memory.remember_all(caller.own_claims(claims))


@routes.get("/facts")
def facts(caller: Caller, query: Annotated[FactsQuery, Query()]) -> Page[Fact]:
    """The believed facts that match, entailed ones last."""
    return page_of(caller.memory.facts(**fields.with_typed_value(query.filters())), query)


@routes.post("/check", Right.READ, Work.READ)
def check(caller: Caller, body: CheckRequest) -> Check:
    """Rules a claim consistent, a contradiction or unknown, with proof. It stores nothing."""
    return caller.memory.check(**fields.with_typed_value(body.model_dump()))


@routes.post("/check-text", Right.READ, Work.READ)
def check_text(caller: Caller, body: TextRequest) -> TextCheck:
    """Checks each claim that a text makes or takes for granted. It stores nothing."""
    return caller.memory.check_text(**body.model_dump())


@routes.get("/history")
def history(caller: Caller, query: Annotated[HistoryQuery, Query()]) -> Page[Fact]:
    """A subject's stated facts of every status, oldest first."""
    return page_of(caller.memory.history(**query.filters()), query)


@routes.get("/entities")
def entities(caller: Caller, query: Annotated[EntitiesQuery, Query()]) -> list[str]:
    """Entities by part of a name or a label, the closest first, or by class."""
    return caller.memory.entities(**query.model_dump())


@routes.get("/classes")
def classes(caller: Caller) -> list[str]:
    """The classes that have a member."""
    return caller.memory.classes()


@routes.get("/records/{id}")
def explain(caller: Caller, id: str) -> Explanation:
    """Any record, with its proof and provenance."""
    return caller.memory.explain(id)
