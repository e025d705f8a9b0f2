"""The verbs for files and ontologies. What they need is imported when they are first called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, BinaryIO

from doxa.memory.base import Handle
from doxa.model.enums import Sensitivity
from doxa.model.reports import Audit, ExportReport, Lint, LoadReport, Ontology, Plan, Relation
from doxa.model.terms import require_text
from doxa.records import definitions, ontologies
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import (
    WriteOptions,
    as_path,
    as_target,
    optional_text,
    require_flag,
    write_options,
)
from doxa.tenant.collector import in_bulk
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

PathLike = str | os.PathLike[str]


@releasing_turns
class Files(Handle):
    def load(
        self,
        path: PathLike | object,
        *,
        source: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        day_first: bool | None = None,
        user: str | None = None,
        roles: Mapping[str, str] | None = None,
        progress: Callable[[int, int], None] | bool | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        replace: bool = False,
        name: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> LoadReport:
        """Loads facts, an ontology, shapes, a chat log, notes or an export, in one transaction.

        `path` may also be a stream, an `rdflib.Graph` or a data frame, which `name` can name.
        The source is `user` unless one is given, and no row can claim more authority than it.
        An export is restored whole if the tenant is empty and no source is given. `progress`
        is told the bytes read and their total; by default a terminal shows a bar. Without
        an `encoding`, UTF-8, UTF-16, UTF-32 and Windows-1252 are told apart. `roles` gives the
        source of a chat log's roles or speakers, as in `{"patient": "user", "crawler": "web"}`.
        `replace=True` retracts the facts that an earlier load of the file stated and it no longer
        does.
        """
        from doxa.ingest.encoding import reading_as
        from doxa.ingest.given import given
        from doxa.ingest.load import Options, load
        from doxa.ingest.notices import reporting

        replace = require_flag(replace, "replace")
        file, settled, decoded, sheet = given(path, optional_text(name, "name"))
        filed = write_options(
            "user" if source is None else source, scope, sensitivity, salience, pin, None, metadata
        )
        options = Options(
            filed,
            source is None,
            settled or format,
            day_first,
            optional_text(user, "user"),
            roles,
            sheet=sheet,
        )
        with (
            in_bulk(),
            reading_as(decoded or encoding),
            reporting(progress, file.name) as report,
            Writer(self._access, "load", source=filed.source) as writer,
        ):
            writer.shows_progress = progress is None or progress is True
            return load(writer, file, options._replace(progress=report, replace=replace))

    def plan(
        self, path: PathLike | object, *, format: str | None = None, encoding: str | None = None
    ) -> Plan:
        """Which beliefs `load` would add and take away. Nothing is changed."""
        from doxa.authoring.plan import plan
        from doxa.ingest.encoding import reading_as
        from doxa.ingest.given import given
        from doxa.ingest.load import Options

        file, settled, decoded, sheet = given(path, None)
        with reading_as(decoded or encoding):
            return plan(
                self._access, file, Options(WriteOptions(), format=settled or format, sheet=sheet)
            )

    def upgrade(self, *, dry_run: bool = False) -> Plan:
        """Moves the tenant to this release's starter, and gives the beliefs that change.

        Its own files and definitions still override the starter. Rules that an earlier release
        stored, and did not run, are switched on.
        """
        from doxa.authoring.plan import upgrade

        return upgrade(self._access, require_flag(dry_run, "dry_run"))

    def export(self, path: PathLike | BinaryIO, *, format: str | None = None) -> ExportReport:
        """Writes all that the caller is cleared for as TriG, N-Quads or JSON-LD.

        Turtle holds only the present beliefs, and cannot restore a tenant.
        """
        from doxa.transfer.export import export

        with Snapshot(self._access) as snapshot:
            return export(snapshot, as_target(path), format)

    def export_procedures(self, path: PathLike | BinaryIO, *, scope: str | None = None) -> int:
        """Writes the current procedures and their outcomes as JSON Lines. Gives how many."""
        from doxa.transfer.training import export_procedures

        with Snapshot(self._access) as snapshot:
            return export_procedures(snapshot, as_target(path), optional_text(scope, "scope"))

    def audit(self) -> Audit:
        """Checks the tenant against owlrl's closure, every shape, and the database's own checks."""
        from doxa.authoring.audit import audit

        self._access.context.backend.require_files(self._access.tenant)
        with Snapshot(self._access) as snapshot:
            return audit(snapshot)

    def define(
        self,
        relation: str,
        *,
        functional: bool | None = None,
        timeless: bool | None = None,
        inverse_functional: bool | None = None,
        symmetric: bool | None = None,
        asymmetric: bool | None = None,
        transitive: bool | None = None,
        irreflexive: bool | None = None,
        merges: bool | None = None,
        inverse_of: str | None = None,
        subproperty_of: str | None = None,
        refines_along: str | None = None,
        domain: str | None = None,
        range: str | type | None = None,
        label: str | None = None,
        alt_labels: Iterable[str] = (),
        definition: str | None = None,
        example: str | None = None,
        phrases: Iterable[str] = (),
        sensitivity: Sensitivity | str | None = None,
        constraint: bool | None = None,
        constraint_if_denied: bool | None = None,
        fresh_for: timedelta | None = None,
        keep_for: timedelta | None = None,
    ) -> Relation:
        """Declares a relation without Turtle, in place of any earlier logic for it.

        Given nothing but arguments from `label` on, a declared relation keeps its logic.
        `range` is a class, an XML Schema datatype, or a Python type such as `int` or `date`.
        """
        options = {
            name: given for name, given in locals().items() if name not in ("self", "relation")
        }
        with Writer(self._access, "define") as writer:
            return definitions.define(writer, relation, options)

    def relations(self) -> list[Relation]:
        """The relations that are declared or in use, undeclared ones first."""
        with Snapshot(self._access) as snapshot:
            return definitions.relations(snapshot)

    def ontologies(self) -> list[Ontology]:
        """The starter, the loaded files and the definitions in force, oldest first."""
        with Snapshot(self._access) as snapshot:
            return ontologies.in_force(snapshot)

    def unload(self, name: Ontology | str) -> None:
        """Takes an ontology or a definition out of force. Claims stay."""
        with Writer(self._access, "unload") as writer:
            ontologies.remove(writer, require_text(getattr(name, "name", name), "name"))


def lint(path: PathLike, *, encoding: str | None = None) -> Lint:
    """Finds the faults of an ontology file, without a store."""
    from doxa.authoring.lint import lint
    from doxa.ingest.encoding import reading_as

    with reading_as(encoding):
        return lint(as_path(path))
