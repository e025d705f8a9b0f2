"""Finds the records, names and terms in which a phrase occurs."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterator
from functools import cache, cached_property
from typing import Any
from urllib.parse import unquote

from doxa.erasure.phrases import Phrases
from doxa.model.metadata import words_in
from doxa.model.policy import BUILT_IN_SOURCES
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow, RecordRow, WorkingRow
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import DOXA, ENTITY, OWL, PROV, RDF, RDFS, REL, SH, SKOS, XSD
from doxa.ontology.documents import starter
from doxa.storage.table import Table, batched
from doxa.storage.tables import text_columns
from doxa.tenant.snapshot import Snapshot

# These are doxa's words and not a user's: to forget "type" must not empty a tenant.
_BUILT_IN_NAMESPACES = (RDF, RDFS, OWL, XSD, SKOS, PROV, SH, DOXA, ENTITY)

_WEB_HOST = re.compile(r"^//(?:www\.)?([^/#?]+)\.[a-z]+(?=[/#?]|$)")
_ROWS_AT_ONCE = 100


class Mentions:
    def __init__(
        self,
        snapshot: Snapshot,
        phrases: Phrases,
        in_starter: bool = False,
        only_iris: Container[Term] | None = None,
    ) -> None:
        """`in_starter` also matches the names of the starter's relations and classes.

        With `only_iris`, no other IRI matches by its words, unless it is a file's.
        """
        self._only_iris = only_iris
        self._snapshot = snapshot
        self.phrases = phrases
        self._in_starter = in_starter
        self._verdicts: dict[Term, bool] = {}

    @cached_property
    def entities(self) -> set[Term]:
        """Those whose names have a phrase."""
        db = self._snapshot.db
        rows = db.names.among("iri", list(candidates(db.names, "iri", self.phrases)))
        return {row.iri for row in rows if self.phrases.in_text(row.label)}

    def texts(self) -> Iterator[EpisodeRow | ProcedureRow | DigestRow]:
        for table in self._snapshot.db.text_tables:
            seqs = list(candidates(table, "seq", self.phrases))
            yield from filter(self._in_fields, table.among("seq", seqs))

    def claims(self) -> list[ClaimRow]:
        ledger = self._snapshot.db.claims
        seqs = list(candidates(ledger, "seq", self.phrases))
        found = {claim for entity in self.entities for claim in ledger.mentions(entity)}
        return sorted(found.union(filter(self._in_claim, ledger.among("seq", seqs))))

    def working(self) -> list[WorkingRow]:
        rows = self._snapshot.db.working.all() if self.phrases else ()
        return [row for row in rows if any(map(self.phrases.in_text, said_in_state(row)))]

    def in_record(self, row: RecordRow) -> bool:
        if not isinstance(row, ClaimRow):
            return self._in_fields(row)
        return self._in_claim(row) or not self.entities.isdisjoint((row.subject, row.value))

    def in_term(self, term: Term) -> bool:
        """In a literal, or in the words of an IRI. An entity's name is not in its IRI."""
        if isinstance(term, Literal):
            return self.phrases.in_text(term.lexical) or self.in_term(term.datatype)
        if term not in self._verdicts:
            self._verdicts[term] = self._in_iri(term)
        return self._verdicts[term]

    def in_own_term(self, term: Term) -> bool:
        """In a term that a user brought. The starter's stay on file whatever is erased."""
        return not _is_starter_term(term) and self.in_term(term)

    def _in_iri(self, iri: Term) -> bool:
        if self._only_iris is not None and not iri.startswith("file:"):
            return iri in self._only_iris
        if is_blank(iri) or iri.startswith(("@", *_BUILT_IN_NAMESPACES)):
            return False
        if _is_starter_term(iri) and not self._in_starter:
            return False
        words = _telling_part(iri)
        spellings = (words, _without_humps(words))
        return any(map(self.phrases.in_text, spellings)) or self._addresses.in_text(iri)

    @cached_property
    def _addresses(self) -> Phrases:
        """The phrases that reach into the part of an IRI which tells nothing by itself."""
        return Phrases(text for text in self.phrases.texts if "." in text or ":" in text)

    def _in_claim(self, claim: ClaimRow) -> bool:
        triple = claim.subject, claim.relation, claim.value
        return self._in_fields(claim) or any(map(self.in_term, triple))

    def _in_fields(self, row: RecordRow) -> bool:
        return any(map(self.phrases.in_text, said_in(row)))


def candidates(table: Table[Any], key: str, phrases: Phrases) -> Iterator[Any]:
    """The keys of the rows that may have a phrase. Most are ruled out a page at a time."""
    if not phrases:
        return
    for page in batched(table.searchable_text(key), _ROWS_AT_ONCE):
        if _may_have(phrases, " ".join([text for _, text in page])):
            yield from (found for found, text in page if _may_have(phrases, text))


def said_in(row: RecordRow) -> list[str]:
    """All the free text of a record."""
    said: list[str] = []
    for column in text_columns(row):
        value = getattr(row, column)
        if value and column == "metadata":
            said += words_in(json.loads(value))
        elif value and not (column == "source" and value in BUILT_IN_SOURCES):
            said += [value] if isinstance(value, str) else value
    return said


def said_in_state(row: WorkingRow) -> list[str]:
    return [row.task, row.name, row.scope or "", *words_in(json.loads(row.value))]


def _is_starter_term(term: Term) -> bool:
    return term in _starter_terms()


@cache
def _starter_terms() -> frozenset[Term]:
    return frozenset(subject for subject, _, _ in starter().triples)


def _may_have(phrases: Phrases, stored: str) -> bool:
    return phrases.may_be_in(stored) or ("%" in stored and phrases.may_be_in(unquote(stored)))


def _telling_part(iri: Term) -> str:
    """An IRI without what countless others share: its scheme, and `.org` or the like."""
    if iri.startswith(REL):
        return unquote(iri.removeprefix(REL))
    return unquote(_WEB_HOST.sub(r"\1", iri.partition(":")[2]))


def _without_humps(name: str) -> str:
    pairs = zip(f" {name}", name, strict=False)
    return "".join(f" {c}" if c.isupper() and not before.isupper() else c for before, c in pairs)
