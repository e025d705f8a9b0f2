"""What erased records leave in the tables beside them: names, links, traces and the like."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from doxa.erasure.mentions import BUILT_IN_SOURCES, Mentions, said_in
from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan
from doxa.model.rows import ALIAS, ClaimRow, EpisodeRow, RecordRow
from doxa.model.terms import Term, name_key
from doxa.reasoning.presenter import ENTAILED
from doxa.storage import tables
from doxa.storage.backend import Transaction
from doxa.tenant.writer import Writer

# The columns outside records that hold users' words, and those that hold IRIs.
_TEXTS = (("cues", "cue"), ("links", "note"), ("links", "target"), ("closed_scopes", "scope"))
_SOURCES = (("trust", "source"), ("tokens", "source"))
_IRIS = (("loads", "name"), ("marks", "detail"))

_QUOTED_ID = re.compile(r'"([a-z][0-9a-f]{16,})"')


def drop_leftovers(writer: Writer, plan: ErasurePlan, reworded: Sequence[RecordRow]) -> list[str]:
    """`reworded` are the redacted records as they were. Gives the text that was dropped."""
    db, touched = writer.db, [*plan.erased.values(), *reworded]
    claims = [row for row in plan.erased.values() if isinstance(row, ClaimRow)]
    working = [row.id for row in plan.working]
    tables.WORKING.delete(db, "id", working)
    writer.logged += working
    _drop_traces(db, {*working, *(row.id for row in touched)})
    _forget_loads(db, {claim.revision for claim in claims})
    _drop_links(db, [row for row in touched if isinstance(row, EpisodeRow)])
    loose = list(_drop_mentions(db, plan.mentions)) if plan.mentions.phrases else []
    return [*loose, *_drop_unused_names(writer, claims, plan.mentions.entities)]


def loose_text(db: Transaction) -> Iterator[str]:
    """All of users' words that are in no record."""
    for table, column in (("names", "label"), *_TEXTS, *_SOURCES, *_IRIS):
        yield from _values(db, table, column)


def _drop_mentions(db: Transaction, mentions: Mentions) -> Iterator[str]:
    in_text = mentions.phrases.in_text
    yield from _drop_where(db, _TEXTS, in_text)
    yield from _drop_where(db, _SOURCES, lambda s: s not in BUILT_IN_SOURCES and in_text(s))
    yield from _drop_where(db, _IRIS, mentions.in_own_term)


def _drop_where(
    db: Transaction, columns: Iterable[tuple[str, str]], doomed: Callable[[str], bool]
) -> Iterator[str]:
    for table, column in columns:
        texts = list(filter(doomed, _values(db, table, column)))
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [(text,) for text in texts])
        yield from texts


def _values(db: Transaction, table: str, column: str) -> list[str]:
    return [text for (text,) in db.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall()]


def _drop_unused_names(writer: Writer, claims: list[ClaimRow], named: set[Term]) -> list[str]:
    ends = {str(end) for claim in claims for end in (claim.subject, claim.value)}
    # A value that was once read as a name keeps that name on file.
    spellings = {name_key(claim.spelling) for claim in claims if claim.spelling}
    suspects = [
        *tables.NAMES.among(writer.db, "iri", ends | named),
        *tables.NAMES.among(writer.db, "key", spellings),
    ]
    unused = {row.iri: row.label for row in set(suspects) if not _is_used(writer, row.iri)}
    tables.NAMES.delete(writer.db, "iri", unused)
    return list(unused.values())


def _is_used(writer: Writer, entity: Term) -> bool:
    return any(writer.ledger.mentions(entity))


def _drop_traces(db: Transaction, ids: set[str]) -> None:
    """The id of an entailed fact is made from its terms, so traces with those go as well."""
    doomed = [
        row.number
        for row in tables.TRACES.select(db)
        if any(id in ids or id.startswith(ENTAILED) for id in _QUOTED_ID.findall(row.body))
    ]
    tables.TRACES.delete(db, "number", doomed)


def _forget_loads(db: Transaction, revisions: set[int]) -> None:
    """A file's digest could confirm a guess at its rows. Its name goes with the last of them."""
    for revision in revisions & {row.revision for row in tables.LOADS.select(db)}:
        if db.execute("SELECT 1 FROM claims WHERE revision = ? LIMIT 1", (revision,)).fetchall():
            db.execute("UPDATE loads SET digest = '' WHERE revision = ?", (revision,))
        else:
            tables.LOADS.delete(db, "revision", [revision])


def _drop_links(db: Transaction, episodes: list[EpisodeRow]) -> None:
    """A note's link goes when the only statements that made it do. A note is a thread."""
    notes = {episode.thread for episode in episodes if episode.thread}
    links = [link for link in tables.LINKS.among(db, "note", notes) if link.kind != ALIAS]
    linking = {link.note for link in links}
    before = _text_by_thread(episode for episode in episodes if episode.thread in linking)
    after = _text_by_thread(tables.EPISODES.among(db, "thread", linking))
    for link in links:
        target = Phrases([link.target])
        if target.in_text(before[link.note]) and not target.in_text(after.get(link.note)):
            db.execute("DELETE FROM links WHERE note = ? AND target = ?", link[:2])


def _text_by_thread(episodes: Iterable[EpisodeRow]) -> dict[str | None, str]:
    said: dict[str | None, list[str]] = {}
    for episode in episodes:
        said.setdefault(episode.thread, []).extend(said_in(episode))
    return {thread: " | ".join(texts) for thread, texts in said.items()}
