"""The features of episodes, digests and procedures, worked out for a whole pool at once."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from doxa.model.enums import Intent
from doxa.model.time import DAY
from doxa.recall.index.catalog import (
    A_DECISION,
    A_PREFERENCE,
    A_STATE,
    NONE,
    Mask,
    Positions,
    Scores,
    distinct,
    one_of,
)
from doxa.recall.query.mentions import owner_keys
from doxa.recall.search import Candidate, Search
from doxa.storage.search import DIGEST, EPISODE, PROCEDURE, RULE
from doxa.text.speakers import is_machine

Features = dict[str, Scores]

# The best keyword score counts as 1, unless it is weaker than this.
_WEAK_TEXT = 0.5
_LONG_TURN = 400
# A record outside any thread stands in for its own context, so that it can compete with turns.
_LONE_NEIGHBOUR, LONE_LENGTH = 0.5, 0.6
_DIGEST_AUTHORITY = 0.5
_OWN_TURN = 0.5
_OWN_STATE, _BEARS_FULLY = 0.7, 0.5
# People tell of things soon after, so the days that follow a period count for some.
_JUST_AFTER, _FADES_AFTER, _FADES_BEFORE = 0.8, 14 * DAY, 2 * DAY
_FAILURE_WHEN_ACTING, _FAILURE_OTHERWISE = 0.5, 0.1
_FIT = {
    Intent.WHAT_IS: {PROCEDURE: 0.4, RULE: 0.4, DIGEST: -0.5},
    Intent.WHAT_HAPPENED: {EPISODE: 1.0, DIGEST: -0.5},
    Intent.HOW_TO: {PROCEDURE: 2.0, RULE: 2.0, DIGEST: -0.5},
}


class Pool:
    """Some records, with their features and the share of the topic that each has."""

    def __init__(
        self, search: Search, positions: Positions, topic: list[str], bm25: Scores
    ) -> None:
        self._search, self._catalog, self._topic = search, search.catalog, topic
        self.positions = positions
        self._bm25 = bm25
        self._best_text = bm25[positions[search.allowed[positions]]].max(initial=_WEAK_TEXT)
        self.coverage = search.keywords.coverage(topic, positions)
        self.in_thread = self["thread"] != NONE
        self.by_machine = by_machine(search, self["speaker"])
        own = self._own_match()
        self.features: Features = own | self._conversation(own) | self._situation()
        self.features["standing"] = self.standing * np.minimum(own["similarity"] / _BEARS_FULLY, 1)

    def __getitem__(self, column: str) -> Positions:
        return self._catalog[column][self.positions]

    def candidate(self, index: int) -> Candidate:
        seq, kind, *values = self._table[index].tolist()
        features = dict(zip(self.features, values, strict=True))
        return Candidate(int(seq), features, constraint=kind == RULE)

    @cached_property
    def _table(self) -> Scores:
        return np.array([self["seq"], self["kind"], *self.features.values()]).T

    def _own_match(self) -> Features:
        return {
            "text": np.minimum(self._bm25[self.positions] / self._best_text, 1),
            "similarity": self._search.probe.similarity(self.positions),
            "cue": self._search.cues.scores[self.positions],
        }

    def _conversation(self, own: Features) -> Features:
        match = own["text"] / 2 + own["similarity"]
        lone = self._as_lone_records(match)
        if not self.in_thread.any():
            return lone
        turns = self._as_turns(match)
        return {name: np.where(self.in_thread, turns[name], lone[name]) for name in lone}

    def _as_lone_records(self, match: Scores) -> Features:
        neighbour, nothing = _LONE_NEIGHBOUR * match, np.zeros(len(match))
        return {
            "previous_turn": neighbour,
            "next_turn": neighbour,
            "earlier_turn": neighbour,
            "exchange_text": self.coverage,
            "answers": nothing,
            "nearby_text": self.coverage,
            "thread": match,
            "length": nothing + LONE_LENGTH,
            "opening": nothing,
        }

    def _as_turns(self, match: Scores) -> Features:
        keywords = self._search.keywords
        before, after = self._step(self.positions, "before"), self._step(self.positions, "after")
        earlier, later = self._step(before, "before"), self._step(after, "after")
        previous, following, two_before = self._match(before, after, earlier)
        around = (self.positions, before, after, earlier, later)
        return {
            "previous_turn": previous,
            "next_turn": following,
            "earlier_turn": two_before,
            "exchange_text": keywords.coverage(self._topic, self.positions, before),
            "answers": previous * self._catalog["asks"][before],
            "nearby_text": keywords.coverage(self._topic, *around),
            "thread": self._best_in_thread(match),
            "length": np.minimum(self["length"] / _LONG_TURN, 1) ** 0.5,
            "opening": (earlier == NONE).astype(np.float64),
        }

    def _situation(self) -> Features:
        search, kind = self._search, self["kind"]
        fit = _FIT[search.question.intent]
        return {
            "speaker": by_speaker(search, self["speaker"]),
            "date": near_period(search, self["at"]) * one_of(kind, (EPISODE, DIGEST)),
            "failure": self["failed"] * _weight_of_failure(search),
            "assistant": self.by_machine * float(not search.question.asks_assistant),
            "intent": np.array([fit.get(each, 0.0) for each in range(RULE + 1)])[kind],
            "authority": authorities(search)[self["source"]],
        }

    @cached_property
    def standing(self) -> Scores:
        """1 for a preference or a decision that the query calls for, and less for a state."""
        wanted = self["standing"] & wanted_standing(self._search) != 0
        state = (self["standing"] & A_STATE != 0) & self._search.question.asks_for_help
        return np.asarray(np.maximum(wanted, _OWN_STATE * state) * ~self.by_machine, np.float64)

    def _best_in_thread(self, match: Scores) -> Scores:
        threads = np.zeros(len(self._catalog.codes["thread"]) + 1)
        np.maximum.at(threads, self["thread"], match * self._search.allowed[self.positions])
        return threads[self["thread"]]

    def _step(self, start: Positions, way: str) -> Positions:
        """What is barred must not steer its neighbours' ranks either."""
        reached = np.where(start == NONE, NONE, self._catalog[way][start])
        return np.where(self._search.allowed[reached], reached, NONE)

    def _match(self, *groups: Positions) -> Scores:
        """A row for each group: how well each of its records matches, in words and meaning."""
        everyone = distinct(listed := np.concatenate(groups))
        where = np.searchsorted(everyone, listed)
        text = self._bm25[everyone] / self._best_text
        match = np.where(everyone == NONE, 0, text / 2 + self._search.probe.similarity(everyone))
        return match[where].reshape(len(groups), -1)


