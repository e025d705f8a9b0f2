"""Episodes: appended, listed, never changed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from doxa.model.enums import Result
from doxa.model.errors import InputError, NotFoundError
from doxa.model.forms import EPISODE
from doxa.model.metadata import fields_of
from doxa.model.records import Episode
from doxa.model.rows import EpisodeRow
from doxa.model.terms import name_key, new_id, require_text
from doxa.model.time import Instant, Time, moment, parse_time
from doxa.ontology.record_shapes import require_shape
from doxa.tenant.arguments import WriteOptions, ids, optional_text, texts
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.visibility import stated_level
from doxa.tenant.writer import Writer


def draft_episode(
    writer: Writer,
    text: object,
    write_options: WriteOptions,
    *,
    speaker: object = None,
    at: object = None,
    thread: object = None,
    cues: object = (),
    result: object = None,
    caused_by: object = (),
) -> EpisodeRow:
    """A row that has no `seq` until it is stored."""
    instant, precision, offset = Time(writer.now) if at is None else parse_time(at, "at")
    return EpisodeRow(
        0,
        new_id("e"),
        require_text(text, "text"),
        optional_text(speaker, "speaker"),
        write_options.source,
        instant,
        precision.value,
        optional_text(thread, "thread"),
        texts(cues, "cues"),
        optional_text(result, "result"),
        ids(caused_by, "caused_by"),
        *write_options[1:-1],
        writer.head.revision,
        writer.head.recorded_at,
        offset,
        write_options.metadata,
    )


def observe(writer: Writer, row: EpisodeRow) -> Episode:
    require_shape(EPISODE, row)
    if row.key is not None and (earlier := writer.db.episodes.find(key=row.key)):
        if _content(earlier) != _content(row):
            raise InputError(f"The key {row.key!r} was already used for a different episode")
        return present(earlier if writer.sees(earlier) else row._replace(id=earlier.id))
    require_episodes(writer, row.caused_by, "caused_by")
    return present(writer.insert([row])[0])


def _content(row: EpisodeRow) -> tuple[object, ...]:
    return row.text, row.speaker, row.source, row.scope, row.sensitivity


def require_episodes(snapshot: Snapshot, wanted: Sequence[str], field: str) -> None:
    found = {row.id for row in snapshot.db.episodes.among("id", wanted)}
    for id in wanted:
        if id not in found:
            raise NotFoundError(f"{field} names {id!r:.60}, which is not the id of an episode")


def by_id(snapshot: Snapshot, wanted: Iterable[str]) -> list[EpisodeRow]:
    """Those that the caller may see, oldest first."""
    rows = snapshot.db.episodes.among("id", set(wanted))
    return sorted((row for row in rows if snapshot.sees(row)), key=_order)


def listing(
    snapshot: Snapshot,
    *,
    since: Instant | None,
    until: Instant | None,
    cues: Sequence[str],
    result: Result | None,
    thread: str | None,
    scope: str | None,
    limit: int,
    where: str | None,
) -> list[Episode]:
    seen, keys = snapshot.visibility(scope).filter, list(map(name_key, cues))
    rows = snapshot.db.episodes.latest(
        seen, limit, since=since, until=until, cues=keys, result=result, thread=thread, where=where
    )
    return [present(row) for row in reversed(rows)]


def present(row: EpisodeRow) -> Episode:
    return Episode(
        row.id,
        row.text,
        moment(row.at, row.at_precision, row.at_offset),
        row.speaker,
        row.source,
        row.thread,
        row.cues,
        Result(row.result) if row.result else None,
        row.caused_by,
        moment(row.recorded_at),
        row.scope,
        stated_level(row),
        row.salience,
        row.pinned,
        fields_of(row.metadata),
    )


def _order(row: EpisodeRow) -> tuple[int, int]:
    return row.at, row.seq
