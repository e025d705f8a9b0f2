"""The four ways to say what is to be forgotten, and the two ways to limit it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from doxa.erasure import reasons
from doxa.erasure.entity import EntityErasure
from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan
from doxa.integrity.log import ERASING_VERBS
from doxa.integrity.seals import tenant_seal
from doxa.integrity.verification import parsed
from doxa.model.errors import InputError, NotFoundError
from doxa.model.receipts import Receipt
from doxa.model.records import Admission, Claim
from doxa.model.terms import require_text
from doxa.reasoning.listing import find_entailed
from doxa.reasoning.presenter import ENTAILED, Presenter
from doxa.records.lookup import rows_of
from doxa.tenant.arguments import id_of, several
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Snapshot

Planner = Callable[[Snapshot, ErasurePlan], None]

_LONGEST_PHRASE = 10_000


def planner_for(id: object, entity: str | None, source: str | None, text: str | None) -> Planner:
    if sum(each is not None for each in (id, entity, source, text)) != 1:
        raise InputError("forget needs exactly one of id, entity, source and text")
    if id is not None:
        return partial(_by_id, id_of(id), isinstance(id, Claim | Admission))
    if entity is not None:
        name = _words(entity, "entity")
        return lambda snapshot, plan: EntityErasure(
            snapshot, plan, Resolver(snapshot).subject(entity), name
        ).add()
    if source is not None:
        author = _words(source, "source")
        return lambda snapshot, plan: plan.add_source(author)
    phrase = _words(text, "text")
    return lambda snapshot, plan: plan.add_phrase(phrase)


def limited(planner: Planner, keep: object, only: object) -> Planner:
    """A planner that spares the records in `keep`, and all that the preview `only` did not show."""
    kept = [
        (id_of(each, "keep"), isinstance(each, Claim | Admission)) for each in several(keep, "keep")
    ]
    preview = None if only is None else parsed(only)
    if preview is not None and not (isinstance(preview, Receipt) and preview.dry_run):
        raise InputError("only takes the receipt of a dry run, from forget(..., dry_run=True)")

    def plan_within_limits(snapshot: Snapshot, plan: ErasurePlan) -> None:
        for id, one_claim in kept:
            plan.kept.update(_ids_meant(snapshot, id, one_claim))
        if isinstance(preview, Receipt):
            if preview.tenant_seal != tenant_seal(
                snapshot.access.context.signer, snapshot.access.tenant
            ):
                raise InputError("only is a preview of another tenant")
            plan.bind_to(preview)
        planner(snapshot, plan)

    return plan_within_limits


def _ids_meant(snapshot: Snapshot, id: str, one_claim: bool) -> list[str]:
    """A mistyped id is refused, or what it was meant to spare would be erased."""
    if snapshot.db.working.exists(id=id):
        return [id]
    ids = [row.id for row in rows_of(snapshot, id)]
    return ids if id.startswith(ENTAILED) or (ids[0] == id and not one_claim) else [id]


def _words(given: object, field: str) -> str:
    text = require_text(given, field)
    if len(text) > _LONGEST_PHRASE:
        raise InputError(f"{field} is longer than {_LONGEST_PHRASE:,} characters")
    if not Phrases([text]):
        raise InputError(f"{field} must not be blank")
    return text


def _by_id(id: str, one_claim: bool, snapshot: Snapshot, plan: ErasurePlan) -> None:
    db = snapshot.db
    if (claim := snapshot.db.claims.claim(id)) is not None:
        run = Presenter(snapshot.world()).runs.of(claim)
        plan.add_facts(run if run[0].id == id and not one_claim else [claim], reasons.ASKED)
    elif rows := db.texts_among("id", [id]):
        plan.add_records(rows, reasons.ASKED)
    elif state := db.working.among("id", [id]):
        plan.add_working(state, reasons.ASKED)
    elif earlier := [e for e in db.log.among("verb", ERASING_VERBS) if id in e.ids]:
        # Asking again finishes whatever was left undone. An entry's first id is its receipt's.
        plan.repeats += (entry.ids[0] for entry in earlier)
    else:
        _refuse_if_entailed(snapshot, id)
        raise NotFoundError(
            f"No record has the id {id!r:.60}. To forget a name or a phrase, pass entity= or text=."
        )


def _refuse_if_entailed(snapshot: Snapshot, id: str) -> None:
    world = snapshot.world(visible=snapshot.visibility())
    if id.startswith(ENTAILED) and (found := find_entailed(world, id)):
        then, step = found
        premises = ", ".join(fact.id for fact in Presenter(then).premises(step))
        raise InputError(f"{id} is entailed, and so is not stored. Forget a premise: {premises}")
