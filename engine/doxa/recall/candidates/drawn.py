"""Weighs the facts that were drawn from chat by the turns that they came from.

Asked to suggest a film, every taste fits the relation. Those that were said of films fit the rest.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from doxa.model.rows import ClaimRow
from doxa.model.vocabulary import DOXA
from doxa.recall.candidates.walk import Hop, key_of
from doxa.recall.search import Candidate, Search
from doxa.text.words import terms

# At this similarity, nothing of the query is left unexplained.
_FITS_THE_REST = 0.6


def weigh_against_the_rest(
    search: Search, found: Mapping[Hashable, Candidate], hops: Sequence[Hop]
) -> None:
    """A relation with one value needs no such help, unless it came up only as a constraint."""
    traits, topic = search.snapshot.setup.schema.traits, search.unnamed_topic
    graph = search.snapshot.setup.schema.graph
    drawn = {
        key: fact
        for key, each in found.items()
        if isinstance(fact := each.fact, ClaimRow) and fact.quote and fact.evidence and topic
        if each.constraint or not traits(fact.relation).functional
    }
    if not drawn:
        return
    explained: defaultdict[Hashable, set[str]] = defaultdict(set)
    for hop in hops:
        for key in (*hop.start.route, key_of(hop.fact)):
            explained[key].update(hop.explained)
    in_turn = _similarities(search, [claim.evidence[0] for claim in drawn.values()])
    for key, claim in drawn.items():
        features, said = found[key].features, explained[key].union(terms(claim.quote or ""))
        similarity = max(features.get("similarity", 0.0), in_turn.get(claim.evidence[0], 0.0))
        left = 1 - search.keywords.share_of(topic, said)
        features["similarity"] = similarity
        if search.question.asks_for_help and graph.flag(claim.relation, DOXA + "implied"):
            features["standing"] = min(1.0, similarity / _FITS_THE_REST)
        features["unexplained"] = left * max(0.0, 1 - similarity / _FITS_THE_REST)


def _similarities(search: Search, ids: Sequence[str]) -> dict[str, float]:
    """Of the episodes that the search may use."""
    by_seq = {row.seq: row.id for row in search.snapshot.db.episodes.among("id", ids)}
    positions = search.catalog.positions(np.array(sorted(by_seq), np.int64))
    positions = positions[search.allowed[positions]]
    seqs, alike = search.catalog["seq"][positions], search.probe.similarity(positions)
    return {by_seq[seq]: each for seq, each in zip(seqs.tolist(), alike.tolist(), strict=True)}
