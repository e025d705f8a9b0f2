import json
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal

import pytest

import doxa


def through_json(record):
    return json.loads(json.dumps(doxa.as_json(record), allow_nan=False))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, True),
        (7, 7),
        (1.5, 1.5),
        (float("nan"), "NaN"),
        (float("-inf"), "-INF"),
        (Decimal("0.10000000000000000000000000000001"), "0.10000000000000000000000000000001"),
        (date(1990, 4, 2), "1990-04-02"),
        (time(9, 30), "09:30:00"),
        (timedelta(minutes=90), "PT5400S"),
        pytest.param(10**5000, "1" + "0" * 5000, id="huge"),
    ],
)
def test_a_stored_value_is_valid_json(memory, value, expected):
    shown = through_json(memory.remember("Noor", "measured", value))["fact"]["value"]
    assert (shown, type(shown)) == (expected, type(expected))


def test_records_keep_their_properties_and_the_precision_of_their_times(memory):
    episode = memory.observe("I moved")
    memory.remember("Noor", "livesIn", "Porto", since="2021-03", until="2090", evidence=[episode])
    check = memory.check("Noor", "livesIn", "Graz")
    shown = through_json(check)
    assert (shown["verdict"], shown["veto"]) == ("contradiction", True)
    assert shown["explanation"] == check.explanation
    (fact,) = shown["facts"]
    assert (fact["since"], fact["until"], fact["evidence"]) == ("2021-03", "2090", [episode.id])
    assert not {"_terms", "triple"} & fact.keys()


def test_a_proof_may_be_deeper_than_the_stack_and_share_steps():
    proof = doxa.Proof("0")
    for depth in range(1, 5000):
        proof = doxa.Proof(str(depth), premises=(proof, proof))
    steps = through_json(proof)
    assert [step["statement"] for step in steps] == [str(n) for n in reversed(range(5000))]
    assert (steps[0]["premises"], steps[-1]["premises"]) == ([1, 1], [])


def test_a_new_kind_of_record_needs_nothing():
    @dataclass(frozen=True)
    class Receipt:
        counts: dict
        tags: frozenset
        _private: int = 0

        @property
        def verified(self):
            return True

    shown = through_json([Receipt({doxa.Status.HELD: 2}, frozenset("ba"))])
    assert shown == [{"counts": {"held": 2}, "tags": ["a", "b"], "verified": True}]


def test_what_is_no_record_is_refused(memory):
    with pytest.raises(doxa.UsageError, match="Memory"):
        doxa.as_json(memory)
