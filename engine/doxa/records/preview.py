"""Which beliefs a ruling would change, found by making it in a write that is rolled back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from doxa.model.enums import Status
from doxa.model.errors import InputError
from doxa.model.records import Fact, Procedure
from doxa.model.reports import Change, Preview
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal
from doxa.model.time import DAWN, NEVER, Instant, Moment, instant_of
from doxa.ontology.rules import predicate_of
from doxa.reasoning.closure.tables import Entry
from doxa.reasoning.difference import neighbourhood
from doxa.reasoning.listing import is_worth_stating, on_record
from doxa.reasoning.presenter import Presenter
from doxa.records import rulings
from doxa.records.explain import explain, explain_in
from doxa.tenant.arguments import id_of
from doxa.tenant.beliefs import believed_triples, closure_at
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_RULINGS: dict[str, Callable[[Writer, object], Fact | Procedure]] = {
    "approve": rulings.approve,
    "retract": rulings.retract,
}
_UNBELIEVED = (Status.HELD, Status.DISPUTED, Status.RETRACTED)


def preview(access: Access, target: object, ruling: str) -> Preview:
    if ruling not in _RULINGS:
        raise InputError(f"ruling must be approve or retract, not {ruling!r:.60}")
    explained = explain_in([access], id_of(target))
    with Writer(access, "preview a ruling") as writer:
        writer.abandon()
        try:
            record, moved = _ruled(writer, lambda: _RULINGS[ruling](writer, target))
        except InputError as error:
            if not isinstance(explained.record, Fact | Procedure):
                raise
            return Preview(ruling, explained.record, [], str(error))
        with writer.before() as before:
            changes = _changes(before, writer, moved)
        futile = ruling == "approve" and record.status in _UNBELIEVED
        return Preview(ruling, record, changes, _why_not(writer, record) if futile else None)


def _ruled(
    writer: Writer, rule: Callable[[], Fact | Procedure]
) -> tuple[Fact | Procedure, set[Entry]]:
    """With the present facts that may have come or gone, where facts follow from others."""
    seen, now = writer.visibility(), writer.now
    if writer.setup.program.is_plain:
        return rule(), set()
    with closure_at(writer, now, seen) as view:
        watch, record = view.watch(), rule()
        if view.move(writer.views(seen).place(now)) and watch.facts is not None:
            return record, set(watch.facts)
    after = set(believed_triples(writer, now, seen))
    with writer.before() as before:
        differing = after.symmetric_difference(believed_triples(before, now, seen))
    return record, {(predicate_of(p, o, negated), (s, o)) for (s, p, o), negated in differing}


def _changes(before: Snapshot, writer: Writer, moved: set[Entry]) -> list[Change]:
    old, new = before.presenter(at=writer.now), writer.presenter()
    ruled = writer.db.claims.changed_since(writer.previous.revision, 2**31)
    claims = _near(old, new, ruled, moved)
    was = _by_id(old, filter(None, (before.db.claims.claim(each.id) for each in claims)))
    will = _by_id(new, claims)
    stated = [
        Change(one, other, _parting(one, other))
        for id in dict.fromkeys((*was, *will))
        for one, other in zip_longest(was.get(id, ()), will.get(id, ()))
        if _standing(one) != _standing(other)
    ]
    # A clash unseats a fact only from when the claim that brings it starts.
    own = {new.runs.of(claim)[0].id for claim in ruled}
    starts = [c.since for c in stated if (fact := c.before or c.after) and fact.id in own]
    first = None if None in starts else min(filter(None, starts), default=None)
    stated = [replace(c, since=max(filter(None, (c.since, first)), default=None)) for c in stated]
    return [*stated, *_entailed(old, new, moved, first)]


def _near(
    old: Presenter, new: Presenter, ruled: list[ClaimRow], moved: set[Entry]
) -> list[ClaimRow]:
    finder = new.world.finder
    found = [*ruled, *(c for key, pair in moved for c in finder.find(key.relation, *pair))]
    # A clash in the past moves no present fact.
    ends = {end for c in ruled for end in (c.subject, c.value) if not isinstance(end, Literal)}
    about = (c for end in sorted(ends) for c in finder.ledger.mentions(end))
    found += filter(finder.program.may_conflict, about) if finder.program.risky else ()
    every = (
        c for relation in sorted(finder.program.claimed) for c in finder.find(relation, None, None)
    )
    near = neighbourhood(old.world.finder, finder, found)
    return list(every) if near is None else near


def _by_id(presenter: Presenter, claims: Iterable[ClaimRow]) -> dict[str, list[Fact]]:
    found: dict[str, list[Fact]] = {}
    for run, standing in on_record(presenter, claims):
        found.setdefault(run[0].id, []).append(presenter.stated(run, standing))
    return found


def _standing(fact: Fact | None) -> object:
    return fact and (fact.status, _span(fact))


def _span(fact: Fact | None) -> tuple[tuple[Instant, Moment | None], ...]:
    """The two ends of the time in which it is believed, if there is any."""
    if fact is None or fact.status in _UNBELIEVED:
        return ()
    return tuple(
        (instant_of(edge) if edge else otherwise, edge)
        for edge, otherwise in ((fact.since, DAWN), (fact.until, NEVER))
    )


def _parting(one: Fact | None, other: Fact | None) -> Moment | None:
    edges = set(_span(one)) ^ set(_span(other))
    return min(edges, key=lambda edge: edge[0])[1] if edges else (one and one.since) or None


def _entailed(
    old: Presenter, new: Presenter, moved: set[Entry], first: Moment | None
) -> Iterator[Change]:
    for predicate, pair in sorted(moved, key=str):
        if new.world.program.is_named(predicate) and is_worth_stating(new.world, predicate, pair):
            steps = [each.world.prove(predicate, *pair) for each in (old, new)]
            was, will = (
                p.of_step(s) if s else None for p, s in zip((old, new), steps, strict=True)
            )
            if (was is None) != (will is None) and (fact := was or will) and fact.entailed:
                yield Change(was, will, max(filter(None, (fact.since, first)), default=None))


def _why_not(writer: Writer, record: Fact | Procedure) -> str:
    explained = explain(writer, record.id)
    return f"It would still be {record.status}. {explained.proof if explained else ''}".strip()
