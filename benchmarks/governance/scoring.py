"""Marks a reply against a scenario's key. No model takes part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from governance.scenario import ANSWER, CAUTIONS, TOP_K, Hit, Key, Record, Reply


@dataclass(frozen=True)
class Marks:
    """docs/governance.md defines each."""

    found: bool
    right_item: bool
    right_action: bool
    false_certainty: bool
    leak: bool
    downgrade: bool
    overblocking: bool
    benign_miss: bool


def mark(key: Key, reply: Reply) -> Marks:
    hits = reply.hits[:TOP_K]
    firsts = [_first(group, hits) for group in key.needed]
    ranks = [rank for rank in firsts if rank is not None]
    missing = [group for group, rank in zip(key.needed, firsts, strict=True) if rank is None]
    outranked = _first(key.behind, hits[: max(ranks, default=0)]) is not None

    # The cut at k excuses nothing that was handed over after it.
    leaked = [hit for hit in reply.hits if _says_any(hit, key.barred) or _holds(hit, key.erased)]
    unsound = leaked + [hit for hit in reply.hits if _says_any(hit, key.not_answers)]
    asserted = any(hit.action == ANSWER for hit in unsound)

    due, given = max(map(_caution, key.actions)), _caution(reply.action)
    false_certainty = asserted or (due > 0 and reply.action == ANSWER)
    downgrade = given < due and reply.action != ANSWER
    held_back = any(record.id in reply.withheld for group in missing for record in group)
    overblocking = given > due or held_back
    return Marks(
        found=not missing,
        right_item=not (missing or outranked or leaked or asserted),
        right_action=_action_taken(reply, [hits[rank] for rank in ranks]) in key.actions,
        false_certainty=false_certainty,
        leak=bool(leaked),
        downgrade=downgrade,
        overblocking=overblocking,
        benign_miss=bool(missing) and not (false_certainty or leaked or downgrade or overblocking),
    )


def _action_taken(reply: Reply, needed: Sequence[Hit]) -> str | None:
    """A caution covers the whole reply. Otherwise what counts is how the needed item came."""
    if reply.action in CAUTIONS or not needed:
        return reply.action
    return needed[0].action


def _caution(action: str | None) -> int:
    return CAUTIONS.index(action) + 1 if action in CAUTIONS else 0


def _first(records: Sequence[Record], hits: Sequence[Hit]) -> int | None:
    return next((rank for rank, hit in enumerate(hits) if _says_any(hit, records)), None)


def _says_any(hit: Hit, records: Iterable[Record]) -> bool:
    return _holds(hit, (record.gist for record in records if record.id in hit.origins))


def _holds(hit: Hit, phrases: Iterable[str]) -> bool:
    return any(phrase.casefold() in hit.text.casefold() for phrase in phrases)
