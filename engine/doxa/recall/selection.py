"""From candidates to items: the ranker, then the gate, and only then the cut."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from doxa.model.enums import Action, Intent, Withholding
from doxa.model.recalled import Item, Withheld
from doxa.model.records import Digest, Episode
from doxa.model.rows import ActivityRow, ClaimRow, DigestRow
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.presenter import entailed_id
from doxa.recall import ranker, repeats
from doxa.recall.candidates.graph import fact_candidates
from doxa.recall.candidates.texts import text_candidates
from doxa.recall.excerpts import still_bears
from doxa.recall.gate import Decision, Pass
from doxa.recall.items import as_item
from doxa.recall.merging import in_one_place
from doxa.recall.prompt import authority_of, is_protected
from doxa.recall.revisions import lifted, with_revisions
from doxa.recall.search import Candidate, Search
from doxa.recall.strength import Row
from doxa.storage.table import batched

_JUST_UNDER = 1e-6


def behind_its_sources(item: Item, items: Sequence[Item], overview: bool) -> Item | None:
    """A digest ranks under each of its sources, and adds nothing if all of them are here.

    Unless an `overview` is wanted, one source is enough: it is why the digest matched.
    """
    if not isinstance(item.record, Digest):
        return item
    scores = [each.score for each in items if each.id in item.record.evidence]
    if len(scores) >= (len(item.record.evidence) if overview else 1):
        return None
    return replace(item, score=min([item.score, *(score - _JUST_UNDER for score in scores)]))


# The features that are added after the gate can move a candidate up only so far.
_MARGIN = 6
_MOST_WITHHELD = 50
_MOST_AFTER_THE_GATE = sum(
    ranker.WEIGHTS[name] for name in ("authority", "current", "corroboration", "strength", "usage")
)


@dataclass
class Selection:
    intent: Intent
    by_own_cue: set[int]
    """The `seq` of each record for which a cue recurs that it was written with."""
    items: list[Item] = field(default_factory=list)
    """Not yet cut."""
    withheld: dict[str, Withheld] = field(default_factory=dict)
    seqs: dict[str, int] = field(default_factory=dict)
    """For the id of each item."""
    doubting: dict[int, float] = field(default_factory=dict)
    """For the `seq` of each turn that put a fact in doubt, that fact's score."""


def select(search: Search, draw: int) -> Selection:
    """`draw` numbers the recall, for exploration."""
    selection = Selection(search.question.intent, search.cues.by_own_cue)
    tiers: dict[float, list[Candidate]] = {}
    for each in fact_candidates(search):
        if each.fact is None or search.has_fields(each.fact):
            tiers.setdefault(search.authority(each.fact) if each.fact else 1, []).append(each)
    found = Selection(selection.intent, selection.by_own_cue)
    _admit(search, _explored(search, text_candidates(search), draw), found)
    for authority, candidates in tiers.items():
        hopeful = _with_a_chance(candidates, authority, found.items, search.request.k)
        _admit(search, _explored(search, hopeful, draw), selection)
    selection.items += found.items
    selection.seqs |= found.seqs
    selection.withheld |= found.withheld
    _add_doubting_turns(search, selection)
    overview = search.question.wants_overview
    placed = (behind_its_sources(item, selection.items, overview) for item in selection.items)
    selection.items = [item for item in placed if item is not None]
    for item in selection.items:
        selection.withheld.pop(item.id, None)
    selection.items = in_one_place(with_revisions(search, selection.items))
    return selection


def cut(items: list[Item], k: int) -> list[Item]:
    """The best `k`. No lesser source's record takes a place from a greater source's fact."""
    ranked, kept = sorted(items, key=lambda item: -item.score), set[str]()
    for floor in sorted(set(map(authority_of, items)), reverse=True)[:-1]:
        alone = _best([item for item in ranked if authority_of(item) >= floor], k, kept)
        kept.update(item.id for item in alone if is_protected(item))
    return _best(ranked, k, kept)


def _best(ranked: list[Item], k: int, kept: set[str]) -> list[Item]:
    """Constraints take their places first, but never that of the best answer or of one `kept`."""
    room = k - sum(item.constraint for item in ranked)
    if room <= 0 < k:
        room = 0 if room == 0 and ranked[0].constraint else 1
    others = repeats.most_worth_a_place([item for item in ranked if not item.constraint])
    others.sort(key=lambda item: item.id not in kept)
    dropped = {item.id for item in others[max(room, 0) :]} - kept
    return [item for item in ranked if item.id not in dropped]


