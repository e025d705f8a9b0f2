"""Consolidating, freezing and erasing, and the evidence that it was done."""

from operator import attrgetter
from typing import Annotated, Any

from fastapi import Query
from pydantic import Field, StrictBool

from doxa import Audit, Checkpoint, LogEntry, Plan, Receipt, Right, SleepReport, Token, Verification
from doxa.server import fields
from doxa.server.caller import Caller, Work
from doxa.server.paging import Page, Paged, page_of_latest
from doxa.server.routing import Routes

routes = Routes("Upkeep")


class SleepRequest(fields.Fields):
    dry_run: StrictBool = False
    reread: StrictBool = Field(False, description="Reads the old episodes again too.")


class UpgradeRequest(fields.Fields):
    dry_run: StrictBool = Field(False, description="Only shows what would change.")


class ErasureRequest(fields.Fields):
    """Give one of `id`, `entity`, `source` and `text`."""

    id: str | None = None
    entity: str | None = None
    source: str | None = Field(None, description="The source whose records are to be erased.")
    text: str | None = None
    keep: list[str] = Field([], description="The ids of records to spare.")
    only: dict[str, Any] | None = Field(None, description="A dry run's receipt: no more is erased.")
    dry_run: StrictBool = Field(False, description="Only lists what would be erased.")


class ScopeRequest(fields.Fields):
    name: str


class OwnerRequest(fields.Fields):
    name: str | None = Field(description="Null goes back to the tenant's name.")


class VerifyRequest(fields.Fields):
    kept: list[dict[str, Any]] = Field([], description="Receipts and checkpoints, as they came.")


@routes.get("/token")
def token(caller: Caller) -> Token:
    """The tenant, source, clearance and right of the token that asks."""
    return caller.token


@routes.get("/owner")
def owner(caller: Caller) -> str:
    """Who "I" and "my" mean."""
    return caller.memory.owner


@routes.post("/owner", Right.MANAGE)
def set_owner(caller: Caller, body: OwnerRequest) -> None:
    """Stores who "I" and "my" mean."""
    caller.memory.set_owner(body.name)


@routes.post("/sleep", Right.MANAGE, Work.UPKEEP)
def sleep(caller: Caller, body: SleepRequest | None = None) -> SleepReport:
    """Turns new episodes into facts, procedures and digests, and erases what has expired."""
    return caller.memory.sleep(**body.model_dump() if body else {})


@routes.post("/forget", Right.MANAGE, Work.UPKEEP)
def forget(caller: Caller, body: ErasureRequest) -> Receipt:
    """Erases a record, entity, source or phrase for good, even above the token's clearance."""
    return caller.memory.forget(**body.model_dump())


@routes.get("/receipts", Right.MANAGE)
def receipts(caller: Caller, query: Annotated[Paged, Query()]) -> Page[Receipt]:
    """The receipts of erasures, newest first."""
    return page_of_latest(caller.memory.receipts, query)


@routes.post("/upgrade", Right.MANAGE, Work.UPKEEP)
def upgrade(caller: Caller, body: UpgradeRequest | None = None) -> Plan:
    """Moves the tenant to this release's starter, and gives the beliefs that change."""
    return caller.memory.upgrade(dry_run=body is not None and body.dry_run)


@routes.post("/records/{id}/reinstate", Right.MANAGE)
def reinstate(caller: Caller, id: str) -> None:
    """Brings back a record that sleep demoted or put in quarantine."""
    caller.memory.reinstate(id)


@routes.post("/scopes/close", Right.MANAGE)
def close_scope(caller: Caller, body: ScopeRequest) -> None:
    """Freezes a project's records."""
    caller.memory.close_scope(body.name)


@routes.post("/scopes/reopen", Right.MANAGE)
def reopen_scope(caller: Caller, body: ScopeRequest) -> None:
    """Thaws a project's records."""
    caller.memory.reopen_scope(body.name)


@routes.get("/log")
def log(caller: Caller, query: Annotated[Paged, Query()]) -> Page[LogEntry]:
    """The audit log, newest first. It holds no content."""
    return page_of_latest(caller.memory.log, query, attrgetter("number"))


@routes.get("/checkpoint")
def checkpoint(caller: Caller) -> Checkpoint:
    """The signed head of the log, to be kept somewhere else."""
    return caller.memory.checkpoint()


@routes.post("/verify", Right.READ, Work.UPKEEP)
def verify(caller: Caller, body: VerifyRequest) -> Verification:
    """Checks the log's chain and signatures, each record's seal, and anything kept earlier."""
    return caller.memory.verify(*body.kept)


@routes.get("/audit", Right.MANAGE, Work.UPKEEP)
def audit(caller: Caller) -> Audit:
    """Checks the tenant with owlrl, pyshacl and the database's own checks. It is slow."""
    return caller.memory.audit()
