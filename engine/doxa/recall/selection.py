"""From candidates to items: the ranker's last features, the gate, and only then the cut."""

from __future__ import annotations

import hashlib
import logging
import math
import re
from dataclasses import dataclass, field, replace

from doxa.model.enums import (
    Action,
    Intent,
    MemoryType,
    ProcedureKind,
    Status,
    Temperature,
    Withholding,
)
from doxa.model.errors import StorageError
from doxa.model.recalled import Item, Withheld
from doxa.model.records import Fact, Procedure
from doxa.model.rows import ClaimRow, HeatRow
from doxa.model.words import terms
from doxa.reasoning.presenter import Presenter, entailed_id
from doxa.reasoning.solver import Step
from doxa.recall import ranker
from doxa.recall.gate import ANY_TIME, Decision, Gate, Pass
from doxa.recall.graph import fact_candidates
from doxa.recall.search import Candidate, Search
from doxa.recall.strength import strength, temperature, usage
from doxa.recall.texts import text_candidates
from doxa.recall.vectors import text_rows
from doxa.storage.tables import batched
from doxa.tenant.heat import heat_of
from doxa.tenant.indexing import TextRow

# The features that are added after the gate can move a candidate up only so far.
_MARGIN = 6
_MOST_WITHHELD = 50
_DATED_WORDS = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this) \w+|(?:19|20)\d\d"
    r"|\w+day|weekend|for \w+ (?:years|months|weeks))\b",
    re.IGNORECASE,
)
_log = logging.getLogger("doxa")


@dataclass
class Selection:
    items: list[Item] = field(default_factory=list)
    """Best first, and not yet cut."""
    withheld: dict[str, Withheld] = field(default_factory=dict)
    seqs: dict[str, int] = field(default_factory=dict)
    reactivated: set[str] = field(default_factory=set)
    by_own_cue: set[int] = field(default_factory=set)
    """The `seq` of each record that was given a cue which recurs."""
    intent: Intent = Intent.WHAT_IS


def select(search: Search, draw: int) -> Selection:
    """`draw` numbers the recall, for exploration."""
    return _Selector(search, draw).run()


