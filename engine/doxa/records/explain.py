"""Why a record stands as it does, and where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product

from doxa.integrity.log import actor_name
from doxa.model.enums import RulingKind, StatementKind, Status
from doxa.model.errors import NotFoundError
from doxa.model.records import (
    Digest,
    Episode,
    Explanation,
    Fact,
    Procedure,
    Proof,
    Ruling,
    Statement,
)
from doxa.model.rows import DigestRow, EpisodeRow, ProcedureRow
from doxa.model.terms import one_line
from doxa.model.time import moment
from doxa.reasoning.check import why_opposed
from doxa.reasoning.doubts import is_doubt
from doxa.reasoning.listing import find_entailed
from doxa.reasoning.presenter import ENTAILED, Presenter
from doxa.reasoning.standing import Run, Standing
from doxa.records import digests, episodes, procedures, rulings
from doxa.records.lookup import text_row
from doxa.tenant.snapshot import Access, Snapshot

_RIVALRY = {
    Status.HELD: "it is outranked",
    Status.DISPUTED: "it ties with a rival",
    Status.SUPERSEDED: "a rival took its place",
}


def explain_in(places: Sequence[Access], id: str) -> Explanation:
    for access in places:
        with Snapshot(access) as snapshot:
            if (explanation := explain(snapshot, id)) is not None:
                return explanation
    raise NotFoundError(f"No record has the id {id!r:.60}")


def explain(snapshot: Snapshot, id: str) -> Explanation | None:
    presenter = snapshot.presenter()
    if (claim := snapshot.db.claims.claim(id)) is not None:
        run = presenter.runs.of(claim)
        if presenter.seen(run if run[0].id == id else [claim]):
            standing = presenter.runs.standing(run, presenter.world)
            fact = presenter.stated(run, standing)
            return _of_fact(snapshot, fact, _why_it_stands(presenter, fact, run, standing))
    if isinstance(row := text_row(snapshot, id), EpisodeRow):
        return _of_episode(snapshot, presenter, row)
    if row is not None:
        return _of_derived(snapshot, row)
    if id.startswith(ENTAILED) and (found := find_entailed(presenter.world, id)):
        then = Presenter(found[0])
        return _of_fact(snapshot, then.of_step(found[1]), then.proof(found[1]))
    return None


def _why_it_stands(presenter: Presenter, fact: Fact, run: Run, standing: Standing) -> Proof:
    statement, rival = f"{fact} is {fact.status}", standing.rival
    own = presenter.given(fact)
    if standing.clash is not None:
        return presenter.refutation(statement, standing.clash)
    if fact.status is Status.HELD and all(map(is_doubt, run)):
        return Proof(f"{statement}, as sleep only suspects it", premises=(own,))
    if fact.status is Status.HELD and not presenter.world.authority.counts(run[0]):
        floor = presenter.world.authority.trust.floor
        why = f"its source's authority of {fact.authority:g} is under the floor of {floor:g}"
        return Proof(f"{statement}, as {why}", premises=(own,))
    if rival is None or fact.status not in _RIVALRY:
        return own if fact.status is Status.CURRENT else Proof(statement, premises=(own,))
    statement = f"{statement}, as {_RIVALRY[fact.status]}"
    if not presenter.seen([rival]):
        return Proof(statement, premises=(own, Proof("The rival is withheld")))
    premises = [own, presenter.given(presenter.fact(rival))]
    finder, claim = presenter.world.finder, run[0]
    for (group, entry), (same, other) in product(
        finder.memberships(claim), finder.memberships(rival)
    ):
        if group is same and group.opposed(entry.side, other.side):
            triple = claim.subject, claim.relation, claim.value
            axiom, grounds = why_opposed(presenter, triple, group, entry.side, other)
            return Proof(statement, None, axiom, (*premises, *grounds))
    return Proof(statement, premises=tuple(premises))


def _of_fact(snapshot: Snapshot, fact: Fact, proof: Proof) -> Explanation:
    ruled = _rulings(snapshot, (claim.id for claim in fact.claims))
    cited = with_causes(snapshot, fact.evidence)
    claims = (
        f"{claim.id}: said by {claim.source} (authority {claim.authority:.3g}) at {claim.said_at}"
        + (f", extracted from {claim.quote!r}" if claim.quote else "")
        for claim in fact.claims
    )
    decisions = (
        f"{e.kind} of {e.claim} at {e.recorded_at}" + (f" by {e.actor}" if e.actor else "")
        for e in ruled
    )
    text = report(proof, Claims=claims, Rulings=decisions, Episodes=map(str, cited))
    return Explanation(fact, proof, fact.claims, cited, ruled, text)


def _of_episode(snapshot: Snapshot, presenter: Presenter, row: EpisodeRow) -> Explanation:
    episode, chain = episodes.present(row), with_causes(snapshot, [row.id])
    citing = snapshot.db.claims.citing([row.id])
    claims = tuple(map(presenter.claim, presenter.seen(citing)))
    proof = Proof(f"Observed at {episode.at} by {episode.source}: {episode.text!r}")
    causes = (str(each) for each in chain if each.id != row.id)
    supported = (f"{fact} ({fact.status})" for fact in presenter.facts(citing))
    text = report(proof, Causes=causes, Supports=supported)
    shown = {claim.id for claim in claims}
    statements = [
        Statement(
            row.text[start:end],
            start,
            end,
            StatementKind(kind) if kind else None,
            [id for id in ids if id in shown],
        )
        for _, start, end, kind, ids in sorted(snapshot.db.statements.all(seq=row.seq))
    ]
    return Explanation(episode, proof, claims, chain, (), text, statements)


def _of_derived(snapshot: Snapshot, row: ProcedureRow | DigestRow) -> Explanation:
    record: Procedure | Digest
    if isinstance(row, DigestRow):
        record, proof = digests.present(row), Proof(f"A digest made by sleep: {row.text!r}")
    else:
        record = procedures.present(snapshot, row)
        origin = "drawn by sleep from episodes by" if row.derived else "learned from"
        later = f", replaced by {record.superseded_by}" if record.superseded_by else ""
        proof = Proof(f"A {record.status} {row.kind} {origin} {row.source}{later}: {row.text!r}")
    cited = with_causes(snapshot, row.evidence)
    text = report(proof, Episodes=map(str, cited))
    return Explanation(record, proof, (), cited, _rulings(snapshot, [row.id]), text)


def _rulings(snapshot: Snapshot, ids: Iterable[str]) -> tuple[Ruling, ...]:
    rows = (row for id in ids for row in snapshot.db.claims.rulings(id))
    return tuple(
        Ruling(
            RulingKind(row.kind),
            row.claim,
            row.corrected_by,
            moment(row.recorded_at),
            actor_name(snapshot.db, row.actor),
        )
        for row in map(partial(rulings.as_seen, snapshot), rows)
    )


def with_causes(snapshot: Snapshot, wanted: Iterable[str]) -> tuple[Episode, ...]:
    """These episodes and all that led to them. A cause is on record before its effect."""
    found: dict[str, EpisodeRow] = {}
    while rows := episodes.by_id(snapshot, set(wanted) - found.keys()):
        found.update((row.id, row) for row in rows)
        wanted = [cause for row in rows for cause in row.caused_by]
    return tuple(map(episodes.present, sorted(found.values())))


def report(proof: Proof, **sections: Iterable[str]) -> str:
    lines = [str(proof)]
    for title, items in sections.items():
        if listed := [f"  - {one_line(item)}" for item in items]:
            lines += [f"{title}:", *listed]
    return "\n".join(lines)
