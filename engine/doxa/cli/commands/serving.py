"""Serving a tenant to a language model or a store over HTTP, and the tokens that let clients in."""

from __future__ import annotations

import math
import os
import sys
import threading
import webbrowser
from importlib.util import find_spec
from ipaddress import ip_address
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import BadParameter, Option

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.options import argument, flag, text
from doxa.cli.verbs import Verbs
from doxa.display import terminal

agent_verbs = Verbs("Agents")
verbs = Verbs("Serving")
token_verbs = Verbs("Serving", under="token", summary="Create, list and revoke tokens for serve.")

_HOST, _MCP_PORT = "127.0.0.1", 8765
_SERVER_PACKAGES = ("anyio", "fastapi", "starlette", "uvicorn")


@agent_verbs.creates
def mcp(
    call: Call,
    source: options.Source = "agent",
    allow_forget: Annotated[bool, flag("--allow-forget", "Let the model erase records.")] = False,
    read_only: Annotated[bool, flag("--read-only", "Offer no tool that writes.")] = False,
    http: Annotated[bool, flag("--http", "Use streamable HTTP, and not stdio.")] = False,
    host: Annotated[
        str | None, text(f"Default: {_HOST}. Beyond loopback, set DOXA_MCP_TOKEN.", "ADDRESS")
    ] = None,
    port: Annotated[
        int | None, text(f"Default: {_MCP_PORT}. 0 takes a free one.", "NUMBER")
    ] = None,
    allow_host: Annotated[
        list[str] | None, text("Another name that clients use. Repeatable.", "NAME")
    ] = None,
    sleep_after: options.SleepAfter = None,
) -> None:
    """Serve one tenant's tools over the Model Context Protocol."""
    if not http and (host is not None or port is not None or allow_host):
        raise BadParameter("--host, --port and --allow-host go with --http")
    if read_only and sleep_after is not None:
        raise BadParameter("--sleep-after cannot go with --read-only")
    if read_only and allow_forget:
        raise BadParameter("--allow-forget cannot go with --read-only")
    if find_spec("mcp") is None:
        raise doxa.UsageError(_needs("mcp", "mcp"))
    from doxa.mcp.http import Listener, serve
    from doxa.mcp.server import MemoryServer

    def server() -> MemoryServer:
        call.extractor = None if sleep_after is None else (None, None)
        memory = call.memory_of(call.tenant, read_only=read_only)
        if sleep_after is not None:
            call.store.sleep_in_background(
                quiet=sleep_after,
                tenants=[memory.tenant],
                clearance=memory.clearance,
                owner=call.common.owner,
            )
        return MemoryServer(memory, source=source, allow_forget=allow_forget)

    if not http:
        server().run("stdio")
        return
    token = os.environ.get("DOXA_MCP_TOKEN") or None
    listener = Listener(host or _HOST, _MCP_PORT if port is None else port, allow_host or (), token)
    serve(server, listener, lambda url: call.note(f"Serving {call.tenant!r} at {url}"))


@verbs.creates
def serve(
    call: Call,
    host: Annotated[str, Option(help="The address to listen on.", metavar="ADDRESS")] = _HOST,
    port: Annotated[int, Option(help="0 takes any free port.", metavar="NUMBER")] = 8642,
    allow_host: Annotated[
        list[str] | None, text("A name that clients reach the server by. Repeatable.", "NAME")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, text("Another site whose pages may call the API. Repeatable.", "URL")
    ] = None,
    max_body: Annotated[int, Option(help="The largest request body.", metavar="BYTES")] = 2**20,
    query_timeout: Annotated[
        float, Option(help="The longest that a SPARQL query may run.", metavar="SECONDS")
    ] = 30.0,
    workers: Annotated[int, Option(help="How many processes serve.", metavar="COUNT", min=1)] = 1,
    sleep_after: options.SleepAfter = None,
) -> None:
    """Serve the REST API, the SPARQL endpoint and the inspector, for every tenant."""
    _refuse(call, "a server, where each token has its own", "tenant", "clearance")
    _refuse(call, "a server", "shared", "owner")
    _require_server("serve")
    from doxa.server.app import create_app
    from doxa.server.guard import Settings
    from doxa.server.running import in_a_url, listen, run
    from doxa.server.workers import supervise

    settings = Settings(
        allowed_hosts=allow_host or (),
        allowed_origins=allow_origin or (),
        max_body=max_body,
        query_timeout=query_timeout,
    )
    call.extractor = None, None

    def work(own: Call) -> None:
        if sleep_after is not None:
            own.store.sleep_in_background(quiet=sleep_after)
        run(create_app(own.store, settings), listener)

    def work_apart() -> None:
        with call.afresh() as own:
            work(own)

    if sleep_after is not None and not 0 < sleep_after < math.inf:
        raise BadParameter("--sleep-after must be a number of seconds above 0")
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        with call.afresh() as own:
            _announce(own, address, f"http://{in_a_url(address)}:{port}")
        if workers == 1:
            work(call)
        else:
            supervise(work_apart, workers)


