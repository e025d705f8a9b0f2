"""Finds entities by their labels, in any language and any case."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.terms import Literal, Term, name_key
from doxa.model.vocabulary import NAMING
from doxa.reasoning.world import World
from doxa.storage.claims import Claims

_MOST_LABELS = 1000


class LabelIndex:
    """It may hold too much, as after a rollback, since each find is checked against the beliefs."""

    def __init__(self) -> None:
        self._entities: dict[str, dict[Term, None]] = {}
        self.through = 0
        """It has every committed label up to this `seq`."""

    def extend(self, claims: Claims, after: int) -> None:
        for subject, lexical in claims.texts(NAMING, after):
            self._entities.setdefault(name_key(lexical), {})[subject] = None

    def has(self, key: str) -> bool:
        return key in self._entities

    def entities(self, world: World, key: str) -> Iterator[Term]:
        """A label names an entity only while it is believed, and to those who may see it."""
        for entity in list(self._entities.get(key, ())):
            if any(name_key(label.lexical) == key for label in labels_of(world, entity, NAMING)):
                yield entity


def labels_of(world: World, entity: Term, relations: Iterable[Term]) -> Iterator[Literal]:
    for relation in relations:
        for claim in world.ledger.claims(relation, entity, None, _MOST_LABELS):
            if isinstance(claim.value, Literal) and not claim.negated and world.shows(claim):
                yield claim.value
