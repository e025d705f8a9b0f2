"""After a file's claims are in: the authors' shapes, then the contradictions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from doxa.ingest.intake import Intake
from doxa.model.errors import TooLargeError
from doxa.model.records import Fact, Proof
from doxa.model.reports import Conflict
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term
from doxa.model.time import DAWN, NEVER, moment
from doxa.model.vocabulary import ENTITY, TYPE
from doxa.ontology.shape_reach import relations_read
from doxa.reasoning.check import undeclared, why_opposed
from doxa.reasoning.inference.solver import support
from doxa.reasoning.listing import believed
from doxa.reasoning.presenter import Presenter, parts_of
from doxa.reasoning.world import World
from doxa.records.author_shapes import (
    as_told,
    findings,
    judged_at,
    new_findings,
    refuses,
    targeted_shapes,
    violation,
    with_upstream,
)
from doxa.tenant.scan import split_pages
from doxa.tenant.setup import Setup, program_for
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

if TYPE_CHECKING:
    from doxa.ontology.shacl import Finding

# Looking at every claim in order beats looking up the new ones, once they are this share of all.
_SCAN_SHARE = 0.2


def enforce_shapes(intake: Intake, new_axioms: bool) -> None:
    """A file's statements come in any order, so shapes judge them together."""
    if not targeted_shapes(intake.writer.setup.schema):
        return
    while _reject_offenders(intake):
        pass
    writer = intake.writer
    if new_axioms:
        # A shape may name nodes of which no claim speaks.
        presenter, shapes = writer.presenter(), targeted_shapes(writer.setup.schema)
        for finding in findings(presenter.world, sorted(n for each in shapes for n in each.nodes)):
            intake.warn(str(violation(presenter, finding)))
    for page in writer.claim_pages(0 if new_axioms else writer.previous.last_seq):
        presenter = writer.presenter()
        nodes = (term for claim in presenter.seen(page) for term in (claim.subject, claim.value))
        for finding in findings(presenter.world, nodes):
            intake.warn(str(violation(presenter, finding)))
        if intake.has_enough_warnings:
            break


def _reject_offenders(intake: Intake) -> bool:
    writer, offenders = intake.writer, {}
    for page in writer.claim_pages(writer.previous.last_seq):
        page.sort(key=lambda claim: judged_at(claim, writer.now))
        for at, group in groupby(page, lambda claim: judged_at(claim, writer.now)):
            before, after = writer.world(at, revision=writer.previous.revision), writer.world(at)
            claims = list(group)
            refused = new_findings(before, after, claims, refuses)
            for finding, told in zip(refused, as_told(writer, at, refused), strict=True):
                for claim in _to_blame(writer, after, finding, claims):
                    sentence = Presenter(after).sentence(claim[2:5], claim.negated)
                    offenders[claim] = f"{sentence}: {told}"
    for claim, reason in offenders.items():
        intake.reject(reason, claim.line)
    if offenders:
        _take_back(writer, list(offenders))
        intake.count(stored=-len(offenders))
    return bool(offenders)


def _to_blame(
    writer: Writer, world: World, finding: Finding, judged: list[ClaimRow]
) -> list[ClaimRow]:
    """The fewest of the file's claims that account for a finding, as far as it tells."""

    def own(term: Term | None) -> list[ClaimRow]:
        mentions = writer.db.claims.mentions(term) if term else ()
        return [c for c in mentions if c.revision == writer.head.revision and not c.negated]

    of_focus = own(finding.focus)
    on_path = [c for c in of_focus if c.subject == finding.focus and c.relation == finding.path]
    exact = [c for c in on_path if c.value == finding.value]
    at_once = [c for c in on_path if judged_at(c, world.at) == world.at]
    entailed = believed(world, finding.focus, finding.path, finding.value, negated=False)
    premises = [c for c in support(entailed) if finding.path and c.revision == writer.head.revision]
    types = [c for c in of_focus if c.relation == TYPE]
    # A query names no path. Of what it reads, a number or a date is likelier at fault than a link.
    names = relations_read(world.schema, finding.shape) if finding.rule == "sh:sparql" else ()
    read = [c for c in of_focus if c.relation in names and c.relation != TYPE]
    own_values = [c for c in read if c.subject == finding.focus and isinstance(c.value, Literal)]
    read = [c for c in read if c.value == finding.value] or own_values or read
    return (
        exact or at_once or premises or read or types or of_focus or _near(world, finding, judged)
    )


def _near(world: World, finding: Finding, judged: list[ClaimRow]) -> list[ClaimRow]:
    """For a fault at the far end of a path from an entity that the file does not mention."""
    if ending := [claim for claim in judged if claim.value == finding.value]:
        return ending
    return [c for c in judged if finding.focus in with_upstream(world, [c.subject, c.value])]


