"""The parts that requests share, under the names that the Python API gives them."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt

import doxa

_XSD = "http://www.w3.org/2001/XMLSchema#"

Name = Annotated[str, Field(description="A name, or an IRI in angle brackets.", examples=["Noor"])]
RelationName = Annotated[
    str, Field(description="A relation's name, a CURIE or an IRI.", examples=["livesIn"])
]
Value = Annotated[
    str | StrictBool | StrictInt | StrictFloat,
    Field(
        description="Text is a name, unless `datatype` or the relation's range says otherwise.",
        examples=["Porto"],
    ),
]
Datatype = Annotated[
    str | None,
    Field(
        description="Reads `value` as a literal of this XML Schema type, such as `xsd:date`.",
        pattern="^xsd:[A-Za-z0-9]+$",
    ),
]
Time = Annotated[
    str | None, Field(description="ISO 8601, down to a bare year.", examples=["2024-06"])
]
At = Annotated[Time, Field(description="Asks what was true then, such as `2021` or `2021-03-14`.")]
KnownAt = Annotated[Time, Field(description="Asks what the store believed then.")]
ReadScope = Annotated[
    str | None, Field(description="Only this project's records, and the unscoped ones.")
]
Cues = Annotated[list[str], Field(description="Short tags for the situation.")]
EpisodeIds = Annotated[list[str], Field(description="The ids of episodes.")]
Metadata = Annotated[dict[str, Any] | None, Field(description="The caller's own fields.")]
Where = Annotated[Metadata, Field(description="Only records with exactly these fields.")]
WhereText = Annotated[
    str | None, Field(description="A JSON object. Only records with exactly these fields.")
]
Share = Annotated[StrictFloat, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class Fields(BaseModel):
    """A field that is not known is an error, so `tenant` or `source` cannot be slipped in."""

    model_config = ConfigDict(extra="forbid")


class Filed(Fields):
    """What every write takes."""

    key: str | None = Field(None, description="A retry with the same key stores nothing.")
    scope: str | None = Field(None, description="The project that this belongs to.")
    sensitivity: doxa.Sensitivity | None = None
    salience: Share | None = Field(None, description="How much it matters.")
    pin: StrictBool = Field(False, description="Keeps it from fading.")
    metadata: Metadata = None


def with_typed_value(arguments: dict[str, Any]) -> dict[str, Any]:
    """Folds `datatype` into `value`. JSON has no dates, durations or exact decimals of its own."""
    if (datatype := arguments.pop("datatype")) is None:
        return arguments
    if not isinstance(arguments["value"], str):
        raise doxa.InputError("With a datatype, value must be given as text")
    from rdflib import Literal

    iri = _XSD + datatype.removeprefix("xsd:")
    return arguments | {"value": Literal(arguments["value"], datatype=iri, normalize=False)}