def _with_a_chance(
    facts: list[Candidate], authority: float, texts: Sequence[Item], k: int
) -> list[Candidate]:
    """Less the facts from chat that are beside the point, and that enough texts outrank."""
    scores = sorted((e.score for e in texts if authority_of(e) >= authority), reverse=True)
    if len(scores) < k + _MARGIN:
        return facts
    bar = scores[k + _MARGIN - 1] - _MOST_AFTER_THE_GATE
    return [
        each
        for each in facts
        if each.constraint
        or not each.features.get("unexplained")
        or ranker.score(each.features) > bar
    ]


def _explored(search: Search, ranked: Iterable[Candidate], draw: int) -> Iterable[Candidate]:
    policy = search.snapshot.access.context.policy
    if not policy.exploration:
        return ranked
    for each in (listed := list(ranked)):
        noise = hashlib.sha256(f"{policy.seed} {draw} {each.seq}".encode()).digest()[0] / 0xFF
        each.features["exploration"] = policy.exploration * noise
    return sorted(listed, key=Candidate.rank)


def _admit(search: Search, ranked: Iterable[Candidate], selection: Selection) -> None:
    """Puts candidates to the gate until enough have passed."""
    room = search.request.k + _MARGIN
    copies, runs = repeats.Repeats(repeats.wording), repeats.Repeats(repeats.routine)
    for candidate, given, activity in _with_rows(search, ranked):
        decision = search.gate.decide(given, activity)
        decision = _if_it_still_bears(search, decision)
        earlier = 0
        if not isinstance(decision, Withholding):
            earlier = copies.before(decision.record)
            if repeats.is_too_many(decision.record, earlier):
                decision = Withholding.DUPLICATE
        if decision is Withholding.OVER_CLEARANCE:
            continue  # to list it would tell a right guess from a wrong one
        if isinstance(decision, Withholding):
            if len(selection.withheld) < _MOST_WITHHELD or candidate.constraint:
                id = _id_of(search, given, decision)
                selection.withheld.setdefault(id, Withheld(id, decision))
        elif decision.record.id not in selection.seqs:
            selection.seqs[decision.record.id] = candidate.seq
            selection.items.append(item := as_item(search, candidate, given, activity, decision))
            if item.action is Action.VERIFY_FIRST:
                selection.doubting |= dict.fromkeys(decision.doubted_for, item.score)
            repeated = runs.before(decision.record) >= repeats.MOST_ALIKE or earlier
            room -= not (candidate.constraint or repeated or isinstance(given, DigestRow))
            if not room:
                return


def _add_doubting_turns(search: Search, selection: Selection) -> None:
    """A caution is little use without what was said, so that ranks just under the fact."""
    catalog, scores = search.catalog, selection.doubting
    if not scores:
        return
    positions = catalog.positions(np.array(sorted(scores), np.int64))
    wanted = catalog["seq"][positions[search.wanted[positions]]].tolist()
    _admit(search, [Candidate(seq, {}) for seq in wanted], selection)
    for index, item in enumerate(selection.items):
        if item.score < (score := scores.get(selection.seqs[item.id], -inf) - _JUST_UNDER):
            selection.items[index] = lifted(item, score)


def _if_it_still_bears(search: Search, decision: Decision) -> Decision:
    """An episode that matched only by a statement which is withheld is withheld with it."""
    if isinstance(decision, Pass) and decision.withheld and isinstance(decision.record, Episode):
        return decision if still_bears(search, decision.record.text) else decision.withheld
    return decision


def _with_rows(
    search: Search, candidates: Iterable[Candidate]
) -> Iterator[tuple[Candidate, Row | Step, ActivityRow]]:
    db = search.snapshot.db
    for batch in batched(candidates, search.request.k + _MARGIN):
        activity = db.activity.of(each.seq for each in batch)
        rows = {
            row.seq: row for row in db.texts_among("seq", [e.seq for e in batch if e.fact is None])
        }
        for each in batch:
            # A digest has no row once it has been rebuilt.
            if (given := rows.get(each.seq) if each.fact is None else each.fact) is not None:
                yield each, given, activity[each.seq]


def _id_of(search: Search, given: Row | Step, reason: Withholding) -> str:
    if isinstance(given, Step):
        return entailed_id(given)
    if isinstance(given, ClaimRow) and reason is not Withholding.GATE_ERROR:
        return search.presenter.runs.of(given)[0].id
    return given.id
