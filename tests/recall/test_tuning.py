"""`tune` on simulated use, where the true half-life is known."""

import random
from datetime import timedelta

import pytest

import doxa

pytestmark = pytest.mark.sqlite_only


def use(memory, clock, chance_at, *, typical_age, seed=0, records=400, kind="episode"):
    """Each record is judged once, at an age around the typical one."""
    chance, events = random.Random(seed), []
    for number in range(records):
        born, age = chance.uniform(0, 20 * typical_age), chance.uniform(0, 2 * typical_age)
        events += [(born, number, None), (born + age, number, age)]
    today, made = 0, {}
    for day, number, age in sorted(events):
        clock.advance(days=day - today)
        today = day
        if age is None:
            made[number] = (memory.observe if kind == "episode" else memory.learn)(
                f"Note n{number}"
            )
        else:
            if number % 10 == 0:
                memory.recall(f"n{number}", k=1)  # which must not make it look new
            memory.feedback(made[number], helped=chance.random() < chance_at(age))


@pytest.mark.parametrize(("kind", "days"), [("episode", 4), ("episode", 200), ("procedure", 12)])
def test_a_known_half_life_is_recovered(store, clock, kind, days):
    memory = store.memory("noor")
    use(memory, clock, lambda age: 0.9 * 0.5 ** (age / days), typical_age=2 * days, kind=kind)
    before = memory.log()

    tuning = memory.tune()

    assert 0.5 < getattr(tuning.policy, f"{kind}_half_life") / timedelta(days=days) < 2
    assert [each.type for each in tuning.half_lives if each.proposed] == [kind]
    assert memory.log() == before


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_no_proposal(store, clock, seed):
    use(
        memory := store.memory("noor"), clock, lambda _: 0.5, typical_age=40, seed=seed, records=200
    )

    tuning = memory.tune()

    assert tuning.policy is None
    assert "does not show" in tuning.half_lives[0].reason


def test_a_half_life_that_is_right_is_kept(store, clock):
    days = doxa.Policy().episode_half_life.days
    use(
        memory := store.memory("noor"), clock, lambda age: 0.9 * 0.5 ** (age / days), typical_age=60
    )

    assert memory.tune().policy is None


def test_too_little_feedback_is_said_and_erased_feedback_is_gone(store):
    memory = store.memory("noor")
    memory.feedback(episode := memory.observe("The pump failed."), helped=True)
    assert "(1 judged): too little feedback" in str(memory.tune())

    memory.forget(episode)

    assert memory.tune().half_lives[0].feedback == 0


def test_noise_that_is_told_twice_is_still_noise(store, clock):
    memory, chance = store.memory("noor"), random.Random(0)
    for episode in [memory.observe(f"Note n{number}") for number in range(100)]:
        clock.advance(days=1)
        helped = chance.random() < 0.5
        for _ in range(2):
            clock.advance(minutes=5)
            memory.feedback(episode, helped=helped)

    tuning = memory.tune()

    assert (tuning.policy, tuning.half_lives[0].feedback) == (None, 100)


def test_a_long_half_life_is_found_before_records_have_lived_two(store, clock):
    use(
        memory := store.memory("noor"), clock, lambda age: 0.9 * 0.5 ** (age / 150), typical_age=100
    )

    assert 75 < memory.tune().policy.episode_half_life.days < 300
