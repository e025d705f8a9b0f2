"""Episodes, evidence, and retrying a write."""

import pytest

import doxa


def texts(episodes):
    return sorted(episode.text for episode in episodes)


@pytest.fixture
def diary(memory):
    memory.observe("built", at="2025-01-10", cues=["ci"], result="success")
    memory.observe("crashed", at="2025-02-10", cues=["ci", "deploy"], result="failure")
    memory.observe("shipped", at="2025-03-10", cues=["deploy"], result="success")


def test_an_episode_keeps_its_text_as_written(memory):
    text = 'ノールは "Porto" に住んでいる。\n\tＯＫ 🙂'

    episode = memory.observe(text, speaker="Noor", at="2025-03")

    assert (episode.text, str(episode.at)) == (text, "2025-03")
    assert memory.episodes() == [episode]


def test_an_episode_is_dated_now_by_default(memory, clock):
    clock.advance(days=4)

    assert str(memory.observe("Hello.").at).startswith("2026-01-05")


def test_episodes_never_merge_or_contradict(memory):
    said = ["I live in Porto.", "I live in Porto.", "I do not live in Porto."]

    ids = {memory.observe(text, speaker="Noor").id for text in said}

    assert len(ids) == 3
    assert texts(memory.episodes()) == sorted(said)
    assert memory.pending() == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"since": "2025-02-10"}, ["crashed", "shipped"]),
        ({"until": "2025-02-10"}, ["built"]),
        ({"since": "2025-02", "until": "2025-03"}, ["crashed"]),
        ({"cues": ["deploy"]}, ["crashed", "shipped"]),
        ({"cues": ["lunch"]}, []),
        ({"result": "failure"}, ["crashed"]),
        ({"cues": ["ci"], "result": "success"}, ["built"]),
        ({"result": "failure", "limit": 1}, ["crashed"]),
    ],
)
def test_episodes_can_be_listed_by_time_cue_and_result(memory, diary, filters, expected):
    assert texts(memory.episodes(**filters)) == expected


def test_a_limit_bounds_the_listing(memory, diary):
    assert len(memory.episodes(limit=2)) == 2


def test_episodes_stay_in_their_tenant(store, diary):
    assert store.memory("ivo").episodes() == []


def test_the_explanation_of_an_episode_reaches_its_cause(memory):
    cause = memory.observe("The disk filled up.")
    effect = memory.observe("The deploy failed.", caused_by=[cause.id])

    explanation = memory.explain(effect.id)

    assert explanation.record == effect
    assert cause.id in {episode.id for episode in explanation.episodes}


def test_retracting_a_fact_keeps_its_episode_and_the_other_facts_from_it(memory):
    episode = memory.observe("I live in Porto and like jazz.", speaker="Noor")
    home = memory.remember("Noor", "livesIn", "Porto", evidence=[episode.id])
    memory.remember("Noor", "likes", "jazz", evidence=[episode.id])

    memory.retract(home.fact)

    assert memory.episodes() == [episode]
    assert memory.check("Noor", "likes", "jazz").verdict == "consistent"


def test_citing_an_episode_that_does_not_exist_stores_nothing(memory):
    with pytest.raises(doxa.NotFoundError):
        memory.remember("Noor", "livesIn", "Porto", evidence=["no-such-episode"])
    with pytest.raises(doxa.NotFoundError):
        memory.observe("The deploy failed.", caused_by=["no-such-episode"])

    assert memory.history("Noor") == memory.episodes() == []


def test_an_episode_needs_some_text(memory):
    with pytest.raises((doxa.InputError, doxa.ShapeError), match="text"):
        memory.observe("")

    assert memory.episodes() == []


def test_retrying_an_observation_with_its_key_stores_it_once(memory, clock):
    first = memory.observe("Hello.", key="turn-1")
    clock.advance(seconds=30)

    assert memory.observe("Hello.", key="turn-1") == first
    assert memory.episodes() == [first]


def test_retrying_a_claim_with_its_key_adds_no_evidence(memory, clock):
    first = memory.remember("Noor", "livesIn", "Porto", key="turn-1")
    clock.advance(seconds=30)

    retry = memory.remember("Noor", "livesIn", "Porto", key="turn-1")

    (fact,) = memory.facts("Noor", "livesIn")
    assert retry.claim.id == first.claim.id
    assert len(fact.claims) == 1


def test_a_late_retry_does_not_undo_newer_news(memory):
    memory.remember("Noor", "livesIn", "Porto", key="turn-1")
    memory.remember("Noor", "livesIn", "Graz", key="turn-2")

    memory.remember("Noor", "livesIn", "Porto", key="turn-1")

    assert [fact.value for fact in memory.facts("Noor", "livesIn")] == ["Graz"]


def test_a_retry_does_not_revive_a_retracted_claim(memory):
    memory.retract(memory.remember("Noor", "livesIn", "Porto", key="turn-1").fact)

    memory.remember("Noor", "livesIn", "Porto", key="turn-1")

    assert memory.facts("Noor", "livesIn") == []


@pytest.mark.parametrize(
    "change", [{"value": "Graz"}, {"since": "2020"}, {"negated": True}, {"source": "agent"}]
)
def test_a_key_cannot_be_reused_for_another_claim(memory, change):
    claim = {"subject": "Noor", "relation": "livesIn", "value": "Porto", "key": "turn-1"}
    memory.remember(**claim)
    before = memory.history("Noor")

    with pytest.raises(doxa.InputError, match="turn-1"):
        memory.remember(**(claim | change))

    assert memory.history("Noor") == before


def test_a_key_cannot_be_reused_for_another_episode(memory):
    memory.observe("Hello.", key="turn-1")

    with pytest.raises(doxa.InputError, match="turn-1"):
        memory.observe("Goodbye.", key="turn-1")

    assert texts(memory.episodes()) == ["Hello."]


def test_a_refused_write_does_not_use_up_its_key(memory):
    memory.remember("Noor", "livesIn", "Porto")
    with pytest.raises(doxa.ContradictionError):
        memory.remember("Noor", "livesIn", "Graz", on_conflict="reject", key="turn-2")

    assert memory.remember("Noor", "livesIn", "Graz", key="turn-2").outcome == "superseded"


def test_each_tenant_has_its_own_keys(store, memory):
    memory.remember("Noor", "livesIn", "Porto", key="turn-1")

    admission = store.memory("ivo").remember("Ivo", "livesIn", "Graz", key="turn-1")

    assert admission.outcome == "accepted"
