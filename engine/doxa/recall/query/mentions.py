"""The entities that a query names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from doxa.model.terms import Term, name_key
from doxa.reasoning.world import World
from doxa.recall.index.labels import Labels
from doxa.recall.query.terms import Span
from doxa.tenant.snapshot import Snapshot

SELF = frozenset({"user", "the user", "i", "me"})
"""What agents call their user, when they do not use a name."""

CAPITALISED = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z]\w*")
"""A word that has its capital for some better reason than opening a sentence."""


class Mention(NamedTuple):
    entity: Term
    span: Span
    proper: bool
    """Whether it is only a name. A value such as "tea" is a word of the question as well."""


def find_mentions(
    snapshot: Snapshot, world: World, labels: Labels, query: str, spans: Sequence[Span]
) -> list[Mention]:
    named = {row.key: row for row in snapshot.db.names.among("key", {span.key for span in spans})}
    careless = not CAPITALISED.search(query)
    mentions = []
    for span in spans:
        proper = not query[span.start : span.end].islower() or not span.key.isalpha()
        if row := named.get(span.key):
            stored_proper = careless and not row.label.islower()
            mentions.append(Mention(row.iri, span, proper or stored_proper))
        mentions += (
            Mention(each, span, proper) for each in labels.entities(snapshot, world, span.key)
        )
    return mentions


def owner_keys(snapshot: Snapshot) -> frozenset[str]:
    return SELF | {name_key(snapshot.access.owner)}


def find_owners(snapshot: Snapshot, world: World, labels: Labels) -> list[Term]:
    """The entities that "I" may mean."""
    named = {row.iri for row in snapshot.db.names.among("key", owner_keys(snapshot))}
    return sorted(named.union(labels.entities(snapshot, world, name_key(snapshot.access.owner))))
