"""Any verb of `Memory` by its name, for `doxa.connect`."""

import io
from collections.abc import Mapping
from http import HTTPStatus
from inspect import signature
from typing import Any

from fastapi import Request, Response

import doxa
from doxa import Right, wire
from doxa.server.caller import Caller, Work
from doxa.server.errors import Refusal, is_the_callers, json_response
from doxa.server.routing import api_router, json_body

router = api_router("Python client")


def _verbs(right: Right, work: Work, names: str) -> dict[str, tuple[Right, Work]]:
    return dict.fromkeys(names.split(), (right, work))


# A verb that is not here cannot be called.
VERBS = {
    **_verbs(
        Right.READ, Work.READ, "check check_text checkpoint digests entities episodes explain"
    ),
    **_verbs(Right.READ, Work.READ, "facts history log makes_alias ontologies owner pending task"),
    **_verbs(Right.READ, Work.READ, "classes procedures related relations token trace traces wake"),
    **_verbs(Right.READ, Work.RECALL, "recall tools"),
    **_verbs(Right.READ, Work.QUERY, "query graph to_networkx"),
    **_verbs(Right.READ, Work.UPKEEP, "verify"),
    **_verbs(Right.WRITE, Work.WRITE, "feedback learn observe observe_all remember remember_all"),
    **_verbs(Right.MANAGE, Work.READ, "receipts"),
    **_verbs(Right.MANAGE, Work.WRITE, "alias approve close_scope define preview reinstate"),
    **_verbs(Right.MANAGE, Work.WRITE, "reopen_scope retract set_owner trust unload"),
    **_verbs(Right.MANAGE, Work.UPKEEP, "audit doctor export export_procedures forget load plan"),
    **_verbs(Right.MANAGE, Work.UPKEEP, "reindex sleep tune upgrade"),
}
_IN_ITS_OWN_NAME = ("alias", "learn", "load", "observe", "remember", "tools")
_TASK_METHODS = ("recall", "_drop", "_end", "_put", "_state")


@router.post("/call/{verb}", include_in_schema=False)
async def call(request: Request, verb: str) -> Response:
    if verb not in VERBS:
        raise Refusal(HTTPStatus.NOT_FOUND, "This server has no such verb.")
    (right, work), caller, body = VERBS[verb], Caller(request), await request.body()
    caller.require(right, verb)
    longest = request.app.state.settings.query_timeout

    def run() -> Response:
        try:
            match wire.decoded(json_body(body).get("call")):
                case (dict(given), None | (str(), dict()) as then):
                    outcome = _outcome(caller, verb, given, then, longest)
                case _:
                    raise doxa.InputError("The call has no arguments")
        except doxa.DoxaError as error:
            if not is_the_callers(error):
                raise
            outcome = error
        return json_response({"outcome": wire.encoded(outcome)})

    return await caller.run(work, run)


def _outcome(caller: Caller, verb: str, given: dict[str, Any], then: Any, longest: float) -> object:
    memory = caller.memory
    if verb in ("token", "owner"):
        return caller.token if verb == "token" else memory.owner
    if verb in _IN_ITS_OWN_NAME:
        given["source"] = caller.source_for(given.get("source"), verb == "observe")
    if verb == "remember":
        caller.require_relation(given.get("relation"))
    elif verb == "remember_all":
        given["claims"] = caller.own_claims(given.get("claims"))
    elif verb == "observe_all":
        return _invoked(caller.observe_all, given)
    elif verb == "query" and isinstance(asked := given.get("timeout"), int | float | None):
        given["timeout"] = longest if asked is None else min(asked, longest)
    elif verb in ("load", "plan"):
        given["path"] = _sent(given.get("path"))
    elif verb in ("export", "export_procedures"):
        stream = io.BytesIO()
        stream.name = str(given.get("path"))
        return _invoked(getattr(memory, verb), given | {"path": stream}), stream.getvalue()
    outcome = _invoked(getattr(memory, verb), given)
    if verb == "tools":
        return _tool(caller, {tool.__name__: tool for tool in outcome}, then)
    if verb == "task":
        if then is None or then[0] not in _TASK_METHODS:
            raise doxa.InputError("A task has no such method")
        return _invoked(getattr(outcome, then[0]), then[1])
    return outcome


def _tool(caller: Caller, tools: Mapping[str, Any], then: Any) -> object:
    if "forget" in tools:
        caller.require(Right.MANAGE, "allow_forget")
    if then is not None and then[0] not in tools:
        raise doxa.InputError("There is no such tool")
    return list(tools) if then is None else _invoked(tools[then[0]], then[1])


def _sent(file: object) -> wire.Sent:
    """Anything else might be taken for a path on the server."""
    match file:
        case (str(name), str(uri), bytes(content), None | list() as rows) if all(
            isinstance(row, tuple) and list(map(type, row)) == [int, list] for row in rows or ()
        ):
            return wire.Sent(name, uri, content, rows)
    raise doxa.InputError("A file must be sent with its content")


def _invoked(method: Any, given: dict[str, Any]) -> Any:
    kept = given.pop("kept", ()) if method.__name__ == "verify" else ()
    try:
        bound = signature(method).bind(*kept, **given)
    except TypeError as error:
        raise doxa.UsageError(f"{method.__name__}: {error}") from None
    return method(*bound.args, **bound.kwargs)
