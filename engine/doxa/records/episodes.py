"""Episodes: appended, listed, never changed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from doxa.model.enums import Result, Sensitivity
from doxa.model.errors import InputError, NotFoundError
from doxa.model.forms import EPISODE
from doxa.model.records import Episode
from doxa.model.rows import EpisodeRow
from doxa.model.terms import name_key, new_id, require_text
from doxa.model.time import Instant, Precision, moment, parse_time
from doxa.ontology.record_shapes import require_shape
from doxa.storage.claims import cite
from doxa.storage.tables import EPISODES, marks
from doxa.tenant.arguments import WriteOptions, ids, optional_text, texts
from doxa.tenant.indexing import index_texts
from doxa.tenant.snapshot import Snapshot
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
    instant, precision = (writer.now, Precision.INSTANT) if at is None else parse_time(at, "at")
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
        *write_options[1:],
        writer.head.revision,
        writer.head.recorded_at,
    )


def observe(writer: Writer, row: EpisodeRow) -> Episode:
    require_shape(EPISODE, row)
    if row.key is not None and (earlier := EPISODES.one(writer.db, "WHERE key = ?", row.key)):
        if (earlier.text, earlier.speaker, earlier.source) != (row.text, row.speaker, row.source):
            raise InputError(f"The key {row.key!r} was already used for a different episode")
        return present(earlier)
    require_episodes(writer, row.caused_by, "caused_by")
    return present(store_episodes(writer, [row])[0])


def store_episodes(writer: Writer, rows: Iterable[EpisodeRow]) -> list[EpisodeRow]:
    numbered = [row._replace(seq=writer.next_seq()) for row in rows]
    insert_episodes(writer, numbered)
    return numbered


def insert_episodes(writer: Writer, rows: Sequence[EpisodeRow]) -> None:
    EPISODES.insert(writer.db, rows)
    cite(writer.db, [(cause, row.seq) for row in rows for cause in row.caused_by])
    index_texts(writer.db, rows)


def require_episodes(snapshot: Snapshot, wanted: Sequence[str], field: str) -> None:
    found = {row.id for row in EPISODES.among(snapshot.db, "id", wanted)}
    for id in wanted:
        if id not in found:
            raise NotFoundError(f"{field} names {id!r:.60}, which is not the id of an episode")


def by_id(snapshot: Snapshot, wanted: Iterable[str]) -> list[EpisodeRow]:
    """Those that the caller may see, oldest first."""
    rows = EPISODES.among(snapshot.db, "id", set(wanted))
    return sorted((row for row in rows if snapshot.access.clears(row.sensitivity)), key=_order)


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
) -> list[Episode]:
    levels = sorted(map(str, snapshot.access.levels))
    tests: list[tuple[str, object]] = [
        ("at >= ?", since),
        ("at < ?", until),
        ("result = ?", result and result.value),
        ("thread = ?", thread),
        ("(scope IS NULL OR scope = ?)", scope),
        *(
            ("seq IN (SELECT seq FROM cues WHERE cue = ? AND learned = 0)", name_key(cue))
            for cue in cues
        ),
    ]
    given = [(test, value) for test, value in tests if value is not None]
    cleared = f"coalesce(sensitivity, 'personal') IN ({marks(levels)})"
    where = " AND ".join([cleared, *(test for test, _ in given)])
    clauses = f"WHERE {where} ORDER BY at DESC, seq DESC LIMIT {limit}"
    rows = EPISODES.select(snapshot.db, clauses, *levels, *(value for _, value in given))
    return [present(row) for row in reversed(rows)]


def present(row: EpisodeRow) -> Episode:
    return Episode(
        row.id,
        row.text,
        moment(row.at, row.at_precision),
        row.speaker,
        row.source,
        row.thread,
        row.cues,
        Result(row.result) if row.result else None,
        row.caused_by,
        moment(row.recorded_at),
        row.scope,
        Sensitivity(row.sensitivity or Sensitivity.PERSONAL),
        row.salience,
        row.pinned,
    )


def _order(row: EpisodeRow) -> tuple[int, int]:
    return row.at, row.seq
