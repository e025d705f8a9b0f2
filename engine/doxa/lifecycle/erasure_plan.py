"""What an erasure covers: what was asked for, and all that derives from it. Nothing is changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from doxa.lifecycle.phrases import FORGOTTEN, Phrases, sentences
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import ENTITY
from doxa.reasoning.presenter import Presenter
from doxa.storage.tables import EPISODES, NAMES, TEXT_TABLES, batched, marks
from doxa.tenant.snapshot import Snapshot

Record = ClaimRow | EpisodeRow | ProcedureRow | DigestRow

_SAID = ("text", "speaker", "thread", "label", "source", "scope", "key", "quote", "spelling")


class ErasurePlan:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._presenter = Presenter(snapshot.world())
        self.erased: dict[int, Record] = {}
        self.redacted: dict[int, Record] = {}
        """The records that stay, as they will be."""
        self.struck: list[str] = []
        """Words taken out of records that stay."""
        self.phrases = Phrases(())
        """What must go from everywhere, if a phrase or an entity was asked for."""
        self.values: list[str] = []
        """What the facts that were asked for said."""
        self.facts: list[ClaimRow] = []

    def add_records(self, rows: Iterable[Record], keep_facts: bool = False) -> None:
        """Erases these and follows their provenance. `keep_facts` only cuts a fact's citation."""
        queue = [row for row in rows if row.seq not in self.erased]
        self.erased.update((row.seq, row) for row in queue)
        gone = {row.id for row in self.erased.values()}
        for citing in self._citing(row.id for row in queue if isinstance(row, EpisodeRow)):
            survivor = _without(self.redacted.get(citing.seq, citing), gone, keep_facts)
            if survivor is None:
                self.erased[citing.seq] = citing
            else:
                self.redacted[citing.seq] = survivor
                self.struck += filter(None, [getattr(citing, "quote", None)])
        self.redacted = {seq: row for seq, row in self.redacted.items() if seq not in self.erased}

    def add_facts(self, claims: list[ClaimRow]) -> None:
        """Erases these claims, and takes the words that stated them out of their episodes."""
        self.add_records(claims)
        self.facts += claims
        self.values += (self._words(claim.value) for claim in claims)
        by_episode: dict[str, list[ClaimRow]] = {}
        for claim in claims:
            for id in claim.evidence:
                by_episode.setdefault(id, []).append(claim)
        for episode in EPISODES.among(self._snapshot.db, "id", by_episode):
            if episode.seq not in self.erased:
                self._redact(episode, by_episode[episode.id])

    def add_source(self, source: str) -> None:
        db, chosen = self._snapshot.db, "WHERE source = ?"
        self.add_records(
            row for table in TEXT_TABLES[:2] for row in table.select(db, chosen, source)
        )
        self.add_records(self._snapshot.ledger.select(chosen, source))

    def add_entity(self, entity: Term, name: str) -> None:
        names = self._presenter.world.docket.identity.aliases(entity)
        self.add_records(claim for each in names for claim in self._snapshot.ledger.mentions(each))
        labels = (self._snapshot.ledger.name(each) or each for each in names)
        self.add_phrases([name, *labels])

    def add_phrases(self, texts: Iterable[str]) -> None:
        snapshot = self._snapshot
        self.phrases = phrases = Phrases(texts)
        named = {row.iri for row in NAMES.everything(snapshot.db) if phrases.in_text(row.label)}
        verdicts: dict[Term, bool] = {}

        def mentions(term: Term) -> bool:
            if term.startswith(ENTITY):
                return term in named
            if isinstance(term, Literal):
                return phrases.in_term(term)
            if term not in verdicts:
                verdicts[term] = phrases.in_term(term)
            return verdicts[term]

        for table in TEXT_TABLES:
            self.add_records(
                [row for row in table.scan(snapshot.db) if phrases.in_text(said_in(row))]
            )
        claims = (claim for page in snapshot.ledger.pages() for claim in page)
        self.add_facts(
            [c for c in claims if any(map(mentions, c[2:5])) or phrases.in_text(said_in(c))]
        )

    def _redact(self, episode: EpisodeRow, claims: list[ClaimRow]) -> None:
        """A passage goes whole, unless it also states a fact that stays."""
        values = Phrases(
            words for claim in claims for words in (self._words(claim.value), claim.spelling or "")
        )
        citing = [self.redacted.get(row.seq, row) for row in self._citing([episode.id])]
        staying = Phrases(self._words(row.value) for row in citing if isinstance(row, ClaimRow))
        passages = [
            claim.quote
            for claim in claims
            if claim.quote and Phrases([claim.quote]).in_text(episode.text)
        ]
        passages = passages or [each for each in sentences(episode.text) if values.in_text(each)]
        # A shared passage can stay only if the value itself can be taken out of it.
        doomed = [p for p in passages if not (staying.in_text(p) and values.in_text(p))]
        struck = Phrases([*doomed, *values.texts])
        current = self.redacted.get(episode.seq, episode)
        assert isinstance(current, EpisodeRow)
        text = struck.struck_from(current.text) if passages else FORGOTTEN
        cues = tuple(cue for cue in current.cues if not values.in_text(cue))
        self.redacted[episode.seq] = current._replace(text=text, cues=cues)
        self.struck += doomed if passages else [episode.text]
        for row in citing:
            if isinstance(row, ClaimRow) and row.quote and struck.in_text(row.quote):
                self.redacted[row.seq] = row._replace(quote=struck.struck_from(row.quote))
            elif isinstance(row, DigestRow) or (isinstance(row, ProcedureRow) and row.derived):
                self.add_records([row])

    def _citing(self, ids: Iterable[str]) -> Iterator[Record]:
        db, seqs = self._snapshot.db, set[int]()
        for some in batched(ids, 500):
            found = db.execute(f"SELECT citing FROM citations WHERE cited IN ({marks(some)})", some)
            seqs.update(seq for (seq,) in found.fetchall())
        staying = sorted(seqs - self.erased.keys())
        yield from self._snapshot.ledger.among("seq", staying)
        for table in TEXT_TABLES:
            yield from table.among(db, "seq", staying)

    def _words(self, term: Term) -> str:
        return self._presenter.entity(term)


def said_in(row: Any) -> str:
    """All the free text of a record, a line for each field."""
    single = (getattr(row, name, None) for name in _SAID)
    return "\n".join([*filter(None, single), *getattr(row, "steps", ()), *getattr(row, "cues", ())])


def _without(row: Record, gone: set[str], keep_facts: bool) -> Record | None:
    """A record less its citations of erased episodes, or None if it must go with them."""
    if isinstance(row, EpisodeRow):
        return row._replace(caused_by=tuple(id for id in row.caused_by if id not in gone))
    if isinstance(row, DigestRow) or (isinstance(row, ProcedureRow) and row.derived):
        return None
    evidence = tuple(id for id in row.evidence if id not in gone)
    if not evidence and not keep_facts:
        return None
    if isinstance(row, ClaimRow):
        return row._replace(evidence=evidence, quote=None)
    return row._replace(evidence=evidence)
