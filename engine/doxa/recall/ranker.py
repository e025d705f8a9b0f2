"""The score of a candidate: a weighted sum of its features, and nothing else.

Any change to a weight, or to how a feature is worked out, needs a new VERSION.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

VERSION = 2

WEIGHTS = {
    # How well the record itself matches
    "text": 0.25,
    "similarity": 1.20,
    "cue": 1.20,
    # Facts: the walk from the entities that the query names
    "graph": 0.60,
    "relation": 0.90,
    "path": 0.60,
    "unexplained": -3.00,
    # Episodes: the conversation around them
    "previous_turn": 0.10,
    "next_turn": 0.05,
    "earlier_turn": 0.10,
    "answers": 0.20,
    "exchange_text": 0.15,
    "nearby_text": 0.35,
    "thread": 0.40,
    "speaker": 0.40,
    "date": 0.70,
    # Episodes: how likely a turn is to hold anything worth finding
    "dated_words": 0.25,
    "names": 0.10,
    "length": 0.10,
    "opening": 0.10,
    # What the asker has said for good, and what an assistant has said at all
    "standing": 1.20,
    "assistant": -0.45,
    "revision": 1.00,
    # Experience
    "causal": 0.50,
    "failure": 0.25,
    "intent": 0.30,
    # Provenance. Usage and strength together stay under the gap between a user and an agent.
    "authority": 0.40,
    "corroboration": 0.08,
    "current": 0.30,
    "strength": 0.07,
    "usage": 0.04,
    "exploration": 0.50,
}

Value = TypeVar("Value", float, NDArray[np.float64])


def score(features: Mapping[str, Value]) -> Value:
    """Takes the features of one candidate, or arrays with those of many."""
    weights = map(WEIGHTS.__getitem__, features)
    return cast(Value, sum(map(operator.mul, weights, features.values())))


def shares(features: Mapping[str, float]) -> dict[str, float]:
    return {name: WEIGHTS[name] * value for name, value in features.items() if value}
