"""The names of entities that came with IRIs of their own, as those of an RDF file do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.records import Fact
from doxa.model.terms import Literal, Term, Triple, is_blank, name_key
from doxa.model.vocabulary import ENTITY, LABEL, SKOS
from doxa.ontology.naming import words_of
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.storage.tables import Tables

_SHOWN = (SKOS + "prefLabel", LABEL)
NAMING = (*_SHOWN, SKOS + "altLabel")
_MOST_NAMESAKES = 8
_MOST_LABELS = 200


class Labels:
    """Finds an entity by a label, or by the last part of its IRI."""

    def __init__(self) -> None:
        self._labelled: dict[str, dict[Term, None]] = {}
        self._spelt: dict[str, dict[Term, None]] = {}

    def extend(self, db: Tables, after: int) -> None:
        rows = db.claims.naming(NAMING, after)
        for subject, relation, lexical in rows:
            if relation in NAMING and lexical is not None:
                self._labelled.setdefault(name_key(lexical), {})[subject] = None
        for subject in dict.fromkeys(subject for subject, _, _ in rows):
            if not (subject.startswith(ENTITY) or is_blank(subject)):
                for spelling in (words_of(subject), subject):
                    self._spelt.setdefault(name_key(spelling), {})[subject] = None

    def entities(self, world: World, key: str) -> Iterator[Term]:
        """A label names an entity only while it is believed, and to those who may see it."""
        yield from list(self._spelt.get(key, ()))[:_MOST_NAMESAKES]
        for entity in list(self._labelled.get(key, ()))[:_MOST_NAMESAKES]:
            if any(name_key(label.lexical) == key for label in _labels(world, entity, NAMING)):
                yield entity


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
    return min(_labels(world, term, _SHOWN), key=_is_foreign, default=term)


def _is_foreign(label: Literal) -> bool:
    return label.datatype.startswith("@") and not label.datatype.startswith("@en")


def _labels(world: World, entity: Term, relations: Iterable[Term]) -> Iterator[Literal]:
    for relation in relations:
        for claim in world.ledger.claims(relation, entity, None, _MOST_LABELS):
            if isinstance(claim.value, Literal) and not claim.negated and world.shows(claim):
                yield claim.value
