"""The four ways to say what is to be forgotten."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from doxa.erasure.phrases import Phrases
from doxa.erasure.plan import ErasurePlan
from doxa.integrity.log import ERASING_VERBS
from doxa.model.errors import InputError, NotFoundError
from doxa.model.records import Admission, Claim
from doxa.model.terms import require_text
from doxa.reasoning.listing import find_entailed
from doxa.reasoning.presenter import ENTAILED, Presenter
from doxa.tenant.arguments import id_of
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
        return lambda snapshot, plan: plan.add_entity(Resolver(snapshot).subject(entity), name)
    if source is not None:
        author = _words(source, "source")
        return lambda snapshot, plan: plan.add_source(author)
    phrase = _words(text, "text")
    return lambda snapshot, plan: plan.add_phrase(phrase)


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
        plan.add_facts(run if run[0].id == id and not one_claim else [claim])
    elif rows := db.texts_among("id", [id]):
        plan.add_records(rows)
    elif state := db.working.among("id", [id]):
        plan.working += state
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
