"""Appending and listing episodes."""

from __future__ import annotations

import json
import sys
from typing import Annotated, Any

import doxa
from doxa.cli import options
from doxa.cli.call import Call
from doxa.cli.verbs import Verbs
from doxa.display import output, terminal

verbs = Verbs("Episodes")

Result = Annotated[doxa.Result | None, options.text("success, partial or failure.", "RESULT")]
Thread = Annotated[str | None, options.text("The conversation or run.", "NAME")]


@verbs.creates
def observe(
    call: Call,
    text: Annotated[str, options.argument("What was said or what happened.")],
    speaker: Annotated[str | None, options.text("Who said it.", "NAME")] = None,
    source: options.Source = "user",
    at: Annotated[str | None, options.text("When it happened. Default: now.", "TIME")] = None,
    thread: Thread = None,
    cues: options.Cues = None,
    result: Result = None,
    caused_by: Annotated[
        list[str] | None, options.text("An episode that led to it. Repeatable.", "ID")
    ] = None,
    key: options.Key = None,
    **write_options: Any,
) -> None:
    """Append something that was said or that happened."""
    episode = call.memory.observe(**call.arguments)
    call.show(episode, lambda _: output.line(f"observed: {episode} ({episode.id})"))


@verbs.creates
def observe_all(
    call: Call, thread: Thread = None, key: options.Key = None, **write_options: Any
) -> None:
    """Append the messages of a chat API, from a JSON list on stdin."""
    try:
        messages = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise doxa.InputError(f"stdin is not JSON: {error}") from None
    call.show(call.memory.observe_all(messages, **call.arguments), _show_episodes)


@verbs.reads
def episodes(
    call: Call,
    since: Annotated[str | None, options.text("From this time on.", "TIME")] = None,
    until: Annotated[str | None, options.text("Before this time.", "TIME")] = None,
    cues: options.Cues = None,
    result: Result = None,
    thread: Thread = None,
    scope: options.ReadScope = None,
    limit: options.Limit = 100,
    where: options.Where = None,
) -> None:
    """List the latest episodes that meet every condition, oldest first."""
    call.show(call.memory.episodes(**call.arguments), _show_episodes)


def _show_episodes(listed: list[doxa.Episode]) -> None:
    terminal.listing(
        "No episodes.",
        ("id", "at", "from", "result", "cues", "text"),
        [
            (each.id, each.at, each.speaker or each.source, each.result, each.cues, each.text)
            for each in listed
        ],
    )
