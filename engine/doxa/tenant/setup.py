"""A tenant's ontology, trust and signature, compiled once and shared while they stay the same."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from doxa.model.policy import Policy
from doxa.model.rows import Usage
from doxa.model.terms import Term
from doxa.ontology.documents import STARTER, Document, starter
from doxa.ontology.schema import Schema, by_spelling
from doxa.reasoning.inference.program import Program
from doxa.reasoning.rivalry.authority import Trust
from doxa.storage.tables import Tables
from doxa.tenant.labels import LabelIndex

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Keeps the values that were last asked for."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = make()
        with self._lock:
            value = self._values.setdefault(key, value)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


@dataclass(frozen=True)
class Setup:
    program: Program
    trust: Trust
    epoch: str | None
    """Changes when anything is erased. Within one epoch, claims and episodes are only added."""
    closed_scopes: frozenset[str] = frozenset()
    owner: str | None = None
    bare_names: dict[str, Term] = field(default_factory=dict)
    """The relations that callers have named so far."""
    labels: LabelIndex = field(default_factory=LabelIndex)

    @property
    def schema(self) -> Schema:
        return self.program.schema

    @cached_property
    def relation_spellings(self) -> dict[str, Term]:
        used = by_spelling(sorted(usage.relation for usage in self.program.signature))
        return used | self.schema.relation_spellings

    @cached_property
    def class_spellings(self) -> dict[str, Term]:
        return (
            by_spelling(sorted(usage.cls for usage in self.program.signature))
            | self.schema.class_spellings
        )


_schemas: Recent[Schema] = Recent(32)
_programs: Recent[Program] = Recent(512)


def read_setup(db: Tables, policy: Policy, revision: int) -> Setup:
    def read_schema() -> Schema:
        rows = db.documents.in_force(revision)
        # The starter lies under all the others, whenever it was last upgraded.
        rows.sort(key=lambda row: row.kind != STARTER)
        documents = [Document.decode(row.name, row.kind, row.content) for row in rows]
        return Schema(documents if db.documents.exists() else [starter()])

    schema = _schemas.get(db.documents.keys_in_force(revision) or revision < 0, read_schema)
    trust = Trust(policy, {row.source: row.authority for row in db.ratings.through(revision)})
    program = program_for(schema, frozenset(db.signature.all()))
    closed = frozenset(db.closed_scopes.values("scope"))
    return Setup(
        program,
        trust,
        db.settings.get("epoch"),
        closed,
        min(db.owners.values("name"), default=None),
    )


def program_for(schema: Schema, signature: frozenset[Usage]) -> Program:
    return _programs.get((schema, signature), lambda: Program(schema, signature))
