"""What an erasure covers: what was asked for, and all that derives from it. Nothing is changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from doxa.erasure.mentions import Mentions
from doxa.erasure.phrases import Phrases
from doxa.erasure.redaction import Redaction
from doxa.model.policy import SLEEP
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow, RecordRow, WorkingRow
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import LABEL, SAME_AS, SKOS
from doxa.reasoning.presenter import Presenter
from doxa.tenant.snapshot import Snapshot

_NAMING = (LABEL, SKOS + "prefLabel", SKOS + "altLabel")

Erased = TypeVar("Erased", bound=RecordRow)


class ErasurePlan:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._presenter = Presenter(snapshot.world())
        self._erased_ids: set[str] = set()
        self.erased: dict[int, RecordRow] = {}
        self.redacted: dict[int, RecordRow] = {}
        """The records that stay, as they will be."""
        self.working: list[WorkingRow] = []
        self.mentions = Mentions(snapshot, Phrases(()))
        """What must go from everywhere, if a phrase or an entity was asked for."""
        self.names: list[str] = []
        """Those of the entity that was asked for."""
        self.facts: list[ClaimRow] = []
        """The claims that were asked for as such, and not for what they derive from."""
        self.values: list[str] = []
        """What those claims said."""
        self.struck: list[str] = []
        """The passages that are taken out of records which stay."""
        self.repeats: list[str] = []
        """The receipts of the erasures that have already removed what was asked for."""

    def add_records(self, rows: Iterable[RecordRow], keep_facts: bool = False) -> None:
        """Erases these and follows their provenance. `keep_facts` only cuts a fact's citation."""
        fresh = self._erase(rows)
        for citing in self._citing(row.id for row in fresh if isinstance(row, EpisodeRow)):
            if (survivor := _without(citing, self._erased_ids, keep_facts)) is None:
                fresh += self._erase([citing])
                continue
            self.redacted[citing.seq] = survivor
            if isinstance(citing, ClaimRow) and citing.quote:
                self.struck.append(citing.quote)
        claims = [row for row in fresh if isinstance(row, ClaimRow)]
        claims += self._erase(list(self._stranded_endings(claims)))
        self._erase(self._stranded_aliases(claims))

    def add_facts(self, claims: list[ClaimRow]) -> None:
        """Erases these claims, and takes the words that stated them out of their episodes."""
        self.add_records(claims)
        self.facts += claims
        self.values += (self.words_of(claim.value) for claim in claims)
        stated_in: defaultdict[str, list[ClaimRow]] = defaultdict(list)
        for claim in claims:
            for id in claim.evidence:
                stated_in[id].append(claim)
        for episode in self._snapshot.db.episodes.among("id", stated_in):
            if episode.seq not in self.erased:
                self._redact(episode, stated_in[episode.id])

    def add_source(self, source: str) -> None:
        db = self._snapshot.db
        for table in (db.episodes, db.procedures, db.claims):
            self.add_records(table.all(source=source))

    def add_entity(self, entity: Term, name: str) -> None:
        ledger, aliases = self._snapshot.db.claims, self._presenter.world.identity.aliases
        claims = {claim for alias in aliases(entity) for claim in ledger.mentions(alias)}
        names = [name, *(ledger.name(alias) or alias for alias in aliases(entity))]
        names += (
            claim.value.lexical
            for claim in claims
            if claim.relation in _NAMING and isinstance(claim.value, Literal)
        )
        self.names += names
        self._add_mentions(Mentions(self._snapshot, Phrases(names)), claims)

    def add_phrase(self, phrase: str) -> None:
        self._add_mentions(Mentions(self._snapshot, Phrases([phrase]), in_starter=True), set())

    def words_of(self, term: Term) -> str:
        return term.lexical if isinstance(term, Literal) else self._presenter.entity(term)

    def _add_mentions(self, mentions: Mentions, claims: set[ClaimRow]) -> None:
        self.mentions = mentions
        self.working += mentions.working()
        self.add_records(mentions.texts())
        self.add_facts(sorted(claims.union(mentions.claims())))

    def _erase(self, rows: Iterable[Erased]) -> list[Erased]:
        """Gives those that were not yet to be erased."""
        fresh = [row for row in rows if row.seq not in self.erased]
        for row in fresh:
            self.erased[row.seq] = row
            self._erased_ids.add(row.id)
            self.redacted.pop(row.seq, None)
        return fresh

    def _redact(self, stored: EpisodeRow, claims: list[ClaimRow]) -> None:
        episode = self.redacted.get(stored.seq, stored)
        assert isinstance(episode, EpisodeRow)
        citing = list(self._citing([episode.id]))
        staying = [row for row in citing if isinstance(row, ClaimRow)]
        redaction = Redaction(episode, claims, staying, self.words_of)
        self.redacted.update((row.seq, row) for row in redaction.rewritten())
        self.struck += redaction.passages
        self._erase(filter(is_derived, citing))

    def _citing(self, ids: Iterable[str]) -> Iterator[RecordRow]:
        """The records that cite these and are to stay, as they stand in the plan."""
        db = self._snapshot.db
        seqs = {row.citing for row in db.citations.among("cited", ids)} - self.erased.keys()
        return (self.redacted.get(row.seq, row) for row in db.records_among("seq", sorted(seqs)))

    def _stranded_endings(self, erased: Iterable[ClaimRow]) -> Iterator[ClaimRow]:
        """The endings, such as "I came off my meds", that took their value from an erased claim."""
        for triple in {(claim.relation, claim.subject, claim.value) for claim in erased}:
            left = [c for c in self._snapshot.db.claims.claims(*triple) if c.seq not in self.erased]
            if left and all(each.extracted and (each.negated or each.until) for each in left):
                value = Phrases([self.words_of(triple[2])])
                yield from (each for each in left if not value.in_text(each.quote))

    def _stranded_aliases(self, erased: Iterable[ClaimRow]) -> Iterator[ClaimRow]:
        """The aliases that `sleep` proposed for a name which nothing else will now use."""
        if SAME_AS not in self._snapshot.setup.program.claimed:
            return
        ends = {end for claim in erased for end in (claim.subject, claim.value)}
        for end in (end for end in ends if not isinstance(end, Literal)):
            if all(map(_is_proposal, self._staying_mentions(end))):
                yield from self._staying_mentions(end)

    def _staying_mentions(self, entity: Term) -> Iterator[ClaimRow]:
        return (c for c in self._snapshot.db.claims.mentions(entity) if c.seq not in self.erased)


def is_derived(row: RecordRow) -> bool:
    """Whether `sleep` wrote its text, out of the words of the episodes that it cites."""
    return isinstance(row, DigestRow) or (isinstance(row, ProcedureRow) and row.derived)


def _is_proposal(claim: ClaimRow) -> bool:
    return claim.relation == SAME_AS and claim.source == SLEEP


def _without(row: RecordRow, gone: set[str], keep_facts: bool) -> RecordRow | None:
    """A record less its citations of erased episodes, or None if it must go with them."""
    if isinstance(row, EpisodeRow):
        return row._replace(caused_by=tuple(id for id in row.caused_by if id not in gone))
    evidence = tuple(id for id in row.evidence if id not in gone)
    if is_derived(row) or not (evidence or keep_facts):
        return None
    if isinstance(row, ClaimRow):
        return row._replace(evidence=evidence, quote=None)
    return row._replace(evidence=evidence)
