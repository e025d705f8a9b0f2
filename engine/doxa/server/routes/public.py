"""What needs no token, and says nothing of any tenant: health probes and the static pages."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

import doxa
from doxa.server.errors import Refusal
from doxa.server.schemas import Failure

health = APIRouter(prefix="/health", tags=["Health"])
pages = APIRouter(include_in_schema=False)

# Not left to `mimetypes`, which on some systems calls a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class Health(BaseModel):
    status: Literal["ok"]


@health.get("/live", operation_id="live")
async def live() -> Health:
    """Whether the process answers."""
    return Health(status="ok")


@health.get("/ready", operation_id="ready", responses={"5XX": {"model": Failure}})
def ready(request: Request) -> Health:
    """Whether the store can be read."""
    store: doxa.Store = request.app.state.store
    store.tokens("default")
    return Health(status="ok")


@pages.get("/")
async def inspector() -> Response:
    return await asset("index.html")


@pages.get("/docs")
async def reference() -> Response:
    return await asset("reference.html")


@pages.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _assets():
        raise Refusal(HTTPStatus.NOT_FOUND)
    return Response(_assets()[name], media_type=_MEDIA_TYPES[PurePath(name).suffix])


@cache
def _assets() -> dict[str, bytes]:
    """Read once, so that no part of a request is ever joined to a path."""
    folder = files("doxa.server") / "static"
    served = (each for each in folder.iterdir() if PurePath(each.name).suffix in _MEDIA_TYPES)
    return {each.name: each.read_bytes() for each in served}
