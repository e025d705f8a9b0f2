"""Whether an episode states something that is no longer believed, or that is above a clearance."""

from __future__ import annotations

import re

from doxa.model.enums import Status, Withholding
from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.terms import Term, name_key
from doxa.model.time import Instant
from doxa.model.words import terms
from doxa.reasoning.presenter import Presenter
from doxa.recall.question import spans_of
from doxa.recall.wording import wording_terms
from doxa.storage.tables import NAMES
from doxa.tenant.snapshot import Snapshot

_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)
_OVER = {Status.SUPERSEDED, Status.ENDED, Status.RETRACTED}
_LONGEST_NAME = 4


class Statements:
    def __init__(self, snapshot: Snapshot, at: Instant) -> None:
        self._snapshot = snapshot
        self._presenter = Presenter(snapshot.world(at))
        self._visible = snapshot.visible()
        self._objections: dict[int, Withholding | None] = {}

    def objection(self, episode: EpisodeRow) -> Withholding | None:
        if not self._snapshot.setup.program.claimed:
            return None
        if episode.seq not in self._objections:
            self._objections[episode.seq] = self._objection(episode)
        return self._objections[episode.seq]

    def _objection(self, episode: EpisodeRow) -> Withholding | None:
        citing = "WHERE seq IN (SELECT citing FROM citations WHERE cited = ?)"
        claims = self._snapshot.ledger.select(citing, episode.id)
        if not all(map(self._visible, claims)):
            return Withholding.OVER_CLEARANCE
        # "I used to live in Porto" is still true once Porto is over.
        asserted = (
            [c for c in claims if c.until is None or c.ruled] if claims else self._echoed(episode)
        )
        statuses = [self._status(claim) for claim in asserted]
        if Status.RETRACTED in statuses:
            return Withholding.RETRACTED
        lapsed = (
            s for c, s in zip(asserted, statuses, strict=True) if s in _OVER and c.until is None
        )
        return next((Withholding(status.value) for status in lapsed), None)

    def _status(self, claim: ClaimRow) -> Status:
        runs = self._presenter.runs
        return runs.standing(runs.of(claim), self._presenter.world).status

    def _echoed(self, episode: EpisodeRow) -> list[ClaimRow]:
        """For an episode that no claim cites: those whose subject, relation and value it has."""
        snapshot, said = self._snapshot, set(terms(episode.text))
        worded = [
            r for r, wording in wording_terms(snapshot.setup.program).items() if said & wording
        ]
        if not worded:
            return []
        keys = {span.key for span in spans_of(episode.text, _LONGEST_NAME)}
        if _FIRST_PERSON.search(episode.text):
            keys |= {name_key(episode.speaker or ""), name_key(snapshot.access.owner)}
        named: set[Term] = {row.iri for row in NAMES.among(snapshot.db, "key", keys)}
        claims = [
            claim
            for subject in (sorted(named) if len(named) > 1 else ())
            for relation in worded
            for claim in snapshot.ledger.claims(relation, subject, None, 200)
            if claim.value in named and not claim.negated and claim.until is None
        ]
        # One that also names what holds now is telling of the change.
        current = {c[2:4] for c in claims if self._status(c) not in _OVER}
        return [c for c in claims if c[2:4] not in current and episode.at <= self._end(c)]

    def _end(self, claim: ClaimRow) -> Instant:
        life = self._presenter.world.timeline.life(claim)
        if life.ended_by is None:
            return max(life.end, self._snapshot.now)
        return max(life.end, life.ended_by.said_at)
