"""What an erasure covers: what was asked for, and all that derives from it. Nothing is changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard, TypeVar

from doxa.erasure import reasons
from doxa.erasure.mentions import Mentions, said_in
from doxa.erasure.phrases import Phrases, struck
from doxa.erasure.redaction import Redaction, is_content_key
from doxa.model.enums import STANDING_KINDS
from doxa.model.policy import SLEEP
from doxa.model.receipts import Receipt
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow, RecordRow, WorkingRow
from doxa.model.terms import FORGOTTEN, Literal, Term, new_id
from doxa.model.vocabulary import SAME_AS
from doxa.reasoning.doubts import is_doubt
from doxa.reasoning.presenter import Presenter
from doxa.tenant.snapshot import Snapshot

_LONGEST_LABEL = 500

Erased = TypeVar("Erased", bound=RecordRow)


class ErasurePlan:
    def __init__(self, snapshot: Snapshot, is_preview: bool = False) -> None:
        self.is_preview = is_preview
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
        """Those of the entity that was asked for, and whatever else may point to it."""
        self.facts: list[ClaimRow] = []
        """The claims that were asked for as such, and not for what they derive from."""
        self.values: list[str] = []
        """What those claims said."""
        self.struck: list[str] = []
        """The passages that are taken out of records which stay."""
        self.repeats: list[str] = []
        """The receipts of the erasures that have already removed what was asked for."""
        self.renamed: dict[tuple[str, str], str] = {}
        """By column and old text, the sources, scopes and threads that lose a name."""
        self.why: dict[str, str] = {}
        """By id, the reason that a record is erased or redacted."""
        self.doubtful: dict[int, str] = {}
        """By `seq`, the records that stay although they might have gone, each with the reason."""
        self.kept: set[str] = set()
        self._previewed: dict[str, bool] | None = None

    def bind_to(self, preview: Receipt) -> None:
        """Allows no more to be erased, or redacted, than a dry run showed."""
        self._previewed = dict.fromkeys(preview.redacted, False) | dict.fromkeys(
            preview.erased, True
        )

    def add_records(self, rows: Iterable[RecordRow], why: str, keep_facts: bool = False) -> None:
        """Erases these and follows their provenance. `keep_facts` only cuts a fact's citation."""
        fresh = self._erase(rows, why)
        for citing in self._citing(row.id for row in fresh if isinstance(row, EpisodeRow)):
            if _needs_evidence(citing, self._erased_ids, keep_facts) and self._erase(
                [citing], reasons.DERIVED
            ):
                fresh.append(citing)
                continue
            self.redacted[citing.seq] = _without(citing, self._erased_ids)
            self.why.setdefault(citing.id, reasons.CITATION)
            if isinstance(citing, ClaimRow) and citing.quote:
                self.struck.append(citing.quote)
        claims = [row for row in fresh if isinstance(row, ClaimRow)]
        claims += self._erase(list(self._stranded_endings(claims)), reasons.STRANDED)
        self._erase(self._stranded_aliases(claims), reasons.STRANDED)

    def add_working(self, rows: Iterable[WorkingRow], why: str) -> None:
        for row in (each for each in rows if self._sparing(each.id, erasing=True) is None):
            self.working.append(row)
            self.why[row.id] = why

    def add_facts(self, claims: list[ClaimRow], why: str) -> None:
        """Erases these claims, and takes the words that stated them out of their episodes."""
        self.add_records(claims, why)
        claims = [claim for claim in claims if claim.seq in self.erased]
        self.facts += claims
        self.values += (self.words_of(claim.value) for claim in claims)
        stated_in: defaultdict[str, list[ClaimRow]] = defaultdict(list)
        for claim in claims:
            for id in claim.evidence:
                stated_in[id].append(claim)
        for episode in self._snapshot.db.episodes.among("id", stated_in):
            if episode.seq not in self.erased and self._may_touch(episode, erasing=False):
                self._redact(episode, stated_in[episode.id])

    def add_source(self, source: str) -> None:
        db = self._snapshot.db
        for table in (db.episodes, db.procedures, db.claims):
            self.add_records(table.all(source=source), reasons.SOURCE)

    def add_phrase(self, phrase: str) -> None:
        self.mentions = Mentions(self._snapshot, Phrases([phrase]), in_starter=True)
        self.add_working(self.mentions.working(), reasons.PHRASE)
        self.add_records(self.mentions.texts(), reasons.PHRASE)
        self.add_facts(self.mentions.claims(), reasons.PHRASE)

    def change(self, row: RecordRow, why: str, **columns: Any) -> bool:
        """Redacts a record that stays, unless it is to be spared. Gives whether it did."""
        current: Any = self.staying(row)
        if current is None or not self._may_touch(row, erasing=False):
            return False
        if "text" in columns and is_content_key(current.key):
            columns["key"] = None
        self.redacted[row.seq] = current._replace(**columns)
        if self.why.get(row.id, reasons.CITATION) == reasons.CITATION:
            self.why[row.id] = why
        return True

    def strike(self, episode: EpisodeRow, spans: list[tuple[int, int]], why: str) -> None:
        """Takes passages out of an episode. What was drawn from the rest of it stays."""
        text = struck(episode.text, spans)
        if not self.change(episode, why, text=text):
            return
        self.struck += (passages := [episode.text[start:end] for start, end in spans])
        gone = Phrases(passage.rstrip(".!?") for passage in passages)
        for row in self._citing([episode.id]):
            if isinstance(row, ClaimRow) and row.quote and not Phrases([row.quote]).in_text(text):
                self.change(row, reasons.WORDS, quote=None)
            elif isinstance(row, DigestRow) or (
                is_derived(row) and any(map(gone.in_text, said_in(row)))
            ):
                self._erase([row], reasons.DERIVED)

    def rename(self, column: str, label: str, spans: list[tuple[int, int]]) -> str:
        """A source, scope or thread less a name. A tag keeps it apart from every other."""
        tagged = struck(label, spans, f"{FORGOTTEN[:-1]} {new_id('')[:6]}]")
        return self.renamed.setdefault((column, label), tagged[-_LONGEST_LABEL:])

    def staying(self, row: RecordRow) -> RecordRow | None:
        """A record as it will be, unless it is to be erased."""
        return None if row.seq in self.erased else self.redacted.get(row.seq, row)

    def is_evidence(self, episode: EpisodeRow) -> bool:
        """Whether a claim that stays cites an episode."""
        return any(isinstance(row, ClaimRow) for row in self._citing([episode.id]))

    def words_of(self, term: Term) -> str:
        return self._presenter.entity(term)

    def _may_touch(self, row: RecordRow, erasing: bool) -> bool:
        """A digest is never spared: it only repeats its episodes, and `sleep` makes it again."""
        if (why := self._sparing(row.id, erasing)) is None or isinstance(row, DigestRow):
            return True
        self.doubtful[row.seq] = why
        return False

    def _sparing(self, id: str, erasing: bool) -> str | None:
        if id in self.kept:
            return reasons.KEPT
        if self._previewed is None or self._previewed.get(id) in (True, erasing):
            return None
        return reasons.UNSEEN

    def _erase(self, rows: Iterable[Erased], why: str) -> list[Erased]:
        """Gives those that are to be erased now, and were not before."""
        fresh = [r for r in rows if r.seq not in self.erased and self._may_touch(r, erasing=True)]
        for row in fresh:
            self.why[row.id] = why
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
        for row in redaction.rewritten():
            self.change(row, reasons.WORDS, **row._asdict())
        self.struck += redaction.passages
        left = self.redacted.get(stored.seq, stored)
        assert isinstance(left, EpisodeRow)
        whole = [row for row in citing if _only_quotes(row) and row.text in left.text]
        self._erase((r for r in citing if is_derived(r) and r not in whole), reasons.DERIVED)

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
                yield from (
                    each for each in left if is_doubt(each) or not value.in_text(each.quote)
                )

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


def _only_quotes(row: RecordRow) -> TypeGuard[ProcedureRow]:
    """Whether it is one sentence, which each of the episodes that it cites has."""
    return isinstance(row, ProcedureRow) and row.derived and row.kind in STANDING_KINDS


def _is_proposal(claim: ClaimRow) -> bool:
    return claim.relation == SAME_AS and claim.source == SLEEP


def _needs_evidence(row: RecordRow, gone: set[str], keep_facts: bool) -> bool:
    """Whether a record must go with the erased episodes that it cites."""
    if isinstance(row, EpisodeRow):
        return False
    if _only_quotes(row):
        return gone.issuperset(row.evidence)
    return is_derived(row) or (not keep_facts and gone.issuperset(row.evidence))


def _without(row: RecordRow, gone: set[str]) -> RecordRow:
    """A record less its citations of erased episodes."""
    if isinstance(row, EpisodeRow):
        return row._replace(caused_by=tuple(id for id in row.caused_by if id not in gone))
    evidence = tuple(id for id in row.evidence if id not in gone)
    if isinstance(row, ClaimRow):
        return row._replace(evidence=evidence, quote=None)
    return row._replace(evidence=evidence)
