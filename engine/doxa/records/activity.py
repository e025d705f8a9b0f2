"""What happens to a record after it is written: surprise, use, feedback and quarantine."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from doxa.model.rows import ClaimRow, HeatRow
from doxa.storage.backend import Transaction
from doxa.storage.tables import EPISODES, HEAT
from doxa.tenant.snapshot import Snapshot


def heat_of(db: Transaction, seqs: Iterable[int]) -> dict[int, HeatRow]:
    found = {seq: HeatRow(seq) for seq in seqs}
    return found | {row.seq: row for row in HEAT.among(db, "seq", found)}


def update_heat(db: Transaction, seqs: Iterable[int], change: Callable[[HeatRow], HeatRow]) -> None:
    HEAT.put(db, list(map(change, heat_of(db, seqs).values())))


def mark_surprising(writer: Snapshot, claim: ClaimRow) -> None:
    """A claim that contradicted a belief is remembered better, and so are its episodes."""
    episodes = EPISODES.among(writer.db, "id", claim.evidence)
    seqs = [claim.seq, *(episode.seq for episode in episodes)]
    update_heat(writer.db, seqs, lambda heat: heat._replace(surprising=True))


def note_feedback(writer: Snapshot, seqs: Iterable[int], helped: bool) -> None:
    def judged(heat: HeatRow) -> HeatRow:
        if not helped:
            return heat._replace(hindered=heat.hindered + 1)
        return heat._replace(helped=heat.helped + 1, last_used=writer.now, demoted_at=None)

    update_heat(writer.db, seqs, judged)
