'''Turns a plain function into a route.

    routes = Routes("Review")

    @routes.post("/records/{id}/approve", Right.MANAGE)
    def approve(caller: Caller, id: str) -> Fact | Procedure:
        """Makes a fact beat the rivals that are now on record."""
        return caller.memory.approve(id)

The first parameter is the `Caller`, and the rest are read by FastAPI. The function runs in a
thread, its name is the operation's id, and its return type gives the response's schema.
'''

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from http import HTTPStatus
from types import NoneType
from typing import Any, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer

import doxa
from doxa.server.caller import Caller, Work
from doxa.server.errors import json_response
from doxa.server.guard import API_PREFIX
from doxa.server.schemas import Failure, schema_of

_Handler = TypeVar("_Handler", bound=Callable[..., object])

# It only documents the scheme: the guard has checked the token before any route is chosen.
_BEARER = HTTPBearer(scheme_name="token", description="From `doxa token create`.", auto_error=False)
_FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused, and nothing was stored."},
    "5XX": {"model": Failure, "description": "The server could not answer."},
}


def api_router(title: str) -> APIRouter:
    return APIRouter(
        prefix=API_PREFIX, tags=[title], dependencies=[Depends(_BEARER)], responses=_FAILURES
    )


class Routes:
    def __init__(self, title: str) -> None:
        self.router = api_router(title)

    def get(
        self, path: str, right: doxa.Right = doxa.Right.READ, work: Work = Work.READ
    ) -> Callable[[_Handler], _Handler]:
        return lambda handler: self._add("GET", path, handler, right, work)

    def post(
        self, path: str, right: doxa.Right, work: Work = Work.WRITE
    ) -> Callable[[_Handler], _Handler]:
        return lambda handler: self._add("POST", path, handler, right, work)

    def _add(
        self, method: str, path: str, handler: _Handler, right: doxa.Right, work: Work
    ) -> _Handler:
        async def require_right(request: Request) -> None:
            Caller(request).require(right)

        returned = get_type_hints(handler)["return"]
        self.router.add_api_route(
            path,
            _endpoint(handler, work),
            methods=[method],
            name=handler.__name__,
            operation_id=handler.__name__,
            description=inspect.getdoc(handler),
            dependencies=[Depends(require_right)],
            status_code=HTTPStatus.NO_CONTENT if returned is NoneType else HTTPStatus.OK,
            response_model=None if returned is NoneType else schema_of(returned),
            openapi_extra={"x-right": right.value},
        )
        return handler


def _endpoint(handler: Callable[..., object], work: Work) -> Callable[..., Any]:
    async def endpoint(request: Request, **given: Any) -> Response:
        caller = Caller(request)
        return await caller.run(work, lambda: _respond(handler(caller, **given)))

    _, *own = inspect.signature(handler, eval_str=True).parameters.values()
    request = inspect.Parameter(
        "request", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Request
    )
    endpoint.__signature__ = inspect.Signature([request, *own])  # type: ignore[attr-defined]
    return endpoint


def json_body(body: bytes) -> dict[str, Any]:
    try:
        content = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise doxa.InputError(f"The body is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise doxa.InputError("The body must be a JSON object")
    return content


def _respond(answer: object) -> Response:
    if answer is None:
        return Response(status_code=HTTPStatus.NO_CONTENT)
    return json_response(doxa.as_json(answer))
