"""A memory on a server, with the verbs, records and errors of a local one."""

from __future__ import annotations

import functools
import inspect
import json
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from doxa import wire
from doxa.memory import Memory
from doxa.memory.aio import verbs_of
from doxa.memory.task import Task
from doxa.model import errors
from doxa.model.enums import Sensitivity
from doxa.model.errors import DoxaError, InputError, ServerError
from doxa.model.policy import require_seconds
from doxa.model.records import Token
from doxa.tenant.arguments import as_target, require_count

if TYPE_CHECKING:
    import httpx2

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 5.0
# These store nothing, or leave the same state however often they are done.
_REPEATABLE = frozenset(
    "audit check check_text checkpoint classes "
    "digests entities episodes explain export export_procedures "
    "facts graph history log makes_alias ontologies owner pending plan preview procedures query "
    "receipts related relations to_networkx token trace traces tune verify wake".split()
)
# The server did nothing.
_TURNED_AWAY = ("BusyError", "TooManyRequests")
_EXPORTS, _LOADS = ("export", "export_procedures"), ("load", "plan")


class RemoteMemory(Memory):
    """From `doxa.connect`. It is safe to share between threads, and is a context manager."""

    def __init__(self, url: str, token: str, timeout: float, retries: int) -> None:
        from doxa.providers.endpoint import client_for, require_key, require_url

        self._url = require_url(url, "url", "http://127.0.0.1:8642", "token").removesuffix("/v1")
        if not (secret := require_key(token, "token")):
            raise InputError("token must be a secret from `doxa token create`")
        self._retries = require_count(retries, "retries")
        self._http = client_for(self._url, require_seconds(timeout, "timeout"), keep_alive=True)
        self._http.headers["Authorization"] = f"Bearer {secret}"

    @functools.cached_property
    def _token(self) -> Token:
        token: Token = self._call("token", {})
        return token

    @property
    def tenant(self) -> str:
        return self._token.tenant

    @property
    def clearance(self) -> Sensitivity:
        return self._token.clearance

    @property
    def read_only(self) -> bool:
        return self._token.right == "read"

    @property
    def owner(self) -> str:
        return str(self._call("owner", {}))

    def task(self, name: str, **options: Any) -> Any:
        return RemoteTask(self, {"name": name, **options})

    def tools(self, **options: Any) -> list[Callable[..., dict[str, Any]]]:
        from doxa.memory.tools import Toolbox, answering

        def tool(name: str) -> Callable[..., dict[str, Any]]:
            bound = getattr(Toolbox.__new__(Toolbox), name)

            @functools.wraps(bound)
            def call(*arguments: Any, **named: Any) -> Any:
                given = inspect.signature(bound).bind(*arguments, **named).arguments
                return self._call("tools", options, (name, given))

            return answering(call)

        return [tool(name) for name in self._call("tools", options)]

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory at {self._url}>"

    def _load(self, verb: str, given: dict[str, Any]) -> Any:
        from doxa.ingest.given import for_sending

        sent, settled = for_sending(given["path"], given.pop("name", None))
        return self._call(verb, given | settled | {"path": sent})

    def _export(self, verb: str, given: dict[str, Any]) -> Any:
        from doxa.transfer.files import replacing

        target = as_target(given["path"])
        name = Path(str(getattr(target, "name", "a stream"))).name
        answer, content = self._call(verb, given | {"path": name})
        with replacing(target, None) as stream:
            stream.write(content)
        return answer

    def _call(self, verb: str, given: dict[str, Any], then: object = None) -> Any:
        """`then` is a method of what the verb gives, with its arguments."""
        import httpx2

        body = json.dumps({"call": wire.encoded((given, then))}).encode()
        is_safe = verb in _REPEATABLE or given.get("key") is not None or given.get("dry_run")
        for attempt in range(self._retries + 1):
            if attempt:
                time.sleep(min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE) * random.uniform(0.5, 1))
            try:
                reply = self._http.post(
                    f"{self._url}/v1/call/{verb}",
                    content=body,
                    headers={"Content-Type": "application/json"},
                )
            except httpx2.HTTPError as error:
                unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
                doubt = "" if unsent or is_safe else f" The {verb} may have been done all the same."
                failure: DoxaError = ServerError(f"No answer from {self._url}: {error}.{doubt}")
                again = unsent or is_safe
            else:
                if (answer := _json(reply)) is not None and reply.is_success:
                    return _outcome(answer)
                failure, kind = _refusal(self._url, reply.status_code, answer or {})
                again = kind in _TURNED_AWAY or (is_safe and not kind and reply.is_server_error)
            if not again:
                break
        raise failure


def _json(reply: httpx2.Response) -> dict[str, Any] | None:
    try:
        answer = json.loads(reply.content)
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None


def _outcome(answer: dict[str, Any]) -> Any:
    if isinstance(outcome := wire.decoded(answer.get("outcome")), DoxaError):
        raise outcome
    return outcome


def _refusal(url: str, status: int, answer: dict[str, Any]) -> tuple[DoxaError, str]:
    """With the type that the server gave it, if it was doxa's server that answered."""
    if not isinstance(error := answer.get("error"), dict) or "type" not in error:
        return ServerError(f"{url} answered HTTP {status}, and not as doxa does", status), ""
    kind = getattr(errors, str(error["type"]), None)
    if isinstance(kind, type) and issubclass(kind, DoxaError):
        return kind(error.get("message")), error["type"]
    return ServerError(str(error.get("message")), status), error["type"]


def _forwarded(name: str, verb: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(verb)

    @functools.wraps(verb)
    def call(self: RemoteMemory, *arguments: Any, **options: Any) -> Any:
        _, *bound = signature.bind(self, *arguments, **options).arguments.items()
        given = {key: each for key, each in bound if key != "progress"}
        if name == "observe_all":
            from doxa.ingest.chats.lists import as_dictionaries

            given["messages"] = as_dictionaries(given["messages"])
        send = self._load if name in _LOADS else self._export if name in _EXPORTS else self._call
        return send(name, given)

    return call


for _name, _verb in verbs_of(Memory).items():
    if _name not in vars(RemoteMemory):
        setattr(RemoteMemory, _name, _forwarded(_name, _verb))


class RemoteTask(Task):
    def __init__(self, memory: RemoteMemory, options: dict[str, Any]) -> None:
        self._memory, self._options, self._name = memory, options, options["name"]
        self._ended = False
        self._state()  # so that a bad argument is met here, as it is locally

    def recall(self, query: str, **options: Any) -> Any:
        return self._do("recall", query=query, **options)

    def _end(self) -> None:
        self._do("_end")

    def _put(self, key: str, value: Any) -> None:
        self._do("_put", key=key, value=value)

    def _drop(self, key: str) -> None:
        self._do("_drop", key=key)

    def _state(self, name: str | None = None) -> Any:
        return self._do("_state", name=name)

    def _do(self, method: str, **given: Any) -> Any:
        return self._memory._call("task", self._options, (method, given))


def connect(url: str, *, token: str, timeout: float = 120.0, retries: int = 3) -> RemoteMemory:
    """The memory that a token opens on a `doxa serve`. The token decides the source of writes.

    A call is tried again only if it never reached the server, was turned away as busy, stores
    nothing, or has a `key`.
    """
    return RemoteMemory(url, token, timeout, retries)
