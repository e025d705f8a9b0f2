"""What happens to a record after it is written: surprise, use, feedback and quarantine."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from doxa.model.rows import ActivityRow, ClaimRow
from doxa.storage.backend import Transaction
from doxa.storage.tables import ACTIVITY, EPISODES
from doxa.tenant.snapshot import Snapshot


def activity_of(db: Transaction, seqs: Iterable[int]) -> dict[int, ActivityRow]:
    found = {seq: ActivityRow(seq) for seq in seqs}
    return found | {row.seq: row for row in ACTIVITY.among(db, "seq", found)}


def update_activity(
    db: Transaction, seqs: Iterable[int], change: Callable[[ActivityRow], ActivityRow]
) -> None:
    ACTIVITY.put(db, list(map(change, activity_of(db, seqs).values())))


def mark_surprising(writer: Snapshot, claim: ClaimRow) -> None:
    """A claim that contradicted a belief is remembered better, and so are its episodes."""
    episodes = EPISODES.among(writer.db, "id", claim.evidence)
    seqs = [claim.seq, *(episode.seq for episode in episodes)]
    update_activity(writer.db, seqs, lambda activity: activity._replace(surprising=True))


def note_feedback(writer: Snapshot, seqs: Iterable[int], helped: bool) -> None:
    def judged(activity: ActivityRow) -> ActivityRow:
        if not helped:
            return activity._replace(hindered=activity.hindered + 1)
        return activity._replace(helped=activity.helped + 1, last_used=writer.now, demoted_at=None)

    update_activity(writer.db, seqs, judged)
