"""Every failure as `{"error": {"type": ..., "message": ...}}`, with a status that fits it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

import doxa

_MOST_FAULTS_NAMED = 5

# An error gets the status of its nearest class here.
_STATUSES: Mapping[type, HTTPStatus] = {
    doxa.InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    doxa.NotFoundError: HTTPStatus.NOT_FOUND,
    doxa.ContradictionError: HTTPStatus.CONFLICT,
    doxa.TooLargeError: HTTPStatus.UNPROCESSABLE_ENTITY,
    doxa.QueryError: HTTPStatus.BAD_REQUEST,
    doxa.QueryTimeoutError: HTTPStatus.GATEWAY_TIMEOUT,
}

# The messages of these name the server's own files and endpoints, so clients get other words.
_FAULTS: Mapping[type, tuple[HTTPStatus, str]] = {
    doxa.BusyError: (HTTPStatus.SERVICE_UNAVAILABLE, "Another writer holds the tenant. Try again."),
    doxa.StorageError: (
        HTTPStatus.SERVICE_UNAVAILABLE,
        "The store cannot be used. On the server, `doxa audit` gives the cause.",
    ),
    doxa.ProviderError: (HTTPStatus.BAD_GATEWAY, "A model that the server relies on failed."),
}


class Refusal(HTTPException):
    """A request that the server itself turns down. Its `type` is the name of its status."""


def json_response(
    content: object, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Response:
    # In ASCII, since a message may quote a lone surrogate, which UTF-8 cannot carry.
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return Response(text, status, headers, "application/json")


def is_the_callers(error: doxa.DoxaError) -> bool:
    """Whether its message is about the request, and says nothing of the server."""
    return isinstance(error, (*_STATUSES, doxa.ReadOnlyError, doxa.UsageError))


def response_to(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _failure(error.status_code, _name_of(error.status_code), error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        faults = map(_describe, error.errors()[:_MOST_FAULTS_NAMED])
        return _failure(HTTPStatus.UNPROCESSABLE_ENTITY, "InputError", "; ".join(faults))
    for kind in type(error).__mro__:
        if kind in _STATUSES:
            return json_response({"error": doxa.as_json(error)}, _STATUSES[kind])
        if kind in _FAULTS:
            status, message = _FAULTS[kind]
            return _failure(status, kind.__name__, message)
    message = "The server failed. Its log says where."
    return _failure(HTTPStatus.INTERNAL_SERVER_ERROR, "InternalServerError", message)


def _name_of(status: int) -> str:
    # Python 3.13 renamed this one, and clients must see no difference.
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return "ContentTooLarge"
    return HTTPStatus(status).phrase.replace(" ", "")


def _failure(
    status: int, kind: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    return json_response({"error": {"type": kind, "message": message}}, status, headers)


def _describe(fault: Mapping[str, Any]) -> str:
    part, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}"
    if part == "body" and not path:
        return "The body must be a JSON object, sent as Content-Type: application/json"
    field = ".".join(map(str, path))[:80]
    if fault["type"] == "extra_forbidden":
        fixed = field in ("tenant", "source", "clearance")
        return (
            f"{field} is set by the token" if fixed else f"{field} is not a field of this request"
        )
    return f"{field}: {fault['msg']}"
