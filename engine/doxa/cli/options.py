"""Arguments and options that several verbs share, under the API's names."""

from __future__ import annotations

import json
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import doxa


def text(help: str, metavar: str = "TEXT") -> Any:
    return Option(help=help, metavar=metavar, show_default=False)


def flag(name: str, help: str) -> Any:
    return Option(name, help=help, metavar="")  # or the help would ask for a <bool>


def switch(help: str) -> Any:
    """`--name` or `--no-name`, for an argument that may also be left unsaid."""
    return Option(help=help, metavar="", show_default=False)


def argument(help: str) -> Any:
    return Argument(help=help, show_default=False)


def _common(*names: str, **settings: Any) -> Any:
    return Option(*names, show_default=False, rich_help_panel="Common options", **settings)


Store = Annotated[
    str | None,
    _common(
        metavar="PLACE", help="A folder or a postgresql:// URL. Default: DOXA_STORE, then ./memory."
    ),
]
Tenant = Annotated[
    str | None, _common(metavar="NAME", help="The tenant. Default: DOXA_TENANT, then 'default'.")
]
Clearance = Annotated[
    doxa.Sensitivity | None,
    _common(
        metavar="LEVEL",
        help="The highest level shown: public, personal, sensitive (default), secret.",
    ),
]
Shared = Annotated[
    list[str] | None, _common(metavar="NAME", help="A shared layer to read as well. Repeatable.")
]
Owner = Annotated[
    str | None, _common(metavar="NAME", help="Whom 'I' and 'my' mean. Default: the stored owner.")
]
Actor = Annotated[
    str | None, _common(metavar="NAME", help="Who the log says acted. Default: $DOXA_ACTOR.")
]
Policy = Annotated[
    str | None, _common(metavar="FILE", help="The store's policy, in TOML. Default: DOXA_POLICY.")
]
Embedder = Annotated[
    str | None,
    _common(
        metavar="NAME",
        help="builtin, multilingual, none, or a model at --embedder-url. Default: DOXA_EMBEDDER.",
    ),
]
EmbedderUrl = Annotated[
    str | None,
    _common(
        metavar="URL", help="An OpenAI-compatible endpoint. Its key is read from DOXA_EMBEDDER_KEY."
    ),
]
Json = Annotated[bool, _common("--json", metavar="", help="Answer in JSON, errors included.")]

Subject = Annotated[str, argument("A name, or an IRI in angle brackets.")]
Relation = Annotated[str, argument("A relation such as livesIn, a CURIE or an IRI.")]
Value = Annotated[str, argument("Text, unless the relation's range or --type says otherwise.")]
Id = Annotated[str, argument("An id, as other commands print it.")]
NamedTenant = Annotated[str, Argument(help="A tenant's name.", metavar="TENANT")]

At = Annotated[str | None, text("Ask what was true then, such as 2021 or 2021-03-14.", "TIME")]
KnownAt = Annotated[str | None, text("Ask what the store believed then.", "TIME")]
Negated = Annotated[bool, flag("--negated", "The statement is that this is not so.")]
ReadScope = Annotated[
    str | None, text("Only this project's records, and the unscoped ones.", "NAME")
]

Source = Annotated[str, Option(help="Who says so. It decides the authority.", metavar="NAME")]
Key = Annotated[str | None, text("A retry with the same key stores nothing.")]
Scope = Annotated[str | None, text("The project that this belongs to.", "NAME")]
Sensitivity = Annotated[
    doxa.Sensitivity | None, text("public, personal, sensitive or secret.", "LEVEL")
]
Salience = Annotated[float | None, text("How much it matters, from 0 to 1.", "NUMBER")]
Pin = Annotated[bool, flag("--pin", "Keep it from fading.")]
Cues = Annotated[
    list[str] | None, Option("--cues", "--cue", help="A context tag. Repeatable.", metavar="TEXT")
]


def _json_object(given: str) -> object:
    try:
        return json.loads(given)
    except (ValueError, RecursionError) as error:
        raise BadParameter(f'it must be JSON, such as {{"app": "mail"}}: {error}') from None


Metadata = Annotated[Any, Option(help="Your own fields.", metavar="JSON", parser=_json_object)]
Where = Annotated[
    Any, Option(help="Only records with these fields.", metavar="JSON", parser=_json_object)
]
SleepAfter = Annotated[
    float | None, text("Sleep a tenant once its new episodes are this old.", "SECONDS")
]
Limit = Annotated[int, Option(help="The most to list.", metavar="COUNT")]
DryRun = Annotated[bool, flag("--dry-run", "Show what would happen, and change nothing.")]
Encoding = Annotated[str | None, text("Such as cp1251. Default: detected.", "NAME")]
Progress = Annotated[bool | None, switch("Show a bar. Default: on a terminal.")]
Format = Annotated[str | None, text("The file's format, where its name does not tell.", "NAME")]
