"""Loads one file in one transaction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from doxa.ingest import review
from doxa.ingest.chats.mem0 import read_mem0
from doxa.ingest.chats.messages import read_chat
from doxa.ingest.drafts import BadRow, FactRow
from doxa.ingest.formats import format_of
from doxa.ingest.intake import Intake
from doxa.ingest.load_texts import load_episodes, load_notes
from doxa.ingest.notes.vault import read_notes
from doxa.ingest.notices import Report
from doxa.ingest.rdf.files import SYNTAXES, digest_of
from doxa.ingest.rdf.load import RdfLoad
from doxa.ingest.tables.cells import require_values
from doxa.ingest.tables.facts import read_csv, read_json_lines
from doxa.model.errors import InputError, LoadError
from doxa.model.literals import DATES, read_as
from doxa.model.reports import LoadReport
from doxa.model.rows import ClaimRow
from doxa.ontology.schema import Traits
from doxa.records.drafts import Drafts, statement
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
from doxa.text.written_dates import is_ambiguous, iso_time
from doxa.transfer import archive


class Options(NamedTuple):
    write_options: WriteOptions
    may_restore: bool = False
    format: str | None = None
    day_first: bool | None = None
    user: str | None = None
    roles: Mapping[str, str] | None = None
    progress: Report | None = None
    replace: bool = False


def load(writer: Writer, path: Path, options: Options) -> LoadReport:
    if writer.access.context.backend.owns(path):
        raise LoadError(f"{path} is part of the live store, and cannot be loaded")
    name, old = format_of(path, options.format), writer.setup
    intake, size = Intake(writer, path, options.write_options, options.replace), path.stat().st_size

    def progress(done: int) -> None:
        if options.progress:
            options.progress(done, size)

    reading: dict[str, Any] = {"day_first": options.day_first, "warn": intake.warn}
    if options.roles and name != "chat":
        intake.warn("ignored roles=, which is for chat logs")
    if options.replace and name in ("notes", "chat", "mem0"):
        raise LoadError(f"replace is for files of facts, and {path.name} holds episodes")
    if name in SYNTAXES:
        rdf = RdfLoad(intake, name)
        if not rdf.main.is_export:
            rdf.run(progress)
        elif options.may_restore and writer.previous.revision == 0:
            return archive.restore(writer, rdf.main.file)
        else:
            archive.merge(intake, rdf.main.file)
    elif name == "notes":
        load_notes(intake, read_notes(path, **reading))
    elif name in ("chat", "mem0"):
        read_log = partial(read_chat, roles=options.roles) if name == "chat" else read_mem0
        load_episodes(intake, read_log(path, user=options.user, progress=progress, **reading))
    else:
        read = read_csv if name == "csv" else read_json_lines
        _load_table(intake, read(path, progress=progress, **reading), options.day_first)
    review.enforce_shapes(intake, writer.setup.schema is not old.schema)
    if options.replace and (rejected := intake.report().rejected):
        raise LoadError(f"{rejected[0]}. Nothing is replaced while any of the file is rejected")
    review.find_conflicts(intake, old)
    review.note_undeclared(intake, old)
    return intake.report()


def _load_table(intake: Intake, rows: Iterator[FactRow | BadRow], day_first: bool | None) -> None:
    traits = intake.writer.setup.schema.traits

    def draft(drafts: Drafts, row: FactRow | BadRow) -> ClaimRow:
        if isinstance(row, BadRow):
            raise InputError(row.reason)
        require_values(row)
        write_options = intake.write_options
        if row.source or row.scope or row.sensitivity:
            write_options = write_options._replace(
                source=intake.source_for(row.source),
                scope=write_options.scope or row.scope,
                sensitivity=intake.sensitivity_for(row.sensitivity),
            )
        said = statement(write_options, row.negated, row.since, row.until, row.said_at)
        value = _as_meant(row.value, traits(drafts.resolver.relation(row.relation)), day_first)
        return drafts.draft(row.subject, row.relation, value, said._replace(line=row.line))

    intake.admit((intake.path, digest_of(intake.path)), rows, draft, lambda row: ("", row.line))


def _as_meant(value: object, traits: Traits, day_first: bool | None) -> object:
    """A relation that takes only dates reads "14 June 1990" as the time columns do."""
    kinds = traits.datatypes
    takes_dates = bool(kinds) and all(kind in DATES for kind in kinds)
    if not (takes_dates and isinstance(value, str)) or read_as(value, kinds).datatype in DATES:
        return value
    try:
        return iso_time(value, day_first=day_first)
    except InputError:
        if is_ambiguous(value):
            raise
        return value  # the checker holds it, as it does any value outside the range
