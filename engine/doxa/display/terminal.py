"""How the records that several verbs return read on a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import doxa
from doxa.display import output

DEEPEST_INDENT = 20


def facts(listed: Sequence[doxa.Fact]) -> None:
    if not listed:
        output.line("No facts.")
        return
    all_current = all(fact.status is doxa.Status.CURRENT for fact in listed)
    narrow = output.is_narrow()
    said = ("fact",) if narrow else ("subject", "relation", "value", "since", "until")
    output.table(
        ("id", *said, "status", "source"),
        (
            (
                each.id,
                *((str(each),) if narrow else _statement(each)),
                None if all_current else each.status,
                "(entailed)" if each.entailed else sources(each),
            )
            for each in listed
        ),
    )


def _statement(said: doxa.Fact | doxa.Claim) -> tuple[object, ...]:
    return said.subject, "not " * said.negated + said.relation, said.value, said.since, said.until


def sources(shown: doxa.Fact) -> list[str]:
    return list(dict.fromkeys(claim.source for claim in shown.claims))


def fact(label: str, shown: doxa.Fact | doxa.Procedure) -> None:
    output.line(f"{label}: {shown} ({shown.id})")


def standing(shown: doxa.Fact | doxa.Procedure) -> None:
    fact(shown.status, shown)


def proof(shown: doxa.Proof) -> None:
    """Step by step, so that a line break in a stored value cannot pass for a step."""
    for depth, step in shown.walk():
        sentence = str(replace(step, premises=()))
        if step.premises:
            sentence = sentence.removesuffix(".") + ":"
        output.line("  " * min(depth, DEEPEST_INDENT) + "- " * bool(depth) + sentence)


def admission(shown: doxa.Admission) -> None:
    fact(shown.outcome, shown.fact)
    for each in shown.superseded:
        fact("  replaces", each)
    for each in shown.unseated:
        fact("  unseats", each)
    if shown.outcome in (doxa.Outcome.HELD, doxa.Outcome.DISPUTED) and shown.check.veto:
        proof(shown.check.proof)
    for warning in shown.warnings:
        output.note(warning, in_json=False)


def explanation(shown: doxa.Explanation) -> None:
    """Built from the records rather than from `text`, for the same reason as `proof`."""
    proof(shown.proof)
    _section("Claims", map(_claim, shown.claims))
    rulings = (f"{each.kind} of {each.claim} at {each.recorded_at.brief}" for each in shown.rulings)
    _section("Rulings", rulings)
    _section("Episodes", (f"{each.id}: {each}" for each in shown.episodes if each != shown.record))


def _claim(claim: doxa.Claim) -> str:
    statement = " ".join(map(output.cell, _statement(claim)[:3]))
    origin = f"said by {claim.source} (authority {claim.authority:.3g}) at {claim.said_at.brief}"
    quote = f', extracted from "{claim.quote}"' if claim.quote else ""
    return f"{claim.id}: {statement}, {origin}{quote}"


def _section(title: str, items: Iterable[str]) -> None:
    for position, item in enumerate(items):
        if position == 0:
            output.line(f"{title}:")
        output.line(f"  - {item}")


def problems(label: str, listed: Sequence[doxa.Problem]) -> None:
    for problem in listed:
        first, *rest = problem.reason.split("\n")
        output.line(f"{label}: {problem.place}: {first}")
        for each in rest:
            output.line(f"  {each}")


def load_findings(report: doxa.LoadReport) -> None:
    problems("conflict", report.conflicts)
    problems("not enforced", report.not_enforced)
    problems("warning", report.warnings)
    problems("rejected", report.rejected)


def listing(if_empty: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        output.table(header, rows)
    else:
        output.line(if_empty)


def prompt(shown: doxa.Recall | doxa.Wake) -> None:
    if shown.text:
        output.document(shown.text)


def ids(**labelled: Sequence[str]) -> None:
    for label, listed in labelled.items():
        if listed:
            output.line(f"{label.replace('_', ' ')}: {', '.join(listed)}")


def receipt(shown: doxa.Receipt) -> None:
    if shown.dry_run:
        ids(would_erase=shown.erased, would_redact=shown.redacted, also_in=shown.also_in)
        output.line(f"This would erase {count(len(shown.erased), 'record')}. Nothing was changed.")
        return
    ids(erased=shown.erased, redacted=shown.redacted, also_in=shown.also_in)
    _section("Checked", shown.checked)
    _section("Not checked", shown.unchecked)
    _section("Incomplete", shown.incomplete)
    standing = "verified" if shown.verified else "not verified"
    erased = count(len(shown.erased), "record")
    output.line(f"Receipt {shown.id} at {shown.at.brief}: erased {erased}, {standing}.")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
