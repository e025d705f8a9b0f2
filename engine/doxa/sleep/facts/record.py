"""The facts that stand as each turn is read, before the turns ahead of it have been admitted."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from doxa.model.extraction import Held, Proposal
from doxa.model.terms import name_key
from doxa.reasoning.presenter import Presenter
from doxa.tenant.names import AmbiguousLabelError, Asker
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.visibility import Visibility

_MOST_CLAIMS = 1000


def stored_facts(snapshot: Snapshot, subject: str, seen: Visibility) -> list[Held]:
    """What a subject's latest claims say that is now believed."""
    try:
        entity, world = Asker(snapshot).entity(subject, "a subject"), snapshot.world(visible=seen)
    except AmbiguousLabelError:
        return []  # any proposal about it is refused for this reason
    claims = islice(snapshot.db.claims.about(entity, _MOST_CLAIMS), _MOST_CLAIMS)
    presenter = Presenter(world)
    found = (
        Held(subject, world.schema.traits(each.relation).name, presenter.words(each.value))
        for each in claims
        if seen(each) and not each.negated and world.believes(each)
    )
    return list(dict.fromkeys(found))


class Record:
    """What is stored, with what this sleep has proposed since.

    It only says what to look for: an ending is checked against the store when it is admitted.
    """

    def __init__(self, access: Access) -> None:
        self._access = access
        self._facts: dict[str, dict[tuple[str, str], Held]] = {}

    def of(self, subject: str) -> list[Held]:
        return list(self._about(subject).values())

    def note(self, proposals: Iterable[Proposal]) -> None:
        """Nothing is taken off, since the gate may yet refuse what would replace it."""
        for each in proposals:
            if not each.negated and each.until is None:
                fact = Held(each.subject, each.relation, str(each.value))
                self._about(each.subject)[each.relation, name_key(fact.value)] = fact

    def _about(self, subject: str) -> dict[tuple[str, str], Held]:
        if (key := name_key(subject)) not in self._facts:
            with Snapshot(self._access) as snapshot:
                stored = stored_facts(snapshot, subject, snapshot.visibility())
            self._facts[key] = {(each.relation, name_key(each.value)): each for each in stored}
        return self._facts[key]
