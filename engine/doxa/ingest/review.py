"""After a file's claims are in: the authors' shapes, then the contradictions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from doxa.ingest.intake import Intake
from doxa.model.literals import ILL_FORMED
from doxa.model.records import Proof
from doxa.model.reports import Conflict
from doxa.model.rows import ClaimRow
from doxa.model.time import DAWN, NEVER
from doxa.model.vocabulary import TYPE
from doxa.reasoning.check import undeclared, why_opposed
from doxa.reasoning.presenter import Presenter, parts_of
from doxa.reasoning.solver import support
from doxa.storage.claims import delete_claims
from doxa.tenant.author_shapes import (
    findings,
    judged_at,
    new_findings,
    refuses,
    targeted_shapes,
    violation,
)
from doxa.tenant.scan import slot_pages
from doxa.tenant.setup import Setup, program_for
from doxa.tenant.snapshot import Snapshot

# Looking at every claim in order beats looking up the new ones, once they are this share of all.
_SCAN_SHARE = 0.2


def enforce_shapes(intake: Intake, new_axioms: bool) -> None:
    """A file's statements come in any order, so shapes judge them together."""
    if not targeted_shapes(intake.writer.setup.schema):
        return
    while _reject_offenders(intake):
        pass
    writer = intake.writer
    for page in writer.ledger.pages(0 if new_axioms else writer.previous.last_seq):
        writer.forget_lookups()
        presenter = Presenter(writer.world(visible=writer.visible()))
        nodes = (term for claim in presenter.seen(page) for term in (claim.subject, claim.value))
        for finding in findings(presenter.world, nodes):
            intake.warn(str(violation(presenter, finding)))


def _reject_offenders(intake: Intake) -> bool:
    writer, offenders = intake.writer, {}
    for page in writer.ledger.pages(writer.previous.last_seq):
        page.sort(key=lambda claim: judged_at(claim, writer.now))
        for at, group in groupby(page, lambda claim: judged_at(claim, writer.now)):
            writer.forget_lookups()
            before, after = writer.world(at, revision=writer.previous.revision), writer.world(at)
            for finding in filter(refuses, new_findings(before, after, list(group))):
                own = [
                    c
                    for c in writer.ledger.mentions(finding.focus)
                    if c.revision == writer.head.revision
                ]
                on_path = [
                    c for c in own if c.subject == finding.focus and c.relation == finding.path
                ]
                exact = [c for c in on_path if c.value == finding.value]
                for claim in exact or on_path or [c for c in own if c.relation == TYPE] or own:
                    sentence = Presenter(after).sentence(claim[2:5], claim.negated)
                    offenders[claim] = f"{sentence}: {violation(Presenter(after), finding)}"
    for claim, reason in offenders.items():
        intake.reject(reason, claim.line)
    delete_claims(writer.db, list(offenders))
    writer.forget_lookups()
    intake.count(stored=-len(offenders))
    return bool(offenders)


def find_conflicts(intake: Intake, old: Setup) -> None:
    """Reports the contradictions that the file's claims or axioms brought."""
    writer, reported = intake.writer, set()
    new_axioms = writer.setup.schema is not old.schema
    for page in _suspects(intake, new_axioms):
        presenter = Presenter(writer.world(visible=writer.visible()))
        for claim in page:
            for parties, proof in _conflicts(presenter, claim):
                key = frozenset(party.seq for party in parties)
                fresh = [party for party in parties if party.revision == writer.head.revision]
                if key in reported or not (fresh or (new_axioms and _is_new(writer, old, claim))):
                    continue
                reported.add(key)
                line = max((party.line for party in fresh if party.line), default=None)
                conflict = Conflict(intake.place(line), str(proof), line, *parts_of(proof))
                intake.report.conflicts.append(conflict)
    intake.report.conflicts.sort(key=lambda conflict: conflict.line or 0)


def _suspects(intake: Intake, new_axioms: bool) -> Iterator[list[ClaimRow]]:
    writer = intake.writer
    may_conflict = writer.setup.program.may_conflict
    if new_axioms or intake.report.stored > _SCAN_SHARE * writer.head.last_seq:
        yield from (list(filter(may_conflict, others)) for _, others in slot_pages(writer))
        return
    for page in writer.ledger.pages(writer.previous.last_seq):
        writer.forget_lookups()
        docket = writer.world().docket
        claims = {claim.seq: claim for claim in page if may_conflict(claim)}
        contests = {contest for claim in claims.values() for contest, _ in docket.seats(claim)}
        rivals = {entry.seq: entry.claim for contest in contests for entry in contest.entries}
        yield list((claims | rivals).values())


def _is_new(writer: Snapshot, old: Setup, claim: ClaimRow) -> bool:
    current = writer.setup
    writer.setup = Setup(program_for(old.schema, current.program.signature), old.trust, old.epoch)
    try:
        presenter = Presenter(writer.world(revision=writer.head.revision - 1))
    finally:
        writer.setup = current
    return not any(_conflicts(presenter, claim))


def _conflicts(presenter: Presenter, claim: ClaimRow) -> Iterator[tuple[list[ClaimRow], Proof]]:
    world = presenter.world
    timeline, triple = world.timeline, claim[2:5]
    if not presenter.seen([claim]):
        return
    for rival, tied in timeline.defeats(claim):
        if presenter.seen([rival]):
            yield [claim, rival], _rivalry(presenter, claim, rival, tied)
        break
    for span in timeline.spans(claim) if world.program.risky else ():
        at = max(span.start, min(world.at, span.end - 1))
        for instant in dict.fromkeys((at, at if span.start in (DAWN, NEVER) else span.start)):
            then = world.at_instant(instant)
            if clash := then.any_clash(claim):
                statement = f"It cannot be that {presenter.sentence(triple, claim.negated)}"
                yield support(clash.premises), Presenter(then).refutation(statement, clash)
                return


def _rivalry(presenter: Presenter, claim: ClaimRow, rival: ClaimRow, tied: bool) -> Proof:
    docket = presenter.world.docket
    theirs = dict(docket.seats(rival))
    contest, entry = next(
        (contest, entry)
        for contest, entry in docket.seats(claim)
        if contest in theirs and contest.opposed(entry.side, theirs[contest].side)
    )
    axiom, grounds = why_opposed(presenter, claim[2:5], contest, entry.side, theirs[contest])
    both = (presenter.given(presenter.fact(each)) for each in (claim, rival))
    result = "neither is believed" if tied else "the second wins"
    return Proof(f"These cannot hold at once, and {result}", None, axiom, (*both, *grounds))


def note_ill_formed(intake: Intake, claim: ClaimRow) -> None:
    if claim.value.startswith(ILL_FORMED):
        presenter = Presenter(intake.writer.world())
        datatype = presenter.words(getattr(claim.value, "datatype", ""))
        reason = f"{presenter.sentence(claim[2:5])}: the value is not a valid {datatype}"
        intake.report.conflicts.append(Conflict(intake.place(None), reason))


def note_undeclared(intake: Intake, old: Setup) -> None:
    writer = intake.writer
    presenter = Presenter(writer.world())
    for relation in sorted(writer.setup.program.claimed - old.program.claimed - {TYPE}):
        if not writer.setup.schema.traits(relation).declared:
            intake.warn(f"{undeclared(presenter, relation)}, so it is taken as many-valued")
