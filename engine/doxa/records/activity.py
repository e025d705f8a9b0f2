"""What happens to a record after it is written: surprise and feedback."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.rows import ActivityRow, ClaimRow
from doxa.tenant.snapshot import Snapshot


def mark_surprising(writer: Snapshot, claim: ClaimRow) -> None:
    """A claim that contradicted a belief is remembered better, and so are its episodes."""
    episodes = writer.db.episodes.among("id", claim.evidence)
    seqs = [claim.seq, *(episode.seq for episode in episodes)]
    writer.db.activity.change(seqs, lambda activity: activity._replace(surprising=True))


def note_feedback(writer: Snapshot, seqs: Iterable[int], helped: bool) -> None:
    def judged(activity: ActivityRow) -> ActivityRow:
        if not helped:
            return activity._replace(hindered=activity.hindered + 1, used_before=activity.last_used)
        return activity._replace(
            helped=activity.helped + 1,
            last_used=writer.now,
            used_before=writer.now,
            demoted_at=None,
        )

    writer.db.activity.change(seqs, judged)
