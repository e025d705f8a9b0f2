"""Finds entities by part of a name, or by class."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import NAMING, TYPE
from doxa.ontology.naming import words_of
from doxa.ontology.rules import Predicate
from doxa.reasoning.world import World
from doxa.tenant.names import Asker
from doxa.tenant.snapshot import Snapshot
from doxa.text.words import words

_MANY = 2000


def find_entities(
    snapshot: Snapshot, search: str, cls: object, scope: str | None, limit: int
) -> Iterator[str]:
    presenter, seen = snapshot.presenter(scope), snapshot.visibility(scope)
    world, wanted, members = presenter.world, _plain(search), None
    typing: Predicate | None = None
    if cls is not None:
        typing = Predicate(TYPE, Asker(snapshot).cls(cls))
        # Of a large class, a page is found sooner by trying one entity after another.
        if len(world.ledger.claims(TYPE, None, typing.cls, _MANY)) < _MANY:
            members, typing = {member for member, _ in world.pairs(typing, None, None)}, None
    matches = []
    longest = max(wanted.split(), key=len, default="")
    for entity, name, claim in _names(snapshot, with_labels=bool(wanted)):
        if name.isascii() and longest not in name.lower():
            continue  # the quick way out for nearly every name
        if (members is None or entity in members) and wanted in (plain := _plain(name)):
            closeness = plain != wanted, not plain.startswith(wanted), f" {wanted}" not in plain
            matches.append((closeness, plain, entity, claim))
    matches.sort(key=lambda match: match[:3])
    given = set[Term]()

    def known() -> Iterator[Term]:
        for _, _, entity, claim in matches:
            if typing and not world.pairs(typing, entity, None):
                continue
            is_seen = members is not None or snapshot.knows(entity, seen)
            if entity not in given and is_seen and (claim is None or world.shows(claim)):
                given.add(entity)
                yield entity

    # A search of marks alone has no words, and so names nothing.
    return map(presenter.entity, islice(known(), limit if wanted or not search.strip() else 0))


def find_classes(snapshot: Snapshot) -> list[str]:
    world = snapshot.presenter().world
    typings = (each for each in world.program.named if each.cls and not each.negated)
    used = (each for each in typings if _has_a_member(world, each))
    return sorted(world.schema.naming.short(str(each.cls)) for each in used)


def _has_a_member(world: World, typing: Predicate) -> bool:
    stated = world.ledger.claims(TYPE, None, typing.cls, 10)
    return any(not c.negated and world.shows(c) for c in stated) or bool(
        world.pairs(typing, None, None)
    )


def _names(snapshot: Snapshot, with_labels: bool) -> Iterator[tuple[Term, str, ClaimRow | None]]:
    """Each entity with a name of it, and the claim that gives that name, if one does."""
    db, program = snapshot.db, snapshot.setup.program
    yield from ((row.iri, row.label, None) for row in db.names.stream())
    classes = {usage.cls for usage in program.signature}
    for term in db.claims.terms(with_names=False):
        if not (is_blank(term) or term in classes):
            yield term, words_of(term), None
    for page in db.claims.pages_of(program.claimed.intersection(NAMING * with_labels), 0):
        labels = (claim for claim in page if not claim.negated)
        yield from ((c.subject, c.value.lexical, c) for c in labels if isinstance(c.value, Literal))


def _plain(text: str) -> str:
    return " ".join(words(text))