def authorities(search: Search) -> Scores:
    """For each source's code. The last is for a digest, which has no source."""
    trust = search.snapshot.setup.trust
    return np.array([*map(trust.of, search.catalog.codes["source"]), _DIGEST_AUTHORITY])


def by_speaker(search: Search, speakers: Positions) -> Scores:
    codes = search.catalog.codes["speaker"]
    if search.speakers:
        return one_of(speakers, [codes[span.key] for span in search.speakers]).astype(np.float64)
    owners = [NONE, *(codes[key] for key in owner_keys(search.snapshot) if key in codes)]
    return np.where(one_of(speakers, owners), _OWN_TURN * search.question.first_person, 0.0)


def by_machine(search: Search, speakers: Positions) -> Mask:
    codes = search.catalog.codes["speaker"]
    return one_of(speakers, (code for name, code in codes.items() if is_machine(name, "")))


def wanted_standing(search: Search) -> int:
    """The kinds of standing record that the query calls for."""
    question = search.question
    preferences = question.asks_for_help or question.asks_for_preferences
    return A_PREFERENCE * preferences | A_DECISION * question.asks_for_decisions


def near_period(search: Search, instants: Positions) -> Scores:
    """1 within the period that the query names, and less on either side."""
    if (period := search.question.period) is None:
        return np.zeros(len(instants))
    after = _JUST_AFTER - (instants - period.end) / _FADES_AFTER
    before = 1 - (period.start - instants) / _FADES_BEFORE
    return np.clip(np.where(instants >= period.end, after, before), 0, 1)


def _weight_of_failure(search: Search) -> float:
    if search.question.about_failure:
        return 1.0
    acting = search.question.intent is Intent.HOW_TO or search.request.cues
    return _FAILURE_WHEN_ACTING if acting else _FAILURE_OTHERWISE