def _take_back(writer: Writer, claims: list[ClaimRow]) -> None:
    """Leaves nothing of them, not even the names that only they brought."""
    writer.delete(claims)
    for term in {term for claim in claims for term in claim[2:5:2] if term.startswith(ENTITY)}:
        if not any(writer.db.claims.mentions(term)):
            writer.db.names.delete(iri=term)
    writer.drop_unused_signature()


def find_conflicts(intake: Intake, old: Setup) -> None:
    """Reports the contradictions that the file's claims or axioms brought."""
    writer, reported = intake.writer, set()
    new_axioms = writer.setup.schema is not old.schema
    for page in _suspects(intake, new_axioms):
        presenter = writer.presenter()
        for claim in page:
            for parties, proof in _conflicts(presenter, claim):
                key = frozenset(party.seq for party in parties)
                fresh = [party for party in parties if party.revision == writer.head.revision]
                if key in reported or not (fresh or (new_axioms and _is_new(writer, old, claim))):
                    continue
                reported.add(key)
                line = max((party.line for party in fresh if party.line), default=None)
                conflict = Conflict(intake.place(line), str(proof), line, *parts_of(proof))
                intake.conflicts.append(conflict)


def _suspects(intake: Intake, new_axioms: bool) -> Iterator[list[ClaimRow]]:
    writer = intake.writer
    may_conflict = writer.setup.program.may_conflict
    if new_axioms or intake.totals.stored > _SCAN_SHARE * writer.head.last_seq:
        risky_relations = {predicate.relation for predicate in writer.setup.program.risky}
        _close_if_mostly(writer, risky_relations)
        for lone, others in split_pages(writer, risky_relations):
            world = writer.presenter().world
            # Nothing more is to be asked of a claim that has just begun, if it clashes with none.
            risky = (c for c in lone if c.start != writer.now or c.until or world.any_clash(c))
            yield list(filter(may_conflict, (*others, *(risky if world.program.risky else ()))))
        return
    for page in writer.claim_pages(writer.previous.last_seq):
        finder = writer.world().finder
        claims = {claim.seq: claim for claim in page if may_conflict(claim)}
        groups = {group for claim in claims.values() for group, _ in finder.memberships(claim)}
        rivals = {entry.seq: entry.claim for group in groups for entry in group.entries}
        yield list((claims | rivals).values())


def _close_if_mostly(writer: Writer, relations: set[Term]) -> None:
    """Searching from each of many claims would end in building the closure anyway."""
    counts = writer.db.claims.counts() if relations else []
    if sum(n for each, _, n in counts if each in relations) > _SCAN_SHARE * writer.head.last_seq:
        with suppress(TooLargeError):  # then they are searched from after all
            writer.views(writer.visibility()).required(writer.now)


def _is_new(writer: Snapshot, old: Setup, claim: ClaimRow) -> bool:
    then = replace(old, program=program_for(old.schema, writer.setup.program.signature))
    presenter = Presenter(writer.world(revision=writer.head.revision - 1, setup=then))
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


def _as_said(presenter: Presenter, claim: ClaimRow) -> Fact:
    """With the claim's own dates, which overlap where the fact's have been trimmed."""
    fact, said = presenter.fact(claim), presenter.claim(claim)
    return replace(fact, since=said.since or fact.since, until=said.until, claims=[said])


def _rivalry(presenter: Presenter, claim: ClaimRow, rival: ClaimRow, tied: bool) -> Proof:
    finder = presenter.world.finder
    group, entry, theirs = next(
        (group, entry, other)
        for group, entry in finder.memberships(claim)
        for other in group.entries
        if other.seq == rival.seq and group.opposed(entry.side, other.side)
    )
    axiom, grounds = why_opposed(presenter, claim[2:5], group, entry.side, theirs)
    both = (presenter.given(_as_said(presenter, each)) for each in (claim, rival))
    result = "neither is believed" if tied else "the second wins"
    start = max(entry.start, theirs.start)
    dated = max((claim, rival), key=lambda each: each.start).since_precision
    when = f" from {moment(start, dated)}" if dated and start != DAWN else ""
    statement = f"These are said to hold at once{when}, which they cannot, so {result}"
    return Proof(statement, None, axiom, (*both, *grounds))


def note_undeclared(intake: Intake, old: Setup) -> None:
    writer = intake.writer
    presenter = Presenter(writer.world())
    for relation in sorted(writer.setup.program.claimed - old.program.claimed - {TYPE}):
        if not writer.setup.schema.traits(relation).declared:
            intake.warn(f"{undeclared(presenter, relation)}, so it is taken as many-valued")
