"""Recalled text that comes back as an episode. It is not evidence for what it repeats."""

from __future__ import annotations

import re

from doxa.model.enums import Verdict
from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.time import DAY, SECOND
from doxa.reasoning.check import check
from doxa.reasoning.presenter import Presenter
from doxa.tenant.snapshot import Snapshot
from doxa.text.words import words

_FRAME = re.compile(r"<memory>.*?(?:</memory>|\Z)", re.DOTALL)
_FRAMED_LINE = re.compile(r'^- (?:\[\w+\] )?".*" \(.*\)$', re.MULTILINE)
_RECENT_TRACES = 1000
_MOST_REPEATED = 100


def without_recalled(text: str) -> str:
    """The text less anything that is still in the form that `Recall.text` gave it."""
    return _FRAMED_LINE.sub(" ", _FRAME.sub(" ", text))


def is_echo(snapshot: Snapshot, episode: EpisodeRow, draft: ClaimRow) -> bool:
    presenter = snapshot.presenter()
    triple, quote = (draft.subject, draft.relation, draft.value), _plain(draft.quote)
    in_our_words = quote == _plain(presenter.sentence(triple, draft.negated))
    undated = draft.since_precision is None and draft.until is None
    if in_our_words and undated:
        verdict = check(presenter, triple, draft.negated).verdict
        if verdict is Verdict.CONSISTENT:
            return True
    # People do say a thing twice, so the same words are an echo only if they were just recalled.
    if not snapshot.db.claims.claims(draft.relation, draft.subject, draft.value, 1):
        return False
    if not (traces := _traces_before(snapshot, episode)):
        return False
    repeated = [
        claim
        for claim in snapshot.db.claims.claims(draft.relation, draft.subject, draft.value)
        if claim.negated == draft.negated
        and snapshot.sees(claim)
        and (in_our_words or (claim.quote and quote.endswith(_plain(claim.quote))))
    ]
    if not repeated:
        return False
    # In a trace, an item's id is followed by its score, and a withheld one's by its reason.
    given = re.compile(rf'"(?:{"|".join(_carriers(snapshot, presenter, repeated))})",[-\d]')
    return any(map(given.search, traces))


def _traces_before(snapshot: Snapshot, episode: EpisodeRow) -> list[str]:
    # A recall's trace may bear a time just after that of the episode which follows it.
    span = episode.recorded_at - DAY, max(episode.recorded_at, episode.at) + SECOND
    return snapshot.db.traces.bodies_between(*span, among=_RECENT_TRACES)


def _carriers(snapshot: Snapshot, presenter: Presenter, claims: list[ClaimRow]) -> set[str]:
    """The ids of the facts, episodes and digests by which recall may have given these out."""
    latest = claims[-_MOST_REPEATED:]
    facts = {presenter.runs.of(claim)[0].id for claim in latest}
    if not (episodes := list({id for claim in latest for id in claim.evidence})):
        return facts
    digests = snapshot.db.digests.citing(episodes)
    return {*facts, *episodes, *(row.id for row in digests)}


def _plain(text: str | None) -> str:
    return " ".join(words(text or ""))
