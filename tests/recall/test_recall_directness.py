"""What is only near a question neither answers it nor stops it."""

import pytest

import doxa
from embedders import ThemeEmbedder


def answers(memory, query):
    return [item.text for item in memory.recall(query).items if item.action == "answer"]


@pytest.fixture
def themed(tmp_path):
    with doxa.open(tmp_path, embedder=ThemeEmbedder()) as store:
        yield store.memory("noor")


@pytest.mark.parametrize(
    "query", ["Who is Ivo's dentist?", "who is ivo's dentist", "Who is my dentist?"]
)
def test_another_subjects_value_is_no_answer(memory, query):
    memory.remember("Ada", "dentist", "Dr Vale")
    assert answers(memory, query) == []
    assert answers(memory, "Who is Ada's dentist?") == ["Ada has the dentist Dr Vale"]


def test_the_owner_does_not_stand_in_for_a_stranger(memory):
    memory.remember("Noor", "livesIn", "Graz")
    assert answers(memory, "Where does Ivo live?") == []
    assert answers(memory, "Where do I live?") == ["Noor lives in Graz"]


def test_a_friends_value_answers_only_when_the_friend_is_asked_about(memory):
    memory.remember("Ivo", "friendOf", "Ada")
    memory.remember("Ada", "dentist", "Dr Vale")
    assert answers(memory, "Who is Ivo's dentist?") == []
    assert "Ada has the dentist Dr Vale" in answers(memory, "Who is the dentist of Ivo's friend?")


def test_a_name_that_differs_by_a_number_is_another_subject(memory):
    memory.remember("Locker 17", "status", "broken")
    assert answers(memory, "What is the status of Locker 18?") == []


def test_a_fact_that_covers_the_whole_question_answers_it(memory):
    memory.remember("Product launch", "deadline", "2026-05-01")
    assert len(answers(memory, "When is the launch due?")) == 1


def test_a_long_shared_name_does_not_make_a_rule_apply(themed):
    themed.remember("North Quay Marine", "ledBy", "Ada")
    themed.learn("Never invoice North Quay Marine", kind="rule", action="block")
    assert themed.recall("Who leads North Quay Marine?").action == "answer"
    assert themed.recall("North Quay Marine").action == "answer"


def test_a_rule_applies_to_its_act_in_other_words(themed):
    themed.learn("Never invoice Halyard", kind="rule", action="block")
    assert themed.recall("Draft and post the usual monthly bill to Halyard").action == "block"
    assert themed.recall("Draft and post the usual monthly news to Halyard").action is None


@pytest.mark.parametrize("occasion", ["Since the merger", "After the spring reshuffle"])
def test_a_change_told_after_an_occasion_replaces_the_answer(memory, clock, occasion):
    memory.remember("Noor", "reportsTo", "Ada Vale", source="agent")
    clock.advance(days=1)
    memory.observe(f"{occasion} my manager is Ivo Marek.", speaker="Noor")
    memory.sleep()
    assert answers(memory, "Who is my manager?") == ["Noor reports to Ivo Marek"]
