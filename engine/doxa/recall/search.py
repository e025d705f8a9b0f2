"""One query against one tenant: all that the sources of candidates share."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from doxa.model.enums import MemoryType
from doxa.model.errors import ProviderError
from doxa.model.rows import ClaimRow, CueRow
from doxa.model.terms import Term, name_key
from doxa.model.words import terms
from doxa.reasoning.solver import Step
from doxa.recall.catalog import (
    DIGEST,
    EPISODE,
    FACT,
    PROCEDURE,
    RULE,
    Catalog,
    Mask,
    Positions,
    Scores,
)
from doxa.recall.keywords import Keywords
from doxa.recall.periods import calendar_cues
from doxa.recall.question import Question, Request, Span, content_terms
from doxa.recall.semantics import Semantics, Vectors
from doxa.recall.vectors import VectorIndex
from doxa.storage.tables import CUES, NAMES
from doxa.tenant.snapshot import Snapshot

_KINDS = {
    MemoryType.FACT: [FACT],
    MemoryType.EPISODE: [EPISODE, DIGEST],
    MemoryType.PROCEDURE: [PROCEDURE],
}
# What agents call their user, when they do not use a name.
_SELF = ("user", "the user", "i", "me")
_LEARNED_CUE = 0.6
_NEAREST = 60
_MOST_PER_CUE = 300


@dataclass
class Candidate:
    """A relevant record that the gate has yet to see."""

    seq: int
    features: dict[str, float]
    fact: ClaimRow | Step | None = None
    constraint: bool = False
    reactivated: bool = False
    score: float = field(init=False, default=0.0)


class Mention(NamedTuple):
    entity: Term
    span: Span


class Search:
    def __init__(
        self,
        snapshot: Snapshot,
        request: Request,
        catalog: Catalog,
        vectors: VectorIndex,
        semantics: Semantics,
    ) -> None:
        self.snapshot, self.request, self.catalog = snapshot, request, catalog
        self.semantics, self._vectors = semantics, vectors
        self.at = snapshot.now if request.at is None else request.at
        self.question = question = Question(request.query, self.at)
        self.owner_keys = {name_key(snapshot.access.owner), *_SELF}
        self.mentions, self.owners = self._entities()
        self.speakers = [
            s for s in question.spans if s.key in catalog.codes["speaker"] and s.key not in _SELF
        ]
        question.read_around(
            [mention.span for mention in self.mentions if _is_proper(mention, question)]
        )
        self.keywords = Keywords(snapshot.db, catalog, question.terms)
        self.wanted, self.allowed = self._masks()
        self.cues, self.cue_rows = self._cues()
        self.vector = self._embed()

    def _entities(self) -> tuple[list[Mention], list[Term]]:
        """The entities that the query names, and those that "I" may mean."""
        spans = self.question.spans
        if self.catalog.size == self.catalog.texts:
            return [], []
        keys = {*(span.key for span in spans), *self.owner_keys}
        known = {row.key: row.iri for row in NAMES.among(self.snapshot.db, "key", keys)}
        mentions = [Mention(known[span.key], span) for span in spans if span.key in known]
        return mentions, sorted(known[key] for key in self.owner_keys if key in known)

    @cached_property
    def topic(self) -> list[str]:
        """The query's terms, less its date and the speakers whom it names, which have features."""
        question = self.question
        named = [question.text[span.start : span.end] for span in self.speakers]
        aside = set(terms(" ".join([*named, question.period.words if question.period else ""])))
        return [term for term in question.terms if term not in aside]

    @cached_property
    def unnamed_topic(self) -> list[str]:
        """The query's terms, less every name."""
        spans = [*self.speakers, *(m.span for m in self.mentions if _is_proper(m, self.question))]
        aside = set(terms(self.snapshot.access.owner))
        rest = set(content_terms(self.question.without(spans, " "))) - aside
        return [term for term in self.topic if term in rest]

    def _masks(self) -> tuple[Mask, Mask]:
        """The records of the types asked for, and those of them that the gate may let through."""
        catalog, request, setup = self.catalog, self.request, self.snapshot.setup
        kinds = np.zeros(RULE + 1, np.bool_)
        kinds[[RULE, *(kind for each in request.types for kind in _KINDS.get(each, ()))]] = True
        wanted = kinds[catalog["kind"]] & (catalog["seq"] <= self.snapshot.head.last_seq)
        if request.at is not None:
            wanted &= (catalog["at"] <= request.at) | ~np.isin(catalog["kind"], (EPISODE, DIGEST))
        codes, trust = catalog.codes, setup.trust
        barred = {
            "source": [each for each in codes["source"] if trust.of(str(each)) < trust.floor],
            "sensitivity": [
                e for e in codes["sensitivity"] if e not in self.snapshot.access.levels
            ],
            "scope": [each for each in codes["scope"] if self._is_barred(str(each))],
        }
        allowed = wanted
        for column, values in barred.items():
            if values:
                allowed = allowed & ~catalog.among(column, values)
        return wanted, allowed

    def _is_barred(self, scope: str) -> bool:
        closed = scope in self.snapshot.setup.closed_scopes and not self.request.frozen
        return closed or self.request.scope not in (None, scope)

    def _cues(self) -> tuple[Scores, list[CueRow]]:
        """How strongly each record's cues recur, in the call, in the query or in the date."""
        given = {*map(name_key, self.request.cues), *calendar_cues(self.at)}
        keys = given | {span.key for span in self.question.spans}
        db, scores = self.snapshot.db, np.zeros(self.catalog.size)
        rows: list[CueRow] = []
        if db.execute("SELECT 1 FROM cues LIMIT 1").fetchall():
            rows = [
                row for row in CUES.among(db, "cue", keys) if row.cue in given or not row.learned
            ]
        by_cue: dict[tuple[str, bool], list[int]] = {}
        for row in rows:
            by_cue.setdefault((row.cue, row.learned), []).append(row.seq)
        for (_, learned), seqs in by_cue.items():
            # A cue that marks nearly everything marks nothing.
            weight = (_LEARNED_CUE if learned else 1) * min(1, (_MOST_PER_CUE / len(seqs)) ** 0.5)
            positions = self.catalog.positions(np.array(seqs))
            scores[positions] += weight * (1 - 0.75 * scores[positions]) * 0.8
        return scores, rows

    def _embed(self) -> Vectors | None:
        if not (self.semantics.usable and self.catalog.size and self.question.text.strip()):
            return None
        try:
            self._vectors.follow(self.snapshot, self.catalog)
            text = (
                self.question.without(self.speakers, "someone")
                if self.topic
                else self.question.text
            )
            vector = self.semantics.query(text)
            self.semantics.likeness(vector)
            self.nearest_of_all = self._vectors.nearest(vector, _NEAREST)
        except ProviderError as error:
            self.semantics.give_up(error)
            return None
        return vector

    def nearest(self, among: Mask) -> Positions:
        """FAISS's candidates. Filters apply before the cut, so what is barred takes no place."""
        if self.vector is None:
            return np.empty(0, np.int64)
        found = self.nearest_of_all[among[self.nearest_of_all]]
        crowded = len(self.nearest_of_all) == _NEAREST and len(found) < _NEAREST // 3
        if not crowded or (size := np.count_nonzero(among)) == len(found):
            return found
        if size <= _NEAREST:
            return np.flatnonzero(among)
        return self._vectors.nearest(self.vector, _NEAREST, among)

    def similarity(self, positions: Positions) -> tuple[Scores, Mask]:
        """How like the query each record is, and whether that is known."""
        if self.vector is None:
            return np.zeros(len(positions)), np.zeros(len(positions), np.bool_)
        cosines, known = self._vectors.cosines(self.vector, positions)
        return self.semantics.likeness(cosines) * known, known


def _is_proper(mention: Mention, question: Question) -> bool:
    """Values such as "history" are names too, but only a proper one hides the query's own words."""
    return (
        not question.text[mention.span.start : mention.span.end].islower()
        or " " in mention.span.key
    )
