"""Searches what the database keeps for erased text, and tells residue from surviving rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from doxa.model.terms import name_key
from doxa.storage import tables
from doxa.storage.backend import Inspection, Transaction
from doxa.storage.scanner import search
from doxa.tenant.snapshot import Access, Snapshot
from doxa.text.words import stem, terms, words

_LONGEST_NEEDLE = 120
_WORD = re.compile(r"[^\W_]{2,}")
# A row of these is rightly there only while its record is, and every record has a seal.
_PER_RECORD = ("cues", "links")
_SMALL = ("documents", "settings", "tokens", "signature", "working", "trust", "loads")
_MOST_LOOKED_UP = 200
_ROWS_PER_TERM = 3


class Findings(NamedTuple):
    residue: int
    """How many erased words or passages are in the files, and in no surviving row."""
    inspection: Inspection


def needles_for(texts: Iterable[str]) -> set[bytes]:
    """Each text and each of its words, as written, as a name's key and as the index has them."""
    found: set[str] = set()
    for text in set(texts):
        found.update((text, name_key(text), *_WORD.findall(text)))
        found.update(form for word in words(text) for form in (word, stem(word)))
    return {text[:_LONGEST_NEEDLE].encode().lower() for text in found if text.strip()}


def look_for(access: Access, needles: list[bytes]) -> Findings:
    inspection = access.context.backend.inspect(access.tenant, needles)
    found = sorted(inspection.found)
    if not found:
        return Findings(0, inspection)
    with Snapshot(access) as snapshot:
        explained = search(found, _live_contents(snapshot.db, found))
    return Findings(len(found) - len(explained), inspection)


def _live_contents(db: Transaction, sought: list[bytes]) -> Iterator[bytes]:
    """All that is rightly there, the likeliest first, since the search stops when it can."""
    if len(sought) <= _MOST_LOOKED_UP:
        yield from _indexed_under(db, sought)
    rest = (table.name for table in tables.PLAIN_TABLES)
    for name in dict.fromkeys((*_SMALL, "names", *reversed(tables.RECORD_TABLE_NAMES), *rest)):
        live = " WHERE seq IN (SELECT seq FROM seals)" if name in _PER_RECORD else ""
        yield from _text_of(db.execute(f"SELECT * FROM {name}{live}"))
    yield from db.other_contents()
    for page in tables.batched(db.execute("SELECT model, vector FROM vectors")):
        yield b"".join(model.encode() + vector for model, vector in page)


def _indexed_under(db: Transaction, sought: list[bytes]) -> Iterator[bytes]:
    """A few records for each term, and the term itself if any of them is there."""
    for term in {term for needle in sought for term in terms(needle.decode())}:
        postings = db.postings(term).split(",", _ROWS_PER_TERM)[:_ROWS_PER_TERM]
        seqs = [int(seq) for seq in postings if seq]
        for name in tables.RECORD_TABLE_NAMES if seqs else ():
            found = db.execute(f"SELECT * FROM {name} WHERE seq IN ({tables.marks(seqs)})", seqs)
            for text in _text_of(found.fetchall()):
                yield from (text, f" {term} ".encode())


def _text_of(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Texts are joined as a row stores them, since a word can form by chance where two meet."""
    for page in tables.batched(rows):
        yield "".join([value for row in page for value in row if type(value) is str]).encode()
