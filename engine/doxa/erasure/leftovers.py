"""What erased records leave in the tables beside them: names, links, traces and the like."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from doxa.erasure.mentions import said_in
from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan
from doxa.model.policy import BUILT_IN_SOURCES
from doxa.model.rows import ALIAS, ClaimRow, EpisodeRow, RecordRow
from doxa.model.terms import Term, name_key
from doxa.reasoning.presenter import ENTAILED
from doxa.storage.table import Table
from doxa.storage.tables import Tables
from doxa.tenant.writer import Writer

_QUOTED_ID = re.compile(r'"([a-z][0-9a-f]{16,})"')


def drop_leftovers(writer: Writer, plan: ErasurePlan, reworded: Sequence[RecordRow]) -> list[str]:
    """`reworded` are the redacted records as they were. Gives the text that was dropped."""
    db, touched = writer.db, [*plan.erased.values(), *reworded]
    claims = [row for row in plan.erased.values() if isinstance(row, ClaimRow)]
    working = [row.id for row in plan.working]
    db.working.delete_among("id", working)
    writer.log(working)
    _drop_traces(db, {*working, *(row.id for row in touched)})
    _forget_loads(db, {claim.revision for claim in claims})
    _drop_links(db, [row for row in touched if isinstance(row, EpisodeRow)])
    loose = list(_drop_mentions(db, plan)) if plan.mentions.phrases else []
    return [*loose, *_drop_unused_names(writer, claims, plan.mentions.entities)]


def loose_text(db: Tables) -> Iterator[str]:
    """All of users' words that are in no record."""
    for table in (db.names, *_loose_tables(db)):
        for column in (*table.text, *table.iris):
            yield from table.values(column)


def _loose_tables(db: Tables) -> list[Table[Any]]:
    """A row of these goes if it mentions what is erased. The others have their own ways."""
    others = (*db.record_tables, db.names, db.documents, db.working, db.signature)
    return [table for table in db if table not in others]


def _drop_mentions(db: Tables, plan: ErasurePlan) -> Iterator[str]:
    """What a record that was spared still needs, such as its source's rating, stays."""
    mentions, renamed = plan.mentions, {old for _, old in plan.renamed}
    needed = {
        form
        for row in db.records_among("seq", list(plan.doubtful))
        for text in said_in(row)
        for form in (text, name_key(text))
    }
    for table in _loose_tables(db):
        for column in (*table.text, *table.iris):
            mentioning = mentions.in_own_term if column in table.iris else mentions.phrases.in_text
            spared = needed | BUILT_IN_SOURCES if column in ("source", "name") else needed
            texts = [
                each
                for each in table.values(column)
                if each not in spared and (each in renamed or mentioning(each))
            ]
            table.delete_among(column, texts)
            yield from texts


def _drop_unused_names(writer: Writer, claims: list[ClaimRow], named: set[Term]) -> list[str]:
    ends = {str(end) for claim in claims for end in (claim.subject, claim.value)}
    # A value that was once read as a name keeps that name on file.
    spellings = {name_key(claim.spelling) for claim in claims if claim.spelling}
    suspects = [
        *writer.db.names.among("iri", ends | named),
        *writer.db.names.among("key", spellings),
    ]
    unused = {row.iri: row.label for row in set(suspects) if not _is_used(writer, row.iri)}
    writer.db.names.delete_among("iri", unused)
    return list(unused.values())


def _is_used(writer: Writer, entity: Term) -> bool:
    return any(writer.db.claims.mentions(entity))


def _drop_traces(db: Tables, ids: set[str]) -> None:
    """The id of an entailed fact is made from its terms, so traces with those go as well."""
    doomed = [
        row.number
        for row in db.traces.all()
        if any(id in ids or id.startswith(ENTAILED) for id in _QUOTED_ID.findall(row.body))
    ]
    db.traces.delete_among("number", doomed)


def _forget_loads(db: Tables, revisions: set[int]) -> None:
    """A file's digest could confirm a guess at its rows. Its name goes with the last of them."""
    for revision in revisions & set(db.loads.values("revision")):
        if db.claims.exists(revision=revision):
            db.loads.update({"digest": ""}, revision=revision)
        else:
            db.loads.delete(revision=revision)


def _drop_links(db: Tables, episodes: list[EpisodeRow]) -> None:
    """A note's link goes when the only statements that made it do. A note is a thread."""
    notes = {episode.thread for episode in episodes if episode.thread}
    links = [link for link in db.links.among("note", notes) if link.kind != ALIAS]
    linking = {link.note for link in links}
    before = _text_by_thread(episode for episode in episodes if episode.thread in linking)
    after = _text_by_thread(db.episodes.among("thread", linking))
    for link in links:
        target = Phrases([link.target])
        if target.in_text(before[link.note]) and not target.in_text(after.get(link.note)):
            db.links.delete(note=link.note, target=link.target)


def _text_by_thread(episodes: Iterable[EpisodeRow]) -> dict[str | None, str]:
    said: dict[str | None, list[str]] = {}
    for episode in episodes:
        said.setdefault(episode.thread, []).extend(said_in(episode))
    return {thread: " | ".join(texts) for thread, texts in said.items()}
