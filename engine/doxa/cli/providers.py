"""Choosing the embedder and the extractor. Keys are read from the environment alone."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import doxa

_BUILT_IN, _OFF = "builtin", "none"


class Choice(NamedTuple):
    """What the command line said. Where it is silent, the environment decides."""

    model: str | None = None
    url: str | None = None


def embedder(choice: Choice) -> dict[str, Any]:
    return _arguments("embedder", choice, "OpenAIEmbedder")


def extractor(choice: Choice) -> dict[str, Any]:
    return _arguments("extractor", choice, "ModelExtractor")


def _arguments(part: str, choice: Choice, class_name: str) -> dict[str, Any]:
    """The arguments for `doxa.open`: none for the built-in part, whose module stays unloaded."""
    variable = f"DOXA_{part.upper()}"
    model = choice.model or os.environ.get(variable)
    url = choice.url or os.environ.get(f"{variable}_URL")
    if model == _OFF:
        return {part: None}
    if model == _BUILT_IN or not (model or url):
        return {}
    if not model:
        raise doxa.InputError(f"An endpoint needs its model's name: give --{part} or {variable}")
    if not url:
        raise doxa.InputError(
            f"The {part} {model!r:.80} needs an endpoint: give --{part}-url or {variable}_URL, "
            f"or choose {_BUILT_IN} or {_OFF}"
        )
    remote = getattr(doxa, class_name)
    return {part: remote(model, base_url=url, api_key=os.environ.get(f"{variable}_KEY") or None)}
