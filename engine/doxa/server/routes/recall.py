"""Recall, its traces, and feedback on what it gave."""

from typing import Annotated

from fastapi import Query
from pydantic import Field, StrictBool

from doxa import MemoryType, Recall, Right, Trace, Tuning, Wake
from doxa.server import fields
from doxa.server.caller import Caller, Work
from doxa.server.paging import Page, Paged, page_of_latest
from doxa.server.routing import Routes

routes = Routes("Recall")


class RecallRequest(fields.Fields):
    query: str = Field(examples=["Where does Noor live?"])
    k: int = Field(10, ge=1, le=1000, description="The most items to give.")
    max_tokens: fields.Count | None = None
    cues: fields.Cues = Field([])
    at: fields.At = None
    types: list[MemoryType] | None = None
    frozen: StrictBool = Field(False, description="Also reaches closed scopes and quarantine.")
    scope: fields.ReadScope = None
    where: fields.Where = None
    dry_run: StrictBool = Field(False, description="Leaves no trace, and counts as no use.")


class WakeQuery(fields.Fields):
    max_tokens: fields.Count = 1000
    scope: fields.ReadScope = None


class FeedbackRequest(fields.Fields):
    helped: StrictBool


@routes.post("/recall", Right.READ, Work.RECALL)
def recall(caller: Caller, body: RecallRequest) -> Recall:
    """What bears on a question. With a token that can only read, nothing is recorded."""
    memory = caller.reader if body.dry_run else caller.memory
    return memory.recall(**body.model_dump(exclude={"dry_run"}))


@routes.get("/wake")
def wake(caller: Caller, query: Annotated[WakeQuery, Query()]) -> Wake:
    """The opening context of a conversation."""
    return caller.memory.wake(**query.model_dump())


@routes.post("/records/{id}/feedback", Right.WRITE)
def feedback(caller: Caller, id: str, body: FeedbackRequest) -> None:
    """Says whether a record helped. That moves its rank, and never what is believed."""
    caller.memory.feedback(id, helped=body.helped)


@routes.get("/tuning", Right.MANAGE, Work.UPKEEP)
def tune(caller: Caller) -> Tuning:
    """Half-lives fitted to the feedback. It changes nothing."""
    return caller.memory.tune()


@routes.get("/traces")
def traces(caller: Caller, query: Annotated[Paged, Query()]) -> Page[Trace]:
    """What earlier recalls gave, newest first."""
    return page_of_latest(caller.memory.traces, query)


@routes.get("/traces/{id}")
def trace(caller: Caller, id: str) -> Trace:
    """What one recall gave, and why."""
    return caller.memory.trace(id)
