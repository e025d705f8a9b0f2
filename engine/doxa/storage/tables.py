"""All the tables of one tenant, in one transaction, and the queries that span several."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow, RecordRow, TextRow
from doxa.model.time import Instant
from doxa.storage import claims, search, state, texts
from doxa.storage.backend import Transaction
from doxa.storage.table import RecordTable, Table, batched, marks

Kind = TypeVar("Kind", bound=Table[Any])

_ROWS_PER_TERM = 3
_CLOCKED = (
    *(("heat", column) for column in ("last_used", "demoted_at", "quarantined_at")),
    *(("working", "expires_at"), ("traces", "at"), ("tokens", "created_at")),
)


class _Opened(Generic[Kind]):
    """Makes a table's object when it is first used, since most transactions need few."""

    def __init__(self, kind: type[Kind]) -> None:
        self._kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tables: Tables, owner: type) -> Kind:
        table = vars(tables)[self._name] = self._kind(tables.transaction)
        return table


class Tables:
    """A new table is a class, a line here and a migration. Copying and erasure then cover it."""

    # The small ones come first, as a search for text stops when it can.
    documents = _Opened(state.Documents)
    settings = _Opened(state.Settings)
    tokens = _Opened(state.Tokens)
    signature = _Opened(claims.Signature)
    working = _Opened(state.Working)
    ratings = _Opened(state.Ratings)
    loads = _Opened(state.Loads)
    closed_scopes = _Opened(state.ClosedScopes)
    owners = _Opened(state.Owners)
    names = _Opened(claims.Names)
    digests = _Opened(texts.Digests)
    procedures = _Opened(texts.Procedures)
    episodes = _Opened(texts.Episodes)
    rulings = _Opened(claims.Rulings)
    claims = _Opened(claims.Claims)
    changes = _Opened(state.Changes)
    statements = _Opened(texts.Statements)
    cues = _Opened(texts.Cues)
    links = _Opened(texts.Links)
    marks = _Opened(texts.Marks)
    citations = _Opened(texts.Citations)
    activity = _Opened(state.Activity)
    feedback = _Opened(state.Feedback)
    traces = _Opened(state.Traces)
    log = _Opened(state.Log)
    actors = _Opened(state.Actors)
    receipts = _Opened(state.Receipts)
    seals = _Opened(state.Seals)
    vectors = _Opened(search.Vectors)

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction

    def __iter__(self) -> Iterator[Table[Any]]:
        return (getattr(self, n) for n, each in vars(Tables).items() if isinstance(each, _Opened))

    @property
    def text_tables(self) -> Sequence[RecordTable[Any]]:
        return self.episodes, self.procedures, self.digests

    @property
    def record_tables(self) -> Sequence[RecordTable[Any]]:
        return self.claims, *self.text_tables

    def texts_among(self, column: str, values: Sequence[object]) -> list[TextRow]:
        """The episodes, procedures and digests with these ids or `seq`s."""
        found: list[TextRow] = []
        for table in self.text_tables:
            found += table.among(column, values) if len(found) < len(values) else ()
        return found

    def records_among(self, column: str, values: Sequence[object]) -> list[RecordRow]:
        return [*self.claims.among(column, values), *self.texts_among(column, values)]

    def record_pages(self, after: int = 0) -> Iterator[Sequence[RecordRow]]:
        """Every record past a `seq`, each page of one type."""
        return (page for table in self.record_tables for page in table.pages(after))

    def outlines(self, after: int) -> list[Any]:
        return search.outlines(self.transaction, after)

    def shift_times(self, after: int, since: Instant, by: int) -> None:
        """Moves back the times kept beside the records, from a revision and its instant on."""
        execute = self.transaction.execute
        for table, column in (
            ("changes", "recorded_at"),
            ("changes", "tick"),
            ("rulings", "recorded_at"),
        ):
            execute(f"UPDATE {table} SET {column} = {column} - ? WHERE revision > ?", (by, after))
        for table, column in _CLOCKED:
            execute(f"UPDATE {table} SET {column} = {column} - ? WHERE {column} >= ?", (by, since))

    def empty(self) -> None:
        for name in (*(table.table for table in self), "words"):
            self.transaction.execute(f"DELETE FROM {name}")

    @contextmanager
    def savepoint(self, undone_by: type[Exception]) -> Iterator[None]:
        execute = self.transaction.execute
        execute("SAVEPOINT attempt")
        try:
            yield
        except undone_by:
            execute("ROLLBACK TO SAVEPOINT attempt")
            execute("RELEASE SAVEPOINT attempt")
            raise
        execute("RELEASE SAVEPOINT attempt")

    def live_bytes(self, likely_terms: Iterable[str]) -> Iterator[bytes]:
        """All that the database rightly holds, starting with a few records for each term."""
        db = self.transaction
        for term in likely_terms:
            postings = db.postings(term).split(",", _ROWS_PER_TERM)[:_ROWS_PER_TERM]
            seqs = [int(seq) for seq in postings if seq]
            for name in search.RECORD_TABLES if seqs else ():
                found = db.execute(f"SELECT * FROM {name} WHERE seq IN ({marks(seqs)})", seqs)
                for text in _as_stored(found.fetchall()):
                    yield from (text, f" {term} ".encode())
        for table in self:
            if table not in (self.citations, self.seals, self.vectors):
                # A cue or a link is rightly there only while its record, and so its seal, is.
                live = table in (self.cues, self.links)
                clause = "WHERE seq IN (SELECT seq FROM seals)" if live else ""
                yield from _as_stored(db.execute(f"SELECT * FROM {table.table} {clause}"))
        yield from db.other_contents()
        for page in batched(self.vectors.stream()):
            yield b"".join(row.model.encode() + row.vector + (row.passages or b"") for row in page)


def text_columns(row: RecordRow) -> Sequence[str]:
    """The fields of a record that hold users' words."""
    return _TEXT_COLUMNS[type(row)]


_TEXT_COLUMNS: dict[type, Sequence[str]] = {
    ClaimRow: claims.Claims.text,
    EpisodeRow: texts.Episodes.text,
    ProcedureRow: texts.Procedures.text,
    DigestRow: texts.Digests.text,
}


def _as_stored(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Texts are joined as a row stores them, since a word can form by chance where two meet."""
    for page in batched(rows):
        yield "".join([value for row in page for value in row if type(value) is str]).encode()
