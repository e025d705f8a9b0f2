"""A clock that was wrong for a while."""

from datetime import timedelta

import pytest

import doxa

LEAP = 60 * 365
POLICY = doxa.Policy(retention=[doxa.Retention(timedelta(days=30), type="episode")])


@pytest.fixture
def store(location, clock):
    with doxa.open(location, clock=clock, embedder=None, policy=POLICY) as opened:
        yield opened


def test_now_follows_the_clock_once_it_is_put_right(memory, clock):
    memory.observe("Buy milk.")
    memory.remember("Noor", "worksAt", "Wise", since="2030")
    clock.advance(days=LEAP)
    porto = memory.remember("Noor", "livesIn", "Porto").fact
    memory.retract(memory.remember("Noor", "likes", "golf").fact)
    clock.advance(days=1 - LEAP)

    with pytest.warns(doxa.DoxaWarning, match="moved back"):
        assert [fact.id for fact in memory.facts()] == [porto.id]

    assert memory.sleep().receipt is None
    assert [each.text for each in memory.episodes()] == ["Buy milk."]
    assert memory.facts(known_at=clock.now - timedelta(hours=1)) == []
    clock.advance(minutes=1)
    graz = memory.remember("Noor", "livesIn", "Graz")
    assert (graz.outcome, graz.claim.recorded_at) == ("superseded", clock.now)
    assert [fact.value for fact in memory.facts("Noor", "livesIn", at="2100")] == ["Graz"]
    assert "redate" in [entry.verb for entry in memory.log()]
    assert memory.verify().ok


def test_a_sleep_just_after_a_leap_erases_nothing_until_a_day_confirms_it(memory, clock):
    memory.observe("Buy milk.")
    clock.advance(days=LEAP)

    for _ in range(2):
        with pytest.warns(doxa.DoxaWarning, match="leapt ahead"):
            assert memory.sleep().receipt is None
    clock.advance(days=1, minutes=1)

    assert len(memory.sleep().receipt.erased) == 1


@pytest.mark.parametrize("days", [100, 2 * LEAP])
def test_a_clock_that_falls_back_redates_nothing(memory, clock, days):
    clock.advance(days=LEAP)
    for _ in range(12):
        clock.advance(days=30)
        porto = memory.remember("Noor", "livesIn", "Porto")
    clock.advance(days=-days)

    with pytest.warns(doxa.DoxaWarning, match="clock is put right"):
        assert memory.remember("Noor", "livesIn", "Graz").outcome == "superseded"

    assert memory.history("Noor")[0].claims[-1] == porto.claim


def test_a_reader_that_may_not_write_only_warns(store, memory, clock):
    memory.observe("Buy milk.")
    clock.advance(days=LEAP)
    late = memory.observe("Buy bread.")
    clock.advance(days=1 - LEAP)

    with pytest.warns(doxa.DoxaWarning, match="next write mends"):
        assert store.memory("noor", read_only=True).episodes()[-1] == late
