"""Serving one tenant to a language model."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import Annotated

from typer import BadParameter, Option

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.options import flag, text
from doxa.cli.verbs import Verbs

verbs = Verbs("Agents")

_HOST, _PORT = "127.0.0.1", 8765


@verbs.creates
def mcp(
    call: Call,
    source: options.Source = "agent",
    allow_forget: Annotated[bool, flag("--allow-forget", "Let the model erase records.")] = False,
    read_only: Annotated[bool, flag("--read-only", "Offer no tool that writes.")] = False,
    http: Annotated[bool, flag("--http", "Use streamable HTTP, and not stdio.")] = False,
    host: Annotated[
        str | None, text(f"Default: {_HOST}. Beyond loopback, set DOXA_MCP_TOKEN.", "ADDRESS")
    ] = None,
    port: Annotated[int | None, text(f"Default: {_PORT}. 0 takes a free one.", "NUMBER")] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="Another name that clients use. Repeatable.", metavar="NAME")
    ] = None,
) -> None:
    """Serve one tenant's tools over the Model Context Protocol."""
    if not http and (host is not None or port is not None or allow_host):
        raise BadParameter("--host, --port and --allow-host go with --http")
    if read_only and allow_forget:
        raise BadParameter("--allow-forget cannot go with --read-only")
    if find_spec("mcp") is None:
        raise doxa.UsageError("This needs the MCP SDK: install doxa with its extra, as doxa[mcp]")
    from doxa.mcp.http import Listener, serve
    from doxa.mcp.server import MemoryServer

    def server() -> MemoryServer:
        memory = call.memory_of(call.tenant, read_only=read_only)
        return MemoryServer(memory, source=source, allow_forget=allow_forget)

    if not http:
        server().run("stdio")
        return
    token = os.environ.get("DOXA_MCP_TOKEN") or None
    listener = Listener(host or _HOST, _PORT if port is None else port, allow_host or (), token)
    serve(server(), listener, lambda url: call.note(f"Serving {call.tenant!r} at {url}"))
