"""The inspector and the API's reference. They are static files, and hold no data."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response

from doxa.server.errors import Refusal

router = APIRouter(include_in_schema=False)

# Not left to `mimetypes`, which on some systems calls a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@router.get("/")
async def inspector() -> Response:
    return await asset("index.html")


@router.get("/docs")
async def reference() -> Response:
    return await asset("reference.html")


@router.get("/static/{name}")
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
