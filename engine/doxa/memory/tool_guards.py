"""What a model may not do through its tools, beyond what its source's authority settles."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.enums import DEFAULT_LEVEL, Sensitivity, choose, levels_up_to, strictest
from doxa.model.errors import InputError
from doxa.model.terms import Term
from doxa.model.vocabulary import DOXA, OWL, RDF, RDFS, SH, SKOS, TYPE
from doxa.records.episodes import by_id
from doxa.records.remember import makes_alias
from doxa.tenant.arguments import ids
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Access, Snapshot

_RESERVED = (RDF, RDFS, OWL, SKOS, SH, DOXA)
_ASK_THE_USER = "Only the user can state that. Choose another relation, or record it with observe."


def require_plain_relation(access: Access, relation: object, value: object) -> None:
    """An alias has no rival to lose to, yet it changes what the user's own claims say."""
    with Snapshot(access) as snapshot:
        resolver = Resolver(snapshot)
        predicate = resolver.relation(relation)
        if makes_alias(snapshot.setup.schema, predicate):
            raise InputError(f"{relation!r:.80} can make two entities one. {_ASK_THE_USER}")
        term = resolver.cls(value) if predicate == TYPE else predicate
        if term.startswith(_RESERVED):
            raise InputError(f"{term} is about names or the ontology. {_ASK_THE_USER}")


def raised(asked: object, usual: Sensitivity = DEFAULT_LEVEL) -> Sensitivity | None:
    """The level asked for if it is above the usual one, and otherwise None, for the usual one."""
    level = usual if asked is None else choose(Sensitivity, asked, "sensitivity")
    return None if level in levels_up_to(usual) else level


def sensitivity_for(
    access: Access, statement: tuple[object, object, object], evidence: object, asked: object
) -> Sensitivity | None:
    """A claim is kept as closely as its relation, its evidence, and what it repeats or replaces."""
    with Snapshot(access) as snapshot:
        subject, relation, value = Resolver(snapshot).triple(*statement)
        usual = snapshot.setup.schema.traits(relation).sensitivity
        marked = [
            *_levels_on_record(snapshot, subject, relation, value),
            *(row.sensitivity for row in by_id(snapshot, ids(evidence, "evidence"))),
            asked,
        ]
    levels = [level for each in marked if (level := raised(each, usual))]
    return strictest(levels)


def _levels_on_record(
    snapshot: Snapshot, subject: Term, relation: Term, value: Term
) -> Iterator[str | None]:
    """Only claims that the model can see count, or the level would tell it of the others."""
    one_value = snapshot.setup.schema.traits(relation).functional
    visible = snapshot.visibility()
    for name in snapshot.world().identity.aliases(subject):
        for claim in snapshot.db.claims.claims(relation, name, None if one_value else value):
            if visible(claim):
                yield claim.sensitivity
