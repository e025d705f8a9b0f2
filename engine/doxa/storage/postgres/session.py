"""Runs the engine's SQL on PostgreSQL. A statement with no rows is sent with the next query."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from doxa.storage.postgres import dialect
from doxa.storage.postgres.connection import Row, Statement, as_stored
from doxa.storage.table import PAGE, batched

# A tsvector holds at most a megabyte.
_MOST_TERMS = 2000
_POSTINGS = (
    "SELECT string_agg(seq || repeat(',' || seq, times - 1), ',' ORDER BY seq) "
    "FROM words WHERE terms @@ ?::tsquery"
)
_TEXT_COLUMNS = """
SELECT relname, string_agg(quote_ident(attname), ', ' ORDER BY attnum)
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND atttypid = 'text'::regtype
GROUP BY relname
"""
_LONGEST_SHORT_TEXT = 126


class Rows:
    """All are fetched at once, so other statements may run while they are read."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._rows = iter(rows)

    def fetchone(self) -> Row | None:
        return next(self._rows, None)

    def fetchall(self) -> list[Row]:
        return list(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return self._rows


class Session(ABC):
    types: Mapping[str, str] = dialect.TYPES

    def __init__(self) -> None:
        self._queued: list[Statement] = []
        self._written = 0
        self._replan_at = PAGE

    @abstractmethod
    def _run(self, statements: list[Statement]) -> list[Row]:
        """Gives the rows of the last statement."""

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        self._queued += (Statement(each, tuple(parameters)) for each in dialect.translate(sql))
        if dialect.gives_rows(sql):
            return Rows(self._flush())
        self._note_write()
        return Rows()

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        for row in rows:
            self.execute(sql, row)

    def add_words(self, records: Iterable[tuple[int, Sequence[str]]], /) -> None:
        rows = ((seq, *group) for seq, terms in records for group in _by_frequency(terms))
        self.executemany("INSERT INTO words (seq, times, terms) VALUES (?, ?, ?)", rows)

    def drop_words(self, seqs: Iterable[int], /) -> None:
        self.executemany("DELETE FROM words WHERE seq = ?", [(seq,) for seq in seqs])

    def postings(self, term: str, /) -> str:
        ((listed,),) = self.execute(_POSTINGS, (_lexeme(term),))
        return str(listed or "")

    def other_contents(self) -> Iterable[bytes]:
        """Live text as the files have it, since a word can form by chance where two parts meet."""
        lexemes = self.execute("SELECT array_to_string(tsvector_to_array(terms), '') FROM words")
        for page in batched(lexemes):
            yield "\n".join(text for (text,) in page).encode()
        for table, columns in self.execute(_TEXT_COLUMNS):
            for page in batched(self.execute(f"SELECT {columns} FROM {table}")):
                yield b"".join(_with_header(text) for row in page for text in row if text)

    def _flush(self) -> list[Row]:
        statements, self._queued = self._queued, []
        return self._run(statements)

    def _note_write(self) -> None:
        self._written += 1
        if self._written >= self._replan_at:
            # A plan made for an empty table would otherwise last to the end of a large load.
            self._replan_at *= 2
            self._queued.append(Statement("DISCARD PLANS"))
        if len(self._queued) >= PAGE:
            self._flush()


def _by_frequency(terms: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A tsvector counts a term only up to 256, so those that occur equally often share a row."""
    groups: dict[int, list[str]] = {}
    for term, times in Counter(terms).items():
        groups.setdefault(times, []).append(_lexeme(term))
    for times, lexemes in groups.items():
        for some in batched(lexemes, _MOST_TERMS):
            yield times, " ".join(some)


def _lexeme(term: str) -> str:
    """Quoted, a term goes through no parser or dictionary of the server's."""
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'"


def _with_header(text: str) -> bytes:
    """A short text is stored after one byte for its length, and that byte may be a letter."""
    stored = as_stored(text.encode())
    return bytes([2 * len(stored) + 3 if len(stored) <= _LONGEST_SHORT_TEXT else 0]) + stored
