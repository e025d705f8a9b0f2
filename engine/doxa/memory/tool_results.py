"""What the tools answer: small JSON objects of bounded size, since they fill a model's context."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from doxa.model.enums import Outcome
from doxa.model.errors import (
    BusyError,
    DoxaError,
    InputError,
    NotFoundError,
    QueryError,
    QueryTimeoutError,
)
from doxa.model.recalled import Recall
from doxa.model.receipts import Receipt
from doxa.model.records import Admission, Check, Fact, TextCheck
from doxa.model.reports import Relation
from doxa.model.terms import name_key

if TYPE_CHECKING:
    from rdflib.query import Result

Answer = dict[str, Any]

LARGEST_ANSWER = 12_000
"""In characters of JSON."""
_LONGEST_LIST = 200
_SHORTEST_TEXT = 100
_FIXES = {
    QueryTimeoutError: "Narrow the query, or add a LIMIT.",
    QueryError: "Correct the query. The relations tool lists the names that follow rel:.",
    NotFoundError: "Use an id exactly as another tool gave it.",
    InputError: "Nothing was changed. Correct that argument and call again.",
    BusyError: "Call again in a moment.",
}


def refusal(error: DoxaError) -> Answer:
    fixes = (fix for kind, fix in _FIXES.items() if isinstance(error, kind))
    return {"error": str(error), "fix": next(fixes, "No other call will help. Tell the user.")}


def recall(recalled: Recall) -> Answer:
    reasons = Counter(each.reason.value for each in recalled.withheld)
    return {
        "text": recalled.text or "Nothing relevant is on record.",
        **_present(
            action=recalled.action and recalled.action.value,
            ids=[item.id for item in recalled.items],
            withheld=dict(reasons),
        ),
    }


def check(ruled: Check) -> Answer:
    return _present(
        verdict=ruled.verdict.value,
        reason=ruled.reason.value,
        explanation=ruled.explanation,
        ids=[fact.id for fact in ruled.facts],
        challenged_by=_facts(ruled.challengers),
    )


def text_check(ruled: TextCheck) -> Answer:
    """Contradictions come first, so that they outlast any cut."""
    ordered = sorted(ruled.findings, key=lambda each: not each.check.veto)
    findings = [{"quote": each.quote, **check(each.check)} for each in ordered]
    return {"verdict": ruled.verdict.value, "findings": findings}


def admission(admitted: Admission) -> Answer:
    waiting = admitted.outcome in (Outcome.HELD, Outcome.DISPUTED)
    why = admitted.check.explanation if admitted.check.veto else "It awaits the user's review."
    return _present(
        outcome=admitted.outcome.value,
        id=admitted.fact.id,
        fact=str(admitted.fact),
        why=why if waiting else None,
        replaces=_facts(admitted.superseded),
        unseats=_facts(admitted.unseated),
        warnings=list(admitted.warnings),
    )


def pending(facts: Iterable[Fact]) -> Answer:
    return {"facts": [{"id": f.id, "fact": str(f), "status": f.status.value} for f in facts]}


def relation_names(listed: Iterable[Relation]) -> Answer:
    by_use = sorted(listed, key=lambda each: (-each.claims, each.name))
    return {
        "one_value": [each.name for each in by_use if each.functional],
        "many_values": [each.name for each in by_use if not each.functional],
    }


def relations_matching(listed: Iterable[Relation], words: Sequence[str]) -> Answer:
    def matches(relation: Relation) -> int:
        described = name_key(f"{relation.name} {relation.label} {relation.definition or ''}")
        return sum(word in described for word in words)

    found = sorted(filter(matches, listed), key=matches, reverse=True)
    if not found:
        return {"relations": [], "hint": "Nothing matches. Leave out search to list them all."}
    return {
        "relations": [
            _present(name=each.name, means=each.definition, one_value=each.functional)
            for each in found
        ]
    }


def solutions(result: Result) -> Answer:
    if result.type == "ASK":
        return {"answer": result.askAnswer}
    rows: list[Iterable[object]]
    if result.graph is not None:
        columns, rows = ["subject", "predicate", "object"], list(result.graph)
    else:
        columns = [str(variable) for variable in result.vars or ()]
        rows = [map(binding.get, result.vars or ()) for binding in result.bindings]
    # One row more than fits, so that the answer is marked as cut.
    shown = rows[: _LONGEST_LIST + 1]
    cells = [[None if term is None else str(term) for term in row] for row in shown]
    return {"columns": columns, "rows": cells, "total": len(rows)}


def receipt(given: Receipt, preview: Receipt) -> Answer:
    """The ids are the preview's, which leaves out what the model is not cleared for."""
    if given.dry_run:
        return _present(would_erase=preview.erased, also_in=preview.also_in)
    rest = _present(also_in=preview.also_in, incomplete=given.incomplete)
    return {"erased": preview.erased, "verified": given.verified, **rest}


def _facts(facts: Iterable[Fact]) -> list[Answer]:
    return [{"id": fact.id, "fact": str(fact)} for fact in facts]


def _present(**members: object) -> Answer:
    return {name: value for name, value in members.items() if value}


def bounded(answer: Answer) -> Answer:
    """Cuts long texts, then long lists, until the answer fits, and says so if it did."""
    longest_text, longest_list = LARGEST_ANSWER, _LONGEST_LIST
    while True:
        cut: Answer = _cut(answer, longest_text, longest_list)
        if cut != answer:
            cut["truncated"] = True
        if len(json.dumps(cut, ensure_ascii=False)) <= LARGEST_ANSWER:
            return cut
        if longest_text > _SHORTEST_TEXT:
            longest_text //= 2
        else:
            longest_list //= 2


def _cut(value: Any, longest_text: int, longest_list: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(each, longest_text, longest_list) for name, each in value.items()}
    if isinstance(value, list):
        return [_cut(each, longest_text, longest_list) for each in value[:longest_list]]
    if isinstance(value, str) and len(value) > longest_text:
        return value[:longest_text] + "…"
    return value
