"""The names of entities that came with IRIs of their own, as those of an RDF file do."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse, islice

from doxa.model.records import Fact
from doxa.model.terms import Literal, Term, Triple, is_blank, name_key
from doxa.model.vocabulary import ENTITY, NAMING
from doxa.ontology.naming import words_of
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.storage.tables import Tables
from doxa.tenant.labels import labels_of
from doxa.tenant.snapshot import Snapshot

_SHOWN = NAMING[:2]
_MOST_NAMESAKES = 8


class Labels:
    """Finds an entity by a label, or by the last part of its IRI."""

    def __init__(self) -> None:
        self._spelt: dict[str, dict[Term, None]] = {}

    def extend(self, db: Tables, after: int) -> None:
        for subject in filterfalse(is_blank, dict.fromkeys(db.claims.subjects_with_iris(after))):
            for spelling in (words_of(subject), subject):
                self._spelt.setdefault(name_key(spelling), {})[subject] = None

    def entities(self, snapshot: Snapshot, world: World, key: str) -> Iterator[Term]:
        yield from list(self._spelt.get(key, ()))[:_MOST_NAMESAKES]
        yield from islice(snapshot.labelled(key, world), _MOST_NAMESAKES)


def sentence(presenter: Presenter, fact: Fact, triple: Triple) -> str:
    """A fact's text, with labels in place of IRIs."""
    subject, relation, value = triple
    if relation in NAMING:
        return fact.text
    world = presenter.world
    shown = labelled(world, subject), relation, labelled(world, value)
    return fact.text if shown == triple else presenter.sentence(shown, fact.negated)


def labelled(world: World, term: Term) -> Term:
    if isinstance(term, Literal) or term.startswith(ENTITY):
        return term
    return min(labels_of(world, term, _SHOWN), key=_is_foreign, default=term)


def _is_foreign(label: Literal) -> bool:
    return label.datatype.startswith("@") and not label.datatype.startswith("@en")