@verbs.creates
def demo(
    call: Call,
    port: Annotated[int, Option(help="0 takes any free port.", metavar="NUMBER")] = 0,
    browser: Annotated[bool, options.switch("Open it in a browser.")] = True,
) -> None:
    """Fill a throwaway store from a chat and an ontology, and open the inspector on it."""
    _refuse(call, "the demo, which has a store of its own", "store", "tenant")
    _require_server("demo")
    from doxa.cli.demo import fill
    from doxa.server.app import create_app
    from doxa.server.running import listen, run

    with (
        listen(_HOST, port) as listener,
        TemporaryDirectory(prefix="doxa-demo-") as folder,
        call.afresh(folder) as own,
    ):
        store = own.store
        fill(store.memory("Noor"))
        _, secret = store.create_token("Noor", right="manage", source="user")
        url = f"http://{_HOST}:{listener.getsockname()[1]}/#token={secret}"
        call.done(f"The inspector is at {url}. Ctrl-C ends it, and deletes the store.", url=url)
        sys.stdout.flush()
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        run(create_app(store), listener)


def _require_server(verb: str) -> None:
    if not all(map(find_spec, _SERVER_PACKAGES)):
        raise doxa.UsageError(_needs(verb, "server"))


def _needs(verb: str, extra: str) -> str:
    return f"doxa {verb} needs the {extra} extra. In doxa's checkout, run: pip install '.[{extra}]'"


def _refuse(call: Call, what: str, *names: str) -> None:
    """Were they ignored, `serve --tenant a` would seem to keep the other tenants private."""
    for name in names:
        if getattr(call.common, name) is not None:
            raise BadParameter(f"--{name} does not apply to {what}")


def _announce(call: Call, address: str, url: str) -> None:
    if not ip_address(address).is_loopback:
        call.note("Other machines can reach this server, and it has no TLS. Put a proxy before it.")
    try:
        if not any(map(call.store.tokens, call.store.tenants())):
            call.note(
                "This store has no token yet, so every request for data will be refused. Make "
                "one, with the same --store: doxa token create --tenant NAME --right manage"
            )
    except doxa.StorageError as error:
        # One tenant's damaged file must not keep the others from being served.
        call.note(f"The store's tokens cannot be listed. {error}")
    call.done(f"The inspector is at {url}, and the API's reference at {url}/docs", url=url)
    sys.stdout.flush()


@token_verbs.creates
def create(
    call: Call,
    right: Annotated[
        doxa.Right,
        Option(help="read, write, or manage, which can also review and erase.", metavar="RIGHT"),
    ] = doxa.Right.READ,
    source: Annotated[
        str, Option(help="Whose word its writes are. It decides the authority.", metavar="NAME")
    ] = "agent",
    relay: Annotated[
        bool, flag("--relay", "Let it pass on a conversation, the user's turns too.")
    ] = False,
) -> None:
    """Make a token for the tenant, at the clearance given, and print its secret."""
    _refuse(call, "a token", "shared", "owner")
    tenant, clearance = call.memory.tenant, call.memory.clearance
    token, secret = call.store.create_token(
        tenant, right=right, source=source, clearance=clearance, relay=relay
    )
    call.done(secret, **doxa.as_json(token), secret=secret)
    if not call.json:
        call.note(f"Token {token.id} can {right} {tenant!r}. Its secret is not shown again.")


@token_verbs.reads
def list_(call: Call) -> None:
    """List the tenant's tokens, without their secrets."""
    call.show(call.store.tokens(call.memory.tenant), _show_tokens)


@token_verbs.changes
def revoke(call: Call, id: Annotated[str, argument("An id from `doxa token list`.")]) -> None:
    """Revoke one of the tenant's tokens, on every server at once."""
    call.store.revoke_token(call.memory.tenant, id)
    call.done(f"revoked {id}", id=id)


def _show_tokens(tokens: list[doxa.Token]) -> None:
    rows = [(each.id, each.right, each.source, each.clearance, each.created_at) for each in tokens]
    terminal.listing(
        "No tokens. Make one with `doxa token create`.",
        ("id", "right", "source", "clearance", "created"),
        rows,
    )
