"""Probes for a supervisor or load balancer. They need no token, and say nothing of any tenant."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel

import doxa
from doxa.server.schemas import Failure

router = APIRouter(prefix="/health", tags=["Health"])

_ANY_TENANT = "default"


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/live", operation_id="live")
async def live() -> Health:
    """Whether the process answers."""
    return Health(status="ok")


@router.get("/ready", operation_id="ready", responses={"5XX": {"model": Failure}})
def ready(request: Request) -> Health:
    """Whether the store can be read."""
    store: doxa.Store = request.app.state.store
    store.tokens(_ANY_TENANT)
    return Health(status="ok")
