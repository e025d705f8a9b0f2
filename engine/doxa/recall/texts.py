"""Candidates among episodes, digests and procedures, with their features."""

from __future__ import annotations

import numpy as np

from doxa.model.enums import Intent
from doxa.model.time import DAY
from doxa.recall import ranker
from doxa.recall.catalog import (
    DIGEST,
    EPISODE,
    FACT,
    NONE,
    PROCEDURE,
    RULE,
    Mask,
    Positions,
    Scores,
    best,
)
from doxa.recall.search import Candidate, Search
from doxa.recall.vectors import text_rows
from doxa.storage.tables import marks

Features = dict[str, Scores]

_BY_KEYWORD = 60
_BARRED = 10
_LINKED_FROM = 5
_MOST_RULES = 5000
# Evidence enough to be relevant: this much similarity, this share of the words, or a mix.
_SIMILAR, _COVERED = 0.30, 0.45
# Without a vector, fewer shared words have to do.
_COVERED_ALONE = 0.2
# Once something is relevant, the turns around it and its near equals are given the benefit.
_NEAR_ENOUGH = 0.55
_SAID_AFTER = 7 * DAY
_LONG_TURN = 400


def text_candidates(search: Search) -> list[Candidate]:
    catalog, request = search.catalog, search.request
    if not catalog.texts:
        return []
    topic = search.topic or search.question.terms
    bm25 = search.keywords.bm25(topic)
    positions = _pool(search, bm25)
    if not len(positions):
        return []
    features, evidence = _features(search, positions, bm25, topic)
    allowed, kind = search.allowed[positions], catalog["kind"][positions]
    relevant = _relevant(search, positions, features, evidence)
    scores = ranker.score(features)
    order = [index for index in np.argsort(-scores, kind="stable").tolist() if relevant[index]]
    kept = [index for index in order if allowed[index] or kind[index] == RULE]
    barred = [index for index in order if not allowed[index] and evidence[index] >= 1]
    table = np.stack(list(features.values()), axis=1)
    candidates = {
        (seq := int(catalog["seq"][positions[index]])): Candidate(
            seq,
            dict(zip(features, table[index].tolist(), strict=True)),
            constraint=bool(kind[index] == RULE),
            reactivated=bool(features["cue"][index]),
        )
        for rank, index in enumerate([*barred[:_BARRED], *kept])
        if rank < _BARRED + 8 * request.k + 100 or kind[index] == RULE
    }
    leaders = [index for index in kept[:_LINKED_FROM] if evidence[index] >= 1]
    _follow_links(search, candidates, catalog["seq"][positions[leaders]].tolist())
    return list(candidates.values())


def _pool(search: Search, bm25: Scores) -> Positions:
    catalog, question = search.catalog, search.question
    kind, depth = catalog["kind"], _BY_KEYWORD + 2 * search.request.k
    texts = search.allowed & (kind != FACT)
    hits = [best(bm25, texts, depth), search.nearest(texts)]
    if question.period is not None:
        hits.append(best(_near_period(search, catalog["at"]) * (1 + bm25), texts, depth))
    if search.speakers and not search.topic:
        hits.append(best(_by_speaker(search, catalog["speaker"]), texts, depth))
    found = np.concatenate(hits)
    pool = [
        found,
        catalog["before"][found],
        catalog["after"][found],
        best(search.cues * (1 + bm25), texts, depth),
    ]
    know_how = search.allowed & (kind == PROCEDURE)
    pool += [best(bm25, know_how, _BARRED), search.nearest(know_how)[:_BY_KEYWORD]]
    pool.append(np.flatnonzero(search.wanted & (kind == RULE))[-_MOST_RULES:])
    if search.allowed is not search.wanted:
        barred = search.wanted & ~search.allowed & (kind != FACT)
        pool += [best(bm25 + search.cues, barred, _BARRED), search.nearest(barred)[:_BARRED]]
    positions = np.unique(np.concatenate(pool))
    positions = positions[positions != NONE]
    return positions[search.wanted[positions]][::-1]


