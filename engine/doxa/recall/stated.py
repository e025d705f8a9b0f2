"""Whether an episode states something that is no longer believed, or that is above a clearance."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from doxa.model.enums import STANDING_KINDS, Status, Withholding
from doxa.model.policy import SLEEP
from doxa.model.records import Claim
from doxa.model.rows import EDITED_OUT, ClaimRow, EpisodeRow
from doxa.model.terms import Literal, Term, folded, name_key
from doxa.model.time import Instant
from doxa.recall.query.mentions import owner_keys
from doxa.recall.query.terms import Span, spans_of
from doxa.recall.query.wording import lexicon_of
from doxa.records import procedures
from doxa.tenant.snapshot import Snapshot
from doxa.text.passages import Span as Place
from doxa.text.sentences import sentence_spans
from doxa.text.words import terms

_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)
# A denial that comes before a value, in the same clause.
_DENIED = re.compile(r"(?:\b(?:not|no|never|used to)|n['’]t)\b[^,.;:!?]*$", re.IGNORECASE)
_OVER = {Status.SUPERSEDED, Status.ENDED, Status.RETRACTED}
_LONGEST_NAME = 5
_MOST_NAMED = 100
_MOST_VALUES = 200


class Objection(NamedTuple):
    reason: Withholding
    spans: Sequence[Place] = ()
    """The sentences that it is to, or none if it is to the whole episode."""


class Statements:
    def __init__(self, snapshot: Snapshot, at: Instant) -> None:
        self._snapshot = snapshot
        self._presenter = snapshot.presenter(at=at)
        self._visible = snapshot.visibility()
        self._objections: dict[int, Objection | None] = {}
        self._values: dict[Term, set[str | None]] = {}

    def objection(self, episode: EpisodeRow) -> Objection | None:
        if episode.seq not in self._objections:
            found = self._of_claims(episode) if self._snapshot.setup.program.claimed else None
            if found is None or found.spans:
                found = _joined(found, self._of_others(episode))
            self._objections[episode.seq] = found
        return self._objections[episode.seq]

    def were_edited_out(self, claims: Sequence[Claim]) -> bool:
        """Whether all of a fact's claims were read from words that their note no longer has."""
        if not (claims and all(each.extracted for each in claims) and self._edited_out):
            return False
        cited = self._snapshot.db.episodes.among("id", {id for c in claims for id in c.evidence})
        return bool(cited) and all(row.seq in self._edited_out for row in cited)

    def _of_others(self, episode: EpisodeRow) -> Objection | None:
        """It was edited out of its note, or an instruction or a decision in it was replaced."""
        if episode.seq in self._edited_out:
            return Objection(Withholding.SUPERSEDED)
        said = [
            row.text
            for row in self._snapshot.db.procedures.citing([episode.id] * self._has_standing)
            if row.derived and row.kind in STANDING_KINDS
            if procedures.present(self._snapshot, row).status in _OVER
        ]
        spans = [span for each in said for span in _sentences_with(episode.text, each)]
        return Objection(Withholding.SUPERSEDED, spans) if spans else None

    @cached_property
    def _edited_out(self) -> set[int]:
        return set(self._snapshot.db.marks.values("seq", kind=EDITED_OUT))

    @cached_property
    def _has_standing(self) -> bool:
        return any(self._snapshot.db.procedures.exists(derived=1, kind=k) for k in STANDING_KINDS)

    def _of_claims(self, episode: EpisodeRow) -> Objection | None:
        # An alias or a doubt that `sleep` offered is nothing that the episode said.
        cited = [c for c in self._snapshot.db.claims.citing([episode.id]) if c.source != SLEEP]
        echoed = list(self._echoed(episode))
        hidden = [claim for claim in echoed if not self._visible(claim)]
        if not all(map(self._visible, cited)) or any(self._is_kept_by(episode, c) for c in hidden):
            return Objection(Withholding.OVER_CLEARANCE)
        echoed = [claim for claim in echoed if claim not in hidden]
        statuses = {claim: self._status(claim) for claim in cited or self._left_behind(echoed)}
        found = None
        for claim, status in sorted(statuses.items(), key=lambda e: e[1] is not Status.RETRACTED):
            # "I used to live in Porto" is still true once Porto is over.
            told_as_over = claim.until is not None and claim.until <= episode.at
            if status is Status.RETRACTED or (
                status in _OVER and not told_as_over and (cited or episode.at <= self._end(claim))
            ):
                spans = self._where_stated(claim, episode.text)
                found = _joined(found, Objection(Withholding(status.value), spans))
        return found

    def _where_stated(self, claim: ClaimRow, text: str) -> list[Place]:
        """The sentence that was quoted, and any other that has the value."""
        said = filter(None, (claim.quote, self._presenter.words(claim.value)))
        return [span for each in said for span in _sentences_with(text, each)]

    def _is_kept_by(self, episode: EpisodeRow, hidden: ClaimRow) -> bool:
        """Not a lesser source's later words: withholding those would confirm them as a guess."""
        trust = self._snapshot.setup.trust
        return episode.seq < hidden.seq or trust.of(episode.source) >= trust.of(hidden.source)

    def _status(self, claim: ClaimRow) -> Status:
        runs = self._presenter.runs
        return runs.standing(runs.of(claim), self._presenter.world).status

    def _left_behind(self, echoed: list[ClaimRow]) -> list[ClaimRow]:
        """An episode that also names what holds now is telling of the change."""
        held = {(c.subject, c.relation) for c in echoed if self._status(c) not in _OVER}
        return [claim for claim in echoed if (claim.subject, claim.relation) not in held]

    def _echoed(self, episode: EpisodeRow) -> Iterator[ClaimRow]:
        """The claims whose subject, relation and value it has."""
        snapshot, said = self._snapshot, set(terms(episode.text))
        telling = lexicon_of(snapshot.setup.program).telling
        text = folded(episode.text)
        worded = (relation for relation, found in telling.items() if said & found)
        if not (relations := [each for each in worded if self._may_have_value(text, each)]):
            return
        spans = {span.key: span for span in spans_of(episode.text, _LONGEST_NAME)}
        named = snapshot.db.names.among("key", spans.keys() | self._speaker_keys(episode))
        keys = {row.iri: row.key for row in named[:_MOST_NAMED]}
        for claim in self._claims_among(list(keys), relations):
            value = claim.value
            key = name_key(value.lexical) if isinstance(value, Literal) else keys[value]
            if key in spans and _is_denied(episode.text, spans[key]) == claim.negated:
                yield claim

    def _may_have_value(self, text: str, relation: Term) -> bool:
        """A quick test, for a relation with few values, that spares most episodes a reading."""
        if relation not in self._values:
            keys = self._snapshot.db.claims.value_keys(relation, _MOST_VALUES)
            self._values[relation] = {None} if len(keys) == _MOST_VALUES else set(keys)
        return any(key is None or key in text for key in self._values[relation])

    def _speaker_keys(self, episode: EpisodeRow) -> frozenset[str]:
        """Whom "I" means in an episode, if it says so."""
        if not _FIRST_PERSON.search(episode.text):
            return frozenset()
        owner, speaker = owner_keys(self._snapshot), name_key(episode.speaker or episode.source)
        return owner if speaker in owner else frozenset({speaker})

    def _claims_among(self, entities: list[Term], relations: list[Term]) -> Iterator[ClaimRow]:
        """Those from one of these entities to another, or to a literal."""
        claims, traits = self._snapshot.db.claims, self._snapshot.setup.schema.traits
        for relation in relations if entities else ():
            yield from claims.joining(relation, entities)
            if traits(relation).takes_literals or traits(relation).functional:
                yield from claims.with_literals(relation, entities, _MOST_VALUES)

    def _end(self, claim: ClaimRow) -> Instant:
        """When it became known that a claim was over."""
        life = self._presenter.world.timeline.life(claim)
        if life.ended_by is None:
            return max(life.end, self._snapshot.now)
        return max(life.end, life.ended_by.said_at)


def _joined(one: Objection | None, other: Objection | None) -> Objection | None:
    if one is None or other is None:
        return one or other
    return Objection(one.reason, [*one.spans, *other.spans] if one.spans and other.spans else ())


def _sentences_with(text: str, words: str) -> list[Place]:
    found = [each.span() for each in re.finditer(re.escape(words), text, re.IGNORECASE)]
    spans = sentence_spans(text) if found else ()
    return [(s, e) for s, e in spans if any(s < end and start < e for start, end in found)]


def _is_denied(text: str, value: Span) -> bool:
    return bool(_DENIED.search(text, 0, value.start))