class _Selector:
    def __init__(self, search: Search, draw: int) -> None:
        snapshot, request, question = search.snapshot, search.request, search.question
        self._search, self._draw = search, draw
        self._world = snapshot.world(search.at, snapshot.visible(request.scope))
        self._presenter = Presenter(self._world)
        past = (question.period or ANY_TIME) if question.about_the_past else None
        self._gate = Gate(snapshot, self._presenter, request.scope, request.frozen, past)
        self._result = Selection(intent=question.intent)
        self._result.by_own_cue = {row.seq for row in search.cue_rows if not row.learned}

    def run(self) -> Selection:
        search, result = self._search, self._result
        for candidates in (fact_candidates(search, self._world), text_candidates(search)):
            for candidate in candidates:
                self._explore(candidate)
                candidate.score = ranker.score(candidate.features)
            candidates.sort(key=lambda each: (not each.constraint, -each.score, -each.seq))
            enough = len(result.items) + search.request.k + _MARGIN
            enough += sum(each.constraint for each in candidates)
            for batch in batched(candidates, search.request.k + _MARGIN):
                if len(result.items) < enough:
                    self._judge(batch, enough)
        for item in result.items:
            result.withheld.pop(item.id, None)
        result.items = _under_rules(sorted(result.items, key=lambda item: -item.score))
        return result

    def _judge(self, batch: list[Candidate], enough: int) -> None:
        db, result = self._search.snapshot.db, self._result
        heats = heat_of(db, (each.seq for each in batch))
        rows = {row.seq: row for row in text_rows(db, [e.seq for e in batch if e.fact is None])}
        for candidate in batch:
            given = rows.get(candidate.seq) if candidate.fact is None else candidate.fact
            if given is None or len(result.items) >= enough:
                continue  # a digest that has been rebuilt since
            id = entailed_id(given) if isinstance(given, Step) else given.id
            decision = self._decide(given, heats[candidate.seq], id)
            if isinstance(decision, Withholding):
                if isinstance(given, ClaimRow) and decision is not Withholding.GATE_ERROR:
                    id = self._presenter.runs.of(given)[0].id
                if len(result.withheld) < _MOST_WITHHELD:
                    result.withheld.setdefault(id, Withheld(id, decision))
            elif decision.record.id not in result.seqs:
                result.seqs[decision.record.id] = candidate.seq
                result.items.append(self._item(candidate, given, heats[candidate.seq], decision))
                if candidate.reactivated:
                    result.reactivated.add(id)

    def _decide(self, given: TextRow | ClaimRow | Step, heat: HeatRow, id: str) -> Decision:
        try:
            if isinstance(given, ClaimRow | Step):
                return self._gate.fact(given, heat)
            return self._gate.text(given, heat)
        except StorageError:
            raise
        except Exception:
            _log.exception("The gate failed on %s, which is withheld", id)
            return Withholding.GATE_ERROR

    def _item(
        self, candidate: Candidate, given: TextRow | ClaimRow | Step, heat: HeatRow, passed: Pass
    ) -> Item:
        search, record, features = self._search, passed.record, candidate.features
        repeats = 1
        if isinstance(record, Fact):
            kind, text = MemoryType.FACT, record.text
            repeats = len({(claim.source, claim.evidence or claim.id) for claim in record.claims})
            over = record.status in (Status.SUPERSEDED, Status.ENDED)
            features["authority"] = record.authority
            features["corroboration"] = 0.0 if record.entailed else 1 - 1 / max(repeats, 1)
            features["current"] = float(over == search.question.about_the_past)
        elif isinstance(record, Procedure):
            kind, text, repeats = MemoryType.PROCEDURE, str(record), max(1, len(record.evidence))
            features["corroboration"] = 1 - 1 / repeats
        else:
            kind, text = MemoryType.EPISODE, getattr(record, "text", "")
            features["dated_words"] = float(
                search.question.asks_when and bool(_DATED_WORDS.search(text))
            )
        level = 0.5
        if not isinstance(given, Step):
            level = strength(
                given, heat, search.snapshot.now, search.snapshot.access.site.policy, repeats
            )
        features |= {"strength": level, "usage": usage(heat)}
        if "exploration" in features:
            features["exploration"] /= 1 + math.log1p(heat.uses + heat.helped)
        rounded = {name: round(value, 4) for name, value in features.items()}
        return Item(
            record.id,
            kind,
            text,
            round(ranker.score(rounded), 6),
            passed.action,
            record,
            rounded,
            Temperature.FROZEN if passed.frozen else temperature(level),
            passed.caution,
            candidate.constraint and passed.action is not Action.CONTEXT,
        )

    def _explore(self, candidate: Candidate) -> None:
        policy = self._search.snapshot.access.site.policy
        if policy.exploration:
            noise = hashlib.sha256(f"{policy.seed} {self._draw} {candidate.seq}".encode()).digest()
            candidate.features["exploration"] = policy.exploration * noise[0] / 255


def _under_rules(items: list[Item]) -> list[Item]:
    """A rule also governs the recalled procedures that it speaks of. It can only add caution."""
    rules = [
        each.record for each in items if isinstance(each.record, Procedure) and each.constraint
    ]
    order = list(Action)
    for index, item in enumerate(items):
        record = item.record
        if isinstance(record, Procedure) and record.kind is ProcedureKind.PROCEDURE:
            for rule in rules:
                shared = {*terms(rule.text), *rule.cues} & {*terms(item.text), *record.cues}
                if shared and rule.action and order.index(rule.action) < order.index(item.action):
                    item = items[index] = replace(
                        item, action=rule.action, caution="a rule applies to it"
                    )
    return items


def cut(items: list[Item], k: int) -> list[Item]:
    """The best `k`. Constraints take their places first, but never that of the best answer."""
    constraints = [item for item in items if item.constraint]
    others = [item for item in items if not item.constraint][: max(k - len(constraints), min(k, 1))]
    if len(constraints) >= k and others and items[0].constraint:
        others = []
    return sorted(constraints + others, key=lambda item: -item.score)
