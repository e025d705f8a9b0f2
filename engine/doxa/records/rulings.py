"""Review: what is waiting, and the decisions that settle it."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.enums import RulingKind, Status
from doxa.model.errors import InputError, NotFoundError
from doxa.model.forms import RATING
from doxa.model.records import Admission, Claim, Fact, Procedure
from doxa.model.rows import ClaimRow, RulingRow, TrustRow
from doxa.ontology.record_shapes import require_shape
from doxa.reasoning.listing import awaits_review, find_entailed, on_record
from doxa.reasoning.presenter import ENTAILED, Presenter
from doxa.records import episodes
from doxa.records.procedures import find_procedure, rule_on
from doxa.tenant.arguments import id_of
from doxa.tenant.scan import unsettled_pages
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer


def pending(snapshot: Snapshot, scope: str | None) -> Iterator[Fact]:
    found: dict[int, Fact] = {}
    for page in unsettled_pages(snapshot):
        presenter = Presenter(world := snapshot.world(visible=snapshot.visibility(scope)))
        doubtful = (
            claim
            for claim in page
            if world.program.may_conflict(claim) or not world.authority.credible(claim)
        )
        for run, standing in on_record(presenter, doubtful):
            if run[0].seq not in found and awaits_review(run, standing, world):
                found[run[0].seq] = presenter.stated(run, standing)
    return (found[seq] for seq in sorted(found))


def retract(writer: Writer, target: object) -> Fact | Procedure:
    if procedure := find_procedure(writer, id_of(target)):
        return rule_on(writer, procedure, RulingKind.RETRACTION)
    claims = _chosen(writer, target, "retracted")
    authority = writer.world().authority
    # A corrected claim is retracted only while its correction stands.
    final = [
        c for c in claims if all(r.kind != RulingKind.RETRACTION for r in authority.rulings(c))
    ]
    if final:
        writer.rule(RulingKind.RETRACTION, final)
    return _as_it_stands(writer, claims[0])


def approve(writer: Writer, target: object) -> Fact | Procedure:
    if procedure := find_procedure(writer, id_of(target)):
        return rule_on(writer, procedure, RulingKind.APPROVAL)
    claims = _chosen(writer, target, "approved")
    if _as_it_stands(writer, claims[0]).status is Status.RETRACTED:
        raise InputError(
            f"{claims[0].id} was retracted, so it cannot be approved. Remember it anew."
        )
    writer.rule(RulingKind.APPROVAL, claims)
    return _as_it_stands(writer, claims[0])


def as_seen(snapshot: Snapshot, ruling: RulingRow) -> RulingRow:
    """A ruling, less the id of a correction that is above the clearance."""
    maker = snapshot.db.claims.claim(ruling.corrected_by) if ruling.corrected_by else None
    return ruling._replace(corrected_by=None) if maker and not snapshot.sees(maker) else ruling


def rate(writer: Writer, source: str, authority: float) -> None:
    row = TrustRow(source, authority, writer.head.revision)
    require_shape(RATING, row)
    with writer.changing_setup() as db:
        db.ratings.insert([row])


def _chosen(writer: Writer, target: object, verb: str) -> list[ClaimRow]:
    """A fact's claims, or just one for a `Claim`, an `Admission` or the id of a later claim."""
    id, world = id_of(target), writer.world(visible=writer.visibility())
    presenter, claim = Presenter(world), writer.db.claims.claim(id)
    if claim is not None:
        run = presenter.runs.of(claim)
        whole = run[0].id == id and not isinstance(target, Claim | Admission)
        if seen := presenter.seen(run if whole else [claim]):
            return seen
    if id.startswith(ENTAILED) and (found := find_entailed(world, id)):
        presenter, step = Presenter(found[0]), found[1]
        premises = [f"{fact.id} ({fact.text})" for fact in presenter.premises(step)]
        raise InputError(
            f"{presenter.sentence(step.triple)} is entailed, so it cannot be {verb} itself. "
            f"It follows from {'; '.join(premises) or 'the ontology alone'}."
        )
    if episodes.by_id(writer, [id]):
        raise NotFoundError(
            f"No fact or claim has the id {id!r}. It is an episode, which cannot be {verb}: "
            "explain() lists the facts that cite it, and forget() erases it."
        )
    raise NotFoundError(f"No fact or claim has the id {id!r:.60}")


def _as_it_stands(writer: Writer, claim: ClaimRow) -> Fact:
    (fresh,) = writer.db.claims.all(seq=claim.seq)
    return writer.presenter().fact(fresh)
