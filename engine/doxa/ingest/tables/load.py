"""Stores a table's rows, reading each value as its relation calls for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from doxa.ingest.content import digest_of
from doxa.ingest.drafts import BadRow, FactRow
from doxa.ingest.intake import Intake
from doxa.ingest.tables.cells import as_text, require_values
from doxa.model.errors import InputError
from doxa.model.literals import DATES, INTEGER_BOUNDS, NUMBER, read_as
from doxa.model.rows import ClaimRow
from doxa.ontology.schema import Traits
from doxa.records.drafts import Drafts, statement
from doxa.tenant.names import Resolver, is_bare_text
from doxa.tenant.writer import Writer
from doxa.text.written_dates import is_ambiguous, is_serial, iso_time

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.' \xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")


def is_relation(writer: Writer, name: str) -> bool:
    with suppress(InputError):  # it could not be the name of one
        relation, setup = Resolver(writer).relation(name), writer.setup
        return relation in setup.program.claimed or setup.schema.traits(relation).declared
    return False


def load_table(
    intake: Intake, rows: Iterator[FactRow | BadRow], day_first: bool | None, is_sheet: bool = False
) -> None:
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
        traits = intake.writer.setup.schema.traits(drafts.resolver.relation(row.relation))
        value: object = row.value
        # A sheet gives a postcode or an id the type of a number, so the ontology knows better.
        decides = traits.datatypes or (traits.declared and not traits.takes_literals)
        if is_sheet and decides and not isinstance(value, str):
            value = as_text(value)
        if traits.datatypes and is_bare_text(value):
            value = _as_meant(str(value), traits, day_first)
        return drafts.draft(row.subject, row.relation, value, said._replace(line=row.line))

    def describe(row: FactRow | BadRow) -> tuple[str, int]:
        return "" if isinstance(row, BadRow) else row.place, row.line

    intake.admit((intake.path, digest_of(intake.path)), rows, draft, describe)


def _as_meant(text: str, traits: Traits, day_first: bool | None) -> str:
    """A relation that takes only dates reads "14 June 1990", and one of numbers "1,250"."""
    kinds = traits.datatypes
    if (grouped := _GROUPED.fullmatch(text)) and all(map(_is_numeric, kinds)):
        return _ungrouped(grouped, all(kind in INTEGER_BOUNDS for kind in kinds))
    if not all(kind in DATES for kind in kinds) or (
        read_as(text, kinds).datatype in DATES and not is_serial(text)
    ):
        return text
    try:
        return iso_time(text, day_first=day_first)
    except InputError:
        if is_ambiguous(text) or is_serial(text):
            raise
        return text  # the checker holds it, as it does any value outside the range


def _is_numeric(datatype: str) -> bool:
    return any(read_as(text, [datatype]).startswith(NUMBER) for text in ("1", "-1"))


def _ungrouped(number: re.Match[str], is_whole: bool) -> str:
    text, separator, point = number[0], number[1], number[2]
    if separator in ",." and text.count(separator) == 1 and not (point or is_whole):
        if separator == ".":
            return text
        raise InputError(f"the comma in {text!r} could part thousands or decimals. Leave it out")
    return text.replace(separator, "").replace(",", ".")
