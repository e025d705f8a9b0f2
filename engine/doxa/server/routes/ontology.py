"""The relations and ontologies in force."""

from datetime import timedelta
from operator import attrgetter
from typing import Annotated

from fastapi import Query
from pydantic import Field, StrictBool

from doxa import Ontology, Relation, Right, Sensitivity
from doxa.server import fields
from doxa.server.caller import Caller
from doxa.server.paging import Page, Paged, page_of
from doxa.server.routing import Routes

routes = Routes("Ontology")

_BY_NAME = attrgetter("name")


class DefineRequest(fields.Fields):
    relation: str = Field(examples=["favouriteTea"])
    functional: StrictBool | None = Field(None, description="It has one value at a time.")
    timeless: StrictBool | None = None
    inverse_functional: StrictBool | None = None
    symmetric: StrictBool | None = None
    asymmetric: StrictBool | None = None
    transitive: StrictBool | None = None
    irreflexive: StrictBool | None = None
    merges: StrictBool | None = None
    inverse_of: str | None = None
    subproperty_of: str | None = None
    refines_along: str | None = None
    domain: str | None = None
    range: str | None = Field(None, description="A class, or a datatype such as `xsd:integer`.")
    label: str | None = None
    alt_labels: list[str] = Field([])
    definition: str | None = None
    example: str | None = None
    phrases: list[str] = Field([])
    sensitivity: Sensitivity | None = None
    constraint: StrictBool | None = None
    constraint_if_denied: StrictBool | None = None
    fresh_for: timedelta | None = Field(None, description="An ISO 8601 duration, such as `P30D`.")
    keep_for: timedelta | None = Field(None, description="An ISO 8601 duration, such as `P30D`.")


@routes.get("/relations")
def relations(caller: Caller, query: Annotated[Paged, Query()]) -> Page[Relation]:
    """The relations that are declared or in use, undeclared ones first."""
    return page_of(caller.memory.relations(), query, _BY_NAME)


@routes.post("/relations", Right.MANAGE)
def define(caller: Caller, body: DefineRequest) -> Relation:
    """Declares or amends a relation. Any logic that is given replaces all of the earlier."""
    return caller.memory.define(**body.model_dump())


@routes.get("/ontologies")
def ontologies(caller: Caller, query: Annotated[Paged, Query()]) -> Page[Ontology]:
    """The starter, the loaded files and the definitions in force, oldest first."""
    return page_of(caller.memory.ontologies(), query, _BY_NAME)
