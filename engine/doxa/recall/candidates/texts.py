"""Candidates among episodes, digests, procedures and rules."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from doxa.recall import ranker
from doxa.recall.candidates.links import linked_to
from doxa.recall.candidates.rules import applicable_rules
from doxa.recall.candidates.text_features import (
    LONE_LENGTH,
    Pool,
    authorities,
    by_speaker,
    near_period,
    wanted_standing,
)
from doxa.recall.index.catalog import NONE, Mask, Positions, Scores, best, distinct
from doxa.recall.query.question import EVENT_TERMS
from doxa.recall.search import Candidate, Search
from doxa.storage.search import EPISODE, FACT, PROCEDURE, RULE
from doxa.text import english
from doxa.text.words import terms

_DEPTH = 60
_FEW = 10
_LEADERS = 5
# Evidence enough to be relevant: this much similarity, this share of the words, or a mix.
_SIMILAR, _COVERED, _MIXED = 0.30, 0.45, 0.75
# A preference bears on a request from further off.
_BEARS_ON = 0.11
# Without a vector, fewer shared words have to do.
_COVERED_ALONE = 0.3
# A failure needs less evidence when failures are what is asked for.
_FOR_A_FAILURE = 0.5
# So does a turn in which the speaker of a relevant one goes on.
_FOR_A_SEQUEL = 0.6
# What a turn that is relevant by its place must score, as a share of what the best turn does.
_NEAR_ENOUGH = 0.55
_LISTING_TERMS = frozenset(terms(" ".join(english.ASKING_FOR_A_LIST)))


def text_candidates(search: Search) -> Iterator[Candidate]:
    """In order of rank. Of the records that are barred, there are only a few."""
    if not search.catalog.texts:
        return
    topic = search.topic or search.question.terms
    bm25, rules = search.keywords.bm25(topic), applicable_rules(search)
    if not len(positions := _gather(search, bm25, np.array(list(rules), np.int64))):
        return
    pool = Pool(search, positions, topic, bm25)
    scores, evidence = ranker.score(pool.features), _evidence(search, pool)
    is_rule, allowed = pool["kind"] == RULE, search.allowed[positions]
    sure = _sure(search, pool, evidence) & ~is_rule
    relevant = (sure | _in_context(search, pool, scores, evidence)) & ~is_rule
    order = np.argsort(-scores, kind="stable")

    def best_first(which: Mask) -> list[int]:
        indexes: list[int] = order[which[order]].tolist()
        return indexes

    for index in best_first(is_rule & np.isin(positions, list(rules))) if rules else ():
        yield replace(pool.candidate(index), at_most=rules[positions[index]])
    barred, rest = best_first(sure & ~allowed)[:_FEW], best_first(relevant & allowed)
    leaders = list(map(pool.candidate, best_first(sure & allowed)[:_LEADERS]))
    linked = _linked(search, pool, leaders, rest)
    # Most are never reached, so each is made only when its turn comes.
    unlinked = (each for each in map(pool.candidate, rest) if each.seq not in linked)
    others = sorted([*map(pool.candidate, barred), *linked.values()], key=Candidate.rank)
    yield from heapq.merge(others, unlinked, key=Candidate.rank)


def _gather(search: Search, bm25: Scores, rules: Positions) -> Positions:
    """The best by each source of candidates, latest first."""
    catalog, cues = search.catalog, search.cues.scores
    kind, depth = catalog["kind"], _DEPTH + 2 * search.request.k
    texts = search.allowed & (kind != FACT)
    hits = [best(bm25, texts, depth), search.probe.nearest(texts)]
    if search.question.period is not None:
        hits.append(best(near_period(search, catalog["at"]) * (1 + bm25), texts, depth))
    if search.speakers:
        spoken = by_speaker(search, catalog["speaker"])
        hits.append(best(spoken * bm25 if search.topic else spoken, texts, depth))
    if search.question.about_failure:
        hits.append(best(catalog["failed"] * (1 + bm25), texts, depth))
    found = np.concatenate(hits)
    groups = [found, catalog["before"][found], catalog["after"][found], rules]
    groups.append(best(cues * (1 + bm25), texts, depth))
    # A mass of episodes must not crowd out know-how, failures or the news that some are withheld.
    minorities = [search.allowed & (kind == PROCEDURE), texts & (catalog["failed"] == 1)]
    if kinds := wanted_standing(search):
        minorities.append(standing := texts & (catalog["standing"] & kinds != 0))
        groups += [np.flatnonzero(standing)[-depth:]] * _asks_for_a_list(search)
    minorities += [search.wanted & ~search.allowed & (kind != FACT)] * search.bars_any
    for among in filter(np.any, minorities):
        groups += best(bm25 + cues, among, _FEW), search.probe.nearest(among)[:_FEW]
    positions = distinct(np.concatenate(groups))
    return np.compress((positions != NONE) & search.wanted[positions], positions)[::-1]


def _evidence(search: Search, pool: Pool) -> Scores:
    """Each record's own claim to be relevant, of which 1 is enough."""
    needed = np.where(search.probe.reaches(pool.positions), _COVERED, _COVERED_ALONE)
    meaning, words = pool.features["similarity"] / _SIMILAR, pool.coverage / needed
    return np.maximum(np.maximum(meaning, words), (meaning + words) * _MIXED)


