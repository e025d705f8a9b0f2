"""The four ways to say what is to be forgotten."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from doxa.lifecycle.erasure_plan import ErasurePlan
from doxa.model.errors import InputError, NotFoundError
from doxa.model.records import Claim
from doxa.model.terms import require_text
from doxa.reasoning.listing import find_entailed
from doxa.reasoning.presenter import ENTAILED, Presenter
from doxa.storage.tables import LOG, TEXT_TABLES
from doxa.tenant.filing import id_of
from doxa.tenant.resolver import Resolver
from doxa.tenant.snapshot import Snapshot

Planner = Callable[[Snapshot, ErasurePlan], None]

_ERASURES = ("forget", "expire")
_LONGEST_PHRASE = 10_000


def planner_for(id: object, entity: str | None, source: str | None, text: str | None) -> Planner:
    if sum(each is not None for each in (id, entity, source, text)) != 1:
        raise InputError("forget needs exactly one of id, entity, source and text")
    if id is not None:
        return partial(_by_id, id_of(id), isinstance(id, Claim))
    if entity is not None:
        name = _words(entity, "entity")
        return lambda snapshot, plan: plan.add_entity(Resolver(snapshot).subject(entity), name)
    if source is not None:
        return lambda snapshot, plan: plan.add_source(require_text(source, "source"))
    phrase = _words(text, "text")
    return lambda snapshot, plan: plan.add_phrases([phrase])


def _words(given: object, field: str) -> str:
    text = require_text(given, field)
    if not text.strip() or len(text) > _LONGEST_PHRASE:
        raise InputError(
            f"{field} must not be blank, and has at most {_LONGEST_PHRASE:,} characters"
        )
    return text


def _by_id(id: str, one_claim: bool, snapshot: Snapshot, plan: ErasurePlan) -> None:
    db = snapshot.db
    if (claim := snapshot.ledger.claim(id)) is not None:
        run = Presenter(snapshot.world()).runs.of(claim)
        plan.add_facts(run if run[0].id == id and not one_claim else [claim])
    elif rows := [row for table in TEXT_TABLES for row in table.among(db, "id", [id])]:
        plan.add_records(rows)
    elif id.startswith(ENTAILED) and (
        found := find_entailed(snapshot.world(visible=snapshot.visible()), id)
    ):
        premises = ", ".join(fact.id for fact in Presenter(found[0]).premises(found[1]))
        raise InputError(f"{id} is entailed, and so is not stored. Forget a premise: {premises}")
    # Asking again for what is already erased finishes whatever was left undone.
    elif not any(id in entry.ids for entry in LOG.among(db, "verb", _ERASURES)):
        raise NotFoundError(f"No record has the id {id!r:.60}")
