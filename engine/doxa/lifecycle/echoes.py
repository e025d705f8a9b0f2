"""Recalled text that comes back as an episode. It is not evidence for what it repeats."""

from __future__ import annotations

import re
from collections.abc import Sequence

from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.time import DAY
from doxa.model.words import words
from doxa.reasoning.check import check
from doxa.reasoning.presenter import Presenter
from doxa.tenant.snapshot import Snapshot

_FRAME = re.compile(r"<memory>.*?(?:</memory>|\Z)", re.DOTALL)
_FRAMED_LINE = re.compile(r'^- (?:\[\w+\] )?".*" \(.*\)$', re.MULTILINE)
_RECENT_TRACES = 1000


def without_recalled(text: str) -> str:
    """The text less anything that is still in the form that `Recall.text` gave it."""
    return _FRAMED_LINE.sub(" ", _FRAME.sub(" ", text))


def is_echo(
    snapshot: Snapshot, episode: EpisodeRow, draft: ClaimRow, alike: Sequence[ClaimRow]
) -> bool:
    """`alike` are the claims on record that say what the draft says."""
    presenter, quote = Presenter(snapshot.world()), _plain(draft.quote)
    sentence = _plain(presenter.sentence(draft[2:5], draft.negated))
    in_our_words = bool(quote) and quote in sentence and quote.split()[0] in sentence.split()[:6]
    undated = draft.since_precision is None and draft.until is None
    if (
        in_our_words
        and undated
        and check(presenter, draft[2:5], draft.negated).verdict == "consistent"
    ):
        return True
    # People do say a thing twice, so the same words are an echo only if they were just recalled.
    repeated = [claim for claim in alike if in_our_words or _plain(claim.quote) == quote]
    ids = {id for c in repeated for id in (presenter.runs.of(c)[0].id, *c.evidence)}
    if not ids:
        return False
    traces = snapshot.db.execute(
        f"SELECT body FROM traces WHERE at BETWEEN ? AND ? ORDER BY number DESC LIMIT {_RECENT_TRACES}",
        (episode.recorded_at - DAY, max(episode.recorded_at, episode.at) + 1_000_000),
    )
    # In a trace, an item's id is followed by its score, and a withheld one's by its reason.
    given = re.compile(rf'"(?:{"|".join(ids)})",[-\d]')
    return any(given.search(body) for (body,) in traces.fetchall())


def _plain(text: str | None) -> str:
    return " ".join(words(text or ""))