def _sure(search: Search, pool: Pool, evidence: Scores) -> Mask:
    """The records that are relevant in their own right."""
    features, question = pool.features, search.question
    relevant = (evidence >= 1) | (features["cue"] > 0)
    if _asks_only_for_events(search):
        relevant |= _fits_frame(search, pool)
    relevant |= pool.standing * features["similarity"] >= _BEARS_ON
    if _asks_for_a_list(search):
        relevant |= pool.standing == 1
    if question.about_failure:
        relevant |= (features["failure"] > 0) & (evidence >= _FOR_A_FAILURE)
    return relevant


def _in_context(search: Search, pool: Pool, scores: Scores, evidence: Scores) -> Mask:
    """The turns that are relevant by their place, as a bare reply is, and that score well.

    Sharing a thread is not enough, since one chat covers many subjects.
    """
    anchors: Mask = (evidence >= 1) & search.allowed[pool.positions] & pool.in_thread
    if not anchors.any():
        return anchors
    match = scores - ranker.WEIGHTS["authority"] * pool.features["authority"]
    is_anchor = np.zeros(search.catalog.size + 1, np.bool_)
    is_anchor[pool.positions[anchors]] = True
    before, catalog = pool["before"], search.catalog
    replies = np.any([catalog[voice][before] != pool[voice] for voice in ("speaker", "source")], 0)
    follows = is_anchor[before] & (replies | (evidence >= _FOR_A_SEQUEL))
    prompts = is_anchor[pool["after"]] & (pool["asks"] == 1)
    placed = follows | prompts | (pool.features["speaker"] == 1)
    near: Mask = pool.in_thread & placed & (match >= _NEAR_ENOUGH * match[anchors].max())
    return near


def _asks_for_a_list(search: Search) -> bool:
    """As "what have we decided?" does."""
    question = search.question
    asked = question.asks_for_decisions or question.asks_for_preferences
    return asked and _LISTING_TERMS.issuperset(search.topic)


def _asks_only_for_events(search: Search) -> bool:
    """As "what did Ivo say?", "what happened last week?" and "what went wrong?" do."""
    return all(term in EVENT_TERMS for term in search.topic)


def _fits_frame(search: Search, pool: Pool) -> Mask:
    """Which records meet each condition that the query sets on when, who and how it ended."""
    question = search.question
    conditions = {
        "date": question.period is not None,
        "speaker": bool(search.speakers),
        "failure": question.about_failure,
    }
    met = [pool.features[name] == 1 for name, is_set in conditions.items() if is_set]
    return np.all(met, axis=0) if met else np.zeros(len(pool.positions), np.bool_)


def _linked(
    search: Search, pool: Pool, leaders: list[Candidate], relevant: list[int]
) -> dict[int, Candidate]:
    """The leaders' causes, effects and lessons, by `seq`. A relevant one keeps its features."""
    weights = linked_to(search.snapshot.db, {each.seq: _own_match(each) for each in leaders})
    if not weights:
        return {}
    catalog, found = search.catalog, {}
    pooled = dict(zip(pool.positions[relevant].tolist(), relevant, strict=True))
    for position in catalog.positions(np.array(sorted(weights), np.int64)).tolist():
        if search.wanted[position] and catalog["kind"][position] in (EPISODE, PROCEDURE):
            seq = int(catalog["seq"][position])
            authority = float(authorities(search)[catalog["source"][position]])
            bare = Candidate(seq, {"authority": authority, "length": LONE_LENGTH})
            found[seq] = pool.candidate(pooled[position]) if position in pooled else bare
            found[seq].features["causal"] = weights[seq]
    return found


def _own_match(candidate: Candidate) -> float:
    features = candidate.features
    return min(1.0, features["text"] + 2 * features["similarity"] + features["cue"])
