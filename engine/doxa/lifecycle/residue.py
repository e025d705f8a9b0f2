"""Searches what the database keeps for erased text, and tells residue from surviving records."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from doxa.lifecycle.phrases import Phrases
from doxa.model.terms import name_key
from doxa.model.words import stem, words
from doxa.storage import tables
from doxa.storage.backend import Inspection, Transaction
from doxa.storage.scanner import search
from doxa.tenant.snapshot import Access, Snapshot

_LONGEST_NEEDLE = 120
_WORD = re.compile(r"[^\W_]{2,}")
_CLAIM_TEXT = ("subject", "relation", "value", "lexical", "datatype", "spelling", "quote")
# The columns in which a record says something, as against how it is filed.
_SAYING = {
    "claims": ("lexical", "spelling", "quote"),
    "episodes": ("text", "speaker", "thread", "cues"),
    "procedures": ("text", "steps", "cues"),
    "digests": ("text",),
    "working": ("task", "name", "value"),
}
_ROWS_AT_ONCE = 5000


class Findings(NamedTuple):
    residue: int
    """How many erased words or passages are in the files, and in no surviving row."""
    inspection: Inspection


def needles_for(texts: Iterable[str]) -> list[bytes]:
    """Each text and each of its words, as written, as a name's key and as the index has them."""
    found: set[str] = set()
    for text in set(texts):
        found.update((text[:_LONGEST_NEEDLE], name_key(text)[:_LONGEST_NEEDLE]))
        found.update(_WORD.findall(text))
        found.update(form for word in words(text) for form in (word, stem(word)))
    return sorted({text.encode().lower()[: 4 * _LONGEST_NEEDLE] for text in found if text.strip()})


def look_for(access: Access, needles: list[bytes]) -> Findings:
    inspection = access.site.backend.inspect(access.tenant, needles)
    if not inspection.found:
        return Findings(0, inspection)
    with Snapshot(access) as snapshot:
        explained = search(sorted(inspection.found), _live_contents(snapshot.db))
    return Findings(len(inspection.found - explained), inspection)


def _live_contents(db: Transaction) -> Iterator[bytes]:
    """All that is rightly there, the likeliest first, since the search stops when it can."""
    for table in (*tables.TEXT_TABLES, tables.NAMES):
        yield from _column_text(db, table.name, table.row._fields)
    yield from db.other_contents()
    filing = (
        "id",
        "since_precision",
        "until_precision",
        "source",
        "evidence",
        "scope",
        "sensitivity",
        "key",
    )
    yield from _column_text(db, "claims", (*filing[:1], *_CLAIM_TEXT, *filing[1:]))
    yield from _column_text(db, "settings", ("name", "value"))
    yield from _column_text(db, "tokens", ("hash", "id", "source", "clearance", "permits"))
    for table in tables.PLAIN_TABLES:
        yield from _column_text(db, table.name, table.row._fields)
    for page in tables.batched(db.execute("SELECT model, vector FROM vectors")):
        yield b"".join(model.encode() + vector for model, vector in page)


def _column_text(db: Transaction, table: str, columns: Iterable[str]) -> Iterator[bytes]:
    """Texts are joined as a row stores them, since a word can form by chance where two meet."""
    for page in tables.batched(
        db.execute(f"SELECT {', '.join(columns)} FROM {table}"), _ROWS_AT_ONCE
    ):
        yield "".join([value for row in page for value in row if type(value) is str]).encode()


def saying_the_same(snapshot: Snapshot, phrases: Phrases) -> Iterator[str]:
    """The ids of the records that have any of these phrases."""
    if not phrases:
        return
    db, has = snapshot.db, _Prefiltered(phrases)
    for table, columns in _SAYING.items():
        said = " || ' | ' || ".join(f"coalesce({column}, '')" for column in columns)
        yield from has.matching(db.execute(f"SELECT id, {said} FROM {table}"))
    for entity in list(has.matching(db.execute("SELECT iri, label FROM names"))):
        yield from (claim.id for claim in snapshot.ledger.mentions(entity))


class _Prefiltered:
    """Passes over a page of rows at once, when it lacks the longest word of every phrase."""

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._anchors = {max(text.casefold().split(), key=len) for text in phrases.texts}

    def matching(self, rows: Iterable[tuple[str, str]]) -> Iterator[str]:
        for page in tables.batched(rows, 200):
            joined = "\n".join([text for _, text in page]).casefold()
            if not joined.isascii() or any(anchor in joined for anchor in self._anchors):
                yield from (id for id, text in page if self._phrases.in_text(text))
