"""The query operation of the SPARQL 1.1 Protocol, over the token's tenant."""

from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response

from doxa.server.caller import Caller, Work
from doxa.server.errors import Refusal
from doxa.server.results import GRAPH_WRITERS, SOLUTION_WRITERS, acceptable, writers_for
from doxa.server.routing import api_router

router = api_router("SPARQL")

_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
_UPDATE = "application/sparql-update"
_OPTIONS = {
    "at": "Asks what was true then.",
    "known_at": "Asks what the store believed then.",
    "scope": "Only this project's records, and the unscoped ones.",
    "timeout": "Seconds until the query is stopped, up to the server's own limit.",
}
_DATASET = {"default-graph-uri": "graphs", "named-graph-uri": "named_graphs"}
# By this name rdflib means the default graph.
_DEFAULT_GRAPH = "urn:x-rdflib:default"

_TEXT = {"type": "string", "examples": ["SELECT * { ?s ?p ?o } LIMIT 10"]}
_PARAMETERS = [
    {"name": name, "in": "query", "description": meaning, "schema": {"type": "string"}}
    for name, meaning in _OPTIONS.items()
]
_QUERY_PARAMETER = {"name": "query", "in": "query", "required": True, "schema": _TEXT}
_BODIES = {
    _QUERY: {"schema": _TEXT},
    _FORM: {"schema": {"type": "object", "properties": {"query": _TEXT}, "required": ["query"]}},
}
_RESULTS: dict[int | str, dict[str, Any]] = {
    HTTPStatus.OK.value: {
        "description": "The result, in the format that Accept prefers.",
        "content": {media_type: {} for media_type in (*SOLUTION_WRITERS, *GRAPH_WRITERS)},
    }
}


@router.get(
    "/sparql",
    operation_id="query",
    responses=_RESULTS,
    openapi_extra={"x-right": "read", "parameters": [_QUERY_PARAMETER, *_PARAMETERS]},
)
async def query(request: Request) -> Response:
    """Runs a SPARQL 1.1 SELECT, ASK, CONSTRUCT or DESCRIBE over the beliefs."""
    return await _answer(request, [])


@router.post(
    "/sparql",
    operation_id="query_by_post",
    responses=_RESULTS,
    openapi_extra={
        "x-right": "read",
        "parameters": _PARAMETERS,
        "requestBody": {"required": True, "content": _BODIES},
    },
)
async def query_by_post(request: Request) -> Response:
    """The same, with the query as the body or in a form."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    body = await request.body()
    if media_type == _FORM:
        return await _answer(request, _form(body))
    if media_type in (_QUERY, _UPDATE):
        return await _answer(
            request, [("query" if media_type == _QUERY else "update", _text(body))]
        )
    raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Send the query as {_QUERY} or {_FORM}.")


async def _answer(request: Request, posted: list[tuple[str, str]]) -> Response:
    given = _parameters([*_form(request.scope["query_string"]), *posted])
    timeout = _timeout(given.pop("timeout", None), request.app.state.settings.query_timeout)
    caller, accept = Caller(request), ",".join(request.headers.getlist("accept"))
    return await caller.run(Work.QUERY, partial(_run, caller, given, timeout, accept))


def _run(caller: Caller, given: dict[str, Any], timeout: float, accept: str) -> Response:
    result = caller.reader.query(given.pop("query"), timeout=timeout, **given)
    writers = writers_for(result)
    wanted = acceptable(accept, writers)
    for media_type in wanted:
        if (document := writers[media_type](result)) is not None:
            return Response(document, headers={"Vary": "Accept"}, media_type=media_type)
    others = ", ".join(media_type for media_type in writers if media_type not in wanted)
    reason = "XML cannot carry this result" if wanted else "No accepted format fits this result"
    raise Refusal(HTTPStatus.NOT_ACCEPTABLE, f"{reason}. Accept one of: {others}.")


def _parameters(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """Others are ignored, since clients add their own, such as `format` and `output`."""
    given: dict[str, Any] = {}
    for name, value in pairs:
        if name == "update":
            message = "This endpoint only reads. Change a memory through the REST routes."
            raise Refusal(HTTPStatus.BAD_REQUEST, message)
        if name in _DATASET and value != _DEFAULT_GRAPH:
            given.setdefault(_DATASET[name], []).append(value)
        if name in given and name not in _DATASET.values():
            raise Refusal(HTTPStatus.BAD_REQUEST, f"{name} is given more than once.")
        if name == "query" or name in _OPTIONS:
            given[name] = value
    if "query" not in given:
        raise Refusal(HTTPStatus.BAD_REQUEST, "The request has no query.")
    return given


def _timeout(asked: str | None, limit: float) -> float:
    try:
        return limit if asked is None else min(float(asked), limit)
    except ValueError:
        raise Refusal(HTTPStatus.BAD_REQUEST, "timeout must be a number of seconds.") from None


def _form(encoded: bytes) -> list[tuple[str, str]]:
    # Latin-1 keeps each byte, so that bad UTF-8 is refused where parse_qsl would replace it.
    pairs = parse_qsl(encoded.decode("latin-1"), encoding="latin-1")
    return [(name, _text(value.encode("latin-1"))) for name, value in pairs]


def _text(encoded: bytes) -> str:
    try:
        return encoded.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(HTTPStatus.BAD_REQUEST, "The request is not in UTF-8.") from None