def _features(
    search: Search, positions: Positions, bm25: Scores, topic: list[str]
) -> tuple[Features, Scores]:
    """Also gives each candidate's own evidence of relevance, of which 1 is enough."""
    catalog, keywords, question = search.catalog, search.keywords, search.question

    def step(start: Positions, way: str) -> Positions:
        """What is barred must not steer its neighbours' ranks either."""
        reached = np.where(start == NONE, NONE, catalog[way][start])
        return np.where(search.allowed[reached], reached, NONE)

    before, after = step(positions, "before"), step(positions, "after")
    everyone, where = np.unique(np.concatenate([positions, before, after]), return_inverse=True)
    similarity, has_vector = search.similarity(everyone)
    text = bm25[everyone] / max(bm25[positions].max(), 0.5)
    match = np.where(everyone == NONE, 0, (text + 2 * similarity) / 2)
    own, previous, following = where.reshape(3, -1)
    coverage = keywords.coverage(topic, positions)
    kind, trust = catalog["kind"][positions], search.snapshot.setup.trust
    authorities = np.array([*(trust.of(str(each)) for each in catalog.codes["source"]), 0.5])
    around = (positions, before, after, step(before, "before"), step(after, "after"))
    threads = keywords.by_thread(topic)[catalog["thread"][positions]]
    alone = catalog["thread"][positions] == NONE
    features = {
        "text": text[own],
        "similarity": similarity[own],
        "cue": search.cues[positions],
        # A record outside any thread is its own context, so that it can compete with turns.
        "previous_turn": np.where(alone, match[own] / 2, match[previous]),
        "next_turn": np.where(alone, match[own] / 2, match[following]),
        "answers": match[previous] * catalog["asks"][before],
        "nearby_text": keywords.coverage(topic, *around),
        "thread": np.where(alone, coverage * 0.7, threads),
        "speaker": _by_speaker(search, catalog["speaker"][positions]),
        "date": _near_period(search, catalog["at"][positions]) * (kind != PROCEDURE),
        "length": np.where(
            alone, 0.6, np.minimum(catalog["length"][positions] / _LONG_TURN, 1) ** 0.5
        ),
        "question": catalog["asks"][positions].astype(np.float64),
        "opening": (~alone & (step(before, "before") == NONE)).astype(np.float64),
        "failure": catalog["failed"][positions] * _weight_of_failure(search),
        "intent": _fits_intent(question.intent, kind),
        "authority": authorities[catalog["source"][positions]],
    }
    covered = np.where(has_vector[own], _COVERED, _COVERED_ALONE)
    evidence = np.maximum(similarity[own] / _SIMILAR, coverage / covered)
    evidence = np.maximum(evidence, (similarity[own] / _SIMILAR + coverage / covered) * 0.75)
    return features, evidence


def _relevant(search: Search, positions: Positions, features: Features, evidence: Scores) -> Mask:
    kind, allowed = search.catalog["kind"][positions], search.allowed[positions]
    relevant = (evidence >= 1) | (features["cue"] > 0)
    if not search.topic or (
        search.question.intent is Intent.WHAT_HAPPENED and len(search.topic) == 1
    ):
        relevant |= (features["date"] == 1) | ((features["speaker"] == 1) & bool(search.speakers))
    if search.question.about_failure:
        relevant |= (features["failure"] > 0) & (evidence >= 0.5)
    in_thread = search.catalog["thread"][positions] != NONE
    if (anchors := (evidence >= 1) & allowed & in_thread).any():
        scores = ranker.score(features) - ranker.WEIGHTS["authority"] * features["authority"]
        relevant |= in_thread & (scores >= _NEAR_ENOUGH * scores[anchors].max())
    if (rules := kind == RULE).any():
        relevant[rules] = _rule_applies(search, positions[rules], features["similarity"][rules])
    return relevant


