"""Serving a store over HTTP, and the tokens that let clients in."""

from __future__ import annotations

import sys
from ipaddress import ip_address
from typing import Annotated

from typer import BadParameter, Option

import doxa
from doxa.cli import providers
from doxa.cli.call import Call, Common
from doxa.cli.options import argument, text
from doxa.cli.verbs import Verbs
from doxa.display import terminal

verbs = Verbs("Serving")
token_verbs = Verbs("Serving", under="token", summary="Create, list and revoke tokens for serve.")

_SERVER_PACKAGES = ("anyio", "fastapi", "starlette", "uvicorn")


@verbs.creates
def serve(
    call: Call,
    host: Annotated[str, Option(help="The address to listen on.", metavar="ADDRESS")] = "127.0.0.1",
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
) -> None:
    """Serve the REST API, the SPARQL endpoint and the inspector, for every tenant."""
    _refuse(call, "a server, where each token has its own", "tenant", "clearance")
    _refuse(call, "a server", "shared", "owner")
    try:
        from doxa import server
    except ModuleNotFoundError as error:
        if error.name not in _SERVER_PACKAGES:
            raise
        raise doxa.UsageError("doxa serve needs an extra: pip install 'doxa[server]'") from error

    settings = server.Settings(
        allowed_hosts=allow_host or (),
        allowed_origins=allow_origin or (),
        max_body=max_body,
        query_timeout=query_timeout,
    )
    call.extractor = providers.Choice()
    with server.listen(host, port) as listener:
        app = server.create_app(call.store, settings)
        _announce(call, *listener.getsockname()[:2])
        server.run(app, listener)


def _refuse(call: Call, what: str, *options: str) -> None:
    """Were they ignored, `serve --tenant a` would seem to keep the other tenants private."""
    for name in options:
        if getattr(call.common, name) != getattr(Common(), name):
            raise BadParameter(f"--{name} does not apply to {what}")


def _announce(call: Call, address: str, port: int) -> None:
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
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
) -> None:
    """Make a token for the tenant, at the clearance given, and print its secret."""
    _refuse(call, "a token", "shared", "owner")
    tenant, clearance = call.memory.tenant, call.memory.clearance
    token, secret = call.store.create_token(tenant, right=right, source=source, clearance=clearance)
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
