"""Loads one file in one transaction."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from doxa.ingest import review
from doxa.ingest.chats.mcp_memory import read_mcp_memory
from doxa.ingest.chats.mem0 import read_mem0
from doxa.ingest.chats.messages import read_chat
from doxa.ingest.content import (
    File,
    is_unnamed,
    location_of,
    size_of,
)
from doxa.ingest.drafts import EpisodeDraft
from doxa.ingest.formats import format_of
from doxa.ingest.intake import Intake
from doxa.ingest.load_texts import load_episodes, load_notes
from doxa.ingest.notes.vault import read_notes
from doxa.ingest.notices import Report
from doxa.ingest.rdf.files import SYNTAXES
from doxa.ingest.rdf.load import RdfLoad
from doxa.ingest.tables.facts import read_csv, read_json_lines, read_sheets
from doxa.ingest.tables.load import is_relation, load_table
from doxa.ingest.tables.sheets import Sheet, workbook_sheets
from doxa.model.errors import InputError, LoadError
from doxa.model.reports import LoadReport
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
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
    sheet: Sheet | None = None
    """A data frame's rows, in place of the file's."""


def load(writer: Writer, path: File, options: Options) -> LoadReport:
    if (place := location_of(path)) and writer.access.context.backend.owns(place):
        raise LoadError(f"{place} is part of the live store, and cannot be loaded")
    if options.replace and is_unnamed(path):
        raise InputError(
            f"replace needs to know which earlier loads {path.name} follows: pass name="
        )
    name, old = format_of(path, options.format), writer.setup
    intake, size = Intake(writer, path, options.write_options, options.replace), size_of(path)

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
        if not isinstance(path, Path):
            raise LoadError(
                f"{path.name} cannot be read as notes, which are loaded from their folder"
            )
        load_notes(intake, read_notes(path, **reading))
    elif name in ("chat", "mem0"):
        read_log = partial(read_chat, roles=options.roles) if name == "chat" else read_mem0
        load_episodes(intake, read_log(path, user=options.user, progress=progress, **reading))
    elif name == "mcp":
        found = list(read_mcp_memory(path, intake.warn))
        load_table(intake, (e for e in found if not isinstance(e, EpisodeDraft)), options.day_first)
        load_episodes(intake, (each for each in found if isinstance(each, EpisodeDraft)))
        progress(size)
    elif name == "xlsx":
        sheets = [options.sheet] if options.sheet else workbook_sheets(path, intake.warn)
        rows = read_sheets(sheets, path, partial(is_relation, writer), **reading)
        load_table(intake, rows, options.day_first, is_sheet=True)
        progress(size)
    else:
        wide = partial(read_csv, is_relation=partial(is_relation, writer))
        read = wide if name == "csv" else read_json_lines
        load_table(intake, read(path, progress=progress, **reading), options.day_first)
    review.enforce_shapes(intake, writer.setup.schema is not old.schema)
    if options.replace and (rejected := intake.report().rejected):
        raise LoadError(f"{rejected[0]}. Nothing is replaced while any of the file is rejected")
    review.find_conflicts(intake, old)
    review.note_undeclared(intake, old)
    return intake.report()