def _rule_applies(search: Search, rules: Positions, similarity: Scores) -> Mask:
    """A shared name is not enough: a rule about emailing Noor has no say in where she lives."""
    shared = search.keywords.coverage(search.unnamed_topic, rules)
    if search.vector is None:
        by_words = shared >= _COVERED_ALONE
    else:
        named = len(search.unnamed_topic) < len(search.question.terms)
        alike = similarity >= (0.6 if named else 0.45)
        by_words = alike | (shared >= _COVERED) | ((shared > 0) & (similarity >= 0.25))
    return by_words | (search.cues[rules] > 0)


def _by_speaker(search: Search, speakers: Positions) -> Scores:
    codes = search.catalog.codes["speaker"]
    if search.speakers:
        return np.isin(speakers, [codes[span.key] for span in search.speakers]).astype(np.float64)
    owners = [NONE, *(codes[key] for key in search.owner_keys if key in codes)]
    return np.isin(speakers, owners) * (0.5 if search.question.first_person else 0.0)


def _near_period(search: Search, instants: Positions) -> Scores:
    """People tell of things soon after, so the days that follow a period count for some."""
    if (period := search.question.period) is None:
        return np.zeros(len(instants))
    late = np.maximum(instants - period.end, 0) / _SAID_AFTER
    early = np.maximum(period.start - instants, 0) / DAY
    return np.clip(1 - np.where(late > 0, 0.2 + late / 2, early / 2), 0, 1)


def _weight_of_failure(search: Search) -> float:
    if search.question.about_failure:
        return 1.0
    return 0.5 if search.question.intent is Intent.HOW_TO or search.request.cues else 0.1


def _fits_intent(intent: Intent, kind: Positions) -> Scores:
    fit = np.zeros(RULE + 1)
    if intent is Intent.HOW_TO:
        fit[[PROCEDURE, RULE]] = 2
    elif intent is Intent.WHAT_HAPPENED:
        fit[EPISODE] = 1
    else:
        fit[[PROCEDURE, RULE]] = 0.4
    fit[DIGEST] = -0.5
    return fit[kind]


def _follow_links(search: Search, candidates: dict[int, Candidate], leaders: list[int]) -> None:
    """Brings in the causes, effects and lessons of the best hits, and the notes they link to."""
    db, catalog = search.snapshot.db, search.catalog
    rows = [row for row in text_rows(db, leaders) if not row.id.startswith("d")]
    linked: dict[int, float] = {}
    for row in rows:
        weight = min(
            1.0,
            2 * candidates[row.seq].features["similarity"] + candidates[row.seq].features["text"],
        )
        cited = [*getattr(row, "caused_by", ()), *getattr(row, "evidence", ())[-3:]]
        sql, given = "SELECT citing FROM citations WHERE cited = ?", [row.id]
        if cited:
            sql += f" UNION SELECT seq FROM episodes WHERE id IN ({marks(cited)})"
        if thread := getattr(row, "thread", None):
            sql += " UNION SELECT seq FROM links WHERE note IN (SELECT target FROM links WHERE note = ?)"
        for (seq,) in db.execute(
            f"{sql} LIMIT 20", [*given, *cited, *([thread] if thread else [])]
        ).fetchall():
            linked[seq] = max(linked.get(seq, 0), weight)
    trust, sources = search.snapshot.setup.trust, list(catalog.codes["source"])
    for position in catalog.positions(np.array(sorted(linked), np.int64)).tolist():
        seq = int(catalog["seq"][position])
        if (
            search.wanted[position]
            and catalog["kind"][position] in (EPISODE, PROCEDURE)
            and seq not in leaders
        ):
            authority = trust.of(str(sources[catalog["source"][position]]))
            candidate = candidates.setdefault(
                seq, Candidate(seq, {"authority": authority, "length": 0.6})
            )
            candidate.features["causal"] = linked[seq]
